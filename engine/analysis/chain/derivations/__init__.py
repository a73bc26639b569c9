"""The derivation of each quantity of a chain, as it would be written on a blackboard."""

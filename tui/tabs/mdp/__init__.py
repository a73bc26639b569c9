"""The MDP tab."""

"""The Automaton tab."""

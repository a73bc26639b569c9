"""The analysis behind the MDP tab and the `mdp` command."""

"""The analysis of a Markov chain, in discrete or continuous time."""

"""Reading, writing and editing the text of a Markov chain."""

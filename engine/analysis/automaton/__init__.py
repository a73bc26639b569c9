"""The analysis of a sample of words."""

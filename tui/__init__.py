"""The command line and the Textual app of markov-tui."""

__version__ = "0.2.0"

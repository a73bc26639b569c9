"""The command-line options of each tab, and the inputs that they give."""

"""The command line: its arguments, its headless output, and the launch of the app."""

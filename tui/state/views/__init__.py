"""The view state of each tab."""

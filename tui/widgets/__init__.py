"""Widgets that receive values and post messages."""

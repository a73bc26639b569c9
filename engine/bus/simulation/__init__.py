"""Discrete-event simulation of the shared bus and the separate buses on the same messages."""

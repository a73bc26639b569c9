"""Derivations and reports as typed blocks, and a renderer for each output format."""

"""Readers and writers: bytes to text, text to cells, cells to models, and back."""

"""Decision processes as tables and as grids."""

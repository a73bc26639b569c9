"""Geometry for the widgets that draw: the cell canvas, graph layout, edge routing and sprites."""

"""Expressions, rational functions of parameters, and closed forms."""

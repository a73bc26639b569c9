"""Helpers that turn an analysis's blocks into text, or run them."""

from engine.document.blocks import Code
from engine.document.code import format_code
from engine.document.text import render_text
from engine.numbers import NumberFormat


def render_blocks(blocks):
    return " ".join(render_text(list(blocks), NumberFormat()).split())


def run_notebook(analysis):
    """Run the code cells, and return their variables."""
    variables = {}
    for block in analysis.build_notebook():
        if isinstance(block, Code):
            exec(format_code(block), variables)
    return variables

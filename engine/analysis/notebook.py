"""An analysis as a Jupyter notebook that reproduces it through the public API."""

from itertools import groupby
from typing import Any

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from engine.analysis.base import Analysis
from engine.document.blocks import Code, Heading
from engine.document.code import format_code
from engine.document.display import format_notebook_markdown

_METADATA = {
    "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
    "language_info": {"name": "python"},
}


def format_notebook(analysis: Analysis[Any]) -> str:
    """Return the notebook's JSON: a cell for each Code block, and one for each run of others."""
    blocks = [Heading(analysis.title, level=1), *analysis.build_notebook()]
    cells = []
    for is_code, group in groupby(blocks, lambda block: isinstance(block, Code)):
        run = list(group)
        if not is_code:
            cells.append(new_markdown_cell(format_notebook_markdown(run)))
        cells += [
            new_code_cell(format_code(code).strip()) for code in run if isinstance(code, Code)
        ]
    for index, cell in enumerate(cells):
        cell.id = f"cell-{index}"
    return f"{nbformat.writes(new_notebook(cells=cells, metadata=_METADATA))}\n"

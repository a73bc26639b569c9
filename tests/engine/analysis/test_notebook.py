"""Exported notebooks, run from top to bottom."""

import ast

import nbformat
import numpy as np
import pytest

from engine.analysis.chain.inputs import ChainInputs
from engine.analysis.chain.results import ChainAnalysis
from engine.analysis.notebook import format_notebook
from engine.source import Source
from tests.engine.analysis.samples import AWKWARD_NAMES, SAMPLE_NAMES, get_sample


@pytest.fixture(autouse=True)
def isolate_notebook(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")


def run_notebook(analysis):
    """Return the variables, and what Jupyter would show for each cell that ends in a value."""
    notebook = nbformat.reads(format_notebook(analysis), as_version=4)
    nbformat.validate(notebook)
    variables, outputs = {}, []
    for source in (cell.source for cell in notebook.cells if cell.cell_type == "code"):
        module = ast.parse(source)
        last = module.body.pop() if isinstance(module.body[-1], ast.Expr) else None
        exec(compile(module, "cell", "exec"), variables)
        if last:
            value = eval(ast.unparse(last), variables)
            outputs.append(getattr(value, "_repr_markdown_", value.__repr__)())
    return variables, outputs


@pytest.mark.parametrize("name", SAMPLE_NAMES)
def test_no_cell_shows_a_bare_object(name):
    _, outputs = run_notebook(get_sample(name))
    assert outputs
    assert [output for output in outputs if " at 0x" in output] == []


@pytest.mark.parametrize("name", ["automaton", "chain", "knight"])
def test_model_draws_itself(name):
    assert "<img " in "".join(run_notebook(get_sample(name))[1])


def test_names_stay_text_in_code():
    variables, _ = run_notebook(get_sample("awkward"))
    assert sorted(variables["chain"].states) == sorted(AWKWARD_NAMES)


def test_tuple_states_are_explained():
    _, outputs = run_notebook(ChainAnalysis(ChainInputs(Source("tennis")), "auto"))
    assert "From (0,0), absorption takes" in "".join(outputs)


def test_knight_notebook_writes_the_value_table():
    run_notebook(get_sample("knight"))
    assert np.load("value_table.npy").shape == (8, 8, 8, 8)

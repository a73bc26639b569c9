"""The report, the exports and the notebook of a chain, and the estimate of its cost."""

import io
import json
from fractions import Fraction

import numpy as np
import pytest

from engine import explain
from engine.analysis.chain.inputs import ChainInputs
from engine.analysis.chain.results import ChainAnalysis
from engine.analysis.export import export_analysis, list_exports
from engine.chain import Chain
from engine.document.blocks import Heading
from engine.errors import InputError
from engine.limits import STANDARD_LIMITS
from engine.source import Source
from tests.engine.analysis.chain import models
from tests.engine.analysis.chain.models import analyze, load_json, render

QUESTIONS = {
    "ruin": (models.RUIN, {"targets": ("4",), "steps": "n", "rewards": {"2": "p"}}),
    "formulas": (models.RUIN, {"symbolic": True, "steps": 2, "initial": {"1": "p", "2": "1-p"}}),
    "oz": (models.OZ, {"passage": True, "rewards": {"nice": 10}, "discount": "0.9", "steps": 2}),
    "rates": (models.ABSORBING_RATES, {"time": "1/2", "targets": ("dead",)}),
    "links": (models.LINKS, {"damping": "0.85"}),
    "sequence": (models.SEQUENCE, {"fit": True}),
}


def export(analysis, filename):
    return export_analysis(analysis, filename)[filename]


def test_report_follows_the_assignment():
    answer, *blocks = analyze().build_report()
    assert answer.role == "summary"
    assert "1/2 = 0.5 for win" in render([answer], 400)
    assert [block.text for block in blocks if isinstance(block, Heading) and block.level == 2] == [
        "The chain",
        "Classes",
        "Canonical form",
        "The fundamental matrix",
        "Absorption",
        "The long run",
    ]


def test_report_gives_formulas_beside_the_numbers():
    assert "2p² − 2p + 1" in render(analyze(models.RUIN).build_report())


def test_large_chain_gets_a_summary():
    analysis = analyze(models.RUIN, "float", parameters={"N": 5_000}, targets=("0",), steps=3)
    text = render(analysis.build_report())
    assert "the first 20 of 4,999 rows" in text
    assert len(text.splitlines()) < 300


@pytest.mark.parametrize("name", QUESTIONS)
def test_report_compiles_to_pdf(name):
    text, options = QUESTIONS[name]
    assert export(analyze(text, **options), "report.pdf").startswith(b"%PDF")


@pytest.mark.parametrize("name", QUESTIONS)
def test_notebook_reproduces_the_long_run(name):
    text, options = QUESTIONS[name]
    analysis, namespace = analyze(text, **options), {}
    for cell in json.loads(export(analysis, "analysis.ipynb"))["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), namespace)
    assert list(namespace["chain"].long_run(namespace["start"])) == list(analysis.long_run)


@pytest.mark.parametrize("name", QUESTIONS)
def test_exported_chain_reads_back(name):
    text, options = QUESTIONS[name]
    options = options | {"symbolic": False}
    exported = export(analyze(text, **options), "copy.chain").decode()
    assert load_json(exported)["transitions"] == load_json(text, **options)["transitions"]


def test_released_suffixes_are_exported():
    suffixes = {suffix for choice in list_exports(analyze()) for suffix in choice.suffixes}
    assert {".txt", ".md", ".tex", ".json", ".dot", ".mmd", ".csv", ".npy", ".chain"} <= suffixes


def test_fundamental_matrix_is_exported_as_an_array():
    array = np.load(io.BytesIO(export(analyze(models.RUIN), "n.npy")))
    assert array.tolist() == [[1.5, 1, 0.5], [1, 2, 1], [0.5, 1, 1.5]]


def test_chain_without_transient_states_exports_no_fundamental_matrix():
    with pytest.raises(InputError, match="no transient states"):
        export(analyze(models.OZ), "n.csv")


@pytest.mark.parametrize(
    ("text", "parameters", "is_instant"),
    [
        (models.OZ, {}, True),
        (models.RUIN, {}, True),
        (models.TWO_STATES, {}, True),
        (models.RUIN, {"N": 100_000}, False),
        ("i -> j : 1/90 for i in 1..90, j in 1..90", {}, False),
        (models.write_random_chain(0, 12, "abcd"), {}, False),
        ("a b 1\n" * 5_000, {}, False),
    ],
)
def test_slow_chain_is_not_solved_inline(text, parameters, is_instant):
    inputs = ChainInputs(Source("model.txt", text), parameters=frozendict(parameters))
    assert (ChainAnalysis.estimate_cost(inputs, STANDARD_LIMITS) <= 0.05) is is_instant


def test_explain_derives_a_value_of_a_chain_built_in_python():
    chain = Chain([[Fraction(2, 3), Fraction(1, 3)], [0, 1]], ["play", "mate"])
    assert str(explain(chain, "hit_time[play]", targets="mate")).endswith("m[play] = 3")
    assert "$$" in explain(chain, "N[play,play]")._repr_markdown_()


@pytest.mark.parametrize(
    ("quantity", "message"),
    [
        ("speed[a]", "No quantity is called 'speed'"),
        ("N[a]", r"Write N\[I,J\]"),
        ("N[a,b]", "'b'"),
        ("hit[a]", "needs a target"),
        ("holding[a]", "continuous time"),
        ("count[a,b]", "fitted to data"),
    ],
)
def test_explain_refuses_a_quantity_that_does_not_apply(quantity, message):
    with pytest.raises(InputError, match=message):
        explain(Chain({"a": {"b": 1}}), quantity)

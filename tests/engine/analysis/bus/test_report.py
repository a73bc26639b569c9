"""The bus's report, figure, notebook and chain."""

import json
import re
from fractions import Fraction

import matplotlib
import pytest

from engine.analysis.bus.charts import build_curve_chart
from engine.analysis.bus.inputs import BusInputs
from engine.analysis.bus.model_views import write_chain_source
from engine.analysis.bus.results import BusAnalysis
from engine.analysis.chain.inputs import ChainInputs
from engine.analysis.chain.results import ChainAnalysis
from engine.analysis.export import export_analysis, format_report
from engine.bus.model import ROUTINGS
from tests.engine.analysis.bus.test_derivations import VARIANTS


def analyze(**fields):
    return BusAnalysis(BusInputs(**fields), "auto")


@pytest.mark.parametrize("routing", ROUTINGS)
def test_pdf_has_at_most_six_pages(routing):
    pdf = export_analysis(analyze(routing=routing), "bus.pdf")["bus.pdf"]
    assert 3 <= len(re.findall(rb"/Type\s*/Page\b", pdf)) <= 6


@pytest.mark.parametrize("fields", [*VARIANTS, {"arrival": 3, "places": "inf"}], ids=str)
def test_report_has_each_shown_setup_and_the_curves(fields):
    analysis = analyze(**fields, max_loss="5%")
    text = format_report(analysis, "text")
    assert text.count("Stationary distribution") == len(analysis.shown_setups)
    assert "Curves" in text


def test_report_leads_with_the_verdict():
    lines = format_report(analyze(), "text").strip().splitlines()
    assert "One bus is better here: 70% fewer messages lost and 45% less waiting." in "\n".join(
        lines[:5]
    )


def test_report_says_how_many_arrivals_an_interval_needs():
    text = format_report(analyze(arrival=2, places=100, simulate=10_000), "text")
    assert re.search(r"needs about [\d,]+ arrivals", text)


def test_wait_curve_marks_the_crossover():
    (point,) = build_curve_chart(analyze(service=2), "wait").marked_points
    assert point.x == pytest.approx(2 * (1 + 5**0.5))


def test_notebook_reproduces_the_results():
    matplotlib.use("agg")
    files = export_analysis(analyze(routing="shortest", simulate=1_000), "bus.ipynb")
    namespace = {}
    for cell in json.loads(files["bus.ipynb"])["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), namespace)
    assert namespace["bus"].separate.loss_probability == Fraction(1, 21)


@pytest.mark.parametrize("routing", ROUTINGS)
@pytest.mark.parametrize("setup", ["shared", "separate"])
def test_chain_source_has_the_true_generator(setup, routing):
    analysis = analyze(arrival="2/3", service="5/4", per_core=True, routing=routing)
    system = analysis.get_system(setup)
    chain = ChainAnalysis(ChainInputs(write_chain_source(analysis, setup)), "exact").chain
    order = [chain.states.index(name) for name in system.transition_table.list_state_names()]
    assert chain.generator[order][:, order].tolist() == system.chain.generator.tolist()

"""The bus's report: the comparison, each setup's derivation, and the curves."""

import math
from copy import replace
from string.templatelib import Template

from engine.analysis.bus.base import COMPARED_MEASURES, SETUPS, BaseBusAnalysis
from engine.analysis.bus.charts import (
    build_curve_chart,
    build_design_chart,
    build_distribution_chart,
)
from engine.analysis.bus.comparison import (
    capitalize,
    describe_assumptions,
    summarize_all_loads,
    summarize_comparison,
)
from engine.analysis.bus.derivations.distributions import derive_distribution
from engine.analysis.bus.derivations.dynamics import derive_fewest_places
from engine.analysis.bus.derivations.measures import derive_crossover, derive_measures
from engine.analysis.bus.model_views import build_diagram, tabulate_generator
from engine.analysis.bus.tables import tabulate_results
from engine.bus.system import MEASURE_LABELS
from engine.document.blocks import Answer, Blocks, Heading, Inline, Paragraph, Table
from engine.document.figures import FigureRow
from engine.document.phrases import join_values
lazy from engine.bus.simulation.runner import Estimate

_MAX_DIAGRAM_STATES = 20
_MAX_GENERATOR_STATES = 7
_MAX_CHARTED_SIZE = 400
_DERIVED_MEASURES = ("loss_probability", "throughput", "utilisation", "queue_length", "wait")
_TABULATED_MEASURES = ("utilisation", "loss_probability", "lost_rate", "wait")


def build_report(analysis: BaseBusAnalysis) -> Blocks:
    inputs = analysis.inputs
    for_all_loads = summarize_all_loads(analysis, is_interactive=True)
    sentences = [for_all_loads] if for_all_loads else []
    if not (inputs.symbolic and for_all_loads):
        sentences = [summarize_comparison(analysis), *_compare_values(analysis), *sentences]
    yield Paragraph(join_values(sentences, " "), "summary")
    yield Paragraph(describe_assumptions(analysis) + t" Throughout, $ρ = λ/μ$.")
    table = tabulate_results(analysis, with_decimals=not inputs.symbolic)
    yield Table(table.header, table.rows, "The performance measures in the long run.")
    for setup in analysis.shown_setups:
        yield from _report_setup(analysis, setup)
    yield from _report_curves(analysis)
    if for_all_loads:
        yield from _report_crossovers(analysis)
    if inputs.max_loss is not None:
        yield Heading("Fewest waiting places")
        for setup in analysis.shown_setups:
            yield from list(derive_fewest_places(analysis, setup))[:2]
        yield build_design_chart(analysis)
    yield from _report_simulation(analysis)


def _compare_values(analysis: BaseBusAnalysis) -> list[Template]:
    if analysis.is_single_queue or not all(s.is_stable for s in analysis.bus.setups.values()):
        return []
    loss, wait = (
        join_values((Answer(analysis.get_result(setup, m)) for setup in SETUPS), " against ")
        for m in COMPARED_MEASURES
    )
    label = analysis.labels["shared"]
    return [t"With {label}, the loss probability is {loss}, and the mean wait {wait}."]


def _report_setup(analysis: BaseBusAnalysis, setup: str) -> Blocks:
    system, label = analysis.get_system(setup), analysis.labels[setup]
    name = system.kendall or f"{system.routing} queue"
    yield Heading(name if name == label else f"{capitalize(label)}: {name}")
    state_count = analysis.get_drawn_system(setup).state_count
    if state_count <= _MAX_DIAGRAM_STATES:
        yield build_diagram(analysis, setup)
    if state_count <= _MAX_GENERATOR_STATES:
        yield tabulate_generator(analysis, setup)
    yield from derive_distribution(analysis, setup, is_brief=True)
    if system.is_stable or analysis.inputs.symbolic:
        yield Heading("Loss, utilisation and wait", 3)
        extra = ("waiting_probability",) if analysis.is_single_queue else ()
        yield from derive_measures(analysis, setup, _DERIVED_MEASURES + extra, is_brief=True)


def _report_crossovers(analysis: BaseBusAnalysis) -> Blocks:
    yield Heading("Verdict")
    for measure in COMPARED_MEASURES:
        yield from derive_crossover(analysis, measure, is_brief=True)
    if analysis.rho == 1 and not analysis.inputs.symbolic and analysis.bus.shared.is_stable:
        locked = type(analysis)(replace(analysis.inputs, locked=True, symbolic=True))
        setups = analysis.shown_setups
        rows = [
            [MEASURE_LABELS[m], *(locked.get_result(s, m) for s in setups)]
            for m in _TABULATED_MEASURES
        ]
        header = ["", *analysis.get_shown_labels().values()]
        yield Table(header, rows, t"With $μ = λ$, the results depend on $λ$ alone.")


def _report_curves(analysis: BaseBusAnalysis) -> Blocks:
    yield Heading("Curves")
    has_curves = all(
        system.is_within(_MAX_CHARTED_SIZE, _MAX_CHARTED_SIZE)
        for system in analysis.bus.setups.values()
    )
    distribution = build_distribution_chart(analysis)
    if has_curves:
        loss, wait, utilisation = (
            build_curve_chart(analysis, m, True) for m in (*COMPARED_MEASURES, "utilisation")
        )
        yield FigureRow([distribution, utilisation])
        yield FigureRow([loss, wait], "The dotted line marks the given rates.")
    else:
        yield distribution


def _report_simulation(analysis: BaseBusAnalysis) -> Blocks:
    if not analysis.simulation:
        return
    yield Heading(t"Simulation of {analysis.inputs.simulate or 0:,} arrivals")
    for setup in analysis.shown_setups:
        system = analysis.get_system(setup)
        rows = [
            [MEASURE_LABELS[m], getattr(system, m), estimate.mean, _describe_interval(estimate)]
            for m, estimate in analysis.simulation[setup].items()
        ]
        caption = t"The simulation of {analysis.labels[setup]}, from seed {analysis.inputs.seed}."
        yield Table(["", "exact", "simulated", "95% interval"], rows, caption)


def _describe_interval(estimate: Estimate) -> Inline:
    if estimate.low is not None and estimate.high is not None:
        return t"{estimate.low} to {estimate.high}"
    if math.isinf(estimate.required_arrivals):
        return "none at any run length"
    required = estimate.required_arrivals
    count = t"{int(required):,}" if required < 1e13 else t"{required:.1e}"
    return t"none: needs about {count} arrivals"

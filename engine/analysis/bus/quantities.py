"""The quantities of the bus. Their derivations are imported on first use."""

from functools import partial

from engine.analysis.bus.base import BaseBusAnalysis
from engine.analysis.bus.values import (
    get_generator_entry,
    get_joint_probability,
    get_probability,
    get_state_probability,
)
from engine.analysis.quantity import Quantity, index_quantities
from engine.bus.system import MEASURE_LABELS, FieldValue
from engine.document.blocks import Value
lazy from engine.analysis.bus.derivations import distributions, dynamics, measures
lazy from engine.symbolic.expression import format_text


def _define_measure(measure: str) -> Quantity[BaseBusAnalysis]:
    return Quantity(
        measure,
        MEASURE_LABELS[measure],
        partial(BaseBusAnalysis.get_result, measure=measure),
        lambda *arguments: measures.derive_measure(measure, *arguments),
        ("SETUP",),
    )


def _get_stationary_probability(analysis: BaseBusAnalysis, setup: str, count: str) -> FieldValue:
    return get_probability(analysis, setup, "stationary", count).answer


def _get_marginal_probability(analysis: BaseBusAnalysis, count: str) -> FieldValue:
    return get_probability(analysis, "separate", "marginal_distribution", count).answer


def _describe_fewest_places(analysis: BaseBusAnalysis, setup: str) -> Value:
    places = analysis.find_fewest_places(setup)
    return "more than can be searched" if places is None else places


def _describe_crossovers(analysis: BaseBusAnalysis, measure: str) -> Value:
    intervals = analysis.compare_for_all_loads(measure)
    roots = [interval.low for interval in (intervals or [])[1:]]
    texts = [format_text(r.expression) if r.expression else f"{r.value:.6g}" for r in roots]
    return ", ".join(texts) or ("unknown" if intervals is None else "none")


QUANTITIES = index_quantities(
    *map(_define_measure, MEASURE_LABELS),
    Quantity(
        "stationary",
        "stationary probability",
        _get_stationary_probability,
        lambda *arguments: distributions.derive_stationary(*arguments),
        ("SETUP", "N"),
    ),
    Quantity(
        "one_bus",
        "probability on one separate bus",
        _get_marginal_probability,
        lambda *arguments: distributions.derive_marginal(*arguments),
        ("N",),
    ),
    Quantity(
        "joint",
        "joint probability",
        lambda *arguments: get_joint_probability(*arguments).answer,
        lambda *arguments: distributions.derive_joint(*arguments),
        ("I", "J"),
    ),
    Quantity(
        "state",
        "probability of a state",
        lambda *arguments: get_state_probability(*arguments).answer,
        lambda *arguments: distributions.derive_state(*arguments),
        ("SETUP", "STATE"),
    ),
    Quantity(
        "generator",
        "transition rate",
        lambda *arguments: get_generator_entry(*arguments).answer,
        lambda *arguments: distributions.derive_generator(*arguments),
        ("SETUP", "FROM", "TO"),
    ),
    Quantity(
        "crossover",
        "crossover",
        _describe_crossovers,
        lambda *arguments: measures.derive_crossover(*arguments),
        ("MEASURE",),
    ),
    Quantity(
        "fewest_places",
        "fewest places",
        _describe_fewest_places,
        lambda *arguments: dynamics.derive_fewest_places(*arguments),
        ("SETUP",),
    ),
    Quantity(
        "mean_messages",
        "mean number of messages",
        lambda *arguments: dynamics.compute_mean_messages(*arguments),
        lambda *arguments: dynamics.derive_mean_messages(*arguments),
        ("SETUP", "STEP"),
    ),
    Quantity(
        "simulated",
        "simulated value",
        lambda *arguments: dynamics.get_simulated_value(*arguments),
        lambda *arguments: dynamics.derive_simulated(*arguments),
        ("SETUP", "MEASURE", "FRAME"),
    ),
)

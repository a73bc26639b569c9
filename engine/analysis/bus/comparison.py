"""The assumptions, and which setup is better: at the current load, and at every load."""

import math
from fractions import Fraction
from string.templatelib import Template

from engine.analysis.bus.base import COMPARED_MEASURES, BaseBusAnalysis
from engine.bus.system import FieldValue, QueueingSystem
from engine.document.blocks import Inline, Paragraph
from engine.document.phrases import join_values, pluralize
lazy from engine.symbolic.roots import Root, SignInterval

_ROUTING_PHRASES = {
    "random": "to a bus at random",
    "round-robin": "to the buses in turn",
    "shortest": "to the shortest queue",
}
# For each measure: what the shared bus does where it is smaller, larger and equal.
_COMPARISON_PHRASES = {
    "loss_probability": {-1: "loses fewer messages", 1: "loses more messages", 0: "loses as many"},
    "wait": {-1: "waits less", 1: "waits longer", 0: "waits as long"},
}


def describe_assumptions(analysis: BaseBusAnalysis) -> Template:
    bus, inputs = analysis.bus, analysis.inputs
    arrival = bus.shared.arrival / analysis.stream_count
    rates = (t"$λ$", t"$μ = λ$" if inputs.locked else t"$μ$")
    if not inputs.symbolic:
        rates = t"$λ = {arrival}$", t"$μ = {bus.shared.service}$"
    scope = " for each core" if analysis.stream_count > 1 else ""
    opening = (
        t"Messages arrive as a Poisson stream of rate {rates[0]}{scope}, for "
        t"{pluralize(inputs.cores, 'core')} with exponential service at rate {rates[1]}. "
    )
    if analysis.is_single_queue:
        return opening + t"The buffer has {_describe_places(bus.shared)}."
    if inputs.cores == 1:
        sizes = _describe_places(bus.shared), _describe_places(bus.separate)
        return opening + t"One buffer has {sizes[0]}, and the other {sizes[1]}."
    return opening + (
        t"One bus has {_describe_places(bus.shared)}; {analysis.labels['separate']} have "
        t"{_describe_places(bus.separate)} each, and messages go {_ROUTING_PHRASES[bus.routing]}."
    )


def _describe_places(system: QueueingSystem) -> Inline:
    if system.places is None:
        return "unlimited waiting places"
    return pluralize(system.places, "waiting place")


def summarize_comparison(analysis: BaseBusAnalysis) -> Template:
    """Say which setup is better at the current rates."""
    shared, separate = analysis.bus.shared, analysis.bus.separate
    if not shared.arrival:
        return t"No message arrives, so nothing is lost and nothing waits."
    if not (shared.is_stable or separate.is_stable):
        subject = "The queue is" if analysis.is_single_queue else "Both are"
        return t"{subject} unstable: $λ ≥ cμ$, so the backlog grows without bound."
    if analysis.is_single_queue:
        waiting, loss = (
            analysis.get_result("shared", measure)
            for measure in ("waiting_probability", "loss_probability")
        )
        return t"{shared.kendall}: P(a message waits) = {waiting}, and P(it is lost) = {loss}."
    loss_gain = _compute_gain(shared.loss_probability, separate.loss_probability)
    wait_gain = _compute_gain(shared.wait, separate.wait)
    winners = {True: analysis.labels["shared"], False: analysis.labels["separate"]}
    fewer = f"{_format_gain(loss_gain)} fewer messages lost"
    less = f"{_format_gain(wait_gain)} less waiting"
    if loss_gain * wait_gain < 0:
        return (
            t"Loss and wait disagree: {fewer} with {winners[loss_gain > 0]}, "
            t"but {less} with {winners[wait_gain > 0]}."
        )
    if not loss_gain and not wait_gain:
        return t"The two setups do equally well here."
    gains = " and ".join(text for text, gain in ((fewer, loss_gain), (less, wait_gain)) if gain)
    winner = winners[loss_gain + wait_gain > 0]
    verb = "are" if winner.endswith("buses") else "is"
    return t"{capitalize(winner)} {verb} better here: {gains}."


def build_summary(analysis: BaseBusAnalysis) -> Paragraph:
    return Paragraph(summarize_comparison(analysis), "summary")


def build_load_summary(analysis: BaseBusAnalysis, is_interactive: bool) -> list[Paragraph]:
    """Return the verdict for all loads or, without formulas, for the current one."""
    if for_all_loads := summarize_all_loads(analysis, is_interactive):
        return [Paragraph(t"{for_all_loads} Here $ρ = λ/μ = {analysis.rho}$.", "summary")]
    return [build_summary(analysis)]


def build_design_summary(analysis: BaseBusAnalysis) -> Paragraph:
    """Say how many waiting places in all each setup needs to meet the target."""
    clauses = []
    for setup, label in analysis.get_shown_labels().items():
        places = analysis.find_fewest_places(setup)
        if places == math.inf:
            target = float(analysis.max_loss)
            return Paragraph(t"The cores are overloaded: no buffer keeps the loss under {target}.")
        total: Inline = "too many places"
        if isinstance(places, int):
            total = pluralize(places * analysis.get_system(setup).queue_count, "place")
        clauses.append(t"{total} with {label}")
    return Paragraph(t"The target needs {join_values(clauses, ', and ')}.", "summary")


def capitalize(label: str) -> str:
    """Unlike `str.capitalize`, keep the capitals of a Kendall notation."""
    return label[:1].upper() + label[1:]


def _compute_gain(shared: FieldValue, separate: FieldValue) -> float:
    """Return the fraction by which the smaller is smaller; negative if that is `separate`."""
    if shared == separate:
        return 0.0
    gain = 1 - min(shared, separate) / max(shared, separate)
    if not isinstance(gain, Fraction) and gain < 1e-11:
        return 0.0
    return max(float(gain), 1e-100) * (1 if shared < separate else -1)


def _format_gain(gain: float) -> str:
    percent = 100 * abs(gain)
    return "over 99%" if 99 < percent < 100 else "under 1%" if percent < 1 else f"{percent:.0f}%"


def summarize_all_loads(analysis: BaseBusAnalysis, is_interactive: bool = False) -> Template | None:
    """Say for which ρ the shared bus is better, or return None if there are no formulas."""
    if analysis.is_single_queue:
        return None
    clauses = []
    for measure in COMPARED_MEASURES:
        if (intervals := analysis.compare_for_all_loads(measure, is_interactive)) is None:
            return None
        clauses.append(describe_intervals(measure, intervals))
    if all(system.places is None for system in analysis.bus.setups.values()):
        return t"Nothing is lost, and {analysis.labels['shared']} {clauses[1]}."
    return t"{capitalize(analysis.labels['shared'])} {clauses[0]}, and {clauses[1]}."


def describe_intervals(measure: str, intervals: list[SignInterval]) -> Template:
    """Write a predicate such as "waits less exactly when ρ < 1 + √5"."""
    phrases = _COMPARISON_PHRASES[measure]
    if len(intervals) == 1:
        scope = "every load" if intervals[0].high is None else "every stable load"
        return t"{phrases[intervals[0].sign]} at {scope}"
    conditions = []
    for index, (low, high, sign) in enumerate(intervals):
        if sign < 0 and high is None:
            conditions.append(t"$ρ > {format_root(low)}$")
        elif sign < 0 and high:
            lower = t"{format_root(low)} < ρ" if index else t"ρ"
            conditions.append(t"$" + lower + t" < {format_root(high)}$")
    is_exact = all(interval.low.expression for interval in intervals)
    return (
        t"{phrases[-1]} {'exactly when' if is_exact else 'when'} {join_values(conditions, ' or ')}"
    )


def format_root(root: Root) -> Inline:
    return root.value if root.expression is None else root.expression

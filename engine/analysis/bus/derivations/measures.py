"""From the stationary distribution to utilisation, loss and wait, and to the verdict."""

from collections.abc import Iterable
from string.templatelib import Template

from engine.analysis.bus.base import COMPARED_MEASURES, SETUPS, BaseBusAnalysis
from engine.analysis.bus.comparison import capitalize, describe_intervals, format_root
from engine.analysis.bus.derivations.common import (
    abbreviate_formula,
    equate,
    explain_instability,
    format_probability,
    is_short,
    list_result_forms,
)
from engine.analysis.bus.derivations.distributions import derive_distribution
from engine.bus.birth_death import SharedBus, get_queue
from engine.bus.formulas import LAMBDA
from engine.bus.routed import RoutedBuses
from engine.bus.system import MEASURE_LABELS, QueueingSystem
from engine.document.blocks import (
    Answer,
    Block,
    Blocks,
    Equation,
    EquationSystem,
    Heading,
    Inline,
    Paragraph,
)
from engine.document.phrases import sum_products, sum_terms

SYMBOLS = {
    "utilisation": t"utilisation",
    "loss_probability": t"loss",
    "lost_rate": t'"loss rate"',
    "wait": t"wait",
    "queue_length": t"L_q",
    "time_in_system": t'"time in system"',
    "throughput": t"throughput",
    "waiting_probability": t"P(waits)",
}
# The words before and after the value.
_MEANINGS = {
    "utilisation": ("a core is busy", " of the time"),
    "loss_probability": ("a message is lost with probability", ""),
    "lost_rate": ("messages are lost at a rate of", ""),
    "wait": ("a message that is not lost waits", " on average"),
    "queue_length": ("the mean number of waiting messages is", ""),
    "time_in_system": ("a message that is not lost stays", " on average"),
    "throughput": ("messages are served at a rate of", ""),
    "waiting_probability": ("a message has to wait with probability", ""),
}
# The measures from which each is derived, in the order of their derivation.
_PREREQUISITES = {
    "utilisation": ("loss_probability", "throughput"),
    "lost_rate": ("loss_probability",),
    "wait": ("loss_probability", "throughput", "queue_length"),
    "time_in_system": ("loss_probability", "throughput", "queue_length", "wait"),
    "throughput": ("loss_probability",),
}


def summarize_measure(
    analysis: BaseBusAnalysis, setup: str, measure: str, is_interactive: bool
) -> list[Block]:
    """Return a measure's meaning and its formula, which may be slow unless `is_interactive`."""
    system, (before, after) = analysis.get_system(setup), _MEANINGS[measure]
    value = Answer(analysis.get_result(setup, measure))
    meaning = Paragraph(t"With {analysis.labels[setup]}, {before} {value}{after}.")
    if not (system.is_stable or analysis.inputs.symbolic):
        return [meaning, explain_instability(analysis, setup)]
    formula = analysis.get_formula(setup, measure, is_interactive)
    forms = list_result_forms(analysis, formula, getattr(system, measure))
    if abbreviate_formula(formula) is None:
        forms = [_define_measure(analysis, system, measure)[1], *forms]
    elif analysis.inputs.locked and forms[1] is not None:
        forms = forms[1:]
    return [meaning, Equation(equate(SYMBOLS[measure], *map(abbreviate_formula, forms)))]


def derive_measure(measure: str, analysis: BaseBusAnalysis, setup: str) -> Blocks:
    yield from summarize_measure(analysis, setup, measure, is_interactive=True)
    if not (analysis.get_system(setup).is_stable or analysis.inputs.symbolic):
        return
    yield from derive_distribution(analysis, setup)
    yield Heading(capitalize(MEASURE_LABELS[measure]), 3)
    yield from derive_measures(analysis, setup, (*_PREREQUISITES.get(measure, ()), measure))


def derive_measures(
    analysis: BaseBusAnalysis, setup: str, measures: Iterable[str], is_brief: bool = False
) -> Blocks:
    """Yield each measure's reason and definition, then its formula and its numbers.

    If `is_brief`, a long formula is left out.
    """
    system = analysis.get_system(setup)
    for measure in measures:
        reason, definition, numbers = _define_measure(analysis, system, measure)
        formula = analysis.get_formula(setup, measure, is_interactive=is_brief)
        if is_brief and not (analysis.inputs.symbolic or is_short(formula)):
            formula = None
        forms = list_result_forms(analysis, formula, getattr(system, measure))
        sides, answer = [SYMBOLS[measure], definition], Answer(getattr(system, measure))
        if analysis.inputs.symbolic or definition is None:
            rows = [equate(*sides, *forms)]
        elif numbers:
            rows = [equate(*sides, *forms[:-1]), t"= {numbers} = {answer}"]
        else:
            rows = [equate(*sides, *forms[:-1], answer)]
        yield Paragraph(reason)
        yield EquationSystem(rows)


def _define_measure(
    analysis: BaseBusAnalysis, system: QueueingSystem, measure: str
) -> tuple[Inline, Template | None, Template | None]:
    """Return the reason for a measure's definition, the definition, and it with the numbers."""
    rate = analysis.stream_count * LAMBDA
    arrival, service = system.arrival, system.service
    match measure:
        case "loss_probability":
            return _define_loss(system)
        case "waiting_probability":
            return _define_waiting(system)
        case "queue_length":
            return _define_queue_length(system)
        case "lost_rate":
            reason = t"The lost messages are that fraction of all arrivals:"
            return reason, t"{rate} · loss", t"{arrival} · {system.loss_probability}"
        case "throughput":
            reason = t"Every message that is not lost is served:"
            return reason, t"{rate} · (1 − loss)", t"{arrival} · (1 − {system.loss_probability})"
        case "utilisation":
            reason = t"Each served message keeps one of the $c$ cores busy for $1/μ$ on average:"
            return reason, t"throughput/cμ", t"{system.throughput} ÷ ({system.cores} · {service})"
        case "wait":
            numbers = t"{system.queue_length} ÷ {system.throughput}" if arrival else None
            return t"Little's law, for the messages that are not lost:", t"L_q/throughput", numbers
        case _:
            reason = t"After its wait, a message is served for $1/μ$ on average:"
            return reason, t"wait + 1/μ", t"{system.wait} + {1 / service}"


def _get_queue(system: QueueingSystem) -> tuple[SharedBus, Template]:
    """Return the birth-death queue that an arriving message sees, and its distribution's symbol."""
    return get_queue(system), t"p" if system.queue_count > 1 else t"π"


def _sum_states(system: RoutedBuses, lengths: range) -> tuple[Template, Template]:
    """Write the probability that the chosen bus holds one of `lengths`, in symbols and numbers."""
    chosen = system.chosen_queue_lengths
    states = ((chosen >= lengths.start) & (chosen < lengths.stop)).nonzero()[0][:9].tolist()
    names = map(system.transition_table.get_state_name, states)
    return sum_terms(map(format_probability, names)), sum_terms(system.state_distribution[states])


def _define_loss(system: QueueingSystem) -> tuple[Inline, Template | None, Template | None]:
    if system.places is None:
        return t"With unlimited places nothing is lost:", None, None
    reason = t"Poisson arrivals see the stationary distribution, and are lost if their bus is full:"
    if isinstance(system, RoutedBuses):
        capacity = system.bus_capacity
        symbols, numbers = _sum_states(system, range(capacity, capacity + 1))
        return reason, symbols, numbers if system.routing == "round-robin" else None
    queue, symbol = _get_queue(system)
    return reason, t"{symbol}[{queue.capacity}]", None


def _define_waiting(system: QueueingSystem) -> tuple[Inline, Template | None, Template | None]:
    reason = t"A message waits if it finds no idle core on its bus, and a free place:"
    if system.places == 0:
        return t"With no waiting places nothing waits:", None, None
    if isinstance(system, RoutedBuses):
        return reason, *_sum_states(system, range(1, system.bus_capacity))
    queue, symbol = _get_queue(system)
    if queue.places is None:
        return reason, t"Σ_(n={queue.cores})^∞ {symbol}[n]", None
    counts = range(queue.cores, queue.capacity)
    numbers = sum_terms(queue.stationary[counts.start : counts.stop]) if len(counts) > 1 else None
    return reason, sum_terms(t"{symbol}[{n}]" for n in counts), numbers


def _define_queue_length(system: QueueingSystem) -> tuple[Inline, Template | None, Template | None]:
    serving = system.cores // system.queue_count
    terms = None
    if system.places:
        terms = sum_products(enumerate(system.marginal_distribution[serving + 1 :][:9], 1))
    if system.queue_count == 1:
        reason = t"Of $n$ messages, all but the {serving} in service are waiting:"
        return reason, t"Σ_(n>{serving}) (n − {serving}) π[n]", terms
    reason = t"Each bus holds $n$ messages with probability $p[n]$, and all but one are waiting:"
    return reason, t"c Σ_(n>1) (n − 1) p[n]", terms and t"{system.cores} · {terms}"


def derive_load_comparison(analysis: BaseBusAnalysis) -> list[Block]:
    """Derive how loss and wait depend on the load, and which setup is better at each."""
    if analysis.is_single_queue:
        return list(derive_measure("wait", analysis, "shared"))
    blocks: list[Block] = [Paragraph(t"With $ρ = λ/μ$, subtract the formulas of the two setups.")]
    for measure in COMPARED_MEASURES:
        blocks += [
            Heading(capitalize(MEASURE_LABELS[measure]), 3),
            *derive_crossover(analysis, measure),
        ]
    return blocks


def derive_crossover(analysis: BaseBusAnalysis, measure: str, is_brief: bool = False) -> Blocks:
    """Derive which setup is better at each load from the sign of the difference."""
    intervals = analysis.compare_for_all_loads(measure)
    shared, separate = (analysis.get_formula(setup, measure) for setup in SETUPS)
    if intervals is None or shared is None or separate is None:
        yield Paragraph(t"The setups are too large for formulas, so only the curves compare them.")
        return
    labels = analysis.labels
    yield Paragraph(t"{capitalize(labels['shared'])} {describe_intervals(measure, intervals)}.")
    first, second = (t"{SYMBOLS[measure]}[{labels[setup]}]" for setup in SETUPS)
    if not is_brief:
        yield EquationSystem([t"{first} = {shared}", t"{second} = {separate}"])
    if not is_brief or is_short(shared - separate):
        yield Equation(t"{first} − {second} = {shared - separate}")
    roots = [interval.low for interval in intervals[1:]]
    if not roots and intervals[0].sign:
        sign = "negative" if intervals[0].sign < 0 else "positive"
        high = intervals[0].high
        scope = t"$ρ > 0$" if high is None else t"$0 < ρ < {format_root(high)}$"
        yield Paragraph(t"No factor of the difference changes sign for {scope}, so it is {sign}.")
    for root in roots:
        exact = t"ρ" if root.expression is None else t"ρ = {root.expression}"
        yield Paragraph(t"The difference changes sign where this factor does:")
        yield Equation(t"{root.polynomial} = 0 ⇒ {exact} ≈ {root.value}")

"""Derivations of stationary probabilities and of the generator's entries."""

from copy import replace

from engine.analysis.bus.base import DRAWN_PLACES, BaseBusAnalysis
from engine.analysis.bus.derivations.birth_death import convolve_pair, derive_random, derive_shared
from engine.analysis.bus.derivations.common import (
    abbreviate_formula,
    equate,
    explain_instability,
    format_probability,
    is_short,
    list_result_forms,
)
from engine.analysis.bus.derivations.routed import collect_flows, derive_routed, format_balance
from engine.analysis.bus.values import (
    find_state,
    get_generator_entry,
    get_joint_probability,
    get_probability,
    get_state_probability,
)
from engine.bus.birth_death import RandomBuses, SharedBus
from engine.bus.routed import RoutedBuses
from engine.document.blocks import Answer, Blocks, Equation, Heading, Inline, Paragraph
from engine.document.phrases import pluralize, sum_terms


def derive_distribution(analysis: BaseBusAnalysis, setup: str, is_brief: bool = False) -> Blocks:
    """Derive a setup's whole stationary distribution from its balance equations.

    If `is_brief`, a long elimination and long formulas are left out.
    """
    system, symbolic = analysis.get_system(setup), analysis.get_symbolic_system(setup, is_brief)
    if is_brief and symbolic and not (analysis.inputs.symbolic or is_short(symbolic.stationary[0])):
        symbolic = None
    yield Heading("Stationary distribution", 3)
    if not (system.is_stable or analysis.inputs.symbolic):
        yield explain_instability(analysis, setup)
    elif isinstance(system, SharedBus):
        yield from derive_shared(analysis, system, symbolic.stationary if symbolic else None)
    elif isinstance(system, RandomBuses):
        assert symbolic is None or isinstance(symbolic, RandomBuses)
        yield from derive_random(analysis, system, symbolic)
    elif isinstance(system, RoutedBuses):
        assert symbolic is None or isinstance(symbolic, RoutedBuses)
        yield from derive_routed(analysis, system, symbolic, is_brief)


def derive_stationary(analysis: BaseBusAnalysis, setup: str, count: str) -> Blocks:
    system = analysis.get_system(setup)
    result = get_probability(analysis, setup, "stationary", count)
    yield Paragraph(
        t"With {analysis.labels[setup]}, the system holds {pluralize(int(count), 'message')} "
        t"for {Answer(result.answer)} of the time."
    )
    forms = list_result_forms(analysis, result.formula, result.value)
    yield Equation(equate(format_probability(count), *map(abbreviate_formula, forms)))
    yield from derive_distribution(analysis, setup)
    if isinstance(system, RandomBuses) and not analysis.inputs.symbolic:
        yield Equation(equate(t"π[{count}]", convolve_pair(system, int(count)), result.value))


def derive_marginal(analysis: BaseBusAnalysis, count: str) -> Blocks:
    result = get_probability(analysis, "separate", "marginal_distribution", count)
    yield Paragraph(
        t"Each of the separate buses holds {pluralize(int(count), 'message')} for "
        t"{Answer(result.answer)} of the time."
    )
    forms = list_result_forms(analysis, result.formula, result.value)
    yield Equation(equate(t"p[{count}]", *map(abbreviate_formula, forms)))
    yield from _sum_joint_states(analysis, [int(count)], forms)


def derive_joint(analysis: BaseBusAnalysis, first: str, second: str) -> Blocks:
    result = get_joint_probability(analysis, first, second)
    yield Paragraph(
        t"Bus 1 holds {int(first)} and bus 2 holds {int(second)} for "
        t"{Answer(result.answer)} of the time."
    )
    forms = list_result_forms(analysis, result.formula, result.value)
    is_independent = isinstance(analysis.bus.separate, RandomBuses)
    product = t"p[{first}] · p[{second}]" if is_independent else None
    yield Equation(equate(t"π[{first},{second}]", product, *forms))
    yield from _sum_joint_states(analysis, [int(first), int(second)], forms)


def _sum_joint_states(
    analysis: BaseBusAnalysis, lengths: list[int], forms: list[Inline | None]
) -> Blocks:
    """Derive the separate setup, and add the states whose first buses hold `lengths`."""
    yield from derive_distribution(analysis, "separate")
    if isinstance(system := analysis.bus.separate, RoutedBuses):
        table = system.transition_table
        states = (table.occupancy[:, : len(lengths)] == lengths).all(axis=1).nonzero()[0].tolist()
        terms = sum_terms(format_probability(table.get_state_name(state)) for state in states)
        yield Paragraph(t"The probability is the sum over the matching states:")
        yield Equation(equate(terms, *forms))


def derive_state(analysis: BaseBusAnalysis, setup: str, name: str) -> Blocks:
    """Derive the probability of one state of the diagram, starting from its balance equation."""
    system = analysis.get_drawn_system(setup)
    state = find_state(system, name)
    if not (analysis.get_system(setup).is_stable or analysis.inputs.symbolic):
        yield explain_instability(analysis, setup)
        return
    result = get_state_probability(analysis, setup, name)
    yield Paragraph(
        t"State {name} has probability {Answer(result.answer)}. Flow out equals flow in:"
    )
    if analysis.get_system(setup).places is None:
        # The last drawn state has a successor too.
        system = replace(system, places=DRAWN_PLACES + 1)
    yield Equation(format_balance(system, state, collect_flows(analysis, system, state)))
    yield from derive_distribution(analysis, setup)
    forms = list_result_forms(analysis, result.formula, result.value)
    yield Equation(equate(format_probability(name), *forms))


def derive_generator(analysis: BaseBusAnalysis, setup: str, source: str, target: str) -> Blocks:
    result = get_generator_entry(analysis, setup, source, target)
    answer, system = Answer(result.answer), analysis.get_drawn_system(setup)
    table = system.transition_table
    start, end = find_state(system, source), find_state(system, target)
    transitions = ((table.sources == start) & (table.targets == end)).nonzero()[0]
    definition = None
    if start == end:
        successors = map(table.get_state_name, sorted(table.targets[table.sources == start]))
        definition = t"−({sum_terms(t'G[{source},{name}]' for name in successors)})"
        yield Paragraph(
            t"The diagonal entry is minus the total rate of leaving {source}: {answer}."
        )
    elif not transitions.size:
        yield Paragraph(
            t"No single event leads from {source} to {target}, so the rate is {answer}."
        )
    else:
        event = "An arrival" if table.arrival_divisors[transitions[0]] else "A completed service"
        yield Paragraph(t"{event} leads from {source} to {target}, at rate {answer}.")
    value = None if analysis.inputs.symbolic else result.value
    yield Equation(equate(t"G[{source},{target}]", definition, result.formula, value))
    yield Paragraph(
        t"Each bus receives its share of the arrivals, and each busy core completes a service at "
        t"rate $μ$. Every row sums to 0, and the stationary distribution solves $πG = 0$."
    )
    yield from derive_distribution(analysis, setup)

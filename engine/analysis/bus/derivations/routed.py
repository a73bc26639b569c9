"""The global balance equations of dependent buses, and their solution by substitution."""

from collections import Counter, defaultdict
from fractions import Fraction
from string.templatelib import Template

import numpy as np

from engine.analysis.bus.base import BaseBusAnalysis
from engine.analysis.bus.derivations.birth_death import TOTAL_CAPTION, tabulate_distribution
from engine.analysis.bus.derivations.common import (
    define_rho,
    equate,
    format_probability,
    list_result_forms,
)
from engine.analysis.bus.model_views import get_arrival_factor, get_rate_formula
from engine.bus.routed import RoutedBuses
from engine.bus.system import QueueingSystem
from engine.document.blocks import Blocks, Equation, EquationSystem, Paragraph
from engine.document.phrases import linear_combination
from engine.symbolic.rational import Exact, substitute

MAX_LISTED_EQUATIONS = 18
MAX_SUBSTITUTED_UNKNOWNS = 10
_MAX_BRIEF_UNKNOWNS = 6

# The coefficient of each state's probability.
type Combination = dict[int, Exact]


def collect_flows(
    analysis: BaseBusAnalysis,
    system: QueueingSystem,
    state: int,
    representatives: list[int] | None = None,
) -> tuple[Exact, Combination]:
    """Return a state's exit rate, and the rate into it from each state or its representative."""
    table, multiple = system.transition_table, get_arrival_factor(analysis, system)
    leaving = np.flatnonzero(table.sources == state).tolist()
    exit_rate = sum((get_rate_formula(table, multiple, k) for k in leaving), Fraction(0))
    inflows: Combination = defaultdict(Fraction)
    for transition in np.flatnonzero(table.targets == state).tolist():
        source = int(table.sources[transition])
        source = representatives[source] if representatives else source
        inflows[source] += get_rate_formula(table, multiple, transition)
    return exit_rate, dict(sorted(inflows.items()))


def format_combination(system: QueueingSystem, combination: Combination) -> Template:
    names = map(system.transition_table.get_state_name, combination)
    terms = zip(combination.values(), map(format_probability, names), strict=True)
    return linear_combination(terms, max_count=MAX_SUBSTITUTED_UNKNOWNS)


def format_balance(
    system: QueueingSystem, state: int, flows: tuple[Exact, Combination]
) -> Template:
    exit_rate, inflows = flows
    outflow = format_combination(system, {state: exit_rate})
    return t"{outflow} = {format_combination(system, inflows)}"


def derive_routed(
    analysis: BaseBusAnalysis, system: RoutedBuses, symbolic: RoutedBuses | None, is_brief: bool
) -> Blocks:
    """Derive the distribution of the joint states, and then that of the total."""
    representatives = system.find_representatives().tolist()
    sizes = Counter(representatives)
    states = sorted(sizes, key=lambda state: system.transition_table.occupancy[state].sum())
    turn = ", and then whose turn is next" if system.routing == "round-robin" else ""
    yield Paragraph(
        t"A state lists the messages on each bus{turn}. "
        t"The buses are alike, so the {system.state_count:,} states have only {len(states):,} "
        t"different probabilities. In each state, the flow out equals the flow in:"
    )
    flows = {
        state: collect_flows(analysis, system, state, representatives)
        for state in states[:MAX_LISTED_EQUATIONS]
    }
    yield EquationSystem([format_balance(system, *item) for item in flows.items()])
    if len(states) > len(flows):
        yield Paragraph(t"The other {len(states) - len(flows):,} equations are alike.", "note")
    if symbolic and len(states) <= (_MAX_BRIEF_UNKNOWNS if is_brief else MAX_SUBSTITUTED_UNKNOWNS):
        yield from _substitute_equations(analysis, system, symbolic, flows, sizes)
        yield Paragraph(t"Adding the states that hold $n$ messages in all gives:")
    else:
        yield Paragraph(
            t"Gaussian elimination solves these with $Σ π = 1$. Adding the states that hold $n$ "
            t"messages in all gives, with {define_rho(analysis)}:"
        )
    formulas = symbolic.stationary if symbolic else None
    yield from tabulate_distribution(analysis, t"π", formulas, system.stationary, TOTAL_CAPTION)


def _substitute_equations(
    analysis: BaseBusAnalysis,
    system: RoutedBuses,
    symbolic: RoutedBuses,
    flows: dict[int, tuple[Exact, Combination]],
    sizes: Counter[int],
) -> Blocks:
    """Eliminate the states from the fullest to the empty one, then substitute back."""
    in_rho = {"λ": symbolic.arrival / analysis.stream_count, "μ": Fraction(1)}
    empty, *others = flows
    solved: dict[int, Combination] = {}
    for state in reversed(others):
        exit_rate, inflows = flows[state]
        terms = defaultdict(Fraction, {s: substitute(rate, in_rho) for s, rate in inflows.items()})
        for eliminated, combination in solved.items():
            factor = terms.pop(eliminated, 0)
            for source, coefficient in combination.items() if factor else ():
                terms[source] += factor * coefficient
        divisor = substitute(exit_rate, in_rho) - terms.pop(state, 0)
        solved[state] = {source: value / divisor for source, value in sorted(terms.items())}
    yield Paragraph(
        t"Divide by $μ$, with {define_rho(analysis)}. From the last equation upwards, solve each "
        t"for its own state, after substituting those already solved:"
    )
    yield EquationSystem([format_balance(system, s, (Fraction(1), c)) for s, c in solved.items()])
    distribution = symbolic.state_distribution
    weights = {state: distribution[state] / distribution[empty] for state in flows}
    yield Paragraph(t"Substituting back gives each as a multiple of the first:")
    yield EquationSystem(
        [format_balance(system, s, (Fraction(1), {empty: weights[s]})) for s in others]
    )
    yield Paragraph(t"The probabilities of all {system.state_count} states sum to 1:")
    total = format_combination(system, {state: Fraction(sizes[state]) for state in flows})
    results = list_result_forms(analysis, distribution[empty], system.state_distribution[empty])
    first = format_combination(system, {empty: Fraction(1)})
    yield Equation(t"{total} = 1")
    yield Equation(equate(first, *results))

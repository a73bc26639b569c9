"""Stationary distributions and return times."""

from collections.abc import Generator, Mapping
from fractions import Fraction
from itertools import pairwise

import numpy as np

from engine.analysis.chain.base import BaseChainAnalysis, format_state
from engine.analysis.chain.derivations.common import (
    convert_to_exact,
    format_duration,
    get_exact_row,
    sum_exact,
)
from engine.analysis.chain.derivations.first_step import Solutions
from engine.analysis.substitution import (
    EquationWriter,
    LinearEquation,
    derive_solution,
    is_too_long,
)
from engine.chain import MarkovChain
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
from engine.document.phrases import linear_combination, sum_terms
from engine.linalg import MAX_ELIMINATION_STATES
from engine.symbolic.rational import Exact

_MAX_LINE_STATES = 30
_MAX_SPARSE_STATES = 12
_MAX_SPARSE_ROW_LENGTH = 3


def _create_writer(chain: MarkovChain) -> EquationWriter:
    return EquationWriter(lambda state: t"π[{chain.states[state]}]", chain.field.from_exact)


def _build_balance_equation(chain: MarkovChain, state: int) -> LinearEquation:
    """Return the balance equation of `state` within its class, cut to its first terms."""
    sources, targets, weights = chain.transitions.entries
    class_index = chain.structure.class_index

    def get_weight(entry: int) -> Exact:
        source = int(sources[entry])
        if chain.structure.sizes[class_index[state]] > _MAX_LINE_STATES:
            return convert_to_exact(weights[entry])
        return get_exact_row(chain, source)[state]

    entries = np.flatnonzero(targets == state)
    entries = entries[class_index[sources[entries]] == class_index[state]][:_MAX_SPARSE_STATES]
    terms = {int(sources[entry]): get_weight(entry) for entry in entries.tolist()}
    if chain.is_continuous:
        return LinearEquation(Fraction(0), terms, sum_exact(get_exact_row(chain, state).values()))
    return LinearEquation(Fraction(0), terms)


def derive_stationary(analysis: BaseChainAnalysis, name: str) -> Blocks:
    chain, value = analysis.chain, analysis.evaluate_quantity(("stationary", name))
    state, subject = chain.get_index(name), format_state(name)
    class_index = int(chain.structure.class_index[state])
    if not chain.structure.is_closed[class_index]:
        yield Paragraph(t"Every stationary distribution gives {subject} probability {Answer(0)}.")
        yield Paragraph(t"It is transient: the chain visits it only finitely many times.")
        return
    if len(chain.structure.recurrent_classes) == 1:
        yield Paragraph(t"The stationary probability of {subject} is {Answer(value)}.")
    else:
        label = analysis.format_class(class_index)
        yield Paragraph(
            t"Within {label}, the stationary probability of {subject} is {Answer(value)}."
        )
    if chain.structure.sizes[class_index] == 1:
        yield Paragraph(t"It is absorbing: a chain that starts there stays there.")
        return
    equation = _create_writer(chain).format_equation(state, _build_balance_equation(chain, state))
    yield Equation(t"{equation}  ⇒  π[{name}] = {value}")
    yield from derive_class_distribution(analysis, state)


def derive_stationary_in_class(analysis: BaseChainAnalysis, name: str, member: str) -> Blocks:
    chain = analysis.chain
    analysis.recurrent_axis.index(member)
    own_class, class_index = (
        chain.structure.class_index[chain.get_index(k)] for k in (name, member)
    )
    if own_class == class_index:
        yield from derive_stationary(analysis, name)
    else:
        label = analysis.format_class(class_index)
        yield Paragraph(
            t"Within {label}, the stationary probability of {format_state(name)} is {Answer(0)}."
        )
        yield Paragraph(
            t"The class is closed: from there, the chain never reaches {format_state(name)}."
        )


def derive_class_distribution(
    analysis: BaseChainAnalysis, state: int
) -> Generator[Block, None, Solutions]:
    """Yield the solution of the balance equations of the class of `state`, in units of π[state].

    Return the stationary probabilities, if the steps were written out.
    """
    chain, writer = analysis.chain, _create_writer(analysis.chain)
    members = chain.structure.get_members(chain.structure.class_index[state]).tolist()
    yield Heading("The balance equations", 3)
    if chain.is_continuous:
        yield Paragraph(
            t"$πQ = 0$: the flow out of a state $j$, at rate $q[j]$, equals the flow in."
        )
        yield Equation(t"q[j] π[j] = Σ_(i≠j) Q[i,j] π[i]")
    else:
        yield Paragraph(
            t"$π = πP$: one step from $π$ leaves the probability of each state as it was."
        )
        yield Equation(t"π[j] = Σ_i P[i,j] π[i]")
    is_small = len(members) <= MAX_ELIMINATION_STATES or (
        len(members) <= _MAX_SPARSE_STATES
        and all(len(chain.transitions.get_row(k)[0]) <= _MAX_SPARSE_ROW_LENGTH for k in members)
    )
    equations = {k: _build_balance_equation(chain, k) for k in members[: None if is_small else 4]}
    if is_small:
        yield Paragraph(t"With the {'rates' if chain.is_continuous else 'probabilities'}:")
    else:
        yield Paragraph(t"The first of the {len(members):,} equations are:")
    yield writer.format_system(equations)
    unit_state = state
    ratios: Solutions = None
    if 2 < len(members) <= _MAX_LINE_STATES and _is_birth_death(chain, members):
        unit_state = members[0]
        ratios = yield from _derive_detailed_balance(chain, members)
    elif is_small:
        unit = writer.get_symbol(state)
        yield Paragraph(
            t"Any one of them follows from the others, so drop the one for ${unit}$. The rest "
            t"give every probability as a multiple of ${unit}$."
        )
        del equations[state]
        if solutions := (yield from derive_solution(writer, equations, solves_all=True)):
            ratios = {k: solutions[k].terms[state] if k != state else Fraction(1) for k in members}
    else:
        yield Paragraph(t"With $Σ_j π[j] = 1$ they have one solution, found by elimination.")
    if ratios and not is_too_long(*ratios.values()):
        return (yield from _derive_normalization(chain, ratios, unit_state, state))
    yield Equation(t"{writer.get_symbol(state)} = {Answer(chain.stationary_by_state[state])}")
    return None


def _is_birth_death(chain: MarkovChain, members: list[int]) -> bool:
    return all(
        set(chain.transitions.get_row(state)[0].tolist()) <= set(members[max(0, k - 1) : k + 2])
        for k, state in enumerate(members)
    )


def _derive_detailed_balance(
    chain: MarkovChain, members: list[int]
) -> Generator[Block, None, Solutions]:
    writer, matrix = _create_writer(chain), t"Q" if chain.is_continuous else t"P"
    yield Paragraph(
        t"This is a birth–death chain: it moves only between neighbouring states. Adding the "
        t"equations up to $j$ cancels every term but the two flows between $j$ and the next state:"
    )
    yield Equation(t"π[j] {matrix}[j,j+1] = π[j+1] {matrix}[j+1,j]")
    yield Paragraph(t"Each probability therefore follows from the one before:")
    ratios: dict[int, Exact] = {members[0]: Fraction(1)}
    lines = []
    for lower, upper in pairwise(members):
        up, down = get_exact_row(chain, lower)[upper], get_exact_row(chain, upper)[lower]
        ratios[upper] = ratios[lower] * up / down
        if is_too_long(ratios[upper]):
            break
        balance = writer.format_equation(upper, LinearEquation(Fraction(0), {lower: up}, down))
        total = LinearEquation(Fraction(0), {members[0]: ratios[upper]})
        lines.append(t"{balance}  ⇒  {writer.format_equation(upper, total)}")
    yield EquationSystem(lines)
    return ratios


def _derive_normalization(
    chain: MarkovChain, ratios: Mapping[int, Exact], unit_state: int, state: int
) -> Generator[Block, None, Solutions]:
    """Yield the step from the multiples `ratios` of π[unit_state] to the probabilities."""
    writer, total = _create_writer(chain), sum_exact(ratios.values())
    unit, display = writer.get_symbol(unit_state), writer.display
    stationary = {member: ratio / total for member, ratio in ratios.items()}
    yield Paragraph(t"The probabilities sum to 1:")
    scaled = linear_combination([(display(total), unit)])
    multiples = sum_terms(map(display, ratios.values()), max_count=_MAX_SPARSE_STATES)
    lines = [t"1 = {multiples} {unit} = {scaled}"]
    listed = ratios if len(ratios) <= _MAX_SPARSE_STATES else [state]
    for member in dict.fromkeys([unit_state, *listed]):
        probability: Inline = (
            Answer(display(stationary[member])) if member == state else display(stationary[member])
        )
        if ratios[member] != 1:
            probability = (
                t"{display(ratios[member])} · {display(stationary[unit_state])} = {probability}"
            )
        lines.append(t"{writer.get_symbol(member)} = {probability}")
    yield EquationSystem(lines)
    return stationary


def derive_return_time(analysis: BaseChainAnalysis, name: str) -> Blocks:
    chain, value = analysis.chain, analysis.evaluate_quantity(("return", name))
    state = chain.get_index(name)
    class_index, probability = chain.structure.class_index[state], chain.stationary_by_state[state]
    yield Paragraph(
        t"A return to {format_state(name)} takes {format_duration(analysis, value)} on average."
    )
    if not chain.structure.is_closed[class_index]:
        yield Paragraph(t"It is transient: with positive probability the chain never returns.")
        return
    if chain.structure.sizes[class_index] == 1:
        yield Paragraph(t"It is absorbing: the chain never leaves it.")
        return
    if chain.is_continuous:
        rate = analysis.continuous_chain.exit_rates[state]
        result = t"m[{name}] = 1/(q[{name}] π[{name}]) = 1 ÷ ({rate} · {probability})"
        reason = t"a mean time $1/q[{name}]$"
    else:
        result = t"m[{name}] = 1/π[{name}] = 1 ÷ {probability}"
        reason = t"one step"
    yield Equation(t"{result} = {value}")
    yield Paragraph(
        t"From one arrival in {format_state(name)} to the next, the chain spends {reason} "
        t"there. That is the fraction $π[{name}]$ of the mean return time $m[{name}]$."
    )
    yield from derive_class_distribution(analysis, state)
    yield Equation(t"{result} = {Answer(value)}")

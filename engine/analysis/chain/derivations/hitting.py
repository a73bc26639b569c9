"""Hitting probabilities and times, and first-passage times."""

from string.templatelib import Template

import numpy as np

from engine.analysis.chain.base import UNDEFINED, BaseChainAnalysis, format_state
from engine.analysis.chain.derivations.common import (
    add_products,
    build_exact_laplacian,
    derive_inverse,
    format_duration,
)
from engine.analysis.chain.derivations.first_step import (
    FirstStepSystem,
    create_time_system,
    explain_first_step,
    explain_mean_time,
)
from engine.analysis.chain.derivations.stationary import derive_class_distribution
from engine.arrays import Mask
from engine.document.blocks import (
    Answer,
    Blocks,
    Equation,
    EquationSystem,
    Heading,
    Paragraph,
    Value,
)
from engine.document.phrases import join_values, sum_products, sum_terms
from engine.linalg import MAX_ELIMINATION_STATES


def format_targets(analysis: BaseChainAnalysis) -> Template:
    names = [analysis.chain.states[state] for state in analysis.targets[:5]]
    return join_values([format_state(names[0]), *names[1:]], " or ", max_count=4)


def _get_target_mask(analysis: BaseChainAnalysis) -> Mask:
    return np.isin(np.arange(analysis.chain.size), analysis.targets)


def _create_probability_system(analysis: BaseChainAnalysis) -> FirstStepSystem:
    is_target = _get_target_mask(analysis)
    is_unknown = analysis.hitting.is_reachable & ~is_target
    return FirstStepSystem(analysis.chain, lambda i: t"h[{i}]", is_unknown, is_goal=is_target)


def _introduce_probability(analysis: BaseChainAnalysis) -> Template:
    boundary = t"It is 1 in the target"
    if unreachable := analysis.chain.get_names(np.flatnonzero(~analysis.hitting.is_reachable)[:7]):
        states = join_values([format_state(unreachable[0]), *unreachable[1:]], max_count=6)
        boundary += t", and 0 where no path leads there ({states})"
    return (
        t"Let $h[i]$ be the probability of reaching the target from $i$. {boundary}. "
        t"{explain_first_step(analysis.chain)}"
    )


def _describe_trivial_case(analysis: BaseChainAnalysis, name: str) -> Paragraph | None:
    state = analysis.chain.get_index(name)
    if state in analysis.targets:
        return Paragraph(t"The chain starts in the target, so it is there at time 0.")
    if not analysis.hitting.is_reachable[state]:
        return Paragraph(t"No path leads from {format_state(name)} to the target.")
    return None


def derive_hitting_probability(analysis: BaseChainAnalysis, name: str) -> Blocks:
    state, value = analysis.chain.get_index(name), analysis.evaluate_quantity(("hit", name))
    targets = format_targets(analysis)
    yield Paragraph(
        t"From {format_state(name)}, the chain reaches {targets} with probability {Answer(value)}."
    )
    if reason := _describe_trivial_case(analysis, name):
        yield reason
        return
    system = _create_probability_system(analysis)
    if analysis.hitting.is_certain[state]:
        yield Paragraph(t"From every state on the way, some path still leads to the target.")
        yield Paragraph(t"In a finite chain, one of these paths is then taken sooner or later.")
    else:
        yield system.summarize(state, value)
    yield from system.derive_answer(state, value, _introduce_probability(analysis))


def derive_hitting_time(analysis: BaseChainAnalysis, name: str) -> Blocks:
    chain, value = analysis.chain, analysis.evaluate_quantity(("hit_time", name))
    state, duration = chain.get_index(name), format_duration(analysis, value)
    origin, targets = format_state(name), format_targets(analysis)
    yield Paragraph(t"From {origin}, reaching {targets} takes {duration} on average.")
    if reason := _describe_trivial_case(analysis, name):
        yield reason
    elif not analysis.hitting.is_certain[state]:
        probability = analysis.hitting.probability[state]
        yield Paragraph(t"It is reached with probability {probability}; otherwise the time is ∞.")
        yield Heading("The mean time, given that the target is reached", 3)
        yield from derive_conditional_time(analysis, name)
    else:
        is_unknown = analysis.hitting.is_certain & ~_get_target_mask(analysis)
        yield from _derive_mean_time(create_time_system(chain, t"m", is_unknown), state, value)


def _derive_mean_time(system: FirstStepSystem, state: int, value: Value) -> Blocks:
    yield system.summarize(state, value)
    yield from system.derive_answer(
        state,
        value,
        t"Let $m[i]$ be the mean time from $i$, which is 0 in the target. "
        t"{explain_mean_time(system.chain)}",
    )


def derive_conditional_time(analysis: BaseChainAnalysis, name: str) -> Blocks:
    chain, value = analysis.chain, analysis.evaluate_quantity(("conditional_time", name))
    state, targets = chain.get_index(name), format_targets(analysis)
    if value == UNDEFINED:
        yield Paragraph(
            t"From {format_state(name)}, there is no mean time given that {targets} is reached."
        )
    else:
        duration = format_duration(analysis, value)
        yield Paragraph(
            t"From {format_state(name)}, the paths that reach {targets} take {duration} on average."
        )
    if reason := _describe_trivial_case(analysis, name):
        yield reason
        return
    probability = analysis.hitting.probability[state]
    weighted_time = add_products([(value, probability)])
    quotient = t'E[T | "hit"] = g[{name}]/h[{name}] = {weighted_time} ÷ {probability}'
    yield Equation(t"{quotient} = {value}")
    yield Paragraph(
        t"$h$ is the probability of reaching the target. $g$ is the mean of the time $T$ to reach "
        t"it, in which a path that misses it counts as 0."
    )
    yield Heading("The probability of reaching the target", 3)
    probability_system = _create_probability_system(analysis)
    yield Paragraph(_introduce_probability(analysis))
    probabilities = yield from probability_system.derive(state, solves_all=True)
    yield Heading("The time spent on the paths that reach it", 3)
    system = FirstStepSystem(
        chain,
        lambda i: t"g[{i}]",
        probability_system.is_unknown,
        t"h[i]",
        (probabilities or analysis.hitting.probability).__getitem__,
    )
    yield Paragraph(
        t"Time spent in $i$ counts towards $g$ only if the target is reached later, which has "
        t"probability $h[i]$. {explain_first_step(chain)}"
    )
    yield from system.derive(state)
    yield Equation(t"{quotient} = {Answer(value)}")


def derive_passage_time(analysis: BaseChainAnalysis, source: str, target: str) -> Blocks:
    chain, value = analysis.chain, analysis.evaluate_quantity(("passage", source, target))
    row, column = chain.get_index(source), chain.get_index(target)
    duration = format_duration(analysis, value)
    yield Paragraph(
        t"From {format_state(source)}, reaching {format_state(target)} takes {duration} on average."
    )
    if row == column:
        return_time = chain.return_times[row]
        yield Paragraph(t"The chain is there at time 0. The mean return time is {return_time}.")
        return
    system = create_time_system(chain, t"m", np.arange(chain.size) != column)
    yield from _derive_mean_time(system, row, value)
    yield Heading(t"The same from $Z$", 3)
    z, stationary = chain.passage.z, chain.stationary_by_state[column]
    yield EquationSystem(
        [
            t"π[{target}] m[{source}] = Z[{target},{target}] − Z[{source},{target}]",
            t"{stationary} · m[{source}] = {z[column, column]} − {z[row, column]}",
            t"m[{source}] = {Answer(value)}",
        ]
    )


def _format_z_inverse(analysis: BaseChainAnalysis) -> Template:
    return t"W − Q" if analysis.chain.is_continuous else t"I − P + W"


def derive_z_entry(analysis: BaseChainAnalysis, source: str, target: str) -> Blocks:
    value = analysis.evaluate_quantity(("Z", source, target))
    yield Paragraph(
        t"The entry $Z[{source},{target}]$ of the fundamental matrix is {Answer(value)}."
    )
    yield Equation(t"Z = {_format_z_inverse(analysis)}^-1  ⇒  Z[{source},{target}] = {value}")
    yield Paragraph(
        t"Every row of $W$ is $π$. $Z[i,j] − π[j]$ is the expected time in $j$ from $i$, in "
        t"excess of that of a chain that starts in $π$."
    )
    yield from _derive_z_matrix(analysis)
    yield Equation(t"Z[{source},{target}] = {Answer(value)}")


def _derive_z_matrix(analysis: BaseChainAnalysis) -> Blocks:
    chain, matrix = analysis.chain, _format_z_inverse(analysis)
    if chain.size > MAX_ELIMINATION_STATES:
        yield Paragraph(t"The inversion is written out for up to {MAX_ELIMINATION_STATES} states.")
        return
    stationary = yield from derive_class_distribution(analysis, 0)
    if stationary:
        laplacian = build_exact_laplacian(chain, np.arange(chain.size))
        values = laplacian + [stationary[state] for state in range(chain.size)]
        yield from derive_inverse(chain, values, matrix, t"Z")


def derive_kemeny_constant(analysis: BaseChainAnalysis) -> Blocks:
    chain, passage = analysis.chain, analysis.chain.passage
    trace = t"K = tr Z − 1 = {sum_terms(passage.z.diagonal())} − 1"
    yield Paragraph(t"Kemeny's constant is {Answer(passage.kemeny)}.")
    yield Equation(t"{trace} = {passage.kemeny}")
    yield Paragraph(
        t"It is the mean time to a target drawn from $π$, and is the same from every start. From "
        t"{format_state(chain.states[analysis.start])}, with the mean first-passage times $m$:"
    )
    products = zip(chain.stationary_by_state, passage.times[analysis.start], strict=True)
    yield Equation(t"K = Σ_j π[j] m[j] = {sum_products(products)} = {passage.kemeny}")
    yield Paragraph(t"Here $Z = {_format_z_inverse(analysis)}^-1$, and every row of $W$ is $π$.")
    yield from _derive_z_matrix(analysis)
    yield Equation(t"{trace} = {Answer(passage.kemeny)}")

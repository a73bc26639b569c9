"""Long-run fractions of time, limits, and the speed of convergence."""

from fractions import Fraction
from string.templatelib import Template

from engine.analysis.chain.base import UNDEFINED, BaseChainAnalysis, format_state
from engine.analysis.chain.derivations.closed_form import derive_eigenvalues
from engine.analysis.chain.derivations.common import (
    format_duration,
)
from engine.analysis.chain.derivations.stationary import derive_class_distribution
from engine.chain import Chain
from engine.document.blocks import (
    Answer,
    Blocks,
    Equation,
    EquationSystem,
    Heading,
    Inline,
    Paragraph,
    Table,
)
from engine.document.phrases import join_values, sum_terms
from engine.linalg import MAX_ELIMINATION_STATES

_MAX_PHASE_TABLE_STATES = 60
_MAX_PHASE_TABLE_PERIOD = 12


def derive_long_run(analysis: BaseChainAnalysis, name: str) -> Blocks:
    value = Answer(analysis.evaluate_quantity(("long_run", name)))
    start = analysis.start_label
    yield Paragraph(
        t"From {start}, the long-run fraction of time in {format_state(name)} is {value}."
    )
    yield from _derive_mixture(analysis, name)


def _derive_mixture(
    analysis: BaseChainAnalysis, name: str, reason: Template | None = None
) -> Blocks:
    """Yield the probability of a state's class times the state's stationary probability."""
    chain, state = analysis.chain, analysis.chain.get_index(name)
    structure, value = chain.structure, analysis.long_run[state]
    if (recurrent_index := structure.recurrent_class_index[state]) < 0:
        yield Paragraph(t"It is transient: the chain visits it only finitely many times.")
        return
    label = format_state(analysis.format_class(structure.class_index[state]))
    is_absorbing = structure.sizes[structure.class_index[state]] == 1
    if len(structure.recurrent_classes) == 1:
        yield Paragraph(t"There is one recurrent class, so this is $π[{name}]$ from every start.")
    elif is_absorbing:
        yield Paragraph(t"It is absorbing, so this is the probability of ending there.")
        yield from analysis.derive_quantity(("start_end", name))[1:]
        return
    else:
        probability = analysis.absorption_distribution[recurrent_index]
        product = t"{probability} · {chain.stationary_by_state[state]}"
        result = t'P("ends in" {label}) · π[{name}] = {product}'
        yield Equation(t"{result} = {value}")
    if reason:
        yield Paragraph(reason)
    if not is_absorbing:
        yield from derive_class_distribution(analysis, state)
    if len(structure.recurrent_classes) > 1:
        yield Heading(t"The probability of ending in {label}", 3)
        yield from analysis.derive_quantity(("start_end", name))
        yield Heading("The product", 3)
        yield Equation(t"{result} = {Answer(value)}")


def derive_limit(analysis: BaseChainAnalysis, name: str) -> Blocks:
    chain, value = analysis.chain, analysis.evaluate_quantity(("limit", name))
    state, start = chain.get_index(name), analysis.start_label
    period = int(chain.structure.periods[chain.structure.class_index[state]])
    if value == UNDEFINED:
        yield Paragraph(
            t"From {start}, the probability of being in {format_state(name)} has no limit."
        )
        yield Paragraph(
            t"Its class has period {period}, and its subclasses get unequal probability."
        )
        yield from _tabulate_phase_limits(analysis, state, period)
        yield Paragraph(
            t"The average over the steps does converge, to the long-run fraction of time, "
            t"{analysis.long_run[state]}."
        )
        return
    yield Paragraph(
        t"From {start}, the probability of being in {format_state(name)} tends to {Answer(value)}."
    )
    if chain.is_continuous:
        reason = t"In continuous time there are no periods, so the limit always exists."
    elif period > 1:
        reason = t"Its class has period {period}, but its subclasses get equal probability."
    else:
        reason = (
            t"Its class is aperiodic, so the limit exists and is the long-run fraction of time."
        )
    yield from _derive_mixture(analysis, name, reason)


def _tabulate_phase_limits(analysis: BaseChainAnalysis, state: int, period: int) -> Blocks:
    chain = analysis.discrete_chain
    if chain.size > _MAX_PHASE_TABLE_STATES or period > _MAX_PHASE_TABLE_PERIOD:
        return
    skeleton = Chain(chain.power(period))
    rows: list[list[Inline]] = [
        [
            t"${period}k + {phase}$" if phase else t"${period}k$",
            skeleton.long_run(chain.distribution(phase, analysis.initial))[state],
        ]
        for phase in range(period)
    ]
    yield Paragraph(
        t"Under $P^{period}$ the class splits into aperiodic classes, so each of the following "
        t"subsequences converges. Their limits differ:"
    )
    yield Table(
        ["step", t"limit as $k → ∞$"],
        rows,
        t"The probability of {format_state(chain.states[state])}, by phase.",
    )


def _describe_missing_rate(name: str) -> Blocks:
    yield Paragraph(t"The {name} is not given for this chain.")
    yield Paragraph(t"It needs a regular chain in discrete time, numeric, of up to 500 states.")


def derive_mixing_time(analysis: BaseChainAnalysis) -> Blocks:
    value = analysis.evaluate_quantity(("mixing_time",))
    if not isinstance(value, int):
        yield from _describe_missing_rate("mixing time")
        return
    chain = analysis.discrete_chain
    yield Paragraph(t"The mixing time is {format_duration(analysis, value)}.")
    comparison = t"d({value}) = {chain.compute_worst_distance(value):.4g} ≤ 1/4"
    if value:
        comparison += t" < d({value - 1}) = {chain.compute_worst_distance(value - 1):.4g}"
    yield Equation(comparison)
    yield Paragraph(
        t"It is the least $n$ at which the distribution is within $1/4$ of $π$ from every start, "
        t"in total variation. This distance never increases:"
    )
    yield Equation(t"d(n) = max_i 1/2 Σ_j abs(P^n[i,j] − π[j])")
    steps = sorted({*range(min(value, 4)), max(0, value - 1), value})
    yield Table([t"$n$", t"$d(n)$"], [[n, chain.compute_worst_distance(n)] for n in steps])
    if chain.size <= MAX_ELIMINATION_STATES:
        power, stationary = analysis.compute_power(Fraction(value)), chain.stationary_by_state
        worst = int(abs(power - stationary).sum(axis=1).argmax())
        differences = abs(power[worst] - stationary)
        yield Paragraph(t"At $n = {value}$ the worst start is {chain.states[worst]}:")
        yield EquationSystem(
            [
                t"P^{value}[{chain.states[worst]}] = ({join_values(power[worst])})",
                t"π = ({join_values(stationary)})",
                t"d({value}) = 1/2 · {sum_terms(differences)} = {differences.sum() / 2}",
            ]
        )


def derive_second_eigenvalue(analysis: BaseChainAnalysis) -> Blocks:
    value = analysis.evaluate_quantity(("second_eigenvalue",))
    if value == UNDEFINED:
        yield from _describe_missing_rate("second-largest eigenvalue modulus")
        return
    yield Paragraph(t"The second-largest eigenvalue modulus is {Answer(value)}.")
    yield Paragraph(t"In the long run, the distance to $π$ shrinks by this factor at each step.")
    if analysis.chain.size <= MAX_ELIMINATION_STATES:
        yield from derive_eigenvalues(analysis)

"""The fundamental matrix, and the times and the probabilities of absorption."""

from collections.abc import Iterator
from itertools import islice
from string.templatelib import Template

from engine.analysis.chain.base import BaseChainAnalysis, format_state
from engine.analysis.chain.derivations.common import (
    add_products,
    build_exact_laplacian,
    convert_to_exact,
    derive_inverse,
    format_duration,
)
from engine.analysis.chain.derivations.first_step import (
    FirstStepSystem,
    create_time_system,
    explain_first_step,
    explain_mean_time,
)
from engine.arrays import Mask
from engine.chain import MarkovChain
from engine.document.blocks import Answer, Blocks, Equation, Heading, Paragraph, Table, Value
from engine.document.phrases import sum_products, sum_terms, tabulate_matrix
from engine.linalg import MAX_ELIMINATION_STATES
from engine.symbolic.rational import Exact

# Fewer numbers can look like a geometric series with another sum.
_SERIES_TERM_COUNT, _SYMBOLIC_SERIES_TERM_COUNT = 5, 3
_MAX_SERIES_STEPS = 12


def get_transient_mask(chain: MarkovChain) -> Mask:
    mask: Mask = chain.structure.recurrent_class_index < 0
    return mask


def _get_fundamental_row(analysis: BaseChainAnalysis, name: str) -> list[Value] | None:
    """Return a row of N, if N is small enough for its inversion to be written out."""
    if len(analysis.chain.transient) > MAX_ELIMINATION_STATES:
        return None
    return list(analysis.chain.fundamental[analysis.transient_axis.index(name)])


def derive_fundamental(analysis: BaseChainAnalysis, source: str, target: str) -> Blocks:
    chain, value = analysis.chain, analysis.evaluate_quantity(("N", source, target))
    origin, visited, symbol = format_state(source), format_state(target), t"N[{source},{target}]"
    if chain.is_continuous:
        yield Paragraph(t"From {origin}, the mean time spent in {visited} is {Answer(value)}.")
        yield Equation(t"{symbol} = ∫_0^∞ P(t)[{source},{target}] dt = {value}")
        yield Paragraph(
            t"The time in a state is the integral of the probability of being there. Among the "
            t"transient states the generator is $T$, and $P(t) = exp(tT)$ tends to 0, so"
        )
        yield Equation(t"N = ∫_0^∞ exp(tT) dt = (−T)^-1")
    else:
        yield Paragraph(
            t"From {origin}, the mean number of visits to {visited} is {Answer(value)}."
        )
        yield Equation(t"{symbol} = {_format_series(chain, source, target)} = {value}")
        yield Paragraph(
            t"$Q$ is $P$ among the transient states, so $Q^n[{source},{target}]$ is the "
            t"probability of a visit at step $n$. The mean number of visits is the sum over all "
            t"steps, step 0 included. The series times $I − Q$ telescopes to $I$, so"
        )
        yield Equation(t"N = I + Q + Q² + … = (I − Q)^-1")
    if len(chain.transient) <= MAX_ELIMINATION_STATES:
        yield _tabulate_transient_block(analysis)
        yield from derive_fundamental_matrix(analysis)
        yield Equation(t"{symbol} = {Answer(value)}")
        return
    column = chain.get_index(target)
    system = FirstStepSystem(
        chain,
        lambda state: t"N[{state},{target}]",
        get_transient_mask(chain),
        t"δ[i]",
        lambda state: int(state == column),
    )
    introduction = t"Let $δ[i]$ be 1 at {visited} and 0 elsewhere. {explain_first_step(chain)}"
    yield from system.derive_answer(chain.get_index(source), value, introduction)


def _format_series(chain: MarkovChain, source: str, target: str) -> Template:
    """Write the sum of Qⁿ[source,target] over n, with its first terms that are not zero."""

    def iterate_terms() -> Iterator[Value]:
        distribution = chain.create_distribution(source)
        for _ in range(_MAX_SERIES_STEPS):
            yield distribution[chain.get_index(target)]
            distribution = chain.transitions.multiply_left(distribution)

    series = t"Σ_n Q^n[{source},{target}]"
    count = _SYMBOLIC_SERIES_TERM_COUNT if chain.parameters else _SERIES_TERM_COUNT
    terms = list(islice(filter(None, iterate_terms()), count))
    if len(terms) < 2:
        return series
    return t"{series} = {sum_terms([*terms, t'…'])}"


def _tabulate_transient_block(analysis: BaseChainAnalysis) -> Table:
    chain, names = analysis.chain, analysis.transient_axis
    values = chain.get_block(chain.transient, chain.transient)
    return tabulate_matrix(names, names, values, corner=t"$T$" if chain.is_continuous else t"$Q$")


def derive_fundamental_matrix(analysis: BaseChainAnalysis) -> Blocks:
    """Yield the inversion that gives N, for at most MAX_ELIMINATION_STATES transient states."""
    chain = analysis.chain
    matrix = t"−T" if chain.is_continuous else t"I − Q"
    return derive_inverse(chain, build_exact_laplacian(chain, chain.transient), matrix, t"N")


def derive_absorption_time(analysis: BaseChainAnalysis, name: str) -> Blocks:
    chain, value = analysis.chain, analysis.evaluate_quantity(("time", name))
    state, duration = chain.get_index(name), format_duration(analysis, value)
    system = create_time_system(chain, t"t", get_transient_mask(chain))
    yield Paragraph(t"From {format_state(name)}, absorption takes {duration} on average.")
    if (row := _get_fundamental_row(analysis, name)) and len(row) > 1:
        yield Equation(t"t[{name}] = Σ_j N[{name},j] = {sum_terms(row)} = {value}")
        yield Paragraph(
            t"Until absorption the chain is always in some transient state, so the mean time is "
            t"a row sum of $N$. It also follows directly from the transitions."
        )
    else:
        yield system.summarize(state, value)
    yield from system.derive_answer(
        state,
        value,
        t"Let $t[i]$ be the mean time from $i$, which is 0 in a recurrent state. "
        t"{explain_mean_time(chain)}",
    )


def derive_absorption_variance(analysis: BaseChainAnalysis, name: str) -> Blocks:
    chain, value = analysis.chain, analysis.evaluate_quantity(("variance", name))
    state, mean = chain.get_index(name), analysis.evaluate_quantity(("time", name))
    second_moment = add_products([(value, 1), (mean, mean)])
    result = t"Var[T] = E[T²] − t[{name}]² = {second_moment} − {mean}^2"
    yield Paragraph(
        t"From {format_state(name)}, the time $T$ to absorption has variance {Answer(value)}."
    )
    yield Equation(t"{result} = {value}")
    yield Heading("The mean", 3)
    is_transient = get_transient_mask(chain)
    yield Paragraph(t"Let $t[i]$ be the mean of $T$ from $i$. {explain_mean_time(chain)}")
    times = yield from create_time_system(chain, t"t", is_transient).derive(state, solves_all=True)

    def get_constant(index: int) -> Exact | float:
        time = times[index] if times else analysis.evaluate_quantity(("time", chain.states[index]))
        return 2 * convert_to_exact(time) - (0 if chain.is_continuous else 1)

    yield Heading("The second moment", 3)
    first_part, constant = "step", t"2 t[i] − 1"
    if chain.is_continuous:
        first_part, constant = "holding time", t"2 t[i]"
    yield Paragraph(
        t"Let $s[i] = E[T²]$ from $i$. $T$ is the first {first_part} plus the time from the next "
        t"state. Square this sum, take the mean, and use the equation for $t$:"
    )
    system = FirstStepSystem(chain, lambda i: t"s[{i}]", is_transient, constant, get_constant)
    yield from system.derive(state)
    yield Heading("The variance", 3)
    yield Equation(t"{result} = {Answer(value)}")


def derive_absorption_probability(analysis: BaseChainAnalysis, name: str, member: str) -> Blocks:
    """The recurrent class is named by any of its states, `member`."""
    chain, value = analysis.chain, analysis.evaluate_quantity(("end", name, member))
    class_index = int(chain.structure.class_index[chain.get_index(member)])
    class_name, state = analysis.format_class(class_index), chain.get_index(name)
    label = format_state(class_name)
    is_goal = chain.structure.class_index == class_index
    system = FirstStepSystem(chain, lambda i: t"b[{i}]", get_transient_mask(chain), is_goal=is_goal)
    yield Paragraph(
        t"From {format_state(name)}, the chain ends in {label} with probability {Answer(value)}."
    )
    if len(chain.structure.recurrent_classes) == 1:
        yield Paragraph(t"It is the only recurrent class, and a finite chain always enters one.")
        return
    if value and (row := _get_fundamental_row(analysis, name)):
        exits = [chain.field.from_exact(system.build_equation(k).constant) for k in chain.transient]
        products = sum_products(pair for pair in zip(row, exits, strict=True) if all(pair))
        yield Equation(t"B = NR  ⇒  B[{name},{class_name}] = {products} = {value}")
        weight = "rate" if chain.is_continuous else "probability"
        yield Paragraph(
            t"Each term is an entry of $N$ times one of $R$: the {weight} of moving from that "
            t"state straight into {label}. The result also follows directly from the transitions."
        )
    else:
        yield system.summarize(state, value)
    yield from system.derive_answer(
        state,
        value,
        t"Let $b[i]$ be the probability of ending in {label} from $i$. It is 1 there, and 0 in "
        t"every other recurrent class. {explain_first_step(chain)}",
    )

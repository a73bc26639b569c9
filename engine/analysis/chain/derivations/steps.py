"""The distribution after a number of steps or at a time, and the entries of Pⁿ and P(t)."""

from collections.abc import Callable
from fractions import Fraction
from string.templatelib import Template

import numpy as np

from engine.analysis.chain.base import BaseChainAnalysis, format_state
from engine.analysis.chain.derivations.closed_form import (
    derive_closed_form,
    derive_coefficients,
    describe_matrix_form,
)
from engine.arrays import Array
from engine.chain import MarkovChain
from engine.document.blocks import (
    Answer,
    Blocks,
    Equation,
    Heading,
    Inline,
    Paragraph,
    Table,
    Value,
)
from engine.document.phrases import pluralize, sum_products
from engine.errors import InputError
from engine.linalg import MAX_ELIMINATION_STATES

_MAX_TABULATED_STEPS = 10


def derive_distribution(analysis: BaseChainAnalysis, step: str, name: str) -> Blocks:
    def format_symbol(time: Inline) -> Template:
        return t"p({time})[{name}]"

    return _derive_probability(
        analysis,
        ("law", step, name),
        analysis.start_label,
        format_symbol,
        analysis.create_initial_distribution,
        analysis.compute_distribution,
    )


def format_power_entry(chain: MarkovChain, time: Inline, source: str, target: str) -> Template:
    """Write an entry of Pⁿ or of P(t)."""
    if chain.is_continuous:
        return t"P({time})[{source},{target}]"
    return t"P^{time}[{source},{target}]"


def derive_power(analysis: BaseChainAnalysis, step: str, source: str, target: str) -> Blocks:
    def format_symbol(time: Inline) -> Template:
        return format_power_entry(analysis.chain, time, source, target)

    row = analysis.chain.get_index(source)
    yield from _derive_probability(
        analysis,
        ("power", step, source, target),
        format_state(source),
        format_symbol,
        lambda chain: chain.create_distribution(row),
        lambda time: analysis.compute_power(time)[row],
    )
    if analysis.parse_step(step) is None:
        yield from describe_matrix_form(analysis)


def _derive_probability(
    analysis: BaseChainAnalysis,
    key: tuple[str, ...],
    origin: str,
    format_symbol: Callable[[Inline], Template],
    create_start: Callable[[MarkovChain], Array],
    compute_distribution: Callable[[Fraction], Array],
) -> Blocks:
    chain, step, name = analysis.chain, analysis.parse_step(key[1]), key[-1]
    state, variable = chain.get_index(name), t"t" if chain.is_continuous else t"n"
    moment = t"at time" if chain.is_continuous else t"at step"
    event = t"From {origin}, the probability of {format_state(name)} {moment}"
    if step is None:
        start = list(create_start(analysis.exact_chain))
        event += t" ${variable}$"
        yield from derive_closed_form(analysis, start, state, event, format_symbol)
        return
    value, label = analysis.evaluate_quantity(key), key[1] if chain.is_continuous else step
    yield Paragraph(t"{event} {label} is {Answer(value)}.")
    if not step:
        yield Paragraph(t"No time has passed, so this is the distribution at the start.")
        return
    if chain.is_continuous:
        rule = t"P(t) = exp(tQ)" if key[0] == "power" else t"p(t) = p(0) exp(tQ)"
        yield Equation(t"{rule}  ⇒  {format_symbol(label)} = {value}")
        yield Paragraph(
            t"$P(t) = exp(tQ)$ solves the forward equation $P'(t) = P(t) Q$, with $P(0) = I$."
        )
    else:
        yield _summarize_step(
            chain, compute_distribution(step - 1), state, format_symbol(step), value
        )
        yield Paragraph(
            t"Each term is the probability of a state one step earlier, times its transition to "
            t"{format_state(name)}. For all states at once, with $p(n)$ as a row vector:"
        )
        yield Equation(t"p(n) = p(n − 1) P = p(0) P^n")
    if not chain.is_continuous and step <= _MAX_TABULATED_STEPS:
        yield from _tabulate_steps(chain, create_start(chain), int(step))
    elif _has_short_closed_form(analysis):
        start = list(create_start(analysis.exact_chain))
        yield from derive_coefficients(analysis, start, state, format_symbol)
        yield Paragraph(t"At ${variable} = {label}$:")
    elif chain.is_continuous:
        yield from _describe_uniformization(analysis)
    else:
        squarings = pluralize(int(step).bit_length() - 1, "squaring")
        yield Paragraph(t"$P², P⁴, P⁸, …$ reach this power after {squarings}.")
    yield Equation(t"{format_symbol(label)} = {Answer(value)}")


def _has_short_closed_form(analysis: BaseChainAnalysis) -> bool:
    if analysis.chain.size > MAX_ELIMINATION_STATES:
        return False
    try:
        # In continuous time the value is a float, so numerical roots derive it in full.
        form = analysis.closed_form
        return form.has_formula if analysis.chain.is_continuous else form.is_exact
    except InputError:
        return False


def _summarize_step(
    chain: MarkovChain, previous: Array, state: int, symbol: Template, value: Value
) -> Equation | Paragraph:
    sources, targets, weights = chain.transitions.entries
    entries = [k for k in np.flatnonzero(targets == state).tolist() if previous[sources[k]]]
    if not entries:
        return Paragraph(t"No state that is possible one step earlier leads to it.")
    products = sum_products((previous[sources[k]], weights[k]) for k in entries)
    return Equation(t"{symbol} = {products} = {value}")


def _tabulate_steps(chain: MarkovChain, distribution: Array, step_count: int) -> Blocks:
    if chain.size > MAX_ELIMINATION_STATES:
        return
    rows: list[list[Inline]] = []
    for step in range(step_count + 1):
        rows.append([t"$p({step})$", *distribution])
        distribution = chain.transitions.multiply_left(distribution)
    yield Table(["", *chain.states], rows)


def _describe_uniformization(analysis: BaseChainAnalysis) -> Blocks:
    rate = analysis.continuous_chain.exit_rates.max()
    yield Heading("Uniformisation", 3)
    yield Paragraph(
        t"With $Λ = {rate}$, the largest exit rate, the chain moves by $U = I + Q/Λ$ at the events "
        t"of a Poisson process of rate $Λ$. Sum over the number $k$ of events:"
    )
    yield Equation(t"P(t) = Σ_k exp(−Λt) (Λt)^k/k! U^k")

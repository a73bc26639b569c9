"""Single entries: transition probabilities, rates, holding times and the jump chain."""

from fractions import Fraction

from engine.analysis.chain.base import BaseChainAnalysis, format_state
from engine.analysis.chain.derivations.classes import derive_class
from engine.analysis.chain.derivations.common import convert_to_exact, format_duration
from engine.analysis.chain.derivations.fit import derive_estimate
from engine.document.blocks import Answer, Blocks, Equation, Heading, Paragraph
from engine.document.phrases import sum_terms
from engine.symbolic.rational import Exact


def derive_transition(analysis: BaseChainAnalysis, source: str, target: str) -> Blocks:
    chain, value = analysis.chain, analysis.evaluate_quantity(("P", source, target))
    yield Paragraph(
        t"From {format_state(source)}, the chain moves to {format_state(target)} "
        t"with probability {Answer(value)}."
    )
    if analysis.model.fit is not None:
        yield from derive_estimate(analysis, source, target)
    elif damping := analysis.model.damping:
        yield from _derive_pagerank_entry(analysis, source, target, damping)
    else:
        weights = chain.transitions.get_row(chain.get_index(source))[1]
        yield Equation(t"Σ_j P[{source},j] = {sum_terms(weights, max_count=12)} = 1")
    yield Heading(t"The class of {format_state(source)}", 3)
    yield from derive_class(analysis, source)


def _derive_pagerank_entry(
    analysis: BaseChainAnalysis, source: str, target: str, damping: Exact
) -> Blocks:
    chain, display = analysis.chain, analysis.chain.field.from_exact
    value = chain.get_entry(chain.get_index(source), chain.get_index(target))
    link = (convert_to_exact(value) - (1 - damping) / chain.size) / damping
    if isinstance(link, Fraction) and not chain.field.is_exact:
        link = round(link, 12)
    numbers = t"{display(damping)} · {display(link)} + {display(1 - damping)} · 1/{chain.size}"
    yield Equation(t"d L[{source},{target}] + (1 − d)/n = {numbers} = {value}")
    yield Paragraph(
        t"With probability $d$, the damping factor, the surfer follows one of the page's links, "
        t"and $L$ gives each an equal share. Otherwise, or if the page has no link, the next page "
        t"is any of the $n$ pages. The PageRank is the stationary distribution."
    )


def _derive_exit_rate(analysis: BaseChainAnalysis, name: str) -> Blocks:
    chain = analysis.continuous_chain
    state = chain.get_index(name)
    rates = chain.transitions.get_row(state)[1]
    yield Paragraph(t"The exit rate is the sum of the rates out of the state:")
    total = (
        t"{sum_terms(rates)} = {chain.exit_rates[state]}" if len(rates) > 1 else sum_terms(rates)
    )
    yield Equation(t"q[{name}] = Σ_(k≠{name}) Q[{name},k] = {total}")


def derive_rate(analysis: BaseChainAnalysis, source: str, target: str) -> Blocks:
    chain, value = analysis.chain, analysis.evaluate_quantity(("generator", source, target))
    if source == target:
        rates = sum_terms(chain.transitions.get_row(chain.get_index(source))[1])
        yield Paragraph(
            t"The diagonal entry of {format_state(source)} is {Answer(value)}: minus its exit rate."
        )
        yield Equation(t"Q[{source},{source}] = −Σ_(k≠{source}) Q[{source},k] = −{rates}")
    else:
        yield Paragraph(
            t"From {format_state(source)}, the chain jumps to {format_state(target)} "
            t"at rate {Answer(value)}."
        )
        yield Paragraph(t"In a short time $h$, this jump has probability about ${value} h$.")
    yield Heading(t"The class of {format_state(source)}", 3)
    yield from derive_class(analysis, source)


def derive_holding_time(analysis: BaseChainAnalysis, name: str) -> Blocks:
    chain, value = analysis.continuous_chain, analysis.evaluate_quantity(("holding", name))
    rate = chain.exit_rates[chain.get_index(name)]
    yield Paragraph(
        t"A stay in {format_state(name)} lasts {format_duration(analysis, value)} on average."
    )
    if not rate:
        yield Paragraph(t"It is absorbing: its exit rate is 0.")
        return
    yield Equation(t"1/q[{name}] = 1 ÷ {rate} = {value}")
    yield Paragraph(t"The stay ends at the first of the jumps, so its length is exponential.")
    yield from _derive_exit_rate(analysis, name)


def derive_jump_probability(analysis: BaseChainAnalysis, source: str, target: str) -> Blocks:
    chain, value = analysis.continuous_chain, analysis.evaluate_quantity(("jump", source, target))
    row, column = chain.get_index(source), chain.get_index(target)
    yield Paragraph(
        t"From {format_state(source)}, the next jump is to {format_state(target)} "
        t"with probability {Answer(value)}."
    )
    if not chain.exit_rates[row]:
        yield Paragraph(t"It is absorbing, so the jump chain stays there.")
    elif row == column:
        yield Paragraph(t"A jump always changes the state.")
    else:
        quotient = t"{chain.get_entry(row, column)} ÷ {chain.exit_rates[row]}"
        yield Equation(t"Q[{source},{target}]/q[{source}] = {quotient} = {value}")
        yield Paragraph(t"Each jump comes first with a probability proportional to its rate.")
        yield from _derive_exit_rate(analysis, source)

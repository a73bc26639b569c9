"""Averages over the initial distribution, by the law of total probability."""

from collections.abc import Callable
from string.templatelib import Template

import numpy as np

from engine.analysis.chain.base import BaseChainAnalysis
from engine.analysis.chain.derivations.common import add_products, format_duration
from engine.analysis.chain.derivations.hitting import format_targets
from engine.analysis.quantity import QuantityKey
from engine.document.blocks import Answer, Blocks, Equation, Heading, Paragraph, Value
from engine.document.phrases import sum_products

# For a state's name: the key of its value, or the value itself where it holds by definition.
type StateValue = Callable[[str], QuantityKey | int]


def _select_absorption_time(analysis: BaseChainAnalysis) -> StateValue:
    return lambda name: ("time", name) if name in analysis.transient_axis else 0


def _select_absorption_probability(analysis: BaseChainAnalysis, member: str) -> StateValue:
    chain, class_index = analysis.chain, analysis.chain.structure.class_index

    def select(name: str) -> QuantityKey | int:
        if name in analysis.transient_axis:
            return "end", name, member
        return int(class_index[chain.get_index(name)] == class_index[chain.get_index(member)])

    return select


def _list_terms(analysis: BaseChainAnalysis, select: StateValue) -> list[tuple[Value, Value]]:
    terms = []
    for state in np.flatnonzero(analysis.initial).tolist():
        key = select(analysis.chain.states[state])
        value = (
            analysis.chain.field.convert(key)
            if isinstance(key, int)
            else analysis.evaluate_quantity(key)
        )
        terms.append((analysis.initial[state], value))
    return terms


def _derive_average(
    analysis: BaseChainAnalysis, select: StateValue, symbol: Template, opening: Template
) -> Blocks:
    keys = [select(name) for name in analysis.chain.get_names(np.flatnonzero(analysis.initial))]
    if len(keys) == 1 and not isinstance(keys[0], int):
        yield from analysis.quantities[keys[0][0]].derive(analysis, *keys[0][1:])
        return
    yield Paragraph(t"From {analysis.start_label}, {opening}.")
    if len(keys) == 1:
        yield Paragraph(t"The chain starts in a recurrent class, and never leaves it.")
        return
    terms = _list_terms(analysis, select)
    yield Equation(t"Σ_i p(0)[i] {symbol}[i] = {sum_products(terms)} = {add_products(terms)}")
    yield Paragraph(t"Each start counts with its initial probability $p(0)[i]$.")
    if key := next((key for key in keys if not isinstance(key, int)), None):
        yield Heading(t"The value from {key[1]}; the others are alike", 3)
        yield from analysis.derive_quantity(key)


def evaluate_start_time(analysis: BaseChainAnalysis) -> Value:
    return add_products(_list_terms(analysis, _select_absorption_time(analysis)))


def derive_start_time(analysis: BaseChainAnalysis) -> Blocks:
    duration = format_duration(analysis, evaluate_start_time(analysis))
    opening = t"absorption takes {duration} on average"
    return _derive_average(analysis, _select_absorption_time(analysis), t"t", opening)


def derive_start_absorption(analysis: BaseChainAnalysis, member: str) -> Blocks:
    chain, value = analysis.chain, Answer(analysis.evaluate_quantity(("start_end", member)))
    label = analysis.format_class(chain.structure.class_index[chain.get_index(member)])
    opening = t"the chain ends in {label} with probability {value}"
    return _derive_average(
        analysis, _select_absorption_probability(analysis, member), t"b", opening
    )


def evaluate_start_hit(analysis: BaseChainAnalysis) -> Value:
    return add_products(_list_terms(analysis, lambda name: ("hit", name)))


def derive_start_hit(analysis: BaseChainAnalysis) -> Blocks:
    value = Answer(evaluate_start_hit(analysis))
    opening = t"{format_targets(analysis)} is reached with probability {value}"
    return _derive_average(analysis, lambda name: ("hit", name), t"h", opening)


def evaluate_start_hit_time(analysis: BaseChainAnalysis) -> Value:
    return add_products(_list_terms(analysis, lambda name: ("hit_time", name)))


def derive_start_hit_time(analysis: BaseChainAnalysis) -> Blocks:
    duration = format_duration(analysis, evaluate_start_hit_time(analysis))
    opening = t"reaching {format_targets(analysis)} takes {duration} on average"
    return _derive_average(analysis, lambda name: ("hit_time", name), t"m", opening)

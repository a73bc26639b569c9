"""The answers that a chain's report leads with."""

import math
from collections.abc import Iterator
from string.templatelib import Template

import numpy as np

from engine.analysis.chain.base import BaseChainAnalysis, format_state
from engine.analysis.chain.derivations import classes
from engine.analysis.chain.derivations.common import format_duration
from engine.analysis.quantity import QuantityKey
from engine.document.blocks import (
    Answer,
    Blocks,
    Inline,
    Paragraph,
)
from engine.document.phrases import join_values

MAX_LISTED_VALUES = 6


def _get_start_key(analysis: BaseChainAnalysis, name: str, *arguments: str) -> QuantityKey:
    """Return the key of a quantity from the initial distribution, or from the start."""
    if analysis.inputs.initial:
        return f"start_{name}", *arguments
    return name, analysis.chain.states[analysis.start], *arguments


def starts_transient(analysis: BaseChainAnalysis) -> bool:
    return bool(analysis.initial[analysis.chain.transient].any())


def list_main_keys(analysis: BaseChainAnalysis) -> list[QuantityKey]:
    """Return the mean time and the absorption probabilities, or else stationary probabilities."""
    chain, structure = analysis.chain, analysis.chain.structure
    if not starts_transient(analysis):
        states = np.flatnonzero(analysis.long_run)[: MAX_LISTED_VALUES + 1]
        quantity = "stationary" if chain.is_irreducible else "long_run"
        return [(quantity, name) for name in chain.get_names(states)]
    members = structure.first_states[structure.recurrent_classes[: MAX_LISTED_VALUES + 1]]
    names = chain.get_names(members) if len(members) > 1 else []
    return [_get_start_key(analysis, "time"), *(_get_start_key(analysis, "end", k) for k in names)]


def summarize_answers(analysis: BaseChainAnalysis) -> Blocks:
    keys = list_main_keys(analysis)
    describe = _summarize_absorption if starts_transient(analysis) else _summarize_long_run
    sentences: list[Inline] = [classes.describe_chain(analysis), describe(analysis, keys)]
    for key in _list_question_keys(analysis):
        opening = analysis.summarize_quantity(key)[0]
        assert isinstance(opening, Paragraph)
        sentences.append(opening.text)
    yield Paragraph(join_values(sentences, " "), "summary")


def _join_answers(answers: list[Template]) -> Template:
    if not 1 < len(answers) <= MAX_LISTED_VALUES:
        return join_values(answers, max_count=MAX_LISTED_VALUES)
    return t"{join_values(answers[:-1])} and {answers[-1]}"


def _summarize_long_run(analysis: BaseChainAnalysis, keys: list[QuantityKey]) -> Template:
    phrases = (t"{Answer(analysis.evaluate_quantity(k))} in {format_state(k[1])}" for k in keys)
    origin = t"" if analysis.chain.is_irreducible else t" from {analysis.start_label}"
    listed = _join_answers(list(phrases))
    return t"The long-run fractions of time{origin} are {listed}."


def _summarize_absorption(analysis: BaseChainAnalysis, keys: list[QuantityKey]) -> Template:
    chain, (time_key, *class_keys) = analysis.chain, keys
    duration = format_duration(analysis, analysis.evaluate_quantity(time_key))
    sentence = t"From {analysis.start_label}, absorption takes {duration} on average."
    if not class_keys:
        return sentence

    def describe_absorption(key: QuantityKey) -> Template:
        label = analysis.format_class(chain.structure.class_index[chain.get_index(key[-1])])
        return t"{Answer(analysis.evaluate_quantity(key))} for {format_state(label)}"

    probabilities = _join_answers(list(map(describe_absorption, class_keys)))
    return t"{sentence} The absorption probabilities are {probabilities}."


def _list_question_keys(analysis: BaseChainAnalysis) -> Iterator[QuantityKey]:
    if analysis.targets:
        yield get_hitting_key(analysis)
    if analysis.inputs.rewards:
        yield get_reward_key(analysis)
    if analysis.inputs.passage:
        yield ("kemeny",)


def get_hitting_key(analysis: BaseChainAnalysis) -> QuantityKey:
    """Return the key of the mean hitting time if that is finite, or else of the probability."""
    key = _get_start_key(analysis, "hit_time")
    return _get_start_key(analysis, "hit") if analysis.evaluate_quantity(key) == math.inf else key


def get_reward_key(analysis: BaseChainAnalysis) -> QuantityKey:
    name = analysis.chain.states[analysis.start]
    if analysis.discount is not None:
        return "discounted_reward", name
    return ("total_reward", name) if name in analysis.transient_axis else ("average_reward",)

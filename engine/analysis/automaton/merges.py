"""Descriptions of merges: which states join, why, and which counts add."""

from collections.abc import Sequence
from fractions import Fraction
from string.templatelib import Template

from engine.analysis.automaton.base import BaseAutomatonAnalysis
from engine.automaton.alergia import AlergiaHistory, HoeffdingTest
from engine.automaton.compatibility import get_symbol_sets
from engine.automaton.learning import Frame
from engine.automaton.model import Automaton, Pair
from engine.automaton.words import format_symbol
from engine.document.blocks import Answer, Block, Blocks, Equation, Inline, Paragraph, Table
from engine.document.phrases import join_values, pluralize, sum_terms

_PHASE_REASONS = ("100% compatible", "both final", "50% compatible")
_MAX_SUM_TERMS = 5


def join_symbols(symbols: Sequence[str]) -> Template:
    return join_values(map(format_symbol, symbols), " ", max_count=6)


def format_arc(automaton: Automaton, arc: int) -> str:
    symbol = format_symbol(automaton.get_symbol(arc))
    return f"{automaton.sources[arc]} –{symbol}→ {automaton.targets[arc]}"


def list_count_sums(frame: Frame) -> list[Template]:
    """Return a line such as `3 –a→ 4: 1 + 1 = 2` for each arc that the frame's merges formed."""
    lines = []
    for arc, counts in frame.count_sums.items():
        terms = sum_terms(counts, max_count=_MAX_SUM_TERMS)
        lines.append(t"{format_arc(frame.automaton, arc)}: {terms} = {Answer(sum(counts))}")
    return lines


def format_sum_labels(frame: Frame) -> dict[int, str]:
    """Return a label such as `a:1+1=2` for each arc that the frame's merges formed."""
    labels = {}
    for arc, counts in frame.count_sums.items():
        terms = "+".join(map(str, counts)) if len(counts) <= 3 else f"{counts[0]}+…"
        labels[arc] = f"{format_symbol(frame.automaton.get_symbol(arc))}:{terms}={sum(counts)}"
    return labels


def describe_merges(
    analysis: BaseAutomatonAnalysis, merges: range, is_done: bool = True
) -> Template:
    """Return a title for the merges with these indices."""
    history = analysis.history
    is_alergia = isinstance(history, AlergiaHistory)
    if not merges:
        return t"The prefix tree" if is_alergia else t"One path for each word"
    if len(merges) > 1:
        return t"Merges {merges.start + 1:,} to {merges.stop:,}, as one group"
    target, source = history.get_pair(merges.start)
    if target == source:
        return t"Kept {source}: the test fails" if is_done else t"Next: keep {source}"
    phase = sum(merges.start >= boundary for boundary in history.phase_boundaries)
    reason = "the test passes" if is_alergia else _PHASE_REASONS[phase]
    return t"{'Merged' if is_done else 'Next:'} {source} into {target}: {reason}"


def explain_merges(analysis: BaseAutomatonAnalysis, merges: range) -> list[Block]:
    """Return the reason for the merges with these indices, in a few short lines."""
    history = analysis.history
    if not merges:
        words = pluralize(len(analysis.words), "word")
        return [
            Paragraph(t"{words}: {analysis.describe_words()}."),
            Paragraph(t"An arc shows its symbol and its count."),
        ]
    if len(merges) > 1:
        pairs = (t"{b} into {a}" for a, b in map(history.get_pair, merges) if a != b)
        return [Paragraph(join_values(pairs, max_count=8))]
    pair = history.get_pair(merges.start)
    if isinstance(history, AlergiaHistory):
        return list(_explain_test(analysis, history.tests[merges.start], pair[1]))
    return [tabulate_symbols(analysis.rebuild_automaton(merges.start), pair)]


def tabulate_symbols(automaton: Automaton, pair: Pair) -> Table:
    """Return the table that compares the incoming and the outgoing symbols of two states."""
    first, second = sets = [get_symbol_sets(automaton, state) for state in pair]
    rows: list[list[Inline]] = [
        [state, *map(join_symbols, symbols)] for state, symbols in zip(pair, sets, strict=True)
    ]
    outcomes = ["same" if a == b else "differ" for a, b in zip(first, second, strict=True)]
    return Table(["state", "incoming", "outgoing"], [*rows, ["", *outcomes]])


def describe_test_event(analysis: BaseAutomatonAnalysis, test: HoeffdingTest) -> Template:
    """Return the event whose two frequencies `test` compares, such as `b after ab`."""
    symbols = analysis.words.symbols
    symbol = symbols[test.code] or "the end"
    if not test.suffix:
        return t"{symbol}"
    return t"{symbol} after {analysis.words.format_word([symbols[code] for code in test.suffix])}"


def _explain_test(analysis: BaseAutomatonAnalysis, test: HoeffdingTest, state: int) -> Blocks:
    red = t"{test.red_count}/{test.red_total} from {test.red_state}"
    blue = t"{test.blue_count}/{test.blue_total} from {state}"
    yield Paragraph(t"Frequency of {describe_test_event(analysis, test)}: {red}, {blue}.")
    if test.is_passed:
        yield Equation(t'"difference" {test.difference:.4f} ≤ "bound" {test.bound:.4f}')
    else:
        yield Equation(t'"difference" {test.difference:.4f} > "bound" {test.bound:.4f}')


def find_lossless_reason(automaton: Automaton, pair: Pair) -> str | None:
    """Return why merging `pair` changes no word's probability, if one of the two rules applies."""

    def get_distribution(arcs: Sequence[int], endpoints: Sequence[int]) -> dict[Pair, Fraction]:
        total = int(automaton.counts[arcs].sum())
        return {
            (int(automaton.codes[arc]), endpoints[arc]): Fraction(int(automaton.counts[arc]), total)
            for arc in arcs
        }

    for name, get_arcs, endpoints in (
        ("exit", automaton.get_outgoing_arcs, automaton.targets.tolist()),
        ("entry", automaton.get_incoming_arcs, automaton.sources.tolist()),
    ):
        first, second = (get_distribution(get_arcs(state), endpoints) for state in pair)
        if first and first == second:
            return f"the same {name} probabilities"
    return None


def describe_merge_cost(
    analysis: BaseAutomatonAnalysis, automaton: Automaton, pair: Pair
) -> Paragraph:
    """Return a sentence on what merging `pair` does to the likelihood of the words."""
    if reason := find_lossless_reason(automaton, pair):
        return Paragraph(t"With {reason}, the merge changes no word's probability.")
    cost = analysis.compute_merge_cost(automaton, pair)
    if not cost:
        return Paragraph(t"Merging them leaves the likelihood of the input words unchanged.")
    verb = "lowers" if cost > 0 else "raises"
    bits = pluralize(round(abs(cost), 3), "bit")
    return Paragraph(t"Merging them {verb} the log-likelihood of the input words by {bits}.")

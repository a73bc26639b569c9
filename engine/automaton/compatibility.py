"""The course's method: count, merge the 100% compatible states, then some 50% compatible ones."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import combinations
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.automaton.history import MergeHistory
from engine.automaton.lossless import merge_lossless_pairs
from engine.automaton.model import Automaton, Pair
from engine.automaton.unique import find_unique_rows
from engine.automaton.words import Words
from engine.errors import InputError

_MAX_LISTED_STATES = 30


class SymbolSets(NamedTuple):
    """The sorted symbols on the arcs that enter a state, and on those that leave it."""

    incoming: list[str]
    outgoing: list[str]

    def compare(self, other: SymbolSets) -> int:
        """Return the compatibility in percent: 50 for each of the two sets that is equal."""
        return 50 * (self.incoming == other.incoming) + 50 * (self.outgoing == other.outgoing)


def get_symbol_sets(automaton: Automaton, state: int) -> SymbolSets:
    """Return the incoming and outgoing symbols of `state`."""

    def list_symbols(arcs: Sequence[int]) -> list[str]:
        return [automaton.alphabet[code] for code in sorted(set(automaton.codes[arcs].tolist()))]

    return SymbolSets(
        list_symbols(automaton.get_incoming_arcs(state)),
        list_symbols(automaton.get_outgoing_arcs(state)),
    )


def compute_compatibility(automaton: Automaton, first: int, second: int) -> int:
    """Return the compatibility of two states in percent: 100, 50 or 0."""
    return get_symbol_sets(automaton, first).compare(get_symbol_sets(automaton, second))


def find_merge_violation(automaton: Automaton, first: int, second: int) -> str | None:
    """Return the rule that forbids merging two states, or None if the merge is legal."""
    if first == second:
        return "a state does not merge with itself"
    if 0 in (first, second):
        return "the start state never merges"
    if bool(automaton.outflow[first]) != bool(automaton.outflow[second]):
        return "a final state merges only with a final state"
    if not compute_compatibility(automaton, first, second):
        return "they share neither their incoming nor their outgoing symbols"
    return None


def iterate_legal_pairs(automaton: Automaton) -> Iterator[Pair]:
    """Yield the pairs of inner states that are at least 50% compatible, lowest first."""
    inner_states = [state for state in automaton.states[1:].tolist() if automaton.outflow[state]]
    get_sets = cache(partial(get_symbol_sets, automaton))
    for first, second in combinations(inner_states, 2):
        if get_sets(first).compare(get_sets(second)):
            yield first, second


class CompatibilityHistory(MergeHistory):
    """The three phases are the 100% merges, the merges of final states, and the 50% merges.

    Before any merge, state n is the state after the nth symbol of the sample.
    """

    def __init__(self, words: Words, requested_merges: Sequence[Pair] | None) -> None:
        self.words = words = words.append_epsilon(words.lengths == 0)
        symbol_count = len(words.codes)
        states = np.arange(1, symbol_count + 1, dtype=np.int32)
        finals = states[words.offsets + words.lengths - 1]
        representatives = _find_representatives(words, states, finals)
        is_merged = representatives != states
        reduced = Automaton.from_paths(words, representatives)
        targets = np.where(reduced.outflow[reduced.targets], reduced.targets, finals[0])
        automaton = Automaton.from_arcs(
            words.symbols, reduced.sources, reduced.codes, targets, reduced.counts
        )
        if requested_merges is None:
            pairs, self.automaton = merge_lossless_pairs(automaton)
        else:
            pairs, self.automaton = _apply_merges(automaton, requested_merges)
        pair_targets, pair_sources = np.array(pairs, np.int32).reshape(-1, 2).T
        self.merge_targets = np.concatenate(
            [representatives[is_merged], np.repeat(finals[0], len(finals) - 1), pair_targets]
        )
        self.merge_sources = np.concatenate([states[is_merged], finals[1:], pair_sources])
        self.phase_boundaries = [int(is_merged.sum()), len(self) - len(pairs), len(self)]
        self.stages = [(symbol_count + 1, symbol_count), reduced.shape, self.automaton.shape]

    def compute_targets(self, merge_count: int) -> Array:
        parents = np.arange(len(self.words.codes) + 1, dtype=np.int32)
        parents[self.merge_sources[:merge_count]] = self.merge_targets[:merge_count]
        while ((grandparents := parents[parents]) != parents).any():
            parents = grandparents
        return parents[1:]


def _find_representatives(words: Words, states: Array, finals: Array) -> Array:
    """Return the lowest state that is 100% compatible with each. A final state stands alone."""
    outgoing_codes = np.roll(words.codes, -1)
    outgoing_codes[finals - 1] = len(words.symbols)
    first_indices, ranks = find_unique_rows(words.codes, outgoing_codes)
    representatives: Array = states[first_indices][ranks]
    representatives[finals - 1] = finals
    return representatives


def _apply_merges(automaton: Automaton, merges: Sequence[Pair]) -> tuple[list[Pair], Automaton]:
    pairs = []
    for first, second in merges:
        target, source = sorted((first, second))
        reason = _describe_missing_state(automaton, (target, source))
        if reason := reason or find_merge_violation(automaton, target, source):
            raise InputError(f"The merge {first},{second} is not legal: {reason}.")
        automaton = automaton.merge_states(target, source)
        pairs.append((target, source))
    return pairs, automaton


def _describe_missing_state(automaton: Automaton, pair: Pair) -> str | None:
    for state in pair:
        if not automaton.has_state(state):
            names = list(map(str, automaton.states[: _MAX_LISTED_STATES + 1]))
            if len(names) > _MAX_LISTED_STATES:
                names[-1] = "…"
            return f"state {state} is not among the remaining states, {', '.join(names)}"
    return None

"""The default 50% merges, which change the probability of no word.

Two states merge losslessly if they have the same distribution over (symbol, target), or over
(symbol, source). A distribution is compared by its fingerprint, the value of a polynomial at a
random point, which a merge updates in constant time for each arc. Two different distributions have
the same fingerprint with probability below 1e-37.
"""

import heapq
from bisect import bisect_left, insort
from collections import Counter, defaultdict
from functools import cache
from random import Random

import numpy as np

from engine.automaton.model import Automaton, Pair

_PRIME = 2**127 - 1
_OUTGOING, _INCOMING = _DIRECTIONS = 0, 1


def merge_lossless_pairs(automaton: Automaton) -> tuple[list[Pair], Automaton]:
    """Merge the lowest lossless pair until none remains. Return the pairs and the result."""
    merger, pairs = _LosslessMerger(automaton), []
    while pair := merger.pop_lowest_pair():
        merger.merge_states(*pair)
        pairs.append(pair)
    rows = [
        (source, code, target, count)
        for source, arcs in merger.arcs[_OUTGOING].items()
        for (code, target), count in arcs.items()
    ]
    return pairs, Automaton.from_arcs(automaton.alphabet, *np.array(rows, np.int32).T)


class _LosslessMerger:
    """A mutable automaton whose states are indexed by fingerprint, in both directions."""

    def __init__(self, automaton: Automaton) -> None:
        random, states = Random(0), automaton.states.tolist()
        self._symbol_hashes = [random.getrandbits(126) for _ in automaton.alphabet]
        self._state_hashes = {state: random.getrandbits(126) for state in states}
        self._excluded_states = {0, *automaton.finals.tolist()}
        self._flows = {state: int(automaton.outflow[state]) for state in states}
        self._invert = cache(lambda flow: pow(flow, -1, _PRIME))
        self.arcs: list[dict[int, dict[tuple[int, int], int]]] = [
            {state: {} for state in states} for _ in _DIRECTIONS
        ]
        self._hash_sums = [Counter[int]() for _ in _DIRECTIONS]
        self._fingerprints: list[dict[int, int]] = [{} for _ in _DIRECTIONS]
        self._buckets: list[dict[int, list[int]]] = [defaultdict(list) for _ in _DIRECTIONS]
        self._candidates: list[tuple[int, int, int]] = []
        columns = automaton.sources, automaton.codes, automaton.targets, automaton.counts
        for arc in zip(*(column.tolist() for column in columns), strict=True):
            self._add_arc(*arc)
        for state in states:
            for direction in _DIRECTIONS:
                self._update_fingerprint(direction, state)

    def pop_lowest_pair(self) -> Pair | None:
        while self._candidates:
            first, second, direction = heapq.heappop(self._candidates)
            fingerprints = self._fingerprints[direction]
            if fingerprints.get(first, -1) == fingerprints.get(second, -2):
                return first, second
        return None

    def merge_states(self, merge_target: int, merge_source: int) -> None:
        outgoing, incoming = (arcs[merge_source].items() for arcs in self.arcs)
        moved = {(merge_source, code, target): count for (code, target), count in outgoing}
        moved |= {(source, code, merge_source): count for (code, source), count in incoming}
        stale = {(d, state) for d in _DIRECTIONS for state in (merge_target, merge_source)}
        for (source, code, target), count in moved.items():
            self._add_arc(source, code, target, -count)
            self._add_arc(
                merge_target if source == merge_source else source,
                code,
                merge_target if target == merge_source else target,
                count,
            )
            stale.update([(_OUTGOING, source), (_INCOMING, target)])
        self._flows[merge_target] += self._flows[merge_source]
        self._excluded_states.add(merge_source)
        for direction, state in stale:
            self._update_fingerprint(direction, state)

    def _add_arc(self, source: int, code: int, target: int, count: int) -> None:
        weight = count * self._symbol_hashes[code]
        for direction, state, other in ((_OUTGOING, source, target), (_INCOMING, target, source)):
            arcs = self.arcs[direction][state]
            if total := arcs.pop((code, other), 0) + count:
                arcs[code, other] = total
            self._hash_sums[direction][state] += weight * self._state_hashes[other]

    def _update_fingerprint(self, direction: int, state: int) -> None:
        fingerprints, buckets = self._fingerprints[direction], self._buckets[direction]
        if (previous := fingerprints.pop(state, None)) is not None:
            del buckets[previous][bisect_left(buckets[previous], state)]
            self._push_candidate(direction, previous)
        if state not in self._excluded_states:
            hash_sum = self._hash_sums[direction][state]
            fingerprints[state] = fingerprint = hash_sum * self._invert(self._flows[state]) % _PRIME
            insort(buckets[fingerprint], state)
            self._push_candidate(direction, fingerprint)

    def _push_candidate(self, direction: int, fingerprint: int) -> None:
        states = self._buckets[direction][fingerprint]
        if len(states) > 1:
            heapq.heappush(self._candidates, (states[0], states[1], direction))
        elif not states:
            del self._buckets[direction][fingerprint]

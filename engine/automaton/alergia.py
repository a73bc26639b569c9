"""ALERGIA (Carrasco and Oncina, 1994): merge the states that a Hoeffding test cannot separate.

In the red-blue framework, red states belong to the result, and blue states are the roots of the
prefix subtrees below them. The blue state with the most words is tested next. A subtree is expanded
only where a test reads it.
"""

import heapq
import math
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Indices
from engine.automaton.history import MergeHistory
from engine.automaton.model import Automaton
from engine.automaton.unique import find_unique_rows
from engine.automaton.words import EPSILON_CODE, Words

_NOT_RED = -1
_MAX_RECORDED_SUFFIX_LENGTH = 20


class HoeffdingTest(NamedTuple):
    """A test of the frequency of symbol `code` after `suffix`, from a red and a blue state."""

    red_state: int
    suffix: tuple[int, ...]
    code: int
    red_count: int
    red_total: int
    blue_count: int
    blue_total: int
    significance: float
    bound: float

    @property
    def difference(self) -> float:
        """The absolute difference of the two frequencies."""
        return abs(self.red_count / self.red_total - self.blue_count / self.blue_total)

    @property
    def is_passed(self) -> bool:
        """Whether the difference is within the bound."""
        return self.difference <= self.bound


class _Node:
    """A node of the prefix tree. Until it is expanded, it holds the offsets of its suffixes."""

    __slots__ = ("children", "counts", "first_offset", "state", "suffix_offsets", "total")

    def __init__(self, suffix_offsets: list[int]) -> None:
        self.suffix_offsets: list[int] | None = suffix_offsets
        self.total = len(suffix_offsets)
        self.first_offset = min(suffix_offsets)
        self.state = _NOT_RED
        self.children: dict[int, _Node] = {}
        self.counts: dict[int, int] = {}


class _RedBlueLearner:
    """One run. A decision is (parent state, symbol code, blue state, state that it became)."""

    def __init__(self, words: Words, tree_states: Array, significance: float) -> None:
        self._codes: list[int] = words.codes.tolist()
        self._tree_states = tree_states
        self._significance = significance
        self._blue_heap: list[tuple[int, int, int]] = []
        self._changed_arcs: set[tuple[_Node, int]] = set()
        self.red_nodes: dict[int, _Node] = {}
        self.decisions: list[tuple[int, int, int, int]] = []
        self.tests: list[HoeffdingTest] = []
        self._promote_node(_Node(words.offsets.tolist()), 0)
        while arc := self._pop_largest_blue_arc():
            self._merge_or_promote(*arc)

    def _expand_node(self, node: _Node) -> None:
        if node.suffix_offsets is None:
            return
        groups: dict[int, list[int]] = {}
        codes = self._codes
        for offset in node.suffix_offsets:
            if (code := codes[offset]) in groups:
                groups[code].append(offset + 1)
            else:
                groups[code] = [offset + 1]
        node.suffix_offsets = None
        node.counts = {code: len(group) for code, group in groups.items()}
        node.children = {
            code: _Node(group) for code, group in groups.items() if code != EPSILON_CODE
        }

    def _promote_node(self, node: _Node, state: int) -> None:
        self._expand_node(node)
        node.state = state
        self.red_nodes[state] = node
        self._changed_arcs.update((node, code) for code in node.children)

    def _pop_largest_blue_arc(self) -> tuple[_Node, int] | None:
        for red, code in self._changed_arcs:
            heapq.heappush(self._blue_heap, (-red.counts[code], red.state, code))
        self._changed_arcs.clear()
        while self._blue_heap:
            _, state, code = heapq.heappop(self._blue_heap)
            if self.red_nodes[state].children[code].state == _NOT_RED:
                return self.red_nodes[state], code
        return None

    def _merge_or_promote(self, parent: _Node, code: int) -> None:
        blue = parent.children[code]
        state = int(self._tree_states[blue.first_offset - 1])
        self._expand_node(blue)
        observed = list(blue.counts.items())

        def compute_cross_entropy(red: _Node) -> float:
            counts, total = red.counts, red.total + 1
            return -sum([n * math.log((counts.get(c, 0) + 0.01) / total) for c, n in observed])

        tests = []
        for red in sorted(self.red_nodes.values(), key=compute_cross_entropy):
            tests.append(test := self._compare_subtrees(red, blue))
            if test.is_passed:
                parent.children[code] = red
                self._fold_subtree(red, blue)
                break
        else:
            test = tests[0]
            self._promote_node(blue, state)
        self.decisions.append((parent.state, code, state, parent.children[code].state))
        self.tests.append(test)

    def _compare_subtrees(self, red_root: _Node, blue_root: _Node) -> HoeffdingTest:
        """Return the test that failed, or else the one that came closest to failing.

        The significance is divided among the suffixes by their frequency, as in a weighted
        Bonferroni correction.
        """
        worst_test, worst_ratio = None, -1.0
        queue: list[tuple[_Node, _Node, tuple[int, ...]]] = [(red_root, blue_root, ())]
        for red, blue, suffix in queue:
            level = self._significance * blue.total / blue_root.total
            bound = math.sqrt(math.log(2 / level) / 2 * (1 / red.total + 1 / blue.total))
            if bound >= 1 and worst_test:
                continue
            self._expand_node(red)
            self._expand_node(blue)
            for code in red.counts | blue.counts:
                red_count, blue_count = red.counts.get(code, 0), blue.counts.get(code, 0)
                ratio = abs(red_count / red.total - blue_count / blue.total) / bound
                if ratio > worst_ratio:
                    counts = red_count, red.total, blue_count, blue.total
                    worst_test = HoeffdingTest(red_root.state, suffix, code, *counts, level, bound)
                    worst_ratio = ratio
            if worst_ratio > 1:
                break
            for code, child in blue.children.items():
                if child.total > 2 and code in red.children:
                    child_suffix = (*suffix[-_MAX_RECORDED_SUFFIX_LENGTH:], code)
                    queue.append((red.children[code], child, child_suffix))
        assert worst_test is not None
        return worst_test

    def _fold_subtree(self, red_root: _Node, blue_root: _Node) -> None:
        stack = [(red_root, blue_root)]
        while stack:
            target, source = stack.pop()
            if source.suffix_offsets is not None:
                self._insert_suffixes(target, source.suffix_offsets)
                continue
            self._expand_node(target)
            target.total += source.total
            target.first_offset = min(target.first_offset, source.first_offset)
            for code, count in source.counts.items():
                target.counts[code] = target.counts.get(code, 0) + count
            for code, child in source.children.items():
                if target.children.setdefault(code, child) is not child:
                    stack.append((target.children[code], child))
                if target.state != _NOT_RED:
                    self._changed_arcs.add((target, code))

    def _insert_suffixes(self, root: _Node, suffix_offsets: list[int]) -> None:
        """Follow each suffix from `root` and count it, as far as the nodes are expanded."""
        codes = self._codes
        for offset in suffix_offsets:
            node, parent, code = root, root, EPSILON_CODE
            while True:
                node.total += 1
                if node.state < 0:
                    if offset < node.first_offset:
                        node.first_offset = offset
                    if parent.state >= 0:
                        self._changed_arcs.add((parent, code))
                    if node.suffix_offsets is not None:
                        node.suffix_offsets.append(offset)
                        break
                code = codes[offset]
                offset += 1
                if code not in node.counts:
                    node.counts[code] = 1
                    if code != EPSILON_CODE:
                        node.children[code] = _Node([offset])
                        if node.state >= 0:
                            self._changed_arcs.add((node, code))
                    break
                node.counts[code] += 1
                if code == EPSILON_CODE:
                    break
                parent, node = node, node.children[code]


def _find_first_occurrences(words: Words, offsets: Indices, roots: Array) -> Array:
    """Map each symbol from `offsets` on to the first one with the same root and the same prefix."""
    occurrences = np.arange(len(words.codes), dtype=np.int32)
    while offsets.size:
        first_indices, ranks = find_unique_rows(roots, words.codes[offsets])
        occurrences[offsets] = offsets[first_indices][ranks]
        is_shared = (np.bincount(ranks)[ranks] > 1) & (words.codes[offsets] != EPSILON_CODE)
        offsets, roots = offsets[is_shared] + 1, ranks[is_shared]
    return occurrences


class AlergiaHistory(MergeHistory):
    """States are numbered in the order in which the prefix tree grows. The last one is final."""

    def __init__(self, words: Words, significance: float) -> None:
        self.words = words = words.append_epsilon(np.ones(len(words), bool))
        occurrences = _find_first_occurrences(words, words.offsets, np.zeros(len(words), int))
        is_new = occurrences == np.arange(len(occurrences), dtype=np.int32)
        is_end = words.codes == EPSILON_CODE
        self._tree_states = (is_new & ~is_end).cumsum(dtype=np.int32)[occurrences]
        self._tree_states[is_end] = final = int(self._tree_states.max()) + 1
        del occurrences
        learner = _RedBlueLearner(words, self._tree_states, significance)
        self.tests = learner.tests
        self._parents, self._codes, self.merge_sources, self.merge_targets = (
            np.array(learner.decisions, np.int64).reshape(-1, 4).T
        )
        arcs = [
            (state, code, final if code == EPSILON_CODE else node.children[code].state, count)
            for state, node in learner.red_nodes.items()
            for code, count in node.counts.items()
        ]
        self.automaton = Automaton.from_arcs(words.symbols, *np.array(arcs, np.int32).T)
        self.phase_boundaries = [len(self)]
        self.stages = [(final + 1, int(is_new.sum())), self.automaton.shape, self.automaton.shape]

    def compute_targets(self, merge_count: int) -> Array:
        """Follow each word along the decided arcs; the remaining suffixes form trees."""
        words = self.words
        states: Array = self._tree_states.copy()
        if not merge_count:
            return states
        arc_keys = self._parents[:merge_count] * len(words.symbols) + self._codes[:merge_count]
        order = arc_keys.argsort()
        arc_keys, arc_targets = arc_keys[order], self.merge_targets[order]
        offsets, roots = words.offsets.copy(), np.zeros(len(words), np.int64)
        active = np.arange(len(words))
        while active.size:
            keys = roots[active] * len(words.symbols) + words.codes[offsets[active]]
            arcs = np.minimum(arc_keys.searchsorted(keys), merge_count - 1)
            is_decided = arc_keys[arcs] == keys
            active = active[is_decided]
            states[offsets[active]] = roots[active] = arc_targets[arcs[is_decided]]
            offsets[active] += 1
        targets: Array = states[_find_first_occurrences(words, offsets, roots)]
        return targets

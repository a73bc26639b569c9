"""The record of a learning run, from which the automaton after any merge is rebuilt."""

from abc import ABC, abstractmethod

from engine.arrays import Array
from engine.automaton.model import Automaton
from engine.automaton.words import Words


class MergeHistory(ABC):
    """The merges of a learning method, in order.

    Merge n moves state `merge_sources[n]` into `merge_targets[n]`. The two are equal where ALERGIA
    keeps a state. `phase_boundaries` holds the number of merges at the end of each phase, and
    `stages` the numbers of states and arcs after steps 1, 2 and 3 of the course's method.
    """

    words: Words
    merge_targets: Array
    merge_sources: Array
    phase_boundaries: list[int]
    stages: list[tuple[int, int]]
    automaton: Automaton

    def __len__(self) -> int:
        return len(self.merge_targets)

    def get_pair(self, merge_index: int) -> tuple[int, int]:
        """Return the target and the source of a merge."""
        return int(self.merge_targets[merge_index]), int(self.merge_sources[merge_index])

    @abstractmethod
    def compute_targets(self, merge_count: int) -> Array:
        """Return the state that each symbol of each word leads to after `merge_count` merges."""

    def rebuild_automaton(self, merge_count: int) -> Automaton:
        """Return the automaton after `merge_count` merges."""
        if merge_count == len(self):
            return self.automaton
        return Automaton.from_paths(self.words, self.compute_targets(merge_count))

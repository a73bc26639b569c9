"""Whether and when a chain reaches a set of states."""

import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from engine.arrays import Array, Indices, Mask, cached_array
from engine.linalg import Scalar, TransitionMatrix, fill_like


class Hitting:
    """The hitting probabilities and mean hitting times of a set of states, from every state.

    Attributes
    ----------
    targets : array
        The indices of the target states.
    """

    def __init__(self, transitions: TransitionMatrix, targets: Indices) -> None:
        self._transitions, self.targets = transitions, targets
        self._is_target = np.zeros(transitions.size, bool)
        self._is_target[targets] = True

    @cached_property
    def _masks(self) -> tuple[Mask, Mask]:
        graph = self._transitions.graph
        is_reachable = graph.find_ancestors(self._is_target, self._is_target)
        return is_reachable, ~graph.find_ancestors(~is_reachable, self._is_target)

    @property
    def is_reachable(self) -> Mask:
        """Whether the target can be reached from each state."""
        return self._masks[0]

    @property
    def is_certain(self) -> Mask:
        """Whether the target is reached with probability 1 from each state."""
        return self._masks[1]

    @cached_array
    def probability(self) -> Array:
        """The probability h of ever reaching the target: the least solution of h = Ph."""
        transitions = self._transitions
        probability = transitions.create_indicator(self.is_certain.nonzero()[0])
        if (unknowns := np.flatnonzero(self.is_reachable & ~self.is_certain)).size:
            direct = self._sum_columns(self.is_certain)[unknowns]
            probability[unknowns] = transitions.create_solver(unknowns).solve(direct)
        return probability

    @cached_array
    def time(self) -> Array:
        """The mean time k to reach the target, from k = 1 + Pk. It is infinite where h < 1."""
        unknowns = np.flatnonzero(self.is_certain & ~self._is_target)
        times = self._transitions.field.full(0, 1)
        if unknowns.size:
            times = self._transitions.compute_exit_times(unknowns)
        return self._expand_times(unknowns, times, math.inf)

    @cached_array
    def conditional_time(self) -> Array:
        """The mean time to reach the target, given that it is reached. It is NaN where h = 0.

        It is g/h, where g = h + Pg outside the target and g = 0 on it.
        """
        transitions = self._transitions
        unknowns = np.flatnonzero(self.is_reachable & ~self._is_target)
        if self.is_certain[unknowns].all():
            return self._expand_times(unknowns, self.time[unknowns], math.nan)
        direct = self._sum_columns(self._is_target)[unknowns]
        times = transitions.compute_conditional_times(unknowns, direct)
        return self._expand_times(unknowns, times, math.nan)

    def _sum_columns(self, is_included: Mask) -> Array:
        return self._transitions.sum_columns(np.where(is_included, 0, -1), 1)[:, 0]

    def _expand_times(self, unknowns: Indices, times: Array, default: float) -> Array:
        expanded = fill_like(self._transitions.size, 0, times)
        expanded[~self._is_target] = default
        expanded[unknowns] = times
        return expanded

    def iterate_first_passage(self, start: int | Array) -> Iterator[Scalar]:
        """Yield the probability that the first visit occurs at step 0, 1, 2, …, in discrete time.

        `start` is the index of a state, or a distribution.
        """
        transitions = self._transitions
        is_vector = isinstance(start, np.ndarray)
        distribution = np.array(start) if is_vector else transitions.create_indicator([int(start)])
        while True:
            yield distribution[self.targets].sum()
            distribution[self.targets] = transitions.field.zero
            distribution = transitions.multiply_left(distribution)

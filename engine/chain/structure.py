"""Communicating classes and periods. They depend only on which entries are not 0."""

from functools import cached_property

import numpy as np

from engine.arrays import Indices, Mask
from engine.linalg import TransitionMatrix, create_digraph


class ClassStructure:
    """The communicating classes, numbered in the order of their first states.

    Attributes
    ----------
    class_count : int
    class_index : array
        The class of each state.
    first_states : array
        The first state of each class.
    is_closed : array
        Whether each class is closed, and therefore recurrent.
    recurrent_classes : array
        The closed classes.
    recurrent_class_index : array
        The position of each state's class in `recurrent_classes`, or −1 for a transient state.
    """

    def __init__(self, transitions: TransitionMatrix, has_periods: bool) -> None:
        self._transitions, self._has_periods = transitions, has_periods
        self.class_count = 1
        self.class_index: Indices = np.zeros(transitions.size, np.intp)
        self.first_states: Indices = np.zeros(1, np.intp)
        self.is_closed: Mask = np.array([True])
        self.recurrent_classes: Indices = self.first_states
        self.recurrent_class_index: Indices = self.class_index
        if not transitions.is_positive:
            labels = transitions.graph.find_components()
            if (labels != labels[0]).any():
                self._number_classes(labels)

    def _number_classes(self, labels: Indices) -> None:
        states, first_by_label = np.arange(len(labels)), np.empty_like(labels)
        first_by_label[labels[::-1]] = states[::-1]
        self.first_states = (first_by_label[labels] == states).nonzero()[0]
        self.class_count = count = len(self.first_states)
        index_by_label = np.empty_like(labels)
        index_by_label[labels[self.first_states]] = states[:count]
        self.class_index = index_by_label[labels]
        positions = np.zeros(count, np.intp)
        positions[self.class_index[self._transitions.graph.find_exits(labels)]] = -1
        self.is_closed = positions == 0
        self.recurrent_classes = self.is_closed.nonzero()[0]
        positions[self.recurrent_classes] = states[: len(self.recurrent_classes)]
        self.recurrent_class_index = positions[self.class_index]

    @cached_property
    def sizes(self) -> Indices:
        """The number of states in each class."""
        return np.bincount(self.class_index)

    @cached_property
    def _sorted_states(self) -> tuple[Indices, Indices]:
        return self.class_index.argsort(kind="stable"), self.sizes.cumsum()

    def get_members(self, index: int) -> Indices:
        """Return the states of one class, in rising order."""
        states, stops = self._sorted_states
        return states[stops[index] - self.sizes[index] : stops[index]]

    @cached_property
    def _inner_edges(self) -> tuple[Indices, Indices]:
        sources, targets, _ = self._transitions.entries
        is_inner = self.class_index[sources] == self.class_index[targets]
        return sources[is_inner], targets[is_inner]

    @cached_property
    def depths(self) -> Indices:
        """The least number of steps to each state from the first state of its class."""
        graph = self._transitions.graph
        if self.class_count > 1:
            graph = create_digraph(len(self.class_index), *self._inner_edges)
        return graph.compute_distances(self.first_states)

    @cached_property
    def periods(self) -> Indices:
        """The period of each class: 0 if it has no cycle, and in continuous time.

        The length of a cycle is the sum of depth[source] + 1 − depth[target] over its edges, so
        the period is the greatest common divisor of these numbers.
        """
        periods = np.zeros(self.class_count, np.intp)
        if not self._has_periods:
            return periods
        if self._transitions.is_positive:
            return np.array([1])
        periods[self.class_index[self._transitions.get_diagonal().nonzero()[0]]] = 1
        if ((periods == 0) & (self.sizes > 1)).any():
            sources, targets = self._inner_edges
            differences = self.depths[sources] + 1 - self.depths[targets]
            np.gcd.at(periods, self.class_index[sources], differences)
        return periods

    def get_subclasses(self, index: int) -> list[Indices]:
        """Return the cyclic subclasses of a periodic class, in the order of their visits."""
        members = self.get_members(index)
        phases = self.depths[members] % self.periods[index]
        return np.split(members[phases.argsort(kind="stable")], np.bincount(phases).cumsum()[:-1])

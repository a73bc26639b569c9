"""Strongly connected components and distances in the graph of a matrix."""

from functools import cached_property
from typing import Protocol

import numpy as np
lazy from scipy.sparse import csr_array
lazy from scipy.sparse.csgraph import breadth_first_order, connected_components, dijkstra

from engine.arrays import Indices, Mask

MAX_BITSET_STATES = 500
_POWERS_OF_TWO = 1 << np.arange(63)


class Digraph(Protocol):
    """A directed graph on the states 0 to n − 1."""

    def find_components(self) -> Indices:
        """Return a label for each state, equal for states that reach each other."""

    def compute_distances(self, roots: Indices) -> Indices:
        """Return the least number of edges from any of `roots` to each state, or −1."""

    def find_ancestors(self, is_goal: Mask, is_stop: Mask) -> Mask:
        """Mark the goals, and the states that reach one without leaving a stop."""

    def find_exits(self, labels: Indices) -> Indices:
        """Return the states that have an edge to a state with another label, in any order."""


def create_digraph(size: int, sources: Indices, targets: Indices) -> Digraph:
    """Return the graph with an edge from each of `sources` to the matching target."""
    if size > MAX_BITSET_STATES:
        return SparseDigraph(csr_array((np.ones(len(sources)), (sources, targets)), (size, size)))
    adjacency = np.zeros((size, size), bool)
    adjacency[sources, targets] = True
    return BitsetDigraph(adjacency)


class BitsetDigraph:
    """A small or dense graph, in which a set of states is one Python integer.

    On such graphs this is faster than scipy, and avoids its import.
    """

    def __init__(self, adjacency: Mask) -> None:
        self._adjacency = adjacency

    @cached_property
    def _predecessors(self) -> list[int]:
        return _pack_rows(self._adjacency.T.copy())

    def find_components(self) -> Indices:
        """Kosaraju's algorithm: search backwards, in the reverse order of finishing times."""
        size = len(self._adjacency)
        if self._adjacency[0].all() and self._adjacency[:, 0].all():
            return np.zeros(size, np.intp)
        successors, predecessors = _pack_rows(self._adjacency), self._predecessors
        finished, path = [], list[int]()
        unvisited = all_states = (1 << size) - 1
        while unvisited or path:
            if candidates := (successors[path[-1]] & unvisited if path else unvisited):
                path.append(candidates.bit_length() - 1)
                unvisited ^= 1 << path[-1]
            else:
                finished.append(path.pop())
        labels, unvisited = [0] * size, all_states
        for root in reversed(finished):
            frontier = unvisited & 1 << root
            while frontier:
                state = frontier.bit_length() - 1
                labels[state] = root
                unvisited ^= 1 << state
                frontier = (frontier | predecessors[state]) & unvisited
        return np.array(labels)

    def compute_distances(self, roots: Indices) -> Indices:
        distances = np.full(len(self._adjacency), -1)
        frontier, depth = roots, 0
        while frontier.size:
            distances[frontier] = depth
            frontier = (self._adjacency[frontier].any(axis=0) & (distances < 0)).nonzero()[0]
            depth += 1
        return distances

    def find_ancestors(self, is_goal: Mask, is_stop: Mask) -> Mask:
        is_ancestor = is_goal | self._adjacency[:, is_goal].any(axis=1) & ~is_stop
        if not is_goal.any() or (is_ancestor | is_stop).all():
            return is_ancestor
        frontier, candidates = _pack_rows(np.array([is_ancestor, ~(is_ancestor | is_stop)]))
        predecessors = self._predecessors
        while frontier and candidates:
            state = frontier.bit_length() - 1
            discovered = predecessors[state] & candidates
            candidates ^= discovered
            frontier ^= discovered | 1 << state
        return is_goal | ~(is_stop | _unpack_row(candidates, len(is_goal)))

    def find_exits(self, labels: Indices) -> Indices:
        labels = labels.astype(np.int32)
        return (self._adjacency & (labels[:, None] != labels)).any(axis=1).nonzero()[0]


def _pack_rows(adjacency: Mask) -> list[int]:
    if (size := adjacency.shape[1]) <= len(_POWERS_OF_TWO):
        rows: list[int] = adjacency.dot(_POWERS_OF_TWO[:size]).tolist()
        return rows
    packed = np.packbits(adjacency, axis=1, bitorder="little")
    data, width = packed.tobytes(), packed.shape[1]
    offsets = range(0, len(data), width)
    return [int.from_bytes(data[offset : offset + width], "little") for offset in offsets]


def _unpack_row(bits: int, size: int) -> Mask:
    packed = np.frombuffer(bits.to_bytes((size + 7) // 8, "little"), np.uint8)
    return np.unpackbits(packed, count=size, bitorder="little").view(bool)


class SparseDigraph:
    """A large sparse graph, searched by scipy."""

    def __init__(self, adjacency: csr_array) -> None:
        self._adjacency = adjacency

    def find_components(self) -> Indices:
        return connected_components(self._adjacency, connection="strong")[1].astype(np.intp)

    def compute_distances(self, roots: Indices) -> Indices:
        lengths = dijkstra(self._adjacency, indices=roots, unweighted=True, min_only=True)
        return np.where(np.isinf(lengths), -1, lengths).astype(np.intp)

    def find_ancestors(self, is_goal: Mask, is_stop: Mask) -> Mask:
        if not is_goal.any():
            return is_goal
        reverse = self._adjacency.T.tocsr(copy=True)
        reverse.data[is_stop[reverse.indices]] = 0
        reverse.eliminate_zeros()
        return SparseDigraph(reverse).compute_distances(is_goal.nonzero()[0]) >= 0

    def find_exits(self, labels: Indices) -> Indices:
        sources = np.arange(len(labels)).repeat(np.diff(self._adjacency.indptr))
        return sources[labels[sources] != labels[self._adjacency.indices]]

    def estimate_bandwidth(self) -> int:
        """Return the widest frontier of a breadth-first search, counting states that branch.

        This is about the size of the dense block that Gaussian elimination leaves.
        """
        size = self._adjacency.shape[0]
        degrees = np.diff(self._adjacency.indptr)
        order, parents = breadth_first_order(self._adjacency, size // 2)
        if 2 * len(order) < size:
            order, parents = breadth_first_order(self._adjacency, size // 2, directed=False)
        ranks = np.empty(size, np.intp)
        ranks[order] = np.cumsum(degrees[order] > 1)
        return int((ranks[order[1:]] - ranks[parents[order[1:]]]).max(initial=0))

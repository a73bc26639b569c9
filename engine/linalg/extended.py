"""Elimination without subtraction, in floats whose exponent is unbounded.

This is the slowest and most robust solver: a distribution that falls to 1e-400 and rises again
defeats every method in ordinary floats. Each round eliminates an independent set of states, so a
line of n states takes about log n rounds.
"""

import math
from decimal import Decimal, localcontext
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Floats, Indices, Mask, concatenate_ranges
from engine.linalg.matrix import Entries
from engine.linalg.solvers import DECIMAL_CONTEXT, AccuracyError

MAX_ENTRIES = 12_000_000
MAX_OPERATIONS = 1_000_000_000
_EXPONENT_OF_ZERO = -(2**60)


class ExtendedFloatArray:
    """An array of non-negative numbers mantissa · 2^exponent."""

    def __init__(self, mantissas: Floats, exponents: Array | int = 0) -> None:
        self.mantissas, shifts = np.frexp(mantissas)
        self.exponents: Array = np.where(
            mantissas > 0, shifts.astype(np.int64) + exponents, _EXPONENT_OF_ZERO
        )

    @classmethod
    def from_array(cls, values: Array) -> ExtendedFloatArray:
        """Convert floats or Decimals."""
        if values.dtype != object:
            return cls(values)
        exponents = [int(x.adjusted() * math.log2(10)) if x else 0 for x in values.flat]
        with localcontext(DECIMAL_CONTEXT):
            mantissas = [x / Decimal(2) ** e for x, e in zip(values.flat, exponents, strict=True)]
        return cls(
            np.array(mantissas, float).reshape(values.shape), np.reshape(exponents, values.shape)
        )

    def to_array(self, as_decimals: bool) -> Array:
        """Return floats, or Decimals if requested or if any number is too large for a float."""
        if not as_decimals and self.exponents.max() <= 1000:
            return _scale(self.mantissas, self.exponents)
        pairs = zip(self.mantissas.ravel().tolist(), self.exponents.ravel().tolist(), strict=True)
        with localcontext(DECIMAL_CONTEXT):
            values = [Decimal(m) * Decimal(2) ** e if m else Decimal(0) for m, e in pairs]
        return np.array(values).reshape(self.mantissas.shape)

    def __getitem__(self, index: Indices | Mask) -> ExtendedFloatArray:
        return ExtendedFloatArray(self.mantissas[index], self.exponents[index])

    def __setitem__(self, index: Indices, other: ExtendedFloatArray) -> None:
        self.mantissas[index], self.exponents[index] = other.mantissas, other.exponents

    def __mul__(self, other: ExtendedFloatArray) -> ExtendedFloatArray:
        return ExtendedFloatArray(
            self.mantissas * other.mantissas, self.exponents + other.exponents
        )

    def __truediv__(self, other: ExtendedFloatArray) -> ExtendedFloatArray:
        return ExtendedFloatArray(
            self.mantissas / other.mantissas, self.exponents - other.exponents
        )

    def concatenate(self, other: ExtendedFloatArray) -> ExtendedFloatArray:
        return ExtendedFloatArray(
            np.concatenate([self.mantissas, other.mantissas]),
            np.concatenate([self.exponents, other.exponents]),
        )

    def sum_by_key(self, keys: Indices) -> tuple[Indices, ExtendedFloatArray]:
        """Return the distinct keys in order, and the sum of the rows that have each key."""
        order = np.argsort(keys, kind="stable")
        keys, exponents = keys[order], self.exponents[order]
        starts = np.flatnonzero(np.diff(keys, prepend=-1))
        max_exponents = np.maximum.reduceat(exponents, starts)
        exponents -= np.repeat(max_exponents, np.diff(starts, append=len(keys)), axis=0)
        sums = np.add.reduceat(_scale(self.mantissas[order], exponents), starts)
        return keys[starts], ExtendedFloatArray(sums, max_exponents)

    def add_at(self, rows: Indices, terms: ExtendedFloatArray) -> None:
        """Add `terms` to `rows` in place, as `numpy.add.at` does."""
        distinct = np.unique(rows)
        if distinct.size:
            keys = np.concatenate([distinct, rows])
            self[distinct] = self[distinct].concatenate(terms).sum_by_key(keys)[1]


def _scale(mantissas: Floats, exponents: Array) -> Floats:
    return np.asarray(np.ldexp(mantissas, np.maximum(exponents, -1100).astype(np.int32)))


class _Edges(NamedTuple):
    """Transitions between the states that a round eliminates and those that it keeps."""

    eliminated: Indices
    retained: Indices
    weights: ExtendedFloatArray


class _Round(NamedTuple):
    """The elimination of one independent set of states."""

    eliminated: Indices
    pivots: ExtendedFloatArray
    incoming: _Edges
    outgoing: _Edges

    def divide_by_pivots(self, edges: _Edges) -> ExtendedFloatArray:
        return edges.weights / self.pivots[self.eliminated.searchsorted(edges.eliminated)]


class ExtendedRangeSolver:
    """Solves I − Q, given Q's entries and each row's total weight out of Q."""

    def __init__(self, inner: Entries, exit_weights: Floats, returns_decimals: bool) -> None:
        self._returns_decimals = returns_decimals
        # One more state, with this index, stands for all the states outside Q.
        sink = self._size = len(exit_weights)
        moves, exiting = inner.select(inner.sources != inner.targets), np.flatnonzero(exit_weights)
        sources = np.concatenate([moves.sources, exiting])
        targets = np.concatenate([moves.targets, np.full(len(exiting), sink)])
        weights = ExtendedFloatArray(
            np.concatenate([moves.weights, exit_weights[exiting]])[:, None]
        )
        keys, weights = weights.sum_by_key(sources * (sink + 1) + targets)
        self._tie_breaks = np.random.default_rng(0).permutation(sink + 1) / (sink + 1)
        self._rounds: list[_Round] = []
        operation_count = 0
        while keys.size:
            operation_count += keys.size
            if operation_count > MAX_OPERATIONS:
                raise AccuracyError
            keys, weights = self._eliminate_round(keys, weights)

    def _choose_states(self, sources: Indices, targets: Indices) -> Mask:
        """Return an independent set, among the states whose elimination causes least fill-in."""
        out_degrees = np.bincount(sources, minlength=self._size + 1)
        fill_in = out_degrees * np.bincount(targets, minlength=self._size + 1) + self._tie_breaks
        fill_in[out_degrees == 0] = np.inf
        is_chosen: Mask = fill_in <= 2 * fill_in.min() + 5
        is_chosen[np.where(fill_in[sources] > fill_in[targets], sources, targets)] = False
        return is_chosen

    def _eliminate_round(
        self, keys: Indices, weights: ExtendedFloatArray
    ) -> tuple[Indices, ExtendedFloatArray]:
        sources, targets = np.divmod(keys, self._size + 1)
        is_chosen = self._choose_states(sources, targets)
        is_outgoing, is_incoming = is_chosen[sources], is_chosen[targets]
        outgoing = _Edges(sources[is_outgoing], targets[is_outgoing], weights[is_outgoing])
        incoming = _Edges(targets[is_incoming], sources[is_incoming], weights[is_incoming])
        current = _Round(*outgoing.weights.sum_by_key(outgoing.eliminated), incoming, outgoing)
        self._rounds.append(current)

        # Each pair of an incoming and an outgoing edge becomes one edge that bypasses the state.
        starts = outgoing.eliminated.searchsorted(incoming.eliminated)
        counts = outgoing.eliminated.searchsorted(incoming.eliminated, "right") - starts
        if len(keys) + counts.sum() > MAX_ENTRIES:
            raise AccuracyError
        first, second = np.arange(len(counts)).repeat(counts), concatenate_ranges(starts, counts)
        is_move = incoming.retained[first] != outgoing.retained[second]
        first, second = first[is_move], second[is_move]
        bypass_keys = incoming.retained[first] * (self._size + 1) + outgoing.retained[second]
        bypass_weights = incoming.weights[first] * current.divide_by_pivots(outgoing)[second]

        is_unchanged = ~(is_outgoing | is_incoming)
        keys = np.concatenate([keys[is_unchanged], bypass_keys])
        weights = weights[is_unchanged].concatenate(bypass_weights)
        return weights.sum_by_key(keys) if keys.size else (keys, weights)

    def solve(self, b: Array) -> Array:
        return self._substitute(b, is_left=False)

    def solve_left(self, b: Array) -> Array:
        return self._substitute(b, is_left=True)

    def _substitute(self, b: Array, is_left: bool) -> Array:
        columns = ExtendedFloatArray.from_array(b.reshape(self._size, -1))
        x = columns.concatenate(ExtendedFloatArray(np.zeros((1, b.size // self._size))))
        for current in self._rounds:
            edges = current.outgoing if is_left else current.incoming
            x.add_at(edges.retained, current.divide_by_pivots(edges) * x[edges.eliminated])
        for current in reversed(self._rounds):
            edges = current.incoming if is_left else current.outgoing
            x.add_at(edges.eliminated, edges.weights * x[edges.retained])
            x[current.eliminated] = x[current.eliminated] / current.pivots
        return x[np.arange(self._size)].to_array(self._returns_decimals).reshape(b.shape)

"""Transition matrices that are stored as dense arrays of floats."""

from contextlib import suppress
from functools import cached_property
from typing import Self, override

import numpy as np

from engine.arrays import Array, Floats, Indices, Mask
from engine.linalg.dense_iteration import (
    MIN_JACOBI_STATES,
    DeflatedJacobiSolver,
    iterate_stationary,
)
from engine.linalg.dense_solvers import BlockEliminationSolver
from engine.linalg.digraph import BitsetDigraph, Digraph
from engine.linalg.fields import FLOATS, Scalar
from engine.linalg.floating import FloatMatrix
from engine.linalg.matrix import MAX_WEIGHT, Entries
from engine.linalg.solvers import AccuracyError, FallbackSolver, LinearSolver

CONVERGENCE_TOLERANCE = 2e-14
MIN_SINGLE_SOLVE_STATES = 90


class DenseMatrix(FloatMatrix):
    """A dense matrix of floats. It takes ownership of `values`."""

    def __init__(self, values: Floats) -> None:
        self.values = values
        self.size = len(values)
        self._minimum = float(np.minimum.reduce(values, axis=None))

    @classmethod
    @override
    def from_entries(cls, size: int, sources: Indices, targets: Indices, weights: Array) -> Self:
        totals = np.bincount(sources * size + targets, weights, size * size)
        return cls(totals.astype(float, copy=False).reshape(size, size))

    @property
    @override
    def accuracy(self) -> str:
        return "Each value is accurate to 12 digits."

    @cached_property
    def _support(self) -> Mask:
        return self.values != 0

    @cached_property
    @override
    def entries(self) -> Entries:
        indices = np.flatnonzero(self._support)
        sources = np.repeat(np.arange(self.size), self._support.sum(axis=1))
        return Entries(sources, indices - sources * self.size, self.values.take(indices))

    @cached_property
    @override
    def graph(self) -> Digraph:
        return BitsetDigraph(self._support)

    @property
    @override
    def stored_entry_count(self) -> int:
        return self.values.size

    @property
    @override
    def is_positive(self) -> bool:
        return self._minimum > 0

    @override
    def find_invalid_entry(self) -> tuple[int, int] | None:
        if self._minimum >= 0 and (self.is_stochastic or self.values.max() < MAX_WEIGHT):
            return None
        return super().find_invalid_entry()

    @override
    def get_row(self, state: int) -> tuple[Indices, Array]:
        targets = self.values[state].nonzero()[0]
        return targets, self.values[state, targets]

    @override
    def get_diagonal(self) -> Array:
        return self.values.diagonal().copy()

    @override
    def get_block(self, rows: Indices, columns: Indices) -> Array:
        return self.values.take(rows, axis=0).take(columns, axis=1)

    @override
    def sum_columns(self, groups: Indices, group_count: int) -> Array:
        (columns,) = (groups >= 0).nonzero()
        is_member = groups[columns, None] == np.arange(group_count)
        return np.asarray(self.values.take(columns, axis=1).dot(is_member))

    @override
    def transpose(self) -> Self:
        return type(self)(self.values.T.copy())

    @override
    def remove_diagonal(self) -> Self:
        values = self.values.copy()
        np.fill_diagonal(values, 0)
        return type(self)(values)

    @override
    def normalize_rows(self) -> Self:
        empty = np.flatnonzero(self.row_sums == 0)
        values = self.values / np.where(self.row_sums, self.row_sums, 1)[:, None]
        values[empty, empty] = 1
        return type(self)(values)

    @override
    def multiply_left(self, vector: Array) -> Array:
        return np.asarray(vector @ self.values)

    @override
    def multiply_right(self, vector: Array) -> Array:
        return np.asarray(self.values @ vector)

    @override
    def advance(self, distribution: Array, step_count: int) -> Array:
        if step_count > self.size:
            return self._square_and_multiply(distribution, step_count)
        for _ in range(step_count):
            distribution = self.multiply_left(distribution)
        return distribution

    @override
    def compute_power(self, step_count: int) -> Array:
        return self._square_and_multiply(np.eye(self.size), step_count)

    def _square_and_multiply(self, distributions: Floats, step_count: int) -> Floats:
        square = self.values
        while step_count:
            if has_converged(square):
                return np.asarray(distributions @ square)
            if step_count & 1:
                distributions = distributions @ square
            if step_count := step_count >> 1:
                square = square_stochastic(square)
        return distributions

    @override
    def create_solver(self, states: Indices, extra_outflow: Scalar = 0) -> LinearSolver:
        extra = FLOATS.convert(extra_outflow)
        exit_weights = self._compute_exit_weights(states) + extra
        return FallbackSolver(
            [
                lambda: DeflatedJacobiSolver(self.values, states, exit_weights),
                lambda: BlockEliminationSolver(self.get_block(states, states), exit_weights),
                lambda: self._create_extended_solver(states, extra),
            ]
        )

    @override
    def compute_exit_times(self, states: Indices) -> Array:
        """For a single solve, iteration overtakes elimination at a smaller size."""
        if self.is_positive and MIN_SINGLE_SOLVE_STATES <= len(states) < MIN_JACOBI_STATES:
            solver = DeflatedJacobiSolver(
                self.values, states, self._compute_exit_weights(states), 0
            )
            with suppress(AccuracyError), np.errstate(all="ignore"):
                return solver.solve(np.ones(len(states)))
        return super().compute_exit_times(states)

    @override
    def compute_stationary(self, groups: Indices, group_count: int) -> Array:
        if self.is_positive and self.is_stochastic:
            stationary = iterate_stationary(self.values)
            if stationary is not None:
                return stationary
        return super().compute_stationary(groups, group_count)


def has_converged(matrix: Floats) -> bool:
    """Return whether the rows are equal. The rows of each higher power are averages of them."""
    first = matrix[0]
    return bool(
        abs(matrix[-1, 0] - first[0]) <= CONVERGENCE_TOLERANCE * first[0]
        and (np.abs(matrix - first) <= CONVERGENCE_TOLERANCE * first).all()
    )


def square_stochastic(matrix: Floats) -> Floats:
    """Square a stochastic matrix. Without rescaling, the row sums' errors would double."""
    square: Floats = matrix @ matrix
    square /= square.sum(axis=1, keepdims=True)
    return square

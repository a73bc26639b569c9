"""What matrices of fractions and of rational functions share."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import chain
from typing import Protocol, Self, override

import numpy as np

from engine.arrays import Array, Indices, sum_by_group
from engine.errors import InputError
from engine.linalg.digraph import Digraph, create_digraph
from engine.linalg.elimination import SparseRows, transpose_rows
from engine.linalg.fields import RATIONALS, Scalar
from engine.linalg.matrix import Entries, TransitionMatrix
from engine.linalg.solvers import LinearSolver
from engine.linalg.storage import create_float_matrix


class Factorization[T](Protocol):
    """The factors of a matrix over an exact field."""

    def solve(self, right_sides: Sequence[Sequence[T]]) -> list[list[T]]:
        """Return the solution for each of `right_sides`."""


class ExactMatrix[T](TransitionMatrix):
    """A sparse matrix over an exact field. It computes with values of the internal type T."""

    def __init__(self, size: int, entries: Entries) -> None:
        self.size = size
        self._entries = entries

    def __getstate__(self) -> dict[str, object]:
        attributes = vars(self).items()
        return {name: value for name, value in attributes if not name.startswith("_internal_")}

    @classmethod
    @override
    def from_entries(cls, size: int, sources: Indices, targets: Indices, weights: Array) -> Self:
        keys, weights = sources * size + targets, cls.field.create_array(weights)
        if np.count_nonzero(keys[1:] <= keys[:-1]):
            order = keys.argsort(kind="stable")
            keys, starts = np.unique(keys[order], return_index=True)
            weights = np.add.reduceat(weights[order], starts)
            sources, targets = np.divmod(keys, size)
        return cls(size, Entries(sources, targets, weights).select(weights.astype(bool)))

    @abstractmethod
    def _to_internal(self, values: Array) -> Array: ...

    @abstractmethod
    def _from_internal(self, values: Array) -> Array: ...

    @abstractmethod
    def _factorize(self, rows: SparseRows[T]) -> Factorization[T]: ...

    @abstractmethod
    def _check_result_size(self, value_count: int) -> None:
        """Raise InputError if a solution of `value_count` values is certain to be too large."""

    @property
    @override
    def accuracy(self) -> str:
        return "Each value is exact."

    @cached_property
    @override
    def entries(self) -> Entries:
        return self._entries

    @cached_property
    def _internal_weights(self) -> Array:
        return self._to_internal(self.entries.weights)

    @cached_property
    def _internal_row_sums(self) -> Array:
        return self._sum_by_state(self.entries.sources, self._internal_weights)

    @cached_property
    @override
    def graph(self) -> Digraph:
        return create_digraph(self.size, self.entries.sources, self.entries.targets)

    @cached_property
    @override
    def row_sums(self) -> Array:
        return self._from_internal(self._internal_row_sums)

    @cached_property
    @override
    def is_stochastic(self) -> bool:
        return list(self._internal_row_sums).count(1) == self.size

    def _sum_by_state(self, states: Indices, values: Array) -> Array:
        if not values.size:
            return self._to_internal(self.field.full(self.size, 0))
        return sum_by_group(states, values, self.size)

    @override
    def get_block(self, rows: Indices, columns: Indices) -> Array:
        block = self.field.full((len(rows), len(columns)), 0)
        for block_row, state in zip(block, rows.tolist(), strict=True):
            targets, weights = self.get_row(state)
            column_indices, entry_indices = np.nonzero(columns[:, None] == targets)
            block_row[column_indices] = weights[entry_indices]
        return block

    @override
    def to_array(self) -> Array:
        array = self.field.full((self.size, self.size), 0)
        array[self.entries.sources, self.entries.targets] = self.entries.weights
        return array

    @override
    def to_floats(self) -> TransitionMatrix:
        sources, targets, weights = self.entries
        return create_float_matrix(self.size, sources, targets, RATIONALS.create_array(weights))

    def _multiply(self, vector: Array, inputs: Indices, outputs: Indices) -> Array:
        is_used = vector.astype(bool)[inputs]
        products = vector[inputs[is_used]] * self._internal_weights[is_used]
        return self._sum_by_state(outputs[is_used], products)

    @override
    def multiply_left(self, vector: Array) -> Array:
        sources, targets, _ = self.entries
        return self._from_internal(self._multiply(self._to_internal(vector), sources, targets))

    @override
    def multiply_right(self, vector: Array) -> Array:
        sources, targets, _ = self.entries
        return self._from_internal(self._multiply(self._to_internal(vector), targets, sources))

    @abstractmethod
    def _check_step(self, distribution: Array, step_count: int) -> None:
        """Raise InputError if `distribution` is too large to advance by `step_count` steps."""

    @override
    def advance(self, distribution: Array, step_count: int) -> Array:
        sources, targets, _ = self.entries
        vector = self._to_internal(distribution)
        for remaining_count in range(step_count, 0, -1):
            self._check_step(vector, remaining_count)
            vector = self._multiply(vector, sources, targets)
        return self._from_internal(vector)

    @override
    def create_solver(self, states: Indices, extra_outflow: Scalar = 0) -> LinearSolver:
        self._check_result_size(len(states))
        indices = np.full(self.size, -1)
        indices[states] = np.arange(len(states))
        sources, targets = indices[self.entries.sources], indices[self.entries.targets]
        diagonal = self._internal_row_sums[states]
        if extra_outflow:
            diagonal += self._to_internal(self.field.create_array([extra_outflow]))
        rows = [{index: value} for index, value in enumerate(diagonal)]
        inner = Entries(sources, targets, self._internal_weights).select(
            np.minimum(sources, targets) >= 0
        )
        for source, target, weight in zip(*(part.tolist() for part in inner), strict=True):
            rows[source][target] = rows[source][source] - weight if source == target else -weight
        return _ExactSolver(rows, self._factorize, self._solve)

    def _solve(self, factors: Factorization[T], b: Array) -> Array:
        self._check_result_size(b.size)
        columns = factors.solve(self._to_internal(b).reshape(len(b), -1).T.tolist())
        values = np.fromiter(chain.from_iterable(columns), object, b.size)
        return self._from_internal(values).reshape(-1, len(b)).T.reshape(b.shape)

    @override
    def compute_passage_times(self, stationary: Array) -> Array:
        """With N and t for the target 0: m[i,j] = (N[j,j] − N[i,j])/π[j] + t[i] − t[j]."""
        visits = self.field.full((self.size, self.size), 0)
        if self.size > 1:
            np.fill_diagonal(visits[1:, 1:], self.field.one)
            visits[1:, 1:] = self.create_solver(np.arange(1, self.size)).solve(visits[1:, 1:])
        visits, stationary = self._to_internal(visits), self._to_internal(stationary)
        times = visits.sum(axis=1)
        return self._from_internal(
            (visits.diagonal() - visits) / stationary + times[:, None] - times
        )


class _ExactSolver[T]:
    """Factorises a matrix or its transpose on first use."""

    def __init__(
        self,
        rows: SparseRows[T],
        factorize: Callable[[SparseRows[T]], Factorization[T]],
        solve: Callable[[Factorization[T], Array], Array],
    ) -> None:
        self._rows, self._factorize, self._solve = rows, factorize, solve
        self._size_error: InputError | None = None

    @cached_property
    def _factors(self) -> Factorization[T]:
        return self._try_factorize(self._rows)

    @cached_property
    def _transposed_factors(self) -> Factorization[T]:
        return self._try_factorize(transpose_rows(self._rows))

    def _try_factorize(self, rows: SparseRows[T]) -> Factorization[T]:
        """Once a factorisation has exceeded a limit, raise its error again without the work."""
        if self._size_error is None:
            try:
                return self._factorize(rows)
            except InputError as error:
                self._size_error = error
        raise self._size_error.with_traceback(None)

    def solve(self, b: Array) -> Array:
        return self._solve(self._factors, b)

    def solve_left(self, b: Array) -> Array:
        return self._solve(self._transposed_factors, b)

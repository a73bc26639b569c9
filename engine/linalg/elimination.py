"""Sparse Gaussian elimination in an exact field, with the pivots on the diagonal."""

from collections.abc import Callable, Sequence
from heapq import heapify, heappop, heappush
from typing import Any, Protocol

from engine.limits import check_limit

MAX_UPDATES = 3_000_000
MAX_DENSE_UNKNOWNS = 500


class FieldElement(Protocol):
    """A fraction, a residue modulo a prime, or a rational function."""

    # Self would exclude a union, such as that of Fractions and rational functions.
    def __add__(self, other: Any, /) -> Any: ...

    def __sub__(self, other: Any, /) -> Any: ...

    def __mul__(self, other: Any, /) -> Any: ...

    def __truediv__(self, other: Any, /) -> Any: ...

    def __neg__(self) -> Any: ...


# The non-zero coefficients of each equation, by the index of the unknown.
type SparseRows[T] = list[dict[int, T]]
# Given a dense matrix as rows, and right-hand sides as columns, returns the solutions as columns.
type DenseSolve[T] = Callable[[list[list[T | int]], list[list[T]]], list[list[T]]]


def transpose_rows[T](rows: SparseRows[T]) -> SparseRows[T]:
    columns: SparseRows[T] = [{} for _ in rows]
    for index, row in enumerate(rows):
        for column, value in row.items():
            columns[column][index] = value
    return columns


class SparseElimination[T: FieldElement]:
    """The LU factors of a matrix with no zero principal minor, such as I − Q.

    The next pivot is the one that causes the fewest updates (Markowitz's rule). Once the
    remaining equations are dense, they are left to `solve_dense`, if it is given. `check_value`
    receives each pivot and each result with its number of operations, and may raise.

    Raises
    ------
    InputError
        If the elimination needs more than `max_updates` updates of an entry.
    """

    def __init__(
        self,
        rows: SparseRows[T],
        solve_dense: DenseSolve[T] | None = None,
        max_updates: int = MAX_UPDATES,
        check_value: Callable[[T, int], None] | None = None,
    ) -> None:
        self._solve_dense, self._check_value = solve_dense, check_value
        self._rows = rows = [row.copy() for row in rows]
        self._steps: list[tuple[int, T, list[tuple[int, T]]]] = []
        columns: list[set[int]] = [set() for _ in rows]
        for index, row in enumerate(rows):
            for column in row:
                columns[column].add(index)

        def count_updates(index: int) -> int:
            return (len(rows[index]) - 1) * (len(columns[index]) - 1)

        remaining, update_count = set(), 0
        # The end of a line causes no fill-in, so it needs no priority queue.
        for index, row in enumerate(rows):
            if len(row) == len(columns[index]) == 2 or count_updates(index) <= 1:
                self._eliminate(index, columns)
            else:
                remaining.add(index)
        queue = [(count_updates(index), index) for index in remaining]
        heapify(queue)
        while remaining:
            queued_cost, index = heappop(queue)
            if index not in remaining:
                continue
            if (cost := count_updates(index)) > queued_cost:
                heappush(queue, (cost, index))
                continue
            if solve_dense and _is_dense(cost, len(remaining)):
                break
            if (update_count := update_count + cost) > max_updates:
                check_limit(update_count, max_updates, "operations of exact elimination")
            remaining.remove(index)
            self._eliminate(index, columns)
            for neighbour in columns[index]:
                heappush(queue, (count_updates(neighbour), neighbour))
        self._dense_indices = sorted(remaining)

    def _eliminate(self, index: int, columns: list[set[int]]) -> None:
        """Solve equation `index` for its unknown, and substitute that into the other equations."""
        rows, others = self._rows, columns[index]
        pivot_row = rows[index]
        pivot = pivot_row.pop(index)
        others.remove(index)
        if self._check_value:
            self._check_value(pivot, len(pivot_row) * len(others) + 1)
        divisor = -pivot
        for column in pivot_row:
            pivot_row[column] /= divisor
            columns[column].remove(index)
        multipliers = []
        for other in others:
            row = rows[other]
            multiplier = row.pop(index)
            multipliers.append((other, multiplier))
            for column, value in pivot_row.items():
                if column in row:
                    row[column] += multiplier * value
                else:
                    row[column] = multiplier * value
                    columns[column].add(other)
        self._steps.append((index, pivot, multipliers))

    def solve(self, right_sides: Sequence[Sequence[T]]) -> list[list[T]]:
        """Return the solution for each of `right_sides`."""
        solutions = [list(right_side) for right_side in right_sides]
        for x in solutions:
            for index, pivot, multipliers in self._steps:
                if x[index]:
                    value = x[index] = x[index] / pivot
                    for other, multiplier in multipliers:
                        x[other] -= multiplier * value
        if self._solve_dense and (indices := self._dense_indices):
            block = [[self._rows[row].get(column, 0) for column in indices] for row in indices]
            parts = self._solve_dense(block, [[x[index] for index in indices] for x in solutions])
            for x, part in zip(solutions, parts, strict=True):
                for index, value in zip(indices, part, strict=True):
                    x[index] = value
        for x in solutions:
            for index, _, _ in reversed(self._steps):
                total, row = x[index], self._rows[index]
                for column, value in row.items():
                    total = total + value * x[column] if total else value * x[column]
                x[index] = total
                if self._check_value:
                    self._check_value(total, len(row))
        return solutions


def _is_dense(pivot_cost: int, unknown_count: int) -> bool:
    """Whether FLINT's dense solver is faster on the remaining unknowns than elimination."""
    return unknown_count <= MAX_DENSE_UNKNOWNS and pivot_cost > max(8, unknown_count)

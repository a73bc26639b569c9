"""Matrices of rational functions."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple, override

import numpy as np
from flint import fmpz_mpoly

from engine.arrays import Array, Mask
from engine.errors import InputError
from engine.limits import check_limit
from engine.linalg.elimination import SparseElimination, SparseRows
from engine.linalg.exact import ExactMatrix, Factorization
from engine.linalg.fields import RATIONAL_FUNCTIONS
from engine.linalg.matrix import MAX_WEIGHT
from engine.linalg.solvers import FormulaSizeError
from engine.symbolic.rational import Exact, PolynomialRing, RationalFunction, collect_parameters

MAX_SYMBOLIC_STATES = 300
MAX_SYMBOLIC_VALUES = 3_000
MAX_SYMBOLIC_STEPS = 200
MAX_STEP_OPERATIONS = 200_000
MAX_RESULT_TERMS = 5_000
MAX_TERM_OPERATIONS = 100_000_000
# An operation on reduced fractions computes gcds, and takes about this many products' time.
_GCD_COST = 10


class _Budget:
    """Counts operations on terms, so that a formula that grows too large is refused early."""

    def __init__(self) -> None:
        self._operation_count = 0

    def charge(self, term_count: int, product_count: int) -> None:
        """Account for `product_count` products of polynomials with `term_count` terms."""
        self.check(term_count, product_count)
        self._operation_count += term_count * term_count * product_count

    def check(self, term_count: int, product_count: int) -> None:
        """Raise FormulaSizeError if this charge would exceed the budget."""
        operation_count = self._operation_count + term_count * term_count * product_count
        if term_count > MAX_RESULT_TERMS or operation_count > MAX_TERM_OPERATIONS:
            raise FormulaSizeError(
                f"The formula is too large to compute: it already has {term_count:,} terms. "
                "Give values to some of the parameters."
            )

    def charge_fraction(self, value: Exact, operation_count: int) -> None:
        self.charge(_count_terms(value), _GCD_COST * operation_count)


def _count_terms(value: Exact) -> int:
    return value.term_count if isinstance(value, RationalFunction) else 1


def _collect_ring_parameters(rows: Iterable[Iterable[Exact]]) -> set[str]:
    """Return a superset of the parameters, which is faster to find than the set itself."""
    rings = {value.ring for row in rows for value in row if type(value) is RationalFunction}
    return {name for ring in rings for name in ring.parameters}


def _check_size(count: int, limit: int, unit: str) -> None:
    try:
        check_limit(count, limit, unit)
    except InputError as error:
        raise FormulaSizeError(f"{error} Give values to the parameters.") from None


class SymbolicMatrix(ExactMatrix[Exact]):
    """A sparse matrix of Fractions and RationalFunctions."""

    field = RATIONAL_FUNCTIONS

    @cached_property
    @override
    def parameters(self) -> tuple[str, ...]:
        return collect_parameters(self.entries.weights)

    @property
    @override
    def accuracy(self) -> str:
        return "Each formula is exact wherever every transition is positive."

    @override
    def _to_internal(self, values: Array) -> Array:
        return values

    @override
    def _from_internal(self, values: Array) -> Array:
        return values

    @override
    def _find_valid_entries(self) -> Mask:
        """A formula has no sign, so it is valid."""
        weights = self.entries.weights
        return np.array([type(x) is RationalFunction or 0 <= x < MAX_WEIGHT for x in weights], bool)

    @override
    def _factorize(self, rows: SparseRows[Exact]) -> Factorization[Exact]:
        """Choose fraction-free elimination for dense and banded matrices.

        On grids, its determinants are far larger than the reduced fractions of state elimination.
        """
        bandwidth = max(abs(index - column) for index, row in enumerate(rows) for column in row)
        if bandwidth <= 2 or 2 * sum(map(len, rows)) >= len(rows) ** 2:
            return _FractionFreeElimination(rows)
        return SparseElimination(rows, check_value=_Budget().charge_fraction)

    @override
    def _check_result_size(self, value_count: int) -> None:
        _check_size(self.size, MAX_SYMBOLIC_STATES, "states with free parameters")
        _check_size(value_count, MAX_SYMBOLIC_VALUES, "formulas in one result")

    @override
    def _check_step(self, distribution: Array, step_count: int) -> None:
        max_step_count = min(MAX_SYMBOLIC_STEPS, MAX_STEP_OPERATIONS // len(self.entries.weights))
        _check_size(step_count, max_step_count, "steps with free parameters")
        _check_size(sum(map(_count_terms, distribution)), MAX_RESULT_TERMS, "terms in the formulas")

    @override
    def compute_power(self, step_count: int) -> Array:
        max_step_count = MAX_STEP_OPERATIONS // (len(self.entries.weights) * self.size)
        _check_size(step_count, max_step_count, "steps in a power with free parameters")
        starts = (self.create_indicator([state]) for state in range(self.size))
        return np.array([self.advance(start, step_count) for start in starts])


class _Step(NamedTuple):
    """The elimination of one column. Each update is a row, its multiplier and its divisor."""

    pivot: fmpz_mpoly
    scale: tuple[fmpz_mpoly, fmpz_mpoly] | None
    updates: list[tuple[int, fmpz_mpoly, fmpz_mpoly]]


class _FractionFreeElimination:
    """Bareiss's elimination on polynomials, in which every division is exact.

    The textbook method rescales every row at every step. Here a row with a zero in the pivot's
    column is left as it is, and `divisors` records the pivot at which it was last updated.
    """

    def __init__(self, rows: SparseRows[Exact]) -> None:
        self._fractions = rows
        self._factorize(_collect_ring_parameters(row.values() for row in rows))

    def _factorize(self, parameters: set[str]) -> None:
        ring = self._ring = PolynomialRing(parameters or ["x"])
        self._rows: SparseRows[fmpz_mpoly] = []
        self._row_scales: list[fmpz_mpoly] = []
        for fractions in self._fractions:
            numerators, denominator = ring.clear_denominators(fractions.values())
            self._rows.append(dict(zip(fractions, numerators, strict=True)))
            self._row_scales.append(denominator)
        rows, budget = self._rows, _Budget()
        divisors, previous_pivot = [ring.one] * len(rows), ring.one
        self._steps: list[_Step] = []
        for index, pivot_row in enumerate(rows):
            scale = None
            if divisors[index] is not previous_pivot:
                scale = previous_pivot, divisors[index]
                for column, value in pivot_row.items():
                    pivot_row[column] = value * previous_pivot / divisors[index]
            pivot, updates = pivot_row.pop(index), []
            others = [other for other in range(index + 1, len(rows)) if index in rows[other]]
            budget.charge(len(pivot), (len(others) + 1) * (len(pivot_row) + 1))
            for other in others:
                row, divisor = rows[other], divisors[other]
                multiplier = row.pop(index)
                updates.append((other, multiplier, divisor))
                for column in row.keys() | pivot_row.keys():
                    product = multiplier * pivot_row.get(column, ring.zero)
                    row[column] = (row.get(column, ring.zero) * pivot - product) / divisor
                divisors[other] = pivot
                if other == index + 1 and other in pivot_row:
                    # The next pivot is known, and fill-in gives its step at least these products.
                    budget.check(len(row[other]), len(others) * len(pivot_row))
            self._steps.append(_Step(pivot, scale, updates))
            previous_pivot = pivot

    def solve(self, right_sides: Sequence[Sequence[Exact]]) -> list[list[Exact]]:
        parameters = _collect_ring_parameters(right_sides)
        if not parameters <= set(self._ring.parameters):
            self._factorize(parameters.union(self._ring.parameters))
        _Budget().charge(len(self._steps[-1].pivot), len(self._steps) * len(right_sides))
        return [self._solve_column(right_side) for right_side in right_sides]

    def _solve_column(self, right_side: Sequence[Exact]) -> list[Exact]:
        numerators, denominator = self._ring.clear_denominators(right_side)
        x = [value * scale for value, scale in zip(numerators, self._row_scales, strict=True)]
        for index, (pivot, scale, updates) in enumerate(self._steps):
            if scale:
                x[index] = x[index] * scale[0] / scale[1]
            for other, multiplier, divisor in updates:
                x[other] = (x[other] * pivot - multiplier * x[index]) / divisor
        # By Cramer's rule, the determinant times each unknown is a polynomial.
        determinant = self._steps[-1].pivot
        for index in reversed(range(len(x) - 1)):
            total = x[index] * determinant
            for column, value in self._rows[index].items():
                total -= value * x[column]
            x[index] = total / self._steps[index].pivot
        denominator *= determinant
        return [self._ring.divide(numerator, denominator) for numerator in x]

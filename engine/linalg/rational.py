"""Matrices of fractions, on FLINT. Its own types neither equal Fractions nor pickle."""

import math
from functools import cached_property
from itertools import pairwise
from typing import override

import numpy as np
from flint import fmpq, fmpq_mat

from engine.arrays import Array, Mask
from engine.errors import InputError
from engine.linalg.elimination import SparseElimination, SparseRows
from engine.linalg.exact import ExactMatrix, Factorization
from engine.linalg.fields import RATIONALS
from engine.linalg.matrix import MAX_WEIGHT
from engine.numbers import USE_DECIMALS, check_exact_size
from engine.symbolic.rational import convert_to_fractions

MAX_RESULT_BITS = 600_000_000
MAX_SQUARING_STATES = 300
MAX_STEP_OPERATIONS = 20_000_000
_ZERO, _MAX_WEIGHT = fmpq(0), fmpq(int(MAX_WEIGHT))


class RationalMatrix(ExactMatrix[fmpq]):
    """A sparse matrix of Fractions."""

    field = RATIONALS

    @cached_property
    @override
    def estimated_bits(self) -> int:
        denominators = [weight.denominator for weight in self.entries.weights]
        bounds = self.entries.sources.searchsorted(np.arange(self.size + 1)).tolist()
        multiples = (math.lcm(*denominators[start:stop]) for start, stop in pairwise(bounds))
        return sum(multiple.bit_length() for multiple in multiples if multiple > 1)

    @override
    def _to_internal(self, values: Array) -> Array:
        ratios = [value.as_integer_ratio() for value in values.flat]
        converted = [fmpq(p, q) if p else _ZERO for p, q in ratios]
        return np.fromiter(converted, object, values.size).reshape(values.shape)

    @override
    def _from_internal(self, values: Array) -> Array:
        fractions = convert_to_fractions(values.flat)
        return np.fromiter(fractions, object, values.size).reshape(values.shape)

    @override
    def find_invalid_entry(self) -> tuple[int, int] | None:
        if self.is_stochastic and min(weight.numerator for weight in self.entries.weights) > 0:
            return None
        return super().find_invalid_entry()

    @override
    def _find_valid_entries(self) -> Mask:
        return (self._internal_weights >= _ZERO) & (self._internal_weights < _MAX_WEIGHT)

    @override
    def _factorize(self, rows: SparseRows[fmpq]) -> Factorization[fmpq]:
        try:
            return SparseElimination(rows, _solve_dense)
        except InputError as error:
            raise InputError(error.message, fixes=[USE_DECIMALS]) from None

    @override
    def _check_result_size(self, value_count: int) -> None:
        # The fractions may reduce, so only a size far past the limit is refused in advance.
        check_exact_size(self.estimated_bits // 3)
        if value_count * self.estimated_bits > MAX_RESULT_BITS:
            raise InputError(
                f"{value_count:,} exact values of this length exceed the limit of "
                f"{MAX_RESULT_BITS:,} bits in total.",
                fixes=[USE_DECIMALS],
            )

    @override
    def _check_step(self, distribution: Array, step_count: int) -> None:
        check_exact_size(max(value.height_bits() for value in distribution) // 2)
        max_step_count = MAX_STEP_OPERATIONS // (len(self.entries.weights) + self.size)
        if step_count > max_step_count:
            raise InputError(
                f"{step_count:,} exact steps of a chain this large exceed the limit of "
                f"{max_step_count:,}.",
                fixes=[USE_DECIMALS],
            )

    @override
    def advance(self, distribution: Array, step_count: int) -> Array:
        if step_count <= self.size or self.size > MAX_SQUARING_STATES:
            return super().advance(distribution, step_count)
        return self._square_and_multiply(distribution[None, :], step_count).ravel()

    @override
    def compute_power(self, step_count: int) -> Array:
        if self.size > MAX_SQUARING_STATES:
            raise InputError(
                f"{self.size:,} states in an exact power of P exceed the limit of "
                f"{MAX_SQUARING_STATES}.",
                fixes=[USE_DECIMALS],
            )
        return self._square_and_multiply(np.eye(self.size, dtype=int).astype(object), step_count)

    def _square_and_multiply(self, distributions: Array, step_count: int) -> Array:
        result = fmpq_mat(self._to_internal(distributions).tolist())
        square = fmpq_mat(self._to_internal(self.to_array()).tolist())
        while step_count > self.size // len(distributions):
            if step_count & 1:
                result *= square
            step_count >>= 1
            square *= square
            _check_denominator(square)
        for _ in range(step_count):
            result *= square
            _check_denominator(result)
        return self._from_internal(np.array(result.tolist(), object))


def _check_denominator(matrix: fmpq_mat) -> None:
    check_exact_size(int(matrix.numer_denom()[1].bit_length()) // 2)


def _solve_dense(rows: list[list[fmpq | int]], columns: list[list[fmpq]]) -> list[list[fmpq]]:
    matrix, right_sides = fmpq_mat(rows), fmpq_mat(columns).transpose()
    return matrix.solve(right_sides).transpose().tolist()

"""The factorised characteristic and minimal polynomials of an exact matrix, and its powers."""

import math
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from itertools import chain
from typing import NamedTuple, Protocol

import numpy as np
from flint import fmpq_mat, fmpz, fmpz_mat, fmpz_mpoly, fmpz_poly
from numpy.typing import NDArray

from engine.errors import InputError
from engine.limits import check_limit
from engine.symbolic.rational import Exact, PolynomialRing, collect_parameters

MAX_NUMERIC_STATES = 50
MAX_PARAMETRIC_STATES = 12
MAX_POWER_BITS = 20_000
MAX_POWER_TERMS = 30_000
_ONE = Fraction(1)

type Rows = Sequence[Sequence[Exact]]
# The coefficients of the basis functions in the entry at a row and a column.
type CoefficientTable = Callable[[int, int], list[Exact]]


class Factor(NamedTuple):
    """A monic irreducible factor, with its coefficients from the constant term upwards."""

    coefficients: tuple[Exact, ...]
    multiplicity: int
    minimal_multiplicity: int

    @property
    def degree(self) -> int:
        return len(self.coefficients) - 1


class Spectrum(Protocol):
    """What a closed form needs to know about a square matrix M.

    `factors` are sorted by degree, and then with the dominant eigenvalues first.
    """

    factors: list[Factor]
    parameters: tuple[str, ...]

    def solve_coefficients(self, basis_values: Rows, orders: range) -> CoefficientTable:
        """Solve `basis_values[m] · c = (M ** orders[m])[i, j]` for c, in every entry."""


def compute_spectrum(rows: Rows) -> Spectrum:
    """Factorise the characteristic polynomial. Raise `InputError` past the limits on size."""
    parameters = collect_parameters(chain.from_iterable(rows))
    return _ParametricSpectrum(rows, parameters) if parameters else _NumericSpectrum(rows)


def _clear_denominators(values: Iterable[Exact], multiple_of: int = 1) -> tuple[list[int], int]:
    """Return fractions as numerators over one denominator, a multiple of `multiple_of`."""
    ratios = [value.as_integer_ratio() for value in values]  # type: ignore[union-attr]
    scale = math.lcm(multiple_of, *{denominator for _, denominator in ratios})
    return [numerator * (scale // denominator) for numerator, denominator in ratios], scale


def _factorize_monic(polynomial: fmpz_poly, likely_roots: set[int]) -> list[tuple[fmpz_poly, int]]:
    """Return the irreducible factors and multiplicities, dividing out `likely_roots` first."""
    factors = []
    for root in likely_roots:
        if not polynomial(root):
            factor = fmpz_poly([-root, 1])
            polynomial, multiplicity = polynomial // factor, 1
            while not polynomial(root):
                polynomial, multiplicity = polynomial // factor, multiplicity + 1
            factors.append((factor, multiplicity))
    return factors + polynomial.factor()[1]


class _NumericSpectrum:
    """The spectrum of a matrix of fractions, by FLINT's arithmetic on its integer multiple."""

    parameters: tuple[str, ...] = ()

    def __init__(self, rows: Rows) -> None:
        size = len(rows)
        check_limit(size, MAX_NUMERIC_STATES, "states in a closed form")
        entries, self._scale = _clear_denominators(chain.from_iterable(rows))
        bit_count = size * self._scale.bit_length()
        check_limit(bit_count, MAX_POWER_BITS, "bits in the coefficients of a closed form")
        self._matrix = fmpz_mat(size, size, entries)
        # A common row sum is an eigenvalue, and so is the diagonal entry of a state on no cycle.
        likely_roots = {sum(entries[:size]), *entries[:: size + 1]}
        characteristic = self._matrix.charpoly()
        factors = _factorize_monic(characteristic, likely_roots)
        factors.sort(key=lambda item: (item[0].degree(), item[0][0]))
        is_squarefree = all(multiplicity == 1 for _, multiplicity in factors)
        minimal = characteristic if is_squarefree else self._matrix.minpoly()
        self.factors = []
        for factor, multiplicity in factors:
            minimal_multiplicity = multiplicity
            while minimal_multiplicity > 1 and minimal % factor**minimal_multiplicity:
                minimal_multiplicity -= 1
            self.factors.append(Factor(self._unscale(factor), multiplicity, minimal_multiplicity))

    def _unscale(self, factor: fmpz_poly) -> tuple[Fraction, ...]:
        """Return the monic polynomial whose roots are those of `factor`, divided by the scale."""
        degree = factor.degree()
        lower = [Fraction(int(factor[k]), self._scale ** (degree - k)) for k in range(degree)]
        return (*lower, _ONE)

    def solve_coefficients(self, basis_values: Rows, orders: range) -> CoefficientTable:
        size, count = self._matrix.nrows(), len(orders)
        power, left_sides, right_sides = self._matrix**orders.start, list[int](), list[fmpz]()
        for order, values in zip(orders, basis_values, strict=True):
            row, scale = _clear_denominators(values, power_scale := self._scale**order)
            left_sides += row
            multiple = power if scale == power_scale else power * (scale // power_scale)
            right_sides += multiple.entries()
            power *= self._matrix
        inverse, denominator = fmpq_mat(fmpz_mat(count, count, left_sides)).inv().numer_denom()
        numerators = (inverse * fmpz_mat(count, size**2, right_sides)).entries()
        get_fraction = _FractionCache(int(denominator)).__getitem__
        return lambda row, column: [
            *map(get_fraction, map(int, numerators[row * size + column :: size**2]))
        ]


class _FractionCache(dict[int, Fraction]):
    """The fractions over one denominator, by numerator. Most occur in many entries."""

    def __init__(self, denominator: int) -> None:
        self._denominator = denominator

    def __missing__(self, numerator: int) -> Fraction:
        fraction = self[numerator] = Fraction(numerator, self._denominator)
        return fraction


class _ParametricSpectrum:
    """The spectrum of a matrix of rational functions, by powers of its polynomial multiple."""

    def __init__(self, rows: Rows, parameters: tuple[str, ...]) -> None:
        size = len(rows)
        check_limit(size, MAX_PARAMETRIC_STATES, "states in a closed form with parameters")
        # The empty name sorts first and is no parameter, so generator 0 is the eigenvalue.
        self._ring = ring = PolynomialRing(("", *parameters))
        entries, self._scale = ring.clear_denominators(entry for row in rows for entry in row)
        matrix = _to_object_array(entries).reshape(size, size)
        self._powers = [np.identity(size, dtype=object) * _to_object_array([ring.one])]
        for _ in range(size):
            self._powers.append(self._powers[-1] @ matrix)
            if sum(map(len, self._powers[-1].flat)) > MAX_POWER_TERMS:
                raise InputError(f"The closed form exceeds the limit of {MAX_POWER_TERMS:,} terms.")
        self.parameters, self.factors = parameters, sorted(self._factorize(), key=_rank_factor)

    def _factorize(self) -> list[Factor]:
        ring, variable = self._ring, self._ring.context.gen(0)
        # Newton's identities give the coefficients from the traces of the powers.
        traces = [power.trace() for power in self._powers]
        coefficients, polynomial = [ring.one], ring.one
        for order in range(1, len(self._powers)):
            products = (c * traces[order - index] for index, c in enumerate(coefficients))
            coefficients.append(-sum(products, ring.zero) / order)
            polynomial = polynomial * variable + coefficients[-1]
        factors = []
        for factor, multiplicity in polynomial.factor()[1]:
            minimal_multiplicity = multiplicity
            while minimal_multiplicity > 1 and self._is_annihilator(polynomial / factor):
                polynomial /= factor
                minimal_multiplicity -= 1
            scaled = [c * self._scale**power for power, c in enumerate(_split_powers(factor))]
            monic = tuple(ring.divide(coefficient, scaled[-1]) for coefficient in scaled)
            factors.append(Factor(monic, multiplicity, minimal_multiplicity))
        return factors

    def _is_annihilator(self, polynomial: fmpz_mpoly) -> bool:
        coefficients = _to_object_array(_split_powers(polynomial))
        value = np.tensordot(coefficients, np.stack(self._powers[: len(coefficients)]), 1)
        return all(entry.is_zero() for entry in value.flat)

    def solve_coefficients(self, basis_values: Rows, orders: range) -> CoefficientTable:
        ring = self._ring
        scales = [ring.divide(self._scale**order, ring.one) for order in orders]
        inverse = [
            ring.clear_denominators(x / scale for x, scale in zip(row, scales, strict=True))
            for row in _invert(basis_values)
        ]

        def get_coefficients(row: int, column: int) -> list[Exact]:
            entries = _to_object_array([self._powers[order][row, column] for order in orders])
            return [
                ring.divide(_to_object_array(weights) @ entries, denominator)
                for weights, denominator in inverse
            ]

        return get_coefficients


def _rank_factor(factor: Factor) -> tuple[int, bool, Fraction]:
    constant = factor.coefficients[0]
    if not isinstance(constant, Fraction):
        return factor.degree, True, Fraction(constant.term_count)
    return factor.degree, False, constant


def _to_object_array(polynomials: Sequence[fmpz_mpoly]) -> NDArray[np.object_]:
    # np.array would read each polynomial as a sequence of terms.
    return np.fromiter(polynomials, dtype=object, count=len(polynomials))


def _split_powers(polynomial: fmpz_mpoly) -> list[fmpz_mpoly]:
    """Return the coefficients of the powers of generator 0, from the constant term upwards."""
    variable, coefficients = polynomial.context().gen(0), []
    while not polynomial.is_zero():
        polynomial, remainder = divmod(polynomial, variable)
        coefficients.append(remainder)
    return coefficients


def _invert(rows: Rows) -> list[list[Exact]]:
    """Return the inverse of a small regular matrix, by Gauss–Jordan elimination."""
    size = len(rows)
    table = [[*row, *(Fraction(i == j) for j in range(size))] for i, row in enumerate(rows)]
    for column in range(size):
        pivot_row = table.pop(next(i for i in range(column, size) if table[i][column]))
        pivot_row = [entry / pivot_row[column] for entry in pivot_row]
        table = [
            [x - row[column] * y if y else x for x, y in zip(row, pivot_row, strict=True)]
            for row in table
        ]
        table.insert(column, pivot_row)
    return [row[size:] for row in table]

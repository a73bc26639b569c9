"""The number fields in which a matrix is solved."""

import math
from decimal import Decimal
from fractions import Fraction
from numbers import Integral, Real
from random import Random
from typing import Protocol

import numpy as np

from engine.arrays import Array, Floats, Mask
from engine.errors import InputError, quote_text
from engine.numbers import Number, approximate_number, rationalize_float
from engine.symbolic.expression import Formula
lazy from engine.symbolic.evaluation import parse_value
lazy from engine.symbolic.rational import Exact, RationalFunction

type Scalar = Number | RationalFunction


class NumberField(Protocol):
    """The arithmetic of a matrix and of the results that are computed from it."""

    @property
    def name(self) -> str: ...

    @property
    def is_exact(self) -> bool: ...

    @property
    def zero(self) -> float | Fraction: ...

    @property
    def one(self) -> float | Fraction: ...

    def convert(self, value: object) -> Scalar:
        """Convert a number, a formula or the text of either into this field."""

    def create_array(self, values: object) -> Array:
        """Apply `convert` to each entry of an array or of nested sequences."""

    def full(self, shape: int | tuple[int, ...], value: int) -> Array:
        """Return a new array that is filled with `value`."""

    def are_equal(self, first: Array, second: Array) -> bool:
        """Compare two arrays, up to rounding errors."""

    def find_zeros(self, differences: Array, scale: Array | float = 1.0) -> Mask:
        """Mark the `differences` that are 0, up to the rounding of sums as large as `scale`."""

    def approximate(self, values: Array) -> Floats:
        """Return `values` as floats, with NaN for each formula."""

    def to_fractions(self, values: Array) -> list[Fraction]:
        """Return fractions that satisfy the same rational identities as `values`."""

    def from_exact(self, value: Exact) -> Scalar:
        """Round a fraction as this field's results are rounded. A formula stays as it is."""


class _Floats:
    """Double precision. A result beyond its range is an array of Decimals."""

    name = "float"
    is_exact = False
    zero = 0.0
    one = 1.0

    def __reduce__(self) -> str:
        return "FLOATS"

    def convert(self, value: object) -> float:
        try:
            return float(value if isinstance(value, float | int) else RATIONALS.convert(value))
        except OverflowError:
            raise InputError("Expected a number within the range of floats, ±1.8e308.") from None

    def create_array(self, values: object) -> Array:
        if isinstance(values, np.ndarray) and values.dtype.kind in "biuf":
            return values.astype(float)
        array = np.asarray(values, object)
        return np.fromiter(map(self.convert, array.flat), float, array.size).reshape(array.shape)

    def full(self, shape: int | tuple[int, ...], value: int) -> Array:
        return _fill_array(shape, value, float)

    def are_equal(self, first: Array, second: Array) -> bool:
        return bool(np.allclose(first, second, rtol=1e-11, atol=1e-300))

    def find_zeros(self, differences: Array, scale: Array | float = 1.0) -> Mask:
        return np.abs(differences) <= 1e-14 * scale

    def approximate(self, values: Array) -> Floats:
        return values.astype(float, copy=False)

    def to_fractions(self, values: Array) -> list[Fraction]:
        """Read each float as a simple fraction if it is that close, or else to 15 digits."""
        numbers: list[float] = values.tolist()
        fractions = {}
        for number in set(numbers):
            simple = Fraction(number).limit_denominator(10**6)
            is_simple = math.isclose(simple, number, rel_tol=1e-15)
            fractions[number] = simple if is_simple else Fraction(f"{number:.15g}")
        return [fractions[number] for number in numbers]

    def from_exact(self, value: Exact) -> Scalar:
        return approximate_number(value) if isinstance(value, Fraction) else value


class _RationalFunctions:
    """Quotients of polynomials in the free parameters. A constant is a Fraction."""

    name = "symbolic"
    is_exact = True
    zero = Fraction(0)
    one = Fraction(1)

    def __reduce__(self) -> str:
        return "RATIONAL_FUNCTIONS"

    def convert(self, value: object) -> Fraction | RationalFunction:
        if type(value) is Fraction:
            return value
        if isinstance(value, Integral):
            return Fraction(int(value))
        if isinstance(value, Real | Decimal) and math.isfinite(value):
            return rationalize_float(float(value))
        if isinstance(value, str):
            return parse_value(value)
        if isinstance(value, RationalFunction):
            return value
        raise InputError(f"Expected a finite number or a formula; got {quote_text(repr(value))}.")

    def create_array(self, values: object) -> Array:
        array = np.array(values, object)
        if set(map(type, array.flat)) == {Fraction}:
            return array
        return np.fromiter(map(self.convert, array.flat), object, array.size).reshape(array.shape)

    def full(self, shape: int | tuple[int, ...], value: int) -> Array:
        return _fill_array(shape, Fraction(value) if value else self.zero, object)

    def are_equal(self, first: Array, second: Array) -> bool:
        return bool((first == second).all())

    def find_zeros(self, differences: Array, scale: Array | float = 1.0) -> Mask:
        return ~differences.astype(bool)

    def approximate(self, values: Array) -> Floats:
        numbers = [float(value) if isinstance(value, Real) else math.nan for value in values.flat]
        return np.reshape(numbers, values.shape)

    def to_fractions(self, values: Array) -> list[Fraction]:
        """Evaluate each formula at one pseudorandom point (the Schwartz–Zippel lemma)."""
        fractions = []
        for value in values:
            names = () if type(value) is Fraction else value.parameters
            point = {name: Fraction(Random(name).getrandbits(60), 2**61) for name in names}
            fractions.append(value.substitute(point) if point else value)
        return fractions

    def from_exact(self, value: Exact) -> Scalar:
        return value


class _Rationals(_RationalFunctions):
    """Fractions: the rational functions of no parameter."""

    name = "rational"

    def __reduce__(self) -> str:
        return "RATIONALS"

    def convert(self, value: object) -> Fraction:
        converted = super().convert(value)
        if not isinstance(converted, Fraction):
            names = ", ".join(converted.parameters)
            raise InputError(
                f"Expected a number; got {quote_text(str(value))}. Give a value to {names}."
            )
        return converted


FLOATS = _Floats()
RATIONALS = _Rationals()
RATIONAL_FUNCTIONS = _RationalFunctions()


def _fill_array(shape: int | tuple[int, ...], value: int | Fraction, dtype: type) -> Array:
    """`numpy.full` without its conversions, which dominate in a small chain."""
    array: Array = np.empty(shape, dtype)
    array.fill(value)
    return array


def fill_like(size: int, value: int, like: Array) -> Array:
    """Return a vector of `value` that can hold the floats, Decimals or exact values of `like`."""
    if like.dtype != object:
        return FLOATS.full(size, value)
    is_decimal = like.size and type(like.flat[0]) is Decimal
    return np.full(size, Decimal(value) if is_decimal else Fraction(value), object)


def get_field(values: Array) -> NumberField:
    """Return the smallest field that contains `values`. Integer arrays count as floats."""
    if values.dtype != object:
        return FLOATS
    types = set(map(type, values.flat))
    if types <= {Fraction, int} or all(issubclass(kind, Fraction | Integral) for kind in types):
        return RATIONALS
    return RATIONAL_FUNCTIONS if any(issubclass(kind, Formula) for kind in types) else FLOATS

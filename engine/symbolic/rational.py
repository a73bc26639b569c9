"""Rational functions of parameters, on FLINT's multivariate polynomials."""

import math
import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cache, cached_property
from numbers import Rational
from typing import Self, overload

from flint import fmpq, fmpz, fmpz_mpoly, fmpz_mpoly_ctx, fmpz_poly

from engine.symbolic.expression import Expression, Formula
from engine.symbolic.textbook import build_quotient

type Exact = Fraction | RationalFunction
type _Terms = dict[tuple[int, ...], int]
type _Operation = Callable[[PolynomialRing, fmpz_mpoly, fmpz_mpoly, fmpz_mpoly, fmpz_mpoly], Exact]

_ZERO = Fraction(0)
_create_reduced_fraction: Callable[[int, int], Fraction] = Fraction._from_coprime_ints  # type: ignore[attr-defined]


class PolynomialRing:
    """The polynomials with integer coefficients in some parameters.

    Elimination is fastest on these, without a reduction at each step.
    """

    def __init__(self, parameters: Iterable[str]) -> None:
        self.parameters = tuple(sorted(set(parameters)))
        # FLINT accepts only ASCII names.
        names = tuple(f"x{name.encode().hex()}" for name in self.parameters)
        self.context = fmpz_mpoly_ctx.get(names, "deglex")
        self.zero = self.context.constant(0)
        self.one = self.context.constant(1)

    def split(self, value: Exact | int) -> tuple[fmpz_mpoly, fmpz_mpoly]:
        """Return the numerator and the denominator of `value` in this ring."""
        if not isinstance(value, RationalFunction):
            constant = self.context.constant
            return constant(int(value.numerator)), constant(int(value.denominator))
        if value.ring.context is self.context:
            return value.numerator, value.denominator
        return (
            value.numerator.project_to_context(self.context),
            value.denominator.project_to_context(self.context),
        )

    def divide(self, numerator: fmpz_mpoly, denominator: fmpz_mpoly) -> Exact:
        """Return the reduced quotient, which is a `Fraction` if it is constant."""
        if denominator.is_zero():
            raise ZeroDivisionError("division of a polynomial by zero")
        divisor = numerator.gcd(denominator)
        if not divisor.is_one():
            numerator, denominator = numerator / divisor, denominator / divisor
        return self.divide_coprime(numerator, denominator)

    def divide_coprime(self, numerator: fmpz_mpoly, denominator: fmpz_mpoly) -> Exact:
        """Return the quotient of polynomials that have no common factor."""
        if numerator.is_zero():
            return Fraction(0)
        leading_coefficient = denominator.leading_coefficient()
        if numerator.is_constant() and denominator.is_constant():
            return Fraction(int(numerator.leading_coefficient()), int(leading_coefficient))
        if leading_coefficient < 0:
            numerator, denominator = -numerator, -denominator
        return RationalFunction(self, numerator, denominator)

    def clear_denominators(
        self, values: Iterable[Exact | int]
    ) -> tuple[list[fmpz_mpoly], fmpz_mpoly]:
        """Return the numerators of `values` over their least common denominator, and that."""
        pairs = [self.split(value) for value in values]
        multiple = self.one
        for _, denominator in pairs:
            if not denominator.is_one():
                multiple *= denominator / multiple.gcd(denominator)
        return [numerator * (multiple / denominator) for numerator, denominator in pairs], multiple


@cache
def _get_ring(parameters: tuple[str, ...]) -> PolynomialRing:
    return PolynomialRing(parameters)


def _add(ring: PolynomialRing, a: fmpz_mpoly, b: fmpz_mpoly, c: fmpz_mpoly, d: fmpz_mpoly) -> Exact:
    """Return a/b + c/d by Henrici's method, which takes only small greatest common divisors."""
    shared = b.gcd(d)
    if shared.is_one():
        return ring.divide_coprime(a * d + c * b, b * d)
    b = b / shared
    numerator = a * (d / shared) + c * b
    divisor = numerator.gcd(shared)
    return ring.divide_coprime(numerator / divisor, b * (d / divisor))


def _multiply(
    ring: PolynomialRing, a: fmpz_mpoly, b: fmpz_mpoly, c: fmpz_mpoly, d: fmpz_mpoly
) -> Exact:
    """Return a/b · c/d."""
    if b.is_zero() or d.is_zero():
        raise ZeroDivisionError("division of a rational function by zero")
    first, second = a.gcd(d), c.gcd(b)
    return ring.divide_coprime((a / first) * (c / second), (b / second) * (d / first))


class RationalFunction(Formula):
    """A reduced quotient of polynomials in parameters, which is never constant.

    Arithmetic mixes with `int` and `Fraction`, and a constant result is a `Fraction`.

    Examples
    --------
    >>> p = RationalFunction.from_parameter("p")
    >>> ruin = p**2 / (p**2 + (1 - p) ** 2)
    >>> print(ruin)
    p**2/(2*p**2 - 2*p + 1)
    >>> ruin.substitute({"p": Fraction(2, 5)})
    Fraction(4, 13)
    """

    def __init__(
        self, ring: PolynomialRing, numerator: fmpz_mpoly, denominator: fmpz_mpoly
    ) -> None:
        self.ring = ring
        self.numerator = numerator
        self.denominator = denominator

    @classmethod
    def from_parameter(cls, name: str) -> Self:
        """Return the function that is the parameter `name` itself."""
        ring = _get_ring((name,))
        return cls(ring, ring.context.gen(0), ring.one)

    @cached_property
    def _degrees(self) -> list[int]:
        pairs = zip(self.numerator.degrees(), self.denominator.degrees(), strict=True)
        return [int(max(pair)) for pair in pairs]

    @cached_property
    def parameters(self) -> tuple[str, ...]:
        """The sorted names of the parameters on which the function depends."""
        pairs = zip(self.ring.parameters, self._degrees, strict=True)
        return tuple(name for name, degree in pairs if degree > 0)

    @property
    def degree(self) -> int:
        """The greater total degree of the numerator and the denominator."""
        return int(max(self.numerator.total_degree(), self.denominator.total_degree()))

    @property
    def term_count(self) -> int:
        """The greater number of terms of the numerator and the denominator."""
        return max(len(self.numerator), len(self.denominator))

    @property
    def coefficient_bits(self) -> int:
        """The bit length of the largest coefficient."""
        return max(x.bit_length() for x in self.numerator.coeffs() + self.denominator.coeffs())

    @cached_property
    def _expression(self) -> Expression:
        return build_quotient(self.numerator, self.denominator, self.ring.parameters)

    def to_expression(self) -> Expression:
        return self._expression

    def _combine(self, other: object, operation: _Operation) -> Exact:
        ring = self.ring
        if isinstance(other, RationalFunction):
            if other.ring.context is not ring.context:
                ring = _get_ring(tuple(sorted({*ring.parameters, *other.ring.parameters})))
        elif not isinstance(other, int | Fraction):
            if not isinstance(other, Rational):
                return NotImplemented  # type: ignore[no-any-return]
            other = Fraction(other)
        return operation(ring, *ring.split(self), *ring.split(other))

    def __add__(self, other: Exact | int) -> Exact:
        return self._combine(other, _add)

    def __sub__(self, other: Exact | int) -> Exact:
        return self._combine(other, lambda ring, a, b, c, d: _add(ring, a, b, -c, d))

    def __rsub__(self, other: Exact | int) -> Exact:
        return self._combine(other, lambda ring, a, b, c, d: _add(ring, -a, b, c, d))

    def __mul__(self, other: Exact | int) -> Exact:
        return self._combine(other, _multiply)

    def __truediv__(self, other: Exact | int) -> Exact:
        return self._combine(other, lambda ring, a, b, c, d: _multiply(ring, a, b, d, c))

    def __rtruediv__(self, other: Exact | int) -> Exact:
        return self._combine(other, lambda ring, a, b, c, d: _multiply(ring, b, a, c, d))

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> RationalFunction:
        return RationalFunction(self.ring, -self.numerator, self.denominator)

    def __pow__(self, exponent: int) -> Exact:
        count = abs(operator.index(exponent))
        powers = self.numerator**count, self.denominator**count
        return self.ring.divide_coprime(*(powers if exponent >= 0 else powers[::-1]))

    def _export_terms(self) -> tuple[tuple[str, ...], _Terms, _Terms]:
        numerator, denominator = (
            {tuple(map(int, exponents)): int(value) for exponents, value in polynomial.terms()}
            for polynomial in _get_ring(self.parameters).split(self)
        )
        return self.parameters, numerator, denominator

    def __reduce__(self) -> tuple[object, ...]:
        return _import_terms, self._export_terms()

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, RationalFunction):
            return NotImplemented
        ring = self.ring
        return self.parameters == other.parameters and ring.split(self) == ring.split(other)

    @cached_property
    def _hash(self) -> int:
        coefficients = self.numerator.coeffs() + self.denominator.coeffs()
        return hash((self.parameters, self.degree, *coefficients))

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _homogeneous_parts(self) -> list[fmpz_mpoly]:
        """Both polynomials with each parameter written x/y, cleared of the powers of y."""
        context = fmpz_mpoly_ctx.get(("x", 2 * len(self._degrees)))
        return [
            context.from_dict(
                {
                    (*powers, *map(operator.sub, self._degrees, powers, strict=True)): coefficient
                    for powers, coefficient in polynomial.terms()
                }
            )
            for polynomial in (self.numerator, self.denominator)
        ]

    def substitute(self, values: Mapping[str, Exact | int]) -> Exact:
        """Replace some or all parameters, exactly. Raise `ZeroDivisionError` at a pole."""
        if values.keys().isdisjoint(self.parameters):
            return self
        arguments = [
            values.get(name, self.from_parameter(name)) if degree else 0
            for name, degree in zip(self.ring.parameters, self._degrees, strict=True)
        ]
        ring = _get_ring(collect_parameters(arguments) or self.parameters)
        numerators, denominators = zip(*map(ring.split, arguments), strict=True)
        numerator, denominator = (
            part.compose(*numerators, *denominators) for part in self._homogeneous_parts
        )
        return ring.divide(numerator, denominator)

    def to_univariate(self) -> tuple[fmpz_poly, fmpz_poly]:
        """Return the numerator and the denominator of a function of one parameter."""
        parameters, *parts = self._export_terms()
        if len(parameters) > 1:
            raise ValueError(f"expected a function of one parameter; got {parameters}.")
        numerator, denominator = (
            fmpz_poly([terms.get((power,), 0) for power in range(self.degree + 1)])
            for terms in parts
        )
        return numerator, denominator

    def evaluate_many(self, name: str, points: Sequence[Fraction]) -> list[float]:
        """Evaluate a function of `name` alone in rationals, and round. A pole gives nan."""
        if self.parameters != (name,):
            raise ValueError(f"expected a function of {name} alone; got {self.parameters}.")
        numerator, denominator = self.to_univariate()
        results = []
        for point in points:
            argument = fmpq(*point.as_integer_ratio())
            try:
                quotient = numerator(argument) / denominator(argument)
                results.append(int(quotient.p) / int(quotient.q))
            except ZeroDivisionError, OverflowError:
                results.append(math.nan)
        return results

    def differentiate(self, name: str) -> Exact:
        """Return the partial derivative with respect to the parameter `name`."""
        if name not in self.parameters:
            return Fraction(0)
        index = self.ring.parameters.index(name)
        top, bottom = self.numerator, self.denominator
        return self.ring.divide(
            top.derivative(index) * bottom - top * bottom.derivative(index), bottom**2
        )


def _import_terms(parameters: tuple[str, ...], numerator: _Terms, denominator: _Terms) -> Exact:
    ring = _get_ring(parameters)
    return RationalFunction(ring, *map(ring.context.from_dict, (numerator, denominator)))


@overload
def substitute(value: Exact, values: Mapping[str, Exact | int]) -> Exact: ...
@overload
def substitute[T](value: T, values: Mapping[str, Exact | int]) -> T | Exact: ...
def substitute(value: object, values: Mapping[str, Exact | int]) -> object:
    """Replace parameters in `value` if it is a rational function; return a number as it is."""
    return value.substitute(values) if isinstance(value, RationalFunction) else value


def convert_to_fractions(values: Iterable[fmpq]) -> list[Fraction]:
    """Convert without the gcd that FLINT has computed, which the public constructor repeats.

    Consecutive equal denominators are converted and stored once.
    """
    fractions, previous, denominator = [], fmpz(1), 1
    for value in values:
        if not value:
            fractions.append(_ZERO)
            continue
        if (current := value.q) != previous:
            previous, denominator = current, int(current)
        fractions.append(_create_reduced_fraction(int(value.p), denominator))
    return fractions


def list_powers(base: Exact, count: int) -> list[Exact]:
    """Return `base` to the powers from 0 to `count` − 1."""
    if type(base) is not Fraction:
        return [base**exponent for exponent in range(count)]
    numerator, denominator = base.as_integer_ratio()
    return [_create_reduced_fraction(numerator**k, denominator**k) for k in range(count)]


def collect_parameters(values: Iterable[object]) -> tuple[str, ...]:
    """Return the sorted names of the parameters of the rational functions among `values`."""
    functions = [value for value in values if type(value) is RationalFunction]
    return tuple(sorted({name for function in functions for name in function.parameters}))

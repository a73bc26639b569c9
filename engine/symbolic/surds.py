"""The roots of quadratics, which have the form a ± b√k."""

from fractions import Fraction
from typing import NamedTuple, Self

from flint import fmpz

from engine.symbolic.expression import (
    ONE,
    Call,
    Expression,
    Quotient,
    build_multiple,
    build_sum,
    to_expression,
)
from engine.symbolic.rational import Exact, PolynomialRing, RationalFunction, collect_parameters

# Square factors of an integer are sought among the primes of about this many bits.
_TRIAL_DIVISION_BITS = 20


class Surd(NamedTuple):
    """The number `rational + coefficient·√radicand`, with a square-free radicand."""

    rational: Exact
    coefficient: Exact
    radicand: Exact

    @classmethod
    def from_square(cls, square: Exact) -> Self:
        """Return the square root of `square`. A negative sign stays in the radicand."""
        if isinstance(square, RationalFunction):
            ring = square.ring
            content, factors = (square.numerator * square.denominator).factor_squarefree()
            outside = ring.context.constant(_extract_square(int(content)))
            for factor, exponent in factors:
                outside *= factor ** (exponent // 2)
            coefficient = ring.divide(outside, square.denominator)
        else:
            product = square.numerator * square.denominator
            coefficient = Fraction(_extract_square(product), square.denominator)
        return cls(Fraction(0), coefficient, square / coefficient**2)

    @classmethod
    def from_quadratic(cls, constant: Exact, linear: Exact) -> Self:
        """Return a root of the irreducible x² + linear·x + constant."""
        return cls.from_square(linear**2 / 4 - constant)._replace(rational=-linear / 2)

    def conjugate(self) -> Self:
        """Return the other root of the same quadratic."""
        return self._replace(coefficient=-self.coefficient)

    def build_radical(self) -> Expression:
        """Return the tree of √radicand."""
        return ONE if self.radicand == 1 else Call("sqrt", (to_expression(self.radicand),))

    def to_expression(self, radical: Expression | None = None) -> Expression:
        """Return the tree over one denominator, as in (1+√5)/2. `radical` replaces the root."""
        radical = radical or self.build_radical()
        if not self.rational:
            return build_multiple(self.coefficient, radical)
        ring = PolynomialRing(collect_parameters(self))
        numerators, common = ring.clear_denominators([self.rational, self.coefficient])
        rational, coefficient, denominator = (
            ring.divide(polynomial, ring.one) for polynomial in (*numerators, common)
        )
        total = build_sum([to_expression(rational), build_multiple(coefficient, radical)])
        return total if denominator == 1 else Quotient(total, to_expression(denominator))


def _extract_square(integer: int) -> int:
    """Return a large integer whose square divides `integer`; the largest, for usual sizes."""
    root = 1
    for factor, exponent in fmpz(abs(integer)).factor_smooth(_TRIAL_DIVISION_BITS):
        power = factor**exponent
        root *= int(power.isqrt() if power.is_square() else factor ** (exponent // 2))
    return root

"""Real roots and signs of rational functions of one parameter."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple, cast

from flint import acb, fmpz_poly

from engine.symbolic.expression import Expression, to_expression
from engine.symbolic.rational import Exact, RationalFunction
from engine.symbolic.surds import Surd


class Root(NamedTuple):
    """A real root of the irreducible `polynomial`.

    `exact` is given for a rational root, and `expression` up to degree 2.
    """

    value: float
    expression: Expression | None
    exact: Fraction | None
    polynomial: Exact


class SignInterval(NamedTuple):
    """An interval on which a function has one sign. `high` is None for infinity."""

    low: Root
    high: Root | None
    sign: int


def find_sign_intervals(
    function: Exact, low: Fraction | int = 0, high: Fraction | int | None = None
) -> list[SignInterval]:
    """Split the interval from `low` to `high` at the points where `function` changes sign.

    Examples
    --------
    >>> from engine.symbolic.expression import format_text
    >>> x = RationalFunction.from_parameter("x")
    >>> below, above = find_sign_intervals(x**2 - 2 * x - 4)
    >>> below.sign, format_text(above.low.expression), above.sign
    (-1, '1+√5', 1)
    """
    changes, final_sign = _find_sign_changes(function)
    starts = [_create_boundary(low), *(root for root in changes if _is_between(root, low, high))]
    ends = [*starts[1:], None if high is None else _create_boundary(high)]
    first_sign = final_sign * (-1) ** sum(_is_between(root, low, None) for root in changes)
    return [
        SignInterval(start, end, -first_sign if index % 2 else first_sign)
        for index, (start, end) in enumerate(zip(starts, ends, strict=True))
    ]


def approximate_roots(polynomial: fmpz_poly) -> list[complex]:
    """Return the distinct complex roots. A real root has an imaginary part of exactly 0."""
    # The type stubs omit the multiplicity that comes with each root.
    return [complex(root) for root, _ in cast("list[tuple[acb, int]]", polynomial.complex_roots())]


def _create_boundary(value: Fraction | int) -> Root:
    return Root(float(value), to_expression(value), Fraction(value), Fraction(0))


def _is_between(root: Root, low: Fraction | int, high: Fraction | int | None) -> bool:
    value = root.value if root.exact is None else root.exact
    return low < value and (high is None or value < high)


def _find_sign_changes(function: Exact) -> tuple[list[Root], int]:
    """Return the zeros and poles of odd order, and the sign beyond the last of them."""
    if not isinstance(function, RationalFunction):
        return [], (function > 0) - (function < 0)
    numerator, denominator = function.to_univariate()
    product = numerator * denominator
    final_sign = 1 if product.leading_coefficient() > 0 else -1
    return _find_odd_roots(product, function), final_sign


def _find_odd_roots(polynomial: fmpz_poly, function: RationalFunction) -> list[Root]:
    variable = RationalFunction.from_parameter(function.parameters[0])
    roots = (
        root
        for factor, multiplicity in polynomial.factor()[1]
        if multiplicity % 2
        for root in _solve_irreducible(factor, variable)
    )
    return sorted(roots, key=lambda root: root.value)


def _solve_irreducible(factor: fmpz_poly, variable: RationalFunction) -> Iterator[Root]:
    coefficients = [int(coefficient) for coefficient in factor.coeffs()]
    polynomial = sum((c * variable**power for power, c in enumerate(coefficients)), Fraction(0))
    monic = [Fraction(coefficient, coefficients[-1]) for coefficient in coefficients]
    if factor.degree() == 1:
        yield _create_boundary(-monic[0])._replace(polynomial=polynomial)
        return
    values = sorted(root.real for root in approximate_roots(factor) if not root.imag)
    expressions: list[Expression | None] = [None] * len(values)
    if factor.degree() == 2 and values:
        larger = Surd.from_quadratic(monic[0], monic[1])
        expressions = [larger.conjugate().to_expression(), larger.to_expression()]
    for value, expression in zip(values, expressions, strict=True):
        yield Root(value, expression, None, polynomial)

"""The real functions of `n` or `t` that each eigenvalue contributes to a closed form."""

import cmath
import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from engine.symbolic.expression import (
    ONE,
    Call,
    Expression,
    Negation,
    Power,
    Sum,
    Symbol,
    build_multiple,
    build_power,
    build_product,
    to_expression,
)
from engine.symbolic.numerical_roots import compute_power_sums, list_upper_roots
from engine.symbolic.rational import Exact, RationalFunction, list_powers
from engine.symbolic.spectrum import Factor
from engine.symbolic.surds import Surd

# The angles, as multiples of π, whose squared cosine is rational.
_ACUTE_ANGLES: dict[Exact, Fraction] = {
    Fraction(0): Fraction(1, 2),
    Fraction(1, 4): Fraction(1, 3),
    Fraction(1, 2): Fraction(1, 4),
    Fraction(3, 4): Fraction(1, 6),
}


class BasisFunction(NamedTuple):
    """A function with its values at n = 0, 1, 2…, or its successive derivatives at t = 0."""

    expression: Expression
    values: Sequence[Exact] | Sequence[float]


def has_complex_roots(root: Surd) -> bool:
    """Whether the radicand is negative for all positive values of the parameters."""
    radicand = root.radicand
    if isinstance(radicand, RationalFunction):
        return max(radicand.numerator.coeffs()) < 0
    return radicand < 0


def build_basis(factor: Factor, variable: str, value_count: int) -> Iterator[BasisFunction]:
    """Yield the functions of `variable` that a factor contributes, in floats past degree 2."""
    if factor.degree == 1:
        root = -factor.coefficients[0]
        functions = [BasisFunction(_build_mode(root, variable), list_powers(root, value_count))]
    elif factor.degree == 2:
        surd = Surd.from_quadratic(*factor.coefficients[:2])
        functions = _build_pair(surd, variable, value_count)
    else:
        functions = [*_build_numerical_modes(factor, variable, value_count)]
    yield from functions
    for exponent in range(1, factor.minimal_multiplicity):
        monomial = build_power(Symbol(variable), exponent)
        for expression, values in functions:
            scaled = _multiply_by_monomial(values, variable, exponent)
            yield BasisFunction(build_product([monomial, expression]), scaled)


def list_power_sum_values(factor: Factor, variable: str, value_count: int) -> list[list[Exact]]:
    """Return the values of a rational basis that spans the same functions as `build_basis`."""
    sums = compute_power_sums(factor, value_count + factor.degree)
    return [
        _multiply_by_monomial(sums[shift : shift + value_count], variable, exponent)
        for exponent in range(factor.minimal_multiplicity)
        for shift in range(factor.degree)
    ]


def _multiply_by_monomial(values: Sequence[Any], variable: str, exponent: int) -> list[Any]:
    """Return the values or the derivatives of a function times `variable` ** `exponent`."""
    if not exponent:
        return list(values)
    if variable == "n":
        return [order**exponent * value for order, value in enumerate(values)]
    shifted = [*[Fraction(0)] * exponent, *values[:-exponent]]
    return [math.perm(order, exponent) * value for order, value in enumerate(shifted)]


def _build_numerical_modes(
    factor: Factor, variable: str, value_count: int
) -> Iterator[BasisFunction]:
    for root in list_upper_roots(factor):
        powers = [root**order for order in range(value_count)]
        real_parts = [power.real for power in powers]
        if not root.imag:
            yield BasisFunction(_build_mode(root.real, variable), real_parts)
            continue
        base, frequency = cmath.polar(root) if variable == "n" else (root.real, root.imag)
        envelope = _build_mode(base, variable)
        angle = build_product([to_expression(frequency), Symbol(variable)])
        for function, values in ("cos", real_parts), ("sin", [power.imag for power in powers]):
            yield BasisFunction(build_product([envelope, Call(function, (angle,))]), values)


def _build_mode(root: Exact | float | Surd, variable: str) -> Expression:
    """Return the tree of rootⁿ or of exp(root·t)."""
    tree = root.to_expression() if isinstance(root, Surd) else to_expression(root)
    if variable == "n":
        return ONE if tree == ONE else Power(tree, Symbol("n"))
    if isinstance(root, Surd):
        return Call("exp", (build_product([tree, Symbol("t")]),))
    return Call("exp", (build_multiple(root, Symbol("t")),)) if root else ONE


def _build_pair(root: Surd, variable: str, value_count: int) -> list[BasisFunction]:
    """Combine the modes of two conjugate roots so that all their values are rational."""
    u, w, k = root
    # root ** m = rational_parts[m] + radical_parts[m]·√k.
    rational_parts: list[Exact] = [Fraction(1)]
    radical_parts: list[Exact] = [Fraction(0)]
    while len(rational_parts) < value_count:
        a, c = rational_parts[-1], radical_parts[-1]
        rational_parts.append(a * u + c * w * k)
        radical_parts.append(a * w + c * u)
    if not has_complex_roots(root):
        first, second = _build_mode(root, variable), _build_mode(root.conjugate(), variable)
        difference = build_product([root.build_radical(), Sum((first, Negation(second)))])
        return [
            BasisFunction(Sum((first, second)), [2 * a for a in rational_parts]),
            BasisFunction(difference, [2 * k * c for c in radical_parts]),
        ]
    imaginary_part = Surd(Fraction(0), w, -k)
    radical = imaginary_part.build_radical()
    if variable == "n":
        squared_modulus = u**2 - k * w**2
        envelope = _build_mode(Surd.from_square(squared_modulus), "n")
        angle = _build_angle(u, imaginary_part, squared_modulus)
    else:
        envelope = _build_mode(u, "t")
        angle = build_multiple(w, build_product([radical, Symbol("t")]))
    return [
        BasisFunction(build_product([envelope, Call("cos", (angle,))]), rational_parts),
        BasisFunction(
            build_product([radical, envelope, Call("sin", (angle,))]),
            [-k * c for c in radical_parts],
        ),
    ]


def _build_angle(real_part: Exact, imaginary_part: Surd, squared_modulus: Exact) -> Expression:
    """Return the tree of n times the argument of a complex number."""
    acute = _ACUTE_ANGLES.get(real_part**2 / squared_modulus)
    if acute and isinstance(real_part, Fraction) and isinstance(squared_modulus, Fraction):
        multiple = acute if real_part > 0 else 1 - acute
        return build_multiple(multiple, build_product([Symbol("n"), Symbol("pi")]))
    argument = Call("atan2", (imaginary_part.to_expression(), to_expression(real_part)))
    return build_product([Symbol("n"), argument])

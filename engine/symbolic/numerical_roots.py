"""The terms of a closed form for an irreducible factor of degree above 2.

The sums Σ r^(m+j) over the factor's roots r are rational, so an entry's coefficients c[j] in them
are exact. The root r then has the weight Σ c[j]·r^j, and only that weight is rounded.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from typing import cast

from flint import acb, acb_poly, ctx, fmpq, fmpq_poly

from engine.symbolic.rational import Exact
from engine.symbolic.spectrum import Factor

_INITIAL_PRECISION = 128
_FLOAT_PRECISION = 53


def _to_polynomial(coefficients: Sequence[Exact]) -> fmpq_poly:
    fractions = cast("Sequence[Fraction]", coefficients)
    return fmpq_poly([fmpq(*fraction.as_integer_ratio()) for fraction in fractions])


@lru_cache(maxsize=32)
def _enclose_roots(factor: Factor, precision: int) -> list[acb]:
    with ctx.workprec(precision):
        polynomial = _to_polynomial(factor.coefficients).numer()
        # The type stubs omit the multiplicity that comes with each root.
        roots = cast("list[tuple[acb, int]]", polynomial.complex_roots())
    upper_roots = (root for root, _ in roots if complex(root).imag >= 0)
    return sorted(upper_roots, key=lambda root: (-complex(root).real, complex(root).imag))


def list_upper_roots(factor: Factor) -> list[complex]:
    """Return the real roots and one root of each conjugate pair, by falling real part."""
    return [*map(complex, _enclose_roots(factor, _INITIAL_PRECISION))]


def compute_power_sums(factor: Factor, count: int) -> list[Exact]:
    """Return Σ r^m over the roots r for each m below `count`, by Newton's identities."""
    descending = factor.coefficients[::-1]
    sums: list[Exact] = [Fraction(factor.degree)]
    for order in range(1, count):
        terms = (
            descending[lag] * (order if lag == order else sums[order - lag])
            for lag in range(1, min(order, factor.degree) + 1)
        )
        sums.append(-sum(terms, Fraction(0)))
    return sums


def compute_root_weights(factor: Factor, coefficients: Sequence[Exact]) -> list[float]:
    """Convert coefficients of power sums to one for each real root, and two for each pair.

    Those of a pair multiply the real and the imaginary part of the upper root's term.
    """
    polynomial, precision = _to_polynomial(coefficients), _INITIAL_PRECISION
    while True:
        roots = _enclose_roots(factor, precision)
        with ctx.workprec(precision):
            weights = [*map(acb_poly(polynomial), roots)]
        if all(weight.rel_accuracy_bits() >= _FLOAT_PRECISION for weight in weights):
            break
        precision *= 2
    result = []
    for root, weight in zip(roots, weights, strict=True):
        real, imaginary = (0.0 if 0 in x else float(x) for x in (weight.real, weight.imag))
        result += [2 * real, -2 * imaginary] if complex(root).imag else [real]
    return result

"""The form in which a textbook prints a quotient of polynomials."""

from collections.abc import Sequence

from flint import fmpz_mpoly

from engine.symbolic.expression import (
    ONE,
    Expression,
    Negation,
    Quotient,
    Symbol,
    build_power,
    build_product,
    build_sum,
    get_children,
    to_expression,
)

# A longer polynomial is illegible in any form, and slow to factorise.
MAX_FACTORIZED_TERMS = 300

type _Factors = list[tuple[fmpz_mpoly, int]]


def build_quotient(
    numerator: fmpz_mpoly, denominator: fmpz_mpoly, names: Sequence[str]
) -> Expression:
    """Return the tree of a reduced quotient, whose generators are called `names`.

    Each factor is signed to be positive for small parameters, as `1−p` is. A minus sign goes into
    a difference in the numerator, or else in front.
    """
    is_negative = _is_negative(numerator) != _is_negative(denominator)
    top = _choose_factors(_orient(numerator), names)
    bottom = _choose_factors(_orient(denominator), names)
    # λ − μ has no natural sign, as 1 − p has.
    has_signless_divisor = denominator.term_content().is_constant() and not denominator(
        *[0] * len(names)
    )
    if is_negative and (_absorb_sign(top) or (has_signless_divisor and _absorb_sign(bottom))):
        is_negative = False
    tree, divisor = _build_factors(top, names), _build_factors(bottom, names)
    if divisor != ONE:
        tree = Quotient(tree, divisor)
    return Negation(tree) if is_negative else tree


def _is_negative(polynomial: fmpz_mpoly) -> bool:
    return polynomial.coefficient(len(polynomial) - 1) < 0


def _orient(polynomial: fmpz_mpoly) -> fmpz_mpoly:
    return -polynomial if _is_negative(polynomial) else polynomial


def _absorb_sign(factors: _Factors) -> bool:
    """Negate a factor that is a difference, and return whether there was one."""
    for index, (factor, exponent) in enumerate(factors):
        if exponent % 2 and min(factor.coeffs()) < 0:
            factors[index] = -factor, exponent
            return True
    return False


def _choose_factors(polynomial: fmpz_mpoly, names: Sequence[str]) -> _Factors:
    """Return the shortest of the factorisation, the common term taken out, and the expansion."""
    if len(polynomial) == 1:
        return [(polynomial, 1)]
    common_term = polynomial.term_content()
    primitive_part = polynomial / common_term
    partial_factors = [(common_term, 1), (primitive_part, 1)]
    if len(polynomial) > MAX_FACTORIZED_TERMS:
        return partial_factors
    irreducibles = sorted(
        ((_orient(factor), int(exponent)) for factor, exponent in primitive_part.factor()[1]),
        key=lambda pair: (pair[0].total_degree(), len(pair[0]), pair[0].monoms()[0][::-1]),
    )
    candidates = [[(common_term, 1), *irreducibles], partial_factors, [(polynomial, 1)]]
    return min(candidates, key=lambda factors: _count_leaves(_build_factors(factors, names)))


def _count_leaves(tree: Expression) -> int:
    return sum(map(_count_leaves, get_children(tree))) or 1


def _build_factors(factors: _Factors, names: Sequence[str]) -> Expression:
    return build_product(
        build_power(_build_polynomial(factor, names), exponent) for factor, exponent in factors
    )


def _build_polynomial(polynomial: fmpz_mpoly, names: Sequence[str]) -> Expression:
    """Order the terms by falling degree, or by rising degree if that avoids a leading minus."""
    terms = list(polynomial.terms())
    if polynomial.leading_coefficient() < 0:
        terms.sort(key=lambda term: (sum(term[0]), term[1] < 0))
    trees = []
    for exponents, coefficient in terms:
        powers = map(build_power, map(Symbol, names), map(int, exponents), strict=True)
        monomial = build_product([to_expression(abs(int(coefficient))), *powers])
        trees.append(Negation(monomial) if coefficient < 0 else monomial)
    first_positive = next((i for i, (_, value) in enumerate(terms) if value > 0), 0)
    return build_sum([trees.pop(first_positive), *trees])

"""Closed forms of Pⁿ and of P(t) = exp(tQ).

Every entry of Pⁿ satisfies the linear recurrence of the minimal polynomial, and so is a
combination of one basis function for each root. The first powers determine the coefficients.
The same holds for P(t), with a differential equation and the derivatives at 0.
"""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import islice
from operator import mul
from typing import Any, NamedTuple

from flint import fmpq, fmpq_poly

from engine.errors import InputError
from engine.symbolic.basis import (
    BasisFunction,
    build_basis,
    has_complex_roots,
    list_power_sum_values,
)
from engine.symbolic.expression import (
    Expression,
    Formula,
    Negation,
    Symbol,
    build_multiple,
    build_power,
    build_product,
    build_sum,
    to_expression,
)
from engine.symbolic.numerical_roots import compute_root_weights
from engine.symbolic.rational import Exact
from engine.symbolic.roots import approximate_roots
from engine.symbolic.spectrum import CoefficientTable, Factor, Rows, compute_spectrum
from engine.symbolic.surds import Surd

MAX_NUMERICAL_TERMS = 12
# Beside a numerical term, a fraction with a larger denominator is rounded too.
_MAX_MIXED_DENOMINATOR = 10**6


class Eigenvalue(NamedTuple):
    """A root of `factor`, with its multiplicity in the characteristic polynomial.

    `expression` is None past degree 2, and `approximation` is None with parameters.
    """

    expression: Expression | None
    approximation: complex | None
    multiplicity: int
    factor: Expression


class Term(NamedTuple):
    """A multiple of a basis function."""

    coefficient: Exact | float
    basis: Expression


class InitialCondition(NamedTuple):
    """The equation Σ coefficients[k]·c[k] = value, for the value or derivative of that order."""

    order: int
    coefficients: tuple[Exact | float, ...]
    value: Exact


class ClosedForm(Formula):
    """A combination of basis functions of `variable`, which holds from `valid_from` on."""

    def __init__(
        self,
        coefficients: Iterable[Exact | float],
        basis: tuple[Expression, ...],
        variable: str,
        valid_from: int,
    ) -> None:
        self.coefficients = tuple(coefficients)
        self.basis = basis
        self.variable = variable
        self.valid_from = valid_from

    @property
    def is_exact(self) -> bool:
        """Whether no term belongs to a numerical root."""
        return not any(isinstance(term.coefficient, float) for term in self.terms)

    @property
    def terms(self) -> tuple[Term, ...]:
        """The terms whose coefficient is not 0."""
        pairs = zip(self.coefficients, self.basis, strict=True)
        return tuple(Term(coefficient, basis) for coefficient, basis in pairs if coefficient)

    def to_expression(self) -> Expression:
        return build_sum(map(self._build_term, self.terms))

    def _build_term(self, term: Term) -> Expression:
        coefficient, basis = term
        if self.variable == "t" or not isinstance(coefficient, Fraction):
            return build_multiple(coefficient, basis)
        product = build_product([to_expression(abs(coefficient)), basis])
        return Negation(product) if coefficient < 0 else product


class Decomposition:
    """The eigenvalues of a matrix, and the closed forms of its powers or its exponential.

    Attributes
    ----------
    variable : str
        `n` for powers, and `t` for the exponential.
    valid_from : int
        The least n from which the formulas hold: the index of the eigenvalue 0.
    is_exact : bool
        Whether every factor of the characteristic polynomial has degree 1 or 2. The terms of any
        other factor have floats for their roots and coefficients.
    has_formula : bool
        Whether there are closed forms. Those that are not exact need a matrix without parameters,
        and at most 12 terms.
    """

    def __init__(self, rows: Iterable[Iterable[Exact | int]], variable: str) -> None:
        entries: Rows = [[Fraction(x) if isinstance(x, int) else x for x in row] for row in rows]
        self.variable = variable
        self._size = len(entries)
        self._spectrum = compute_spectrum(entries)
        self._factors = self._spectrum.factors
        self._vanishing = [f for f in self._factors if variable == "n" and not f.coefficients[0]]
        self.valid_from = sum(factor.minimal_multiplicity for factor in self._vanishing)
        self._orders = range(
            self.valid_from, sum(f.degree * f.minimal_multiplicity for f in self._factors)
        )
        self.is_exact = all(factor.degree <= 2 for factor in self._factors)
        used_names = self._spectrum.parameters
        self.has_formula = self.is_exact or (
            not used_names and len(self._orders) <= MAX_NUMERICAL_TERMS
        )
        self.polynomial_variable = next(x for x in [*"xzs", "root"] if x not in used_names)

    def _build_polynomial(self, factor: Factor) -> Expression:
        variable = Symbol(self.polynomial_variable)
        return build_sum(
            build_multiple(coefficient, build_power(variable, power))
            if power
            else _build_signed(coefficient)
            for power, coefficient in reversed(list(enumerate(factor.coefficients)))
            if coefficient
        )

    @property
    def characteristic_polynomial(self) -> Expression:
        """det(xI − M), factorised."""
        factors = self._factors
        return build_product(
            build_power(self._build_polynomial(f), f.multiplicity) for f in factors
        )

    @property
    def minimal_polynomial(self) -> Expression:
        """The monic polynomial of least degree that is 0 at the matrix, factorised."""
        return build_product(
            build_power(self._build_polynomial(f), f.minimal_multiplicity) for f in self._factors
        )

    @cached_property
    def eigenvalues(self) -> list[Eigenvalue]:
        """The distinct eigenvalues, factor by factor."""
        return [
            Eigenvalue(expression, value, factor.multiplicity, self._build_polynomial(factor))
            for factor in self._factors
            for expression, value in zip(
                _express_roots(factor), _approximate_roots(factor), strict=True
            )
        ]

    @cached_property
    def _bases(self) -> list[tuple[Factor, list[BasisFunction]]]:
        if not self.has_formula:
            degree = max(factor.degree for factor in self._factors)
            raise InputError(
                f"The characteristic polynomial has an irreducible factor of degree {degree}; "
                f"with parameters or more than {MAX_NUMERICAL_TERMS} terms, closed forms cover "
                "degrees 1 and 2."
            )
        return [
            (factor, [*build_basis(factor, self.variable, self._orders.stop)])
            for factor in self._factors
            if factor not in self._vanishing
        ]

    @cached_property
    def basis(self) -> tuple[Expression, ...]:
        """The functions of which every entry is a combination."""
        return tuple(function.expression for _, basis in self._bases for function in basis)

    def _transpose_values(self, sequences: Sequence[Sequence[Any]]) -> list[tuple[Any, ...]]:
        return [*zip(*sequences, strict=True)][self._orders.start :]

    @cached_property
    def _exact_basis_values(self) -> list[tuple[Exact, ...]]:
        """A row for each order, with power sums in place of the terms of numerical roots."""
        sequences: list[Sequence[Any]] = []
        for factor, basis in self._bases:
            if factor.degree <= 2:
                sequences += [function.values for function in basis]
            else:
                sequences += list_power_sum_values(factor, self.variable, self._orders.stop)
        return self._transpose_values(sequences)

    @cached_property
    def _get_coefficients(self) -> CoefficientTable:
        return self._spectrum.solve_coefficients(self._exact_basis_values, self._orders)

    def _mix_coefficients(self, start: Sequence[Exact | int], column: int) -> list[Exact]:
        weighted = [
            [weight * coefficient for coefficient in self._get_coefficients(row, column)]
            for row, weight in enumerate(start)
            if weight
        ]
        return [sum(terms, Fraction(0)) for terms in zip(*weighted, strict=True)]

    def _create_form(self, coefficients: Sequence[Exact]) -> ClosedForm:
        if self.is_exact:
            return ClosedForm(coefficients, self.basis, self.variable, self.valid_from)
        remaining, weights = iter(coefficients), list[Exact | float]()
        for factor, _ in self._bases:
            for _ in range(factor.minimal_multiplicity):
                block = [*islice(remaining, factor.degree)]
                is_numerical = factor.degree > 2 and any(block)
                weights += compute_root_weights(factor, block) if is_numerical else block
        if any(isinstance(weight, float) for weight in weights):
            weights = [*map(_round_long_fraction, weights)]
        return ClosedForm(weights, self.basis, self.variable, self.valid_from)

    def get_entry(self, row: int, column: int) -> ClosedForm:
        """Return the closed form of one entry."""
        return self._create_form(self._get_coefficients(row, column))

    def get_probability(self, start: Sequence[Exact | int], column: int) -> ClosedForm:
        """Return the closed form of one entry of the distribution that begins as `start`."""
        return self._create_form(self._mix_coefficients(start, column))

    def get_initial_conditions(
        self, start: Sequence[Exact | int], column: int
    ) -> list[InitialCondition]:
        """Return the equations that determine the coefficients of `get_probability`."""
        solution = self._mix_coefficients(start, column)
        values = (
            sum(map(mul, row, solution, strict=True), Fraction(0))
            for row in self._exact_basis_values
        )
        rows = self._transpose_values([f.values for _, basis in self._bases for f in basis])
        return [*map(InitialCondition, self._orders, rows, values, strict=True)]


def _round_long_fraction(value: Exact | float) -> Exact | float:
    if isinstance(value, Fraction) and value.denominator > _MAX_MIXED_DENOMINATOR:
        return float(value)
    return value


def _build_signed(value: Exact) -> Expression:
    """Return the tree of a constant term, so that x − (1−a−b) shows its root."""
    return to_expression(value) if isinstance(value, Fraction) else _negate(to_expression(-value))


def _negate(tree: Expression) -> Expression:
    return tree.operand if isinstance(tree, Negation) else Negation(tree)


def _express_roots(factor: Factor) -> Iterator[Expression | None]:
    if factor.degree == 1:
        yield to_expression(-factor.coefficients[0])
    elif factor.degree == 2:
        root, radical = Surd.from_quadratic(*factor.coefficients[:2]), None
        if has_complex_roots(root):
            root = root._replace(radicand=-root.radicand)
            radical = build_product([Symbol("i"), root.build_radical()])
        yield root.to_expression(radical)
        yield root.conjugate().to_expression(radical)
    else:
        yield from [None] * factor.degree


def _approximate_roots(factor: Factor) -> list[complex | None]:
    ratios = [x.as_integer_ratio() for x in factor.coefficients if isinstance(x, Fraction)]
    if len(ratios) <= factor.degree:
        return [None] * factor.degree
    polynomial = fmpq_poly([fmpq(*ratio) for ratio in ratios])
    roots = approximate_roots(polynomial.numer())
    return [*sorted(roots, key=lambda root: (-round(root.real, 12), -root.imag))]


def decompose_powers(rows: Iterable[Iterable[Exact | int]]) -> Decomposition:
    """Decompose the powers Pⁿ of a transition matrix.

    Parameters
    ----------
    rows
        A square matrix of fractions and rational functions.

    Raises
    ------
    InputError
        If the matrix has more than 50 states, or more than 12 with parameters.

    Examples
    --------
    >>> from engine.symbolic.evaluation import parse_value
    >>> rows = [map(parse_value, row) for row in [["1-a", "a"], ["b", "1-b"]]]
    >>> decompose_powers(rows).get_entry(0, 0).format_text()
    'b/(a+b)+a(1−a−b)ⁿ/(a+b)'
    """
    return Decomposition(rows, "n")


def decompose_exponential(rows: Iterable[Iterable[Exact | int]]) -> Decomposition:
    """Decompose P(t) = exp(tQ) for a generator Q, as `decompose_powers` does Pⁿ."""
    return Decomposition(rows, "t")

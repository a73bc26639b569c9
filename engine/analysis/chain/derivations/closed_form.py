"""Closed forms of Pⁿ and P(t): eigenvalues, the general solution, and its initial conditions."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from string.templatelib import Template

import numpy as np

from engine.analysis.chain.base import BaseChainAnalysis
from engine.analysis.chain.derivations.common import derive_row_operations
from engine.analysis.substitution import is_too_long
from engine.document.blocks import (
    Answer,
    Blocks,
    Equation,
    EquationSystem,
    Heading,
    Inline,
    Matrix,
    Paragraph,
    Table,
)
from engine.document.phrases import join_values, linear_combination, sum_terms
from engine.linalg import MAX_ELIMINATION_STATES
from engine.symbolic.expression import Constant, Symbol
from engine.symbolic.rational import Exact
lazy from engine.symbolic.closed_form import ClosedForm, Decomposition, Eigenvalue

# Writes the symbol of a probability at a given step or time.
type SymbolFormatter = Callable[[Inline], Template]

_MAX_LISTED_COEFFICIENTS = 12
_MAX_MATRIX_FORM_STATES = 6


def format_eigenvalue(eigenvalue: Eigenvalue) -> Inline:
    """Write an eigenvalue exactly, or else numerically, or else by its polynomial."""
    if eigenvalue.expression is not None:
        return eigenvalue.expression
    if (root := eigenvalue.approximation) is None:
        return t"a root of {eigenvalue.factor}"
    return t"${root.real:.4g} + {root.imag:.4g}i$" if root.imag else t"${root.real:.4g}$"


def describe_eigenvalues(analysis: BaseChainAnalysis) -> Template:
    """Return one line with the eigenvalues, and the range in which the closed forms hold."""
    decomposition = analysis.closed_form
    values = join_values(map(format_eigenvalue, decomposition.eigenvalues), max_count=8)
    if decomposition.valid_from:
        return t"Eigenvalues: {values}. The formulas hold for $n ≥ {decomposition.valid_from}$."
    return t"Eigenvalues: {values}."


def describe_characteristic_polynomial(analysis: BaseChainAnalysis) -> Equation:
    decomposition = analysis.closed_form
    variable = Symbol(decomposition.polynomial_variable)
    matrix = t"Q" if analysis.chain.is_continuous else t"P"
    return Equation(t"det({variable}I − {matrix}) = {decomposition.characteristic_polynomial}")


def equate_closed_form(symbol: Template, form: ClosedForm) -> Equation:
    relation = t"=" if form.is_exact else t"≈"
    return Equation(t"{symbol} {relation} {Answer(form)}")


def derive_eigenvalues(analysis: BaseChainAnalysis) -> Blocks:
    decomposition = analysis.closed_form
    yield Heading("The eigenvalues", 3)
    yield Paragraph(t"They are the roots of the characteristic polynomial:")
    yield describe_characteristic_polynomial(analysis)
    if decomposition.has_formula and not decomposition.is_exact:
        yield Paragraph(t"An irreducible factor of degree above 2 is solved numerically.")
    has_moduli = not (analysis.chain.parameters or analysis.chain.is_continuous)
    rows: list[list[Inline]] = [
        [
            format_eigenvalue(eigenvalue),
            eigenvalue.multiplicity,
            *([abs(eigenvalue.approximation or 0.0)] if has_moduli else []),
        ]
        for eigenvalue in decomposition.eigenvalues
    ]
    yield Table(["eigenvalue", "multiplicity", *(["modulus"] if has_moduli else [])], rows)


def derive_closed_form(
    analysis: BaseChainAnalysis,
    start: Sequence[Exact],
    state: int,
    event: Template,
    format_symbol: SymbolFormatter,
) -> Blocks:
    """Yield the closed form of the probability of `state`, which `event` describes."""
    decomposition = analysis.closed_form
    if not decomposition.has_formula:
        yield Paragraph(t"{event} has no closed form in square roots.")
        yield Paragraph(
            t"The characteristic polynomial has an irreducible factor of degree above 2."
        )
        yield from derive_eigenvalues(analysis)
        return
    first_step, variable = decomposition.valid_from, Symbol(decomposition.variable)
    yield Paragraph(t"{event} is, for ${variable} ≥ {first_step}$:")
    form = decomposition.get_probability(start, state)
    yield equate_closed_form(format_symbol(variable), form)
    yield from derive_coefficients(analysis, start, state, format_symbol)


def derive_coefficients(
    analysis: BaseChainAnalysis, start: Sequence[Exact], state: int, format_symbol: SymbolFormatter
) -> Blocks:
    """Yield the steps from the eigenvalues to the closed form of the probability of `state`."""
    chain, decomposition = analysis.exact_chain, analysis.closed_form
    name = format_symbol(Symbol(decomposition.variable))
    yield from derive_eigenvalues(analysis)
    yield Heading("The general solution", 3)
    yield Paragraph(join_values(_list_basis_rules(decomposition), " "))
    unknowns = [t"c_{index + 1}" for index in range(len(decomposition.basis))]
    yield Equation(t"{name} = {_combine_basis(decomposition, unknowns)}")
    yield Heading("The initial conditions", 3)
    conditions = decomposition.get_initial_conditions(start, state)
    if chain.is_continuous:
        yield Paragraph(
            t"Differentiate $k$ times at $t = 0$, where the derivative of $P(t)$ is $Q^k$:"
        )
    else:
        yield Paragraph(t"The first values come from multiplying by $P$:")
    lines = []
    for order, coefficients, value in conditions[:_MAX_LISTED_COEFFICIENTS]:
        total = linear_combination(zip(coefficients, unknowns, strict=True))
        label = t"k = {order}" if chain.is_continuous else t"n = {order}"
        lines.append(t"{label}  ⇒  {total} = {value}")
    yield EquationSystem(lines)
    form = decomposition.get_probability(start, state)
    if decomposition.is_exact and 1 < len(conditions) <= MAX_ELIMINATION_STATES:
        yield Paragraph(t"Solve by Gauss–Jordan elimination:")
        matrix = np.array([condition.coefficients for condition in conditions], object)
        values = np.array([condition.value for condition in conditions], object)
        yield from derive_row_operations(chain, matrix, values)
    yield Heading("The result", 3)
    pairs = zip(unknowns, form.coefficients, strict=True)
    assignments = (t"${unknown} = {value}$" for unknown, value in pairs)
    yield Paragraph(t"With {join_values(assignments, max_count=_MAX_LISTED_COEFFICIENTS)}:")
    yield equate_closed_form(name, form)
    if chain.parameters:
        yield Paragraph(t"Where two eigenvalues meet, take the limit of this formula.", "note")


def describe_matrix_form(analysis: BaseChainAnalysis) -> Blocks:
    """Yield the whole of Pⁿ or P(t) as a combination of constant matrices, if it is small."""
    chain, decomposition = analysis.chain, analysis.closed_form
    if chain.size > _MAX_MATRIX_FORM_STATES or not decomposition.has_formula:
        return
    states = range(chain.size)
    forms = [[decomposition.get_entry(row, column) for column in states] for row in states]
    if is_too_long(*(x for row in forms for form in row for x in form.coefficients)):
        return
    symbols = [t"C_{index + 1}" for index in range(len(decomposition.basis))]
    name = t"P(t)" if chain.is_continuous else t"P^n"
    yield Heading("The whole matrix", 3)
    yield Paragraph(
        t"The same steps give every entry. With the states as {join_values(chain.states)}:"
    )
    yield Equation(t"{name} = {_combine_basis(decomposition, symbols)}")
    for index, symbol in enumerate(symbols):
        rows = [[form.coefficients[index] for form in row] for row in forms]
        yield Equation(t"{symbol} = {Matrix(rows)}")


def _combine_basis(decomposition: Decomposition, coefficients: Sequence[Template]) -> Template:
    terms = (
        coefficient if function == Constant(Fraction(1)) else t"{coefficient} {function}"
        for coefficient, function in zip(coefficients, decomposition.basis, strict=True)
    )
    return sum_terms(terms, max_count=_MAX_LISTED_COEFFICIENTS)


def _list_basis_rules(decomposition: Decomposition) -> list[Template]:
    is_discrete = decomposition.variable == "n"
    rules = [
        t"Each eigenvalue $x$ contributes a multiple of ${t'x^n' if is_discrete else t'exp(xt)'}$."
    ]
    if any(getattr(value.approximation, "imag", 0) for value in decomposition.eigenvalues):
        rules.append(t"A complex pair contributes a cosine and a sine.")
    if len(decomposition.basis) + bool(decomposition.valid_from) > len(decomposition.eigenvalues):
        rules.append(
            t"Each repetition of a root in the minimal polynomial, "
            t"{decomposition.minimal_polynomial}, adds a term with a further factor "
            t"{Symbol(decomposition.variable)}."
        )
    elif any(value.multiplicity > 1 for value in decomposition.eigenvalues):
        rules.append(
            t"A repeated eigenvalue adds no further term, as the minimal polynomial is "
            t"{decomposition.minimal_polynomial}."
        )
    if decomposition.valid_from:
        rules.append(
            t"The eigenvalue 0 contributes nothing from $n = {decomposition.valid_from}$ on."
        )
    return rules

"""Phrases and conversions that the derivations of a chain share."""

import math
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from string.templatelib import Template
from typing import Any

import numpy as np

from engine.analysis.chain.base import BaseChainAnalysis
from engine.analysis.substitution import is_too_long
from engine.arrays import Array, Indices
from engine.chain import MarkovChain
from engine.document.blocks import (
    Answer,
    Blocks,
    Equation,
    Heading,
    Matrix,
    Paragraph,
    Value,
)
from engine.document.phrases import join_values, linear_combination, pluralize
from engine.linalg import RATIONAL_FUNCTIONS, RATIONALS, trace_elimination
from engine.symbolic.rational import Exact


def format_duration(analysis: BaseChainAnalysis, value: Value) -> Template:
    """Write an answer with its unit: steps, or time units."""
    return pluralize(Answer(value), "time unit" if analysis.chain.is_continuous else "step")


def add_products(pairs: Iterable[tuple[Any, Any]]) -> Value:
    """Return the sum of the products of pairs, in which infinity and Decimals may occur."""
    pairs = list(pairs)
    if any(math.inf in pair for pair in pairs):
        return math.inf
    if any(isinstance(factor, Decimal) for pair in pairs for factor in pair):
        pairs = [(Decimal(first), Decimal(second)) for first, second in pairs]
    total: Value = sum(first * second for first, second in pairs)
    return total


def convert_to_exact(value: object) -> Exact:
    """Return a value of any field as a fraction or a formula. Eliminations are exact."""
    return Fraction(value) if isinstance(value, Decimal) else RATIONAL_FUNCTIONS.convert(value)


def sum_exact(values: Iterable[Exact]) -> Exact:
    total: Exact = sum(values, Fraction(0))
    return total


def get_exact_row(chain: MarkovChain, state: int) -> dict[int, Exact]:
    """Return the probabilities or rates out of `state`, by target.

    The largest probability is 1 minus the rest of the row, because a float may round it to 1.
    """
    targets, weights = chain.transitions.get_row(state)
    row = {k: convert_to_exact(w) for k, w in zip(targets.tolist(), weights, strict=True)}
    if not chain.is_continuous and (deficit := 1 - sum_exact(row.values())):
        row[int(targets[weights.argmax()])] += deficit
    return row


def build_exact_laplacian(chain: MarkovChain, states: Indices) -> Array:
    """Return I − P, or minus the generator, restricted to `states`."""
    laplacian = RATIONALS.full((len(states), len(states)), 0)
    for index, state in enumerate(states.tolist()):
        row = get_exact_row(chain, state)
        laplacian[index] -= [row.get(target, 0) for target in states.tolist()]
        laplacian[index, index] += sum(row.values())
    return laplacian


def display_matrix(chain: MarkovChain, values: Array, column_split: int = 0) -> Matrix:
    return Matrix([list(map(chain.field.from_exact, row)) for row in values], column_split)


def derive_row_operations(chain: MarkovChain, coefficients: Array, right_sides: Array) -> Blocks:
    """Yield Gauss–Jordan elimination on the augmented matrix [coefficients | right_sides]."""
    display, size = chain.field.from_exact, len(coefficients)
    augmented = np.column_stack([coefficients, right_sides])
    if is_too_long(*augmented.flat):
        yield Paragraph(t"The formulas in this matrix are too long to print.")
        return
    yield Equation(t"{display_matrix(chain, augmented, size)}")
    for step in trace_elimination(coefficients, right_sides):
        if is_too_long(*step.matrix.flat):
            yield Paragraph(t"The remaining columns are alike, with formulas too long to print.")
            return
        pivot_row = t"R_{step.pivot_index + 1}"
        operations = []
        if step.swapped_row is not None:
            operations.append(t"{pivot_row} ↔ R_{step.swapped_row + 1}")
        if step.pivot != 1:
            scaled = linear_combination([(display(1 / convert_to_exact(step.pivot)), pivot_row)])
            operations.append(t"{pivot_row} ← {scaled}")
        for index, multiplier in step.multipliers.items():
            row = t"R_{index + 1}"
            total = linear_combination(
                [(1, row), (display(-convert_to_exact(multiplier)), pivot_row)]
            )
            operations.append(t"{row} ← {total}")
        if operations:
            listed = join_values(t"${operation}$" for operation in operations)
            yield Paragraph(t"Column {step.pivot_index + 1}: {listed}.")
            yield Equation(t"{display_matrix(chain, step.matrix, size)}")


def derive_inverse(
    chain: MarkovChain, values: Array, symbol: Template, inverse_symbol: Template
) -> Blocks:
    """Yield the row operations that turn [values | I] into [I | inverse]."""
    yield Heading(t"Inverting ${symbol}$ by Gauss–Jordan elimination", 3)
    yield Paragraph(
        t"Write $I$ beside ${symbol}$. The row operations that turn the left half into $I$ turn "
        t"the right half into ${inverse_symbol}$."
    )
    identity = RATIONALS.create_array(np.eye(len(values), dtype=int))
    yield from derive_row_operations(chain, values, identity)

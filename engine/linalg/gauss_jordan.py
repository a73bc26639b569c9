"""Gauss–Jordan elimination with every step recorded, for derivations."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.errors import InputError
from engine.limits import check_limit
from engine.linalg.fields import Scalar

MAX_ELIMINATION_STATES = 8


class EliminationStep(NamedTuple):
    """The row operations that clear one column, and the augmented matrix after them.

    With k = `pivot_index`: row k is exchanged with `swapped_row`, if there is one, and divided by
    `pivot`. Then `multipliers[i]` times row k is subtracted from each row i.
    """

    pivot_index: int
    swapped_row: int | None
    pivot: Scalar
    multipliers: dict[int, Scalar]
    matrix: Array


def trace_elimination(coefficients: Array, right_sides: Array) -> list[EliminationStep]:
    """Reduce [A | B] to [I | A⁻¹B] in the arithmetic of its entries.

    Parameters
    ----------
    coefficients : array
        The square matrix A, of at most MAX_ELIMINATION_STATES rows.
    right_sides : array
        The vector or matrix B.

    Returns
    -------
    list of EliminationStep
        One step for each column of A.

    Raises
    ------
    InputError
        If A is singular or too large.
    """
    size = len(coefficients)
    check_limit(size, MAX_ELIMINATION_STATES, "unknowns in a step-by-step elimination")
    matrix, steps = np.column_stack([coefficients, right_sides]), []
    for index in range(size):
        row = next((row for row in range(index, size) if matrix[row, index]), None)
        if row is None:
            raise InputError(f"coefficients is singular: column {index} has no pivot.")
        matrix = matrix.copy()
        matrix[[index, row]] = matrix[[row, index]]
        column = matrix[:, index].tolist()
        multipliers = {other: value for other, value in enumerate(column) if value}
        pivot = multipliers.pop(index)
        matrix[index] /= pivot
        for other, multiplier in multipliers.items():
            matrix[other] -= matrix[index] * multiplier
        swapped_row = None if row == index else row
        steps.append(EliminationStep(index, swapped_row, pivot, multipliers, matrix))
    return steps

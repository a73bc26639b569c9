"""From a generator, or a table of rates, to the rates between different states."""

from collections.abc import Sequence

import numpy as np

from engine.chain.validation import (
    ROW_SUM_TOLERANCE,
    TRANSPOSE,
    RowError,
    ValidatedMatrix,
    check_entries,
    format_value,
    list_states,
)
from engine.errors import quote_text
from engine.linalg import TransitionMatrix


def validate_rates(weights: TransitionMatrix, names: Sequence[str]) -> ValidatedMatrix:
    """Return `weights` without its diagonal.

    If a diagonal entry is negative or a formula, `weights` is a generator, and each row must sum
    to 0. Otherwise the diagonal holds the rates of self-loops, which have no effect.
    """
    field, diagonal, rates = weights.field, weights.get_diagonal(), weights.remove_diagonal()
    check_entries(rates, names, "a rate must be finite and at least 0.")
    if (field.approximate(diagonal) >= 0).all():
        if not (looping := diagonal.nonzero()[0]).size:
            return ValidatedMatrix(rates, [])
        listed = list_states(names, looping)
        return ValidatedMatrix(rates, [f"Self-loops have no effect, and were removed: {listed}."])
    sums, exit_rates = diagonal + rates.row_sums, field.approximate(rates.row_sums)
    is_unbalanced = ~field.find_zeros(sums, exit_rates)
    if not is_unbalanced.any():
        return ValidatedMatrix(rates, [])
    is_wrong = is_unbalanced & ~(abs(field.approximate(sums)) <= ROW_SUM_TOLERANCE * exit_rates)
    if is_wrong.any():
        row = int(is_wrong.argmax())
        message = f"Row {quote_text(names[row])} sums to {format_value(sums[row])}, not 0."
        inflows = rates.multiply_left(field.full(rates.size, 1))
        if field.are_equal(inflows, -diagonal):
            raise RowError(f"{message} The columns sum to 0.", row, fixes=[TRANSPOSE])
        raise RowError(f"{message} A generator's diagonal is minus the exit rate.", row)
    listed = list_states(names, np.flatnonzero(is_unbalanced))
    note = f"Diagonal entries were adjusted so that their rows sum to 0: {listed}."
    return ValidatedMatrix(rates, [note])

"""From weights to probabilities: what is refused, what is rescaled, and what the user is told."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import Indices
from engine.errors import InputError, SuggestedFix, quote_text
from engine.linalg import Scalar, TransitionMatrix
from engine.numbers import NumberFormat
from engine.symbolic.expression import Formula

ROW_SUM_TOLERANCE = 1.0000001e-5
MAX_LISTED_STATES = 6

TRANSPOSE = SuggestedFix("transpose the matrix", "transpose")
NORMALISE = SuggestedFix("divide each row by its sum", "normalise")
READ_AS_RATES = SuggestedFix("read the entries as rates", "rates")

_NUMBER_FORMAT = NumberFormat(digits=7, max_length=5)


class RowError(InputError):
    """An invalid row. A reader uses the indices to add the position in its file.

    `target` is the column of the invalid entry, or None if the row's sum is wrong.
    """

    def __init__(
        self,
        message: str,
        row: int = 0,
        target: int | None = None,
        fixes: Sequence[SuggestedFix] = (),
    ) -> None:
        super().__init__(message, fixes=fixes)
        self.row = int(row)
        self.target = target


class ValidatedMatrix(NamedTuple):
    """A valid matrix, a note on each kind of adjustment, and whether any row was rescaled."""

    transitions: TransitionMatrix
    notes: list[str]
    is_rescaled: bool = False


def format_value(value: Scalar) -> str:
    """Format a number or a formula for a message."""
    return value.format_text() if isinstance(value, Formula) else _NUMBER_FORMAT(value)


def list_states(names: Sequence[str], states: Indices) -> str:
    listed = ", ".join(names[state] for state in states[:MAX_LISTED_STATES])
    return f"{listed}, …" if len(states) > MAX_LISTED_STATES else listed


def check_entries(weights: TransitionMatrix, names: Sequence[str], requirement: str) -> None:
    """Raise RowError, with the sentence `requirement`, if an entry is negative or not finite."""
    if position := weights.find_invalid_entry():
        source, target = (quote_text(names[state]) for state in position)
        value = format_value(weights.get_entry(*position))
        raise RowError(f"The entry from {source} to {target} is {value}; {requirement}", *position)


def validate_probabilities(
    weights: TransitionMatrix, names: Sequence[str], normalise: bool
) -> ValidatedMatrix:
    """Return the stochastic matrix that `weights` stands for.

    An empty row becomes absorbing. A row is rescaled if its sum is within ROW_SUM_TOLERANCE of 1,
    or with `normalise`.
    """
    check_entries(weights, names, "a probability must be from 0 to 1.")
    if weights.is_stochastic:
        return ValidatedMatrix(weights, [])
    field, sums = weights.field, weights.row_sums
    is_empty = sums == 0
    needs_rescaling = ~is_empty & ~field.find_zeros(sums - 1)
    errors = np.abs(field.approximate(sums - 1))
    is_wrong = needs_rescaling & ~(errors <= ROW_SUM_TOLERANCE)
    if needs_rescaling.any() and not normalise:
        if is_wrong.any():
            raise _create_sum_error(weights, names, int(is_wrong.argmax()))
        _check_self_loops(weights, names, np.flatnonzero(needs_rescaling))
    notes = []
    if is_wrong.any():
        notes.append("Each row was divided by its sum.")
    elif needs_rescaling.any():
        listed = list_states(names, np.flatnonzero(needs_rescaling))
        error = errors[needs_rescaling].max()
        notes.append(f"Rows whose sums differ from 1 by up to {error:.2g} were rescaled: {listed}.")
    if is_empty.any():
        listed = list_states(names, np.flatnonzero(is_empty))
        notes.append(f"States with no transitions were made absorbing: {listed}.")
    return ValidatedMatrix(weights.normalize_rows(), notes, bool(needs_rescaling.any()))


def _create_sum_error(weights: TransitionMatrix, names: Sequence[str], row: int) -> RowError:
    field = weights.field
    message = f"Row {quote_text(names[row])} sums to {format_value(weights.row_sums[row])}, not 1."
    column_sums = field.approximate(weights.multiply_left(field.full(weights.size, 1)))
    if ((abs(column_sums - 1) <= ROW_SUM_TOLERANCE) | (column_sums == 0)).all():
        return RowError(f"{message} The columns sum to 1.", row, fixes=[TRANSPOSE])
    message += " The entries may be counts, rounded probabilities or rates."
    return RowError(message, row, fixes=[NORMALISE, READ_AS_RATES])


def _check_self_loops(weights: TransitionMatrix, names: Sequence[str], rows: Indices) -> None:
    """Refuse to rescale a row whose only entry is a self-loop: the remainder is its only exit."""
    closed_rows = rows[weights.remove_diagonal().row_sums[rows] == 0]
    if closed_rows.size:
        row = closed_rows[0]
        total = float(weights.row_sums[row])
        raise RowError(
            f"Row {quote_text(names[row])} sums to {total:.15g}, not 1, and rescaling would make "
            "the state absorbing. Add the missing transition, or write 1.",
            row,
        )

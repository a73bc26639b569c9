"""A sheet read as a matrix: its entries, its margins of totals, and the names of its states."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from engine.arrays import Floats, Indices
from engine.errors import InputError, SuggestedFix, quote_text
from engine.formats.cells import Sheet
from engine.formats.chain.labels import move_label_column, note_missing_states, unify_spelling
from engine.formats.chain.layout import Layout, detect_layout, strip_trailing_blanks
from engine.formats.chain.options import ReadOptions
from engine.formats.chain.table import ABSENT, CellTransitions, create_matrix_indices, number_states
from engine.formats.columns import normalize_header
from engine.formats.parameters import ParameterTable
from engine.formats.splitting import drop_empty, is_numeric_cell
from engine.formats.spreadsheet import unguard_text
from engine.formats.values import CellValues, clean_cell, create_cell_index
from engine.limits import Limits, check_limit

_TOTAL_NAMES = frozenset(
    ("total", "totals", "totaux", "sum", "somme", "grandtotal", "rowsum", "rowtotal")
)
_SOURCE_LABEL = re.compile(r"(?:from|de|von)\b", re.IGNORECASE)
_TARGET_LABEL = re.compile(r"(?:to|vers|nach)\b", re.IGNORECASE)
_REVERSED_CORNER = re.compile(r"(?:to|vers|nach) ?\\ ?(?:from|de|von)", re.IGNORECASE)
_TOLERANCE = 1e-3
# Past this, cells seldom repeat, and a new index is quicker than one that outgrows the cache.
_MAX_INDEXED_CELLS = 10_000


@dataclass(frozen=True)
class _Axis:
    """The rows or the columns of a table: their indices in the sheet, and their names if any."""

    indices: list[int]
    names: list[str] | None

    def __len__(self) -> int:
        return len(self.indices)

    def remove(self, position: int) -> Self:
        names = self.names and self.names[:position] + self.names[position + 1 :]
        return replace(
            self, indices=self.indices[:position] + self.indices[position + 1 :], names=names
        )

    def describe(self, position: int, noun: str) -> str:
        return (
            f"the {noun} {quote_text(self.names[position])}" if self.names else f"the last {noun}"
        )


def read_matrix(
    sheet: Sheet, parameters: ParameterTable, options: ReadOptions, limits: Limits
) -> CellTransitions:
    """Return the matrix in `sheet`. Every adjustment is added to the sheet's notes."""
    layout = detect_layout(move_label_column(sheet, limits), parameters)
    sheet = layout.sheet
    check_limit(len(sheet) - layout.has_header, limits.dense_states, "rows in a matrix")
    if len(sheet) == layout.has_header or not any(
        any(map(str.isnumeric, "".join(row)))
        or parameters.assignments
        or "-" in "".join(row)
        or "rest" in row
        for row in sheet.head
    ):
        raise InputError(
            "There are no probabilities. Give a matrix, or transitions such as 'a -> b 1/2'."
        )
    columns = _find_columns(layout)
    check_limit(len(columns), limits.dense_states + 1, "columns in a matrix")
    rows, codes, texts = _read_rows(layout, columns)
    if _has_comment_column(rows, columns, [texts[code] for code in codes[:, -1]], parameters):
        sheet.notes.append(f"Left out {columns.describe(-1, 'column')}, which holds text.")
        for code in np.setdiff1d(codes[:, -1], codes[:, :-1]):
            texts[code] = "0"
        codes, columns = codes[:, :-1], columns.remove(len(columns) - 1)

    def create_cell_error(message: str, code: int) -> InputError:
        row, column = np.argwhere(codes == code)[0]
        return sheet.create_error(message, rows.indices[row], columns.indices[column])

    values = CellValues(texts, parameters, create_cell_error)
    has_formulas = bool(values.expressions or values.rest_codes)
    find_margins = _find_constant_margin if has_formulas else _find_margins
    row, column = find_margins(values.floats[codes], rows, columns, sheet)
    if column is not None:
        codes, columns = np.delete(codes, column, axis=1), columns.remove(column)
    if row is not None:
        codes, rows = np.delete(codes, row, axis=0), rows.remove(row)
    if rows.names and columns.names and not options.transpose:
        _check_direction(sheet, rows.names, columns.names, values.floats[codes])
    states, row_positions, column_positions = _match_names(
        rows, columns, sheet, options.first_state
    )
    check_limit(len(states), limits.dense_states, "states in a matrix")
    if not (row_positions == column_positions).all() or codes.shape != (len(states),) * 2:
        # ABSENT selects the padding, which is the code of the empty cell.
        codes = np.pad(codes, (0, 1))[np.ix_(row_positions, column_positions)]
    return CellTransitions(
        states,
        *create_matrix_indices(len(states)),
        codes,
        values,
        sheet,
        np.array([*rows.indices, ABSENT])[row_positions, None],
        np.array([*columns.indices, ABSENT])[None, column_positions],
    )


def _find_columns(layout: Layout) -> _Axis:
    sheet, first = layout.sheet, layout.first_column + layout.has_labels
    rows = sheet.head[layout.has_header :]
    row_count = len(sheet) - layout.has_header
    widths = (
        max(len(strip_trailing_blanks(row)) - first, min(len(row) - first, row_count))
        for row in rows
    )
    width = Counter(widths).most_common(1)[0][0]
    if not layout.has_header:
        return _Axis(list(range(first, first + max(width, 1))), None)
    names = strip_trailing_blanks(sheet.head[0])[layout.first_column :]
    filled_width = max(len(strip_trailing_blanks(row)) for row in rows) - first
    has_corner = (
        not names[:1]
        or not names[0]
        or len(names) > (filled_width if sheet.separator == " " else max(map(len, rows)) - first)
    )
    names = names[layout.has_labels and (has_corner or len(sheet.head[0]) == len(rows[0])) :]
    if not names:
        raise sheet.create_error("The header names no state.", 0)
    return _Axis(
        list(range(first, first + len(names))), _check_names(names, sheet, [0] * len(names))
    )


def _read_rows(layout: Layout, columns: _Axis) -> tuple[_Axis, Indices, list[str]]:
    """Return the rows, the code of each of their cells, and the text of each code."""
    sheet, first, end = layout.sheet, columns.indices[0], columns.indices[-1] + 1
    indices = list(range(layout.has_header, len(sheet)))
    codes = np.empty((len(indices), len(columns)), np.intp)
    cell_index, texts, labels = create_cell_index(), list[str](), []
    rows = sheet.skip_rows(layout.has_header).iterate_rows()
    for position, (row_index, cells) in enumerate(zip(indices, rows, strict=True)):
        is_last_text = row_index == indices[-1] > 1 and not any(map(is_numeric_cell, cells))
        is_ragged = is_last_text and 0 < len(drop_empty(cells)) != end - layout.first_column
        if is_ragged and set(cells).isdisjoint(columns.names or ()):
            message = "This line is not a row of the matrix. A comment starts with #."
            raise sheet.create_error(message, row_index)
        if len(cells) < end or any(cells[end:]):
            count = len(cells if len(cells) < end else strip_trailing_blanks(cells)) - first
            reference = "the header has" if columns.names else "the other rows have"
            message = (
                f"This row has {max(count, 0)} entries, but {reference} {len(columns)}. "
                "Each row needs one entry for each state."
            )
            raise sheet.create_error(message, row_index)
        if any(cells[: layout.first_column]) and not layout.has_labels:
            raise sheet.create_error("This cell is to the left of the matrix.", row_index, 0)
        codes[position] = list(map(cell_index.__getitem__, cells[first:end]))
        labels.append(cells[layout.first_column])
        if len(cell_index) > _MAX_INDEXED_CELLS:
            texts += cell_index
            cell_index.clear()
    if layout.has_labels and not labels[-1] and len(labels) > 2:
        labels[-1] = "Total"
    names = _check_names(labels, sheet, indices) if layout.has_labels else None
    return _Axis(indices, names), codes, [*texts, *cell_index]


def _has_comment_column(
    rows: _Axis, columns: _Axis, cells: list[str], parameters: ParameterTable
) -> bool:
    """Return whether `cells` are comments under a name that no row has."""
    if not rows.names or not columns.names or columns.names[-1] in rows.names:
        return False
    if len(columns) < 2 or any(cell in ("nan", "NaN") or is_numeric_cell(cell) for cell in cells):
        return False
    try:
        for cell in drop_empty(cells):
            parameters.parse(clean_cell(cell))
    except InputError:
        return all(re.match(r"[^\W\d]{2,}(?:[\s,.]|$)", cell) for cell in drop_empty(cells))
    return False


def _check_names(cells: list[str], sheet: Sheet, row_indices: Sequence[int]) -> list[str]:
    if all(len(cell) > 1 and cell.endswith(":") for cell in cells):
        cells = [cell[:-1] for cell in cells]
    names: dict[str, None] = {}
    for name, row_index in zip(map(unguard_text, cells), row_indices, strict=True):
        if not name:
            raise sheet.create_error("A state has no name. Name every state, or none.", row_index)
        if name in names:
            raise sheet.create_error(
                f"Two states are called {quote_text(name)}. Rename one.", row_index
            )
        names[name] = None
    return list(names)


def _are_sums_equal(sums: Floats, totals: Floats | float) -> bool:
    """Return whether `sums` equal `totals`: exactly for integers, and otherwise up to rounding."""
    is_integral = (sums % 1 == 0).all() and np.all(np.mod(totals, 1) == 0)
    return bool((abs(sums - totals) <= (0 if is_integral else _TOLERANCE) * abs(sums)).all())


def _is_stochastic(entries: Floats) -> bool:
    sums = entries.sum(axis=1)
    sums = sums[sums != 0]
    return sums.size > 0 and any(_are_sums_equal(sums, total) for total in (1, 100))


def _find_margins(
    entries: Floats, rows: _Axis, columns: _Axis, sheet: Sheet
) -> tuple[int | None, int | None]:
    """Return the positions of the row and the column that are not states.

    A margin is recognised by its sums, whatever its name. A name that heads both a row and a column
    is a state unless both are margins, and a table whose rows sum to 1 has none.
    """
    sums = entries.sum(axis=1)
    if entries.min() < 0:
        return _find_constant_margin(entries, rows, columns, sheet)
    is_complete = (abs(sums[sums != 0] - 1) <= _TOLERANCE).all()
    if is_complete or (len(rows) == len(columns) and _is_stochastic(entries)):
        return None, None
    # The grand total in the corner may be blank, so the last row and column prove nothing.
    row = _find_total(entries.T, rows, len(columns) > 2 and not entries[-1, -1])
    column = _find_total(entries, columns, len(rows) > 2 and not entries[-1, -1])
    if rows.names and columns.names:
        if row is None and column is not None and columns.names[column] in rows.names:
            column = None
        if column is None and row is not None and rows.names[row] in columns.names:
            row = None
    else:
        excess = len(columns) - len(rows)
        if excess or row is None or column is None:
            row, column = (row if excess < 0 else None), (column if excess > 0 else None)
    annotation = None if column is not None else _find_annotation(entries, rows, columns, row)
    for axis, position, noun in ((rows, row, "row"), (columns, column, "column")):
        names = [name for name in axis.names or () if normalize_header(name) in _TOTAL_NAMES]
        if position is not None:
            sheet.notes.append(f"Left out {axis.describe(position, noun)}, which holds totals.")
        elif names and (axis is rows or annotation is None):
            raise InputError(
                f"The {noun} {quote_text(names[0])} does not hold the sums of the others. "
                "Correct it, or delete it."
            )
    if annotation is not None:
        column = annotation
        sheet.notes.append(
            f"Left out {columns.describe(column, 'column')}, since each row is complete without it."
        )
    return row, column


def _find_constant_margin(
    entries: Floats, rows: _Axis, columns: _Axis, sheet: Sheet
) -> tuple[None, int | None]:
    """Return the position of a column of totals, all 1 or all 0, beside formulas or rates."""
    if not rows.names or not columns.names or columns.names[-1] in rows.names:
        return None, None
    totals = entries[:, -1]
    is_constant = (totals == 1).all() or (abs(totals) < 1e-9).all()
    is_named = normalize_header(columns.names[-1]) in _TOTAL_NAMES
    if len(columns) < 2 or not is_constant or not (is_named or len(columns) == len(rows) + 1):
        return None, None
    sheet.notes.append(f"Left out {columns.describe(-1, 'column')}, which holds totals.")
    return None, len(columns) - 1


def _check_direction(sheet: Sheet, rows: list[str], columns: list[str], entries: Floats) -> None:
    """Refuse a table whose labels say that the columns are the sources, unless its sums deny it."""
    corner = "".join(drop_empty(sheet.head[0][:1]))
    is_reversed = _REVERSED_CORNER.fullmatch(corner) or (
        all(map(_TARGET_LABEL.match, rows)) and all(map(_SOURCE_LABEL.match, columns))
    )
    if not is_reversed or np.array_equal(entries, entries.T):
        return
    if _is_stochastic(entries.T) or not _is_stochastic(entries):
        fix = SuggestedFix("swap rows and columns", "transpose")
        message = "The labels say that the columns are the sources, and the rows the targets."
        raise InputError(message, sheet.line_numbers[0], fixes=[fix])


def _find_total(entries: Floats, columns: _Axis, skip_last_row: bool) -> int | None:
    """Return the position of the column of `entries` that is the sum of the others."""
    entries = entries[:-1] if skip_last_row and entries[-1, :-1].any() else entries
    for position in (len(columns) - 1, 0) if columns.names else (len(columns) - 1,):
        is_named_total = bool(
            columns.names and normalize_header(columns.names[position]) in _TOTAL_NAMES
        )
        totals = entries[:, position]
        is_candidate = is_named_total or (len(columns) > 2 and len(entries) > 1 and totals.any())
        if is_candidate and _are_sums_equal(entries.sum(axis=1) - totals, totals):
            return position
    return None


def _find_annotation(
    entries: Floats, rows: _Axis, columns: _Axis, total_row: int | None
) -> int | None:
    """Return the position of a column such as a sample size, without which rows sum to 1."""
    if rows.names and columns.names and len(rows) > 1 and not _is_stochastic(entries):
        entries = entries if total_row is None else np.delete(entries, total_row, axis=0)
        for position in (len(columns) - 1, 0):
            is_state = columns.names[position] in rows.names
            if (
                not is_state
                and entries[:, position].min() > 1
                and _is_stochastic(np.delete(entries, position, axis=1))
            ):
                return position
    return None


def _match_names(
    rows: _Axis, columns: _Axis, sheet: Sheet, first_state: int
) -> tuple[list[str], Indices, Indices]:
    """Return the states, and the position of each among the rows and among the columns."""
    if rows.names and columns.names:
        row_names, column_names = unify_spelling(rows.names, columns.names, sheet)
        states = list(dict.fromkeys(row_names + column_names))
        note_missing_states(row_names, column_names, sheet)
        return states, _find_positions(states, row_names), _find_positions(states, column_names)
    if len(rows) != len(columns):
        raise sheet.create_error(
            f"This row has {len(columns)} entries, but the matrix has {len(rows)} rows. "
            "Each state needs one row and one column.",
            rows.indices[0],
        )
    positions = np.arange(len(rows))
    return (
        rows.names or columns.names or number_states(len(rows), first_state),
        positions,
        positions,
    )


def _find_positions(states: list[str], names: list[str]) -> Indices:
    positions = {name: position for position, name in enumerate(names)}
    return np.array([positions.get(state, ABSENT) for state in states])

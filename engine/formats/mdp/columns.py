"""The columns of a decision process's table, found by a header or by their order."""

import re
from collections.abc import Sequence

from engine.errors import InputError, quote_text
from engine.formats.cells import Sheet
from engine.formats.columns import find_columns
from engine.formats.splitting import drop_empty, is_numeric_cell
from engine.limits import Limits, check_limit

_SYNONYMS = {
    "state": "state s s1 st statet from fromstate source currentstate current etat",
    "action": "action a",
    "next": "next s2 st1 statet1 snext nextstate sprime stateprime to tostate target successor "
    "newstate suivant",
    "probability": "probability prob p proba probabilite transitionprobability",
    "reward": "reward r rewards recompense",
    "terminated": "terminated done",
}
_DEFAULT_CELLS = {"probability": "1", "reward": "0", "terminated": "0"}
_UNASSIGNED_DISCOUNT = re.compile(r"(?i)(?:gamma|γ|discount(?:.factor)?)[\s:]+([\d.,/]+)")
_ROW_SYNTAX = "A row is: state action next probability reward. A grid starts with the line 'grid'."


class Columns:
    """The cells of each column, by its standard name. Adjustments go to the sheet's notes."""

    def __init__(self, sheet: Sheet, limits: Limits) -> None:
        sheet = _skip_titles(sheet.drop_blank_rows())
        header = sheet.head[0] if len(sheet) else []
        if indices := _match_header(header):
            _check_header(sheet, indices)
            width, sheet = len(header), sheet.skip_rows(1)
        else:
            margin = next((index for index, cell in enumerate(header) if cell), 0)
            width, indices = (
                margin + 5,
                dict(zip(_SYNONYMS, range(margin, margin + 5), strict=False)),
            )
        if not len(sheet):
            raise InputError(f"There are no transitions. {_ROW_SYNTAX}")
        check_limit(len(sheet), limits.transitions, "transitions")
        self._sheet, self._indices = sheet, indices
        cells = self._read_cells(width)
        self.cells = {name: [cell] * len(sheet) for name, cell in _DEFAULT_CELLS.items()}
        for name, index in indices.items():
            self.cells[name] = column = cells[index::width]
            if name not in ("reward", "terminated") and "" in column:
                message = f"The cell in the column {quote_text(name)} is empty."
                raise self.create_error(name, message, column.index(""))

    def _read_cells(self, width: int) -> list[str]:
        """Return the cells of all rows in one list, `width` for each."""
        cells, min_width = list[str](), max(self._indices.values()) + 1
        for index, row in enumerate(self._sheet.iterate_rows()):
            if len(row) < min_width or any(row[width:]):
                count = len(drop_empty(row))
                message = f"This row has {count} {'cell' if count == 1 else 'cells'}, not {width}."
                raise self._sheet.create_error(f"{message} {_ROW_SYNTAX}", index)
            cells += row if len(row) == width else (row + [""] * width)[:width]
        return cells

    def create_error(self, column: str, message: str, row_index: int) -> InputError:
        return self._sheet.create_error(message, row_index, self._indices.get(column))


def _match_header(row: Sequence[str]) -> dict[str, int]:
    """Return the index of each named column, or nothing if `row` is no header."""
    found = find_columns(row, [names.split() for names in _SYNONYMS.values()])
    indices = {name: k for name, k in zip(_SYNONYMS, found, strict=True) if k is not None}
    is_header = {"state", "action", "next"} <= indices.keys()
    return indices if is_header and not any(map(is_numeric_cell, row)) else {}


def _skip_titles(sheet: Sheet) -> Sheet:
    """Skip the rows above a header. Without one, a title has fewer than 3 cells."""
    has_header = any(map(_match_header, sheet.head))
    for row in sheet.head[:-1]:
        cells = drop_empty(row)
        is_data = len(cells) >= 3 and (not has_header or all(map(is_numeric_cell, cells[-2:])))
        if is_data or _match_header(row):
            break
        if match := _UNASSIGNED_DISCOUNT.fullmatch(" ".join(cells)):
            raise sheet.create_error(f"Write the discount as 'gamma = {match[1]}'.", 0)
        sheet = sheet.skip_title()
    return sheet


def _check_header(sheet: Sheet, indices: dict[str, int]) -> None:
    unknown = drop_empty([x for k, x in enumerate(sheet.head[0]) if k not in indices.values()])
    missing = [name for name in ("probability", "reward") if name not in indices]
    if unknown and missing:
        raise sheet.create_error(
            f"The header has no column {quote_text(missing[0])}, and {quote_text(unknown[0])} is "
            f"not a known column. {_ROW_SYNTAX}",
            0,
        )
    sheet.notes.extend(f"Ignored the column {quote_text(name)}." for name in unknown)
    sheet.notes.extend(f"With no {x} column, each {x} is {_DEFAULT_CELLS[x]}." for x in missing)

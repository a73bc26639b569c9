"""Where a matrix is in a sheet: its titles, its header and its column of labels."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from engine.errors import InputError, quote_text
from engine.formats.cells import Sheet
from engine.formats.parameters import ParameterTable
from engine.formats.splitting import counts_upward, drop_empty, is_numbered_title, is_numeric_cell
from engine.formats.values import ZERO_PLACEHOLDERS, clean_cell
from engine.numbers import is_number, parse_number
from engine.symbolic.expression import collect_names
from engine.symbolic.parser import REST

_TITLE_MARK = re.compile(r"^\s*>+\s|[=:](?:\s|$)|\b(?:matrix|matrice)\b", re.IGNORECASE)
_OPERATOR = re.compile(r"[-−+*/^(²³]|^[\d.]+[^\W\d]$")
_SAMPLE_SIZE = 12


class Layout(NamedTuple):
    """A matrix's rows without titles, and where its labels are.

    The labels, if any, are in the cells at `first_column`, and the entries follow.
    """

    sheet: Sheet
    has_header: bool
    has_labels: bool
    first_column: int


def count_leading_blanks(rows: Sequence[list[str]]) -> int:
    return min(next((index for index, cell in enumerate(row) if cell), len(row)) for row in rows)


def strip_trailing_blanks(cells: list[str]) -> list[str]:
    return cells[: len(cells) - count_leading_blanks([cells[::-1]])]


def _sums_to_one(rows: Sequence[list[str]]) -> bool:
    cells = [list(map(clean_cell, row)) for row in rows[:8]]
    if not all(is_number(cell) and cell[0] != "-" for row in cells for cell in row):
        return False
    sums = [sum(map(parse_number, row)) for row in cells]
    return any(sums) and all(abs(total - 1) <= 1e-3 for total in sums if total)


def _are_distinct_integers(cells: list[str]) -> bool:
    return all(cell.removeprefix("-").isdecimal() for cell in cells) and len(set(cells)) == len(
        cells
    )


def detect_layout(sheet: Sheet, parameters: ParameterTable) -> Layout:
    """Return the layout of the matrix in `sheet`. What is skipped is added to its notes."""
    detector = _Detector(sheet, parameters)
    while len(sheet) > 1 and detector.has_title(sheet):
        sheet = sheet.skip_title()
    sheet = detector.drop_blank_rows(sheet)
    if not len(sheet):
        raise InputError(
            "There are no entries. Give a matrix, or transitions such as 'a -> b 1/2'."
        )
    sheet, margin = detector.skip_axis_names(sheet)
    return detector.find_labels(sheet, margin)


class _Detector:
    """Tells labels from entries.

    A cell is a word unless it is a number or an expression of known parameters: those that the
    text defines, and those that it uses in a formula such as `1-p`.
    """

    def __init__(self, sheet: Sheet, parameters: ParameterTable) -> None:
        self._parameters = parameters
        self._known_names = {*parameters.assignments, REST}
        for assignment in parameters.assignments.values():
            self._known_names |= self._collect_names(assignment.text) or set()
        for row in sheet.head[:_SAMPLE_SIZE]:
            for cell in row[:_SAMPLE_SIZE]:
                if _OPERATOR.search(cell) and not is_numeric_cell(cell):
                    self._known_names |= self._collect_names(cell) or set()

    def _collect_names(self, cell: str) -> set[str] | None:
        """Return the names in `cell`, or None if it is no expression."""
        try:
            return collect_names(self._parameters.parse(clean_cell(cell)))
        except InputError:
            return None

    def _is_word(self, cell: str) -> bool:
        if cell in ZERO_PLACEHOLDERS or is_numeric_cell(cell) or cell.lower() in ("nan", "inf"):
            return False
        names = self._collect_names(cell)
        return names is None or not names <= self._known_names

    def _count_words(self, cells: list[str]) -> int:
        return sum(map(self._is_word, cells[:_SAMPLE_SIZE]))

    def _is_mostly_words(self, cells: list[str]) -> bool:
        return 2 * self._count_words(cells) > min(len(cells), _SAMPLE_SIZE)

    def has_title(self, sheet: Sheet) -> bool:
        """Return whether the first row of `sheet` is neither a header nor a row of entries."""
        first, *others = sheet.head
        others = [row for row in others if any(row)]
        cells = drop_empty(first)
        if not cells or not others:
            return not cells and bool(others) and self._count_words(others[0]) > 0
        labels = {drop_empty(row)[0] for row in others}
        if is_numbered_title(sheet.lines[0]) and cells[-1] not in labels:
            return True
        if self._is_row_of_entries(first) or len(labels.intersection(cells)) > 1:
            return False
        if sheet.separator == " " and _TITLE_MARK.search(sheet.lines[0]):
            return True
        width = Counter(map(len, others)).most_common(1)[0][0]
        row_count = len(sheet.drop_blank_rows())
        if len(cells) == 1:
            is_empty_row = (
                self._count_words([first[0], others[-1][0]]) == 2 and row_count == width - 1
            )
            is_single_state = row_count == 2 and max(len(drop_empty(others[0])), width) <= 2
            return not is_empty_row and not is_single_state
        if self._count_words(others[0]) > 1 and not any(map(is_numeric_cell, others[0])):
            return self._count_words(others[-1]) <= 1
        return row_count - 1 in (width - 1, width) and len(first) not in (row_count - 1, width)

    def _is_row_of_entries(self, row: list[str]) -> bool:
        """Return whether `row` is mostly values, or numbers with a separator unlike the others'."""
        cells = drop_empty(row)[:_SAMPLE_SIZE]
        value_count = len(cells) - self._count_words(cells)
        is_unsplit = re.fullmatch(r"[\d.,;|/%\s]+", "".join(cells)) is not None
        return is_unsplit or 2 * value_count > len(cells) - (len(row) > 2)

    def drop_blank_rows(self, sheet: Sheet) -> Sheet:
        """Drop blank rows, except in an unlabelled square, where one is an absorbing state."""
        filled_sheet = sheet.drop_blank_rows()
        if len(filled_sheet) < len(sheet) and all(
            len(row) == len(sheet) and not self._count_words(row) for row in sheet.head
        ):
            rows = list(sheet.iterate_rows())
            for index, row in enumerate(rows):
                if not any(row) and any(any(other[index : index + 1]) for other in rows):
                    return sheet
        return filled_sheet

    def skip_axis_names(self, sheet: Sheet) -> tuple[Sheet, int]:
        """Skip a name such as "from" under the header or left of the labels.

        Returns the remaining rows, and the index of their first column.
        """
        head = sheet.head
        margin = count_leading_blanks(head)
        if len(head) < 3:
            return sheet, margin
        cells = drop_empty(head[1])
        if (
            len(cells) == 1
            and cells == head[1][margin : margin + 1]
            and self._is_word(cells[0])
            and cells[0] not in head[0]
        ):
            sheet.notes.append(f"Skipped {quote_text(cells[0])} as the name of the rows.")
            return sheet.select_rows([0, *range(2, len(sheet))]), margin
        outer, inner = (
            [row[k] for row in head[1:] if any(row[k : k + 1])] for k in (margin, margin + 1)
        )
        is_axis_name = len(outer) == 1 and self._is_word(outer[0]) and len(inner) == len(head) - 1
        if is_axis_name and not any(head[0][: margin + 2]):
            sheet.notes.append(f"Skipped {quote_text(outer[0])} as the name of the rows.")
            return sheet, margin + 1
        return sheet, margin

    def find_labels(self, sheet: Sheet, margin: int) -> Layout:
        """Decide whether the first row and the first column hold names."""
        rows = [row[margin:] or [""] for row in sheet.head]
        top, *others = rows
        row_count, width = len(sheet), max(len(strip_trailing_blanks(row)) for row in rows)
        corner, column = top[0], [row[0] for row in others]
        header = drop_empty(top)
        has_corner_gap = not corner or len(strip_trailing_blanks(top)) < width
        is_square = row_count == width == len(top)
        if not others:
            return Layout(
                sheet, self._is_mostly_words(top[1:] or top), self._is_word(corner), margin
            )
        # A name that heads both a row and a column is a label, even if it reads as an expression.
        shared_names = {cell for cell in column if not is_numeric_cell(cell)} & {*header}
        if (
            shared_names - ZERO_PLACEHOLDERS
            and len(set(column)) == len(column)
            and (has_corner_gap or self._is_word(corner))
        ):
            return Layout(sheet, True, True, margin)
        if is_square and corner and not self._is_word(corner) and self._is_formula_matrix(rows):
            return Layout(sheet, False, False, margin)
        has_labels = self._is_mostly_words(column) or (
            self._is_word(corner) and 2 * self._count_words(column) == len(column)
        )
        if self._is_mostly_words(header if has_corner_gap else top[1:] or top):
            is_indexed = _are_distinct_integers(column) and len(column) > 1 and row_count == width
            return Layout(sheet, True, has_labels or has_corner_gap or is_indexed, margin)
        if has_labels:
            is_named = self._is_word(corner) or len(top) == width == row_count + 1
            return Layout(sheet, not is_named or row_count == width, True, margin)
        if self._has_numeric_labels(rows, has_corner_gap):
            return Layout(sheet, True, True, margin)
        if len(rows[-1]) != row_count:
            is_spare_row = _sums_to_one([top]) and sorted(header) != ["0", "1"]
            is_distinct = len(set(header)) == len(header) == width
            if (
                row_count == width + 1
                and is_distinct
                and not is_spare_row
                and not self._has_total_row(rows)
            ):
                return Layout(sheet, True, False, margin)
            labels = [corner, *column]
            are_names = _are_distinct_integers(labels) or not any(map(is_numeric_cell, labels))
            is_total = self._has_total_row([list(cells) for cells in zip(*rows, strict=False)])
            if (
                width == row_count + 1
                and are_names
                and not _sums_to_one(rows)
                and (counts_upward(labels) or not is_total)
            ):
                return Layout(sheet, False, True, margin)
        return Layout(sheet, False, False, max(0, min(margin, margin + width - row_count)))

    def _is_formula_matrix(self, rows: list[list[str]]) -> bool:
        cells = [cell for row in rows for cell in row[:_SAMPLE_SIZE] if not is_numeric_cell(cell)]
        return any(cells) and all(self._collect_names(cell) is not None for cell in cells)

    def _has_numeric_labels(self, rows: list[list[str]], has_corner_gap: bool) -> bool:
        top, *others = rows
        column = [row[0] for row in others]
        header = drop_empty(top) if has_corner_gap else drop_empty(top[1:])
        if len(column) < 2 or len(set(column)) < len(column) or len(set(header)) < len(header):
            return False
        if not has_corner_gap and not self._is_word(top[0]):
            # A square of integers holds counts, however symmetric it is.
            entries = [row[1:] for row in others]
            is_counts = all(cell.isdecimal() for row in entries for cell in drop_empty(row))
            is_matched = set(column) == set(header[: len(column)]) or set(column) == set(header)
            return is_matched and not is_counts and _sums_to_one(entries) and not _sums_to_one(rows)
        numbers = [cell for cell in column + header if not self._is_word(cell)]
        is_matched = 2 * len(set(column) & set(header)) > min(len(column), len(header))
        are_names = all(cell.removeprefix("-").isdecimal() for cell in numbers) or _sums_to_one(
            [row[1:] for row in others]
        )
        return is_matched and are_names and not _sums_to_one(rows)

    def _has_total_row(self, rows: list[list[str]]) -> bool:
        cells = [list(map(clean_cell, row)) for row in rows]
        if len(rows) < 3 or not all(is_number(cell) for row in cells for cell in row):
            return False
        columns = zip(*(map(parse_number, row) for row in cells), strict=False)
        return all(sum(column[:-1]) == column[-1] for column in columns)

"""The knight's value tables and lists of cases."""

import math
import re
from collections.abc import Sequence

import numpy as np

from engine.arrays import Floats
from engine.errors import InputError, attach_filename, quote_text
from engine.formats.binary import read_npy, write_npy
from engine.formats.cells import Sheet, read_sheet
from engine.formats.columns import find_columns
from engine.formats.splitting import drop_empty
from engine.formats.spreadsheet import write_csv
from engine.knight.board import get_square_name, parse_square
from engine.knight.game import TABLE_SHAPE, Game, check_table_shape
from engine.limits import Limits, check_limit
from engine.numbers import is_number, parse_number
from engine.source import Source

MAX_CASES = 100_000
_INDEX_LABELS = list(map(str, range(64)))
_CASE_SYNTAX = (
    "A case is the knight's row and column, then the pawn's, each from 0 to 7; or their two "
    "squares, as in a8 h1."
)
_SQUARE = re.compile("[a-h][1-8]", re.IGNORECASE)
_CASE_WORD = re.compile(r"[^\s,;|()\[\]{}'\"]+")
# Such a name does not say whether it is a row or a column, or whose it is.
_COORDINATE_NAME = re.compile(r"(?i)(?:[knp]|knight|pawn)[\w.]*")
_PIECES = (("knight", "k", "n"), ("pawn", "p"))
_COORDINATE_COLUMNS = [
    [piece + axis for piece in names for axis in axes]
    for names in _PIECES
    for axes in (("row", "r"), ("col", "column", "c"))
]
_SQUARE_COLUMNS = [
    [names[0] + suffix for suffix in ("", "square", "pos", "position", "start")]
    for names in _PIECES
]


def contains_cases(source: Source, limits: Limits) -> bool:
    """Return whether `source` lists cases. A row of a table has 64 values, and a case has 4."""
    with attach_filename(source.name):
        return source.suffix != ".npy" and all(
            len(row) < 32 for row in read_sheet(source, limits).head
        )


def read_table(source: Source, game: Game, limits: Limits) -> Floats:
    """Return the 64×64 table of a .npy file, a text file or a workbook."""
    with attach_filename(source.name):
        if source.suffix == ".npy":
            table = read_npy(source.load(limits).data or b"", check_table_shape)
        else:
            table = _parse_table(read_sheet(source, limits).drop_blank_rows())
        return game.validate_table(table)


def _parse_table(sheet: Sheet) -> Floats:
    """A title, a header row and a column of labels may stand before the 64×64 values."""
    header_count = len(sheet) - 64
    if not 0 <= header_count <= 2 or any(map(_is_table_row, sheet.head[:header_count])):
        raise InputError(f"The table has {len(sheet)} rows. It must have 64, of 64 values each.")
    body = sheet.skip_rows(header_count)
    rows = list(body.iterate_rows())
    while all(len(row) > 64 and not row[-1] for row in rows):
        rows = [row[:-1] for row in rows]
    labels = [row[0] for row in rows]
    is_labelled = labels == _INDEX_LABELS or not any(map(is_number, labels))
    first = 1 if is_labelled and len(rows[0]) > 64 else 0
    table = np.empty((64, 64))
    for index, row in enumerate(rows):
        if len(row) != first + 64:
            raise body.create_error(f"This row has {len(row) - first} values, not 64.", index)
        for column, cell in enumerate(row[first:]):
            try:
                table[index, column] = _parse_entry(cell)
            except InputError as error:
                raise body.create_error(error.message, index, first + column) from None
    return table


def _is_table_row(cells: list[str]) -> bool:
    return sum(map(is_number, cells)) > 32 and drop_empty(cells)[-64:] != _INDEX_LABELS


def _parse_entry(cell: str) -> float:
    try:
        return float(cell) if cell else math.nan
    except ValueError:
        return float(parse_number(cell))


def write_table(table: Floats, suffix: str) -> str | bytes:
    """Return `table` as a .npy file of shape (8, 8, 8, 8), or else as 64×64 CSV."""
    if suffix == ".npy":
        return write_npy(table.reshape(TABLE_SHAPE))
    return write_csv(table.reshape(64, 64).tolist())


def read_cases(
    source: Source, game: Game, limits: Limits
) -> tuple[list[tuple[int, int]], list[str]]:
    """Return each case's knight and pawn, and notes on what was skipped.

    A header may name the columns in any order.
    """
    with attach_filename(source.name):
        sheet = read_sheet(source, limits).drop_blank_rows()
        check_limit(len(sheet), MAX_CASES + 2, "lines of cases")
        sheet, header, columns = _read_case_header(sheet)
        cases = []
        for index, cells in enumerate(sheet.iterate_rows()):
            # pandas and R label their rows, and may leave that column out of the header.
            offset = int(len(cells) == len(header) + 1 and bool(cells[-1]))
            if columns and len(cells) > max(columns) + offset and not any(cells[len(header) + 1 :]):
                cells = [cells[column + offset] for column in columns]
            elif columns and (columns != sorted(columns) or len(header) > len(columns)):
                raise sheet.create_error(
                    f"This row has {len(cells)} cells, not {len(header)}.", index
                )
            words = _CASE_WORD.findall(" ".join(cells))
            if (case := _parse_case(words)) is None:
                raise sheet.create_error(
                    f"{_CASE_SYNTAX} Got {quote_text(' '.join(words))}.", index
                )
            if blocked := game.obstacles.intersection(case):
                message = f"A piece starts on the obstacle {get_square_name(min(blocked))}."
                raise sheet.create_error(message, index)
            cases.append(case)
        if not cases:
            raise InputError(f"There are no cases. {_CASE_SYNTAX}")
        return cases, sheet.notes


def _read_case_header(sheet: Sheet) -> tuple[Sheet, list[str], list[int]]:
    """Return the rows of cases, the header above them, and the columns that it names."""
    while len(sheet):
        header = sheet.get_row(0)
        if drop_empty(header) == _INDEX_LABELS[:4] and sheet.separator != " ":
            if not header[0]:
                return sheet.skip_rows(1), header, list(map(header.index, _INDEX_LABELS[:4]))
            raise sheet.create_error(
                "0,1,2,3 may be a case or the header that pandas writes. Delete a header; above "
                "a case, put the header knight_row,knight_col,pawn_row,pawn_col.",
                0,
            )
        words = _CASE_WORD.findall(" ".join(header))
        values = [word for word in words if is_number(word) or _SQUARE.fullmatch(word)]
        if len(values) > 1 or len(values) == len(words) or any(map(_SQUARE.fullmatch, words)):
            break
        for synonyms in (_COORDINATE_COLUMNS, _SQUARE_COLUMNS):
            columns = [index for index in find_columns(header, synonyms) if index is not None]
            if len(columns) == len(synonyms):
                return sheet.skip_rows(1), header, columns
        if len(words) == 4 and sum(map(bool, map(_COORDINATE_NAME.fullmatch, words))) > 2:
            message = (
                "Name the columns knight_row, knight_col, pawn_row and pawn_col, in any order."
            )
            raise sheet.create_error(message, 0)
        sheet = sheet.skip_title()
    return sheet, [], []


def _parse_case(words: Sequence[str]) -> tuple[int, int] | None:
    if len(words) == 2 and all(map(_SQUARE.fullmatch, words)):
        return parse_square(words[0]), parse_square(words[1])
    if len(words) != 4 or not all(map(is_number, words)):
        return None
    numbers = list(map(parse_number, words))
    if not all(number in range(8) for number in numbers):
        return None
    return int(8 * numbers[0] + numbers[1]), int(8 * numbers[2] + numbers[3])

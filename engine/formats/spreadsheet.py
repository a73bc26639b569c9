"""Tables for spreadsheets: numbers arrive as numbers, and text arrives as text."""

import csv
import io
import math
import re
from collections.abc import Iterable
from fractions import Fraction

from engine.numbers import Number, approximate_number, format_number_input
from engine.symbolic.expression import Formula

type Cell = str | Number | Formula | None

# Text that a spreadsheet would evaluate, or convert to a date or a time.
_NEEDS_GUARD = re.compile(r"'*\s*(?:[=+@]|-(?!\d+(?:\.\d+)?$)|\d+[-/:]\d+(?:[-/:]\d+)?$)")
_PLAIN_CELL = re.compile(r"\w*|=?[-+]?[\d.]+(?:[/eE][-+]?\d+)?")
# Spreadsheets compute in floats, which hold integers of up to 1,024 bits.
_MAX_INTEGER_BITS = 1_000


def guard_text(text: str) -> str:
    """Prefix `text` with an apostrophe if a spreadsheet would not take it literally."""
    return f"'{text}" if _NEEDS_GUARD.match(text) else text


def unguard_text(text: str) -> str:
    """Invert `guard_text`."""
    return text[1:] if text.startswith("'") and _NEEDS_GUARD.match(text, 1) else text


def format_cell(value: Cell) -> str:
    """Return the text that a spreadsheet reads as `value`.

    A fraction whose decimal does not end is the formula `=4/11`, since `4/11` would be a date.
    """
    match value:
        case None:
            return ""
        case str():
            return guard_text(value)
        case Formula():
            return guard_text(value.format_text())
        case Fraction() if max(map(int.bit_length, value.as_integer_ratio())) > _MAX_INTEGER_BITS:
            return str(approximate_number(value))
        case float() if not math.isfinite(value):
            return "" if math.isnan(value) else guard_text(str(value))
        case Fraction() | float():
            text = format_number_input(value)
            return f"={text}" if "/" in text else text
    return str(value)


def write_csv(rows: Iterable[Iterable[Cell]], separator: str = ",") -> str:
    """Return `rows` as delimited text. A `str` cell is a user's text, and is guarded."""
    output = io.StringIO()
    plain_writer = csv.writer(output, delimiter=separator, lineterminator="\n")
    quoting_writer = csv.writer(
        output, delimiter=separator, lineterminator="\n", quoting=csv.QUOTE_ALL
    )
    for row in map(list, rows):
        cells = list(map(format_cell, row))
        # Quotes keep a name from being read back as a comment, an arrow or a separator.
        is_plain = all(
            _PLAIN_CELL.fullmatch(cell)
            for cell, value in zip(cells, row, strict=True)
            if isinstance(value, str)
        )
        (plain_writer if is_plain or separator == "\t" else quoting_writer).writerow(cells)
    return output.getvalue()


def write_clipboard_text(rows: Iterable[Iterable[Cell]]) -> str:
    """Return `rows` as tab-separated text, to paste into a spreadsheet."""
    return write_csv(rows, "\t")

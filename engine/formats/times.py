"""The order of the times in a column: numbers, dates, or times of day."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from itertools import product

import numpy as np

from engine.arrays import Indices
from engine.errors import InputError, quote_text

_DATE_FORMATS = (
    *("", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m/%d/%y", "%Y/%m", "%m/%Y"),
    *("%d/%b/%Y", "%d/%b/%y", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%b %Y", "%B %Y"),
)
_TIME_FORMATS = ("", "%H:%M", "%H:%M:%S", "%H:%M:%S/%f", "%Hh%M", "%I:%M %p", "%I:%M:%S %p")
_PUNCTUATION = str.maketrans("-.", "//", ",")
_LABEL = re.compile(r"(\d{4})?[^\W\d]*[ _-]?[^\W\d]+[ _-]?(\d{1,3})")

type _Parser = Callable[[str], int | float]


def rank_times(cells: list[str], create_error: Callable[[str, str], InputError]) -> Indices:
    """Return the rank of each cell's time. `create_error` takes a message and the faulty cell.

    Dates such as 01/02/2024 are refused if the order depends on whether the day comes first.
    """
    distinct = list(dict.fromkeys(cells))
    rankings, longest_count = [], 0
    for parse, is_conclusive in _list_parsers(distinct):
        times: list[int | float] = []
        with suppress(ValueError, OverflowError):
            times.extend(map(parse, distinct))
        longest_count = max(longest_count, len(times))
        if len(times) == len(distinct):
            rankings.append(np.unique(times, return_inverse=True)[1])
            if is_conclusive:
                break
    if not rankings:
        cell = distinct[longest_count]
        raise create_error(f"{quote_text(cell)} is not a time like 12, 09:30 or 2024-01-31.", cell)
    if (differs := rankings[0] != rankings[-1]).any():
        cell = distinct[int(differs.argmax())]
        message = f"{quote_text(cell)} may have the day or the month first. Write it as 2024-01-31."
        raise create_error(message, cell)
    ranks = dict(zip(distinct, rankings[0].tolist(), strict=True))
    return np.fromiter(map(ranks.__getitem__, cells), np.intp, len(cells))


def _list_parsers(cells: list[str]) -> Iterator[tuple[_Parser, bool]]:
    """Yield each parser, and whether its success rules out the later ones."""
    yield from ((parse, True) for parse in (int, _parse_decimal, _parse_iso_time))
    for formats in product(_DATE_FORMATS, _TIME_FORMATS):
        yield partial(_parse_formatted_time, " ".join(formats).strip()), False
    if len({re.sub(r"\d+", "", cell) for cell in cells}) == 1:
        yield _parse_label, True


def _parse_decimal(cell: str) -> float:
    return float(cell.replace(",", ".").replace("n", "?").replace("N", "?"))


def _parse_iso_time(cell: str) -> float:
    time = datetime.fromisoformat(cell)
    return time.replace(tzinfo=time.tzinfo or UTC).timestamp()


def _parse_formatted_time(time_format: str, cell: str) -> float:
    time = datetime.strptime(cell.translate(_PUNCTUATION), time_format or "?")
    return time.replace(tzinfo=UTC).timestamp()


def _parse_label(cell: str) -> int:
    """Parse `t3`, `week 12` or `2024-Q1`."""
    if not (match := _LABEL.fullmatch(cell)):
        raise ValueError(cell)
    return int(match[1] or 0) * 1_000 + int(match[2])

"""Splitting one line into cells: separators, quotes and arrows."""

import csv
import re
from collections.abc import Sequence
from functools import cache

from engine.errors import InputError
from engine.numbers import NUMBER_PATTERN, is_number

ARROW = re.compile(r"[-–—−]+>|[→⟶➔⇒]|=>")
LIST_MARKER = r"(?:\d+[.)]|[-*•–])\s+(?![\s=→-])"
QUOTED = r'"(?:[^"]|"")*"'
# In order of preference. The comma comes last because it may be a decimal mark.
_SEPARATORS = "\t;| ,"
_MAX_ARROW_LINE_LENGTH = 1_000
_WORD = re.compile(rf"({QUOTED}|“[^”]*”)|(\S+)")
_NUMBERED_TITLE = re.compile(r"\s*[A-ZÀ-Ý][^\W\d]{2,}( [^\W\d]+)* \d+\s*")
_GROUP = re.compile(r'"[^"]*"|\([^()]*\)')
_NAME = rf'{QUOTED}|“[^”]*”|(?:\([^()]*\)|[^",;\t(]|\((?![^()]*\)))+?'
_WEIGHT = rf"{NUMBER_PATTERN}|\S+?(?:\s+[-−+*/·×]\s+\S+?)*"
_ARROW_LINE = rf"\s*(?:{LIST_MARKER})?({_NAME})[\s,;]*(?:{ARROW.pattern})[\s,;]*({_NAME})"
_LINE_END = r"[\s,;]*(?:#.*)?"
# Spaces inside one value, as in `1 / 2`, `25 %` and `1 - p`.
_INNER_SPACE = re.compile(
    r"(?<=\d)\s+(?=%)|(?<=\d)\s*(/)\s*(?=\d)|(?<=[\w)]) ([+*/·×]|[-−](?= (?:[^\W\d]|\())) (?=[\w(])"
)
_SPACED_OPERATORS = (" %", " /", "/ ", " - ", " + ", " * ")
_SPECIAL_NUMBER = re.compile(
    rf"={NUMBER_PATTERN}|[1-9]\d{{0,2}}(?:[,.' \xa0\u202f’]\d{{3}})+(?:[.,]\d+)?"
)


@cache
def _compile_transition_patterns() -> tuple[re.Pattern[str], ...]:
    """These take milliseconds to compile, and only a list of transitions needs them."""
    return (
        re.compile(rf"{_ARROW_LINE}\s+:\s*(\S.*?){_LINE_END}"),
        re.compile(rf"{_ARROW_LINE}[\s,;:=]+({_WEIGHT}){_LINE_END}"),
    )


def is_numeric_cell(cell: str) -> bool:
    """Return whether `cell` is a number, also as `=4/11` or with thousands separators."""
    return is_number(cell) or _SPECIAL_NUMBER.fullmatch(cell) is not None


def drop_empty(cells: list[str]) -> list[str]:
    return [cell for cell in cells if cell]


def counts_upward(names: Sequence[str]) -> bool:
    """Return whether `names` are 0, 1, 2, … or 1, 2, 3, …."""
    return any(list(names) == list(map(str, range(first, first + len(names)))) for first in (0, 1))


def has_arrow(line: str) -> bool:
    """Return whether `line` has an arrow outside quotes."""
    return ARROW.search(re.sub('"[^"]*"', "", line)) is not None


def is_numbered_title(line: str) -> bool:
    """Return whether `line` is like "Exercise 2" or "Markov chain 1"."""
    return _NUMBERED_TITLE.fullmatch(line) is not None


def unquote_name(name: str) -> str:
    is_quoted = len(name) > 1 and name[0] + name[-1] in ('""', "“”")
    return name[1:-1].replace('""', '"') if is_quoted else name


def detect_separator(lines: list[str]) -> str:
    """Return the first separator that splits most `lines` into cells with a number.

    A number in the first or last cell is better evidence than one elsewhere. Lines without numbers
    are split at the first separator that most of them contain.
    """
    for at_either_end in (True, False):
        scores = {
            separator: sum(_yields_number(line, separator, at_either_end) for line in lines)
            for separator in _SEPARATORS
        }
        best_score = max(scores.values())
        if best_score and 2 * best_score >= len(lines) - 2:
            return next(separator for separator in scores if 2 * scores[separator] > best_score)
    ungrouped = [_GROUP.sub("", line) for line in lines]
    for separator in _SEPARATORS.replace(" ", ""):
        if 2 * sum(separator in line for line in ungrouped) > len(lines):
            return separator
    return max(scores, key=scores.__getitem__) if best_score else " "


def _yields_number(line: str, separator: str, at_either_end: bool) -> bool:
    if separator != " " and separator not in line:
        return False
    if separator == " " and "," in line:
        words = _GROUP.sub("", line).split()[:50]
        if any("," in word and not is_numeric_cell(word.rstrip(";")) for word in words):
            return False
    cells = split_line(separator, line)
    filled = drop_empty(cells)
    candidates = filled[:1] + filled[-1:] if at_either_end else filled
    return len(cells) > 1 and any(map(is_numeric_cell, candidates))


def split_line(separator: str, line: str) -> list[str]:
    """Return the cells of `line`. The separator " " stands for any run of white space."""
    if separator == " ":
        return _split_at_spaces(line)
    if '"' in line:
        try:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        except csv.Error:
            raise InputError("A quoted cell is not closed, or is too long.") from None
    elif separator == "," and "(" in line:
        cells = re.split(r",(?![^()]{0,200}\))", line)
    else:
        cells = line.split(separator)
    return list(map(str.strip, cells))


def split_arrow_line(line: str) -> list[str]:
    """Return the source, target and weight of `a -> b 1/2`, or else the words of `line`."""
    words = line.split()
    if len(words) == 4 and words[1] == "->" and '"' not in line and words[2].isalnum():
        return [words[0], words[2], words[3].rstrip(",;")]
    if len(line) < _MAX_ARROW_LINE_LENGTH:
        for pattern in _compile_transition_patterns():
            if match := pattern.fullmatch(line):
                cells = [cell.strip() for cell in match.groups()]
                # `a <-> b` and `a -> b -> c` are not single transitions with unusual names.
                unquoted = [name for name in cells[:2] if not name.startswith('"')]
                if any(name.endswith("<") or ARROW.search(name) for name in unquoted):
                    return [line]
                return list(map(unquote_name, cells))
    return _split_words(line if '"' in line else ARROW.sub(" ", line))


def has_only_plain_words(text: str) -> bool:
    """Return whether `str.split` gives the cells of each line of `text`."""
    # A search for one character is many times faster than a search for a substring with a space.
    operators = (operator for operator in _SPACED_OPERATORS if operator.strip() in text)
    return text.isascii() and not any(map(text.__contains__, (*'">;', *operators)))


def _split_at_spaces(line: str) -> list[str]:
    is_transition = (">" in line or not line.isascii()) and has_arrow(line)
    return split_arrow_line(line) if is_transition else _split_words(line)


def _split_words(line: str) -> list[str]:
    if '"' in line or "“" in line:
        return [word or unquote_name(quoted) for quoted, word in _WORD.findall(line)]
    if any(map(line.__contains__, _SPACED_OPERATORS)) or not line.isascii():
        line = _INNER_SPACE.sub(r"\1\2", line)
    return line.rstrip("; ").split()

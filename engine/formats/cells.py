"""Text or a workbook as a sheet: rows of cells, each row with its line number."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import compress, count, pairwise
from typing import Self

from engine.errors import InputError, quote_text
from engine.formats.splitting import (
    QUOTED,
    detect_separator,
    drop_empty,
    has_arrow,
    has_only_plain_words,
    is_numeric_cell,
    split_arrow_line,
    split_line,
)
from engine.formats.text import WORKBOOK_SUFFIXES, normalize_text
from engine.limits import Limits
from engine.source import Source
lazy from engine.formats import workbook
lazy from engine.formats.console import clean_console_output
lazy from engine.formats.pasted import split_pasted_matrix

HEAD_ROW_COUNT = 40
# Pasted literals are converted to rows with this separator, which no cell contains.
PASTED_SEPARATOR = "\x1f"
_MAX_TITLE_COUNT = 50
_MAX_SAMPLE_LENGTH = 2_000
_MARKDOWN_RULE = re.compile(r"\s*```.*|[|:+ -]*(?:---|:-|-:|\|-+\|)[|:+ -]*")
_R_INDEX = re.compile(r"\[,\d+\]|\[\d+,\]")
_CELL_ERROR = re.compile(r"#(N/A|[A-Z/0]+[!?])")
_OPEN_CELL = re.compile(r'(?!\s*#)(?:.*[,;\t])?"(?:[^"]|"")*+$')
_CLOSED_CELL = re.compile(r'(?:[^"]|"")*+"(?:[,;\t]|$)')
_SEPARATOR_LINE = re.compile(r'\s*"?sep=(.)"?[,;]*')
# Between spaces, any `#` after a space starts a comment. In delimited text `Room #3` is a name.
_BEFORE_COMMENT = re.compile(rf'(?:{QUOTED}|[^"])*?(?=[ \t]+#)')
_BEFORE_DELIMITED_COMMENT = re.compile(rf'(?:{QUOTED}|[^"])*?(?=(?<=[\d%])[ \t]+#|[ \t]+#(?: |$))')


@dataclass
class Sheet:
    """Lines that are split on demand, so that a large file is never held as cells all at once.

    `lines` have no comments. `notes` is shared with every sheet that is selected from this one.
    """

    line_numbers: Sequence[int]
    lines: Sequence[str]
    separator: str
    has_arrows: bool = False
    is_workbook: bool = False
    notes: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.line_numbers)

    def __iter__(self) -> Iterator[tuple[int, list[str]]]:
        return zip(self.line_numbers, self.iterate_rows(), strict=True)

    def iterate_rows(self) -> Iterator[list[str]]:
        if self.has_arrows:
            return map(split_arrow_line, self.lines)
        if self.separator == " " and has_only_plain_words("\n".join(self.lines)):
            return map(str.split, self.lines)
        return map(partial(split_line, self.separator), self.lines)

    def get_row(self, index: int) -> list[str]:
        return next(self.select_rows([index]).iterate_rows())

    @cached_property
    def head(self) -> list[list[str]]:
        """The cells of the first HEAD_ROW_COUNT rows."""
        return list(self.select_rows(range(min(len(self), HEAD_ROW_COUNT))).iterate_rows())

    def select_rows(self, indices: Iterable[int]) -> Self:
        indices = list(indices)
        line_numbers = [self.line_numbers[index] for index in indices]
        return replace(self, line_numbers=line_numbers, lines=[self.lines[i] for i in indices])

    def skip_rows(self, count: int) -> Self:
        return replace(self, line_numbers=self.line_numbers[count:], lines=self.lines[count:])

    def skip_title(self) -> Self:
        """Skip the first row, and say so in `notes` unless it is blank."""
        if len(self.notes) >= _MAX_TITLE_COUNT:
            message = f"More than {_MAX_TITLE_COUNT} lines precede the table. Start each with #."
            raise self.create_error(message, 0)
        if title := " ".join(drop_empty(self.get_row(0))):
            self.notes.append(describe_title(self.line_numbers[0], title))
        return self.skip_rows(1)

    def drop_blank_rows(self) -> Self:
        if self.separator == " " and '""' not in self.lines:
            return self
        padding = f'{self.separator} \t"'
        indices = [index for index, line in enumerate(self.lines) if line.strip(padding)]
        return self if len(indices) == len(self) else self.select_rows(indices)

    def find_cell_offset(self, row_index: int, cell_index: int) -> int:
        """Return the offset of a cell in its line, or -1 if it is not there literally."""
        line, start, end = self.lines[row_index], -1, 0
        cells = self.get_row(row_index)
        if self.has_arrows and cell_index == len(cells) - 1:
            return line.rfind(cells[cell_index])
        for index, cell in enumerate(cells[: cell_index + 1]):
            if index and self.separator != " ":
                end = line.find(self.separator, end) + 1
            start = line.find(cell, end)
            end = max(end, start + len(cell))
        return start if cell_index < len(cells) and self.separator != PASTED_SEPARATOR else -1

    def create_error(
        self, message: str, row_index: int, cell_index: int | None = None
    ) -> InputError:
        """Return an error at a row, or at one of its cells."""
        line_number = self.line_numbers[row_index]
        if cell_index is None:
            return InputError(message, line_number)
        if self.is_workbook:
            cell_name = workbook.format_cell_name(line_number, cell_index)
            return InputError(f"Cell {cell_name}: {message}", line_number)
        offset = self.find_cell_offset(row_index, cell_index)
        return InputError(message, line_number, offset + 1 or None)


def describe_title(line_number: int, title: str) -> str:
    """Return the note on a line that was skipped."""
    return f"Skipped line {line_number} as a title: {quote_text(title)}."


def load_text(source: Source, limits: Limits) -> workbook.Worksheet:
    """Return the normalized text of `source`, which for a workbook is that of one worksheet."""
    source = source.load(limits)
    if source.data is None:
        return workbook.Worksheet(normalize_text(source.text or ""), [])
    if source.suffix not in WORKBOOK_SUFFIXES:
        raise InputError(f"A {source.suffix} file cannot be used here. Save the table as CSV.")
    text, notes = workbook.read_workbook(source.data, limits)
    return workbook.Worksheet(normalize_text(text), notes)


def read_sheet(source: Source, limits: Limits) -> Sheet:
    """Return the rows of a text file or a workbook."""
    text, notes = load_text(source, limits)
    return replace(split_text(text, is_workbook=source.data is not None), notes=notes)


def split_text(text: str, *, is_workbook: bool = False) -> Sheet:
    """Return the rows of `text`, without blank lines and comments."""
    text = normalize_text(text)
    if not is_workbook and (sheet := _split_pasted(text)):
        return sheet
    if "[," in text or ",]" in text:
        text = _R_INDEX.sub(lambda match: " " * len(match[0]), text)
    lines = clean_console_output(text).split("\n")
    if '"' in text:
        _join_quoted_lines(lines)
    if "```" in text or "--" in text or ("|" in text and "-" in text):
        lines = ["" if _MARKDOWN_RULE.fullmatch(line) else line for line in lines]
    separator = workbook.SEPARATOR if is_workbook else None
    if match := _SEPARATOR_LINE.fullmatch(lines[0]):
        separator, lines[0] = match[1], ""
    is_filled = list(map(bool, map(str.strip, lines)))
    line_numbers, lines = list(compress(count(1), is_filled)), list(compress(lines, is_filled))
    sample = [
        line[:_MAX_SAMPLE_LENGTH].rsplit(" #", 1)[0]
        for line in lines[:HEAD_ROW_COUNT] + lines[HEAD_ROW_COUNT:][-HEAD_ROW_COUNT:]
        if not line.lstrip().startswith("#")
    ]
    has_arrows = 2 * sum(map(has_arrow, sample)) >= len(sample) > 0 and has_arrow(sample[-1])
    has_arrows = has_arrows or 2 * sum(map(has_arrow, sample)) > len(sample)
    separator = " " if has_arrows else separator or detect_separator(sample)
    sheet = Sheet(line_numbers, lines, separator, has_arrows, is_workbook)
    return _drop_comments(sheet) if "#" in text else sheet


def _join_quoted_lines(lines: list[str]) -> None:
    """Join the lines of a row with a line break in a quoted cell, and blank the later ones."""
    indices = [index for index, line in enumerate(lines) if line.count('"') % 2]
    for first, last in pairwise(indices):
        if _OPEN_CELL.match(lines[first]) and _CLOSED_CELL.match(lines[last]):
            lines[first : last + 1] = [" ".join(lines[first : last + 1]), *[""] * (last - first)]


def _split_pasted(text: str) -> Sheet | None:
    if not any(map(text.__contains__, ("[", "{", "c("))):
        return None
    text = re.sub(r"(?m)(?:^|(?<=\s))#.*|^```.*", "", text)
    if not (rows := split_pasted_matrix(text)):
        return None
    line_numbers, line_number, previous_offset = [], 1, 0
    for offset, _ in rows:
        line_number += text.count("\n", previous_offset, offset)
        line_numbers.append(line_number)
        previous_offset = offset
    return Sheet(line_numbers, [PASTED_SEPARATOR.join(row) for _, row in rows], PASTED_SEPARATOR)


def _drop_comments(sheet: Sheet) -> Sheet:
    """Remove comments. A word that starts with `#` stays if the file uses it as a state's name."""
    indices = [index for index, line in enumerate(sheet.lines) if "#" in line]
    rows = dict(zip(indices, sheet.select_rows(indices).iterate_rows(), strict=True))
    leading = {index for index in indices if sheet.lines[index].lstrip().startswith("#")}
    names = _find_names_with_hash(rows, leading)
    is_delimited = sheet.separator not in " \t"
    before_comment = _BEFORE_DELIMITED_COMMENT if is_delimited else _BEFORE_COMMENT
    lines, comments = list(sheet.lines), set()
    for index, cells in rows.items():
        if index in leading or (lines[index].startswith('"# ') and not any(cells[1:])):
            is_corner = is_delimited and cells[0] == "#" and any(cells[1:])
            is_name = cells[0] in names and len(cells) > 2
            if not (is_corner or is_name or _CELL_ERROR.fullmatch(cells[0])):
                comments.add(index)
        elif names.isdisjoint(cells) and (match := before_comment.match(lines[index])):
            lines[index] = match[0]
    data_indices = (index for index in range(len(sheet)) if index not in comments)
    return replace(sheet, lines=lines).select_rows(data_indices)


def _find_names_with_hash(rows: dict[int, list[str]], leading: set[int]) -> set[str]:
    """Return the words with a leading `#` that are targets, or label both a row and a column."""
    row_labels = {
        rows[index][0]
        for index in leading
        if any(rows[index][1:]) and all(map(is_numeric_cell, drop_empty(rows[index][1:])))
    }
    names = set()
    for index in rows.keys() - leading:
        if len(rows[index]) == 3 and is_numeric_cell(rows[index][2]):
            names.add(rows[index][1])
        if index < len(leading) + 2:
            names.update(row_labels.intersection(rows[index]))
    return {name for name in names if name.startswith("#")}

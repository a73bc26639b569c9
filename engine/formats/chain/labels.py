"""Matching the labels of a matrix's rows with those of its columns."""

from collections.abc import Callable
from dataclasses import replace
from itertools import takewhile
lazy from difflib import get_close_matches

from engine.errors import quote_text
from engine.formats.cells import PASTED_SEPARATOR, Sheet
from engine.formats.columns import normalize_header
from engine.formats.splitting import counts_upward, is_numeric_cell
from engine.limits import Limits

_MAX_COMPARED_NAME_COUNT = 5_000


def move_label_column(sheet: Sheet, limits: Limits) -> Sheet:
    """Return `sheet` with its row labels first, if they are in a later column.

    A first column that only numbers the rows is left out.
    """
    header, *body = sheet.drop_blank_rows().head
    if len(body) < 2 or len(sheet) > limits.dense_states or {*map(len, body)} != {len(header)}:
        return sheet
    columns = list(map(list, zip(*body, strict=True)))
    text_indices = [k for k, cell in enumerate(body[0]) if cell and not is_numeric_cell(cell)]
    if len(text_indices) != 1 or (index := text_indices[0]) == 0 or not any(columns[0]):
        return sheet
    labels = set(columns[index])
    has_numeric_label = any(map(is_numeric_cell, labels))
    if len(labels) < len(body) or has_numeric_label or not labels <= {*header} - {header[index]}:
        return sheet
    sheet = sheet.drop_blank_rows()
    sheet.notes.append(f"Read the names of the rows from column {index + 1}.")
    first = int(header[0] not in labels and counts_upward(columns[0]))
    if first:
        sheet.notes.append("Left out the first column, which numbers the rows.")
    lines = [
        PASTED_SEPARATOR.join([*row[index : index + 1], *row[first:index], *row[index + 1 :]])
        for row in sheet.iterate_rows()
    ]
    return replace(sheet, lines=lines, separator=PASTED_SEPARATOR, is_workbook=False)


def _find_common_prefix(names: list[str]) -> str:
    pairs = zip(min(names), max(names), strict=False)
    return "".join(first for first, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


def _strip_common_words(names: list[str]) -> list[str]:
    """Return `names` without what they share, as in "From calm" and "From storm"."""
    prefix = _find_common_prefix(names).rstrip("0123456789")
    suffix = _find_common_prefix([name[::-1] for name in names])[::-1]
    if not all(name.removeprefix(prefix).isdecimal() for name in names):
        prefix = prefix[: max(map(prefix.rfind, " _.:>")) + 1]
    suffix = suffix[min((k for k in map(suffix.find, " _.('") if k >= 0), default=len(suffix)) :]
    return [name.removeprefix(prefix).removesuffix(suffix) or name for name in names]


def unify_spelling(
    rows: list[str], columns: list[str], sheet: Sheet
) -> tuple[list[str], list[str]]:
    """Return the row names and the column names, spelled alike where they name one state."""
    if set(rows) <= set(columns) or set(columns) <= set(rows):
        return rows, columns
    is_square, are_disjoint = len(rows) == len(columns), set(rows).isdisjoint(columns)
    if are_disjoint and len(rows) > 1:
        stripped_rows, stripped_columns = _strip_common_words(rows), _strip_common_words(columns)
        if len(set(stripped_rows) & set(stripped_columns)) == min(len(rows), len(columns)):
            sheet.notes.append(
                f"Matched names such as {quote_text(rows[0])} and {quote_text(columns[0])} "
                "without their common words."
            )
            return stripped_rows, stripped_columns
        if is_square and (counts_upward(rows) or counts_upward(stripped_columns)):
            sheet.notes.append(
                "Matched rows and columns in order, since only one of the two is named."
            )
            return (columns, columns) if counts_upward(rows) else (rows, rows)
    matchers: tuple[Callable[[str, str], bool], ...] = (
        lambda row, column: normalize_header(row) == normalize_header(column) != "",
        lambda row, column: (
            are_disjoint and row.casefold().startswith(column.casefold().rstrip("."))
        ),
    )
    stray_rows = list(set(rows) - set(columns))
    for is_match in matchers if len(stray_rows) < 100 else ():
        spellings = {}
        for column in set(columns) - set(rows):
            if len(matches := [row for row in stray_rows if is_match(row, column)]) == 1:
                spellings[column] = matches[0]
        if spellings and len(set(spellings.values())) == len(spellings):
            column, row = min(spellings.items())
            sheet.notes.append(f"Matched names such as {quote_text(row)} and {quote_text(column)}.")
            return rows, [spellings.get(name, name) for name in columns]
    return rows, columns


def note_similar_names(names: list[str], notes: list[str]) -> None:
    """Note the first two names that differ only in case or in a final period."""
    spellings: dict[str, str] = {}
    for name in names[:_MAX_COMPARED_NAME_COUNT]:
        other = spellings.setdefault(name.casefold().rstrip("."), name)
        if other != name and len(name) > 2:
            notes.append(f"{quote_text(other)} and {quote_text(name)} count as different states.")
            return


def note_missing_states(rows: list[str], columns: list[str], sheet: Sheet) -> None:
    """Note the states that lack a column. Refuse a missing row that may be a misspelling."""
    row_set, column_set = set(rows), set(columns)
    stray_rows = [name for name in rows if name not in column_set]
    for position, name in enumerate(columns if stray_rows else ()):
        if name not in row_set:
            is_in_position = len(rows) == len(columns) and rows[position] not in column_set
            similar = get_close_matches(name, stray_rows[:100], 1, 0.75)
            if is_in_position or similar or len(stray_rows) == len(rows):
                row = quote_text(
                    similar[0] if similar else rows[position] if is_in_position else stray_rows[0]
                )
                raise sheet.create_error(
                    f"The column {quote_text(name)} has no row, and the row {row} has no column. "
                    "Spell them alike, or add the missing row.",
                    0,
                )
    if stray_rows:
        listed = ", ".join(stray_rows[:6]) + (", …" if len(stray_rows) > 6 else "")
        sheet.notes.append(f"No column, so never entered: {listed}.")

"""A sheet read as a list with one transition, or one page's links, on each line."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable
from itertools import count

import numpy as np

from engine.arrays import Indices
from engine.errors import InputError, quote_text
from engine.formats.cells import Sheet
from engine.formats.chain.labels import note_similar_names
from engine.formats.chain.table import CellTransitions
from engine.formats.columns import (
    SOURCE_NAMES,
    TARGET_NAMES,
    find_columns,
    is_id_name,
    is_time_name,
)
from engine.formats.parameters import ParameterTable
from engine.formats.splitting import (
    drop_empty,
    has_arrow,
    is_numbered_title,
    is_numeric_cell,
)
from engine.formats.spreadsheet import unguard_text
from engine.formats.values import CellValues, encode_cells
from engine.limits import Limits, check_limit

_WEIGHT_NAMES = (
    *("probability", "prob", "proba", "probabilite", "p", "pr", "transitionprobability"),
    *("transitionprob", "pij", "rate", "rates", "transitionrate", "intensity", "taux"),
    *("weight", "poids", "value", "percent", "percentage", "count", "counts", "n", "freq"),
    *("frequency", "effectif"),
)
_R_TABLE_HEADER = ["Var1", "Var2", "Freq"]
_MAX_TITLE_COUNT = 5
_NOT_A_TRANSITION = (
    "A transition is 'from to probability', such as 'a b 1/2' or 'a -> b 1/2', with the same "
    "separator on every line. A comment starts with #."
)


def find_header(sheet: Sheet) -> tuple[int, list[int]] | None:
    """Return the index of a header such as `from, to, probability`, and those three columns."""
    for row_index, row in enumerate(() if sheet.has_arrows else sheet.head[: _MAX_TITLE_COUNT + 1]):
        if any(map(is_numeric_cell, row)) and len(drop_empty(row)) > 2:
            break
        source, target, weight = find_columns(row[:30], (SOURCE_NAMES, TARGET_NAMES, _WEIGHT_NAMES))
        if drop_empty(row) == _R_TABLE_HEADER:
            source, target = map(row.index, _R_TABLE_HEADER[:2])
        filled = [index for index, cell in enumerate(row) if cell]
        body = sheet.head[row_index + 1 :]
        labels = {cell for other in body for cell in other}
        if source is None or target is None or row[source] in labels or row[target] in labels:
            continue
        is_square = all(len(other) == len(row) == len(sheet) - row_index - 1 for other in body)
        if body and is_square and all(map(is_numeric_cell, labels)):
            # States may have such names too, above a matrix.
            has_fraction = any(not other[source].lstrip("-").isdecimal() for other in body)
            if weight is None or len(filled) > 3 or has_fraction:
                return None
        if weight is None and len(filled) == 3 and len(row[source] + row[target]) > 2:
            (weight,) = set(filled) - {source, target}
            if is_time_name(row[weight]) or is_id_name(row[weight]):
                return None
        if weight is not None:
            return row_index, [source, target, weight]
    return None


def resembles_list(sheet: Sheet) -> bool:
    """Return whether most rows have three cells, of which the first two are not probabilities."""
    rows = [row for row in map(drop_empty, sheet.head) if row]
    triples = [
        row
        for row in rows
        if len(row) == 3 and (any(map(is_numeric_cell, row)) or not is_numeric_cell(row[0]))
    ]
    fractional_count = sum(
        sum(
            is_numeric_cell(cell) and not cell.lstrip("-").isdigit() and "%" not in cell
            for cell in row
        )
        > 1
        for row in triples
    )
    is_wide = bool(rows) and max(map(len, rows[-2:])) > 3
    return (
        2 * len(triples) >= len(rows) - (0 if is_wide else 2)
        and len(triples) > 2 * fractional_count
    )


def is_unlikely_list(sheet: Sheet) -> bool:
    """Return whether a state would be called 0.5, a row is a header, or many weights are 0."""
    rows = [row for row in sheet.head if len(row) == 3]
    has_value_as_name = any(
        re.fullmatch(r"\d*[.,/]\d+|1-\D.*|rest", cell) for row in rows for cell in row[:2]
    )
    labels = [row[0] for row in rows[1:]]
    has_header = (
        bool(rows) and rows[0][1:] == labels and all(is_numeric_cell(x[1]) for x in rows[1:])
    )
    has_corner = any(not row[0] and all(row[1:]) for row in rows) or (
        has_header and not any(map(is_numeric_cell, labels))
    )
    return (
        has_value_as_name or has_corner or 3 * sum(row[2] == "0" for row in rows) >= len(rows) > 0
    )


def read_list(sheet: Sheet, parameters: ParameterTable, limits: Limits) -> CellTransitions:
    """Return the transitions in `sheet`.

    States are in the order of their first transitions out, and those with none come last.
    """
    sheet = sheet.drop_blank_rows()
    check_limit(len(sheet) - _MAX_TITLE_COUNT, limits.transitions, "or more transitions")
    header = find_header(sheet)
    title_count, columns = header or (_count_titles(sheet), _find_filled_columns(sheet))
    body = sheet.skip_rows(title_count + bool(header))
    if not len(body):
        raise sheet.create_error(_NOT_A_TRANSITION, 0)
    source_names, target_names, cells = _read_columns(body, columns, allow_extra=bool(header))
    states, sources, targets = index_states(source_names, target_names, limits)
    note_similar_names(states, sheet.notes)
    if body.has_arrows:
        _check_split_weights(body, states, targets, cells)
    if not header:
        _check_titles(sheet, title_count, set(states))
        _check_first_transition(body, sources, targets)
    for _ in range(title_count):
        sheet = sheet.skip_title()
    if header and (
        unused := [cell for k, cell in enumerate(sheet.head[0]) if cell and k not in columns]
    ):
        sheet.notes.append(f"Columns not used: {', '.join(map(quote_text, unused))}.")
    texts, codes = encode_cells(cells)

    def create_cell_error(message: str, code: int) -> InputError:
        return body.create_error(message, int((codes == code).argmax()), columns[2])

    values = CellValues(texts, parameters, create_cell_error)
    row_indices, cell_indices = np.arange(len(codes)), np.array(columns[2:])
    return CellTransitions(states, sources, targets, codes, values, body, row_indices, cell_indices)


def _find_filled_columns(sheet: Sheet) -> list[int]:
    """Return the columns of the last sampled row that has three cells."""
    rows = ([index for index, cell in enumerate(row) if cell] for row in reversed(sheet.head))
    return next((columns for columns in rows if len(columns) == 3), [0, 1, 2])


def _read_columns(
    sheet: Sheet, columns: list[int], allow_extra: bool
) -> tuple[list[str], list[str], list[str]]:
    sources, targets, weights = list[str](), list[str](), list[str]()
    is_plain = columns == [0, 1, 2]
    for cells in sheet.iterate_rows():
        if not is_plain or len(cells) != 3 or "" in cells:
            has_extra = not allow_extra and len(drop_empty(cells)) > 3
            cells = drop_empty([cells[index] for index in columns if index < len(cells)])
            if len(cells) != 3 or has_extra:
                raise sheet.create_error(_NOT_A_TRANSITION, len(sources))
        sources.append(cells[0])
        targets.append(cells[1])
        weights.append(cells[2])
    return sources, targets, weights


def index_states(
    source_names: list[str],
    target_names: list[str],
    limits: Limits,
    first_names: Iterable[str] = (),
) -> tuple[list[str], Indices, Indices]:
    index: defaultdict[str, int] = defaultdict(count().__next__)
    _, sources, targets = (
        np.fromiter(map(index.__getitem__, names), np.intp)
        for names in (first_names, source_names, target_names)
    )
    check_limit(len(index), limits.sparse_states, "states")
    return list(map(unguard_text, index)), sources, targets


def _count_titles(sheet: Sheet) -> int:
    """Return how many lines precede the first transition."""
    lines = sheet.lines[: _MAX_TITLE_COUNT + 1]
    for index, (line, row) in enumerate(zip(lines, map(drop_empty, sheet.head), strict=False)):
        later_rows = sheet.head[index + 1 :]
        has_weight = len(row) >= 3 and (is_numeric_cell(row[2]) or _has_formula(row, later_rows))
        if has_arrow(line) or (has_weight and not (sheet.has_arrows and is_numbered_title(line))):
            return index
    return 0


def _has_formula(row: list[str], later_rows: list[list[str]]) -> bool:
    """Return whether `row` is a transition such as `a b p`, and no header such as `u v w`."""
    if len(row) != 3 or not re.fullmatch(r"\w\d*|rest|lambda|mu|[\d(].*|\w[-+*/(^].*", row[2]):
        return False
    is_isolated = all(set(row).isdisjoint(other) for other in later_rows)
    return not (later_rows and is_isolated and row[2].isidentifier())


def _check_titles(sheet: Sheet, title_count: int, states: Container[str]) -> None:
    """Refuse a line before the transitions that may be one with other punctuation."""
    for index, row in enumerate(sheet.head[:title_count]):
        cells = drop_empty(row)
        words = re.findall(r"\w+", text := " ".join(cells))
        names_state = any(word in states for word in cells[:2] + words[:2])
        if is_numbered_title(text):
            is_transition = any(cell in states for cell in cells[:-1])
        elif len(words) > 2 and words[-1].isdecimal():
            is_transition = names_state or (len(cells) < 4 and all(map(str.isdecimal, words[2:])))
        else:
            is_transition = names_state and len(cells) <= 3
        if is_transition:
            raise sheet.create_error(_NOT_A_TRANSITION, index)


def _check_split_weights(
    body: Sheet, states: list[str], targets: Indices, cells: list[str]
) -> None:
    """Refuse `a -> b 2 p`, whose target would be "b 2", if there is a state b."""
    names = set(states)
    for index, name in enumerate(states):
        match = " " in name and re.fullmatch(r"(.+?) +(?:[\d(].*|\w)", name)
        if match and match[1] in names and (is_target := targets == index).any():
            row_index = int(is_target.argmax())
            if not is_numeric_cell(cells[row_index]) and not re.search(
                '[:"]', body.lines[row_index]
            ):
                message = f"The target may be {quote_text(match[1])} or {quote_text(name)}."
                raise body.create_error(f"{message} Put ' : ' before the weight.", row_index)


def _check_first_transition(body: Sheet, sources: Indices, targets: Indices) -> None:
    may_be_title = is_numbered_title(body.lines[0]) and len(body) > 1
    if may_be_title and not np.isin([sources[0], targets[0]], [sources[1:], targets[1:]]).any():
        raise body.create_error(
            "This may be a title, or a transition between two states that no other line names. "
            "Start a title with #, or write the transition as 'a -> b 1'.",
            0,
        )

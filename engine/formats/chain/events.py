"""Event logs: tables whose columns give a state and, optionally, an identifier and a time."""

import re
from collections.abc import Callable
from itertools import chain, groupby, pairwise

import numpy as np

from engine.arrays import Indices
from engine.errors import InputError, SuggestedFix, quote_text
from engine.formats.cells import Sheet
from engine.formats.chain.options import ReadOptions
from engine.formats.columns import (
    SOURCE_NAMES,
    TARGET_NAMES,
    find_columns,
    is_id_name,
    is_time_name,
    normalize_header,
)
from engine.formats.splitting import drop_empty, is_numeric_cell
from engine.formats.values import create_cell_index
lazy from engine.formats.times import rank_times

FIT = SuggestedFix("fit a chain to the observed states", "fit")
MISSING_CELLS = ("", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "#N/A", "?")
STATE_NAMES = (
    *("state", "states", "etat", "status", "activity", "event", "action", "weather", "meteo"),
    *("room", "page", "location", "stage", "rating", "grade", "category", "class"),
    *("condition", "observation", "observations", "outcome", "value", "data", "x", "conceptname"),
)
TIME_CELL = re.compile(r"\d{4}-\d\d-\d\d.*|\d\d?([/.])\d\d?\1\d{4}.*|\d\d?:\d\d(?::[\d.]+)?")
# Columns that together give one time, from the most significant.
_TIME_PARTS = (
    ("year", "month", "day", "hour", "minute"),
    ("year", "quarter"),
    ("year", "week"),
    *((day, time) for day in ("date", "day") for time in ("time", "hour")),
)
_CYCLIC_TIME_NAMES = ("quarter", "month", "week", "day", "hour", "minute")
_MIN_CYCLE_LENGTH = 20
_MAX_TITLE_COUNT = 5
_MAX_LISTED_COLUMNS = 8
_NAMED_STATE = re.compile(r"[^\W\d][\w ]*")


def find_event_header(sheet: Sheet) -> int | None:
    """Return the index of a row of several names, none of which recurs below it."""
    rows = sheet.head
    for index, row in enumerate(() if sheet.has_arrows else rows[:_MAX_TITLE_COUNT]):
        names, body = drop_empty(row), rows[index + 1 :]
        if len(body) > 1 and _is_numbered_header(row, body):
            return index
        if len(row) > 1 and len(body) > 1 and len(row) >= len(drop_empty(body[-1])):
            is_label = len(names) > 1 or (len(row) == 2 and not row[0])
            if is_label and len(set(names)) == len(names) and not any(map(is_numeric_cell, names)):
                is_uniform = 2 * sum(len(other) == len(row) for other in body) > len(body)
                if is_uniform and set(names).isdisjoint(chain.from_iterable(body)):
                    return index
        if len(names) > 1 and (sheet.separator != " " or len(row) == len(rows[-1])):
            break
    return None


def _is_numbered_header(row: list[str], body: list[list[str]]) -> bool:
    """Return whether `row` numbers columns of named states, as pandas does, or lists years."""
    first = int(not row[0].isdecimal()) if row else 0
    if len(row) < 2 or not all(cell.isdecimal() and len(cell) < 5 for cell in row[first:]):
        return False
    is_rising = all(int(left) < int(right) for left, right in pairwise(row[first:]))
    cells = [cell for other in body for cell in drop_empty(other[first:])]
    is_uniform = all(len(other) == len(row) for other in body)
    return is_rising and is_uniform and bool(cells) and all(map(_NAMED_STATE.fullmatch, cells))


def has_event_header(sheet: Sheet) -> bool:
    """Return whether `sheet` has a header that names a time or an identifier."""
    index = find_event_header(sheet)
    names = [] if index is None else sheet.head[index]
    return any(len(name) > 1 and (is_id_name(name) or is_time_name(name)) for name in names)


def read_events(sheet: Sheet, options: ReadOptions) -> tuple[list[str], Indices]:
    """Return the states, sequence after sequence, and the length of each sequence.

    A column that `options` does not name is found by its header. The name "" stands for no column.
    """
    for _ in range(find_event_header(sheet) or 0):
        sheet = sheet.skip_title()
    log = _EventLog(sheet)
    state, identifier, time = (
        log.find_column(name) if name else None
        for name in (options.state_column, options.id_column, options.time_column)
    )
    if state is None and (pair := log.find_transition_columns()):
        return log.read_rows(pair)
    unused = [k for k, name in enumerate(log.header) if name and k not in (state, identifier, time)]
    if options.id_column is None:
        identifier = log.choose_column(unused, is_id_name, "id_column")
    times = [] if time is None else [time]
    if options.time_column is None:
        times = log.choose_time_columns(unused)
    if state is None:
        if log.are_successive_observations(unused):
            return log.read_rows(unused)
        state = log.choose_state_column(unused)
    unused = [index for index in unused if index != state]
    identifiers = [] if identifier is None else [identifier]
    roles = {"states": [state], "identifiers": identifiers, "times": times}
    used = [
        f"{role} from {' and '.join(map(log.describe, ks))}" for role, ks in roles.items() if ks
    ]
    sheet.notes.append(f"Read {', '.join(used)}.")
    if unused:
        sheet.notes.append(f"Columns not used: {', '.join(map(log.describe, unused))}.")
    may_have_id = identifier is None and options.id_column is None
    return log.read_sequences(state, identifier, times, unused if may_have_id else [])


class _EventLog:
    """The columns of a sheet whose first row is a header."""

    def __init__(self, sheet: Sheet) -> None:
        self.header, self._body = sheet.get_row(0), sheet.skip_rows(1)
        width, cells = len(self.header), list[str]()
        for row_index, row in enumerate(self._body.iterate_rows()):
            if len(row) != width:
                if any(row[width:]):
                    message = f"This row has {len(row)} cells, but the header has {width}."
                    raise self._body.create_error(message, row_index)
                row = (row + [""] * width)[:width]
            cells += row
        self._columns = [cells[index::width] for index in range(width)]

    def describe(self, index: int) -> str:
        return quote_text(self.header[index])

    def find_column(self, name: str) -> int:
        if name in self.header:
            return self.header.index(name)
        (index,) = find_columns(self.header, [[normalize_header(name)]])
        if index is None:
            listed = ", ".join(map(quote_text, drop_empty(self.header)[:_MAX_LISTED_COLUMNS]))
            raise InputError(f"No column is called {quote_text(name)}. The columns are {listed}.")
        return index

    def find_transition_columns(self) -> list[int]:
        """Return the columns of a table with one observed transition on each row."""
        source, target = find_columns(self.header, (SOURCE_NAMES, TARGET_NAMES))
        if source is None or target is None:
            return []
        states = {*self._columns[source], *self._columns[target]}
        are_names = not any(map(is_numeric_cell, states))
        is_longer = are_names and sum(map(states.issuperset, self._columns)) > 2
        is_disjoint = set(self._columns[source]).isdisjoint(self._columns[target])
        return [] if is_longer or is_disjoint else [source, target]

    def are_successive_observations(self, indices: list[int]) -> bool:
        """Return whether the columns are successive observations, as `t1`, `t2` and `t3` are."""
        names = [self.header[index] for index in indices]
        if len(names) < 2 or any(normalize_header(name) in STATE_NAMES for name in names):
            return False
        values = [set(self._columns[index]) - {""} for index in indices]
        is_shared = all(first & second for first, second in pairwise(values))
        is_numeric = all(map(is_numeric_cell, chain.from_iterable(values)))
        is_numbered = len({re.sub(r"\d+", "", name) for name in names}) == 1
        return is_numbered or (is_shared and not is_numeric)

    def _create_choice_error(self, message: str, field: str, indices: list[int]) -> InputError:
        role = field.removesuffix("_column")
        fixes = [
            SuggestedFix(f"take the {role} from {self.describe(k)}", field, self.header[k])
            for k in indices[:_MAX_LISTED_COLUMNS]
        ]
        if field != "state_column":
            fixes.append(SuggestedFix(f"use no {role} column", field, ""))
        return InputError(message, fixes=fixes)

    def choose_column(
        self, unused: list[int], is_match: Callable[[str], bool], field: str
    ) -> int | None:
        """Remove the one column whose name matches from `unused`, and return it."""
        matches = [index for index in unused if is_match(self.header[index])]
        if len(matches) > 1 and len({re.sub(r"\d+", "", self.header[k]) for k in matches}) > 1:
            listed = " and ".join(map(self.describe, matches[:2]))
            message = f"Both {listed} may be the {field.replace('_', ' ')}."
            raise self._create_choice_error(message, field, matches)
        return unused.pop(unused.index(matches[0])) if len(matches) == 1 else None

    def choose_time_columns(self, unused: list[int]) -> list[int]:
        """Remove the columns that give the time from `unused`, and return them."""
        named = {
            normalize_header(self.header[k]): k for k in unused if is_time_name(self.header[k])
        }
        for parts in _TIME_PARTS if len(named) > 1 else ():
            if named.keys() == set(parts[: len(named)]):
                return [unused.pop(unused.index(named[part])) for part in parts[: len(named)]]
        dated = {
            self.header[k] for k in unused if TIME_CELL.fullmatch("".join(self._columns[k][:1]))
        }
        is_match = is_time_name if named else dated.__contains__
        index = self.choose_column(unused, is_match, "time_column")
        return [] if index is None else [index]

    def choose_state_column(self, unused: list[int]) -> int:
        named = [k for k in unused if normalize_header(self.header[k]) in STATE_NAMES]
        exact = [k for k in named if normalize_header(self.header[k]) == "state"]
        if len(candidates := exact or named or unused) == 1:
            return candidates[0]
        candidates = unused or [index for index, name in enumerate(self.header) if name]
        listed = ", ".join(map(self.describe, candidates[:_MAX_LISTED_COLUMNS]))
        message = f"Choose the column that holds the state, among {listed}."
        raise self._create_choice_error(message, "state_column", candidates)

    def read_rows(self, indices: list[int]) -> tuple[list[str], Indices]:
        """Return one sequence for each row, from the columns at `indices`."""
        first, last = self.describe(indices[0]), self.describe(indices[-1])
        self._body.notes.append(f"Read each row as a sequence, from {first} to {last}.")
        rows = zip(*(self._columns[index] for index in indices), strict=True)
        return list(chain.from_iterable(rows)), np.full(len(self._body), len(indices))

    def read_sequences(
        self, state: int, identifier: int | None, times: list[int], id_candidates: list[int]
    ) -> tuple[list[str], Indices]:
        """Return one sequence for each identifier, in order of time."""
        groups = np.zeros(len(self._body), np.intp)
        if identifier is not None:
            index = create_cell_index() | dict.fromkeys(MISSING_CELLS, 0)
            groups[:] = list(map(index.__getitem__, self._columns[identifier]))
            if not groups.all():
                message = f"This row has no {self.describe(identifier)}."
                raise self._body.create_error(message, int(groups.argmin()))
            if groups.max() == len(groups):
                message = (
                    f"No value of {self.describe(identifier)} repeats, so no transition is seen."
                )
                raise self._create_choice_error(message, "id_column", [])
        if times:
            order = self._sort_by_time(groups, times, id_candidates)
        else:
            self._check_is_one_sequence(id_candidates)
            order = groups.argsort(kind="stable")
        return list(map(self._columns[state].__getitem__, order.tolist())), np.bincount(groups)

    def _check_is_one_sequence(self, id_candidates: list[int]) -> None:
        """Refuse a column whose values come in blocks, as identifiers do."""
        for index in id_candidates:
            blocks = [value for value, _ in groupby(self._columns[index])]
            if 1 < len(blocks) == len(set(blocks)) <= len(self._body) / 2:
                message = f"Each value of {self.describe(index)} may be a sequence of its own."
                raise self._create_choice_error(message, "id_column", [index])

    def _sort_by_time(self, groups: Indices, times: list[int], id_candidates: list[int]) -> Indices:
        keys = np.array([*map(self._read_times, reversed(times)), groups])
        order = np.lexsort(keys)
        is_tied = ~np.diff(keys[:, order]).any(axis=0)
        if id_candidates and is_tied.any():
            message = "Several events have the same time, so they may be of several sequences."
            raise self._create_choice_error(message, "id_column", id_candidates)
        unsorted = groups.argsort(kind="stable")
        if (order == unsorted).all():
            return order
        name, first_cell = self.header[times[0]], self._columns[times[0]][0]
        is_cyclic = normalize_header(name) in _CYCLIC_TIME_NAMES or re.match(r"\d+:", first_cell)
        has_second_cycle = (np.diff(unsorted.argsort()[order])[is_tied] > 1).any()
        if is_cyclic and (has_second_cycle or self._wraps_around(times[0], unsorted, groups)):
            message = (
                f"The values of {quote_text(name)} start again, so they do not give the order."
            )
            raise self._create_choice_error(message, "time_column", [])
        self._body.notes.append("Reordered the rows by time.")
        return order

    def _wraps_around(self, index: int, rows: Indices, groups: Indices) -> bool:
        """Return whether hours or days rise along `rows`, except past midnight or a month's end."""
        cells = self._columns[index]
        numbers = np.array([int(re.sub(r"\D.*", "", cells[row][:3]) or 0) for row in rows.tolist()])
        steps = np.diff(numbers)[np.diff(groups[rows]) == 0]
        return bool(steps.min() < 0 and steps[steps < 0].max() <= -_MIN_CYCLE_LENGTH)

    def _read_times(self, index: int) -> Indices:
        def create_error(message: str, cell: str) -> InputError:
            error = self._body.create_error(message, self._columns[index].index(cell), index)
            # One faulty cell among valid times is to be corrected, since the rows may be unsorted.
            if cell == self._columns[index][0] or TIME_CELL.fullmatch(cell):
                error.fixes = (SuggestedFix("keep the order of the rows", "time_column", ""),)
            return error

        return rank_times(self._columns[index], create_error)

"""A sheet read as observed data: one state a line, one sequence a line, or an event log."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain, count

import numpy as np

from engine.arrays import Indices
from engine.errors import InputError, SuggestedFix, quote_text
from engine.formats.cells import HEAD_ROW_COUNT, Sheet, read_sheet
from engine.formats.chain.events import (
    FIT,
    MISSING_CELLS,
    STATE_NAMES,
    TIME_CELL,
    find_event_header,
    has_event_header,
    read_events,
)
from engine.formats.chain.labels import note_similar_names
from engine.formats.chain.layout import strip_trailing_blanks
from engine.formats.chain.links import resembles_links
from engine.formats.chain.listing import find_header
from engine.formats.chain.options import ReadOptions
from engine.formats.columns import normalize_header
from engine.formats.pasted import split_pasted_vector
from engine.formats.splitting import ARROW, counts_upward, drop_empty, is_numeric_cell, unquote_name
from engine.limits import Limits, check_limit
from engine.source import Source
lazy from engine.estimation import Fit, fit_encoded_sequences

_FIT_CHARACTERS = SuggestedFix("fit a chain in which each character is a state", "characters")
_USE_PAGERANK = SuggestedFix("build the PageRank chain of the links", "damping", "0.85")
_MIN_CHECKED_STATE_COUNT = 100
_START_NAMES = ("start", "begin", "init", "initial", "debut", "depart")
_WEIGHT_CELL = re.compile(r"-?\d*[.,/]\d+%?|\d+%|1-\w+|rest")
_FLOAT_INTEGER = re.compile(r"-?\d{1,15}(?:\.\d+(?:e\+0\d)?)?")


def list_columns(source: Source, limits: Limits) -> list[str]:
    """Return the names in the header of an event log, or none if `source` is not one."""
    try:
        sheet = read_sheet(source, limits).drop_blank_rows()
        index = find_event_header(sheet)
    except InputError:
        return []
    return [] if index is None else drop_empty(sheet.head[index])


def is_event_log(sheet: Sheet) -> bool:
    """Return whether the header of `sheet` names a time or an identifier."""
    return not sheet.has_arrows and not find_header(sheet) and has_event_header(sheet)


def create_fit_offer(sheet: Sheet, error: InputError) -> InputError | None:
    """Return the error that replaces `error` if `sheet` holds data or links, not weights."""
    sheet = sheet.drop_blank_rows()
    rows = [row for row in map(drop_empty, sheet.head) if row]
    if is_event_log(sheet):
        return InputError("This is an event log, not a table of transitions.", fixes=[FIT])
    if error.fixes or _has_weights(sheet) or not rows:
        return None
    is_column = not sheet.has_arrows and all(len(row) == 1 for row in rows)
    if is_column and _are_character_sequences(sheet.lines):
        return InputError("There are no probabilities, only words.", fixes=[_FIT_CHARACTERS])
    if resembles_links(sheet):
        message = "There are no probabilities, only pairs of states: links, or observations."
        return InputError(message, fixes=[_USE_PAGERANK, FIT])
    if sheet.has_arrows:
        is_data = all(len(ARROW.findall(line)) > 1 for line in sheet.lines[: len(rows)])
    elif is_column or find_event_header(sheet) is not None:
        is_data = len(rows) > 2
    else:
        # In a sequence, the last state of a line is a state like the others.
        is_data = bool({row[-1] for row in rows} & {cell for row in rows for cell in row[:-1]})
        if is_data and is_numeric_cell(rows[-1][-1]):
            is_table = abs(len(rows[-1]) - len(sheet)) < 2 or len(rows[-1]) < 4
            message = f"{error.message} Or are these observed states?"
            return None if is_table else InputError(message, error.line, fixes=[FIT])
    message = "There are no probabilities. This looks like observed data."
    return InputError(message, fixes=[FIT]) if is_data else None


def _has_weights(sheet: Sheet) -> bool:
    """Return whether `sheet` is a matrix or a list of transitions, even a faulty one."""
    top, *others = rows = [row for row in map(drop_empty, sheet.head) if row] or [[]]
    if find_header(sheet):
        return True
    if find_event_header(sheet) is not None or all(len(row) == 1 for row in rows):
        return False
    cells = [cell for row in rows for cell in row[:100]]
    has_fraction = any(map(_WEIGHT_CELL.fullmatch, cells + sheet.get_row(-1)[:100]))
    # Names followed by numbers: a labelled row of counts, or a transition with its weight.
    labelled_count = sum(is_numeric_cell(row[-1]) and not is_numeric_cell(row[0]) for row in others)
    has_names = not any(map(is_numeric_cell, top)) and 2 * sum(map(is_numeric_cell, cells)) >= len(
        cells
    ) - len(top)
    return has_fraction or (
        len(top) > 1 and bool(others) and (has_names or 2 * labelled_count >= len(others))
    )


def _are_character_sequences(lines: Sequence[str]) -> bool:
    """Return whether `lines` are like SSRRS: none repeats, though their characters do."""
    if len(set(lines)) < len(lines) or re.fullmatch(r"-?\d*[.,]\d+", lines[-1]):
        return False
    text = "".join(lines)
    return len(text) >= 2 * len(lines) and len(set(text)) < len(text)


def unwrap_sequence(text: str) -> str:
    """Return `text` with a pasted vector as one state a line, and `a > b` with arrows."""
    if items := split_pasted_vector(text):
        return "\n".join(items)
    return text if re.search("[,;\t]", text) else text.replace(" > ", " -> ")


def read_observations(sheet: Sheet, options: ReadOptions, limits: Limits) -> Fit:
    """Return the chain that is fitted to the data in `sheet`."""
    if options.rates or options.transpose or options.damping is not None:
        raise InputError(
            "A fit gives a chain in discrete time, without rates, damping or transpose."
        )
    sheet = sheet.drop_blank_rows()
    if options.state_column or options.id_column or options.time_column:
        states, lengths = read_events(sheet, options)
    elif _has_weights(sheet) and not options.characters:
        raise InputError(
            "This is a table of transitions with their weights, but a fit needs observed states.",
            fixes=[SuggestedFix("read it as a table of transitions", "fit", False)],
        )
    elif options.characters or _has_one_state_per_line(sheet):
        states, lengths = _read_lines(sheet, options)
    elif options.state_column is None and find_event_header(sheet) is not None:
        states, lengths = read_events(sheet, options)
    else:
        rows = _split_rows(sheet, may_be_log=options.state_column is None)
        states, lengths = list(chain.from_iterable(rows)), np.fromiter(map(len, rows), np.intp)
    return _fit_states(states, lengths, sheet.notes, limits)


def _split_rows(sheet: Sheet, *, may_be_log: bool) -> list[list[str]]:
    if sheet.has_arrows:
        return [[unquote_name(s.strip()) for s in ARROW.split(line)] for line in sheet.lines]
    rows = list(map(strip_trailing_blanks, sheet.iterate_rows()))
    labels = [row[0] for row in rows]
    if may_be_log and len(rows) > 2 and len(set(map(len, rows))) == 1:
        if len(rows[0]) == 2 and counts_upward(labels):
            sheet.notes.append("Left out the first column, which numbers the states.")
            return [[row[1] for row in rows]]
        if _resembles_log(rows[:HEAD_ROW_COUNT]):
            raise InputError(
                "This may be an event log with no header. Name its columns in a first line, such "
                "as 'id,time,state'.",
                fixes=[SuggestedFix("read each line as a sequence", "state_column", "")],
            )
    if all(label.endswith(":") for label in labels) or (
        len(set(labels)) == len(rows) > 2
        and set(labels).isdisjoint(cell for row in rows for cell in row[1:])
    ):
        sheet.notes.append("Left out the first cell of each line, as the name of its sequence.")
        return [row[1:] for row in rows]
    return rows


def _resembles_log(rows: list[list[str]]) -> bool:
    """Return whether the columns hold values of different kinds, such as times and names."""
    first, *others = map(set, zip(*rows, strict=True))
    if any(TIME_CELL.fullmatch(min(column)) for column in (first, *others)):
        return len(others) < 3
    if not 0 < len(others) < 3 or not first.isdisjoint(set[str]().union(*others)):
        return False
    is_numbered = all(re.search(r"\d", cell) for cell in first)
    has_names = not any(re.search(r"\d", cell) for cell in others[-1])
    return (
        is_numbered and has_names and all(map(set.isdisjoint, others[:-1], others[1:], strict=True))
    )


def _has_one_state_per_line(sheet: Sheet) -> bool:
    """Return whether each line is one name, which may have spaces as "light rain" does."""
    rows = list(map(drop_empty, sheet.head))
    phrases = [row for row in rows if len(row) > 1]
    if sheet.has_arrows or not phrases:
        return not sheet.has_arrows
    if len(rows) > 3 and len(phrases) == 1 and _is_state_header("".join(rows[1])):
        return True
    is_name = all(len(row) < 4 for row in phrases) and {row[0] for row in phrases}.isdisjoint(
        row[-1] for row in rows
    )
    is_repeated = len(set(map(tuple, phrases))) < len(phrases) or len(phrases) < len(rows)
    return sheet.separator == " " and is_name and is_repeated


def _is_state_header(name: str) -> bool:
    return normalize_header(name) in (*STATE_NAMES, "sequence", "sequences")


def _skip_header(lines: list[str], notes: list[str], *, by_character: bool) -> list[str]:
    """Return `lines` without a header, and a title above it. Refuse a doubtful one."""
    for index, line in enumerate(lines[: min(2, len(lines) - 1)]):
        others = lines[index + 1 :]
        has_numbers = map(is_numeric_cell, others[:HEAD_ROW_COUNT])
        is_other_kind = not any(has_numbers) if line == "0" else all(has_numbers)
        is_name = line == "0" or not is_numeric_cell(line)
        is_header = _is_state_header(line) or (not index and is_name and is_other_kind)
        if is_header and set(lines[: index + 1]).isdisjoint(others):
            notes += [f"Skipped {quote_text(x)} as a title." for x in lines[:index]]
            notes.append(f"Skipped {quote_text(line)} as the header.")
            return others
    first, counts = lines[0], Counter(lines)
    if by_character or counts[first] > 1 or is_numeric_cell(first) or len(counts) == len(lines):
        return lines
    recurring = [name for name, count in counts.items() if count > 1]
    is_alike = re.sub(r"\d+|^.$", "", first) == re.sub(r"\d+|^.$", "", recurring[0])
    if not is_alike and normalize_header(first) not in _START_NAMES and len(recurring) > 1:
        raise InputError(
            f"{quote_text(first)} occurs only on the first line, so it may be a header or a state.",
            fixes=[
                SuggestedFix("read it as the header", "state_column", first),
                SuggestedFix("read it as a state", "state_column", ""),
            ],
        )
    notes.append(f"Read {quote_text(first)} as a state, though only the first line has it.")
    return lines


def _read_lines(sheet: Sheet, options: ReadOptions) -> tuple[list[str], Indices]:
    padding = f'{sheet.separator} \t"'
    lines = list(filter(None, (line.strip(padding) for line in sheet.lines))) or [""]
    if options.state_column is None:
        lines = _skip_header(lines, sheet.notes, by_character=options.characters)
    if options.characters:
        lines = ["".join(line.split()) for line in lines]
        if all(re.fullmatch(r"\w(?:[-,>]\w)+", line) for line in lines):
            lines = [line[::2] for line in lines]
        return list("".join(lines)), np.fromiter(map(len, lines), np.intp)
    if _are_character_sequences(lines):
        message = f"Each line is one state, such as {quote_text(lines[0])}, but none repeats."
        raise InputError(message, fixes=[_FIT_CHARACTERS])
    if sheet.line_numbers[-1] - sheet.line_numbers[0] >= len(sheet):
        sheet.notes.append("All lines are one sequence: a blank line does not start another.")
    return lines, np.array([len(lines)])


def _unify_integers(states: list[str]) -> list[str]:
    """Return `states` as integers if all are, though written as floats such as 2.0 or 2.000e+00."""
    names = set(states).difference(MISSING_CELLS)
    if all(map(str.isdecimal, names)) or not all(map(_FLOAT_INTEGER.fullmatch, names)):
        return states
    values = {name: float(name) for name in names}
    if not all(map(float.is_integer, values.values())):
        return states
    spellings = {name: str(int(value)) for name, value in values.items()}
    return [spellings.get(state, state) for state in states]


def _fit_states(states: list[str], lengths: Indices, notes: list[str], limits: Limits) -> Fit:
    check_limit(len(states), limits.symbols, "observations")
    states = _unify_integers(states)
    index: defaultdict[str, int] = defaultdict(count().__next__, dict.fromkeys(MISSING_CELLS, -1))
    codes = np.fromiter(map(index.__getitem__, states), np.intp, len(states))
    names = list(index)[len(MISSING_CELLS) :]
    if len(names) > max(_MIN_CHECKED_STATE_COUNT, 0.9 * len(codes)):
        raise InputError(
            f"There are {len(names):,} distinct states in {len(codes):,} observations, such as "
            f"{quote_text(names[-1])}. Group measurements into a few classes."
        )
    note_similar_names(names, notes)
    if (is_missing := codes < 0).any():
        example = quote_text(states[int(is_missing.argmax())])
        notes.append(f"No transition was counted across missing values, such as {example}.")
        segments = np.repeat(np.arange(len(lengths)), lengths) + is_missing.cumsum()
        codes, lengths = codes[~is_missing], np.bincount(segments[~is_missing])
    return fit_encoded_sequences(codes, names, lengths, limits)

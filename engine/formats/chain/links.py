"""A sheet read as links without weights, for PageRank."""

import re

import numpy as np

from engine.errors import InputError
from engine.formats.cells import Sheet
from engine.formats.chain.listing import index_states
from engine.formats.chain.table import StoredTransitions
from engine.formats.columns import SOURCE_NAMES, TARGET_NAMES, find_columns
from engine.formats.splitting import (
    ARROW,
    LIST_MARKER,
    drop_empty,
    is_numeric_cell,
    split_line,
    unquote_name,
)
from engine.limits import Limits


def resembles_links(sheet: Sheet) -> bool:
    """Return whether the rows are links without weights: `a -> b`, `a -> b, c` or `a b`."""
    rows = [row for row in map(drop_empty, sheet.head) if row]
    if sheet.has_arrows:
        parts = [ARROW.split(line.rstrip("; "), 1) for line in sheet.lines[: len(rows)]]
        pages = {part[0].strip() for part in parts}
        targets = [name.strip() for part in parts for name in "".join(part[1:]).split(",")]
        has_weights = all(len(row) == 3 and is_numeric_cell(row[2]) for row in rows)
        are_names = all(" " not in name or name in pages or name[0] == '"' for name in targets)
        return are_names and not has_weights
    cells = [cell for row in rows for cell in row]
    has_fraction = any(is_numeric_cell(cell) and not cell.isdecimal() for cell in cells)
    is_square = len(rows) == 2 and all(map(is_numeric_cell, cells))
    return max(map(len, rows), default=0) == 2 and not has_fraction and not is_square


def _check_first_link(sheet: Sheet) -> None:
    names = set(drop_empty(sheet.head[0]))
    if len("".join(names)) > 4 and all(map(names.isdisjoint, sheet.skip_rows(1).iterate_rows())):
        raise sheet.create_error(
            "This may be a header, or a link between two pages that no other line names. Write a "
            "header as 'from,to', also above such a link.",
            0,
        )


def read_links(sheet: Sheet, limits: Limits) -> StoredTransitions:
    """Return links of weight 1. A line with one name is a page without links."""
    sheet = sheet.drop_blank_rows()
    header = sheet.head[0]
    columns = find_columns(header, ([*SOURCE_NAMES, "page"], [*TARGET_NAMES, "link", "linksto"]))
    has_header = None not in columns and not sheet.has_arrows and len("".join(header)) > 2
    if has_header:
        sheet = sheet.skip_rows(1)
    elif sheet.separator != " " and len(sheet) > 2:
        _check_first_link(sheet)
    links: dict[tuple[str, str], None] = {}
    pages, link_count = [], 0
    for index, (line, cells) in enumerate(zip(sheet.lines, sheet.iterate_rows(), strict=True)):
        if sheet.has_arrows:
            page, *lists = ARROW.split(re.sub(rf"^\s*{LIST_MARKER}", "", line).rstrip("; "))
            if len(lists) > 1 or page.endswith("<"):
                raise sheet.create_error("A line of links is 'a -> b' or 'a -> b, c'.", index)
            cells = [unquote_name(page.strip()), *split_line(",", "".join(lists))]
        if not (names := drop_empty(cells)) or (len(names) > 2 and not sheet.has_arrows):
            raise sheet.create_error("A link is two names, such as 'a b' or 'a -> b'.", index)
        if has_header and columns[0] != min(columns[0] or 0, columns[1] or 0):
            names.reverse()
        pages.append(names[0])
        link_count += len(names) - 1
        links.update(dict.fromkeys((names[0], target) for target in names[1:]))
    if not links:
        raise InputError("There are no links. Give one a line, such as 'a -> b'.")
    if link_count > len(links):
        sheet.notes.append("A link that is listed more than once counts once.")
    source_names, target_names = map(list, zip(*links, strict=True))
    states, sources, targets = index_states(source_names, target_names, limits, pages)
    return StoredTransitions(states, sources, targets, np.ones(len(links)))

"""The column and row of each state of a graph."""

import re
from collections import Counter, deque
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import count, groupby

type Positions = Mapping[int, tuple[int, int]]


@lru_cache(maxsize=32)
def assign_layers(states: tuple[int, ...], edges: tuple[tuple[int, int], ...]) -> Positions:
    """Put each state in the column of its undirected distance from `states[0]`.

    Within a column, states are ordered by the barycentre of their neighbours' rows, which reduces
    crossings. A path starts from one of its ends, and further components follow on the right.
    """
    neighbors: dict[int, list[int]] = {state: [] for state in states}
    for source, target in (*edges, *(edge[::-1] for edge in edges)):
        neighbors[source].append(target)
    degrees = {state: len(set(neighbors[state]) - {state}) for state in states}
    is_path = max(degrees.values()) <= 2
    columns: dict[int, int] = {}
    for root in sorted(states, key=lambda state: is_path and degrees[state] == 2):
        if root in columns:
            continue
        columns[root] = max(columns.values(), default=-1) + 1
        queue = deque([root])
        while queue:
            state = queue.popleft()
            unvisited = [other for other in dict.fromkeys(neighbors[state]) if other not in columns]
            columns.update(dict.fromkeys(unvisited, columns[state] + 1))
            queue.extend(unvisited)
    rows: dict[int, int] = {}
    row_count = max(Counter(columns.values()).values())

    def compute_barycenter(state: int) -> float:
        placed = [rows[other] for other in neighbors[state] if other in rows]
        return sum(placed) / len(placed) if placed else 0.0

    for _, members in groupby(columns, columns.__getitem__):
        layer = sorted(members, key=compute_barycenter)
        top = round(sum(map(compute_barycenter, layer)) / len(layer)) - (len(layer) - 1) // 2
        top = max(-((row_count - 1) // 2), min(top, row_count // 2 + 1 - len(layer)))
        rows.update(zip(layer, count(top)))
    return {state: (column, rows[state]) for state, column in columns.items()}


def parse_coordinates(names: Mapping[int, str]) -> Positions | None:
    """Return a grid's positions if every state is named `(row,column)`, and otherwise None."""
    positions = {}
    for state, name in names.items():
        if not (match := re.fullmatch(r"\((\d{1,4}), ?(\d{1,4})\)", name)):
            return None
        positions[state] = int(match[2]), int(match[1])
    is_unique = len(set(positions.values())) == len(positions)
    return pack_positions(positions, list(positions)) if is_unique else None


def pack_positions(positions: Positions, states: Sequence[int]) -> Positions:
    """Remove the columns and rows that none of `states` occupies."""
    columns, rows = (sorted({positions[state][axis] for state in states}) for axis in (0, 1))
    return {
        state: (columns.index(positions[state][0]), rows.index(positions[state][1]))
        for state in states
    }


def fold_positions(positions: Positions, row_count: int) -> Positions:
    """Fold a single row of states into `row_count` rows of alternating direction."""
    column_count = -(-len(positions) // row_count)
    folded = {}
    for index, state in enumerate(sorted(positions, key=positions.__getitem__)):
        row, column = divmod(index, column_count)
        folded[state] = (column_count - 1 - column if row % 2 else column), row
    return folded

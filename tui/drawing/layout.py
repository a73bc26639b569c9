"""Graph layout: from each state's column and row to boxes and routed edges that fill a pane."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from textual.geometry import Offset, Region, Size

from tui.drawing.router import EdgeSpec, Route, route_edges

_MIN_EDGE_LENGTH = 3
_MAX_COLUMN_PITCH = 40
_MAX_ROW_PITCH = 14
# The height of a box, its cells beside the name, and the least gap between columns that it needs.
_BOX_STYLES = ((3, 5, 7), (1, 4, 11), (1, 2, 0))


class StateSpec(NamedTuple):
    """A state to place, with the width of its name in cells."""

    state: int
    column: int
    row: int
    name_width: int


class LayoutSpec(NamedTuple):
    """All that a layout depends on, besides the size of the pane.

    `extent` bounds the columns and rows of all positions, occupied or not. While it stays the same,
    so does the centre of each state.
    """

    states: tuple[StateSpec, ...]
    edges: tuple[EdgeSpec, ...]
    extent: Region


class Layout(NamedTuple):
    """A box for each state and a route for each edge. A box has 1 row, or 3 with a frame."""

    size: Size
    boxes: dict[int, Region]
    routes: list[Route]


@lru_cache(maxsize=256)
def compute_layout(spec: LayoutSpec, size: Size, may_scroll: bool) -> Layout | None:
    """Lay out `spec` within `size`, or beyond it if `may_scroll`; None if it is too dense."""
    if _is_too_dense(spec):
        return None
    for extent, boxes in _propose_placements(spec, size):
        if extent != size and not may_scroll:
            continue
        rows_per_state = extent.height // len({state.row for state in spec.states})
        clearance = max(0, min(rows_per_state // 4, (extent.height - 8) // 4) - 1)
        if (routes := route_edges(extent, boxes, spec.edges, clearance)) is not None:
            return Layout(extent, boxes, routes)
    return None


def _is_too_dense(spec: LayoutSpec) -> bool:
    """Whether the edges are so many or so long that routing would fail after a long search."""
    positions = {state: Offset(column, row) for state, column, row, _ in spec.states}
    spans = [positions[source] - positions[target] for source, target, _ in spec.edges]
    total_length = sum(abs(span.x) + abs(span.y) for span in spans)
    return total_length > 4 * len(spec.states) + 20


def _propose_placements(spec: LayoutSpec, size: Size) -> Iterator[tuple[Size, dict[int, Region]]]:
    """Yield the size of a drawing and its boxes: framed, then compact, then spread to scroll."""
    column_count, row_count = spec.extent.size
    name_width = max(2, *(state.name_width for state in spec.states))
    for box_height, padding, min_gap in _BOX_STYLES:
        end_width = name_width + padding
        column_pitch = (size.width - end_width) // max(1, column_count - 1)
        margin = min(3 + box_height, size.height // 6)
        row_pitch = (size.height - box_height - 2 * margin) // max(1, row_count - 1)
        row_pitch = min(row_pitch, _MAX_ROW_PITCH, size.height // 2)
        if (min_gap and column_pitch < end_width + min_gap) or (box_height > 1 and row_pitch < 6):
            continue
        widths = _measure_boxes(spec, box_height, padding)
        minimums = _measure_pitches(spec, widths)
        # Leave margins at the sides for edges and labels, unless the edges need the width.
        spacious = min(size.width // column_count + 2, _MAX_COLUMN_PITCH)
        uniform = min(column_pitch, max(spacious, end_width + 10, *minimums))
        if all(uniform >= pitch for pitch in minimums):
            pitches = [uniform] * len(minimums)
        else:
            spare = (size.width - end_width - sum(minimums)) // len(minimums)
            pitches = [pitch + (spare if spare >= 0 else 3) for pitch in minimums]
        yield _place_boxes(spec, size, widths, box_height, pitches, max(3, row_pitch), end_width)
    label_width = max((edge.label_width for edge in spec.edges), default=0)
    spread = [pitch + 7 for pitch in minimums]
    border = Size(end_width + 2 * label_width + 8, 8)
    yield _place_boxes(spec, size, widths, 1, spread, max(6, row_pitch), *border)


def _measure_boxes(spec: LayoutSpec, box_height: int, padding: int) -> dict[int, int]:
    """Return the width of each box. One with many edges is widened, to give each edge a port."""
    degrees = Counter(state for edge in spec.edges for state in edge[:2])
    widths = {}
    for state, _, _, name_width in spec.states:
        port_count = (degrees[state] - 1) * 2 // 3
        if box_height == 1:
            widths[state] = max(name_width + padding, port_count, 3)
        else:
            widths[state] = max(name_width + 4, port_count + 3, 7)
            widths[state] += (widths[state] - name_width) % 2 * (name_width > 2)
    return widths


def _measure_pitches(spec: LayoutSpec, widths: dict[int, int]) -> list[int]:
    """Return the least distance between the centres of each pair of adjacent columns."""
    columns = {state.state: state.column - spec.extent.x for state in spec.states}
    column_widths = [3] * spec.extent.width
    for state, column in columns.items():
        column_widths[column] = max(column_widths[column], widths[state])
    pitches = [
        (left + 1) // 2 + right // 2 + _MIN_EDGE_LENGTH for left, right in pairwise(column_widths)
    ]
    for source, target, label_width in spec.edges:
        if abs(columns[source] - columns[target]) == 1:
            gap = min(columns[source], columns[target])
            pitches[gap] = max(pitches[gap], label_width + 1)
    return pitches


def _place_boxes(
    spec: LayoutSpec,
    size: Size,
    widths: dict[int, int],
    box_height: int,
    pitches: list[int],
    row_pitch: int,
    extra_width: int,
    extra_height: int = 0,
) -> tuple[Size, dict[int, Region]]:
    span = Size(sum(pitches), (spec.extent.height - 1) * row_pitch + box_height)
    # A drawing that scrolls has margins for the edges that pass around its outermost states.
    width, height = span.width + extra_width, span.height + extra_height
    width = size.width if width <= size.width else width + 8
    height = size.height if height <= size.height else height + 4
    centers = list(accumulate(pitches, initial=(width - span.width) // 2))
    top = (height - span.height + 1) // 2
    boxes = {}
    for state, column, row, _ in spec.states:
        x = centers[column - spec.extent.x] - widths[state] // 2
        x = max(0, min(x, width - widths[state]))
        boxes[state] = Region(x, top + (row - spec.extent.y) * row_pitch, widths[state], box_height)
    return Size(width, height), boxes

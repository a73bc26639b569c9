"""Orthogonal edge routing on a grid of terminal cells.

No two edges share a cell, so there are no junctions. Where two cross, the vertical one is drawn
unbroken. A straight edge or a self-loop has its label on it or next to it. Any other edge is found
by A*, and its label replaces part of a horizontal segment.
"""

import heapq
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from textual.geometry import Offset, Region, Size

EAST, SOUTH, WEST, NORTH = range(4)
ARROWHEADS = "►▼◄▲"
# The glyph of a cell, by the direction in which the edge enters it and that in which it leaves.
_LINE_GLYPHS = ("─╮ ╯", "╰│╯ ", " ╭─╰", "╭ ╮│")
# A cell is free, holds a straight segment that may be crossed, or is blocked.
_FREE, _HORIZONTAL, _VERTICAL, _BLOCKED = range(4)
_STEP_COSTS = (2, 3, 2, 3)
_TURN_COST, _CROSSING_COST, _PORT_COST = 7, 13, 5
# The extra cost of running next to a box or a parallel edge, horizontally and vertically.
_PROXIMITY_COSTS = (2, 3)
_MAX_ATTEMPTS = 4
_MAX_EXPANSIONS = 30_000

# The index of a cell, and the direction in which an edge enters it.
type _Step = tuple[int, int]
# A linked list of straight segments: the previous ones, the first cell, direction and length.
type _Segments = tuple[_Segments, int, int, int] | None


class EdgeSpec(NamedTuple):
    """An edge to route, between two state identifiers."""

    source: int
    target: int
    label_width: int


class Route(NamedTuple):
    """The cells of an edge as (x, y, glyph), and the first cell of its label."""

    cells: list[tuple[int, int, str]]
    label_offset: Offset


def route_edges(
    size: Size, boxes: Mapping[int, Region], edges: Sequence[EdgeSpec], clearance: int
) -> list[Route] | None:
    """Route each edge between the `boxes`, or return None if the result would be illegible.

    Edges stay `clearance` rows away from boxes and from each other where that is cheap.
    """

    def measure_length(index: int) -> int:
        source, target = boxes[edges[index].source], boxes[edges[index].target]
        return abs(source.x - target.x) + 3 * abs(source.y - target.y) + (target.x < source.x)

    order, budget = sorted(range(len(edges)), key=measure_length), _MAX_EXPANSIONS
    prioritized: list[int] = []
    for _ in range(_MAX_ATTEMPTS):
        grid = _RoutingGrid(size, boxes, edges, clearance, budget)
        routes: dict[int, Route | None] = {}
        straight_first = sorted(order, key=lambda index: not measure_length(index))
        for index in [*prioritized, *straight_first]:
            routes[index] = routes.get(index) or grid.route_directly(edges[index])
            if index in prioritized:
                routes[index] = routes[index] or grid.route_by_search(edges[index])
        for index in order:
            routes[index] = routes[index] or grid.route_by_search(edges[index])
            if len(grid.crossings) > len(edges) * 2 // 3 + 3:
                return None
            if not routes[index]:
                prioritized.insert(0, index)
                break
        else:
            return [grid.mark_crossings(route) for _, route in sorted(routes.items()) if route]
        if (budget := grid.budget) <= 0:
            break
    return None


class _RoutingGrid:
    """The occupancy of the cells, which are numbered row by row inside a blocked border."""

    def __init__(
        self,
        size: Size,
        boxes: Mapping[int, Region],
        edges: Sequence[EdgeSpec],
        clearance: int,
        budget: int,
    ) -> None:
        self.budget, self.crossings = budget, set[tuple[int, int]]()
        self._size, self._boxes, self._clearance = size, boxes, clearance
        self._pairs = {edge[:2] for edge in edges}
        stride = self._stride = size.width + 2
        self._deltas = (1, stride, -1, -stride)
        row = [_BLOCKED, *[_FREE] * size.width, _BLOCKED]
        self._cells = [_BLOCKED] * stride + row * size.height + [_BLOCKED] * stride
        # The extra cost of entering each cell horizontally, and vertically.
        self._penalties = [0] * len(self._cells), [0] * len(self._cells)
        for state, box in boxes.items():
            for y in box.line_range:
                start = self._get_index(box.x, y)
                self._cells[start : start + box.width] = [_BLOCKED] * box.width
            for port, direction in self._list_ports(state):
                self._penalties[1 - direction % 2][port] += _PORT_COST
            for top in (box.y - clearance - 1, box.bottom):
                self._add_penalty(Region(box.x - 4, top, box.width + 8, clearance + 1), 0)

    def route_directly(self, edge: EdgeSpec) -> Route | None:
        """Route `edge` as a straight line or a small self-loop, if those cells are free."""
        propose = self._propose_loops if edge.source == edge.target else self._propose_lines
        for path, label_offsets in propose(edge):
            is_straight = edge.source != edge.target
            crossable = (_VERTICAL - path[0][1] % 2) if is_straight else _FREE
            occupancy = [self._cells[cell] for cell, _ in path]
            if occupancy[0] or occupancy[-1] or not set(occupancy) <= {_FREE, crossable}:
                continue
            for offset in label_offsets:
                if self._is_free(Region(*offset, edge.label_width, 1)):
                    return self._commit(path, edge.label_width, offset)
        return None

    def route_by_search(self, edge: EdgeSpec) -> Route | None:
        path = self._search(edge)
        return self._commit(path, edge.label_width, None) if path else None

    def mark_crossings(self, route: Route) -> Route:
        cells = [(x, y, "│" if (x, y) in self.crossings else glyph) for x, y, glyph in route.cells]
        return Route(cells, route.label_offset)

    def _get_index(self, x: int, y: int) -> int:
        return (y + 1) * self._stride + x + 1

    def _get_offset(self, cell: int) -> Offset:
        return Offset(cell % self._stride - 1, cell // self._stride - 1)

    def _is_free(self, line: Region) -> bool:
        start = self._get_index(line.x, line.y)
        is_inside = self._size.region.contains_region(line)
        return is_inside and not any(self._cells[start : start + line.width])

    def _add_penalty(self, region: Region, axis: int) -> None:
        region, penalties = region.intersection(self._size.region), self._penalties[axis]
        for y in region.line_range:
            start = self._get_index(region.x, y)
            for cell in range(start, start + region.width):
                penalties[cell] = penalties[cell] or _PROXIMITY_COSTS[axis]

    def _list_ports(self, state: int) -> list[_Step]:
        """List the cells next to a box, each with the direction that leads away from it."""
        box = self._boxes[state]
        columns = box.column_span if box.height == 1 else (box.x + 1, box.right - 1)
        middle = box.y + box.height // 2
        ports = [(box.right, middle, EAST), (box.x - 1, middle, WEST)]
        for x in range(*columns):
            ports += [(x, box.y - 1, NORTH), (x, box.bottom, SOUTH)]
        return [(self._get_index(x, y), direction) for x, y, direction in ports]

    def _propose_lines(self, edge: EdgeSpec) -> Iterator[tuple[list[_Step], list[Offset]]]:
        """Yield the straight paths of `edge`, each with the candidate offsets of its label."""
        source, target, width = self._boxes[edge.source], self._boxes[edge.target], edge.label_width
        is_two_way = (edge.target, edge.source) in self._pairs
        if source.y == target.y:
            direction = EAST if source.x < target.x else WEST
            span = range(min(source.right, target.right), max(source.x, target.x))
            side = -1 if direction == EAST else 1
            y = source.y + source.height // 2 * (1 + side * is_two_way)
            if is_two_way and direction == WEST and source.height == 1:
                # A short line under the opposite edge would not be seen to touch its states.
                if len(span) < width + 8:
                    return
                y += 1
            passes_column = any(box.x in span and box.right in span for box in self._boxes.values())
            x = span.start + (len(span) - width + (direction == WEST)) // (
                6 if passes_column else 2
            )
            label_y = y if len(span) >= width + 3 else y + (side if is_two_way else -1)
            path = [(self._get_index(column, y), direction) for column in span[::-side]]
            if len(path) > 2:
                yield path, [Offset(x, label_y)]
        elif abs(source.center[0] - target.center[0]) < 1:
            direction = SOUTH if source.y < target.y else NORTH
            span = range(min(source.bottom, target.bottom), max(source.y, target.y))
            side = -1 if direction == SOUTH else 1
            narrower = min(source, target, key=lambda box: box.width)
            x = narrower.x + narrower.width // 2 + side * is_two_way
            passes_row = any(box.y in span for box in self._boxes.values())
            y = span.start + (len(span) - (direction == SOUTH)) // (4 if passes_row else 2)
            path = [(self._get_index(x, row), direction) for row in span[::-side]]
            if not is_two_way:
                starts = [x - width // 2, x, x - width + 1]
            else:
                starts = [x - width, x - width + 1] if side < 0 else [x + 1, x, x - width + 1]
            if len(path) > 1:
                yield path, [Offset(start, y) for start in starts]

    def _propose_loops(self, edge: EdgeSpec) -> Iterator[tuple[list[_Step], list[Offset]]]:
        box, width = self._boxes[edge.source], edge.label_width
        middle = box.x + box.width // 2
        for y, outward, sign in ((box.y - 1, NORTH, -1), (box.bottom, SOUTH, 1)):
            if not 0 <= (apex := y + sign) < self._size.height:
                continue
            steps = [(-1, y, outward), (-1, apex, outward), (0, apex, EAST), (1, apex, EAST)]
            steps.append((1, y, (outward + 2) % 4))
            path = [(self._get_index(middle + dx, row), direction) for dx, row, direction in steps]
            beyond = Offset(middle - width // 2, apex + sign)
            yield path, [beyond, Offset(middle + 2, apex), Offset(middle - width - 1, apex)]

    def _search(self, edge: EdgeSpec) -> list[_Step]:
        """Run A* over the next cell, the direction, and whether the label has been placed."""
        cells, deltas, penalties, stride = self._cells, self._deltas, self._penalties, self._stride
        ports = self._list_ports(edge.target)
        goals = {(port, (outward + 2) % 4) for port, outward in ports if not cells[port]}
        source, target = self._boxes[edge.source], self._boxes[edge.target]
        left, right, middle = target.x + 1, target.right, target.y + 1 + target.height // 2
        run_length = edge.label_width + 2
        # `used` is the set of the cells of the path so far, as a bit mask.
        queue: list[tuple[int, int, int, int, int, bool, _Segments, int]] = []
        visited: set[tuple[int, int, bool]] = set()

        def push(
            cost: int, cell: int, direction: int, has_label: bool, path: _Segments, used: int
        ) -> None:
            if cells[cell] == _BLOCKED or (cell, direction, has_label) in visited:
                return
            if used >> cell & 1:
                return
            y, x = divmod(cell, stride)
            dx = left - x if x < left else x - right if x > right else 0
            dy = abs(y - middle)
            cost += _STEP_COSTS[direction] + penalties[direction % 2][cell]
            estimate = 2 * (dx if has_label or dx > run_length else run_length) + 3 * dy
            estimate += _TURN_COST if dx and dy else 0
            self.budget -= 1
            priority = cost + estimate + estimate // 4
            entry = priority, self.budget, cost, cell, direction, has_label, path, used
            heapq.heappush(queue, entry)

        # Edges that point left prefer to run below their states, and the others above.
        avoided = NORTH if target.x < source.x else SOUTH
        for port, outward in self._list_ports(edge.source):
            if not cells[port]:
                push(4 * (outward == avoided), port, outward, False, None, 0)
        while queue and goals and self.budget > 0:
            _, _, cost, cell, direction, has_label, path, used = heapq.heappop(queue)
            if (cell, direction, has_label) in visited:
                continue
            visited.add((cell, direction, has_label))
            delta, extended = deltas[direction], (path, cell, direction, 1)
            if has_label and (cell, direction) in goals:
                return self._unwind(extended)
            if cells[cell]:
                if cells[cell] == (_HORIZONTAL if direction % 2 else _VERTICAL):
                    push(cost + _CROSSING_COST, cell + delta, direction, has_label, extended, used)
                continue
            if not has_label and not direction % 2:
                run = range(cell, cell + run_length * delta, delta)
                mask = (1 << run_length) - 1 << max(0, min(cell, run[-1]))
                if not used & mask and not any(cells[index] for index in run):
                    run_cost = sum(2 + penalties[0][index] for index in run[1:])
                    labelled = (path, cell, direction, run_length)
                    push(cost + run_cost, run[-1] + delta, direction, True, labelled, used | mask)
            used |= 1 << cell
            push(cost, cell + delta, direction, has_label, extended, used)
            for turn in ((direction + 1) % 4, (direction + 3) % 4):
                push(cost + _TURN_COST, cell + deltas[turn], turn, has_label, extended, used)
        return []

    def _unwind(self, segments: _Segments) -> list[_Step]:
        path = []
        while segments:
            segments, cell, direction, length = segments
            delta = self._deltas[direction]
            path += [(cell + index * delta, direction) for index in reversed(range(length))]
        return path[::-1]

    def _commit(self, path: list[_Step], label_width: int, label_offset: Offset | None) -> Route:
        """Occupy the cells of `path`. By default the label is on its longest horizontal run."""
        cells, drawn, horizontal = self._cells, [], []
        for index, (cell, direction) in enumerate(path):
            is_last, is_crossing = index == len(path) - 1, bool(cells[cell])
            glyph = (
                ARROWHEADS[direction] if is_last else _LINE_GLYPHS[direction][path[index + 1][1]]
            )
            is_crossable = glyph in "─│" and index > 0 and not is_crossing
            cells[cell] = _HORIZONTAL + direction % 2 if is_crossable else _BLOCKED
            x, y = self._get_offset(cell)
            drawn.append((x, y, glyph))
            if is_crossing:
                self.crossings.add((x, y))
            if direction % 2:
                self._add_penalty(Region(x - 1, y, 3, 1), 1)
            elif self._clearance:
                self._add_penalty(Region(x, y - 1, 1, 3), 0)
            horizontal.append(cell if glyph == "─" and not is_crossing else 0)
        if label_offset is None:
            run = max((sorted(run) for key, run in groupby(horizontal, bool) if key), key=len)
            label_offset = self._get_offset(run[(len(run) - label_width) // 2])
        start = self._get_index(*label_offset)
        for cell in range(start - 1, start + label_width + 1):
            if start <= cell < start + label_width or cells[cell] == _HORIZONTAL:
                cells[cell] = _BLOCKED
        return Route(drawn, label_offset)

"""Textbook drawings of graphs on a line, a circle or a grid, with symmetric arcs.

Points are complex numbers in typographic points, with the imaginary axis upwards.
"""

from cmath import phase, rect
from collections.abc import Collection, Iterator, Mapping, Sequence
from math import dist, hypot, pi, sin
from typing import NamedTuple

from engine.document.figures import Graph

type Edge = tuple[int, int]

_MAX_ROW_WIDTH = 560
_MAX_CYCLE_STATES = 12
_MAX_COMPLETE_STATES = 4
_ARC_BEND = 17
_ARROW_LENGTH = 6
_CHARACTER_WIDTH = 5.2
_LABEL_HEIGHT = 11
_LOOP_LENGTH = 22
_LOOP_SPREAD = 0.42
_LOOP_DIRECTIONS = (1j, -1j, -1, 1, *(rect(1, pi / 4 + turn * pi / 2) for turn in range(4)))
_LABEL_POSITIONS = (0.5, 0.4, 0.6, 0.3, 0.7, 0.22, 0.78, 0.14, 0.86)
_LABEL_CLEARANCE = 4


class Ellipse(NamedTuple):
    """The outline of a state. `radii` holds half its width and half its height."""

    center: complex
    radii: complex

    def find_boundary(self, direction: complex) -> complex:
        """Return the point at which a ray from the centre leaves the ellipse."""
        scale = hypot(direction.real / self.radii.real, direction.imag / self.radii.imag)
        return self.center + direction / scale


class Arc(NamedTuple):
    """A cubic Bézier curve, the tip of its arrow, and the centre of its label."""

    points: tuple[complex, ...]
    tip: complex
    label_center: complex


def measure_label(label: str) -> complex:
    """Estimate half the width and half the height of a label."""
    lines = label.split("\n")
    return complex(_CHARACTER_WIDTH * max(map(len, lines)), _LABEL_HEIGHT * len(lines)) / 2


def arrange_states(
    graph: Graph, labels: Mapping[Edge, str], radii: complex
) -> dict[int, complex] | None:
    """Return the states' centres if the graph is a grid, a path, a cycle or small and complete."""
    label_width = 2 * max((measure_label(label).real for label in labels.values()), default=0)
    column_width = 2 * radii.real + max(30, label_width + 8)
    row_height = 2 * radii.imag + 40
    if (cells := graph.positions) is not None and _is_grid_drawing(cells, labels):
        if all(dist(cells[source], cells[target]) != 1 for source, target in labels):
            # Only diagonal neighbours are joined, so the edges are long enough on a tighter grid.
            column_width, row_height = 0.75 * column_width, 0.7 * row_height
        return {
            state: complex(column * column_width, -row * row_height)
            for state, (column, row) in cells.items()
        }
    neighbors: dict[int, set[int]] = {state: set() for state in graph.states}
    for source, target in labels:
        if source != target:
            neighbors[source].add(target)
            neighbors[target].add(source)
    degrees = list(map(len, neighbors.values()))
    if 3 <= len(degrees) <= _MAX_COMPLETE_STATES and min(degrees) == len(degrees) - 1:
        return _arrange_on_circle(graph.states, max(column_width + 30, 140))
    if not degrees or max(degrees) > 2:
        return None
    ends = [state for state, others in neighbors.items() if len(others) < 2]
    order = [graph.start if graph.start in ends else (ends or graph.states)[0]]
    while unvisited := neighbors[order[-1]].difference(order):
        order.append(min(unvisited))
    if len(order) < len(neighbors) or (not ends and len(order) > _MAX_CYCLE_STATES):
        return None
    if not ends:
        return _arrange_on_circle(order, column_width + 30)
    row_count = 1 + int(len(order) * column_width / _MAX_ROW_WIDTH)
    row_length = -(-len(order) // row_count)
    centers = {}
    for index, state in enumerate(order):
        row, column = divmod(index, row_length)
        column = row_length - 1 - column if row % 2 else column
        centers[state] = complex(column * column_width, -row * (row_height + _LOOP_LENGTH))
    return centers


def _arrange_on_circle(states: Sequence[int], side_length: float) -> dict[int, complex]:
    """Return the corners of a regular polygon, clockwise from the top left."""
    angle = 2 * pi / len(states)
    radius = side_length / 2 / sin(angle / 2)
    return {state: rect(radius, (pi + angle) / 2 - k * angle) for k, state in enumerate(states)}


def _is_grid_drawing(cells: Mapping[int, tuple[int, int]], edges: Collection[Edge]) -> bool:
    """Return whether every edge is short, and has no state in its way."""
    points = {state: complex(*cell) for state, cell in cells.items()}
    occupied = set(points.values())
    return all(
        abs(points[target] - points[source]) <= 2
        and (source == target or (points[source] + points[target]) / 2 not in occupied)
        for source, target in edges
    )


def route_edges(outlines: Mapping[int, Ellipse], labels: Mapping[Edge, str]) -> dict[Edge, Arc]:
    """Draw each edge, and put its label where it is clear of the arcs and of other labels."""
    curves = {edge: _build_curve(edge, outlines, labels) for edge in labels}
    samples = {
        edge: [_evaluate_curve(curve, step / 32) for step in range(33)]
        for edge, curve in curves.items()
    }
    arcs: dict[Edge, Arc] = {}
    occupied = [(outline.center, outline.radii) for outline in outlines.values()]
    for edge, curve in curves.items():
        size = measure_label(labels[edge])
        points = ((point, 0j) for other in samples if other != edge for point in samples[other])
        middle, reach = _evaluate_curve(curve, 0.5), abs(curve[3] - curve[0]) / 2 + 3 * abs(size)
        obstacles = [*occupied, *(box for box in points if abs(box[0] - middle) < reach)]
        candidates = {
            center: _measure_clearance(center, size, obstacles)
            for center in _list_label_centers(curve, size)
        }
        center = max(candidates, key=candidates.__getitem__)
        occupied.append((center, size))
        *points_before_tip, tip = curve
        end = tip + rect(_ARROW_LENGTH, phase(curve[2] - tip))
        arcs[edge] = Arc((*points_before_tip, end), tip, center)
    return arcs


def _build_curve(
    edge: Edge, outlines: Mapping[int, Ellipse], edges: Collection[Edge]
) -> list[complex]:
    """Return a loop, a straight line or, if an edge leads back, an arc that bends to its left."""
    source, target = (outlines[state] for state in edge)
    if source is target:
        neighbors = [outlines[state] for other in edges if edge[0] in other for state in other]
        return _build_loop(source, [other.center for other in neighbors if other is not source])
    chord = target.center - source.center
    bend = _ARC_BEND if edge[::-1] in edges else 0
    control = source.center + chord / 2 + rect(bend, phase(chord * 1j))
    start, end = (outline.find_boundary(control - outline.center) for outline in (source, target))
    return [start, (start + 2 * control) / 3, (end + 2 * control) / 3, end]


def _build_loop(outline: Ellipse, neighbors: Sequence[complex]) -> list[complex]:
    """Return a loop that points upwards, or else away from the neighbours."""

    def measure_gap(direction: complex) -> float:
        angles = (abs(phase((other - outline.center) / direction)) for other in neighbors)
        return round(min((pi / 2, *angles)), 2)

    direction = max(_LOOP_DIRECTIONS, key=measure_gap)
    leaving, entering = (direction * rect(1, side * _LOOP_SPREAD) for side in (1, -1))
    start, end = outline.find_boundary(leaving), outline.find_boundary(entering)
    return [start, start + _LOOP_LENGTH * leaving, end + _LOOP_LENGTH * entering, end]


def _evaluate_curve(curve: Sequence[complex], position: float) -> complex:
    rest = 1 - position
    weights = rest**3, 3 * rest**2 * position, 3 * rest * position**2, position**3
    return sum(weight * point for weight, point in zip(weights, curve, strict=True))


def _list_label_centers(curve: Sequence[complex], size: complex) -> Iterator[complex]:
    """Yield positions that touch the left of the curve, from its middle outwards."""
    normal = rect(1, phase((curve[3] - curve[0]) * 1j))
    distance = 2.5 + abs(normal.real) * size.real + abs(normal.imag) * size.imag
    for position in _LABEL_POSITIONS:
        yield _evaluate_curve(curve, position) + distance * normal


def _measure_clearance(
    center: complex, size: complex, obstacles: Sequence[tuple[complex, complex]]
) -> float:
    """Return the gap between a box and the nearest other box, up to _LABEL_CLEARANCE."""
    gaps = (
        max(
            abs((center - other).real) - (size + other_size).real,
            abs((center - other).imag) - (size + other_size).imag,
        )
        for other, other_size in obstacles
    )
    return min((_LABEL_CLEARANCE, *gaps))

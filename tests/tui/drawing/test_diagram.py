"""Edges are followed through the drawn cells, as a reader would follow them."""

from collections import Counter
from functools import cache
from itertools import pairwise
from random import Random

import pytest
from textual.geometry import Offset, Size

from engine.document.figures import Graph
from tui.drawing.diagram import DiagramBuilder

EAST, SOUTH, WEST, NORTH = Offset(1, 0), Offset(0, 1), Offset(-1, 0), Offset(0, -1)
SIDES = {
    "─": {EAST, WEST},
    "│": {NORTH, SOUTH},
    "╭": {EAST, SOUTH},
    "╮": {WEST, SOUTH},
    "╰": {EAST, NORTH},
    "╯": {WEST, NORTH},
}
ARROWHEADS = {"►": EAST, "▼": SOUTH, "◄": WEST, "▲": NORTH}
SMALL, LARGE = Size(78, 15), Size(158, 38)
RANDOM_GRAPH_COUNT = 40


def make_graph(edges, label="1/2", names=None, **fields):
    sources, targets = zip(*edges, strict=True)
    states = sorted({*sources, *targets})
    names = names or {state: str(state) for state in states}
    return Graph(states, names, sources, targets, [label] * len(edges), **fields)


def build_diagram(graph, size, may_scroll=False):
    return DiagramBuilder(graph, str, {}).build_whole(size, may_scroll)


@cache
def build_random_diagrams(size):
    pairs = []
    for seed in range(RANDOM_GRAPH_COUNT):
        random = Random(seed)
        state_count = random.randint(1, 9)
        edge_count = random.randint(1, 2 * state_count)
        edges = [tuple(random.choices(range(state_count), k=2)) for _ in range(edge_count)]
        graph = make_graph(edges, random.choice(["1", "1/3", "a:12", "0.125"]))
        if diagram := build_diagram(graph, size, may_scroll=True):
            pairs.append((graph, diagram))
    return pairs


def find_state(layout, offset):
    """Return the state at `offset`. A return edge may run one row under a one-row box."""
    for point in (offset, offset + NORTH):
        for state, box in layout.boxes.items():
            if point in box:
                return state
    return None


def follow_edge(layout, route):
    """Walk back from the arrowhead by the glyphs alone, and return the source and target."""
    glyphs = {Offset(x, y): glyph for x, y, glyph in route.cells}
    [(head, direction)] = [(cell, ARROWHEADS[g]) for cell, g in glyphs.items() if g in ARROWHEADS]
    cell, step = head - direction, -direction
    while cell in glyphs:
        is_crossing = glyphs[cell] == "│" and step.x
        if not is_crossing:
            [step] = SIDES[glyphs[cell]] - {-step}
        cell += step
    return find_state(layout, cell), find_state(layout, head + direction)


def list_label_cells(label, route):
    return {route.label_offset + Offset(index, 0) for index in range(len(label))}


@pytest.mark.parametrize("size", [SMALL, LARGE])
class TestRandomGraphs:
    def test_nearly_all_are_drawn_whole(self, size):
        assert len(build_random_diagrams(size)) >= RANDOM_GRAPH_COUNT - 3

    def test_each_edge_leads_from_its_source_to_its_target(self, size):
        for graph, diagram in build_random_diagrams(size):
            drawn = [follow_edge(diagram.layout, route) for route in diagram.layout.routes]
            assert drawn == list(zip(graph.sources, graph.targets, strict=True))

    def test_edges_share_cells_only_at_crossings(self, size):
        for _, diagram in build_random_diagrams(size):
            cells = [cell for route in diagram.layout.routes for cell in route.cells]
            counts = Counter(cell[:2] for cell in cells)
            assert {glyph for x, y, glyph in cells if counts[x, y] > 1} <= {"│"}

    def test_labels_cover_no_other_edge_or_label(self, size):
        for _, (layout, _, labels) in build_random_diagrams(size):
            label_cells = list(map(list_label_cells, labels.values(), layout.routes, strict=True))
            for index, route in enumerate(layout.routes):
                occupied = label_cells[index] | {Offset(x, y) for x, y, _ in route.cells}
                others = set().union(*label_cells[:index], *label_cells[index + 1 :])
                assert not occupied & others

    def test_no_label_is_glued_to_a_state(self, size):
        for _, (layout, _, labels) in build_random_diagrams(size):
            margins = [box.grow((0, 1, 0, 1)) for box in layout.boxes.values()]
            cells = set().union(*map(list_label_cells, labels.values(), layout.routes, strict=True))
            assert not [cell for cell in cells for margin in margins if cell in margin]


def test_ten_states_in_a_row_have_edges_of_visible_length():
    graph = make_graph(list(pairwise(range(10, 20))), "a:1")
    routes = build_diagram(graph, SMALL).layout.routes
    assert min(len(route.cells) for route in routes) >= 4


def test_a_large_pane_gets_framed_states():
    boxes = build_diagram(make_graph(list(pairwise(range(10)))), LARGE).layout.boxes
    assert {box.height for box in boxes.values()} == {3}


def test_a_long_path_is_folded_to_fit():
    boxes = build_diagram(make_graph(list(pairwise(range(24)))), SMALL).layout.boxes
    assert len({box.y for box in boxes.values()}) > 1


def test_a_path_is_one_row_from_any_start():
    boxes = build_diagram(make_graph(list(pairwise(range(5))), start=2), SMALL).layout.boxes
    assert len({box.y for box in boxes.values()}) == 1


def test_states_named_by_coordinates_form_a_grid():
    names = ["(0,0)", "(0,1)", "(1,0)", "(1,1)"]
    boxes = build_diagram(make_graph([(0, 1), (1, 3), (3, 2)], names=names), SMALL).layout.boxes
    assert (boxes[2].x, boxes[2].y) == (boxes[0].x, boxes[3].y)


def test_a_complete_graph_is_too_dense():
    graph = make_graph([divmod(index, 10) for index in range(100)])
    assert build_diagram(graph, SMALL, may_scroll=True) is None

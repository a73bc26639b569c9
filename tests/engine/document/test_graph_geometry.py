"""Graphs on a line, a circle or a grid."""

from itertools import combinations, permutations

import pytest

from engine.document.figures import Graph
from engine.document.graph_geometry import Ellipse, arrange_states, route_edges

RADII = 12 + 12j


def arrange(size, edges, **fields):
    graph = Graph(range(size), "abcdefghijklmnopqrstuvwxyz", [], [], [], **fields)
    return arrange_states(graph, dict.fromkeys(edges, "1/2"), RADII)


def test_path_lies_on_a_line_in_its_own_order():
    centers = arrange(4, [(0, 3), (3, 1), (1, 2), (2, 2)])
    assert sorted(centers, key=lambda state: centers[state].real) == [0, 3, 1, 2]
    assert {center.imag for center in centers.values()} == {0}


def test_long_path_folds_into_rows_without_overlap():
    centers = arrange(25, [(state, state + 1) for state in range(24)])
    assert max(center.real for center in centers.values()) < 560
    assert min(abs(a - b) for a, b in combinations(centers.values(), 2)) > 2 * RADII.real


@pytest.mark.parametrize(
    ("size", "edges"),
    [(5, [(state, (state + 1) % 5) for state in range(5)]), (4, list(permutations(range(4), 2)))],
    ids=["cycle", "complete"],
)
def test_states_lie_on_a_circle(size, edges):
    radii = [abs(center) for center in arrange(size, edges).values()]
    assert radii == pytest.approx([radii[0]] * size)


@pytest.mark.parametrize("edges", [[(0, 1), (0, 2), (0, 3)], [(0, 1), (2, 3)]])
def test_other_graphs_are_left_to_graphviz(edges):
    assert arrange(4, edges) is None


def test_positions_are_ignored_if_an_edge_would_cross_a_state():
    positions = {state: (state, 0) for state in range(4)}
    assert arrange(4, [(0, 1), (0, 2), (0, 3)], positions=positions) is None


def test_opposite_arcs_mirror_each_other():
    outlines = {0: Ellipse(-30, RADII), 1: Ellipse(30, RADII)}
    arcs = route_edges(outlines, {(0, 1): "λ", (1, 0): "μ"})
    assert arcs[0, 1].label_center.imag > 0
    assert arcs[1, 0].label_center == pytest.approx(-arcs[0, 1].label_center)
    assert abs(arcs[0, 1].tip - 30) == pytest.approx(RADII.real)

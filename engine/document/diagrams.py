"""Graphs as DOT and Mermaid, and their layout by Graphviz."""

import os
import re
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

lazy import pygraphviz

from engine.document.blocks import Inline
from engine.document.figure_style import (
    CLASS_COLORS,
    FONT_FAMILY,
    LINE_COLOR,
    POINTS_PER_INCH,
    select_class_color,
)
from engine.document.figures import Graph
from engine.document.graph_geometry import Edge, Ellipse, arrange_states, route_edges
from engine.document.math_tree import shorten_text
from engine.document.text import format_inline
from engine.numbers import NumberFormat

_MAX_CIRCLE_NAME_LENGTH = 3
_MAX_JOINED_LABEL_LENGTH = 14
_MAX_LABEL_LINES = 6
# With more edges, the layered layout of dot can take minutes, and a spring model is used.
_MAX_LAYERED_EDGES = 100
_NAME_LINE_LENGTH = 18
_RING_GAP = 4
_MIN_LAYOUT_WIDTH = 260
# The width in points above which a graph is too small on a page, unless it runs downwards.
_MAX_LAYOUT_WIDTH = 820
_EDGE_NUMBER_FORMAT = NumberFormat(digits=4, max_length=12)
_STYLE = f"""\
  graph [rankdir=LR, nodesep=0.22, ranksep=0.22, pad=0.04, bgcolor=transparent];
  node [fontname=Times, fontsize=11, color="{LINE_COLOR}", penwidth=0.8, style=filled,
        fillcolor="{CLASS_COLORS[0]}", height=0.34, margin="0.04,0.02"];
  edge [fontname=Times, fontsize=10, color="{LINE_COLOR}", penwidth=0.7, arrowsize=0.6,
        len=2.4];"""


def render_dot(graph: Graph, number_format: NumberFormat) -> str:
    """Write the whole graph in the DOT language, with one edge statement for each edge."""
    names = {state: format_inline(graph.names[state], number_format) for state in graph.states}
    edges = [
        (source, target, format_inline(label, number_format))
        for source, target, label in graph.iterate_edges()
    ]
    return _write_dot(graph, names, edges)


def _write_dot(graph: Graph, names: dict[int, str], edges: list[tuple[int, int, str]]) -> str:
    name_length = max(map(len, names.values()), default=0)
    is_round = name_length <= _MAX_CIRCLE_NAME_LENGTH
    diameter = max(0.34, 0.1 + 0.11 * name_length)
    shape = f"shape=circle, fixedsize=shape, width={diameter:.2f}" if is_round else "shape=ellipse"
    lines = ["digraph {", _STYLE, f"  node [{shape}];"]
    for state, name in names.items():
        attributes = [f"label={_quote_dot(name)}"]
        if state in graph.finals:
            attributes.append("shape=doublecircle" if is_round else "peripheries=2")
        if graph.class_indices is not None:
            color = select_class_color(graph.class_indices[state])
            attributes.append(f'fillcolor="{color}"')
        if state == graph.start:
            attributes.append("penwidth=1.8")
        lines.append(f"  n{state} [{', '.join(attributes)}];")
    lines += [f"  n{a} -> n{b} [label={_quote_dot(label)}];" for a, b, label in edges]
    return "\n".join([*lines, "}\n"])


def _quote_dot(text: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", text.replace("&", "&amp;")) + '"'


def render_mermaid(graph: Graph, number_format: NumberFormat) -> str:
    """Write the whole graph as a Mermaid flowchart."""

    def quote(value: Inline) -> str:
        text = format_inline(value, number_format)
        return '"' + re.sub(r"[^\w /.,()]|_", lambda match: f"#{ord(match[0])};", text) + '"'

    lines = ["flowchart LR"]
    for state in graph.states:
        opening, closing = ("(((", ")))") if state in graph.finals else ("((", "))")
        lines.append(f"  n{state}{opening}{quote(graph.names[state])}{closing}")
    lines += [f"  n{a} -->|{quote(label)}| n{b}" for a, b, label in graph.iterate_edges()]
    return "\n".join(lines) + "\n"


def shorten_label(value: Inline) -> str:
    """Format the label of an edge or a series, cut in the middle if it is long."""
    return shorten_text(format_inline(value, _EDGE_NUMBER_FORMAT))


def wrap_name(name: str) -> str:
    """Break the name of a state into a few short lines. Cut its middle if that is not enough."""
    text = shorten_text(format_inline(name, _EDGE_NUMBER_FORMAT), 3 * _NAME_LINE_LENGTH)
    return textwrap.fill(text, _NAME_LINE_LENGTH)


def merge_parallel_edges(graph: Graph) -> dict[Edge, str]:
    """Return the label to draw for each pair of states that has edges."""
    labels: dict[Edge, list[str]] = defaultdict(list)
    for source, target, label in graph.iterate_edges():
        labels[source, target].append(shorten_label(label))
    return {pair: _join_labels(texts) for pair, texts in labels.items()}


def _join_labels(texts: list[str]) -> str:
    if len(line := ", ".join(texts)) <= _MAX_JOINED_LABEL_LENGTH:
        return line
    return "\n".join(
        texts if len(texts) <= _MAX_LABEL_LINES else [*texts[: _MAX_LABEL_LINES - 1], "…"]
    )


def lay_out_graph(graph: Graph) -> pygraphviz.AGraph:
    """Return the graph with the positions of its states, edges and labels, in points."""
    names = {state: wrap_name(graph.names[state]) for state in graph.states}
    labels = merge_parallel_edges(graph)
    source = _write_dot(graph, names, [(*pair, label) for pair, label in labels.items()])

    def run_layout(program: str = "dot", **attributes: str) -> pygraphviz.AGraph:
        layout = pygraphviz.AGraph(string=source)
        layout.graph_attr.update(attributes)
        with _discard_native_stderr():
            layout.layout(program)
        return layout

    is_layered = len(labels) <= _MAX_LAYERED_EDGES
    layout = run_layout() if is_layered else run_layout("neato", overlap="scale", splines="line")
    nodes = {state: layout.get_node(f"n{state}").attr for state in graph.states}
    radii = {
        state: POINTS_PER_INCH / 2 * complex(float(node["width"]), float(node["height"]))
        for state, node in nodes.items()
    }
    if centers := arrange_states(graph, labels, max(radii.values(), key=abs, default=0)):
        _move_graph(
            layout, {state: Ellipse(centers[state], radii[state]) for state in nodes}, labels
        )
    elif is_layered and _get_layout_size(layout)[0] > _MAX_LAYOUT_WIDTH:
        layout = min(layout, run_layout(rankdir="TB"), key=_measure_overflow)
    elif is_layered and _get_layout_size(layout)[0] < _MIN_LAYOUT_WIDTH:
        layout = run_layout(ranksep="0.7")
    return layout


def _move_graph(
    layout: pygraphviz.AGraph, outlines: dict[int, Ellipse], labels: dict[Edge, str]
) -> None:
    """Replace the positions in `layout` by `outlines` and the arcs between them."""

    def format_points(*points: complex) -> str:
        return " ".join(f"{point.real:.1f},{point.imag:.1f}" for point in points)

    for state, outline in outlines.items():
        layout.get_node(f"n{state}").attr["pos"] = format_points(outline.center)
    for (source, target), arc in route_edges(outlines, labels).items():
        layout.get_edge(f"n{source}", f"n{target}").attr.update(
            pos=f"e,{format_points(arc.tip, *arc.points)}", lp=format_points(arc.label_center)
        )
    layout.graph_attr["bb"] = ""


def _get_layout_size(layout: pygraphviz.AGraph) -> tuple[float, float]:
    """Return the width and the height of a graph that is laid out, in points."""
    *_, width, height = map(float, layout.graph_attr["bb"].split(","))
    return width, height


def _measure_overflow(layout: pygraphviz.AGraph) -> float:
    width, height = _get_layout_size(layout)
    return max(width, 0.9 * height)


def draw_graph(graph: Graph) -> str:
    """Draw the graph as SVG."""
    layout = lay_out_graph(graph)
    # The sizes in the layout include the outer ring of a final state, which drawing adds again.
    for node in (layout.get_node(f"n{state}") for state in graph.states if state in graph.finals):
        for side in ("width", "height"):
            node.attr[side] = float(node.attr[side]) - 2 * _RING_GAP / POINTS_PER_INCH
    with _discard_native_stderr():
        svg: str = layout.draw(format="svg", prog="nop2").decode()
    return re.sub(r'font-family="Times[^"]*"', f'font-family="{FONT_FAMILY}"', svg)


@contextmanager
def _discard_native_stderr() -> Iterator[None]:
    """Discard the warnings that Graphviz and Fontconfig write straight to file descriptor 2."""
    with open(os.devnull, "wb") as null_device, open(os.dup(2), "wb") as original:
        os.dup2(null_device.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(original.fileno(), 2)

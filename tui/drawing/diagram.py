"""A `Graph` as a diagram for one pane: the text of its states and edges, and their layout."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from rich.cells import cell_len
from textual.geometry import Region, Size

from engine.arrays import Indices
from engine.document.figures import Graph
from engine.document.inline import Inline
from tui.drawing.canvas import truncate_text
from tui.drawing.layout import Layout, LayoutSpec, StateSpec, compute_layout
from tui.drawing.positions import (
    Positions,
    assign_layers,
    fold_positions,
    pack_positions,
    parse_coordinates,
)
from tui.drawing.router import EdgeSpec

MAX_STATES = 64
MAX_EDGES = 100
_MAX_TEXT_WIDTH = 16
_MAX_NEIGHBORS = 6


class Diagram(NamedTuple):
    """`labels` maps the index of each drawn edge to its text, in the order of `layout.routes`."""

    layout: Layout
    names: dict[int, str]
    labels: dict[int, str]


@dataclass(frozen=True)
class DiagramBuilder:
    """Builds the diagrams of `graph`. `label_overrides` replace the labels of some edges."""

    graph: Graph
    format_text: Callable[[Inline], str]
    label_overrides: Mapping[int, Inline]

    @cached_property
    def sources(self) -> Indices:
        return np.asarray(self.graph.sources)

    @cached_property
    def targets(self) -> Indices:
        return np.asarray(self.graph.targets)

    def format_name(self, state: int) -> str:
        return self._truncate(self.graph.names[state])

    def format_label(self, edge: int) -> str:
        overrides = self.label_overrides
        return self._truncate(overrides[edge] if edge in overrides else self.graph.labels[edge])

    def build_whole(self, size: Size, may_scroll: bool) -> Diagram | None:
        """Return the whole graph, or None if it is too large or too dense."""
        if not 0 < len(self.graph.states) <= MAX_STATES or len(self.sources) > MAX_EDGES:
            return None
        states, edges = [int(state) for state in self.graph.states], range(len(self.sources))
        candidates = list(self._propose_positions(states, size))
        for positions in candidates:
            if diagram := self._build(states, edges, positions, size, may_scroll=False):
                return diagram
        return self._build(states, edges, candidates[0], size, True) if may_scroll else None

    def find_incident_edges(self, state: int) -> tuple[Indices, Indices]:
        """Return the edges that leave `state`, and the other edges that enter it."""
        incoming = np.flatnonzero(self.targets == state)
        return np.flatnonzero(self.sources == state), incoming[self.sources[incoming] != state]

    def build_neighborhood(self, state: int, size: Size) -> Diagram | None:
        """Return `state` between as many of its predecessors and successors as fit."""
        outgoing, incoming = self.find_incident_edges(state)
        for limit in range(min(_MAX_NEIGHBORS, size.height // 4), -1, -1):
            positions = {state: (0, 0)}
            ends = {1: self.targets[outgoing[:limit]], -1: self.sources[incoming[:limit]]}
            for column, neighbors in ends.items():
                others = [n for n in dict.fromkeys(neighbors.tolist()) if n not in positions]
                positions |= {n: (column, row - len(others) // 2) for row, n in enumerate(others)}
            edges = [*outgoing[:limit].tolist(), *incoming[:limit].tolist()]
            if diagram := self._build(list(positions), edges, positions, size, may_scroll=False):
                return diagram
        return None

    def _truncate(self, value: Inline) -> str:
        return truncate_text(self.format_text(value), _MAX_TEXT_WIDTH)

    def _propose_positions(self, states: list[int], size: Size) -> Iterator[Positions]:
        """Yield the positions to try. States keep their fixed positions while all are in sight."""
        positions = self.graph.positions or parse_coordinates(
            {state: self.graph.names[state] for state in states}
        )
        if positions is not None:
            yield positions
        if positions is not None and len(positions) > len(states):
            yield pack_positions(positions, states)
        if positions is None or len(positions) > len(states):
            roots = dict.fromkeys([self.graph.start or states[0], *states])
            edges = zip(self.sources.tolist(), self.targets.tolist(), strict=True)
            yield (positions := assign_layers(tuple(roots), tuple(edges)))
        if len({row for _, row in positions.values()}) == 1:
            for row_count in range(2, size.height // 4 + 1):
                yield fold_positions(positions, row_count)

    def _build(
        self,
        states: Sequence[int],
        edges: Sequence[int],
        positions: Positions,
        size: Size,
        may_scroll: bool,
    ) -> Diagram | None:
        # A state is drawn in brackets or in a frame, so a tuple does not need its own parentheses.
        names = {state: self.format_name(state) for state in states}
        names = {
            s: name[1:-1] if name[:1] + name[-1:] == "()" else name for s, name in names.items()
        }
        labels = {edge: self.format_label(edge) for edge in edges}
        columns, rows = zip(*positions.values(), strict=True)
        spec = LayoutSpec(
            tuple(StateSpec(state, *positions[state], cell_len(names[state])) for state in states),
            tuple(
                EdgeSpec(int(self.sources[edge]), int(self.targets[edge]), cell_len(label))
                for edge, label in labels.items()
            ),
            Region.from_corners(min(columns), min(rows), max(columns) + 1, max(rows) + 1),
        )
        layout = compute_layout(spec, size, may_scroll)
        return Diagram(layout, names, labels) if layout else None

"""The view of the chain's graph."""

from typing import override

import numpy as np
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.geometry import clamp
from textual.widget import Widget

from engine.analysis.chain import overview, pages
from engine.document.figures import Figure, Graph
from engine.errors import InputError
from tui.bindings import bind_key, bind_pair
from tui.services.activity import async_action
from tui.tabs.chain.base import ChainView
from tui.widgets.graph import GraphHighlights, GraphView
from tui.widgets.matrix import TO_END
from tui.widgets.text import Explanation, set_title

# The rows that the graph and the explanation keep, before the side panes get any.
_RESERVED_HEIGHT = 15
_MIN_SIDE_HEIGHT, _MAX_SIDE_HEIGHT = 3, 10


class FocusableGraph(GraphView, can_focus=True):
    """The graph, as a pane that takes the keys."""


class ChainGraphView(ChainView):
    """The states and their transitions. Each class has a colour, and an absorbing state a double
    frame or [brackets]. Enter changes the selected transition to a number or to a parameter.
    """

    NAME, TITLE = "graph", "Graph"

    BINDINGS = [
        *bind_pair("left right", "move_state", "Previous or next state", "←→ state"),
        *bind_pair("up down", "move_transition", "Previous or next transition", "↑↓ transition"),
        *bind_pair("home end", "move_state", "First or last state", stride=TO_END),
        bind_key("enter", "edit_transition", "Change the selected transition", "Enter change"),
    ]

    _graph: Graph | None = None
    # The transitions from the selected state, and the selected one.
    _edges = range(0)
    _edge: int | None = None

    @override
    def compose(self) -> ComposeResult:
        self._graph_view = FocusableGraph(classes="pane")
        self._side_row = Horizontal(self.control_panel, self.class_list)
        yield from (self._graph_view, Explanation(), self._side_row)

    @override
    def list_panes(self) -> list[Widget]:
        controls = [self.control_panel] if self.control_panel.controls else []
        return [self._graph_view, *controls, self.class_list]

    @override
    async def update_panes(self) -> None:
        self._graph = graph = await self.compute(pages.build_graph, self.shows_formulas)
        await self.select_state(await self.compute(overview.get_example_state))
        self._edges = edges = _find_outgoing_edges(graph, self.selected_state)
        index = self.state.cursor[1] if self.state.cursor else 0
        is_class_selected = self.get_focused_pane() is self.class_list
        self._edge = edges[min(index, len(edges) - 1)] if edges and not is_class_selected else None
        highlights = GraphHighlights(self.selected_state, self._edge)
        self._graph_view.show(graph, highlights, self.number_format)
        set_title(self._graph_view, self.graph_title)
        self._resize_side_row()
        if self._edge is None:
            await self.explain_quantity(("class", graph.names[self.selected_state]))
        else:
            name = "generator" if self.overview.is_continuous else "P"
            key = name, *self._get_selected_transition()
            if self.are_formulas_slow:
                await self.explain_quantity(key)
            await self.explain_with_formula(key)

    def _resize_side_row(self) -> None:
        control_count = len(self.control_panel.controls)
        width = self.app.size.width // (2 if control_count else 1)
        height = max(self.measure_class_list(width).height, control_count + 2)
        height = min(height, _MAX_SIDE_HEIGHT, self.expected_size.height - _RESERVED_HEIGHT)
        self._side_row.styles.height = height if height >= _MIN_SIDE_HEIGHT else 0

    def on_resize(self) -> None:
        self._resize_side_row()

    def _get_selected_transition(self) -> tuple[str, str]:
        if self._graph is None or self._edge is None:
            raise InputError("No transition is selected.")
        target = int(np.asarray(self._graph.targets)[self._edge])
        return self._graph.names[self.selected_state], self._graph.names[target]

    @override
    async def get_figure(self) -> Figure | None:
        return self._graph

    @override
    def move_to_state(self, state: int) -> None:
        self.update_state(cursor=(state, 0))

    def action_move_state(self, distance: int) -> None:
        self.move_to_state(clamp(self.selected_state + distance, 0, self.overview.size - 1))

    def action_move_transition(self, distance: int) -> None:
        if self._edge is not None:
            index = (self._edges.index(self._edge) + distance) % len(self._edges)
            self.update_state(cursor=(self.selected_state, index))

    @async_action
    async def action_edit_transition(self) -> None:
        await self.edit_transition(*self._get_selected_transition())

    def on_graph_view_edge_clicked(self, event: GraphView.EdgeClicked) -> None:
        if self._graph:
            state = int(np.asarray(self._graph.sources)[event.edge])
            index = _find_outgoing_edges(self._graph, state).index(event.edge)
            self.update_state(cursor=(state, index))


def _find_outgoing_edges(graph: Graph, state: int) -> range:
    """A chain's edges are sorted by their sources."""
    return range(*np.searchsorted(np.asarray(graph.sources), [state, state + 1]))

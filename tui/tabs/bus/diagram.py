"""The Diagram view."""

from collections.abc import Iterable
from copy import replace
from typing import override

from textual.containers import Vertical
from textual.widget import Widget

from engine.analysis.bus.base import SETUPS
from engine.analysis.bus.model_views import build_diagram, describe_model
from tui.bindings import bind_pair
from tui.tabs.bus.base import create_pane
from tui.tabs.bus.model import ModelView
from tui.widgets.controls import ControlPanel
from tui.widgets.graph import GraphHighlights, GraphView
from tui.widgets.text import Explanation, set_title

_DEFAULT_STATE = 1


class DiagramView(ModelView):
    """Each setup's states and rates, and the balance equation of the selected state.

    A state counts the messages on each bus, and t2 means that bus 2 is next in turn. b selects
    the other setup, and z gives the diagram the whole screen.
    """

    NAME = "diagram"
    TITLE = "Diagram"

    DEFAULT_CSS = "DiagramView > Vertical { height: 1fr; }"

    BINDINGS = [*bind_pair("left right", "move_state", "Previous or next state", "←→ state")]

    _state_index = 0
    _state_count = 1

    @override
    def compose_panes(self) -> Iterable[Widget]:
        yield Vertical(*(create_pane(GraphView, setup, can_focus=True) for setup in SETUPS))
        yield Explanation()

    @override
    def list_panes(self) -> list[Widget]:
        return [self.query_one(ControlPanel), self.get_zoomed_pane()]

    @override
    def get_zoomed_pane(self) -> Widget:
        return self.query_one(f"#{self.setup}")

    @override
    async def update_content(self) -> None:
        shows_both = not (self.is_routed or self.shown_inputs.is_single_queue)
        for index, setup in enumerate(SETUPS):
            view = self.query_one(f"#{setup}", GraphView)
            view.display = shows_both or setup == self.setup
            if not view.display:
                continue
            graph, highlights = await self.compute(build_diagram, setup), GraphHighlights()
            if setup == self.setup:
                self._state_count = len(graph.states)
                requested = self.state.cursor[0] if self.state.cursor else _DEFAULT_STATE
                self._state_index = min(requested, self._state_count - 1)
                highlights = GraphHighlights(self._state_index)
                state_name = graph.names[self._state_index]
            set_title(view, await self.compute(describe_model, setup))
            colors = [index] * len(graph.states)
            view.show(replace(graph, class_indices=colors), highlights)
        await self.explain_quantity(("state", self.setup, state_name))

    def action_move_state(self, distance: int) -> None:
        self.update_state(cursor=((self._state_index + distance) % self._state_count, 0))

    def on_graph_view_state_clicked(self, event: GraphView.StateClicked) -> None:
        is_separate = self.query_one("#separate").has_focus
        self.update_state(cursor=(event.state, 0), separate=is_separate, pane=1)

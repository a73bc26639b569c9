"""The view of sample paths."""

import math
from collections.abc import Sequence
from copy import replace
from typing import override

from rich.cells import cell_len
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.geometry import clamp
from textual.widget import Widget

from engine.analysis.chain import pages, view_charts
from engine.analysis.chain.inputs import ChainInputs
from engine.analysis.chain.paths import PathComparison
from engine.analysis.chain.results import ChainAnalysis
from engine.document.blocks import Table
from engine.document.figures import Figure
from engine.document.phrases import pluralize
from tui.bindings import bind_key
from tui.state.view_state import Cursor
from tui.state.views.chain import ChainViewState
from tui.tabs.chain.base import ChainView
from tui.tabs.chain.steps import SteppedMatrix
from tui.tabs.player import PlayerView
from tui.terminal import format_text
from tui.widgets.chart import ChartView
from tui.widgets.graph import Emphasis, GraphHighlights, GraphView
from tui.widgets.matrix import MAX_NAME_WIDTH, MatrixView, VirtualTable
from tui.widgets.text import set_title

# The first steps come one at a time. The frames after them multiply the number by 100.
_SINGLE_STEP_COUNT, _GROWING_FRAME_COUNT = 100, 50
# The second is the width of the two columns of values, with the pane's border.
_MIN_NAME_WIDTH, _VALUES_WIDTH = 14, 25


class PathsView(ChainView, PlayerView[ChainInputs, ChainViewState, ChainAnalysis]):
    """Sample paths from the start, with their averages beside the exact values. The first steps
    come one at a time, and then the number grows to 10,000.
    """

    NAME, TITLE = "paths", "Paths"
    FRAME_SECONDS = 0.35
    SCOPED_CSS = False

    DEFAULT_CSS = """
    PathsView {
        & > Horizontal { height: 8; }
    }
    .-tall PathsView > Horizontal { height: 40%; }
    """
    BINDINGS = [bind_key("d", "draw_again", "Draw other paths", "d draw")]

    last_step = _SINGLE_STEP_COUNT + _GROWING_FRAME_COUNT

    @override
    def compose(self) -> ComposeResult:
        self._graph_view, self._chart = GraphView(classes="pane"), ChartView(classes="pane")
        self._table = SteppedMatrix(classes="pane")
        yield from (self._graph_view, Horizontal(self._table, self._chart))

    @override
    def update_controls(self) -> None:
        """This view has no sliders."""

    @override
    def list_panes(self) -> list[Widget]:
        return [self._table]

    @override
    def get_zoomed_pane(self) -> Widget:
        return self._graph_view

    @property
    def step_count(self) -> int:
        exponent = max(0, self.step - _SINGLE_STEP_COUNT) / _GROWING_FRAME_COUNT
        return round(min(self.step, _SINGLE_STEP_COUNT) * math.pow(100, exponent))

    @override
    async def update_panes(self) -> None:
        graph = await self.compute(pages.build_graph, self.shows_formulas)
        self.default_step = await self.compute(view_charts.choose_example_step)
        frame = await self.compute(view_charts.build_path_frame, self.step_count)
        comparisons = frame.comparisons
        self.selected_state = frame.state
        edges = {} if frame.edge is None else {frame.edge: Emphasis.SUCCESS}
        self._graph_view.show(graph, GraphHighlights(frame.state, edges=edges), self.number_format)
        set_title(self._graph_view, self._format_visits(frame.recent_visits))
        self._chart.show(frame.chart)
        table = _tabulate_comparisons(comparisons)
        name_width = max(cell_len(format_text(self, x.label)) for x in comparisons)
        self._table.styles.width = (
            clamp(name_width, _MIN_NAME_WIDTH, MAX_NAME_WIDTH) + _VALUES_WIDTH
        )
        cursor = table.clamp_cursor((self.state.summary_row, 1))
        self._table.show(table, cursor, replace(self.number_format, fractions=False))
        self.selected_key = comparisons[cursor[0]].key
        title = pluralize(self.step_count, "jump" if self.overview.is_continuous else "step")
        if frame.completed_count is not None:
            title += t", {pluralize(frame.completed_count, 'path')} finished"
        set_title(self._table, title)

    def _format_visits(self, visits: Sequence[str]) -> str:
        """Join as many of the latest visits as fit in a title."""
        text, width = format_text(self, " → ".join(visits)), self.app.size.width - 12
        if len(text) <= width:
            return text
        return "… " + text[text.find(format_text(self, "→"), len(text) - width) :]

    @override
    def select_cell(self, matrix: MatrixView, cursor: Cursor) -> None:
        self.update_state(summary_row=cursor[0])

    @override
    async def get_table(self) -> VirtualTable:
        frame = await self.compute(view_charts.build_path_frame, self.step_count)
        return _tabulate_comparisons(frame.comparisons)

    @override
    async def get_figure(self) -> Figure | None:
        return self._chart.chart

    def action_draw_again(self) -> None:
        self.update_inputs(seed=self.inputs.seed + 1)


def _tabulate_comparisons(comparisons: list[PathComparison]) -> VirtualTable:
    rows = [(c.label, "" if c.sampled is None else c.sampled, c.exact) for c in comparisons]
    return VirtualTable.from_table(Table(["", "sampled", "exact"], rows))

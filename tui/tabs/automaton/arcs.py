"""The arcs of the result, with their probabilities."""

from typing import override

from textual.app import ComposeResult

from engine.analysis.automaton.inputs import AutomatonInputs
from engine.analysis.automaton.results import AutomatonAnalysis
from engine.analysis.automaton.steps import build_timeline, tabulate_arcs
from engine.document.blocks import Inline
from tui.state.views.automaton import AutomatonViewState
from tui.tabs.view import View
from tui.widgets.graph import GraphHighlights, GraphView
from tui.widgets.matrix import HEADER, MAX_COPIED_ROWS, MatrixView, VirtualTable
from tui.widgets.text import Explanation, set_title

_EXIT_COLUMN, _ENTRY_COLUMN = 3, 4
# Rows are fetched in windows of this many, which reach well past the screen on both sides.
_PAGE_SIZE = 200


class ArcsView(View[AutomatonInputs, AutomatonViewState, AutomatonAnalysis]):
    """The arcs of the result. The exit probability is an arc's count over its source's outflow,
    and the entry probability is its count over its target's inflow. The last two columns check the
    balance of the source.
    """

    NAME = "arcs"
    TITLE = "Arcs"

    SCOPED_CSS = False
    DEFAULT_CSS = """
    ArcsView MatrixView { height: 1fr; }
    ArcsView GraphView { display: none; }
    .-tall ArcsView MatrixView { height: 18; }
    .-tall ArcsView GraphView { display: block; height: 1fr; }
    """

    @override
    def compose(self) -> ComposeResult:
        self._matrix, self._graph = MatrixView(classes="pane"), GraphView(classes="pane")
        yield from (self._matrix, Explanation(), self._graph)

    @override
    async def update_content(self) -> None:
        arc_count = (await self.compute(build_timeline)).arc_count
        arc, column = self.state.cursor or (0, _EXIT_COLUMN)
        arc = min(arc, arc_count - 1)
        first = max(0, arc // _PAGE_SIZE - 1) * _PAGE_SIZE
        page = await self.compute(tabulate_arcs, range(first, first + 3 * _PAGE_SIZE))

        def get_cell(row: int, column: int) -> Inline:
            return (page.header if row == HEADER else page.rows[row - first])[column + 1]

        table = VirtualTable(
            arc_count, len(page.header) - 1, get_cell, column_split=page.column_split
        )
        self._matrix.show(table, (arc, column), self.number_format)
        set_title(self._matrix, "Counts and probabilities of the arcs")
        if self.is_tall:
            graph = await self.compute(AutomatonAnalysis.build_figure)
            self._graph.show(graph, GraphHighlights(selected_edge=arc), self.number_format)
            set_title(self._graph, "Exit probabilities")
        source, symbol, target = map(str, page.rows[arc - first][:3])
        name = "entry" if column == _ENTRY_COLUMN else "exit"
        await self.explain_quantity(
            ("flow", source) if column >= page.column_split else (name, source, symbol, target)
        )

    @override
    async def get_table(self) -> VirtualTable:
        return VirtualTable.from_table(await self.compute(tabulate_arcs, range(MAX_COPIED_ROWS)))

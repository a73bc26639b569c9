"""The base class of the views that show a table with a row for each state."""

import math
from collections.abc import Awaitable, Callable, Hashable, Sequence
from functools import cached_property
from typing import ClassVar, NamedTuple, override

import numpy as np
from rich.cells import cell_len
from textual.app import ComposeResult
from textual.geometry import Region, Size
from textual.widget import Widget

from engine.analysis.chain import pages, view_charts
from engine.analysis.chain.formulas import MAX_CURVE_STATES
from engine.analysis.chain.lookups import PAGE_WIDTH
from engine.analysis.chain.pages import SummaryValue, TableOutline, TablePage
from engine.analysis.chain.tables import TableName
from engine.analysis.quantity import QuantityKey
from engine.document.blocks import Block, Inline, Table
from engine.document.figures import Chart, Figure, Graph
from engine.errors import InputError
from tui.bindings import bind_key
from tui.services.activity import async_action
from tui.state.view_state import Cursor
from tui.tabs.chain.base import PANE_MARGIN, ChainView
from tui.tabs.chain.layout import Pane, PaneLayout, Panes, choose_arrangement
from tui.tabs.chain.panes import FigurePane
from tui.themes import get_series_role
from tui.widgets.graph import GraphHighlights
from tui.widgets.matrix import (
    COLUMN_PAGE_SIZE,
    HEADER,
    MatrixView,
    VirtualTable,
)
from tui.widgets.text import Explanation, set_title

# Each column of N costs a linear solve, so fewer of them are loaded ahead.
_MIN_COLUMN_WIDTH, _SOLVED_COLUMN_WIDTH = 5, 7
_MIN_CONTROL_WIDTH = 28
_SUMMARY_VALUE_WIDTH = 12
_MAX_MEASURED_COLUMNS = 12
_CELLS_PER_TRANSITION = 60

type FigureSource = Callable[[], Awaitable[Chart | Graph | list[Block]]]


class _Measurement(NamedTuple):
    identity: Hashable
    page: TablePage
    width: int


class TableView(ChainView):
    """A table, the explanation of its selected cell, the side panes and one or two figures."""

    # The tables that a key cycles through.
    TABLES: ClassVar[tuple[TableName, ...]]
    MATRIX_TYPE: ClassVar[type[MatrixView]] = MatrixView

    BINDINGS = [bind_key("g", "cycle_figure", "Next figure")]

    _outline: TableOutline | None = None
    _measurement: _Measurement | None = None
    _summary_values: Sequence[SummaryValue] = ()
    _page = TablePage({}, {}, {})
    _cell: Cursor = (0, 0)
    _figure_area = Region()
    _arranged_size = Size()

    @cached_property
    def _pane_layout(self) -> PaneLayout:
        return PaneLayout()

    @property
    @override
    def layout(self) -> PaneLayout:
        return self._pane_layout

    @override
    def compose(self) -> ComposeResult:
        self.matrix = self.MATRIX_TYPE(classes="pane")
        self._summary = MatrixView(classes="pane")
        self._explanation = Explanation()
        self._figures = FigurePane(), FigurePane()
        set_title(self._summary, "Summary")
        yield from (self.matrix, self.control_panel, self.class_list, self._summary)
        yield from (self._explanation, *self._figures)

    @property
    @override
    def table_name(self) -> TableName:
        names = [name for name in self.TABLES if name in self.overview.tables]
        return names[self.state.table % len(names)]

    def list_figures(self) -> list[FigureSource]:
        """Return the view's figures, with the one that makes its point first."""
        return self.add_parameter_charts(*self.list_graph_and_row_chart())

    def add_parameter_charts(self, *figures: FigureSource) -> list[FigureSource]:
        """A formula's curve comes first. A curve against a size comes after the first figure."""
        index = 0 if self.overview.has_formulas else 1
        return [*figures[:index], *self.list_parameter_charts(), *figures[index:]]

    def list_graph_and_row_chart(self) -> list[FigureSource]:
        """A chart of the selected row stands in for a graph that has no room to be legible."""
        area = self._figure_area.area // (2 if self.overview.parameters and self.is_wide else 1)
        if area >= _CELLS_PER_TRANSITION * self.overview.transition_count:
            return [self.build_graph]
        return [self.build_row_chart, self.build_graph]

    @property
    def is_figure_explanation(self) -> bool:
        """Whether the first figure explains the selected cell, and so needs the whole width."""
        return False

    def list_parameter_charts(self) -> list[FigureSource]:
        has_curve = self.overview.parameters and self.overview.size <= MAX_CURVE_STATES
        return [self._build_parameter_chart] if has_curve else []

    def get_cell_roles(self, outline: TableOutline, row: int, column: int) -> str:
        return ""

    def format_row_name(self, name: Inline) -> Inline:
        return name

    @override
    def list_panes(self) -> list[Widget]:
        controls = [self.control_panel] if self.control_panel.controls else []
        summary = [self._summary] if self._summary_values else []
        if self.is_figure_explanation:
            return [self.matrix, *controls]
        return [self.matrix, *controls, self.class_list, *summary]

    @override
    async def update_panes(self) -> None:
        try:
            await self._update_table()
        except InputError:
            self.matrix.show(None)
            self._explanation.show([])
            self.selected_key = None
            self._arrange_panes()
            raise
        self._arrange_panes()
        key = await self._get_selected_key()
        if self.is_figure_explanation:
            self.selected_key = key
        elif self.are_formulas_slow:
            await self.explain_quantity(key)
        else:
            await self.explain_with_formula(key)
        highlights, figures = GraphHighlights(self.selected_state), self._rotate_figures()
        shown = enumerate(figures[: len(self.layout.figures)])
        # The curve may wait for a slow formula, so it comes last.
        for index, build_figure in sorted(shown, key=lambda x: x[1] == self._build_parameter_chart):
            self._figures[index].graph_title = self.graph_title
            hint = "g next figure" if index == 0 and len(figures) > 1 else ""
            await self._figures[index].show(
                await build_figure(), highlights, self.number_format, hint
            )
        if self.are_formulas_slow and not self.is_figure_explanation:
            await self.explain_with_formula(key)
        if self.shows_formulas and self.are_formulas_slow:
            await self._update_table(awaits_formulas=True)
            self._arrange_panes()

    async def _update_table(self, *, awaits_formulas: bool = False) -> None:
        """Show the page around the cursor. Slow formulas follow the numbers."""
        table = self.table_name, self.step_text
        outline = await self.compute(pages.build_outline, *table)
        row, column = outline.initial_cell
        await self.select_state(int(outline.row_states[row]))
        if self.state.cursor:
            row = int(np.abs(outline.row_states - self.selected_state).argmin())
            column = min(self.state.cursor[1], outline.column_count - 1)
        width, height = self.app.size
        first_row = row - row % height
        rows = range(max(0, first_row - height), first_row + 2 * height)
        column_width = _SOLVED_COLUMN_WIDTH if table[0] == "N" else _MIN_COLUMN_WIDTH
        last_column = math.ceil((column + max(1, width // column_width)) / PAGE_WIDTH) * PAGE_WIDTH
        columns = range(column - column % COLUMN_PAGE_SIZE, min(last_column, outline.column_count))
        page = await self.compute(
            pages.build_page,
            *table,
            rows,
            columns,
            self.shows_formulas and (awaits_formulas or not self.are_formulas_slow),
            True,
            in_background=awaits_formulas or self.is_table_slow,
        )
        self._outline, self._page, self._cell = outline, page, (row, column)
        self.matrix.show(self._create_table(outline, page), self._cell, self.number_format)
        set_title(self.matrix, outline.title, self._describe_validity())
        self._summary_values = values = await self.compute(pages.evaluate_summary, table[0])

        summary_rows = [(value.label, value.value) for value in values]
        summary = VirtualTable.from_table(Table(["", ""], summary_rows), has_header=False)
        is_focused = self.get_focused_pane() is self._summary
        cursor = (self.state.summary_row, 0) if is_focused else None
        if values or self._summary.table:
            self._summary.show(summary if values else None, cursor, self.number_format)

    def _describe_validity(self) -> str:
        """A chain with free parameters has the condition on its formulas among its notes."""
        if self.shows_formulas and not self.overview.has_free_parameters:
            return "where every transition is positive"
        return self.overview.accuracy

    @property
    def is_table_slow(self) -> bool:
        return False

    def _create_table(self, outline: TableOutline, page: TablePage) -> VirtualTable:
        def get_cell(row: int, column: int) -> Inline:
            cell = page.get_cell(row, column)
            return self.format_row_name(cell) if column == HEADER else cell

        def get_roles(row: int, column: int) -> str:
            if HEADER not in (row, column):
                return self.get_cell_roles(outline, row, column)
            label = page.columns.get(column) if row == HEADER else page.rows.get(row)
            if label is None or label.class_index is None:
                return "muted"
            return f"{get_series_role(label.class_index)} bold"

        shape = len(outline.row_states), outline.column_count
        return VirtualTable(*shape, get_cell, get_roles, outline.row_split, outline.column_split)

    async def _get_selected_key(self) -> QuantityKey:
        pane = self.get_focused_pane()
        if pane is self.class_list:
            return "class", await self.get_selected_name()
        if pane is self._summary and self._summary.cursor:
            return self._summary_values[self._summary.cursor[0]].key
        return await self.get_cell_key()

    async def get_cell_key(self) -> QuantityKey:
        return await self.compute(pages.get_cell_key, self.table_name, self.step_text, *self._cell)

    @override
    async def get_selected_name(self) -> str:
        if self.get_focused_pane() is self.class_list or not self._page.rows:
            return await super().get_selected_name()
        return str(self._page.rows[self._cell[0]].text)

    def _rotate_figures(self) -> list[FigureSource]:
        figures = self.list_figures()
        first = self.state.figure % len(figures)
        return [*figures[first:], *figures[:first]]

    async def build_row_chart(self) -> Chart:
        return await self.compute(view_charts.build_row_chart, self.table_name, *self._cell)

    async def build_graph(self) -> Graph:
        return await self.compute(pages.build_plain_graph, self.shows_formulas)

    async def _build_parameter_chart(self) -> Chart:
        key, parameter = self.selected_key, self.selected_parameter
        if key is None or key[0] == "class":
            key = await self.get_cell_key()
        return await self.compute(
            view_charts.build_curve, key, parameter, in_background=self.are_formulas_slow
        )

    def _measure_table(self) -> Size:
        """Return the table's full size. Its width only grows, so that a slider moves no pane."""
        table, page, last = self.matrix.table, self._page, self._measurement
        if table is None or table.column_count > _MAX_MEASURED_COLUMNS:
            return Size(self.app.size.width, table.height + 2 if table else 3)
        shape = table.column_count, self.table_name, self.step_text.isalpha()
        identity = shape, self.model.open_count, self.number_format, self.shows_formulas
        if last is None or last.page is not page or last.identity != identity:
            width = self.matrix.measure_width([HEADER, *page.rows]) + PANE_MARGIN[0] + 1
            width = max(width, cell_len(str(self.matrix.border_title)) + 6)
            if last and last.identity == identity:
                width = max(width, last.width)
            self._measurement = last = _Measurement(identity, page, width)
        return Size(last.width, table.height + 2)

    def _arrange_panes(self) -> None:
        side_width = self.app.size.width * 9 // 20
        sides = [Pane(self.class_list, self.measure_class_list(side_width))]
        if controls := self.control_panel.controls:
            sides.insert(0, Pane(self.control_panel, Size(_MIN_CONTROL_WIDTH, len(controls) + 2)))
        if summary := self._summary.table:
            width = max(len(value.label) for value in self._summary_values) + _SUMMARY_VALUE_WIDTH
            sides.append(Pane(self._summary, Size(width, summary.row_count) + PANE_MARGIN))
        text_height = 2 if not self.is_tall else 4 if self.overview.has_formulas else 3
        texts = [Pane(self._explanation, Size(0, text_height))]
        if self.is_figure_explanation:
            texts, sides = [], [pane for pane in sides if pane.widget is self.control_panel]
        is_optional = self.list_figures()[0] in (self.build_graph, self.build_row_chart)
        table = Pane(self.matrix, self._measure_table())
        panes = Panes(table, texts, sides, bool(self.state.figure) or not is_optional)
        arrangement = choose_arrangement(self.expected_size, panes)
        self._figure_area, self._arranged_size = arrangement.figures, self.expected_size
        figure_count = len(arrangement.tile_figures(len(self.list_figures())))
        if (panes, figure_count) != (self.layout.panes, len(self.layout.figures)):
            self.layout.panes, self.layout.figures = panes, self._figures[:figure_count]
            # Textual discards a cached arrangement when a child asks for a layout.
            self.matrix.refresh(layout=True)

    def on_resize(self) -> None:
        if self.size != self._arranged_size:
            self.model.notify_listeners()

    @override
    def select_cell(self, matrix: MatrixView, cursor: Cursor) -> None:
        if matrix is self._summary:
            self.update_state(summary_row=cursor[0])
        elif self._outline:
            self.update_state(cursor=(int(self._outline.row_states[cursor[0]]), cursor[1]))

    @override
    def move_to_state(self, state: int) -> None:
        self.update_state(cursor=(state, self._cell[1]))

    @override
    async def get_figure(self) -> Figure | None:
        figure = await self._rotate_figures()[0]()
        return None if isinstance(figure, list) else figure

    @override
    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        match action:
            case "cycle_figure":
                return bool(self.overview.size) and len(self.list_figures()) > 1
            case "edit_cell":
                return self.matrix.has_focus
        return super().check_action(action, parameters)

    def action_cycle_figure(self) -> None:
        self.update_state(figure=(self.state.figure + 1) % len(self.list_figures()))

    def action_cycle_table(self) -> None:
        self.update_state(table=(self.state.table + 1) % len(self.TABLES))

    @async_action
    async def action_edit_cell(self) -> None:
        await self.edit_cell()

    async def edit_cell(self) -> None:
        """Change the transition between the states of the selected row and column."""
        row, column = self._cell
        target = self._page.columns[column]
        if target.state is None:
            raise InputError("Select a column that is a state to change its transition.")
        await self.edit_transition(str(self._page.rows[row].text), str(target.text))

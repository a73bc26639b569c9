"""Tables with a row for each state: the Q-values, and the policy by the number of steps left."""

from typing import override

from textual.app import ComposeResult
from textual.containers import Container, Horizontal
from textual.widget import Widget

from engine.analysis.decision.frames import count_states
from engine.analysis.mdp.frames import (
    TablePage,
    find_default_state,
    locate_states,
    tabulate_action_values,
    tabulate_horizon,
)
from engine.analysis.quantity import QuantityKey
from engine.document.blocks import Inline
from tui.state.controls import Control
from tui.tabs.mdp.process import MDPView
from tui.widgets.controls import ControlPanel
from tui.widgets.matrix import HEADER, MAX_COPIED_ROWS, TO_END, MatrixView, VirtualTable
from tui.widgets.text import Explanation, set_title

# The page under the cursor is fetched with its two neighbours, which covers any screen.
_PAGE_SIZE = 100
_MAX_COLUMNS_BESIDE_PICTURE, _MAX_ROWS_ABOVE_PICTURE = 3, 3


class StateTableView(MDPView):
    """A table of any number of states, with the model's sliders."""

    DEFAULT_CSS = """
    StateTableView {
        & #side { display: none; }
        &.-narrow-table, &.-short-table {
            & #side { display: block; grid-rows: 1fr; }
            & #side > #picture { width: 100%; }
            & ControlPanel { display: none; }
        }
        &.-narrow-table #body { layout: horizontal; }
        &.-narrow-table MatrixView { width: 35; }
        &.-short-table #body { layout: vertical; }
        &.-short-table MatrixView { height: 6; }
        &.-large #side { display: block; grid-rows: 1fr 8; }
        &.-large #side > #picture { width: 100%; }
        &.-large.-stacked #body { layout: horizontal; }
    }
    """

    PANE_TITLES = "", ""

    @override
    def compose(self) -> ComposeResult:
        with Horizontal(id="body"):
            yield MatrixView(classes="pane")
            with Container(id="side"):
                yield self.create_picture()
                yield ControlPanel(classes="pane")
        yield Explanation()

    @override
    def list_panes(self) -> list[Widget]:
        panes: list[Widget] = [self.query_one(MatrixView), self.query_one(ControlPanel)]
        return panes if self.has_class("-large") else panes[:1]

    def get_iteration_index(self, column: int) -> int:
        """Return the iteration that the picture shows while the cursor is in `column`."""
        return TO_END

    async def compute_page(self, states: range) -> TablePage:
        raise NotImplementedError

    def get_quantity_key(self, page: VirtualTable, row: int, column: int) -> QuantityKey:
        raise NotImplementedError

    @override
    def build_controls(self) -> list[Control]:
        return self.build_model_controls()

    async def _fetch_rows(self, first_row: int, stop_row: int) -> VirtualTable:
        """Return the whole table, in which only these rows are filled in."""
        state_count = await self.compute(count_states)
        states = range(max(0, first_row), min(state_count, stop_row))
        table, marked_cells = await self.compute_page(states)

        def get_cell(row: int, column: int) -> Inline:
            if row == HEADER:
                return table.header[column + 1]
            return table.rows[row - states.start][column + 1] if row in states else ""

        def get_roles(row: int, column: int) -> str:
            if row == HEADER:
                return "muted"
            return "success highlight" if (row, column) in marked_cells else ""

        return VirtualTable(state_count, len(table.header) - 1, get_cell, get_roles)

    @override
    async def update_content(self) -> None:
        await self.update_outline()
        row, column = self.state.cursor or (await self.compute(find_default_state), 1)
        row = min(row, await self.compute(count_states) - 1)
        page_start = row - row % _PAGE_SIZE
        table = await self._fetch_rows(page_start - _PAGE_SIZE, page_start + 2 * _PAGE_SIZE)
        cursor, matrix = table.clamp_cursor((row, column)), self.query_one(MatrixView)
        matrix.show(table, cursor, self.number_format)
        set_title(matrix, *self.PANE_TITLES)
        set_title(self.query_one(ControlPanel), "Model")
        is_large = self.has_class("-large")
        is_narrow = not is_large and table.column_count <= _MAX_COLUMNS_BESIDE_PICTURE
        is_short = not (is_large or is_narrow) and table.row_count <= _MAX_ROWS_ABOVE_PICTURE
        self.set_class(is_narrow, "-narrow-table")
        self.set_class(is_short, "-short-table")
        if is_large or is_narrow or is_short:
            [cell] = await self.compute(locate_states, (row,))
            await self.show_process(self.get_iteration_index(cursor[1]), cell)
            set_title(self.picture, "Values and policy", self.legend)
        await self.explain_quantity(self.get_quantity_key(table, *cursor))

    @override
    async def get_table(self) -> VirtualTable:
        return await self._fetch_rows(0, MAX_COPIED_ROWS)


class QValuesView(StateTableView):
    """The optimal value V of each state, and Q of each of its actions. The best are underlined."""

    NAME = "q"
    TITLE = "Q-values"
    PANE_TITLES = "V, and Q of each action", "underlined: best"

    @override
    async def compute_page(self, states: range) -> TablePage:
        return await self.compute(tabulate_action_values, states)

    @override
    def get_quantity_key(self, page: VirtualTable, row: int, column: int) -> QuantityKey:
        state_name = str(page.get_cell(row, HEADER))
        if column == 0 or page.get_cell(row, column) == "":
            return "V", state_name
        return "Q", state_name, str(page.get_cell(HEADER, column))


class HorizonView(StateTableView):
    """The best actions of each state, for each number of steps left."""

    NAME = "horizon"
    TITLE = "Horizon"
    PANE_TITLES = "The policy, by the steps left", "underlined: changed"

    @override
    async def compute_page(self, states: range) -> TablePage:
        return await self.compute(tabulate_horizon, states)

    @override
    def get_iteration_index(self, column: int) -> int:
        return column + 1

    @override
    def get_quantity_key(self, page: VirtualTable, row: int, column: int) -> QuantityKey:
        return "iteration", str(column + 1), str(page.get_cell(row, HEADER))

"""The solver's iterations on the grid or the graph, and the cursor that edits a grid."""

from typing import override

from textual.geometry import clamp

from engine.analysis.decision.frames import SolverFrame
from engine.analysis.mdp.frames import find_state
from engine.analysis.mdp.inputs import MDPInputs
from engine.analysis.mdp.results import MDPAnalysis
from engine.document.blocks import Inline
from engine.document.figures import Cell, GridWorld
from tui.bindings import bind_key, bind_pair
from tui.services.activity import async_action
from tui.state.controls import Control
from tui.state.views.mdp import MDPViewState
from tui.tabs.decision.solve import SolveView
from tui.tabs.decision.view import PicturePane
from tui.tabs.mdp.process import MDPView
from tui.widgets.graph import GraphView
from tui.widgets.grid_world import GridWorldView

_EDITING_ACTIONS = {"toggle_wall", "move_start", "edit_reward"}


class MDPSolveView(SolveView[MDPInputs, MDPViewState, MDPAnalysis], MDPView):
    """The value and the best actions of each state. → replays the solver from its first sweep, and
    End returns to the solution. With a horizon, each sweep adds one step. Tab reaches the sliders,
    and then a cursor in all four directions. On a grid, x, Enter and S edit the selected cell.
    """

    EXPLANATION_HEIGHT = 3
    BINDINGS = [
        *bind_pair("up down", "select_cell", "Previous or next state", "↑↓ state"),
        bind_key("x,number_sign", "toggle_wall", "Add or remove a wall", "x wall"),
        bind_key("enter", "edit_reward", "Make the cell terminal, or free", "Enter reward"),
        bind_key("S", "move_start", "Put the start in the cell", "S start"),
    ]
    DEFAULT_CSS = """
    MDPSolveView {
        & ChartView { display: none; }
        &.-stacked #side { height: 8; grid-size: 2; grid-rows: 1fr; }
        &.-large #picture { width: 50%; }
        &.-large.-stacked #picture { width: 100%; }
        &.-large.-stacked #side { height: 16; grid-columns: 1fr; grid-rows: 8 1fr; }
        &.-large.-stacked #equations, &.-large.-stacked ChartView { column-span: 1; }
    }
    """

    @property
    def cell(self) -> Cell:
        """The selected cell."""
        (row, column), (rows, columns) = (
            self.state.cursor or self.outline.default_cell,
            self.outline.shape,
        )
        return min(row, rows - 1), min(column, columns - 1)

    @override
    def build_controls(self) -> list[Control]:
        solver_controls = [] if self.inputs.horizon else super().build_controls()
        return [*self.build_model_controls(), *solver_controls]

    @override
    def describe_progress(self, title: str, solver: SolverFrame) -> Inline:
        if horizon := self.shown_inputs.horizon:
            return f"{title}, of {horizon:,}"
        return super().describe_progress(title, solver)

    @override
    async def update_content(self) -> None:
        await self.update_outline()
        await super().update_content()

    @override
    async def show_iteration(self, index: int) -> int | None:
        await self.show_process(index, self.cell)
        return await self.compute(find_state, self.cell)

    @override
    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action in _EDITING_ACTIONS:
            is_drawn = isinstance(self.figure, GridWorld)
            return self.outline.is_editable and is_drawn and self.picture.has_focus
        return super().check_action(action, parameters)

    def action_select_cell(self, distance: int) -> None:
        """Go through the cells in reading order."""
        (row, column), (row_count, column_count) = self.cell, self.outline.shape
        index = (row * column_count + column + distance) % (row_count * column_count)
        self.update_state(cursor=divmod(index, column_count))

    def on_picture_pane_cursor_moved(self, event: PicturePane.CursorMoved) -> None:
        (row, column), (row_count, column_count) = self.cell, self.outline.shape
        if not self.outline.has_layout:
            self.action_select_cell(event.row_distance + event.column_distance)
            return
        row = clamp(row + event.row_distance, 0, row_count - 1)
        self.update_state(cursor=(row, clamp(column + event.column_distance, 0, column_count - 1)))

    def on_tiled_view_cell_clicked(self, event: GridWorldView.CellClicked) -> None:
        self.update_state(cursor=event.cell)

    def on_graph_view_state_clicked(self, event: GraphView.StateClicked) -> None:
        self.update_state(cursor=(event.state, 0))

    async def _edit_cell(self, content: str) -> MDPInputs:
        return await self.compute_for_edit(MDPAnalysis.edit_cell, self.cell, content)

    def _apply_edit(self, inputs: MDPInputs) -> None:
        # The default cell follows the rewards, but the cursor stays on the edited one.
        self.update_state(cursor=self.cell)
        self.model.set_edited_inputs(inputs)

    @async_action
    async def action_toggle_wall(self) -> None:
        assert isinstance(self.figure, GridWorld)
        self._apply_edit(await self._edit_cell("." if self.cell in self.figure.walls else "#"))

    @async_action
    async def action_move_start(self) -> None:
        self._apply_edit(await self._edit_cell("S"))

    @async_action
    async def action_edit_reward(self) -> None:
        assert isinstance(self.figure, GridWorld)
        reward = self.figure.terminals.get(self.cell)
        inputs: MDPInputs = await self.prompt(
            "The reward of ({},{})".format(*self.cell),
            "Entering the cell pays it and ends the episode. Leave it empty for a free cell.",
            "" if reward is None else str(reward),
            lambda text: self._edit_cell(text.strip() or "."),
        )
        self._apply_edit(inputs)

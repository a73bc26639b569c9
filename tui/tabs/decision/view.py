"""The base class of the views of a decision process."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, ClassVar, override

from textual.message import Message
from textual.widget import Widget

from engine.analysis.decision.frames import EpisodeFrame, LearningMoment, StateFrame
from engine.analysis.decision.inputs import DecisionInputs, Training
from engine.analysis.decision.results import DecisionAnalysis
from engine.document.blocks import Inline, Table
from engine.document.figures import Figure
from tui.bindings import bind_pair
from tui.state.views.decision import DecisionViewState
from tui.tabs.view import View
from tui.widgets.matrix import HEADER, MatrixView, VirtualTable
from tui.widgets.text import Explanation, set_title


def create_table_pane(identifier: str) -> MatrixView:
    """Return a pane for a table that has no cursor."""
    matrix = MatrixView(id=identifier, classes="pane")
    matrix.can_focus = False
    return matrix


def mark_best_rows(table: Table, best_rows: Collection[int]) -> VirtualTable:
    """Return `table` with a last column that marks `best_rows`."""
    rows = [[*row, "◂ best" if i in best_rows else ""] for i, row in enumerate(table.rows)]

    def get_roles(row: int, column: int) -> str:
        return "muted" if row == HEADER else "success bold" if row in best_rows else ""

    return VirtualTable.from_table(Table([*table.header, ""], rows), get_roles)


class PicturePane(Widget, can_focus=True):
    """The pane of a board, a grid or a graph. While `is_editing`, the arrow keys move a cursor."""

    BINDINGS = [
        *bind_pair("left right", "move_column", "Move the picture's cursor", "←→↑↓ cursor"),
        *bind_pair("up down", "move_row", "Move the picture's cursor"),
    ]

    @dataclass
    class CursorMoved(Message):
        """The user asked to move the cursor."""

        row_distance: int
        column_distance: int

    is_editing = False

    def __init__(self) -> None:
        super().__init__(id="picture", classes="pane")

    @override
    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return self.is_editing

    def action_move_row(self, distance: int) -> None:
        self.post_message(self.CursorMoved(distance, 0))

    def action_move_column(self, distance: int) -> None:
        self.post_message(self.CursorMoved(0, distance))


class DecisionView[
    InputsT: DecisionInputs,
    StateT: DecisionViewState,
    AnalysisT: DecisionAnalysis[Any],
](View[InputsT, StateT, AnalysisT]):
    """A picture of the process, which is a board, a grid or a graph, beside a grid of panes.

    Each tab has a subclass that draws its picture, and combines it with the shared views.
    """

    DEFAULT_CSS = """
    DecisionView {
        & #body { height: 1fr; }
        & #side { width: 1fr; height: 1fr; layout: grid; grid-size: 1; }
        & #side > .pane, & #picture { height: 100%; }
        & BoardView { width: auto; }
        &.-short Explanation { display: none; }
        &.-graph #picture { width: 63%; }
        &.-stacked #body { layout: vertical; }
        &.-stacked #picture { width: 100%; height: 1fr; }
    }
    """

    EXPLANATION_HEIGHT: ClassVar[int] = 2
    # In fewer rows, as under a tour's caption, the picture takes the explanation's lines.
    MIN_EXPLAINED_HEIGHT: ClassVar[int] = 17

    figure: Figure | None = None

    @property
    def legend(self) -> str:
        """What the picture's numbers and colours mean."""
        return ""

    @property
    def picture(self) -> PicturePane:
        return self.query_one("#picture", PicturePane)

    @property
    def is_editing(self) -> bool:
        """A picture that is also the last of the panes has its cursor there."""
        panes = self.list_panes()
        return panes.count(panes[-1]) > 1 and self.state.pane % len(panes) == len(panes) - 1

    @property
    def training(self) -> Training:
        """The settings of the next run."""
        return self.state.training or self.get_initial_training()

    @property
    def is_slow(self) -> bool:
        """Whether the moment on screen must be computed in the background."""
        return False

    def get_initial_training(self) -> Training:
        raise NotImplementedError

    def create_picture(self) -> PicturePane:
        raise NotImplementedError

    async def show_iteration(self, index: int) -> int | None:
        """Draw the solver's iteration `index`, and return the selected state, if there is one."""
        raise NotImplementedError

    async def show_episode(self, moment: LearningMoment, episode: EpisodeFrame) -> None:
        """Draw a learner's table and its episode."""
        raise NotImplementedError

    def show_actions(self, frame: StateFrame, title: Inline) -> None:
        """Fill the pane `#actions` with each action's Q."""
        best_rows = [i for i, action in enumerate(frame.actions) if action in frame.best_actions]
        matrix = self.query_one("#actions", MatrixView)
        matrix.show(mark_best_rows(frame.table, best_rows), None, self.number_format)
        set_title(matrix, title)

    @override
    def update_controls(self) -> None:
        super().update_controls()
        for picture in self.query("#picture").results(PicturePane):
            picture.is_editing = self.is_editing

    @override
    async def get_figure(self) -> Figure | None:
        return self.figure

    def on_mount(self) -> None:
        self.query_one(Explanation).styles.height = self.EXPLANATION_HEIGHT
        self.set_class(self.is_wide and self.is_tall, "-large")

    def on_resize(self) -> None:
        self.set_class(self.is_wide and self.is_tall, "-large")
        self.set_class(self.size.height < self.MIN_EXPLAINED_HEIGHT, "-short")

"""What the Knight tab's views share: the start, the board, and the cursor that edits both."""

from collections.abc import Sequence
from copy import replace
from fractions import Fraction
from typing import Any, ClassVar, override

from engine.analysis.decision.inputs import Training
from engine.analysis.knight.base import Position
from engine.analysis.knight.frames import PositionFrame, count_uncatchable_starts, draw_start
from engine.analysis.knight.inputs import KnightInputs, Rules, get_game
from engine.analysis.knight.results import KnightAnalysis
from engine.document.blocks import Inline
from engine.document.figures import ChessBoard
from engine.document.phrases import pluralize
from engine.errors import InputError
from engine.knight import Game
from engine.knight.board import build_board, get_square_name, parse_square, to_chess_square
from tui.bindings import bind_key
from tui.state.controls import Slider
from tui.state.views.knight import KnightViewState
from tui.tabs.decision.view import DecisionView, PicturePane
from tui.widgets.board import BoardState, BoardView

# The label, step, minimum and maximum of each rule's slider.
_RULE_SLIDERS = {
    "pawn_probability": ("pawn", "0.05", "0", "1"),
    "gamma": ("γ", "0.01", "0", "1"),
    "catch_reward": ("catch", "0.1", "0", "5"),
    "step_reward": ("step", "0.001", "-0.1", "0.02"),
}
RULE_NAMES = tuple(_RULE_SLIDERS)
_EDITING_ACTIONS = {"put_piece", "toggle_obstacle", "leave_board"}
_VIEWING_ACTIONS = {"toggle_playing", "toggle_heat_map", "draw_start"}


def build_rule_slider(rules: Rules, name: str) -> Slider:
    label, *numbers = _RULE_SLIDERS[name]
    step, minimum, maximum = map(Fraction, numbers)
    return Slider(name, label, getattr(rules, name), step, minimum, maximum, maximum == 1)


class BoardPane(BoardView, PicturePane, can_focus=True):
    """The board, as a view's picture."""


class KnightView(DecisionView[KnightInputs, KnightViewState, KnightAnalysis]):
    """A view of the Knight tab."""

    # V spans only 0.99 to 1.
    DIGITS = 6
    BINDINGS = [bind_key("d", "draw_start", "Draw a new start")]

    @property
    def game(self) -> Game:
        return get_game(self.shown_inputs.rules)

    @property
    def start(self) -> Position:
        return self.game.find_free_squares(self.state.knight, self.state.pawn)

    @property
    def position(self) -> Position:
        """The position on screen, with the knight to move."""
        return self.start

    @override
    def get_initial_training(self) -> Training:
        inputs = self.model.opened_inputs
        compared = inputs.comparison.trainings if inputs.comparison else ()
        return (Training(), *compared[:1], *(run.training for run in inputs.runs))[-1]

    def set_rule(self, name: str, value: Any) -> None:
        """A learned table belongs to its rules, so the solved one replaces it."""
        policy = "solved" if self.inputs.policy == "learned" else self.inputs.policy
        self.update_inputs(name, rules=replace(self.inputs.rules, **{name: value}), policy=policy)

    @override
    def apply_control(self, key: str, value: Any) -> None:
        if key in RULE_NAMES:
            self.set_rule(key, value)
        else:
            super().apply_control(key, value)

    def restart_episode(self, **changes: Any) -> None:
        self.update_state(played=(), **changes)

    def action_draw_start(self) -> None:
        seed = self.state.seed + 1
        knight, pawn = map(get_square_name, draw_start(self.game, seed))
        self.restart_episode(seed=seed, knight=knight, pawn=pawn)


class BoardBase(KnightView):
    """A view with a board."""

    MIN_EXPLAINED_HEIGHT = 20
    SHOWS_HEAT_MAP: ClassVar[bool] = False
    BINDINGS = [bind_key("h", "toggle_heat_map", "Show or hide the heat map", "h heat map")]

    @property
    def has_heat_map(self) -> bool:
        return self.SHOWS_HEAT_MAP if self.state.heat_map is None else self.state.heat_map

    @property
    def cursor_square(self) -> int | None:
        return parse_square(self.state.square) if self.is_editing else None

    @override
    def create_picture(self) -> PicturePane:
        return BoardPane()

    def show_board(
        self,
        trail: Sequence[int],
        pawn: int,
        frame: PositionFrame,
        *,
        is_catch: bool = False,
        best: int | None = None,
        shows_values: bool = True,
        is_move_count: bool = True,
    ) -> None:
        """Draw the knight at the end of `trail`.

        The values of `frame` are expected moves if `is_move_count`, and otherwise Q and V.
        """
        heat = frame.square_values if self.has_heat_map else {}
        chosen, best, cursor = (
            None if square is None else to_chess_square(square)
            for square in (frame.chosen, best, self.cursor_square)
        )
        state = BoardState(
            build_board(trail[-1], pawn),
            frozenset(map(to_chess_square, self.game.obstacles)),
            list(map(to_chess_square, trail)),
            {
                to_chess_square(s): x if shows_values else None
                for s, x in frame.destinations.items()
            },
            max_decimals=1 if is_move_count else 4,
            chosen=chosen,
            best=best,
            heat={to_chess_square(square): value for square, value in heat.items()},
            is_low_hot=is_move_count,
            is_pawn_covered=trail[-1] == pawn,
            is_catch=is_catch,
            cursor=cursor,
        )
        self.query_one(BoardView).show(state)
        self.figure = ChessBoard(
            {square: piece.symbol() for square, piece in state.board.piece_map().items()},
            state.obstacles,
            {square: value for square, value in state.destinations.items() if value is not None},
            [] if chosen is None else [(state.trail[-1], chosen)],
        )

    def action_toggle_heat_map(self) -> None:
        self.update_state(heat_map=not self.has_heat_map)


class BoardEditor(BoardBase):
    """A board whose last entry in `list_panes` has a cursor, for the pieces and the obstacles."""

    BINDINGS = [
        bind_key("k,enter", "put_piece('knight')", "Put the knight on the square", "k knight"),
        bind_key("p", "put_piece('pawn')", "Put the pawn on the square", "p pawn"),
        bind_key("x", "toggle_obstacle", "Add or remove an obstacle", "x obstacle"),
        bind_key("escape", "leave_board", "Leave the board's cursor", "Esc done"),
    ]

    @override
    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action in _EDITING_ACTIONS:
            return self.is_editing
        if action in _VIEWING_ACTIONS and self.is_editing:
            return False
        return super().check_action(action, parameters)

    async def describe_uncatchable_starts(self) -> Inline:
        count = await self.compute(count_uncatchable_starts)
        return t"no sure catch from {pluralize(count, 'start')}" if count else ""

    def on_picture_pane_cursor_moved(self, event: PicturePane.CursorMoved) -> None:
        row, column = divmod(parse_square(self.state.square), 8)
        square = (row + event.row_distance) % 8 * 8 + (column + event.column_distance) % 8
        self.update_state(square=get_square_name(square))

    def on_tiled_view_cell_clicked(self, event: BoardView.CellClicked) -> None:
        row, column = event.cell
        self.update_state(square=get_square_name(8 * row + column), pane=len(self.list_panes()) - 1)

    def action_put_piece(self, piece: str) -> None:
        if parse_square(self.state.square) in self.game.obstacles:
            raise InputError(f"{self.state.square} is an obstacle.")
        self.restart_episode(**{piece: self.state.square})

    def action_toggle_obstacle(self) -> None:
        squares = set(map(parse_square, self.inputs.rules.obstacles))
        squares ^= {parse_square(self.state.square)}
        self.set_rule("obstacles", tuple(sorted(map(get_square_name, squares))))
        self.restart_episode()

    def action_leave_board(self) -> None:
        self.update_state(pane=0)

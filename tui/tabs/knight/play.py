"""The user moves the knight."""

from collections.abc import Sequence
from typing import override

from textual.app import ComposeResult
from textual.containers import Container, Horizontal

from engine.analysis.knight.frames import describe_position, get_best_score, tabulate_regrets
from engine.analysis.knight.results import KnightAnalysis
from engine.document.blocks import Answer, Paragraph
from engine.knight.board import get_square_name, parse_square
from engine.knight.game import FULL_SCORE, score_episode
from tui.bindings import bind_key, bind_pair
from tui.tabs.decision.view import create_table_pane
from tui.tabs.knight.episode import EpisodeBase, describe_ending
from tui.widgets.board import BoardView
from tui.widgets.matrix import HEADER, MatrixView, VirtualTable
from tui.widgets.text import DocumentView, Explanation, set_title


class PlayView(EpisodeBase):
    """Move the knight yourself. The cost of a move is the expected score that it gives up against
    the best move. The values stay hidden until you press h.
    """

    NAME = "play"
    TITLE = "Play"
    BINDINGS = [
        *bind_pair("left right", "select_move", "Previous or next legal move", "←→ choose"),
        *bind_pair("up down", "select_move", "Previous or next legal move"),
        bind_key("enter,space", "make_move", "Make the move", "Enter move"),
        bind_key("backspace,u", "take_back", "Take a move back", "u back"),
        bind_key("h", "toggle_heat_map", "Show or hide the values", "h values"),
    ]

    DEFAULT_CSS = "PlayView #side { grid-rows: 1fr 8; }"

    # The legal destinations, from left to right. There are none once the episode has ended.
    _moves: Sequence[int] = ()

    @override
    def compose(self) -> ComposeResult:
        with Horizontal(id="body"):
            yield self.create_picture()
            with Container(id="side"):
                yield create_table_pane("moves")
                yield DocumentView(id="rules", classes="pane")
        yield Explanation()

    @property
    @override
    def legend(self) -> str:
        return super().legend if self.has_heat_map else "○ legal moves"

    @property
    def _move_index(self) -> int:
        return (self.state.cursor or (0, 0))[0] % max(1, len(self._moves))

    @override
    async def update_content(self) -> None:
        played, seed = tuple(map(parse_square, self.state.played)), self.state.seed
        self.rounds = await self.compute(KnightAnalysis.replay_moves, *self.start, played, seed)
        frame = await self.compute(describe_position, *self.position)
        moves = sorted(frame.destinations, key=lambda square: (square % 8, square))
        self._moves = () if describe_ending(self.rounds) else moves
        frame = frame._replace(chosen=moves[self._move_index])
        self.show_rounds(frame, "Enter goes to", shows_values=self.has_heat_map)
        table = await self.compute(tabulate_regrets, self.start, played, seed)

        def get_roles(row: int, column: int) -> str:
            return "muted" if row == HEADER else "warning" if table.rows[row][-1] else "success"

        matrix = self.query_one(MatrixView)
        last_cell = (len(table.rows), 2) if len(table.rows) >= matrix.size.height > 0 else None
        matrix.show(VirtualTable.from_table(table, get_roles), last_cell)
        set_title(matrix, "Your moves", "cost: expected points lost")
        rules, probability = (
            self.query_one("#rules", DocumentView),
            float(self.game.pawn_probability),
        )
        text = (
            t"After each move the pawn steps down with probability {probability}. A catch on the "
            t"first move scores {FULL_SCORE}, and each further move costs 1."
        )
        rules.show([Paragraph(text)])
        set_title(rules, "Rules")
        best_score = round(await self.compute(get_best_score, *self.start), 3)
        if self._moves:
            outcome = t"Catch the pawn in as few moves as you can."
        else:
            outcome = t"You score {Answer(score_episode(self.rounds))}. Enter draws a new start."
        self.query_one(Explanation).show(
            [Paragraph(outcome), Paragraph(t"The best play expects {best_score} from this start.")],
            self.number_format,
        )
        self.selected_key = self.move_key

    def _move_knight(self, destination: int) -> None:
        squares = (*(played.knight for played in self.rounds), destination)
        self.update_state(played=tuple(map(get_square_name, squares)), cursor=None)

    def on_tiled_view_cell_clicked(self, event: BoardView.CellClicked) -> None:
        row, column = event.cell
        if 8 * row + column in self._moves:
            self._move_knight(8 * row + column)

    @override
    def select_cell(self, matrix: MatrixView, cursor: tuple[int, int]) -> None:
        """The cursor selects a move on the board, and not a cell of the table."""

    def action_select_move(self, distance: int) -> None:
        self.update_state(cursor=((self._move_index + distance) % max(1, len(self._moves)), 0))

    def action_make_move(self) -> None:
        if self._moves:
            self._move_knight(self._moves[self._move_index])
        else:
            self.action_draw_start()

    def action_take_back(self) -> None:
        self.update_state(played=self.state.played[: max(0, len(self.rounds) - 1)])

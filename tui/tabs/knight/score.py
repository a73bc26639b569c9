"""The exact score of the table in play, and the starts from which it loses most."""

from collections.abc import Sequence
from typing import override

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from engine.analysis.knight.base import Position
from engine.analysis.knight.frames import build_score_chart, tabulate_mean_scores
from engine.analysis.knight.results import KnightAnalysis
from engine.document.blocks import Block
from engine.knight.diagnosis import Loss
from tui.bindings import bind_key, bind_pair
from tui.tabs.decision.view import create_table_pane
from tui.tabs.knight.episode import ReplayView
from tui.widgets.chart import ChartView
from tui.widgets.matrix import MatrixView, VirtualTable
from tui.widgets.text import DocumentView, Explanation, set_title
lazy from engine.analysis.knight.report import tabulate_losses

# The width of the faults in the smallest terminal.
_MIN_TEXT_WIDTH = 30


class ScoreView(ReplayView):
    """The exact score of the table in play under the marking rule, its likely faults, and the
    starts where it loses most. Each replays on the board, where ★ is the best move. Press o to
    open your own table or cases, and g to choose the table in play.
    """

    NAME = "score"
    TITLE = "Score"
    BINDINGS = [
        *bind_pair("up down", "select_start", "Previous or next start", "↑↓ start"),
        bind_key("d", "draw_start", "Draw a new start"),
        bind_key("h", "toggle_heat_map", "Show or hide the heat map"),
    ]

    _losses: Sequence[Loss] = ()

    @override
    def compose(self) -> ComposeResult:
        with Horizontal(id="body"):
            yield self.create_picture()
            with Vertical(id="results"):
                yield create_table_pane("scores")
                yield DocumentView(id="faults", classes="pane")
                yield create_table_pane("losses")
                yield ChartView(classes="pane")
        yield Explanation()

    @property
    def _row(self) -> int:
        return min((self.state.cursor or (0, 0))[0], len(self._losses) - 1)

    @property
    @override
    def episode_start(self) -> Position:
        return self._losses[self._row][:2] if self._losses else self.start

    @property
    @override
    def legend(self) -> str:
        return "◆ the table's move, ★ the best"

    @override
    async def update_content(self) -> None:
        faults, self._losses, _ = await self.compute(KnightAnalysis.diagnose)
        frame = await self.replay_episode()
        move_index = min(self.step, self.last_step - 1)
        best = await self.compute(KnightAnalysis.find_best_move, *self.position, move_index)
        self.show_rounds(frame, "the table goes to", best=best)
        scores, losses = self.query(MatrixView)
        table = VirtualTable.from_table(
            await self.compute(tabulate_mean_scores),
            lambda row, _: "" if row else "heading",
            has_header=False,
        )
        scores.show(table, None, self.number_format)
        scores.styles.height = table.row_count + 2
        set_title(scores, "Mean score", "o opens a table or cases")
        warnings = [*faults, *await self.compute(KnightAnalysis.collect_warnings)]
        document = self.query_one("#faults", DocumentView)
        document.show(warnings, roles="warning")
        set_title(document, "Likely faults" if faults else "Notes")
        document.display, losses.display = bool(warnings), bool(self._losses)
        width = self.query_one("#results").size.width - document.styles.gutter.width
        document.styles.height = len(document.render_blocks(max(width, _MIN_TEXT_WIDTH))) + 2
        losses.show(VirtualTable.from_table(tabulate_losses(self._losses)), (self._row, 0))
        set_title(losses, "Where it loses most")
        chart = self.query_one(ChartView)
        chart.display = self.has_class("-large") or not (warnings or self._losses)
        chart.show(await self.compute(build_score_chart))
        set_title(chart, "Starts, by expected score")
        await self.explain_quantity(("score",))

    @override
    async def get_derivation(self) -> Sequence[Block]:
        faults = (await self.compute(KnightAnalysis.diagnose)).faults
        move = await self.compute(KnightAnalysis.derive_quantity, self.move_key)
        return [*await super().get_derivation(), *faults, *move]

    @override
    async def get_table(self) -> VirtualTable:
        losses = self.query_one("#losses", MatrixView).table
        return losses if losses and self._losses else await super().get_table()

    @override
    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "select_start":
            return len(self._losses) > 1
        return super().check_action(action, parameters)

    @override
    def select_cell(self, matrix: MatrixView, cursor: tuple[int, int]) -> None:
        if matrix.id == "losses":
            self.stop_playing()
            self.update_state(cursor=cursor, step=0)

    def action_select_start(self, distance: int) -> None:
        self.query_one("#losses", MatrixView).action_move_row(distance)

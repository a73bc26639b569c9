"""An episode of the table in play."""

from collections.abc import Sequence
from typing import override

from textual.app import ComposeResult
from textual.containers import Container, Horizontal
from textual.widget import Widget

from engine.analysis.knight.frames import tabulate_moves
from engine.analysis.knight.results import KnightAnalysis
from engine.document.blocks import Block, Heading
from engine.knight.board import get_square_name
from tui.bindings import bind_key
from tui.tabs.decision.view import create_table_pane, mark_best_rows
from tui.tabs.knight.board import BoardEditor
from tui.tabs.knight.episode import ReplayView
from tui.widgets.chart import ChartView
from tui.widgets.matrix import MatrixView
from tui.widgets.text import Explanation, set_title


class WatchView(ReplayView, BoardEditor):
    """The knight follows the table in play. Each legal move shows the expected number of moves to
    the catch, and ◆ is the one with the highest W. Press w to see why, and e to set up the board.
    """

    NAME = "watch"
    TITLE = "Watch"
    BINDINGS = [bind_key("tab", "focus_pane(1)", "Take or leave the board's cursor")]
    DEFAULT_CSS = """
    WatchView #side { grid-rows: 11 1fr; }
    WatchView.-large #side { grid-rows: 13 1fr; }
    """

    @override
    def compose(self) -> ComposeResult:
        with Horizontal(id="body"):
            yield self.create_picture()
            with Container(id="side"):
                yield create_table_pane("moves")
                yield ChartView(classes="pane")
        yield Explanation()

    @override
    def list_panes(self) -> list[Widget]:
        return [self.picture, self.picture]

    @override
    async def update_content(self) -> None:
        self.show_rounds(await self.replay_episode(), "the knight goes to")
        position, matrix, chart = (
            self.position,
            self.query_one(MatrixView),
            self.query_one(ChartView),
        )
        table = await self.compute(tabulate_moves, *position)
        matrix.show(mark_best_rows(table, [0]), None, self.number_format)
        score = await self.compute(
            KnightAnalysis.compute_expected_score, *position, min(self.step, self.last_step - 1)
        )
        title = f"Legal moves from {get_square_name(position[0])}"
        set_title(matrix, title, f"expected score {score:.2f}")
        chart.show(await self.compute(KnightAnalysis.build_catch_chart, *position))
        set_title(chart, "Catch probability, by move")
        self.status = self.status or await self.describe_uncatchable_starts()
        await self.explain_quantity(self.move_key)

    @override
    async def get_derivation(self) -> Sequence[Block]:
        blocks = [*await super().get_derivation()]
        for name, heading in ("moves", "Expected moves"), ("expected", "Expected score"):
            key = name, *map(get_square_name, self.position)
            blocks += [
                Heading(heading, 3),
                *await self.compute(KnightAnalysis.derive_quantity, key),
            ]
        return blocks

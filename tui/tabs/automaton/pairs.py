"""The compatibility of each pair of states."""

from typing import override

from textual.app import ComposeResult

from engine.analysis.automaton.inputs import AutomatonInputs
from engine.analysis.automaton.results import AutomatonAnalysis
from engine.analysis.automaton.steps import build_timeline
from engine.document.blocks import Table
from tui.bindings import bind_key, bind_pair
from tui.services.activity import async_action
from tui.state.views.automaton import AutomatonViewState
from tui.tabs.automaton.base import merge_pair
from tui.tabs.view import View
from tui.widgets.matrix import HEADER, MatrixView, VirtualTable
from tui.widgets.text import Explanation, set_title


class PairsView(View[AutomatonInputs, AutomatonViewState, AutomatonAnalysis]):
    """How compatible each pair of states is at the current step: 100 if they are entered by the
    same symbols and left by the same symbols, and 50 if just one of those holds.
    """

    NAME = "pairs"
    TITLE = "Pairs"

    BINDINGS = [
        *bind_pair("comma full_stop", "move_step", "Previous or next merge", ",. step"),
        bind_key("enter", "merge_pair", "Merge the selected pair", "Enter merge"),
    ]

    _step = _last_step = _merge_count = 0
    _pair = (0, 0)

    @override
    def compose(self) -> ComposeResult:
        self._matrix = MatrixView(classes="pane")
        yield self._matrix
        yield Explanation()

    @override
    async def update_content(self) -> None:
        timeline = await self.compute(build_timeline)
        self._last_step = timeline.last_step - 1
        self._step = min(self.state.step or 0, self._last_step)
        merge_count = self._merge_count = timeline.merge_counts[self._step]
        states, percentages = await self.compute(
            AutomatonAnalysis.compute_compatibility_table, merge_count
        )

        def get_roles(row: int, column: int) -> str:
            if HEADER in (row, column):
                return "primary"
            if row == column:
                return "grid"
            return "success bold" if percentages[row][column] == 100 else "warning"

        rows = [[state, *row] for state, row in zip(states, percentages, strict=True)]
        table = VirtualTable.from_table(Table(["", *states], rows), get_roles)
        row, column = table.clamp_cursor(
            self.state.cursor
            or await self.compute(AutomatonAnalysis.find_example_pair, merge_count)
        )
        self._pair = states[row], states[column]
        self._matrix.show(table, (row, column))
        set_title(self._matrix, "Compatibility of each pair of states, in percent")
        self.status = f"after {merge_count:,} of {timeline.merge_counts[-1]:,} merges"
        key = "pair_after", str(merge_count), *map(str, self._pair)
        await self.explain_quantity(key, in_background=timeline.is_search_slow)

    def action_move_step(self, distance: int) -> None:
        self.update_state(step=max(0, min(self._step + distance, self._last_step)), cursor=None)

    @async_action
    async def action_merge_pair(self) -> None:
        await merge_pair(self, self._merge_count, self._pair)

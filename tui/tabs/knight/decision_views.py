"""The shared views of a decision process, drawn on the board."""

from copy import replace
from typing import override

from engine.analysis.decision.frames import EpisodeFrame, LearningMoment
from engine.analysis.decision.inputs import Training
from engine.analysis.knight.base import Position
from engine.analysis.knight.frames import describe_position_at, tabulate_values
from engine.analysis.knight.inputs import KnightInputs, Run
from engine.analysis.knight.results import KnightAnalysis
from engine.analysis.quantity import QuantityKey
from tui.state.controls import Control
from tui.state.views.knight import KnightViewState
from tui.tabs.decision.compare import CompareView
from tui.tabs.decision.learn import LearnView
from tui.tabs.decision.solve import SolveView
from tui.tabs.decision.training import keep_run
from tui.tabs.knight.board import RULE_NAMES, BoardBase, BoardEditor, KnightView, build_rule_slider
from tui.widgets.matrix import TO_END, VirtualTable


def select_run(inputs: KnightInputs, run: Run) -> KnightInputs:
    """Return `inputs` with the table of `run` in play, under the rules of that run."""
    return replace(inputs, rules=run.rules, runs=keep_run(inputs.runs, run), policy="learned")


class KnightSolveView(SolveView[KnightInputs, KnightViewState, KnightAnalysis], BoardEditor):
    """V after each sweep, for the pawn where it stands: the value spreads from the catch. The legal
    moves show their Q. Tab reaches the rules and τ, and then the board's cursor.
    """

    SHOWS_HEAT_MAP = True
    DEFAULT_CSS = "KnightSolveView #actions { display: none; }"

    @property
    @override
    def legend(self) -> str:
        return "numbers: Q; heat map: V" if self.has_heat_map else "numbers: Q"

    @property
    @override
    def position(self) -> Position:
        """While the board has its cursor, the knight is shown there."""
        (knight, pawn), cursor = self.start, self.cursor_square
        if cursor is not None and cursor != pawn and self.game.is_free[cursor]:
            return cursor, pawn
        return knight, pawn

    @override
    def build_controls(self) -> list[Control]:
        rules = self.inputs.rules
        return [*(build_rule_slider(rules, name) for name in RULE_NAMES), *super().build_controls()]

    @override
    def get_quantity_key(self, index: int, state_name: str) -> QuantityKey:
        return "iteration", str(index), *state_name.split(",")

    @override
    async def update_content(self) -> None:
        if (round_number := self.state.round) is None:
            self.default_step = TO_END
        else:
            is_sweeping = self.shown_inputs.solver == "value"
            self.default_step = round_number if is_sweeping else max(0, 2 * round_number - 1)
        await super().update_content()
        self.status = await self.describe_uncatchable_starts()

    @override
    async def show_iteration(self, index: int) -> int:
        knight, pawn = self.position
        frame = await self.compute(describe_position_at, index, knight, pawn)
        self.show_board([knight], pawn, frame, is_move_count=False)
        return 64 * knight + pawn

    @override
    async def get_table(self) -> VirtualTable:
        return VirtualTable.from_table(
            await self.compute(tabulate_values, self.step, self.start[1])
        )


class KnightLearnView(LearnView[KnightInputs, KnightViewState, KnightAnalysis], BoardBase):
    """Choose a learner and press Space: its table comes into play, and its curve stays for
    comparison. Tab goes to the board, where → makes one update and Space plays them.
    """

    @property
    @override
    def legend(self) -> str:
        return "heat map: V" if self.has_heat_map else ""

    @override
    def build_controls(self) -> list[Control]:
        *settings, moves, seed = super().build_controls()
        return [*settings, build_rule_slider(self.inputs.rules, "gamma"), moves, seed]

    @override
    def add_run(self, training: Training) -> None:
        self.model.set_inputs(select_run(self.inputs, Run(self.inputs.rules, training)))

    @override
    async def show_episode(self, moment: LearningMoment, episode: EpisodeFrame) -> None:
        knight, pawn = divmod(episode.states[-1], 64)
        frame = await self.compute(
            describe_position_at, moment, knight, pawn, in_background=self.is_slow
        )
        trail = [state // 64 for state in episode.states]
        if is_catch := episode.update is not None and episode.update.next_state is None:
            trail.append(pawn)
        frame = frame._replace(destinations={}, chosen=None)
        self.show_board(trail, pawn, frame, is_catch=is_catch, is_move_count=False)


class KnightCompareView(CompareView[KnightInputs, KnightViewState, KnightAnalysis], KnightView):
    """Learners that differ in one setting, each over several seeds. The other settings are those
    of Learn. Space runs the whole comparison on all cores, and keeps it for the report.
    """

    DEFAULT_SETTING = "explore"

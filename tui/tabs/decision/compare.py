"""Several learners over several seeds, trained on all cores."""

from collections.abc import Iterable, Sequence
from copy import replace
from typing import Any, ClassVar, override

from textual.app import ComposeResult
from textual.containers import Horizontal

from engine.analysis.decision.curves import (
    RunGroup,
    build_curves,
    derive_score_cell,
    group_results,
    tabulate_scores,
)
from engine.analysis.decision.frames import count_states, get_optimum, list_levels, shorten_labels
from engine.analysis.decision.inputs import (
    ComparedSetting,
    Comparison,
    DecisionInputs,
    plan_comparison,
)
from engine.analysis.decision.learning import LearningResult, train_agent
from engine.analysis.decision.results import DecisionAnalysis
from engine.document.blocks import Block, Paragraph
from engine.document.figures import Level
from engine.progress import Progress
from tui.bindings import bind_key
from tui.services.activity import async_action
from tui.state.controls import Choice, Control, Slider
from tui.state.views.decision import DecisionViewState
from tui.tabs.decision.training import MAX_PREVIEW_STATES, build_moves_slider, shorten_training
from tui.tabs.decision.view import DecisionView
from tui.themes import get_series_role
from tui.widgets.chart import ChartView
from tui.widgets.controls import ControlPanel
from tui.widgets.matrix import HEADER, MatrixView, VirtualTable
from tui.widgets.text import Explanation, set_title

MAX_PREVIEW_SEEDS = 3
_SETTINGS = {"learn": "learner", "explore": "exploration", "rate": "step size", "epsilon": "ε"}


def _get_row_roles(row: int, column: int) -> str:
    return "muted" if row == HEADER else get_series_role(row) if column == HEADER else ""


class CompareView[
    InputsT: DecisionInputs,
    StateT: DecisionViewState,
    AnalysisT: DecisionAnalysis[Any],
](DecisionView[InputsT, StateT, AnalysisT]):
    """The inputs' comparison or, until there is one, a short preview of the next."""

    NAME = "compare"
    TITLE = "Compare"
    DEFAULT_SETTING: ClassVar[ComparedSetting]
    BINDINGS = [bind_key("space", "compare", "Run the comparison and keep it", "Space run")]
    DEFAULT_CSS = """
    CompareView {
        & #results { height: 6; }
        & ControlPanel { width: 27; }
        &.-large #results { height: 8; }
        &.-large ControlPanel { width: 44; }
    }
    """

    groups: Sequence[RunGroup] = ()
    _comparison = Comparison(())
    _levels: Sequence[Level] = ()

    @override
    def compose(self) -> ComposeResult:
        with Horizontal(id="body"):
            yield ChartView(classes="pane")
            yield from self.compose_paths()
        with Horizontal(id="results"):
            yield ControlPanel(classes="pane")
            yield MatrixView(classes="pane")
        yield Explanation()

    def compose_paths(self) -> ComposeResult:
        """Yield the pane for the learned policies, if the tab has one."""
        yield from ()

    @property
    def compared_setting(self) -> ComparedSetting:
        return self.state.compared_setting or self.DEFAULT_SETTING

    @property
    def next_comparison(self) -> Comparison:
        return plan_comparison(self.training, self.compared_setting, self.state.seed_count)

    @override
    def build_controls(self) -> list[Control]:
        return [
            Choice("compared_setting", "vary", self.compared_setting, _SETTINGS),
            Slider("seed_count", "seeds", self.state.seed_count, 1, 1, 10),
            build_moves_slider(self.training),
        ]

    @override
    def apply_control(self, key: str, value: Any) -> None:
        if key == "moves":
            self.update_state(training=replace(self.training, moves=value))
        else:
            self.update_state(**{key: value or 1})

    @override
    async def update_content(self) -> None:
        self._levels = await self.compute(list_levels)
        comparison = self.shown_inputs.comparison or await self._plan_preview()
        runs = await self.compute(DecisionAnalysis.list_comparison_runs, comparison)
        hint = (
            ""
            if comparison == self.shown_inputs.comparison == self.next_comparison
            else "Space runs it"
        )
        set_title(self.query_one(ControlPanel), "Comparison", hint)
        if comparison != self._comparison or not runs:
            self._comparison = comparison
            self._show_results(())
        if runs:
            self._show_results(await self.client.compute_each(self.shown_inputs, train_agent, runs))

    async def _plan_preview(self) -> Comparison:
        if await self.compute(count_states) > MAX_PREVIEW_STATES:
            return Comparison(())
        trainings = tuple(map(shorten_training, self.next_comparison.trainings))
        return Comparison(trainings, min(self.state.seed_count, MAX_PREVIEW_SEEDS))

    @override
    def show_progress(self, progress: Progress) -> None:
        if isinstance(progress.partial_result, dict) and self._levels:
            self._show_results(progress.partial_result.values())

    def _show_results(self, results: Iterable[LearningResult]) -> None:
        comparison = self._comparison
        self.groups, common_settings = shorten_labels(group_results(comparison, results))
        chart, matrix = self.query_one(ChartView), self.query_one(MatrixView)
        self.figure = build_curves(self.groups, self._levels)
        chart.show(self.figure)
        set_title(chart, "Mean score", "band: worst to best seed")
        table = VirtualTable.from_table(tabulate_scores(self.groups), _get_row_roles)
        matrix.show(table, self.state.cursor or (0, 0), self.number_format)
        moves = max((training.moves for training in comparison.trainings), default=0)
        noun = "Scores" if self.shown_inputs.comparison else "Preview"
        set_title(matrix, f"{noun} after {moves:,} moves" if moves else noun, common_settings)
        self.query_one(Explanation).show(self._derive_score()[:2], self.number_format)

    def _derive_score(self) -> list[Block]:
        if not self.groups:
            return [Paragraph("Space runs the comparison.")]
        row, column = self.query_one(MatrixView).cursor or (0, 0)
        return list(derive_score_cell(self.groups, row, column, get_optimum(self._levels)))

    @override
    async def get_derivation(self) -> Sequence[Block]:
        return self._derive_score()

    @async_action
    async def action_compare(self) -> None:
        comparison = self.next_comparison
        await self.compute_for_edit(DecisionAnalysis.check_comparison, comparison)
        self.client.clear_errors()
        self.update_inputs(comparison=comparison)
        self.model.notify_listeners()

"""Learning from sampled moves: one update at a time, at speed, or as a curve."""

from collections.abc import Sequence
from copy import replace
from typing import Any, override

from textual.app import ComposeResult
from textual.containers import Container, Horizontal
from textual.widget import Widget

from engine.analysis.decision.curves import RunGroup, build_curves, derive_mean_score
from engine.analysis.decision.frames import (
    LearningMoment,
    count_states,
    create_run,
    describe_episode,
    describe_state,
    get_optimum,
    list_levels,
    list_named_runs,
)
from engine.analysis.decision.inputs import DecisionInputs, Training
from engine.analysis.decision.learning import LearningResult, LearningRun, parse_settings
from engine.analysis.decision.results import DecisionAnalysis
from engine.document.blocks import Block, Heading, Inline, Table
from engine.document.figures import Level
from engine.limits import check_limit
from engine.progress import Progress
from tui.bindings import bind_key, bind_pair
from tui.state.controls import Control
from tui.state.views.decision import DecisionViewState
from tui.tabs.decision.training import MAX_PREVIEW_STATES, build_training_controls, shorten_training
from tui.tabs.decision.view import DecisionView, create_table_pane
from tui.tabs.player import PlayerView
from tui.themes import get_series_role
from tui.widgets.chart import ChartView
from tui.widgets.controls import ControlPanel
from tui.widgets.matrix import MatrixView, VirtualTable
from tui.widgets.text import Explanation, set_title

# A step backwards replays the run from its start, which is instant up to this many updates.
MAX_INLINE_UPDATES = 50_000
_UPDATES_BY_SPEED_LEVEL = {2: 10, 3: 100}


class LearnView[
    InputsT: DecisionInputs,
    StateT: DecisionViewState,
    AnalysisT: DecisionAnalysis[Any],
](DecisionView[InputsT, StateT, AnalysisT], PlayerView[InputsT, StateT, AnalysisT]):
    """A learner's updates, and the curves of whole runs. A small screen shows one of the two."""

    NAME = "learn"
    TITLE = "Learn"
    FRAME_SECONDS = 0.4
    BINDINGS = [
        *bind_pair("left right", "move_step", "Previous or next update", "←→ update"),
        *bind_pair("down up", "move_step", "100 updates back or on", "↑↓ ±100", stride=100),
        bind_key("space", "train", "Train with these settings, or stop", "Space train"),
        bind_key("space", "toggle_playing", "Play the updates, or pause", "Space play"),
    ]
    DEFAULT_CSS = """
    LearnView {
        & #side { grid-rows: 10 1fr; }
        & ChartView, & #runs { display: none; }
        &.-stacked #side { height: 7; grid-size: 2; grid-rows: 1fr; }
        &.-curves {
            & #picture, & #actions, & Explanation { display: none; }
            & ChartView { display: block; row-span: 2; }
            & #runs { display: block; }
            & #side { height: 1fr; grid-size: 2; grid-columns: 35 1fr; grid-rows: 10 1fr; }
        }
        &.-large {
            & ChartView, & #runs { display: block; column-span: 2; }
            & #side { grid-size: 2; grid-columns: 1fr 31; grid-rows: 11 1fr 8; }
        }
        &.-large.-stacked {
            & ChartView { column-span: 1; row-span: 2; }
            & #side { height: 55%; grid-size: 3; grid-columns: 36 30 1fr; grid-rows: 9 1fr; }
        }
    }
    """

    default_step = 1
    _labels: dict[LearningRun, str]
    _results: dict[LearningRun, LearningResult]
    _groups: Sequence[RunGroup] = ()
    _levels: Sequence[Level] = ()
    _last_addition: tuple[InputsT, Training] | None = None

    @override
    def compose(self) -> ComposeResult:
        self._labels, self._results = {}, {}
        with Horizontal(id="body"):
            yield self.create_picture()
            with Container(id="side"):
                yield ControlPanel(classes="pane")
                yield create_table_pane("actions")
                yield ChartView(classes="pane")
                yield create_table_pane("runs")
        yield Explanation()

    @override
    def list_panes(self) -> list[Widget]:
        return [self.query_one(ControlPanel), self.picture]

    @property
    def is_adjusting(self) -> bool:
        return isinstance(self.get_focused_pane(), ControlPanel)

    def add_run(self, training: Training) -> None:
        """Add a run to the inputs."""
        raise NotImplementedError

    @override
    def build_controls(self) -> list[Control]:
        return build_training_controls(self.training)

    @override
    def apply_control(self, key: str, value: Any) -> None:
        if key not in Training.__struct_fields__:
            super().apply_control(key, value)
            return
        training = replace(self.training, **{key: value})
        parse_settings(training)
        check_limit(training.moves, self.model.limits.moves, "moves")
        self.update_state(training=training)

    @override
    def update_controls(self) -> None:
        super().update_controls()
        set_title(self.query_one(ControlPanel), "The next run")
        self.set_class(self.is_adjusting and not self.has_class("-large"), "-curves")

    @override
    async def update_content(self) -> None:
        self.last_step = self.training.moves
        if not self.has_class("-curves"):
            await self._show_update()
        if self.has_class("-curves") or self.has_class("-large"):
            await self._show_curves()

    @property
    @override
    def is_slow(self) -> bool:
        return self.step > MAX_INLINE_UPDATES

    async def _show_update(self) -> None:
        moment, is_slow = LearningMoment(self.training, self.step), self.is_slow
        episode = await self.compute(describe_episode, moment, in_background=is_slow)
        state = episode.updated_state
        frame = await self.compute(describe_state, moment, state, in_background=is_slow)
        await self.show_episode(moment, episode)
        set_title(
            self.picture, f"{frame.title}, in episode {episode.episode_index + 1:,}", self.legend
        )
        self.show_actions(frame, f"Actions in {frame.state_name}")
        # With two lines, the picture stands in for the sentence that describes the move.
        blocks = (await self._derive_update())[:3]
        self.query_one(Explanation).show(blocks[-self.EXPLANATION_HEIGHT :], self.number_format)

    async def _show_curves(self) -> None:
        """Draw the runs of the inputs and, unless it is one of them, the start of the next."""
        self._levels = await self.compute(list_levels)
        labels = dict(await self.compute(list_named_runs))
        is_kept = await self.compute(create_run, self.training) in labels
        if not is_kept and await self.compute(count_states) <= MAX_PREVIEW_STATES:
            preview = shorten_training(self.training)
            label = f"preview, {preview.moves:,} moves"
            labels.setdefault(await self.compute(create_run, preview), label)
        self._labels = labels
        self._results = {run: self._results[run] for run in labels if run in self._results}
        for run in labels:
            if run not in self._results:
                self._draw_curves()
                self._results[run] = await self.compute(
                    DecisionAnalysis.get_result, run, in_background=True
                )
        self._draw_curves()

    @override
    def show_progress(self, progress: Progress) -> None:
        if isinstance(result := progress.partial_result, LearningResult) and self._levels:
            self._draw_curves(result)

    def _draw_curves(self, *partial_results: LearningResult) -> None:
        results = {result.run: result for result in partial_results} | self._results
        self._groups = groups = [
            RunGroup(label, [results[run]] if run in results else [])
            for run, label in self._labels.items()
        ]
        chart, matrix = self.query_one(ChartView), self.query_one("#runs", MatrixView)
        self.figure = build_curves(groups, self._levels)
        chart.show(self.figure)
        set_title(chart, "Exact score of the greedy policy")
        rows: list[list[Inline]] = [[x.label, x.mean_score if x.results else "…"] for x in groups]
        table = VirtualTable.from_table(
            Table(["run", "score"], rows), lambda row, _: get_series_role(row), has_header=False
        )
        matrix.show(table)
        hint = "Space trains the next run" if self.is_adjusting else ""
        set_title(matrix, "Scores", hint)

    @override
    async def get_derivation(self) -> Sequence[Block]:
        """Beside the curves, the score of the last run comes before the update."""
        blocks = await self._derive_update()
        if not (self.is_adjusting and self._groups):
            return blocks
        score = derive_mean_score(self._groups[-1], get_optimum(self._levels))
        return [*score, Heading(f"Update {self.step:,} of the next run", 3), *blocks]

    async def _derive_update(self) -> Sequence[Block]:
        return await self.compute(
            DecisionAnalysis.derive_update, self.training, self.step, in_background=self.is_slow
        )

    @override
    async def get_table(self) -> VirtualTable:
        matrix = self.query_one("#runs" if self.is_adjusting else "#actions", MatrixView)
        return matrix.table or await super().get_table()

    @override
    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return self.is_adjusting if action == "train" else super().check_action(action, parameters)

    def action_train(self) -> None:
        """While a run that this action added is in training, take it out of the inputs again."""
        if self.client.is_busy and self._last_addition == (self.inputs, self.training):
            self.model.undo()
            return
        previous_inputs = self.inputs
        self.add_run(self.training)
        is_new = self.inputs != previous_inputs
        self._last_addition = (self.inputs, self.training) if is_new else None

    @override
    def advance_frame(self) -> bool:
        self.go_to_step(self.step + _UPDATES_BY_SPEED_LEVEL.get(self.speed_level, 1))
        return self.step < self.last_step

    @override
    def action_change_speed(self, distance: int) -> None:
        super().action_change_speed(distance)
        if stride := _UPDATES_BY_SPEED_LEVEL.get(self.speed_level):
            self.notify(f"{stride} updates in each frame")

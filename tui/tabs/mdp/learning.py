"""Learning and its comparison, on the grid or the graph."""

from copy import replace
from typing import override

from textual.app import ComposeResult
from textual.widget import Widget

from engine.analysis.decision.frames import EpisodeFrame, LearningMoment
from engine.analysis.decision.inputs import Training
from engine.analysis.mdp.frames import describe_grid, locate_states, trace_learned_path
from engine.analysis.mdp.inputs import MDPInputs
from engine.analysis.mdp.results import MDPAnalysis
from tui.state.views.mdp import MDPViewState
from tui.tabs.decision.compare import CompareView
from tui.tabs.decision.learn import LearnView
from tui.tabs.decision.training import MAX_PREVIEW_STATES, keep_run
from tui.tabs.mdp.process import MDPView
from tui.widgets.grid_world import GridWorldView
from tui.widgets.matrix import TO_END
from tui.widgets.text import set_title


class MDPLearnView(LearnView[MDPInputs, MDPViewState, MDPAnalysis], MDPView):
    """An agent learns from its own moves: → makes one update, Space plays them, and + plays faster.
    The frame is on the updated cell. Tab reaches the learner's settings and the curve of its run,
    which Space keeps.
    """

    EXPLANATION_HEIGHT = 3
    DEFAULT_CSS = """
    MDPLearnView {
        &.-large #picture { width: 50%; }
        &.-large.-stacked #picture { width: 100%; }
    }
    """

    # By then the values of a small grid have begun to differ.
    default_step = 300

    @override
    def list_panes(self) -> list[Widget]:
        return super().list_panes()[::-1]

    @override
    def add_run(self, training: Training) -> None:
        self.update_inputs(runs=keep_run(self.inputs.runs, training))

    @override
    async def update_content(self) -> None:
        await self.update_outline()
        await super().update_content()

    @override
    async def show_episode(self, moment: LearningMoment, episode: EpisodeFrame) -> None:
        states = episode.updated_state, episode.states[-1]
        cursor, agent = await self.compute(locate_states, states)
        await self.show_process(moment, cursor, agent=agent)


class MDPCompareView(CompareView[MDPInputs, MDPViewState, MDPAnalysis], MDPView):
    """Learners that differ in one setting, each over several seeds, and the paths of their greedy
    policies. On the cliff, Q-learning walks along the edge, while SARSA, which learns the value of
    exploring, keeps away from it. Space runs the whole comparison, and keeps it for the report.
    """

    DEFAULT_SETTING = "learn"
    DEFAULT_CSS = """
    MDPCompareView {
        & GridWorldView { width: 36%; }
        &.-stacked #body { layout: horizontal; }
        &.-stacked GridWorldView { width: 50; }
        &.-stacked.-large GridWorldView { width: 55%; }
    }
    """

    @override
    def compose_paths(self) -> ComposeResult:
        yield GridWorldView(classes="pane")

    @override
    async def update_content(self) -> None:
        await self.update_outline()
        grid, (row_count, column_count) = self.query_one(GridWorldView), self.outline.shape
        grid.display = self.outline.has_layout and row_count * column_count <= MAX_PREVIEW_STATES
        if not grid.display:
            await super().update_content()
            return
        frame = await self.compute(describe_grid, TO_END, self.outline.default_cell)
        world = replace(frame.world, values={}, policy={})
        set_title(grid, "Greedy paths", "first seed")
        grid.show(world)
        await super().update_content()
        paths = [
            await self.compute(trace_learned_path, result.run, tuple(result.table.tolist()))
            for result in (group.results[0] for group in self.groups)
        ]
        grid.show(world, paths=paths)

"""Value iteration and policy iteration, one iteration at a time."""

from fractions import Fraction
from typing import Any, override

from textual.app import ComposeResult
from textual.containers import Container, Horizontal
from textual.widget import Widget

from engine.analysis.decision.frames import (
    SolverFrame,
    describe_solver,
    describe_state,
    list_action_equations,
)
from engine.analysis.decision.inputs import DecisionInputs
from engine.analysis.decision.results import DecisionAnalysis
from engine.analysis.quantity import QuantityKey
from engine.document.blocks import Inline, Paragraph
from engine.document.phrases import pluralize
from tui.bindings import bind_pair
from tui.state.controls import Choice, Control, Slider
from tui.state.views.decision import DecisionViewState
from tui.tabs.decision.view import DecisionView, create_table_pane
from tui.tabs.player import PlayerView
from tui.widgets.chart import ChartView
from tui.widgets.controls import ControlPanel
from tui.widgets.matrix import TO_END, MatrixView
from tui.widgets.text import DocumentView, Explanation, set_title

_SOLVERS = {"value": "value", "policy": "policy"}
_MAX_CONTROL_ROWS = 9
_TAU_STEP = Fraction(1, 20)


class SolveView[
    InputsT: DecisionInputs,
    StateT: DecisionViewState,
    AnalysisT: DecisionAnalysis[Any],
](DecisionView[InputsT, StateT, AnalysisT], PlayerView[InputsT, StateT, AnalysisT]):
    """The solver's iterations, with Bellman's equation in the selected state."""

    NAME = "solve"
    TITLE = "Solve"
    FRAME_SECONDS = 0.5
    BINDINGS = [*bind_pair("left right", "move_step", "Previous or next iteration", "←→ sweep")]
    DEFAULT_CSS = """
    SolveView {
        & #side { grid-rows: auto 1fr; }
        & #equations { display: none; }
        &.-large #side { grid-size: 2; grid-columns: 1fr 31; grid-rows: auto 10 1fr; }
        &.-large #equations, &.-large ChartView { display: block; column-span: 2; }
        &.-large #actions { display: block; }
    }
    """

    default_step = TO_END

    @override
    def compose(self) -> ComposeResult:
        with Horizontal(id="body"):
            yield self.create_picture()
            with Container(id="side"):
                yield ControlPanel(classes="pane")
                yield create_table_pane("actions")
                yield DocumentView(id="equations", classes="pane")
                yield ChartView(classes="pane")
        yield Explanation()

    @override
    def list_panes(self) -> list[Widget]:
        """The picture comes twice: its arrow keys make sweeps, and later move its cursor."""
        return [self.picture, self.query_one(ControlPanel), self.picture]

    def get_quantity_key(self, index: int, state_name: str) -> QuantityKey:
        return "iteration", str(index), state_name

    def describe_progress(self, title: str, solver: SolverFrame) -> Inline:
        """Return the picture's title for the iteration called `title`."""
        if self.step < self.last_step:
            return f"{title} of {solver.round_count:,}" if self.step else title
        if self.shown_inputs.solver == "policy":
            return t"Optimal, after {pluralize(solver.round_count, 'policy', 'policies')}"
        sweeps = pluralize(solver.round_count, "sweep")
        return (
            t"{sweeps}, then policy iteration" if solver.is_capped else t"Optimal, after {sweeps}"
        )

    @override
    def build_controls(self) -> list[Control]:
        inputs = self.inputs
        solver = Choice("solver", "iteration", inputs.solver, _SOLVERS)
        if inputs.solver == "policy":
            return [solver]
        return [solver, Slider("tau", "τ", inputs.tau, _TAU_STEP, _TAU_STEP, 1, is_bounded=True)]

    @override
    def update_controls(self) -> None:
        super().update_controls()
        panel = self.query_one(ControlPanel)
        panel.styles.min_height = min(len(panel.controls), _MAX_CONTROL_ROWS) + 2

    @override
    async def update_content(self) -> None:
        solver = await self.compute(describe_solver)
        self.last_step = solver.iteration_count
        # The solution keeps its index when a slider changes the number of iterations.
        index = TO_END if self.step == self.last_step else self.step
        state = await self.show_iteration(index)
        frame = await self.compute(describe_state, index, state or 0)
        set_title(self.picture, self.describe_progress(frame.title, solver), self.legend)
        set_title(self.query_one(ControlPanel), "Model and solver")
        if (chart := self.query_one(ChartView)).display:
            chart.show(await self.compute(DecisionAnalysis.build_residual_chart, self.step))
            set_title(chart, "Bellman residual")
        equations = self.query_one("#equations", DocumentView)
        if state is None:
            self.selected_key = None
            self.query_one("#actions", MatrixView).show(None)
            set_title(self.query_one("#actions"), "Actions")
            equations.show([])
            self.query_one(Explanation).show([Paragraph("The agent is never in this cell.")])
            return
        self.show_actions(frame, f"Actions in {frame.state_name}")
        if equations.display:
            blocks = await self.compute(list_action_equations, index, state)
            equations.show(blocks, self.number_format)
            set_title(equations, t"$Q(s, a) = Σ p (r + γ V(s'))$")
        await self.explain_quantity(self.get_quantity_key(index, frame.state_name))

    @override
    def go_to_step(self, step: int) -> None:
        self.update_state(step=TO_END if step >= self.last_step else max(0, step))

    @override
    def action_move_step(self, distance: int) -> None:
        """The view opens on the solution. From there, the first step forwards is iteration 1."""
        is_untouched = self.state.step is None and self.default_step == TO_END
        super().action_move_step(1 - self.step if is_untouched and distance == 1 else distance)

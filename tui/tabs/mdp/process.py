"""What the MDP tab's views share: the sliders of the parameters, and the grid or the graph."""

from fractions import Fraction
from typing import Any, override

from textual.app import ComposeResult

from engine.analysis.decision.frames import Moment
from engine.analysis.decision.inputs import Training
from engine.analysis.mdp.frames import Outline, describe_graph, describe_grid, describe_outline
from engine.analysis.mdp.inputs import DEFAULT_TRAINING, MDPInputs
from engine.analysis.mdp.results import MDPAnalysis
from engine.document.figures import Cell
from engine.numbers import NumberInput, choose_round_step, format_number_input
from engine.symbolic.tokens import normalize_name
from tui.state.controls import PARAMETER_PREFIX, Control, NamedValue, Slider
from tui.state.views.mdp import MDPViewState
from tui.tabs.decision.view import DecisionView, PicturePane
from tui.widgets.graph import Emphasis, GraphHighlights, GraphView
from tui.widgets.grid_world import GridWorldView

_HUNDREDTH = Fraction(1, 100)


def _build_parameter_slider(name: str, value: NumberInput, default: Fraction) -> Slider:
    """A parameter of the user's own has a range that suits its value in the text."""
    key, label = PARAMETER_PREFIX + name, name.replace("_", " ")
    if name in ("γ", "slip"):
        step = _HUNDREDTH if name == "γ" else 5 * _HUNDREDTH
        return Slider(key, label, value, step, 0, 1, is_bounded=True)
    if name == "step_reward" and abs(default) <= 2:
        return Slider(key, label, value, _HUNDREDTH, -2, 10 * _HUNDREDTH)
    if 0 <= default < 1:
        return Slider(key, label, value, 5 * _HUNDREDTH, 0, 1)
    bound = choose_round_step(float(2 * abs(default)))
    return Slider(key, label, value, bound / 20, -bound, bound)


class ProcessPane(PicturePane):
    """Holds a grid and a graph, of which one is displayed."""

    DEFAULT_CSS = "ProcessPane { width: 57%; }"

    @override
    def compose(self) -> ComposeResult:
        yield GridWorldView()
        yield GraphView()


class MDPView(DecisionView[MDPInputs, MDPViewState, MDPAnalysis]):
    """A view of the MDP tab. `update_content` starts with `update_outline`."""

    outline = Outline((1, 1), (0, 0), False, False, {})

    async def update_outline(self) -> None:
        self.outline = await self.compute(describe_outline)
        row_count, column_count = self.outline.shape
        self.set_class(not self.outline.has_layout, "-graph")
        self.set_class(column_count > max(8, 2 * row_count), "-stacked")
        self.update_controls()

    @property
    @override
    def legend(self) -> str:
        return "" if self.outline.has_layout else "edges: action, probability, reward"

    @override
    def get_initial_training(self) -> Training:
        inputs = self.model.opened_inputs
        compared = inputs.comparison.trainings if inputs.comparison else ()
        return (DEFAULT_TRAINING, *compared[:1], *inputs.runs)[-1]

    @property
    def _parameters(self) -> dict[str, NumberInput]:
        return {normalize_name(name): value for name, value in self.inputs.parameters.items()}

    def build_model_controls(self) -> list[Control]:
        """Return a slider for each parameter, and one for the horizon."""
        values, no_horizon = self._parameters, (NamedValue(None, "none", 0),)
        sliders: list[Control] = [
            _build_parameter_slider(name, values.get(name, format_number_input(default)), default)
            for name, default in self.outline.parameter_defaults.items()
        ]
        return [
            *sliders,
            Slider("horizon", "horizon", self.inputs.horizon, 1, 0, 20, False, no_horizon),
        ]

    @override
    def apply_control(self, key: str, value: Any) -> None:
        if key.startswith(PARAMETER_PREFIX):
            parameters = self._parameters | {key.removeprefix(PARAMETER_PREFIX): value}
            self.update_inputs(key, parameters=frozendict(parameters))
        else:
            super().apply_control(key, value or None if key == "horizon" else value)

    @override
    def create_picture(self) -> PicturePane:
        return ProcessPane()

    async def show_process(self, moment: Moment, cursor: Cell, agent: Cell | None = None) -> None:
        """Draw the values and the policy of `moment`, on the grid or else on the graph."""
        grid, graph = self.query_one(GridWorldView), self.query_one(GraphView)
        has_layout, is_slow = self.outline.has_layout, self.is_slow
        if grid.display == graph.display or grid.display != has_layout:
            grid.display, graph.display = has_layout, not has_layout
        if has_layout:
            self.figure, changed_cells = await self.compute(
                describe_grid, moment, agent or cursor, in_background=is_slow
            )
            grid.show(self.figure, cursor=cursor, agent=agent, changed_cells=changed_cells)
            return
        self.figure, best_edges, values = await self.compute(
            describe_graph, moment, cursor[0], in_background=is_slow
        )
        highlights = GraphHighlights(
            selected_state=cursor[0],
            states={agent[0]: Emphasis.WARNING} if agent else {},
            edges=dict.fromkeys(best_edges, Emphasis.SUCCESS),
            annotations={state: float(value) for state, value in values.items()},
            has_badges=False,
        )
        graph.show(self.figure, highlights, self.number_format)

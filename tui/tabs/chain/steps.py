"""The views of the distribution over time: after n steps, or at a time t."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, ClassVar, override

from engine.analysis.chain import charts, pages
from engine.analysis.chain.inputs import ChainInputs
from engine.analysis.chain.results import ChainAnalysis
from engine.analysis.quantity import QuantityKey
from engine.chain.model import MAX_STEPS
from engine.document.blocks import Block
from engine.document.figures import Chart
from engine.numbers import format_number_input, parse_number
from tui.bindings import bind_key, bind_pair
from tui.services.activity import async_action
from tui.state.controls import Control, Slider
from tui.state.views.chain import ChainViewState
from tui.tabs.chain.table_view import FigureSource, TableView
from tui.tabs.player import PlayerView
from tui.widgets.matrix import MatrixView

_DEFAULT_STEP = 3
_PLAYED_STEP_COUNT = 100
_TIME_STEP_COUNT = 50
_MAX_INLINE_CLOSED_FORM_STATES = 7
_MAX_INLINE_SYMBOLIC_STATES, _MAX_INLINE_SYMBOLIC_STEPS = 6, 20


class SteppedMatrix(MatrixView, inherit_bindings=False):
    """A table that leaves the left and right arrows to the steps, while there are any."""

    BINDINGS = [
        *bind_pair("up down", "move_row", "Previous or next state"),
        *bind_pair("left right", "move_cell", "Previous or next column", "←→↑↓ cell"),
        *bind_pair("comma full_stop", "move_column", "Previous or next column"),
        *bind_pair("pageup pagedown", "move_row", "Previous or next page", stride=15),
    ]

    has_steps = True

    @override
    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return not (action == "move_cell" and self.has_steps)

    def action_move_cell(self, distance: int) -> None:
        self.action_move_column(distance)


class EvolutionView(TableView, PlayerView[ChainInputs, ChainViewState, ChainAnalysis]):
    """The distribution or the transition matrix at one moment, or its closed form."""

    # The variable of the closed form.
    LETTER: ClassVar[str]
    TABLES = "distribution", "power"
    MATRIX_TYPE = SteppedMatrix
    FRAME_SECONDS = 0.4

    BINDINGS = [
        bind_key("equals_sign", "toggle_closed_form", "Closed form, or numbers", "= formula"),
    ]

    @property
    def shows_closed_form(self) -> bool:
        if self.state.closed_form is None:
            return self.LETTER in (self.inputs.steps, self.inputs.time)
        return self.state.closed_form

    @property
    @override
    def is_table_slow(self) -> bool:
        return self.shows_closed_form and self.overview.size > _MAX_INLINE_CLOSED_FORM_STATES

    @property
    @override
    def are_formulas_slow(self) -> bool:
        """A formula's degree grows with the steps, and a closed form's cost with the states."""
        if self.shows_closed_form:
            is_large = self.overview.size > _MAX_INLINE_SYMBOLIC_STATES
        else:
            is_large = self.step > _MAX_INLINE_SYMBOLIC_STEPS and not self.overview.is_continuous
        return super().are_formulas_slow or (is_large and self.overview.has_formulas)

    @property
    @override
    def is_figure_explanation(self) -> bool:
        return self.shows_closed_form and not self.state.figure

    @override
    async def explain_with_formula(self, key: QuantityKey) -> None:
        """P(t) at one time is no rational function of the parameters."""
        if self.shows_closed_form or self.overview.is_continuous:
            await self.explain_quantity(key, in_background=self.is_table_slow)
        else:
            await super().explain_with_formula(key)

    @override
    def list_figures(self) -> list[FigureSource]:
        if self.shows_closed_form:
            return [self._describe_closed_form, self._build_trajectory_chart, self.build_graph]
        own_figures: list[FigureSource] = [self._build_bar_chart, self._build_trajectory_chart]
        if self.overview.is_continuous:
            own_figures.reverse()
        return [*own_figures, *self.list_parameter_charts(), self.build_graph]

    async def _describe_closed_form(self) -> list[Block]:
        return await self.compute(
            pages.describe_closed_form,
            await self.get_cell_key(),
            in_background=self.is_table_slow or self.are_formulas_slow,
        )

    async def _build_bar_chart(self) -> Chart:
        return await self.compute(charts.build_distribution_chart, self.step_text)

    async def _build_trajectory_chart(self) -> Chart:
        return await self.compute(charts.build_trajectory_chart, self.step_text)

    @override
    async def update_panes(self) -> None:
        matrix = self.query_one(SteppedMatrix)
        if matrix.has_steps == self.shows_closed_form:
            matrix.has_steps = not self.shows_closed_form
            self.refresh_bindings()
        await super().update_panes()

    def set_moment(self, value: Fraction) -> None:
        raise NotImplementedError

    def action_toggle_closed_form(self) -> None:
        self.stop_playing()
        self.update_state(closed_form=not self.shows_closed_form, figure=0)

    async def prompt_for_moment(self, title: str, hint: str) -> None:
        async def parse_moment(text: str) -> Fraction | None:
            return await self.compute(ChainAnalysis.parse_step, text.strip())

        self.stop_playing()
        value: Fraction | None = await self.prompt(title, hint, self.step_text, parse_moment)
        if value is None:
            self.update_state(closed_form=True, figure=0)
        else:
            self.set_moment(value)


class StepsView(EvolutionView):
    """The distribution after n steps from the start or, with p, all of Pⁿ. Enter takes any n, and
    = gives the closed form in n.
    """

    NAME, TITLE, LETTER = "steps", "Steps", "n"

    BINDINGS = [
        bind_key("enter", "enter_step", "Type a number of steps", "Enter n"),
        bind_key("p", "cycle_table", "Show Pⁿ, or the distribution", "p Pⁿ"),
    ]

    @property
    @override
    def step_text(self) -> str:
        return self.LETTER if self.shows_closed_form else str(self.step)

    @override
    async def update_panes(self) -> None:
        steps = self.inputs.steps
        self.default_step = steps if isinstance(steps, int) else _DEFAULT_STEP
        step = self.default_step if self.state.step is None else self.state.step
        is_typed = step > _PLAYED_STEP_COUNT
        self.last_step = min(step + 1, MAX_STEPS) if is_typed else _PLAYED_STEP_COUNT
        await super().update_panes()

    @override
    def set_moment(self, value: Fraction) -> None:
        self.update_state(step=int(value), closed_form=False)

    @override
    def go_to_step(self, step: int) -> None:
        self.set_moment(Fraction(max(0, min(step, self.last_step))))

    @async_action
    async def action_enter_step(self) -> None:
        await self.prompt_for_moment("Steps", "Such as 12 or 1e9, or n for the closed form.")


class TimeView(EvolutionView):
    """The distribution at time t from the start or, with p, all of P(t). Enter takes any t, and
    = gives the closed form in t.
    """

    NAME, TITLE, LETTER = "time", "Time", "t"
    FRAME_SECONDS = 0.16

    BINDINGS = [
        bind_key("enter", "enter_time", "Type a time", "Enter t"),
        bind_key("p", "cycle_table", "Show P(t), or the distribution", "p P(t)"),
    ]

    _time_step = Fraction(1)

    @property
    def time_text(self) -> str:
        for time in self.state.time, self.inputs.time:
            if time not in (None, self.LETTER):
                return str(time)
        return format_number_input(self._time_step * _TIME_STEP_COUNT / 5)

    @property
    @override
    def step_text(self) -> str:
        return self.LETTER if self.shows_closed_form else self.time_text

    @property
    @override
    def step(self) -> int:
        return round(parse_number(self.time_text) / self._time_step)

    @override
    async def update_panes(self) -> None:
        self._time_step = await self.compute(charts.choose_time_horizon) / _TIME_STEP_COUNT
        self.last_step = max(_TIME_STEP_COUNT, self.step)
        self.update_controls()
        await super().update_panes()

    @override
    def build_controls(self) -> Sequence[Control]:
        end = self._time_step * _TIME_STEP_COUNT
        slider = Slider("time", "t", self.time_text, self._time_step, 0, end)
        return [slider, *super().build_controls()]

    @override
    def apply_control(self, key: str, value: Any) -> None:
        if key == "time":
            self.set_moment(max(Fraction(0), parse_number(value)))
        else:
            # The default time follows the rates, so it is fixed before they change.
            self.update_state(time=self.time_text)
            super().apply_control(key, value)

    @override
    def set_moment(self, value: Fraction) -> None:
        self.update_state(time=format_number_input(value), closed_form=False)

    @override
    def go_to_step(self, step: int) -> None:
        self.set_moment(max(0, min(step, self.last_step)) * self._time_step)

    @async_action
    async def action_enter_time(self) -> None:
        await self.prompt_for_moment("Time", "Such as 0.5 or 2/3, or t for the closed form.")

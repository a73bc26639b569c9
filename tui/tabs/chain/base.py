"""What all views of a chain share: the selected state, the sliders and the changes to inputs."""

from collections.abc import Sequence
from copy import replace
from typing import Any, override

from textual.geometry import Size

from engine.analysis.chain import overview, pages
from engine.analysis.chain.inputs import ChainInputs
from engine.analysis.chain.overview import ChainOverview, ParameterRange
from engine.analysis.chain.results import ChainAnalysis
from engine.analysis.chain.tables import TableName
from engine.analysis.quantity import QuantityKey
from engine.document.blocks import Block
from engine.errors import InputError
from engine.numbers import choose_round_step, format_number_input, parse_number
from tui.bindings import bind_key, bind_pair
from tui.services.activity import async_action
from tui.services.analysis_client import MAX_INLINE_SECONDS, AnalysisClient
from tui.state.controls import PARAMETER_PREFIX, Control, Slider
from tui.state.tab_model import TabModel
from tui.state.views.chain import ChainViewState
from tui.tabs.chain.class_list import ClassList
from tui.tabs.view import View
from tui.widgets.controls import ControlPanel
from tui.widgets.matrix import MAX_COPIED_ROWS, VirtualTable
from tui.widgets.text import set_title
lazy from engine.analysis.chain import edits

# The border and the padding of a pane.
PANE_MARGIN = 4, 2
# The rows of the two navigation bars and of the footer.
_BAR_MARGIN = 0, 3
_SLIDER_STEP_COUNT = 20


class ChainView(View[ChainInputs, ChainViewState, ChainAnalysis]):
    """A view of a chain, in which every parameter has the value of its slider."""

    BINDINGS = [
        *bind_pair(
            "less_than_sign greater_than_sign",
            "step_slider",
            "Lower or raise the selected parameter, from any pane",
        ),
        bind_key("f", "cycle_format", "Fractions, decimals or formulas"),
        bind_key("a", "set_start", "Start at the selected state"),
        bind_key("x", "toggle_target", "Put the selected state in the target, or take it out"),
        bind_key("slash", "go_to_state", "Go to a state by name"),
    ]

    overview = ChainOverview(0, 0, [], [], False, 0.0, "")
    selected_state = 0
    _completed_inputs: ChainInputs | None = None

    def __init__(
        self,
        model: TabModel[ChainInputs, ChainViewState],
        client: AnalysisClient[ChainInputs, ChainAnalysis],
    ) -> None:
        super().__init__(model, client)
        self.control_panel = ControlPanel(classes="pane")
        self.class_list = ClassList(classes="pane")

    @property
    @override
    def shown_inputs(self) -> ChainInputs:
        """The latest valid inputs, with the values that `complete_inputs` adds."""
        return self._completed_inputs or super().shown_inputs

    @property
    def expected_size(self) -> Size:
        """The view's size, also before its first layout."""
        return self.size or self.app.size - _BAR_MARGIN

    @property
    def shows_formulas(self) -> bool:
        chosen = self.state.formulas
        is_preferred = self.overview.has_free_parameters if chosen is None else chosen
        return is_preferred and self.overview.has_formulas

    @property
    def are_formulas_slow(self) -> bool:
        return self.overview.has_formulas and self.overview.formula_seconds > MAX_INLINE_SECONDS

    @property
    def graph_title(self) -> str:
        return "Rates" if self.overview.is_continuous else "Transitions"

    @property
    def table_name(self) -> TableName:
        """The table that `y` copies."""
        return "P"

    @property
    def step_text(self) -> str:
        """The number of steps, the time or the letter that the table is for."""
        return ""

    async def complete_inputs(self, inputs: ChainInputs) -> ChainInputs:
        """Add what the view needs and the user has not chosen."""
        if start := self.overview.example_start:
            inputs = replace(inputs, start=start)
        if not self.overview.has_free_parameters:
            return inputs
        values = frozendict({p.name: str(p.value) for p in self.overview.parameters})
        return replace(inputs, parameters=values, symbolic=False)

    @override
    async def update_content(self) -> None:
        inputs = super().shown_inputs
        self.overview = await self.client.compute(inputs, overview.build_overview)
        self._completed_inputs = await self.complete_inputs(inputs)
        self.update_controls()
        await self.update_panes()

    async def update_panes(self) -> None:
        raise NotImplementedError

    async def select_state(self, default_state: int) -> None:
        """Set `selected_state` from the cursor, and show it among the classes."""
        state = self.state.cursor[0] if self.state.cursor else default_state
        self.selected_state = state = min(state, self.overview.size - 1)
        self.class_list.show(await self.compute(overview.list_classes, state), state)

    async def explain_with_formula(self, key: QuantityKey) -> None:
        """Explain a quantity, under its formula if it has one."""
        await self.explain_quantity(
            key, pages.summarize_with_formula, in_background=self.are_formulas_slow
        )

    def move_to_state(self, state: int) -> None:
        self.update_state(cursor=(state, self.state.cursor[1] if self.state.cursor else 0))

    async def get_selected_name(self) -> str:
        return await self.compute(overview.get_state_name, self.selected_state)

    def measure_class_list(self, max_width: int) -> Size:
        return self.class_list.measure_content(max_width - 5) + PANE_MARGIN + (1, 0)

    @override
    async def get_table(self) -> VirtualTable:
        table, extent = (self.table_name, self.step_text), range(MAX_COPIED_ROWS)
        outline = await self.compute(pages.build_outline, *table)
        page = await self.compute(
            pages.build_page,
            *table,
            extent,
            extent,
            self.shows_formulas,
            False,
            in_background=self.shows_formulas and self.are_formulas_slow,
        )
        return VirtualTable(len(outline.row_states), outline.column_count, page.get_cell)

    @override
    async def get_derivation(self) -> Sequence[Block]:
        if (key := self.selected_key) is None:
            raise InputError("No value is selected.")
        blocks = await self.compute(
            pages.derive_with_formula,
            key,
            self.shows_formulas,
            in_background=self.are_formulas_slow,
        )
        if key[0] == "class":
            return [*blocks, *await self.compute(ChainAnalysis.derive_quantity, ("classes",))]
        return blocks

    @override
    def build_controls(self) -> Sequence[Control]:
        controls = list(map(self._build_slider, self.overview.parameters))
        if (damping := self.inputs.damping) is not None:
            step = parse_number("0.05")
            controls.append(Slider("damping", "damping", damping, step, 0, 1, is_bounded=True))
        return controls

    def _build_slider(self, parameter: ParameterRange) -> Slider:
        name, value, minimum, maximum, is_size = parameter
        text = min(format_number_input(value), str(value), key=len)
        step = choose_round_step(float(maximum - minimum or 1) / _SLIDER_STEP_COUNT)
        return Slider(
            PARAMETER_PREFIX + name,
            name,
            self.inputs.parameters.get(name, text),
            1 if is_size else step,
            minimum,
            maximum,
            is_bounded=not (is_size or self.overview.is_continuous),
        )

    @override
    def update_controls(self) -> None:
        controls = self.build_controls()
        self.control_panel.show(controls, self.state.control)
        set_title(
            self.control_panel,
            "Parameters",
            "< > adjust" + (", f formulas" if self.overview.has_formulas else ""),
        )
        if self.control_panel.display != bool(controls):
            self.control_panel.display = bool(controls)

    @override
    def apply_control(self, key: str, value: Any) -> None:
        if not key.startswith(PARAMETER_PREFIX):
            super().apply_control(key, value)
            return
        # Giving a free parameter a value must not change the format of the tables.
        self.update_state(formulas=self.shows_formulas or self.state.formulas)
        values = self.inputs.parameters | {key.removeprefix(PARAMETER_PREFIX): value}
        self.update_inputs(key, parameters=values)

    @property
    def selected_parameter(self) -> str:
        names = [parameter.name for parameter in self.overview.parameters]
        control = self.control_panel.selected_control
        return control.label if control and control.key.startswith(PARAMETER_PREFIX) else names[0]

    async def edit_transition(self, source: str, target: str) -> None:
        """Ask for a new probability or rate, which may be an expression."""
        is_continuous = self.overview.is_continuous

        inputs: ChainInputs = await self.prompt(
            f"{'Q' if is_continuous else 'P'}[{source},{target}]",
            "A rate such as 2, or a parameter such as lambda."
            if is_continuous
            else "A number such as 1/3, or a parameter such as p. The rest of the row follows.",
            await self.compute_for_edit(edits.get_entry_text, source, target),
            lambda text: self.compute_for_edit(edits.replace_entry, source, target, text),
        )
        known_count = len(self.overview.parameters)
        self.update_state(view=self.NAME)
        self.model.set_edited_inputs(inputs)
        changed = await self.client.compute(self.inputs, overview.build_overview)
        if len(changed.parameters) > known_count:
            self.update_state(formulas=True)

    @override
    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        match action:
            case "step_slider":
                return bool(self.control_panel.controls) and not self.control_panel.has_focus
            case "cycle_format":
                return self.overview.has_formulas
        return super().check_action(action, parameters)

    def action_step_slider(self, distance: int) -> None:
        self.control_panel.action_step_value(distance)

    def action_cycle_format(self) -> None:
        if self.shows_formulas:
            self.update_state(formulas=False, fractions=True)
        elif self.state.fractions:
            self.update_state(fractions=False)
        else:
            self.update_state(formulas=True, fractions=True)

    @async_action
    async def action_set_start(self) -> None:
        name = await self.get_selected_name()
        self.move_to_state(self.selected_state)
        self.update_inputs(start=name, initial=frozendict())
        self.notify(f"The chain now starts in {name}.")

    @async_action
    async def action_toggle_target(self) -> None:
        targets = tuple(sorted({*self.inputs.targets} ^ {await self.get_selected_name()}))
        self.move_to_state(self.selected_state)
        self.update_inputs(targets=targets)
        self.notify(f"Target: {', '.join(targets) or 'none'}.")

    @async_action
    async def action_go_to_state(self) -> None:
        async def find_state(name: str) -> int:
            return await self.compute(overview.get_state_index, name.strip())

        self.move_to_state(await self.prompt("Go to a state", "Its name.", "", find_state))

    @async_action
    async def on_class_list_moved(self, event: ClassList.Moved) -> None:
        move = event.state, event.class_distance, event.member_distance
        self.move_to_state(await self.compute(overview.find_neighbor_in_classes, *move))

"""What the bus's views share: the parameters, the selected setup and the keys that act on it."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from copy import replace
from fractions import Fraction
from functools import partial
from typing import Any, override

from textual.app import ComposeResult
from textual.widget import Widget

from engine.analysis.bus.base import SETUPS
from engine.analysis.bus.inputs import BusInputs
from engine.analysis.bus.results import BusAnalysis
from engine.analysis.bus.tables import tabulate_results
from engine.bus.system import MEASURE_LABELS
from engine.document.blocks import Table
from engine.document.figures import Figure, FigureRow
from engine.numbers import NumberFormat
from tui.bindings import Command, bind_key
from tui.services.activity import async_action
from tui.state.controls import Choice, Control, NamedValue, Slider
from tui.state.views.bus import BusViewState
from tui.tabs.component import OpenInTab
from tui.tabs.view import View
from tui.themes import get_series_role
from tui.widgets.chart import ChartView
from tui.widgets.controls import ControlPanel
from tui.widgets.matrix import HEADER, MatrixView, VirtualTable
from tui.widgets.text import set_title
lazy from engine.analysis.bus.model_views import write_chain_source
lazy from engine.analysis.chain.inputs import ChainInputs

_RATE_STEP = Fraction(1, 20)
_MAX_RATE, _MAX_PLACES, _MAX_SHARED_PLACES, _MAX_CORES = 5, 12, 24, 8
_ROUTING_LABELS = {"random": "at random", "round-robin": "round-robin", "shortest": "shortest"}
_MAX_FRACTION_LENGTH = 9

# The binding of `b` with a hint in the footer, for the views that have no cursor to move instead.
SWITCH_SETUP = bind_key("b", "switch_setup", "Select the other setup", "b other")


def create_pane[WidgetT: Widget](
    widget_type: type[WidgetT], name: str, can_focus: bool | None = None
) -> WidgetT:
    """Return a widget with a border, whose CSS identifier is `name`."""
    widget = widget_type(id=name, classes="pane")
    if can_focus is not None:
        widget.can_focus = can_focus
    return widget


def color_setups(table: Table, columns_per_setup: int = 1) -> VirtualTable:
    """Return `table` with each setup's headings in the colour that it has in the charts."""

    def get_roles(row: int, column: int) -> str:
        if row != HEADER:
            return ""
        if column == HEADER or column % columns_per_setup:
            return "muted"
        return f"{get_series_role(min(column // columns_per_setup, 1))} bold"

    return VirtualTable.from_table(table, get_roles)


class BusView(View[BusInputs, BusViewState, BusAnalysis]):
    """The parameters, above the view's own panes."""

    DEFAULT_CSS = """
    BusView {
        & > ControlPanel { height: 5; }
        & > Horizontal { height: 1fr; }
        & > #summary { height: 1; padding: 0 1; }
        & .tall-only { display: none; }
    }
    .-tall BusView .tall-only { display: block; }
    """
    SCOPED_CSS = False

    BINDINGS = [
        replace(SWITCH_SETUP, show=False),
        bind_key("c", "open_chain", "Open the selected setup as a chain", "c chain"),
        bind_key("e", "edit_control", "Type the selected control's value"),
    ]

    # The inputs, apart from the rates, whose formulas the worker process has cached.
    _solved_structure: BusInputs | None = None

    def compose_panes(self) -> Iterable[Widget]:
        """Yield the widgets under the parameters."""
        raise NotImplementedError

    @override
    def compose(self) -> ComposeResult:
        yield create_pane(ControlPanel, "parameters")
        yield from self.compose_panes()

    @property
    def prefers_separate(self) -> bool:
        """Whether the separate buses are selected until the user picks a setup."""
        return False

    @property
    def setup_index(self) -> int:
        """The selected setup: 0 for the shared bus, and 1 for the separate buses."""
        separate = self.prefers_separate if self.state.separate is None else self.state.separate
        return int(separate and not self.shown_inputs.is_single_queue)

    @property
    def setup(self) -> str:
        return SETUPS[self.setup_index]

    @property
    def measure(self) -> str:
        return list(MEASURE_LABELS)[max(0, min(self.state.measure, len(MEASURE_LABELS) - 1))]

    def choose_table_format(self, table: Table) -> NumberFormat:
        """Use decimals throughout if any fraction is too long, so that the columns compare."""
        max_length = self.number_format.max_length if self.is_wide else _MAX_FRACTION_LENGTH
        number_format = replace(self.number_format, max_length=max_length)
        cells = (cell for row in table.rows for cell in row if isinstance(cell, Fraction))
        fits = all("/" in number_format(cell) for cell in cells if cell.denominator > 1)
        return replace(number_format, fractions=fits)

    async def show_with_formulas(self, show: Callable[[bool], Awaitable[None]]) -> None:
        """Call `show(is_interactive)` without slow formulas, and again once they are solved."""
        structure = replace(self.shown_inputs, arrival="1", service="1")
        is_slow = await self.compute(BusAnalysis.has_slow_formulas)
        if not is_slow or structure != self._solved_structure:
            await show(True)
        if is_slow:
            await show(False)
            self._solved_structure = structure

    @override
    def build_controls(self) -> Sequence[Control]:
        inputs = self.inputs
        service_key = "arrival" if inputs.locked else "service"
        min_arrival = _RATE_STEP if inputs.locked else 0
        pooled = _MAX_SHARED_PLACES if inputs.places == "inf" else inputs.cores * inputs.places
        unlimited = NamedValue("inf", "∞", _MAX_PLACES)
        shared_names = NamedValue(None, "same", pooled), NamedValue("inf", "∞", _MAX_SHARED_PLACES)
        return [
            Slider("arrival", "λ", inputs.arrival, _RATE_STEP, min_arrival, _MAX_RATE),
            Slider(
                service_key, "μ", getattr(inputs, service_key), _RATE_STEP, _RATE_STEP, _MAX_RATE
            ),
            Slider("places", "places", inputs.places, 1, 0, _MAX_PLACES, named_values=(unlimited,)),
            Slider("cores", "cores", inputs.cores, 1, 1, _MAX_CORES),
            Choice("routing", "routing", inputs.routing, _ROUTING_LABELS),
            Slider(
                "shared_places",
                "shared",
                inputs.shared_places,
                1,
                0,
                _MAX_SHARED_PLACES,
                named_values=shared_names,
            ),
            Choice("per_core", "λ is", inputs.per_core, {False: "in total", True: "per core"}),
            Choice("locked", "μ = λ", inputs.locked, {False: "not locked", True: "locked"}),
        ]

    @override
    def update_controls(self) -> None:
        super().update_controls()
        set_title(self.query_one(ControlPanel), "Parameters")

    @override
    def apply_control(self, key: str, value: Any) -> None:
        if key == "locked":
            self.update_inputs(locked=value, service=self.inputs.arrival)
        else:
            super().apply_control(key, value)

    @override
    def list_commands(self) -> list[Command]:
        is_symbolic = self.inputs.symbolic
        title = "Results as numbers" if is_symbolic else "Results as formulas in λ and μ"
        return [Command(title, partial(self.update_inputs, symbolic=not is_symbolic))]

    @override
    async def get_table(self) -> VirtualTable:
        if self.query(MatrixView):
            return await super().get_table()
        return VirtualTable.from_table(await self.compute(tabulate_results))

    @override
    async def get_figure(self) -> Figure | None:
        charts = [view.chart for view in self.query(ChartView) if view.chart and view.region]
        return FigureRow(charts) if len(charts) > 1 else next(iter(charts), None)

    @override
    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "switch_setup":
            return not self.shown_inputs.is_single_queue
        return super().check_action(action, parameters)

    def action_switch_setup(self) -> None:
        self.update_state(separate=not self.setup_index)

    def action_edit_control(self) -> None:
        self.update_state(pane=0)
        self.query_one(ControlPanel).action_request_edit()

    @async_action
    async def action_open_chain(self) -> None:
        source = await self.compute_for_edit(write_chain_source, self.setup)
        self.post_message(OpenInTab("chain", ChainInputs(source), "long run"))

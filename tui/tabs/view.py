"""The base class of a tab's views."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, NamedTuple, override

from textual.widget import Widget

from engine.analysis.base import Analysis
from engine.analysis.quantity import QuantityKey
from engine.document.blocks import Block, Inline
from engine.document.figures import Figure
from engine.errors import InputError
from engine.numbers import NumberFormat
from engine.progress import Progress
from engine.source import Record
from tui.bindings import bind_pair
from tui.services.activity import async_action
from tui.state.view_state import ViewState
from tui.tabs.component import TabComponent
from tui.terminal import SCREEN_FORMAT, format_text
from tui.widgets.matrix import MatrixView, VirtualTable
from tui.widgets.text import Explanation
lazy from tui.state.controls import Control
lazy from tui.widgets.controls import ControlPanel

WIDE_COLUMNS = 120
TALL_ROWS = 34


class _ExplainedValue(NamedTuple):
    """The selected value, and what it was before the inputs last changed."""

    identity: tuple[QuantityKey, int]
    inputs: Record
    value: Inline
    previous_value: Inline


class View[InputsT: Record, StateT: ViewState, AnalysisT: Analysis[Any]](
    TabComponent[InputsT, StateT, AnalysisT], can_focus=True
):
    """One view of a tab. The docstring of a subclass is its text in the help.

    After every change to the model, the tab calls `update_controls` and then `update_content`.
    """

    NAME: ClassVar[str]
    TITLE: ClassVar[str]
    DIGITS: ClassVar[int] = 4

    BINDINGS = [
        *bind_pair("shift+tab tab", "focus_pane", "Previous or next pane", "Tab pane"),
    ]

    # Shown to the right of the list of views.
    status: Inline = ""
    # The selected quantity, which `w` derives.
    selected_key: QuantityKey | None = None
    _explained: _ExplainedValue | None = None

    @property
    def is_wide(self) -> bool:
        return self.app.size.width >= WIDE_COLUMNS

    @property
    def is_tall(self) -> bool:
        return self.app.size.height >= TALL_ROWS

    @property
    def number_format(self) -> NumberFormat:
        max_length = 15 if self.is_wide else SCREEN_FORMAT.max_length
        return NumberFormat(self.state.fractions, self.DIGITS, max_length)

    async def update_content(self) -> None:
        """Compute what the view shows, and pass it to the widgets. A newer change cancels this."""
        raise NotImplementedError

    def show_progress(self, progress: Progress) -> None:
        """Show the partial result of a background computation, if the view has a use for it."""

    async def explain_quantity(
        self,
        key: QuantityKey,
        summarize: Callable[[AnalysisT, QuantityKey], list[Block]] = Analysis.summarize_quantity,
        *,
        in_background: bool = False,
    ) -> None:
        """Select a quantity: summarize it in the view's Explanation, and let `w` derive it."""
        self.selected_key = key
        explanation = self.query_one(Explanation)
        blocks = await self.compute(summarize, key, in_background=in_background)
        value = await self.compute(Analysis.evaluate_quantity, key, in_background=in_background)
        explanation.show_with_change(blocks, self.number_format, self._describe_change(key, value))

    def _describe_change(self, key: QuantityKey, value: Inline) -> str:
        identity, last = (key, self.model.open_count), self._explained
        previous_value = value
        if last and last.identity == identity:
            previous_value = last.previous_value if last.inputs == self.shown_inputs else last.value
        self._explained = _ExplainedValue(identity, self.shown_inputs, value, previous_value)
        before, after = (format_text(self, x, self.number_format) for x in (previous_value, value))
        return format_text(self, f"{before} → {after}") if before != after else ""

    async def get_derivation(self) -> Sequence[Block]:
        """Return what `w` shows."""
        if self.selected_key is None:
            raise InputError("No value is selected.")
        return await self.compute(Analysis.derive_quantity, self.selected_key)

    async def get_table(self) -> VirtualTable:
        """Return what `y` copies: by default the focused table, or else the first."""
        matrices = sorted(self.query(MatrixView), key=lambda matrix: not matrix.has_focus)
        for matrix in matrices:
            if matrix.table:
                return matrix.table
        raise InputError("This view has no table to copy.")

    async def get_figure(self) -> Figure | None:
        """Return the figure on screen, for export. None stands for the analysis's main figure."""
        return None

    def list_panes(self) -> list[Widget]:
        """Return the widgets that Tab cycles through."""
        return [
            widget
            for widget in self.walk_children(Widget)
            if widget.can_focus and widget.display and widget.parent and widget.parent.display
        ]

    def get_focused_pane(self) -> Widget:
        panes = self.list_panes()
        return panes[self.state.pane % len(panes)] if panes else self

    def get_zoomed_pane(self) -> Widget:
        """Return the widget that `z` enlarges."""
        return self.get_focused_pane()

    @override
    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "focus_pane" or len(self.list_panes()) > 1

    def action_focus_pane(self, distance: int) -> None:
        if panes := self.list_panes():
            self.update_state(pane=(self.state.pane + distance) % len(panes))

    def on_mouse_down(self) -> None:
        if self.screen.focused in (panes := self.list_panes()):
            self.update_state(pane=panes.index(self.screen.focused))

    def on_matrix_view_cursor_moved(self, event: MatrixView.CursorMoved) -> None:
        event.stop()
        self.select_cell(event.matrix, event.cursor)

    def select_cell(self, matrix: MatrixView, cursor: tuple[int, int]) -> None:
        self.update_state(cursor=cursor)

    def build_controls(self) -> Sequence[Control]:
        """Return the sliders and choices for the view's ControlPanel."""
        return ()

    def update_controls(self) -> None:
        if controls := self.build_controls():
            self.query_one(ControlPanel).show(controls, self.state.control)

    def apply_control(self, key: str, value: Any) -> None:
        """Apply a control's new value: by default to the input field that `key` names."""
        self.update_inputs(key, **{key: value})

    def on_control_panel_changed(self, event: ControlPanel.Changed) -> None:
        event.stop()
        try:
            self.apply_control(event.key, event.value)
        except InputError as error:
            self.notify(str(error), severity="error")

    def on_control_panel_selected(self, event: ControlPanel.Selected) -> None:
        self.update_state(control=event.index)

    @async_action
    async def on_control_panel_edit_requested(self, event: ControlPanel.EditRequested) -> None:
        slider = event.slider
        value = await self.prompt(slider.label, slider.input_hint, slider.text, slider.parse_value)
        self.apply_control(slider.key, value)

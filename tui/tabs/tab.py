"""The base class of the tabs: it keeps the active view in step with the model."""

from collections.abc import Sequence
from functools import partial
from typing import Any, ClassVar, override

from msgspec.structs import replace
from textual import work
from textual.app import ComposeResult
from textual.message import Message
from textual.worker import Worker

from engine.analysis.base import Analysis
from engine.analysis.registry import get_inputs_type
from engine.document.blocks import BulletList, Paragraph
from engine.errors import InputError
from engine.source import Record, Source
from tui.bindings import Command, bind_key
from tui.errors import describe_error, list_fixes
from tui.services.activity import ErrorRaised, async_action
from tui.services.analysis_client import AnalysisClient
from tui.state.tab_model import TabModel
from tui.state.view_state import ViewState
from tui.tabs.component import OpenInTab, TabComponent
from tui.tabs.view import View
from tui.widgets.containers import TransparentSwitcher
from tui.widgets.navigation import NavigationBar
from tui.widgets.text import MessageBar
lazy from engine.formats.spreadsheet import write_clipboard_text
lazy from tui.screens.document import DocumentScreen
lazy from tui.screens.picker import Item


class ModelTab[InputsT: Record, StateT: ViewState, AnalysisT: Analysis[Any]](
    TabComponent[InputsT, StateT, AnalysisT], can_focus=True
):
    """A tab: the list of its views, the active view, and a bar for errors and notes."""

    VIEWS: ClassVar[tuple[type[View[Any, Any, Any]], ...]]
    OPENS_FILES: ClassVar[bool] = True

    BINDINGS = [
        bind_key("escape", "cancel_task", "Cancel the computation", "Esc cancel"),
        bind_key("f2", "apply_fix(0)", "Apply the fix that the error suggests", "F2 fix"),
        bind_key("f3", "apply_fix(1)", "Apply the second suggested fix"),
        bind_key("f4", "apply_fix(2)", "Apply the third suggested fix"),
        bind_key("w", "show_derivation", "Why? Derive the selected value", "w why"),
        bind_key("v,right_square_bracket", "cycle_view(1)", "Next view", "v view"),
        bind_key("left_square_bracket", "cycle_view(-1)", "Previous view"),
        bind_key("f", "toggle_format", "Fractions or decimals"),
        bind_key("z", "toggle_zoom", "Zoom the pane"),
        bind_key("y", "copy_table", "Copy the table to the clipboard"),
        bind_key("exclamation_mark", "show_notes", "Show all notes on the input"),
        bind_key("u,ctrl+z", "undo", "Undo"),
        bind_key("U,ctrl+y", "redo", "Redo"),
        bind_key("r", "reset", "Reset to the input as it was opened"),
        bind_key("f5", "retry", "Retry a cancelled computation"),
    ]

    class Updated(Message):
        """The tab's title, progress or key bindings may have changed."""

    def __init__(
        self, model: TabModel[InputsT, StateT], client: AnalysisClient[InputsT, AnalysisT]
    ) -> None:
        super().__init__(model, client)
        self.title = ""
        self.notes: Sequence[str] = ()
        # The error in the latest inputs.
        self.input_error: InputError | None = None
        self.active_view: View[InputsT, StateT, AnalysisT] | None = None
        self._view_types = {view.NAME: view for view in self.VIEWS}
        self._views: dict[str, View[InputsT, StateT, AnalysisT]] = {}
        self._view_names: Sequence[str] = list(self._view_types)
        self._shown_open_count = model.open_count
        self._is_update_pending = False
        titles = {view.NAME: view.TITLE for view in self.VIEWS}
        self._navigation = NavigationBar(titles, self.state.view or self.VIEWS[0].NAME)
        self._switcher = TransparentSwitcher()
        self._message_bar = MessageBar()

    async def list_view_names(self) -> Sequence[str]:
        """Return the names of the views that apply to the shown inputs."""
        return list(self._view_types)

    async def choose_default_view(self) -> str:
        return self._view_names[0]

    def open_source(self, source: Source) -> None:
        """Open a file or an example."""
        self.model.open_inputs(self.create_inputs(source))

    def create_inputs(self, source: Source) -> InputsT:
        return replace(type(self.inputs)(), source=source)

    def list_presets(self) -> list[Item[InputsT]]:
        """Return the inputs that `o` offers besides the examples and the open documents."""
        return []

    @override
    def compose(self) -> ComposeResult:
        yield self._navigation
        yield self._switcher
        yield self._message_bar

    def on_mount(self) -> None:
        self.disable_messages(Worker.StateChanged)
        self.model.listeners.append(self.request_update)
        self.client.on_progress = self._show_progress

    def request_update(self) -> None:
        """Update the active view once the messages that are already queued have been handled."""
        if self.display and not self._is_update_pending:
            self._is_update_pending = True
            self.call_later(self._update_tab)

    @work(exclusive=True, group="update", description="update")
    async def _update_tab(self) -> None:
        self._is_update_pending = False
        view_error = None
        try:
            await self._update_active_view()
        except InputError as error:
            view_error = error
        except Exception as error:
            self.app.post_message(ErrorRaised(error))
        self.show_messages(self.input_error or view_error)
        self.restore_focus()
        self.post_message(self.Updated())

    async def _update_active_view(self) -> None:
        if self._shown_open_count != self.model.open_count:
            self._shown_open_count = self.model.open_count
            self.client.shown_inputs, self.notes = None, ()
        if self.active_view and not self.client.is_instant(self.inputs):
            self.active_view.update_controls()
        await self._validate_inputs()
        if self.client.shown_inputs is not None:
            self._view_names = await self.list_view_names()
        elif self.model.source:
            self._show_no_view()
            return
        name = self.state.view
        if name not in self._view_names:
            name = await self.choose_default_view()
        view = await self._activate_view(name)
        view.update_controls()
        self.restore_focus()
        await view.update_content()
        self._navigation.status.show(view.status)

    async def _validate_inputs(self) -> None:
        inputs = self.inputs
        if self.client.shown_inputs is None and not self.client.is_instant(inputs):
            self._show_no_view()
            self.show_messages(None)
        try:
            self.title, self.notes = await self.client.compute(inputs, Analysis.get_title_and_notes)
        except InputError as error:
            self.input_error = error
        else:
            self.input_error, self.client.shown_inputs = None, inputs

    def _show_no_view(self) -> None:
        """Hide the results, which belong to another document."""
        self.active_view = self._switcher.current = None
        self._navigation.hide_tabs()
        self.restore_focus()

    async def _activate_view(self, name: str) -> View[InputsT, StateT, AnalysisT]:
        if name not in self._views:
            view = self._views[name] = self._view_types[name](self.model, self.client)
            view.id, view.display = f"view-{name.replace(' ', '-')}", False
            self._mounting = self._switcher.mount(view)
        view = self._views[name]
        if not view.is_mounted:
            await self._mounting
        self._navigation.show(name, self._view_names)
        if view is not self.active_view:
            self.active_view, self._switcher.current = view, view.id
            self.restore_focus()
        return view

    def restore_focus(self) -> None:
        """Focus, and zoom, the pane that the view state selects."""
        if self.display:
            view, screen = self.active_view, self.screen
            screen.set_focus(view.get_focused_pane() if view else self, scroll_visible=False)
            screen.maximized = view.get_zoomed_pane() if view and self.state.zoom else None

    def show_messages(self, error: InputError | None) -> None:
        if error:
            self._message_bar.show_message([Paragraph(describe_error(error))], "error", 4)
            return
        prefix = f"{len(self.notes)} notes, ! lists them: " if len(self.notes) > 1 else ""
        notes = [Paragraph(prefix + " ".join(self.notes))] if self.notes else []
        self._message_bar.show_message(notes, "warning", 1)

    def _show_progress(self) -> None:
        if self.client.progress and self.active_view:
            self.active_view.show_progress(self.client.progress)
        self.post_message(self.Updated())

    @override
    def list_commands(self) -> list[Command]:
        return [
            Command(f"View: {self._view_types[name].TITLE}", partial(self.show_view, name))
            for name in self._view_names
        ]

    def show_view(self, name: str) -> None:
        self.model.switch_view(self.active_view.NAME if self.active_view else "", name)

    def on_navigation_bar_selected(self, event: NavigationBar.Selected) -> None:
        event.stop()
        self.show_view(self.VIEWS[event.index].NAME)

    @override
    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        match action, parameters:
            case "cancel_task", _:
                return self.client.is_busy
            case "apply_fix", (int(index),):
                return index < len(list_fixes(self.input_error))
            case "show_notes", _:
                return bool(self.notes)
        return True

    def get_active_view(self) -> View[InputsT, StateT, AnalysisT]:
        if self.active_view is None:
            raise InputError("There are no results yet.")
        return self.active_view

    def action_cycle_view(self, distance: int) -> None:
        names = self._view_names
        current = self.state.view if self.state.view in names else self.get_active_view().NAME
        self.show_view(names[(names.index(current) + distance) % len(names)])

    @async_action
    async def action_show_derivation(self) -> None:
        blocks = await self.get_active_view().get_derivation()

        def set_fractions(fractions: bool) -> None:
            self.update_state(fractions=fractions)

        if self.display and self.screen.is_active:
            self.app.push_screen(
                DocumentScreen("Why?", blocks, self.state.fractions, set_fractions)
            )

    def action_show_notes(self) -> None:
        self.app.push_screen(DocumentScreen("Notes", [BulletList(self.notes)]))

    def action_apply_fix(self, index: int) -> None:
        fix = list_fixes(self.input_error)[index]
        changes: dict[str, Any] = {fix.field: fix.value}
        if fix.tab == "chain" and self.model.name != "chain":
            inputs = replace(get_inputs_type("chain")(), source=self.model.source, **changes)
            self.post_message(OpenInTab("chain", inputs))
        else:
            self.update_inputs(**changes)

    @async_action
    async def action_copy_table(self) -> None:
        table = await self.get_active_view().get_table()
        cells = table.list_leading_values()
        self.app.copy_to_clipboard(write_clipboard_text(cells))
        row_count, column_count = len(cells) - 1, len(cells[0]) - 1
        is_whole = (row_count, column_count) == (table.row_count, table.column_count)
        extent = f"{row_count} rows and {column_count} columns"
        self.notify(f"Copied {extent}." if is_whole else f"Copied the first {extent}.")

    def action_toggle_format(self) -> None:
        self.update_state(fractions=not self.state.fractions)

    def action_toggle_zoom(self) -> None:
        self.update_state(zoom=not self.state.zoom)

    def action_undo(self) -> None:
        self.model.undo()

    def action_redo(self) -> None:
        self.model.redo()

    def action_reset(self) -> None:
        if self.inputs != self.model.opened_inputs:
            self.notify("Reset. Press u to get your changes back.")
        self.model.reset()

    def action_cancel_task(self) -> None:
        self.client.cancel()

    def action_retry(self) -> None:
        self.client.clear_errors()
        self.request_update()


type AnyTab = ModelTab[Any, Any, Any]

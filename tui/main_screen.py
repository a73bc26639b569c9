"""The main screen: the tab bar, the active tab, the tour's caption and the footer."""

import asyncio
from contextlib import suppress
from functools import partial
from typing import override

from textual import events, work
from textual.app import ComposeResult
from textual.message import Message
from textual.reactive import Reactive
from textual.screen import Screen
from textual.widget import Widget

from engine.analysis.base import Analysis
from engine.analysis.quantity import QuantityKey
from engine.analysis.registry import TAB_NAMES, TabName
from engine.document.blocks import Paragraph, Value
from engine.errors import InputError
from tui.bindings import Command, bind_key
from tui.services.activity import async_action, run_async_action
from tui.services.container import Services
from tui.state.tour import load_tour
from tui.tabs.component import OpenInTab
from tui.tabs.registry import TAB_TITLES, get_tab_type
from tui.tabs.tab import AnyTab
from tui.tabs.view import TALL_ROWS, WIDE_COLUMNS
from tui.widgets.containers import TransparentSwitcher
from tui.widgets.footer import KeyFooter
from tui.widgets.navigation import NavigationBar
from tui.widgets.render_cache import RenderCache
from tui.widgets.text import DocumentView
from tui.widgets.tour_caption import TourCaption
lazy from tui.actions.help import build_help
lazy from tui.actions.opening import open_input
lazy from tui.actions.saving import save_or_export
lazy from tui.actions.touring import jump_to_stop, open_tour, record_stop
lazy from tui.screens.document import DocumentScreen

MIN_COLUMNS, MIN_ROWS = 80, 24


class MainScreen(Screen[None], RenderCache, inherit_bindings=False):
    """Shows the workspace's active tab, which is mounted when it is first shown."""

    AUTO_FOCUS = ""
    ALLOW_IN_MAXIMIZED_VIEW = "#tab-bar, #size-warning, TourCaption, KeyFooter"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (WIDE_COLUMNS, "-wide")]
    VERTICAL_BREAKPOINTS = [(0, "-short"), (TALL_ROWS, "-tall")]

    BINDINGS = [
        bind_key("o", "open_input", "Open a file, an example or an earlier input"),
        bind_key("s,ctrl+s", "save", "Save or export"),
        bind_key("t", "toggle_tour", "Start or leave the tour"),
        bind_key("j", "jump_to_stop", "Tour: jump to a stop"),
        bind_key("T", "record_stop", "Record this view as a tour stop"),
        *(
            bind_key(str(index + 1), f"show_tab({index})", f"{title} tab")
            for index, title in enumerate(TAB_TITLES.values())
        ),
        bind_key("question_mark", "show_help", "Help", "? help"),
        bind_key("f1", "show_help", "Help"),
        bind_key("q", "app.quit", "Quit"),
    ]

    # Textual's own attribute repaints the whole screen whenever the focus moves.
    focused: Reactive[Widget | None] = Reactive(None, repaint=False)

    def __init__(self, services: Services) -> None:
        super().__init__()
        self._services, self._workspace, self._tour = services, services.workspace, services.tour
        self._tabs: dict[TabName, AnyTab] = {}
        self._switch_lock = asyncio.Lock()
        labels: dict[str, str] = {
            name: f"{index} {title}" for index, (name, title) in enumerate(TAB_TITLES.items(), 1)
        }
        self._tab_bar = NavigationBar(labels, self._workspace.active_tab, id="tab-bar")
        self._switcher = TransparentSwitcher()
        self._caption = TourCaption()
        self._footer = KeyFooter()
        self._size_warning = DocumentView(id="size-warning")

    @override
    def compose(self) -> ComposeResult:
        yield from (self._tab_bar, self._switcher, self._caption, self._footer, self._size_warning)

    async def on_mount(self) -> None:
        self._workspace.listeners.append(self._on_workspace_changed)
        # The first resize would set these classes later, and so restyle every widget.
        all_breakpoints = self.HORIZONTAL_BREAKPOINTS or [], self.VERTICAL_BREAKPOINTS or []
        for extent, breakpoints in zip(self.app.size, all_breakpoints, strict=True):
            name = max(point for point in breakpoints if point[0] <= extent)[1]
            self.add_class(name, update=False)
        await self.show_active_tab()

    def on_screen_resume(self, event: events.ScreenResume) -> None:
        """Keep the styles, which Textual also updates while a dialog covers this screen."""
        event.refresh_styles = False

    @property
    def active_tab(self) -> AnyTab:
        return self._tabs[self._workspace.active_tab]

    def _on_workspace_changed(self) -> None:
        if self._switcher.current != self._workspace.active_tab:
            run_async_action(self, self.show_active_tab)
        elif self._caption.display != self._tour.is_active:
            self._update_caption()

    async def show_active_tab(self) -> None:
        async with self._switch_lock:
            name = self._workspace.active_tab
            if name == self._switcher.current:
                return
            if name not in self._tabs:
                model, client = self._workspace.get_model(name), self._services.get_client(name)
                self._tabs[name] = get_tab_type(name)(model, client)
                await self._switcher.add_content(self._tabs[name], id=name)
            self._switcher.current = name
            self._tab_bar.show(name, TAB_NAMES)
            self._tabs[name].restore_focus()
            self._tabs[name].request_update()

    def on_model_tab_updated(self, event: Message) -> None:
        event.stop()
        if self._workspace.active_tab not in self._tabs:
            return
        tab, roles = self.active_tab, "warning"
        if progress := tab.client.progress:
            percentage = "" if progress.fraction is None else f" {progress.fraction:.0%}"
            title = f"{progress.description}…{percentage}"
        elif tab.input_error and tab.client.shown_inputs is not None:
            title = "showing the last valid input"
        else:
            source, roles = tab.model.source, "bold"
            title = source.title if source else tab.title
            if source and source.name in tab.model.documents.unsaved_names:
                title += " *"
        self._tab_bar.status.show(title, roles)
        self._footer.update_hints()
        if self._tour.is_active or self._caption.display:
            self._update_caption()

    @work(exclusive=True, group="caption", description="caption")
    async def _update_caption(self) -> None:
        tour = self._tour
        self._caption.display = tour.is_active
        if not tour.is_active:
            return
        stop, counter = tour.stops[tour.index], f"{tour.index + 1}/{len(tour.stops)}"
        roles = "muted" if tour.is_interrupted else "bold"
        if tour.shows_other_inputs:
            message = "Off the tour. PageUp restores this stop; PageDown goes on."
            self._caption.show_caption(counter, message, roles)
            return
        client, inputs = self._services.get_client(stop.tab), self._workspace.active_model.inputs
        values: dict[QuantityKey, Value] = {}
        if not client.is_instant(inputs) and client.is_busy:
            self._caption.show_caption(counter, stop.fill_caption(lambda _: "…"), roles)
        with suppress(InputError):
            for key in stop.list_caption_keys():
                values[key] = await client.compute(inputs, Analysis.evaluate_quantity, key)
        caption = stop.fill_caption(lambda key: values.get(key, "…"))
        self._caption.show_caption(counter, caption, roles)

    def on_resize(self) -> None:
        columns, rows = self.app.size
        self._size_warning.display = columns < MIN_COLUMNS or rows < MIN_ROWS
        message = (
            f"markov-tui needs {MIN_COLUMNS} by {MIN_ROWS}. This terminal is {columns} by {rows}."
        )
        self._size_warning.show([Paragraph(message)], roles="warning")
        # Textual drops the frame of a resize that arrives while updates are batched.
        self.refresh()
        for tab in self._tabs.values():
            tab.request_update()

    def on_navigation_bar_selected(self, event: NavigationBar.Selected) -> None:
        self.action_show_tab(event.index)

    def on_open_in_tab(self, event: OpenInTab) -> None:
        model = self._workspace.activate_tab(event.tab)
        model.open_inputs(event.inputs)
        model.update_view_state(view=event.view)

    def list_commands(self) -> list[Command]:
        """Return the commands that have no key."""
        tab = self.active_tab
        commands = [
            *(tab.active_view.list_commands() if tab.active_view else ()),
            *tab.list_commands(),
        ]
        if self._services.files.has_access:
            action = partial(open_tour, tab, self._services)
            commands.append(Command("Open a tour", partial(run_async_action, self, action)))
        return commands

    @override
    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "jump_to_stop" or self._tour.is_active

    def action_show_tab(self, index: int) -> None:
        self._workspace.activate_tab(TAB_NAMES[index])

    @async_action
    async def action_open_input(self) -> None:
        await open_input(self.active_tab, self._services)

    @async_action
    async def action_save(self) -> None:
        await self.save_active_tab()

    async def save_active_tab(self) -> None:
        await self.show_active_tab()
        await save_or_export(self.active_tab, self._services)

    def action_toggle_tour(self) -> None:
        if self._tour.is_active:
            self._tour.leave_tour()
            self.notify("Left the tour. In each tab, u goes back to what it held before.")
        elif self._tour.stops:
            self._tour.go_to_stop(self._tour.index)
        else:
            self._tour.start_tour(load_tour())

    @async_action
    async def action_jump_to_stop(self) -> None:
        await jump_to_stop(self.active_tab, self._services)

    @async_action
    async def action_record_stop(self) -> None:
        await record_stop(self.active_tab, self._services)

    def action_show_help(self) -> None:
        view = self.active_tab.active_view
        title = f"Help: {TAB_TITLES[self._workspace.active_tab]}" + (
            f", {view.TITLE}" if view else ""
        )
        self.app.push_screen(DocumentScreen(title, build_help(self, view, self.list_commands())))

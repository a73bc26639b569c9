"""The Textual app: global keys, status messages, autosave and the terminal's abilities."""

import asyncio
import traceback
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from importlib import import_module
from typing import Any, override

from rich.text import Text
from textual import events
from textual.actions import ActionParseResult
from textual.app import App, SystemCommand
from textual.dom import DOMNode
from textual.filter import LineFilter, NoColor
from textual.notifications import SeverityLevel
from textual.screen import Screen
from textual.timer import Timer

from assets import ASSET_DIRECTORY
from engine.analysis.registry import TAB_NAMES, get_analysis_type
from engine.errors import InputError
from tui.bindings import bind_key
from tui.input_queue import InputQueue
from tui.main_screen import MainScreen
from tui.palette import CommandProvider, Palette
from tui.services.activity import ErrorRaised, async_action
from tui.services.container import Services
from tui.tabs.registry import get_tab_type
from tui.tabs.text_tab import TextTab
from tui.terminal import ASCII_CLASS, AsciiFilter
from tui.themes import THEMES
from tui.widgets.footer import KeyFooter
lazy from tui.actions.opening import offer_recovery
lazy from tui.actions.quitting import confirm_quit

AUTOSAVE_DELAY_SECONDS = 1.0
_MESSAGE_ROLES = {"information": "success", "warning": "warning", "error": "error"}


class MarkovApp(App[None], inherit_bindings=False):
    """The app. With `idle_seconds`, it exits after that long without a key or a click."""

    TITLE = "markov-tui"
    CSS_PATH = ASSET_DIRECTORY / "app.tcss"
    COMMANDS = {CommandProvider}
    ALLOW_SELECT = False
    ESCAPE_TO_MINIMIZE = False

    BINDINGS = [
        bind_key("pagedown", "next_stop", "Tour: next stop", priority=True),
        bind_key("pageup", "previous_stop", "Tour: restore this stop, or go back", priority=True),
        bind_key("ctrl+p", "command_palette", "Palette: every command, by name", priority=True),
        bind_key("ctrl+q,ctrl+c", "quit", "Quit", priority=True),
    ]

    def __init__(
        self,
        services: Services,
        theme: str = "dark",
        is_ascii: bool = False,
        idle_seconds: float | None = None,
    ) -> None:
        super().__init__()
        self.services = services
        self.main_screen = MainScreen(services)
        self.input_queue = InputQueue(self, super().on_event)
        # Unexpected exceptions that the app has survived.
        self.internal_errors = deque[Exception](maxlen=10)
        self.animation_level = "none"
        self._idle_seconds = idle_seconds
        self._idle_timer: Timer | None = None
        self._autosave_timer: Timer | None = None
        self._has_reported_save_error = False
        self._ascii_filter, self._no_color_filter = AsciiFilter(), NoColor()
        for custom_theme in THEMES.values():
            self.register_theme(custom_theme)
        # Assigning the theme would parse the stylesheet a second time.
        self.set_reactive(App.theme, theme)
        self.stylesheet.set_variables(self.get_css_variables())
        self.set_class(is_ascii, ASCII_CLASS, update=False)

    @override
    def get_default_screen(self) -> Screen[None]:
        return self.main_screen

    @override
    def get_line_filters(self) -> Sequence[LineFilter]:
        # Textual's own filter for NO_COLOR draws in shades of grey, which are colours too.
        # Its filter for ANSI colours is not needed, since every theme has RGB colours.
        filters = [self._no_color_filter] if self.no_color else []
        return [*filters, self._ascii_filter] if self.has_class(ASCII_CLASS) else filters

    @override
    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        for name in THEMES:
            yield SystemCommand(f"Theme: {name}", "", partial(setattr, self, "theme", name))
        yield SystemCommand("ASCII drawing on or off", "", self._toggle_ascii)

    def _toggle_ascii(self) -> None:
        self.toggle_class(ASCII_CLASS)
        self.refresh_css(animate=False)
        self.services.workspace.active_model.notify_listeners()

    def on_mount(self) -> None:
        self._input_task = asyncio.create_task(self.input_queue.dispatch_events())
        self.services.workspace.listeners.append(self._schedule_autosave)
        self._schedule_autosave()
        self._restart_idle_timer()

    def on_ready(self) -> None:
        self._offer_recovery()
        if not self.is_headless:
            self.set_timer(0.2, self._preload_tabs)

    def on_unmount(self) -> None:
        self._input_task.cancel()
        self.services.close()

    @async_action
    async def _offer_recovery(self) -> None:
        if self.services.recovery and self.services.recovery.has_files:
            await offer_recovery(self, self.services)

    @async_action
    async def _preload_tabs(self, index: int = 0) -> None:
        """Import one tab at a time after the first frame, so that a first visit does not wait."""
        if not self.services.is_busy:
            get_analysis_type(TAB_NAMES[index])
            get_tab_type(TAB_NAMES[index])
            index += 1
        if index < len(TAB_NAMES):
            self.set_timer(0.05, partial(self._preload_tabs, index))
        else:
            self.set_timer(0.05, partial(import_module, "plotext"))

    def _schedule_autosave(self) -> None:
        if self._autosave_timer is None:
            self._autosave_timer = self.set_timer(AUTOSAVE_DELAY_SECONDS, self._autosave)

    def _autosave(self) -> None:
        self._autosave_timer = None
        try:
            self.services.save_state(only_inputs=True)
        except InputError as error:
            if not self._has_reported_save_error:
                self.notify(f"Nothing can be kept for the next start: {error}", severity="error")
            self._has_reported_save_error = True

    def _restart_idle_timer(self) -> None:
        if self._idle_timer:
            self._idle_timer.stop()
        if self._idle_seconds:
            log_out = partial(self.exit, message="Logged out after a time with no key pressed.")
            self._idle_timer = self.set_timer(self._idle_seconds, log_out)

    @override
    async def on_event(self, event: events.Event) -> None:
        is_input = isinstance(event, events.Key | events.Paste | events.MouseDown)
        if is_input and not event.is_forwarded:
            self._restart_idle_timer()
            self.notify("")
            if isinstance(event, events.Key | events.Paste):
                self.input_queue.put_event(event)
                return
        if not isinstance(event, events.Paste):
            await super().on_event(event)

    @override
    async def run_action(
        self,
        action: str | ActionParseResult,
        default_namespace: DOMNode | None = None,
        namespaces: Mapping[str, DOMNode] | None = None,
    ) -> bool:
        try:
            return await super().run_action(action, default_namespace, namespaces)
        except Exception as error:
            self.post_message(ErrorRaised(error))
            return True

    def on_error_raised(self, event: ErrorRaised) -> None:
        message = str(event.error)
        if not isinstance(event.error, InputError):
            self.internal_errors.append(event.error)
            message = f"Internal error ({type(event.error).__name__}). Press u to undo."
        self.notify(message, severity="error")

    @override
    def notify(self, message: str, *, severity: SeverityLevel = "information", **_: Any) -> None:
        """Show `message` in the footer until the next key. A toast would cover the results."""
        for screen in self.screen_stack:
            for footer in screen.query_children(KeyFooter):
                footer.show_message(message, _MESSAGE_ROLES[severity])

    @override
    def _fatal_error(self) -> None:
        """Print a plain traceback. Textual's shows local variables, which may hold users' text."""
        self._exit_renderables.append(Text(traceback.format_exc()))
        self._close_messages_no_wait()

    @override
    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action in ("next_stop", "previous_stop"):
            return self.services.tour.is_active
        return action != "command_palette" or self.screen is self.main_screen

    def _close_overlays(self) -> bool:
        """Close any dialog and the editor. Return whether one was open."""
        tab, was_open = self.main_screen.active_tab, len(self.screen_stack) > 1
        while len(self.screen_stack) > 1:
            self.screen.dismiss()
        if isinstance(tab, TextTab) and tab.is_editing:
            tab.action_close_editor()
            return True
        return was_open

    @override
    def action_command_palette(self) -> None:
        self.push_screen(Palette())

    def action_next_stop(self) -> None:
        tour = self.services.tour
        if tour.index + 1 == len(tour.stops):
            self.notify("That was the last stop. Press t to leave the tour.")
        else:
            self._close_overlays()
            tour.go_to_stop(tour.index + 1)

    def action_previous_stop(self) -> None:
        tour = self.services.tour
        restores_stop = self._close_overlays() or tour.is_interrupted
        tour.go_to_stop(tour.index if restores_stop else tour.index - 1)

    @override
    async def action_quit(self) -> None:
        self._close_overlays()
        self._confirm_quit()

    @async_action
    async def _confirm_quit(self) -> None:
        await confirm_quit(self, self.services, self.main_screen.save_active_tab)

"""The bars that list the tabs and a tab's views."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import override

from rich.cells import cell_len
from textual import events, on
from textual.app import ComposeResult
from textual.content import Content
from textual.message import Message
from textual.widgets import Tab, Tabs

from tui.terminal import format_text, get_display_mode
from tui.widgets.containers import TransparentContainer
from tui.widgets.render_cache import RenderCache
from tui.widgets.text import StatusLabel


class _CachedTab(Tab, RenderCache):
    """A tab that is not rendered again when the status beside it changes."""


class _ClickOnlyTabs(Tabs, TransparentContainer, can_focus=False):
    """Tabs that report only clicks, since the model decides which one is active."""

    def __init__(self, tabs: Collection[Tab], active_id: str | None) -> None:
        super().__init__(active=active_id)
        self._row = TransparentContainer(*tabs, id="tabs-list")

    @override
    def compose(self) -> ComposeResult:
        """Leave out the underline and the scrolling containers, which one line has no use for."""
        yield self._row

    @override
    def watch_active(self, previously_active: str, active: str) -> None:
        for tab in self.query(Tab):
            tab.set_class(tab.id == active, "-active")

    @on(events.Resize)
    @on(events.Show)
    @on(Tab.Relabelled)
    def _skip_underline_update(self, event: Message) -> None:
        event.prevent_default()

    def on_tab_clicked(self, event: Tab.Clicked) -> None:
        self.post_message(NavigationBar.Selected(list(self.query(Tab)).index(event.tab)))


class NavigationBar(TransparentContainer):
    """A row of tabs, with a status text to their right."""

    @dataclass
    class Selected(Message):
        """The user clicked the tab at `index`."""

        index: int

    def __init__(self, labels: Mapping[str, str], active_name: str, id: str | None = None) -> None:
        super().__init__(id=id)
        self.status = StatusLabel()
        self._labels = labels
        self._tabs = {
            name: _CachedTab(name, id=f"tab-{index}") for index, name in enumerate(labels)
        }
        self._bar = _ClickOnlyTabs(self._tabs.values(), self._tabs[active_name].id)
        self._shown: object = None

    @override
    def compose(self) -> ComposeResult:
        self._show_labels(self._labels)
        yield self._bar
        yield self.status

    def show(self, active_name: str, visible_names: Collection[str]) -> None:
        self._show_labels(visible_names)
        if (tab_id := self._tabs[active_name].id) and tab_id != self._bar.active:
            self._bar.active = tab_id

    def hide_tabs(self) -> None:
        self._show_labels(())
        self.status.show("")

    def _show_labels(self, names: Collection[str]) -> None:
        if (shown := (tuple(names), get_display_mode(self))) != self._shown:
            self._shown = shown
            labels = {name: format_text(self, self._labels[name]) for name in names}
            for name, tab in self._tabs.items():
                tab.display = name in labels
                tab.label = Content(labels.get(name, ""))
            self._bar.styles.width = sum(cell_len(label) + 2 for label in labels.values())

"""Dialogs that offer a list of options."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, override

from rich.cells import cell_len, set_cell_size
from textual import events
from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Input, OptionList
from textual.widgets.option_list import Option

from engine.document.blocks import Inline
from tui.bindings import bind_key, bind_pair
from tui.drawing.canvas import truncate_text
from tui.screens.dialog import Dialog, TextField
from tui.terminal import format_text

MAX_LABEL_WIDTH = 44
MAX_ITEMS = 200


class Item[T](NamedTuple):
    """An option. `shortcut` is a key that picks it, and `group` a heading above it.

    Picking an item with a `completion`, such as a directory, puts that in the search field.
    """

    label: str
    value: T
    detail: Inline = ""
    shortcut: str = ""
    group: str = ""
    completion: str = ""


def filter_items[T](items: Sequence[Item[T]], query: str) -> list[Item[T]]:
    """Return the items that contain each word of `query`, with matching labels first."""
    words = query.casefold().split()

    def contains_words(text: str) -> bool:
        return all(word in text.casefold() for word in words)

    matches = [item for item in items if contains_words(f"{item.label} {item.detail} {item.group}")]
    return sorted(
        matches,
        key=lambda item: (
            item.label.casefold() != query.casefold(),
            not contains_words(item.label),
        ),
    )[:MAX_ITEMS]


class ChoiceDialog[T](Dialog[T]):
    """Submits the value of the item that the user picks."""

    BINDINGS = [
        *bind_pair("up down", "move_highlight", "Previous or next option", "↑↓ select"),
        *bind_pair("pageup pagedown", "move_highlight", "Previous or next page", stride=10),
        bind_key("enter", "pick", "Pick the selected option", "Enter pick", priority=True),
    ]

    def __init__(
        self, title: Inline, items: Sequence[Item[T]], description: Inline = "", selected: int = 0
    ) -> None:
        super().__init__(title, description)
        self._items, self._selected_index = items, selected
        self._option_indices: list[int] = []
        self._option_list = OptionList(compact=True, markup=False)
        self._option_list.can_focus = False

    @override
    def compose_body(self) -> ComposeResult:
        yield self._option_list

    def on_mount(self) -> None:
        self._show_items(self._items, self._selected_index)

    def _show_items(self, items: Sequence[Item[T]], selected_index: int = 0) -> None:
        labels = [format_text(self, f"{item.shortcut}  {item.label}".strip()) for item in items]
        has_details = any(item.detail for item in items)
        width = min(max(map(cell_len, labels), default=0), MAX_LABEL_WIDTH if has_details else 70)
        options: list[Option] = []
        self._items, self._option_indices, group = items, [], ""
        for item, label in zip(items, labels, strict=True):
            if item.group and item.group != group:
                options.append(Option(Content(group := item.group), disabled=True))
            self._option_indices.append(len(options))
            text = f" {set_cell_size(truncate_text(label, width), width)}  "
            options.append(Option(Content(text + format_text(self, item.detail))))
        self._option_list.set_options(options or [Option("Nothing matches.", disabled=True)])
        self._selected_index = selected_index
        self.action_move_highlight(0)

    def action_move_highlight(self, distance: int) -> None:
        if self._items:
            index = max(0, min(self._selected_index + distance, len(self._items) - 1))
            self._selected_index = index
            self._option_list.highlighted = self._option_indices[index]
            if index == 0:
                self._option_list.scroll_home(animate=False)

    def action_pick(self) -> None:
        if self._items:
            self._pick_item(self._items[self._selected_index])

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if event.option_index in self._option_indices:
            self._pick_item(self._items[self._option_indices.index(event.option_index)])

    def on_key(self, event: events.Key) -> None:
        for item in self._items:
            if item.shortcut and item.shortcut == event.character:
                event.stop()
                self._pick_item(item)

    def _pick_item(self, item: Item[T]) -> None:
        self.submit_value(item.value)


class SearchDialog[T](ChoiceDialog[T]):
    """A ChoiceDialog with a field. `search` returns the items for the text in it."""

    def __init__(
        self,
        title: Inline,
        search: Callable[[str], Sequence[Item[T]]],
        description: Inline = "",
        selected: int = 0,
    ) -> None:
        super().__init__(title, search(""), description, selected)
        self._search, self._query = search, ""

    @override
    def compose_body(self) -> ComposeResult:
        yield TextField()
        yield from super().compose_body()

    def on_input_changed(self, event: Input.Changed) -> None:
        if (query := event.input.value) != self._query:
            self._query = query
            self._show_items(self._search(query))

    @override
    def _pick_item(self, item: Item[T]) -> None:
        if item.completion:
            field = self.query_one(TextField)
            field.value = item.completion
            field.action_end()
        else:
            super()._pick_item(item)

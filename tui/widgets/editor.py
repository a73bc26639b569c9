"""The text editor that sits under a tab's live results."""

import re
from typing import override

from rich.text import Text
from textual import events
from textual.widgets import TextArea

from engine.document.typesetting import replace_control_characters
from engine.errors import InputError
from tui.bindings import bind_key
from tui.themes import get_role_style

MAX_EDITOR_LENGTH = 200_000
_CELL = re.compile(r'"[^"]*"|[^\s,;|]+(?:,\d+(?=[\s;|]|$))?')


def _sanitize_text(text: str) -> str:
    """Keep line breaks and tabs. Other control characters would reach the terminal."""
    lines = re.sub(r"\r\n?", "\n", text)
    return re.sub(r"[^\n\t]+", lambda match: replace_control_characters(match[0]), lines)


class Editor(TextArea):
    """A TextArea that marks the cell named by an error."""

    BINDINGS = [
        bind_key("ctrl+a", "select_all", "Select all"),
        bind_key("tab", "insert_tab", "Insert a tab"),
        bind_key("ctrl+s", "screen.save", "Save or export", "Ctrl+S save"),
    ]

    _error_location: tuple[int, int | None] | None = None

    def __init__(self) -> None:
        super().__init__(soft_wrap=False, show_line_numbers=True, compact=True, classes="pane")
        # A blinking cursor would keep an idle app writing to the terminal.
        self.cursor_blink = False
        self.match_cursor_bracket = False

    def open_text(self, text: str) -> None:
        if len(text) > MAX_EDITOR_LENGTH:
            raise InputError(
                f"The editor takes up to {MAX_EDITOR_LENGTH:,} characters; got {len(text):,}. "
                "Edit the file instead."
            )
        with self.prevent(TextArea.Changed):
            self.load_text(_sanitize_text(text))
        self.move_cursor(self.document.end)
        self.call_after_refresh(self.scroll_cursor_visible)

    def mark_error(self, error: InputError | None) -> None:
        location = (error.line - 1, error.column) if error and error.line else None
        if location != self._error_location:
            self._error_location = location
            self.notify_style_update()
            self.refresh()

    @override
    def get_line(self, line_index: int) -> Text:
        line = super().get_line(line_index)
        if self._error_location and self._error_location[0] == line_index:
            column = self._error_location[1]
            cell = _CELL.search(line.plain, column - 1) if column else None
            start, end = cell.span() if cell else (0, len(line))
            line.stylize(get_role_style(self.app.theme, "error highlight"), start, end)
        return line

    def action_insert_tab(self) -> None:
        self.insert("\t")

    def on_paste(self, event: events.Paste) -> None:
        """Clean the text before TextArea's own handler inserts it."""
        event.stop()
        event.text = _sanitize_text(event.text)
        if len(self.text) + len(event.text) > MAX_EDITOR_LENGTH:
            event.prevent_default()
            message = f"The editor takes up to {MAX_EDITOR_LENGTH:,} characters. Use a file."
            self.notify(message, severity="error")

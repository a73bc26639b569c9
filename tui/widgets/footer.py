"""The footer: the keys that apply now, or a status message."""

from collections.abc import Mapping, Sequence
from typing import override

from rich.cells import cell_len
from textual import events
from textual.binding import ActiveBinding

from engine.document.blocks import Paragraph
from engine.document.spans import join_spans
from engine.document.text import render_lines
from tui.drawing.canvas import Canvas
from tui.terminal import SCREEN_FORMAT, format_text, get_display_mode
from tui.widgets.text import TextWidget

MAX_MESSAGE_LINES = 4
# These teach the app, so they come last and are kept when the footer is full.
_PINNED_KEYS = ("Esc", "w", "v", "?")


class KeyFooter(TextWidget):
    """Shows the screen's active bindings in one widget, which is quicker than Textual's Footer."""

    DEFAULT_CSS = """
    KeyFooter { dock: bottom; height: 1; background: $surface; }
    """

    _hints: Mapping[tuple[str, str], ActiveBinding] = frozendict()
    _message_lines: Sequence[str] = ()
    _message_roles = ""
    _click_targets: tuple[tuple[range, ActiveBinding], ...] = ()

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.update_hints())

    def update_hints(self) -> None:
        if not self.is_attached:
            return
        hints = {
            (active.binding.key_display or "", active.binding.description): active
            for active in self.screen.active_bindings.values()
            if active.binding.show and active.binding.key_display and active.enabled
        }
        is_changed, self._hints = list(hints) != list(self._hints), hints
        if is_changed:
            self.repaint()

    def show_message(self, message: str, roles: str = "") -> None:
        """Show `message` instead of the keys. An empty one shows the keys again."""
        if message or self._message_lines:
            is_ascii, width = get_display_mode(self).is_ascii, self.app.size.width - 2
            lines = render_lines([Paragraph(message)], SCREEN_FORMAT, width, is_ascii=is_ascii)
            texts = list(map(join_spans, lines))
            self._message_lines = texts[:MAX_MESSAGE_LINES] if message else []
            self._message_roles = roles
            self.styles.height = max(1, len(self._message_lines))
            self.repaint()

    def on_click(self, event: events.Click) -> None:
        for columns, active in self._click_targets:
            if event.x in columns:
                self.app.simulate_key(active.binding.key)

    @override
    def paint(self, canvas: Canvas) -> None:
        self._click_targets = ()
        for y, line in enumerate(self._message_lines):
            self.write_text(canvas, 1, y, line, self._message_roles)
        if self._message_lines:
            return
        pinned = [hint for key in _PINNED_KEYS for hint in self._hints if hint[0] == key]
        others = [hint for hint in self._hints if hint not in pinned]
        while others and sum(cell_len("".join(hint)) + 3 for hint in others + pinned) > (
            canvas.size.width + 1
        ):
            others.pop()
        x = 1
        for keys, label in others + pinned:
            spans = (keys, "heading"), (f" {format_text(self, label)}  ", "")
            start, x = x, self.write_spans(canvas, x, 0, spans)
            self._click_targets += ((range(start, x), self._hints[keys, label]),)

"""Widgets that show styled text. Nothing in them is parsed as markup."""

from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from typing import override

from rich.cells import cell_len
from rich.style import Style
from textual.content import Content
from textual.widget import Widget

from engine.document.blocks import Block, Inline
from engine.document.text import render_lines
from engine.numbers import NumberFormat
from tui.drawing.canvas import Canvas, truncate_text
from tui.terminal import SCREEN_FORMAT, format_text, get_display_mode
from tui.themes import get_role_style
from tui.widgets.canvas import CanvasWidget

# A Content keeps its markup once that is computed.
_create_title = lru_cache(maxsize=256)(Content)


def set_title(widget: Widget, title: Inline, subtitle: Inline = "") -> None:
    """Set the texts on a pane's top and bottom borders."""
    top, bottom = (_create_title(format_text(widget, text)) for text in (title, subtitle))
    if (widget.border_title or "") != top.markup:
        widget.border_title = top
    if (widget.border_subtitle or "") != bottom.markup:
        widget.border_subtitle = bottom


class TextWidget(CanvasWidget):
    """A widget that writes text in the theme's roles; see `tui.themes.get_role_styles`."""

    @cached_property
    def _role_styles(self) -> dict[str, Style]:
        return {}

    @override
    def notify_style_update(self) -> None:
        self._role_styles.clear()
        super().notify_style_update()

    def write_text(self, canvas: Canvas, x: int, y: int, text: str, roles: str = "") -> int:
        """Write `text`, and return the column after it."""
        if (style := self._role_styles.get(roles)) is None:
            style = canvas.base_style + get_role_style(self.app.theme, roles)
            self._role_styles[roles] = style
        canvas.write(x, y, text, style)
        return x + cell_len(text)

    def write_spans(
        self, canvas: Canvas, x: int, y: int, spans: Iterable[tuple[str, str]], roles: str = ""
    ) -> int:
        for text, role in spans:
            x = self.write_text(canvas, x, y, text, f"{roles} {role}")
        return x


class StatusLabel(TextWidget):
    """One line of text, aligned to the right."""

    DEFAULT_CSS = "StatusLabel { height: 1; }"

    _content: tuple[str, str] = ("", "")

    def show(self, text: Inline, roles: str = "") -> None:
        if (content := (format_text(self, text), roles)) != self._content:
            self._content = content
            self.repaint()

    @override
    def paint(self, canvas: Canvas) -> None:
        text = truncate_text(self._content[0], canvas.size.width - 2)
        self.write_text(canvas, canvas.size.width - cell_len(text) - 1, 0, text, self._content[1])


class DocumentView(TextWidget):
    """Paragraphs, equations and tables. Where they do not fit, each is shortened to one line."""

    _blocks: Sequence[Block] = ()
    _number_format = SCREEN_FORMAT
    _roles = ""

    def show(
        self, blocks: Iterable[Block], number_format: NumberFormat = SCREEN_FORMAT, roles: str = ""
    ) -> None:
        content = list(blocks), number_format, roles
        if not self._is_showing(*content):
            self._blocks, self._number_format, self._roles = content
            self.repaint()

    def _is_showing(self, blocks: Sequence[Block], number_format: NumberFormat, roles: str) -> bool:
        """Compare blocks by identity, since they may hold arrays. Computed ones are cached."""
        has_same_style = (number_format, roles) == (self._number_format, self._roles)
        return has_same_style and list(map(id, blocks)) == list(map(id, self._blocks))

    def render_blocks(
        self, width: int, *, is_compact: bool = False
    ) -> Sequence[Sequence[tuple[str, str]]]:
        is_ascii = get_display_mode(self).is_ascii
        return render_lines(
            self._blocks, self._number_format, width, is_compact=is_compact, is_ascii=is_ascii
        )

    def fit_lines(self, width: int, height: int) -> Sequence[Sequence[tuple[str, str]]]:
        can_wrap = height > len(self._blocks)
        lines = self.render_blocks(width, is_compact=not can_wrap)
        if len(lines) > height:
            lines = [line for line in lines if line]
        if can_wrap and len(lines) > height and len(self._blocks) > 1:
            lines = self.render_blocks(width, is_compact=True)
        return lines[:height]

    @override
    def paint(self, canvas: Canvas) -> None:
        for y, line in enumerate(self.fit_lines(*canvas.size)):
            self.write_spans(canvas, 0, y, line, self._roles)


class MessageBar(DocumentView):
    """Text that takes only the lines that it needs, and none while it is empty."""

    DEFAULT_CSS = "MessageBar { display: none; height: 1; padding: 0 1; }"

    def show_message(self, blocks: Iterable[Block], roles: str, max_height: int) -> None:
        self.show(blocks, roles=roles)
        if self.display != bool(self._blocks):
            self.display = bool(self._blocks)
        if self._blocks:
            line_count = len(self.render_blocks(self.app.size.width - self.styles.gutter.width))
            self.styles.height = min(line_count, max_height)


class Explanation(DocumentView):
    """The sentence and the equation for the selected value, and how the value last changed."""

    SCOPED_CSS = False
    DEFAULT_CSS = """
    Explanation { height: 2; padding: 0 1; }
    .-tall Explanation { height: 4; }
    """

    _change_text = ""

    def show_with_change(
        self, blocks: Sequence[Block], number_format: NumberFormat, change_text: str
    ) -> None:
        previous_text, self._change_text = self._change_text, change_text
        if not self._is_showing(blocks, number_format, ""):
            self.show(blocks, number_format)
        elif change_text != previous_text:
            self.repaint()

    @override
    def paint(self, canvas: Canvas) -> None:
        width = canvas.size.width
        change = self._change_text if cell_len(self._change_text) < width // 2 else ""
        if not change:
            super().paint(canvas)
            return
        lines, free_width = [*self.fit_lines(*canvas.size)] or [()], width - cell_len(change) - 2
        widths = [sum(cell_len(text) for text, _ in line) for line in lines]
        # The change goes beside the last line that leaves room for it, or else shortens the last.
        free_rows = [y for y, line_width in enumerate(widths) if line_width <= free_width]
        if not free_rows:
            lines[-1] = self.render_blocks(free_width, is_compact=True)[-1]
        for y, line in enumerate(lines):
            self.write_spans(canvas, 0, y, line)
        row = max(free_rows, default=len(lines) - 1)
        self.write_text(canvas, free_width + 2, row, change, "warning bold")

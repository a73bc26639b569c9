"""A scrolling document: a derivation, the help or the notes."""

from collections.abc import Callable, Sequence
from copy import replace
from typing import override

from rich.segment import Segment
from textual.app import ComposeResult
from textual.geometry import Size
from textual.screen import ModalScreen
from textual.scroll_view import ScrollView
from textual.strip import Strip

from engine.document.blocks import Block, Inline
from engine.document.text import Line, render_lines
from engine.numbers import NumberFormat
from tui.bindings import bind_key, bind_pair
from tui.terminal import get_display_mode
from tui.themes import get_role_style
from tui.widgets.footer import KeyFooter
from tui.widgets.text import set_title

DERIVATION_FORMAT = NumberFormat(digits=7, max_length=24)


class DocumentScroll(ScrollView, can_focus=True):
    """Blocks of any length, wrapped to the width of the widget."""

    BINDINGS = [*bind_pair("up down", "scroll_lines", "Scroll", "↑↓ scroll")]

    def __init__(self, blocks: Sequence[Block], number_format: NumberFormat) -> None:
        super().__init__(classes="pane")
        self._blocks, self.number_format = blocks, number_format
        self._lines: list[Line] = []

    def action_scroll_lines(self, distance: int) -> None:
        self.scroll_relative(y=distance, animate=False, immediate=True)

    def update_lines(self) -> None:
        # The border, the padding and the scroll bar take five columns.
        width = max(20, min(self.app.size.width, 124) - 5)
        is_ascii = get_display_mode(self).is_ascii
        self._lines = render_lines(self._blocks, self.number_format, width, is_ascii=is_ascii)
        self.virtual_size = Size(0, len(self._lines))
        self.styles.height = len(self._lines) + 2
        self.refresh()

    @override
    def render_line(self, y: int) -> Strip:
        index, base_style = y + self.scroll_offset.y, self.rich_style
        segments = [
            Segment(text, base_style + get_role_style(self.app.theme, role))
            for text, role in (self._lines[index] if index < len(self._lines) else ())
        ]
        return Strip(segments).adjust_cell_length(self.size.width, base_style)


class DocumentScreen(ModalScreen[None]):
    """Shows blocks until it is closed. `f` switches the number format and calls `on_toggle`."""

    BINDINGS = [
        bind_key("escape,enter,q,w,question_mark", "dismiss", "Close", "Esc close"),
        bind_key("f", "toggle_format", "Fractions or decimals", "f format"),
    ]

    def __init__(
        self,
        title: Inline,
        blocks: Sequence[Block],
        fractions: bool = True,
        on_toggle: Callable[[bool], object] = lambda fractions: None,
    ) -> None:
        super().__init__()
        self._title, self._on_toggle = title, on_toggle
        self._scroll = DocumentScroll(blocks, replace(DERIVATION_FORMAT, fractions=fractions))

    @override
    def compose(self) -> ComposeResult:
        set_title(self._scroll, self._title)
        self._scroll.update_lines()
        yield self._scroll
        yield KeyFooter()

    def on_resize(self) -> None:
        self._scroll.update_lines()

    def action_toggle_format(self) -> None:
        fractions = not self._scroll.number_format.fractions
        self._scroll.number_format = replace(DERIVATION_FORMAT, fractions=fractions)
        self._scroll.update_lines()
        self._on_toggle(fractions)

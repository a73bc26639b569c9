"""What the terminal can display."""

import sys
from functools import lru_cache
from string.templatelib import Template
from typing import NamedTuple

from rich.segment import Segment
from textual.color import Color
from textual.dom import DOMNode
from textual.filter import LineFilter

from engine.document.inline import Inline
from engine.document.text import format_inline
from engine.numbers import NumberFormat
from tui.glyphs import replace_glyphs

# The app has this CSS class while it draws in ASCII.
ASCII_CLASS = "-ascii"
SCREEN_FORMAT = NumberFormat(digits=4, max_length=11)
_format_with_cache = lru_cache(maxsize=1024)(format_inline)


class DisplayMode(NamedTuple):
    """Whether drawings must use only ASCII, and whether they may rely on colour."""

    is_ascii: bool
    has_color: bool


def get_display_mode(node: DOMNode) -> DisplayMode:
    return DisplayMode(node.app.has_class(ASCII_CLASS), not node.app.no_color)


def format_text(node: DOMNode, value: Inline, number_format: NumberFormat = SCREEN_FORMAT) -> str:
    """Format `value` as one line for the terminal, without control characters."""
    format_value = _format_with_cache if isinstance(value, str | Template) else format_inline
    return format_value(value, number_format, is_ascii=node.app.has_class(ASCII_CLASS))


class AsciiFilter(LineFilter):
    """Replaces drawing glyphs cell for cell. What the terminal cannot encode becomes `?`."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        encoding = sys.__stderr__.encoding if sys.__stderr__ else "ascii"
        return [
            Segment(
                replace_glyphs(text).encode(encoding, "replace").decode(encoding), style, control
            )
            for text, style, control in segments
        ]

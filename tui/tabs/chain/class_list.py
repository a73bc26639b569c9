"""The pane that lists the communicating classes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, override

from rich.cells import cell_len
from textual import events
from textual.geometry import Region, Size, clamp
from textual.message import Message

from engine.analysis.chain.overview import ClassListing
from tui.bindings import bind_pair
from tui.drawing.canvas import Canvas, truncate_text
from tui.terminal import format_text
from tui.themes import get_series_role
from tui.widgets.text import TextWidget, set_title

# The gap between the columns of a list that is too tall for its pane.
_COLUMN_GAP = 4


class _Word(NamedTuple):
    x: int
    y: int
    text: str
    roles: str
    state: int | None = None


class ClassList(TextWidget, can_focus=True):
    """The states of each class in its colour, and on the right what kind of class it is."""

    DEFAULT_CSS = "ClassList { padding: 0 1; }"
    BINDINGS = [
        *bind_pair("up down", "move_class", "Previous or next class", "↑↓ class"),
        *bind_pair("left right", "move_member", "Previous or next state of the class", "←→ state"),
    ]

    @dataclass
    class Moved(Message):
        """The user moved from `state` by a number of classes, or of states in its class."""

        state: int
        class_distance: int = 0
        member_distance: int = 0

    _listings: Sequence[ClassListing] = ()
    _selected_state = 0
    _click_targets: tuple[tuple[Region, int], ...] = ()

    def on_mount(self) -> None:
        set_title(self, "Classes")

    def show(self, listings: Sequence[ClassListing], selected_state: int) -> None:
        if (listings, selected_state) != (self._listings, self._selected_state):
            self._listings, self._selected_state = listings, selected_state
            self.repaint()

    def measure_content(self, max_width: int) -> Size:
        """Return the size that shows every listed class, in at most `max_width` columns."""
        widths = (
            sum(cell_len(name) + 1 for name in listing.names.values())
            + len(_describe_class(listing))
            + 1
            for listing in self._listings
        )
        width = min(max(widths, default=0), max_width)
        return Size(width, max((word.y for word in self._wrap_words(width)), default=0) + 1)

    def _wrap_words(self, width: int) -> Iterator[_Word]:
        y = 0
        for listing in self._listings:
            x, role = 0, get_series_role(listing.class_index)
            for state, name in listing.names.items():
                text = truncate_text(format_text(self, name), width)
                if x and x + cell_len(text) > width:
                    x, y = 0, y + 1
                yield _Word(x, y, text, f"{role} bold", state)
                x += cell_len(text) + 1
            kind = _describe_class(listing)
            y += x + len(kind) >= width
            yield _Word(max(0, width - len(kind)), y, kind, "muted")
            y += 1

    @override
    def paint(self, canvas: Canvas) -> None:
        width, height = canvas.size
        content_width, line_count = self.measure_content(width - 1)
        words, pitch = list(self._wrap_words(content_width)), content_width + _COLUMN_GAP
        if height < line_count <= height * ((width + _COLUMN_GAP) // pitch):
            words = [w._replace(x=w.x + w.y // height * pitch, y=w.y % height) for w in words]
            line_count = height
        selected_y = next((word.y for word in words if word.state == self._selected_state), 0)
        top = clamp(selected_y - (height - 1) // 2, 0, max(0, line_count - height))
        self._click_targets = ()
        for x, y, text, roles, state in words:
            is_selected = state == self._selected_state and self.has_focus
            self.write_text(canvas, x, y - top, text, f"{roles} cursor" if is_selected else roles)
            if state is not None:
                self._click_targets += ((Region(x, y - top, cell_len(text), 1), state),)
        if top:
            self.write_text(canvas, width - 1, 0, "▲", "primary")
        if top + height < line_count:
            self.write_text(canvas, width - 1, height - 1, "▼", "primary")

    def action_move_class(self, distance: int) -> None:
        self.post_message(self.Moved(self._selected_state, class_distance=distance))

    def action_move_member(self, distance: int) -> None:
        self.post_message(self.Moved(self._selected_state, member_distance=distance))

    def on_click(self, event: events.Click) -> None:
        if offset := event.get_content_offset(self):
            for region, state in self._click_targets:
                if region.contains_point(offset):
                    self.post_message(self.Moved(state))


def _describe_class(listing: ClassListing) -> str:
    is_whole = len(listing.names) == listing.size
    return listing.kind if is_whole else f"… {listing.size:,} states, {listing.kind}"

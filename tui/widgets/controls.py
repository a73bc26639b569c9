"""A list of sliders and choices."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import batched
from typing import Any, override

from rich.cells import cell_len
from textual import events
from textual.geometry import Region, clamp
from textual.message import Message

from tui.bindings import bind_key, bind_pair
from tui.drawing.canvas import Canvas, truncate_text
from tui.state.controls import Choice, Control, Slider
from tui.terminal import format_text
from tui.widgets.text import TextWidget

MIN_COLUMN_WIDTH = 25
MAX_TRACK_WIDTH = 48
MIN_VALUE_WIDTH = 6
MAX_VALUE_WIDTH = 10


class ControlPanel(TextWidget, can_focus=True):
    """One control on each line. If the panel is too short, they form columns, and then scroll."""

    BINDINGS = [
        *bind_pair("left right", "step_value", "Lower or raise the value", "←→ adjust"),
        *bind_pair("shift+left shift+right", "step_value", "Adjust by ten steps", stride=10),
        *bind_pair("up down", "select_control", "Previous or next control", "↑↓ control"),
        bind_key("enter", "request_edit", "Type the selected control's value", "Enter type"),
    ]

    @dataclass
    class Changed(Message):
        """The user gave the control with this `key` a new value."""

        key: str
        value: Any

    @dataclass
    class Selected(Message):
        """The user selected another control."""

        index: int

    @dataclass
    class EditRequested(Message):
        """The user asked to type a value."""

        slider: Slider

    controls: Sequence[Control] = ()
    selected_index = 0
    _first_index = 0
    # The index, the region and the track's columns of each visible control.
    _placements: tuple[tuple[int, Region, range], ...] = ()
    _dragged: tuple[Slider, range] | None = None

    def show(self, controls: Sequence[Control], selected_index: int = 0) -> None:
        selected_index = max(0, min(selected_index, len(controls) - 1))
        if (controls, selected_index) != (self.controls, self.selected_index):
            self.controls, self.selected_index = controls, selected_index
            self.repaint()

    @property
    def selected_control(self) -> Control | None:
        return self.controls[self.selected_index] if self.controls else None

    def action_step_value(self, step_count: int) -> None:
        if control := self.selected_control:
            self.post_message(self.Changed(control.key, control.step_value(step_count)))

    def action_select_control(self, distance: int) -> None:
        if self.controls:
            self.post_message(self.Selected((self.selected_index + distance) % len(self.controls)))

    def action_request_edit(self) -> None:
        if isinstance(control := self.selected_control, Slider):
            self.post_message(self.EditRequested(control))
        else:
            self.action_step_value(1)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        offset = event.get_content_offset(self)
        for index, region, track in self._placements:
            if offset is None or not region.contains_point(offset):
                continue
            self.post_message(self.Selected(index))
            control = self.controls[index]
            if isinstance(control, Choice) and offset.x >= track.start:
                self.post_message(self.Changed(control.key, control.step_value(1)))
            elif isinstance(control, Slider) and offset.x in track:
                self._dragged = control, track
                self.capture_mouse()
                self.on_mouse_move(event)

    def on_mouse_move(self, event: events.MouseEvent) -> None:
        if self._dragged:
            slider, track = self._dragged
            x = event.get_content_offset_capture(self).x - track.start
            value = slider.interpolate_value(x / (len(track) - 1))
            self.post_message(self.Changed(slider.key, value))

    def on_mouse_up(self) -> None:
        self._dragged = None
        self.release_mouse()

    @override
    def paint(self, canvas: Canvas) -> None:
        self._placements = ()
        (width, height), count = canvas.size, len(self.controls)
        if not count or not height:
            return
        column_count = max(1, min(-(-count // height), width // MIN_COLUMN_WIDTH))
        page_size, column_width = column_count * height, width // column_count
        first = clamp(self._first_index, self.selected_index - page_size + 1, self.selected_index)
        self._first_index = first = max(0, min(first, count - page_size))
        for column, indices in enumerate(
            batched(range(count)[first : first + page_size], height, strict=False)
        ):
            aligned = self.controls if column_count == 1 else [self.controls[i] for i in indices]
            left = max(cell_len(self._format_label(c, column_width)) for c in aligned) + 2
            value_widths = (len(c.text) + 1 for c in aligned if isinstance(c, Slider))
            value_width = clamp(max(value_widths, default=0), MIN_VALUE_WIDTH, MAX_VALUE_WIDTH)
            start = column * column_width + left
            track = range(
                start, start + clamp(column_width - left - value_width, 4, MAX_TRACK_WIDTH)
            )
            for y, index in enumerate(indices):
                region = Region(column * column_width, y, column_width, 1)
                self._placements += ((index, region, track),)
                self._paint_control(canvas, index, region, track, value_width)
        if first:
            self.write_text(canvas, width - 1, 0, "▲", "primary")
        if first + page_size < count:
            self.write_text(canvas, width - 1, height - 1, "▼", "primary")

    def _format_label(self, control: Control, column_width: int) -> str:
        return truncate_text(format_text(self, control.label), column_width // 2)

    def _paint_control(
        self, canvas: Canvas, index: int, region: Region, track: range, value_width: int
    ) -> None:
        control, is_selected = self.controls[index], index == self.selected_index and self.has_focus
        roles, text = "heading" if is_selected else "", format_text(self, control.text)
        label = ("▸" if is_selected else " ") + self._format_label(control, region.width)
        self.write_text(canvas, region.x, region.y, label, roles)
        if isinstance(control, Choice):
            text = f"◂ {text} ▸" if is_selected else text
            self.write_text(canvas, track.start, region.y, text, roles or "bold")
            return
        knob = round(control.track_fraction * (len(track) - 1))
        spans = (
            ("━" * knob + "●", "primary" if is_selected else "muted"),
            ("─" * (len(track) - 1 - knob), "grid"),
            (" " + truncate_text(text, value_width - 1), roles or "bold"),
        )
        self.write_spans(canvas, track.start, region.y, spans)

"""A picture of one setup during a simulation."""

from typing import override

from textual.geometry import Region, clamp

from engine.analysis.bus.comparison import capitalize
from engine.bus.simulation.replay import Snapshot
from tui.drawing.canvas import Canvas
from tui.themes import get_role_style, get_series_role
from tui.widgets.text import TextWidget, set_title

_PLACE_WIDTH, _CORE_WIDTH = 4, 6
_INLET_WIDTH, _OUTLET_WIDTH = 5, 4
_CORE_LABEL_WIDTH = len(" core 8")


class QueueView(TextWidget):
    """Messages wait in the places on the left, and are served by the cores on the right.

    A message shows the last two digits of its number.
    """

    _snapshot: Snapshot | None = None
    _color = ""

    def show(self, label: str, snapshot: Snapshot, color_index: int) -> None:
        self._snapshot, self._color = snapshot, get_series_role(color_index)
        set_title(self, capitalize(label), t"{snapshot.lost_count:,} lost")
        self.repaint()

    @override
    def paint(self, canvas: Canvas) -> None:
        if not (snapshot := self._snapshot) or not canvas.size.height:
            return
        width, height = canvas.size
        lane_count = min(
            snapshot.cores, height, len(snapshot.serving) if len(snapshot.serving) > 1 else height
        )
        box_height = 3 if height >= 3 * lane_count else 1
        pitch = clamp(height // lane_count, 1, box_height + 1)
        fixed_width = _INLET_WIDTH + _OUTLET_WIDTH + _CORE_WIDTH + _CORE_LABEL_WIDTH
        place_count = max(1, (width - fixed_width - 2) // _PLACE_WIDTH)
        if snapshot.places is not None:
            place_count = min(place_count, snapshot.places)
        left = max(0, (width - fixed_width - place_count * _PLACE_WIDTH) // 2)
        top = (height - pitch * (lane_count - 1) - box_height) // 2 + box_height // 2
        rows = range(top, top + pitch * lane_count, pitch)
        outlet_x = left + _INLET_WIDTH + place_count * _PLACE_WIDTH
        is_shared = len(snapshot.serving) == 1
        queue_rows = [(rows[0] + rows[-1]) // 2] if is_shared else rows
        for queue, y in enumerate(queue_rows):
            self._paint_inlet(canvas, left, y, snapshot, queue, place_count)
            for place in range(place_count):
                box = Region(
                    outlet_x - (place + 1) * _PLACE_WIDTH,
                    y - box_height // 2,
                    _PLACE_WIDTH,
                    box_height,
                )
                self._paint_box(
                    canvas, box, snapshot.waiting[queue][place : place + 1], is_core=False
                )
        for core, y in enumerate(rows):
            self.write_text(canvas, outlet_x, y, " ──▸" if is_shared else "───▸", "muted")
            box = Region(outlet_x + _OUTLET_WIDTH, y - box_height // 2, _CORE_WIDTH, box_height)
            served = snapshot.serving[0][core : core + 1] if is_shared else snapshot.serving[core]
            self._paint_box(canvas, box, served, is_core=True)
            is_cut = core == lane_count - 1 < snapshot.cores - 1
            label = f" of {snapshot.cores}" if is_cut else f" core {core + 1}"
            self.write_text(canvas, box.right, y, label, "muted")
        if is_shared:
            self._paint_fork(canvas, outlet_x, rows, queue_rows[0])

    def _paint_inlet(
        self, canvas: Canvas, x: int, y: int, snapshot: Snapshot, queue: int, place_count: int
    ) -> None:
        """Show the arrow into a queue, a message that it has just lost, or its hidden messages."""
        hidden_count = len(snapshot.waiting[queue]) - place_count
        if snapshot.just_lost and snapshot.just_lost[0] == queue:
            self.write_text(canvas, x, y, f"{snapshot.just_lost[1] % 100:02} × ", "error")
        elif hidden_count > 0:
            self.write_text(canvas, x, y, f"+{hidden_count}".rjust(_INLET_WIDTH), self._color)
        else:
            is_cut = snapshot.places is None or snapshot.places > place_count
            self.write_text(canvas, x, y, "───▸…" if is_cut else "────▸", "muted")

    def _paint_box(self, canvas: Canvas, box: Region, messages: list[int], is_core: bool) -> None:
        frame_role = self._color if messages else "muted"
        y, inner_width = box.y + box.height // 2, box.width - 2
        if box.height > 1:
            style = canvas.base_style + get_role_style(self.app.theme, frame_role)
            canvas.draw_frame(box, "╭╮╰╯─│" if is_core else "┌┐└┘─│", style)
        else:
            opening, closing = "()" if is_core else "[]"
            self.write_text(canvas, box.x, y, opening + closing.rjust(box.width - 1), frame_role)
        if messages:
            text = f"{messages[0] % 100:02}".center(inner_width)
            self.write_text(canvas, box.x + 1, y, text, f"{self._color} cursor")
        elif is_core:
            self.write_text(canvas, box.x + 1, y, "idle", "muted")

    def _paint_fork(self, canvas: Canvas, x: int, core_rows: range, queue_row: int) -> None:
        """Join the one queue to all the cores."""
        first, last = core_rows[0], core_rows[-1]
        for y in range(first, last + 1):
            if first == last:
                glyphs = "──"
            elif y == queue_row:
                glyphs = "─┬" if y == first else "─┼" if y in core_rows else "─┤"
            elif y in (first, last):
                glyphs = " ╭" if y == first else " ╰"
            else:
                glyphs = " ├" if y in core_rows else " │"
            self.write_text(canvas, x, y, glyphs, "muted")

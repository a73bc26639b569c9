"""What the chess board and the grid world share: tiles, clicks, a cursor and a heat map."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from textual import events
from textual.geometry import Offset, Region, Size
from textual.message import Message

from engine.document.figures import Cell
from engine.numbers import Number
from tui.widgets.canvas import CanvasWidget

HEAT_LEVEL_COUNT = 7


class Tiling(NamedTuple):
    """Tiles of `size` cells, `gap` cells apart, the first of them at `origin`."""

    origin: Offset
    size: Size
    gap: int = 0

    def get_region(self, cell: Cell) -> Region:
        row, column = cell
        step = Offset(column * (self.size.width + self.gap), row * (self.size.height + self.gap))
        return Region(*(self.origin + step), *self.size)

    def get_center(self, cell: Cell) -> Offset:
        return self.get_region(cell).offset + Offset(
            self.size.width // 2, (self.size.height - 1) // 2
        )

    def find_cell(self, offset: Offset) -> Cell:
        x, y = offset - self.origin
        return y // (self.size.height + self.gap), x // (self.size.width + self.gap)


class TiledView(CanvasWidget):
    """A grid of tiles. `paint` sets `tiling` and `shape`, the numbers of rows and columns."""

    @dataclass
    class CellClicked(Message):
        """The user clicked the tile at `cell`, which is a row and a column from the top left."""

        cell: Cell

    tiling = Tiling(Offset(), Size(1, 1))
    shape = (0, 0)

    def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) is None:
            return
        row, column = self.tiling.find_cell(offset)
        if 0 <= row < self.shape[0] and 0 <= column < self.shape[1]:
            self.post_message(self.CellClicked((row, column)))


def rank_heat_levels[KeyT](values: Mapping[KeyT, Number]) -> dict[KeyT, int]:
    """Return each value's colour level. Levels follow rank, so that close values stay distinct."""
    rounded = {key: round(float(value), 9) for key, value in values.items()}
    ranks = {value: rank for rank, value in enumerate(sorted(set(rounded.values())))}
    top_rank = max(1, len(ranks) - 1)
    return {
        key: ranks[value] * (HEAT_LEVEL_COUNT - 1) // top_rank for key, value in rounded.items()
    }


def format_to_width(value: Number, width: int, max_decimals: int = 3) -> str:
    """Return `value` with as many decimals as fit in `width` cells, or "" if it does not fit."""
    number = float(value)
    if math.isinf(number):
        return "∞" if number > 0 else "−∞"
    is_integer = abs(number - round(number)) < 1e-9
    for decimals in range(0 if is_integer else max_decimals, -1, -1):
        text = f"{number:z.{decimals}f}".replace("-", "−")
        if len(text) > width and abs(number) < 1:
            text = text.replace("0.", ".")
        if len(text) <= width:
            return text
    text = f"{number:.0e}".replace("e+0", "e").replace("e+", "e").replace("-", "−")
    return text if len(text) <= width else ""

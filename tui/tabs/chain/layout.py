"""The arrangement of a table, its explanation, its side panes and its figures."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, override

from textual.geometry import NULL_OFFSET, NULL_SPACING, Region, Size, clamp
from textual.layout import ArrangeResult, Layout, WidgetPlacement
from textual.widget import Widget

_MIN_PANE_HEIGHT = 3
_MIN_TABLE_HEIGHT = 5
_SPARE_TABLE_WIDTH = 8
_MIN_FIGURE = Size(30, 7)
# A figure of this height is worth scrolling the table for.
_USEFUL_FIGURE_HEIGHT = 9
# The ratio of columns to rows beyond which a figure gains nothing.
_MIN_ASPECT_RATIO, _MAX_ASPECT_RATIO = 3, 6


class Pane(NamedTuple):
    """A widget, and the size at which it shows all of its content."""

    widget: Widget
    size: Size


class Panes(NamedTuple):
    """What a view shows. Without `needs_figure`, the figures get only the space that is left."""

    table: Pane
    texts: Sequence[Pane]
    sides: Sequence[Pane]
    needs_figure: bool


class Arrangement(NamedTuple):
    """The regions of the table, of the stack of texts, of the side panes and of the figures."""

    table: Region
    texts: Region
    sides: Region
    figures: Region

    @property
    def has_figure(self) -> bool:
        return self.figures.width >= _MIN_FIGURE.width and self.figures.height >= _MIN_FIGURE.height

    def tile_figures(self, count: int) -> Sequence[Region]:
        """Return the regions of as many of `count` figures as fit."""
        area = self.figures
        if count > 1 and area.width >= max(3 * _MIN_FIGURE.width, 4 * area.height):
            return area.split_vertical(area.width // 2)
        if count > 1 and area.height >= 3 * _MIN_FIGURE.height:
            return area.split_horizontal(area.height // 2)
        return [area] if self.has_figure else []


class PaneLayout(Layout):
    """Places `panes` in the arrangement that hides the least and gives the largest figure."""

    name = "panes"
    panes: Panes | None = None
    figures: Sequence[Widget] = ()

    @override
    def arrange(
        self, parent: Widget, children: list[Widget], size: Size, greedy: bool = True
    ) -> ArrangeResult:
        if not (panes := self.panes):
            return []
        arrangement = choose_arrangement(size, panes)
        placements = [
            (panes.table.widget, arrangement.table),
            *_stack_panes(panes.texts, arrangement.texts),
            *_stack_panes(panes.sides, arrangement.sides),
            *zip(self.figures, arrangement.tile_figures(len(self.figures)), strict=False),
        ]
        return [
            WidgetPlacement(region, NULL_OFFSET, NULL_SPACING, widget)
            for widget, region in placements
            if region.height > 0
        ]


def choose_arrangement(size: Size, panes: Panes) -> Arrangement:
    """Prefer, in this order: all columns, a figure that is needed, all rows, a large figure."""
    table, side_height = panes.table.size, sum(pane.size.height for pane in panes.sides)

    def rate_arrangement(arrangement: Arrangement) -> tuple[int, ...]:
        width, height = arrangement.figures.size if arrangement.has_figure else (0, 0)
        return (
            arrangement.sides.height >= _MIN_PANE_HEIGHT * len(panes.sides),
            min(0, arrangement.table.width - table.width),
            panes.needs_figure and arrangement.has_figure,
            min(0, arrangement.table.height - table.height)
            + min(0, arrangement.sides.height - side_height),
            min(width, _MAX_ASPECT_RATIO * height) * min(height, width // _MIN_ASPECT_RATIO),
        )

    return max(_propose_arrangements(size.region, panes), key=rate_arrangement)


def _propose_arrangements(area: Region, panes: Panes) -> Iterator[Arrangement]:
    table = panes.table.size
    text_height = sum(pane.size.height for pane in panes.texts)
    side_width = max((pane.size.width for pane in panes.sides), default=0)
    side_height = sum(pane.size.height for pane in panes.sides)
    min_side_height = _MIN_PANE_HEIGHT * len(panes.sides)
    height = max(_MIN_PANE_HEIGHT, area.height - text_height)

    def split_at_texts(top_height: int) -> tuple[Region, Region, Region]:
        top, rest = area.split_horizontal(clamp(top_height, min(_MIN_TABLE_HEIGHT, height), height))
        return top, *rest.split_horizontal(min(text_height, rest.height))

    # The table above, and the side panes below: alone, or beside the figures.
    top, texts, bottom = split_at_texts(
        height - min(side_height, max(min_side_height, height - table.height))
    )
    yield Arrangement(top, texts, bottom, Region())
    is_table_whole = table.height + _MIN_FIGURE.height <= height
    figure_height = _MIN_FIGURE.height if is_table_whole else _USEFUL_FIGURE_HEIGHT
    top, texts, bottom = split_at_texts(
        min(table.height, height - max(figure_height, min_side_height))
    )
    yield Arrangement(top, texts, *bottom.split_vertical(side_width))
    if not panes.sides:
        return
    # The table beside the side panes, with the figures below or with none.
    right_width = max(
        side_width, min(area.width // 2, area.width - table.width - _SPARE_TABLE_WIDTH)
    )
    for top_height in min(max(table.height, side_height), height - _MIN_FIGURE.height), height:
        top, texts, bottom = split_at_texts(top_height)
        left, right = top.split_vertical(-right_width)
        yield Arrangement(left, texts, right, bottom)
    # Two columns, with the side panes under the table or above the figures.
    left, right = top.split_vertical(min(area.width, max(table.width, side_width, area.width // 3)))
    if table.height + min_side_height <= height:
        upper, lower = left.split_horizontal(max(table.height, height - side_height))
        yield Arrangement(upper, texts, lower, right)
    if right.width >= side_width:
        upper_height = clamp(height - _USEFUL_FIGURE_HEIGHT, min_side_height, side_height)
        yield Arrangement(left, texts, *right.split_horizontal(min(upper_height, side_height)))


def _stack_panes(panes: Sequence[Pane], area: Region) -> Iterator[tuple[Widget, Region]]:
    """The last pane takes the spare rows. If rows are short, the tallest panes give them up."""
    if not (heights := [pane.size.height for pane in panes]):
        return
    while sum(heights) > area.height and max(heights) > _MIN_PANE_HEIGHT:
        tallest = max(reversed(range(len(heights))), key=heights.__getitem__)
        heights[tallest] -= 1
    heights[-1] += area.height - sum(heights)
    for pane, height in zip(panes, heights, strict=True):
        region, area = area.split_horizontal(clamp(height, 0, area.height))
        yield pane.widget, region

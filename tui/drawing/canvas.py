"""A rectangle of styled terminal cells."""

from collections.abc import Sequence
from itertools import groupby

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from rich.style import Style
from textual.geometry import Offset, Region, Size, clamp

from engine.document.typesetting import replace_control_characters

# The corners of a path, by the sum of the directions to a cell's two neighbours.
_PATH_GLYPHS = {Offset(1, 1): "┏", Offset(-1, 1): "┓", Offset(1, -1): "┗", Offset(-1, -1): "┛"}


class Canvas:
    """A buffer of cells. Text is never parsed as markup, and is clipped at the edges.

    `origin` is the drawing coordinate of the top left cell, which scrolls the drawing.
    """

    def __init__(self, size: Size, style: Style) -> None:
        self.size, self.origin, self.base_style = size, Offset(), style
        self._glyphs = [[" "] * size.width for _ in range(size.height)]
        self._styles = [[style] * size.width for _ in range(size.height)]

    def write(self, x: int, y: int, text: str, style: Style) -> None:
        """Write one line of `text` from the cell (`x`, `y`). Control characters are replaced."""
        x, y = x - self.origin.x, y - self.origin.y
        text = replace_control_characters(text)
        is_narrow = text.isascii() or (cell_len(text) == len(text) and max(text) < "\u2e80")
        cells = list(text) if is_narrow else _split(text)
        start, stop = max(0, -x), min(len(cells), self.size.width - x)
        if not 0 <= y < self.size.height or start >= stop:
            return
        visible = cells[start:stop]
        # Half of a double-width character cannot be drawn.
        visible[0] = visible[0] or " "
        if stop < len(cells) and not cells[stop]:
            visible[-1] = " "
        self._glyphs[y][x + start : x + stop] = visible
        self._styles[y][x + start : x + stop] = [style] * len(visible)

    def put(self, x: int, y: int, glyph: str, style: Style) -> None:
        """Write one narrow `glyph`."""
        x, y = x - self.origin.x, y - self.origin.y
        if 0 <= x < self.size.width and 0 <= y < self.size.height:
            self._glyphs[y][x], self._styles[y][x] = glyph, style

    def overlay(self, x: int, y: int, text: str, style: Style) -> None:
        """Write the narrow glyphs of `text`, but not its spaces, over the existing background."""
        row = y - self.origin.y
        for column, glyph in enumerate(text, x - self.origin.x):
            if glyph != " " and 0 <= column < self.size.width and 0 <= row < self.size.height:
                self._glyphs[row][column] = glyph
                self._styles[row][column] += style

    def restyle(self, region: Region, style: Style) -> None:
        """Give the cells of `region` another `style`, and keep their glyphs."""
        region = region.translate(-self.origin).intersection(self.size.region)
        for y in region.line_range:
            self._styles[y][region.x : region.right] = [style] * region.width

    def draw_path(self, points: Sequence[Offset], style: Style) -> None:
        """Overlay a heavy line through `points`, each on a row or column of the previous one."""
        cells = list(points[:1])
        for point in points:
            while (delta := point - cells[-1]) != (0, 0):
                cells.append(
                    cells[-1]
                    + ((clamp(delta.x, -1, 1), 0) if delta.x else (0, clamp(delta.y, -1, 1)))
                )
        for before, cell, after in zip(cells, cells[1:], cells[2:], strict=False):
            self.overlay(
                *cell,
                _PATH_GLYPHS.get(before + after - cell * 2, "┃" if before.x == cell.x else "━"),
                style,
            )

    def write_centered(self, region: Region, row: int, text: str, style: Style) -> None:
        """Write `text` in the middle of the row of `region` that has the index `row`."""
        self.write(region.x + (region.width - cell_len(text)) // 2, region.y + row, text, style)

    def fill(self, region: Region, style: Style, glyph: str = " ") -> None:
        """Cover `region` with one narrow `glyph`."""
        x, y = region.x - self.origin.x, region.y - self.origin.y
        start, stop = max(0, x), clamp(x + region.width, 0, self.size.width)
        glyphs, styles = [glyph] * (stop - start), [style] * (stop - start)
        for row in range(max(0, y), min(y + region.height, self.size.height)):
            self._glyphs[row][start:stop], self._styles[row][start:stop] = glyphs, styles

    def draw_frame(self, region: Region, glyphs: str, style: Style) -> None:
        """Outline `region`. `glyphs` are the four corners, the horizontal and the vertical."""
        top_left, top_right, bottom_left, bottom_right, horizontal, vertical = tuple(glyphs)
        side = horizontal * (region.width - 2)
        self.write(region.x, region.y, top_left + side + top_right, style)
        self.write(region.x, region.bottom - 1, bottom_left + side + bottom_right, style)
        for y in region.line_range[1:-1]:
            self.write(region.x, y, vertical, style)
            self.write(region.right - 1, y, vertical, style)

    def is_blank(self, x: int, y: int, width: int) -> bool:
        """Whether `width` cells from (`x`, `y`) are on the canvas and hold only spaces."""
        x, y = x - self.origin.x, y - self.origin.y
        is_inside = 0 <= y < self.size.height and x >= 0
        return is_inside and self._glyphs[y][x : x + width] == [" "] * width

    def find_changed_rows(self, previous: Canvas | None) -> list[int]:
        """Return the indices of the rows that differ from those of `previous`."""
        rows = range(self.size.height)
        if previous is None or previous.size != self.size:
            return list(rows)
        return [
            y
            for y in rows
            if self._glyphs[y] != previous._glyphs[y] or self._styles[y] != previous._styles[y]
        ]

    def render_row(self, y: int) -> list[Segment]:
        glyphs, styles = self._glyphs[y], self._styles[y]
        segments, start = [], 0
        for _, run in groupby(styles, id):
            stop = start + len(list(run))
            segments.append(Segment("".join(glyphs[start:stop]), styles[start]))
            start = stop
        return segments


def _split(text: str) -> list[str]:
    """Split into cells. An empty cell follows a wide character; an accent joins its letter."""
    cells: list[str] = []
    for character in text:
        if width := cell_len(character):
            cells += [character, ""][:width]
        elif cells and cells[-1] and not "\ufe00" <= character <= "\ufe0f":
            cells[-1] += character
    return cells


def truncate_text(text: str, width: int) -> str:
    return text if cell_len(text) <= width else set_cell_size(text, max(0, width - 1)) + "…"

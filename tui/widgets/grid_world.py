"""A grid world, with its values, policy arrows and agent."""

from collections.abc import Sequence
from itertools import product

from rich.style import Style
from textual.geometry import Offset, Region, Size, clamp

from engine.document.figures import Cell, GridWorld
from tui.drawing.canvas import Canvas
from tui.terminal import get_display_mode
from tui.themes import SERIES_COUNT
from tui.widgets.tiles import HEAT_LEVEL_COUNT, TiledView, Tiling, format_to_width, rank_heat_levels

_MAX_TILE_HEIGHT = 9
_MIN_TILE_WIDTH = 2
# Each direction's arrow, and its step in columns and rows.
_ARROWS = {"left": ("◄", -1, 0), "up": ("▲", 0, -1), "down": ("▼", 0, 1), "right": ("►", 1, 0)}


class GridWorldView(TiledView):
    """Draws a `GridWorld`. One that is too large scrolls to the agent or the cursor."""

    COMPONENT_CLASSES = {
        *(f"grid--{name}" for name in ("line", "wall", "reward", "penalty", "arrow", "changed")),
        *(f"grid--{name}" for name in ("start", "agent", "cursor")),
        *(f"grid--heat-{level}" for level in range(HEAT_LEVEL_COUNT)),
        *(f"grid--path-{index}" for index in range(SERIES_COUNT)),
    }
    DEFAULT_CSS = """
    GridWorldView {
        & > .grid--line { color: $grid; }
        & > .grid--wall { color: $muted; }
        & > .grid--reward { color: $success; text-style: bold reverse; }
        & > .grid--penalty { color: $error; text-style: bold reverse; }
        & > .grid--arrow { color: $primary; text-style: bold; }
        & > .grid--changed, & > .grid--cursor { color: $warning; text-style: bold; }
        & > .grid--start { color: $success; text-style: bold; }
        & > .grid--agent { color: $warning; text-style: bold reverse; }
        & > .grid--heat-0 { background: $primary 0%; }
        & > .grid--heat-1 { background: $primary 4%; }
        & > .grid--heat-2 { background: $primary 8%; }
        & > .grid--heat-3 { background: $primary 12%; }
        & > .grid--heat-4 { background: $primary 16%; }
        & > .grid--heat-5 { background: $primary 20%; }
        & > .grid--heat-6 { background: $primary 24%; }
        & > .grid--path-0 { color: $series-0; }
        & > .grid--path-1 { color: $series-1; }
        & > .grid--path-2 { color: $series-2; }
        & > .grid--path-3 { color: $series-3; }
        & > .grid--path-4 { color: $series-4; }
        & > .grid--path-5 { color: $series-5; }
    }
    """

    _world: GridWorld | None = None
    _cursor: Cell | None = None
    _agent: Cell | None = None
    _changed_cells: frozenset[Cell] = frozenset()
    _paths: Sequence[Sequence[Cell]] = ()

    def show(
        self,
        world: GridWorld,
        *,
        cursor: Cell | None = None,
        agent: Cell | None = None,
        changed_cells: frozenset[Cell] = frozenset(),
        paths: Sequence[Sequence[Cell]] = (),
    ) -> None:
        """Draw `world`. The arrows of `changed_cells` stand out, and `paths[i]` is series i."""
        self._world, self._cursor, self._agent = world, cursor, agent
        self._changed_cells, self._paths = changed_cells, paths
        self.repaint()

    def paint(self, canvas: Canvas) -> None:
        if (world := self._world) is None:
            return
        self.shape = world.row_count, world.column_count
        self.tiling = _fit_tiles(self.shape, canvas.size, self._agent or self._cursor or (0, 0))
        top, left = self.tiling.find_cell(Offset())
        bottom, right = self.tiling.find_cell(Offset(*canvas.size))
        rows = range(max(0, top), min(world.row_count, bottom + 1))
        cells = list(product(rows, range(max(0, left), min(world.column_count, right + 1))))
        if self.tiling.gap:
            self._paint_lines(canvas)
        levels = rank_heat_levels(
            {cell: world.values[cell] for cell in cells if cell in world.values}
        )
        for cell in cells:
            canvas.fill(
                self.tiling.get_region(cell), self.get_style(f"grid--heat-{levels.get(cell, 0)}")
            )
        self._paint_paths(canvas)
        walls = set(world.walls)
        for cell in cells:
            region = self.tiling.get_region(cell)
            if cell in walls:
                canvas.fill(region, self.get_style("grid--wall"), "▒")
            elif cell in world.terminals:
                self._paint_terminal(canvas, world, cell, region)
            else:
                self._paint_state(canvas, world, cell, region)
        if self._cursor and (self.tiling.gap or self._cursor != self._agent):
            self._paint_cursor(canvas, self.tiling.get_region(self._cursor))

    def _get_foreground(self, name: str) -> Style:
        return self.get_overlay_style(f"grid--{name}")

    def _paint_lines(self, canvas: Canvas) -> None:
        (row_count, column_count), (width, height) = self.shape, self.tiling.size
        tile_rules = ["├─┼┤", *["│ ││"] * height] * row_count
        x, top = self.tiling.origin - (1, 1)
        for y, rule in enumerate(["╭─┬╮", *tile_rules[1:], "╰─┴╯"], top):
            left, fill, joint, right = tuple(rule)
            line = left + joint.join([fill * width] * column_count) + right
            canvas.write(x, y, line, self.get_style("grid--line"))

    def _paint_paths(self, canvas: Canvas) -> None:
        """Draw the paths side by side where tiles have room. A jump breaks a path."""
        (width, height), count = self.tiling.size, len(self._paths)
        for index, path in enumerate(self._paths):
            dx = clamp(2 * index + 1 - count, -((width - 1) // 2), (width - 1) // 2)
            dy = clamp(index - (count - 1) // 2, -((height - 1) // 2), height // 2)
            name, shift = f"path-{index % SERIES_COUNT}", Offset(dx, dy)
            runs: list[list[Offset]] = []
            for step, cell in enumerate(path):
                if not step or Offset(*cell).get_distance_to(Offset(*path[step - 1])) > 1:
                    runs.append([])
                runs[-1].append(self.tiling.get_center(cell) + shift)
            for run in runs:
                canvas.draw_path(run, self._get_foreground(name))

    def _paint_terminal(self, canvas: Canvas, world: GridWorld, cell: Cell, region: Region) -> None:
        reward = world.terminals[cell]
        name = "reward" if reward > 0 else "penalty" if reward < 0 else "wall"
        if cell == self._agent:
            name = "agent"
        style = self.get_style(f"grid--{name}") + Style(reverse=True)
        sign = "+" if reward > 0 else ""
        text = sign + format_to_width(reward, region.width - len(sign), 2)
        canvas.fill(region, style)
        # Without lines between them, the numbers of a row of equal cells would run together.
        is_repeated = world.terminals.get((cell[0], cell[1] - 1)) == reward
        if self.tiling.gap or len(text) < region.width or not is_repeated:
            canvas.write_centered(region, (region.height - 1) // 2, text or "−", style)

    def _paint_state(self, canvas: Canvas, world: GridWorld, cell: Cell, region: Region) -> None:
        arrows = [arrow for name, arrow in _ARROWS.items() if name in world.policy.get(cell, ())]
        arrow_style = self._get_foreground("changed" if cell in self._changed_cells else "arrow")
        if cell == self._agent:
            canvas.fill(region, self.get_style("grid--agent"))
            canvas.overlay(region.right - 1, region.y, "●", Style.null())
            arrow_style = Style.null()
        center = self.tiling.get_center(cell)
        is_large = region.height >= 3 and region.width >= 7
        if cell == world.start and region.width >= 3:
            canvas.overlay(
                *region.offset,
                "S",
                Style.null() if cell == self._agent else self._get_foreground("start"),
            )
        fits_value = region.width > 3 and (region.height > 1 or not arrows)
        if fits_value and (value := world.values.get(cell)) is not None:
            width = region.width - (2 if is_large else 1 - self.tiling.gap)
            text = format_to_width(value, width, 3 if abs(float(value)) < 10 else 2)
            y = center.y if is_large or region.height == 1 else center.y + 1
            canvas.overlay(
                region.x + (region.width - len(text)) // 2, y, text, Style(bold=is_large)
            )
        if is_large:
            reach = Offset(
                min(region.width // 2, 5 + region.width // 10), max(1, region.height // 3)
            )
            for glyph, dx, dy in arrows:
                canvas.overlay(center.x + dx * reach.x, center.y + dy * reach.y, glyph, arrow_style)
        else:
            text = "".join(glyph for glyph, _, _ in arrows)
            text = text if len(text) < region.width else "+"
            canvas.overlay(center.x - len(text) // 2, center.y, text, arrow_style)

    def _paint_cursor(self, canvas: Canvas, region: Region) -> None:
        style = self.get_style("grid--cursor")
        if self.tiling.gap:
            frame = "╔╗╚╝═║" if get_display_mode(self).is_ascii else "┏┓┗┛━┃"
            canvas.draw_frame(region.grow((1, 1, 1, 1)), frame, style)
        else:
            canvas.restyle(region, self.get_style("grid--arrow") + Style(reverse=True))


def _fit_tiles(shape: tuple[int, int], size: Size, focus: Cell) -> Tiling:
    """Return the largest tiles that fit, with lines between them if values still fit.

    If even the smallest do not fit, the tile at `focus` is near the middle.
    """
    row_count, column_count = shape
    gap = int(size.width > 5 * column_count and size.height > 3 * row_count)
    width = max(_MIN_TILE_WIDTH, (size.width - gap) // column_count - gap)
    height = clamp((size.height - gap) // row_count - gap, 1, _MAX_TILE_HEIGHT)
    height = min(height, max(1, (width + 1) // 2))
    height -= height > 3 and height % 2 == 0
    width = min(width, 2 * height + 5)
    width -= width > 6 and width % 2 == 0

    def locate(available: int, pitch: int, count: int, index: int) -> int:
        spare = available - pitch * count + gap
        return spare // 2 if spare >= 0 else clamp(available // 2 - pitch * index, spare, 0)

    x = locate(size.width, width + gap, column_count, focus[1])
    y = locate(size.height, height + gap, row_count, focus[0])
    return Tiling(Offset(x, y), Size(width, height), gap)

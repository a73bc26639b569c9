"""A chart on a canvas: axes, bars, bands, lines, markers and labels."""

import math
from collections.abc import Callable, Iterator
from itertools import chain, pairwise

import numpy as np
from rich.cells import cell_len
from rich.style import Style
from textual.geometry import Region, clamp

from engine.arrays import Floats
from engine.document.figures import Chart, Series
from tui.drawing.axis import Axis, fit_axis, fit_category_axis, locate_label
from tui.drawing.canvas import Canvas
from tui.drawing.curves import Cells, Point, merge_glyphs, rasterize_line
from tui.themes import SERIES_COUNT

_LINE_GLYPHS = "*o+x#="
_BAR_GLYPHS = "█▒░▓"
_ASCII_BAR_GLYPHS = "#:%="
_LOWER_BLOCKS = " ▁▂▃▄▅▆▇█"
_MIN_HEIGHT_FOR_X_TITLE = 14


class ChartPainter:
    """Draws one chart. Columns count right from the y axis, and rows count up from the x axis.

    `get_style` maps a part, such as "axis" or "series-0", to its style. Where `has_color` is
    false or `is_ascii` is true, each series has a glyph of its own.
    """

    def __init__(
        self,
        chart: Chart,
        canvas: Canvas,
        get_style: Callable[[str], Style],
        *,
        is_ascii: bool,
        has_color: bool,
    ) -> None:
        self._chart, self._canvas, self._get_style = chart, canvas, get_style
        self._is_ascii, self._uses_glyphs = is_ascii, is_ascii or not has_color
        self._has_x_title = canvas.size.height >= _MIN_HEIGHT_FOR_X_TITLE
        self._top = canvas.size.height - 2 - self._has_x_title
        self._margin = 0
        self._bars = [series for series in chart.series if series.kind == "bar"]
        self._lines: dict[int, Cells] = {}
        self._label_cells: set[tuple[int, int]] = set()

    def paint(self) -> None:
        chart = self._chart
        ys = _keep_drawable(chart.log_y, *self._iterate_y_values())
        xs = _keep_drawable(chart.log_x, *(series.xs for series in chart.series))
        if not ys.size:
            self._write(1, self._top // 2, "No finite values to chart.", "text")
            return
        self._fit_axes(xs, ys)
        if self._x_axis.label_row_count > 1:
            # The second row of labels takes the place of the title.
            self._top, self._has_x_title = self._canvas.size.height - 3, False
            self._fit_axes(xs, ys)
        self._draw_axes()
        for index, series in enumerate(chart.series):
            self._draw_series(index, series)
        self._draw_x_title()
        self._draw_levels()
        self._draw_names()
        self._draw_markers()

    def _fit_axes(self, xs: Floats, ys: Floats) -> None:
        self._y_axis = self._fit_y_axis(float(ys.min()), float(ys.max()))
        self._margin = max(map(len, self._y_axis.ticks.values()))
        self._right = self._canvas.size.width - self._margin - 1
        self._x_axis = self._fit_x_axis(xs if xs.size else np.array([1.0, 10.0]))

    def _iterate_y_values(self) -> Iterator[object]:
        yield [level.y for level in self._chart.levels]
        for series in self._chart.series:
            yield from (ys for ys in (series.ys, series.lows, series.highs) if ys is not None)

    def _fit_y_axis(self, low: float, high: float) -> Axis:
        chart = self._chart
        limits = chart.y_range or ((low, high) if chart.log_y else (min(low, 0), max(high, 0)))
        axis = fit_axis(*limits, self._top, is_vertical=True, is_logarithmic=chart.log_y)
        if axis.locate(low) < -0.25:
            return axis._replace(ticks=axis.ticks | {0: f"<{axis.ticks[0]}"})
        return axis

    def _fit_x_axis(self, xs: Floats) -> Axis:
        chart, low, high = self._chart, float(xs.min()), float(xs.max())
        count = int(high - low) + 1
        if self._right // count < len(self._bars):
            self._bars = []
        if self._bars or (chart.x_tick_labels and count <= self._right):
            return fit_category_axis(int(low), count, self._right, chart.x_tick_labels)
        return fit_axis(
            low,
            high,
            self._right - 2,
            is_vertical=False,
            is_logarithmic=chart.log_x,
            is_integral=bool((xs == xs.round()).all()) and high > low,
        )

    def _write(self, column: int, row: int, text: str, part: str) -> None:
        style = self._get_style("background") + self._get_style(part)
        self._canvas.write(self._margin + column, self._top - row, text, style)

    def _overlay(self, column: int, row: int, text: str, part: str) -> None:
        self._canvas.overlay(self._margin + column, self._top - row, text, self._get_style(part))

    def _is_free(self, column: int, row: int, width: int) -> bool:
        is_blank = self._canvas.is_blank(self._margin + column, self._top - row, width)
        return is_blank and (column, row) not in self._label_cells

    def _locate(self, x: float, y: float) -> Point:
        row = self._y_axis.locate(y)
        return self._x_axis.locate(x), row if math.isnan(row) else clamp(row, 0, self._top)

    def _get_part(self, index: int, kind: str = "series") -> str:
        color_index = self._chart.series[index].color_index
        return f"{kind}-{(index if color_index is None else color_index) % SERIES_COUNT}"

    def _draw_axes(self) -> None:
        x_ticks, y_ticks = self._x_axis.ticks, self._y_axis.ticks
        for row in range(self._top + 1):
            self._write(0, row, "┤" if row in y_ticks else "│", "axis")
            self._write(-self._margin, row, y_ticks.get(row, "").rjust(self._margin), "text")
        glyphs = ["┬" if x in x_ticks and not self._bars else "─" for x in range(self._right + 1)]
        self._write(0, 0, "".join(["┼" if 0 in x_ticks else "┴", *glyphs[1:]]), "axis")
        marked_x = self._chart.marked_x
        for index, (column, label) in enumerate(x_ticks.items()):
            start = locate_label(column, label, self._right).start
            row = -1 - index % self._x_axis.label_row_count
            is_marked = self._bars and marked_x is not None
            is_marked = is_marked and column == round(self._x_axis.locate(marked_x or 0))
            self._write(start, row, label, "selection" if is_marked else "text")

    def _draw_x_title(self) -> None:
        """The title may stand on the axis, so it is drawn over the lines."""
        title = self._chart.x_label
        width = cell_len(title)
        if self._has_x_title:
            self._write((self._right - width) // 2, -2, title, "text")
        elif not self._chart.x_tick_labels and self._is_free(
            self._right - width - 1, -1, width + 2
        ):
            self._write(self._right + 1 - width, -1, title, "text")
        elif title and not self._bars:
            self._write(self._right - width, 0, f" {title}", "text")

    def _get_glyph(self, index: int) -> str:
        """Return the glyph that identifies a series, or "" where its colour does."""
        series = self._chart.series[index]
        if series.kind == "bar" and self._bars:
            glyphs = _ASCII_BAR_GLYPHS if self._is_ascii else _BAR_GLYPHS
            return glyphs[index % len(glyphs)] if self._uses_glyphs else "█"
        if self._is_ascii or (self._uses_glyphs and len(self._chart.series) > 1):
            return _LINE_GLYPHS[index % len(_LINE_GLYPHS)]
        return "•" if series.kind == "points" else ""

    def _draw_series(self, index: int, series: Series) -> None:
        points = [self._locate(x, y) for x, y in zip(series.xs, series.ys, strict=True)]
        if series.kind == "bar" and self._bars:
            self._draw_bars(index, points)
            return
        self._draw_band(index, series)
        glyph = self._get_glyph(index)
        if series.kind == "points":
            cells = {(round(x), round(y)): glyph for x, y in points if not math.isnan(x + y)}
        else:
            if series.kind == "step":
                corners = (((x, y), (next_x, y)) for (x, y), (next_x, _) in pairwise(points))
                points = [*chain.from_iterable(corners), *points[-1:]]
            cells = rasterize_line(points, self._right + 1, self._top + 1, glyph or "braille")
        for (column, row), glyph in cells.items():
            owner = index
            for other, other_cells in self._lines.items():
                if (column, row) in other_cells and series.kind != "points":
                    # Lines that share a cell take turns, so that neither is hidden.
                    owner = other if column % 2 else index
                    pair = other_cells[column, row], glyph
                    glyph = merge_glyphs(*(pair[::-1] if column % 2 else pair))
            if column:
                self._overlay(column, row, glyph, self._get_part(owner))
        self._lines[index] = cells

    def _draw_bars(self, index: int, points: list[Point]) -> None:
        """A bar starts at the centre of the axis row, so it touches the axis line."""
        pitch, count = int(self._x_axis.scale), len(self._bars)
        width = clamp((pitch - 1 - pitch // 5) // count, 1, 10)
        position = sum(series.kind == "bar" for series in self._chart.series[:index])
        offset = position * width - (width * count - 1) // 2
        base = clamp(round(self._y_axis.locate(0)), 0, self._top) if not self._chart.log_y else 0
        glyph, part = self._get_glyph(index), self._get_part(index)
        for x, y in points:
            if math.isnan(y) or abs(y - base) < 0.01:
                continue
            cells = dict.fromkeys(range(min(base, round(y)) + 1, round(y) + 1), glyph)
            cells |= dict.fromkeys(range(round(y), base), glyph)
            if glyph == "█" and y > 0.5 + base:
                cells[round(y)] = _LOWER_BLOCKS[round(8 * (y + 0.5 - round(y)))]
            if glyph == "█":
                cells[base] = "━" if abs(y - base) < 0.25 else "▀" if y > base else "▄"
            elif not self._is_ascii:
                cells[base] = "┴" if y > base else "┬"
            elif not cells:
                cells[base] = glyph
            for row, text in cells.items():
                self._write(round(x) + offset, row, text * width, part)

    def _draw_band(self, index: int, series: Series) -> None:
        if series.lows is None or series.highs is None:
            return
        bounds: Floats = np.array(
            [
                (*self._locate(x, low), self._locate(x, high)[1])
                for x, low, high in zip(series.xs, series.lows, series.highs, strict=True)
            ]
        ).reshape(-1, 3)
        xs, lows, highs = bounds[~np.isnan(bounds).any(axis=1)].T
        is_band = series.kind != "points" and xs.size > 0
        if is_band:
            columns = np.arange(max(1, round(xs[0])), round(xs[-1]) + 1)
            xs, lows, highs = columns, np.interp(columns, xs, lows), np.interp(columns, xs, highs)
        style = self._get_style(self._get_part(index, "band"))
        for x, low, high in zip(
            *(v.round().astype(int).tolist() for v in (xs, lows, highs)), strict=True
        ):
            if is_band and not self._uses_glyphs:
                region = Region(self._margin + x, self._top - high, 1, high - low + 1)
                self._canvas.restyle(region, style)
                continue
            for row in range(low, high + 1):
                if self._is_free(x, row, 1):
                    self._overlay(x, row, "." if is_band else "│", self._get_part(index))

    def _draw_levels(self) -> None:
        levels = [(level, self._locate(1, level.y)[1]) for level in self._chart.levels]
        rows = [(level, round(row)) for level, row in levels if not math.isnan(row)]
        for level, row in rows:
            text = f"{level.name} {level.y:.4g}".strip()
            starts = range(1, self._right + 1 - cell_len(text))
            positions = ((x, row + shift) for shift in (0, 1, -1) for x in reversed(starts))
            self._place_label(positions, f" {text} ", "text")
        for _, row in rows:
            for column in range(1, self._right + 1):
                if self._is_free(column, row, 1):
                    self._overlay(column, row, "╌", "axis")

    def _place_label(self, positions: Iterator[tuple[int, int]], text: str, part: str) -> bool:
        """Write `text` at the first free one of `positions`, and return whether there was one."""
        for column, row in positions:
            if column > 0 and row > 0 and self._is_free(column, row, cell_len(text)):
                self._write(column, row, text, part)
                self._label_cells |= {(column + x, row) for x in range(cell_len(text))}
                return True
        return False

    def _draw_names(self) -> None:
        named = [(i, series.name) for i, series in enumerate(self._chart.series) if series.name]
        for index, name in named if len(self._chart.series) > 1 else ():
            glyph, part = self._get_glyph(index), self._get_part(index)
            text = f" {'■' if glyph == '█' else glyph} {name} " if glyph else f" {name} "
            width = cell_len(text)
            corners = (
                (column, row)
                for column in (self._right + 1 - width, 1, (self._right - width) // 2)
                for row in range(self._top, self._top // 2 - 1, -1)
            )
            if not self._place_label(
                chain(self._rank_label_positions(index, width), corners), text, part
            ):
                self._write(self._right + 1 - width, self._top - index, text, part)

    def _rank_label_positions(self, index: int, width: int) -> Iterator[tuple[int, int]]:
        """Yield positions beside a line, those farthest from the other lines first."""
        rows = dict(self._lines.get(index, {}).keys())
        others = [dict(cells.keys()) for other, cells in self._lines.items() if other != index]
        scored = []
        for start in range(self._right + 1 - width, 0, -1 if width < 6 else -2):
            line_rows = [rows[column] for column in range(start, start + width) if column in rows]
            for row in (max(line_rows) + 1, min(line_rows) - 1) if line_rows else ():
                columns = start + 1, start + width // 2, start + width - 2
                margins = [
                    abs(row - other[column]) - abs(row - rows[column])
                    for other in others
                    for column in columns
                    if column in other and column in rows
                ]
                clearance = min(2, min(margins, default=2))
                score = clearance - 0.3 * (max(line_rows) - min(line_rows)) + start / self._right
                scored.append((score, start, row))
        return ((start, row) for _, start, row in sorted(scored, reverse=True))

    def _draw_markers(self) -> None:
        for point in self._chart.marked_points:
            x, y = self._locate(point.x, point.y)
            if 0 <= x <= self._right and not math.isnan(y):
                column, row, width = round(x), round(y), cell_len(point.name)
                self._overlay(column, row, "◆", "point")
                starts = column - width // 2, column - width + 1, column, self._right + 1 - width
                positions = ((start, row + shift) for shift in (1, -1, 2, -2) for start in starts)
                self._place_label(positions, point.name, "point")
        marked_x = self._chart.marked_x
        if marked_x is None or self._bars or not 0 <= self._x_axis.locate(marked_x) <= self._right:
            return
        column = round(self._x_axis.locate(marked_x))
        for row in range(1, self._top + 1):
            if self._is_free(column, row, 1):
                self._overlay(column, row, "┊", "axis")
        for index in reversed(self._lines):
            series = self._chart.series[index]
            height = self._locate(marked_x, _interpolate(series, marked_x))[1]
            if not math.isnan(height):
                glyph = "@" if self._is_ascii else "●"
                # Halfway between two rows, the marker takes the one that the line is in.
                rows = round(height), math.floor(height), math.ceil(height)
                row = next((y for y in rows if (column, y) in self._lines[index]), rows[0])
                self._overlay(column, row, glyph, self._get_part(index))


def _keep_drawable(is_logarithmic: bool, *sequences: object) -> Floats:
    values = np.concatenate([[], *(np.asarray(sequence, float) for sequence in sequences)])
    drawable: Floats = values[np.isfinite(values) & ((values > 0) | (not is_logarithmic))]
    return drawable


def _interpolate(series: Series, x: float) -> float:
    """Return the value of a line at `x`, or NaN outside its range."""
    if series.kind == "points" or not len(series.xs) or not series.xs[0] <= x <= series.xs[-1]:
        return math.nan
    if series.kind == "step":
        return series.ys[int(np.searchsorted(series.xs, x, "right")) - 1]
    return float(np.interp(x, series.xs, series.ys))

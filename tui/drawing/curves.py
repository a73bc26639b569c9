"""Polylines as terminal cells, rasterised by plotext."""

import math
from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby

lazy import plotext

type Point = tuple[float, float]
type Cells = dict[tuple[int, int], str]

_BRAILLE_BLANK = "\u2800"


def rasterize_line(points: Iterable[Point], width: int, height: int, marker: str) -> Cells:
    """Return the glyph of each (column, row) on the line through `points`, with row 0 lowest.

    Integer coordinates are the centres of cells, and a NaN breaks the line. `marker` is
    "braille" or one character.
    """
    runs = groupby(points, lambda point: math.isnan(point[0] + point[1]))
    segments = tuple(_simplify_segment(run) for is_gap, run in runs if not is_gap)
    return _rasterize_segments(segments, width, height, marker)


def _simplify_segment(points: Iterable[Point]) -> tuple[Point, ...]:
    """Round to well under a braille dot, and keep only the extremes within a column of dots."""
    simplified: list[Point] = []
    for _, group in groupby(points, lambda point: round(2 * point[0] + 0.5)):
        column = [(round(x, 2), round(y, 2)) for x, y in group]
        if len(column) > 4:
            by_height = sorted(column, key=lambda point: point[1])
            column = [column[0], by_height[0], by_height[-1], column[-1]]
        simplified += column
    return tuple(simplified)


@lru_cache(maxsize=64)
def _rasterize_segments(
    segments: tuple[tuple[Point, ...], ...], width: int, height: int, marker: str
) -> Cells:
    figure = plotext.figure
    plotext.terminal.limit(False, False)
    figure.clear()
    figure.plot_size(width, height).axes(False)
    for segment in segments:
        xs, ys = map(list, zip(*segment, strict=True))
        figure.draw(figure.signal(xs, ys, marker=marker).lines(True))
    for name, size in (("x", width), ("y", height)):
        figure.ruler(name).lim(-0.5, size - 0.5).alignment(lim="edge").ticks([])
    return {
        (column, height - 1 - index): glyph
        for index, line in enumerate(figure.build().string(True).splitlines())
        for column, glyph in enumerate(line)
        if glyph not in (" ", _BRAILLE_BLANK)
    }


def merge_glyphs(first: str, second: str) -> str:
    """Return the union of two braille patterns, or else `second`."""
    is_braille = all(ord(glyph) >> 8 == ord(_BRAILLE_BLANK) >> 8 for glyph in (first, second))
    return chr(ord(first) | ord(second)) if is_braille else second

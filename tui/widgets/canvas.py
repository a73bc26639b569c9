"""The base class of the widgets that paint cells."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple, Self, override

from rich.style import Style
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from tui.drawing.canvas import Canvas


class _Frame(NamedTuple):
    """The border and the padding around the content of a widget with the outer `size`."""

    size: Size
    top: list[Strip]
    left: Strip
    right: Strip
    bottom: list[Strip]


class CanvasWidget(Widget):
    """A Line API widget that paints on a `Canvas`, and renders only the lines that change."""

    ALLOW_SELECT = False
    DEFAULT_CSS = "CanvasWidget { width: 1fr; height: 1fr; }"

    _canvas: Canvas | None = None
    _is_canvas_stale = False
    _frame: _Frame | None = None
    _is_frame_stale = False

    @cached_property
    def _style_cache(self) -> dict[str | tuple[str, ...], Style]:
        """Textual's own cache of component styles is cleared by every refresh."""
        return {}

    @cached_property
    def _lines(self) -> dict[int, Strip]:
        """The rendered rows of the canvas, each between the sides of the frame."""
        return {}

    def paint(self, canvas: Canvas) -> None:
        """Draw the widget's content."""
        raise NotImplementedError

    def repaint(self) -> None:
        """Paint again, after the content has changed."""
        self._is_canvas_stale = True
        if not self.display:
            # Refreshing a hidden widget makes Textual arrange the whole screen again.
            return
        if self._canvas is None:
            super().refresh()
        elif rows := self._update_canvas(self._canvas.size):
            self.refresh(*self._get_line_regions(rows))

    def _get_line_regions(self, rows: Iterable[int]) -> list[Region]:
        """Return the `rows` of the content with their sides, so that no line has to be cropped."""
        left, width = self.styles.gutter.left, self.outer_size.width
        return [Region(-left, y, width, 1) for y in rows]

    def get_style(self, *component_classes: str) -> Style:
        """Return the style of the `component_classes`, each laid over the widget's own."""
        if component_classes not in self._style_cache:
            first, *others = component_classes or (None,)
            style = self.get_component_rich_style(first) if first else self.rich_style
            for name in filter(None, others):
                style += self.get_overlay_style(name)
            self._style_cache[component_classes] = style
        return self._style_cache[component_classes]

    def get_overlay_style(self, component_class: str) -> Style:
        """Return only what `component_class` sets, to lay over another style."""
        if component_class not in self._style_cache:
            style = self.get_component_rich_style(component_class, partial=True)
            self._style_cache[component_class] = style
        return self._style_cache[component_class]

    @override
    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._is_canvas_stale = self._is_frame_stale = True
        self._style_cache.clear()
        self._lines.clear()
        super().refresh()

    @override
    def refresh(self, *regions: Region, **options: bool) -> Self:
        """With no arguments, as after a new title, refresh only the top and bottom lines."""
        self._is_frame_stale |= not regions
        if self._frame and not regions and not options:
            top = -self.styles.gutter.top
            return super().refresh(*self._get_line_regions([top, top + self.outer_size.height - 1]))
        return super().refresh(*regions, **options)

    @override
    def render_line(self, y: int) -> Strip:
        """Leave the content blank, so that Textual renders only the frame."""
        return Strip([])

    @override
    def render_lines(self, crop: Region) -> list[Strip]:
        """Put the rows in the frame here, since Textual computes it again for each line."""
        size, gutter = self.region.size, self.styles.gutter
        content_size = size - gutter.totals
        if not content_size:
            return super().render_lines(crop)
        if self._is_frame_stale or self._frame is None or self._frame.size != size:
            self._update_frame(size)
        if self._is_canvas_stale or self._canvas is None or self._canvas.size != content_size:
            self._update_canvas(content_size)
        frame, canvas, rows = self._frame, self._canvas, range(content_size.height)
        assert frame is not None
        assert canvas is not None
        for y in rows - self._lines.keys():
            line = Strip([*frame.left, *canvas.render_row(y), *frame.right], size.width)
            for line_filter in self.get_line_filters():
                line = line.apply_filter(line_filter, self.styles.background)
            self._lines[y] = line
        lines = [*frame.top, *map(self._lines.__getitem__, rows), *frame.bottom]
        lines = lines[crop.y : crop.bottom]
        return lines if crop.width == size.width else [x.crop(crop.x, crop.right) for x in lines]

    def _update_frame(self, size: Size) -> None:
        (width, height), gutter, previous = size, self.styles.gutter, self._frame
        *top, middle = super().render_lines(Region(0, 0, width, gutter.top + 1))
        bottom_region = Region(0, height - gutter.bottom, width, gutter.bottom)
        bottom = super().render_lines(bottom_region) if bottom_region else []
        left, right = middle.crop(0, gutter.left), middle.crop(width - gutter.right)
        self._frame, self._is_frame_stale = _Frame(size, top, left, right, bottom), False
        if previous and (previous.left, previous.right) != (left, right):
            self._lines.clear()

    def _update_canvas(self, size: Size) -> list[int]:
        """Paint a new canvas, and return the indices of the rows that changed."""
        canvas = Canvas(size, self.get_style())
        self.paint(canvas)
        changed_rows = canvas.find_changed_rows(self._canvas)
        self._canvas, self._is_canvas_stale = canvas, False
        for y in changed_rows:
            self._lines.pop(y, None)
        return changed_rows

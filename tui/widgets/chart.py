"""The chart widget."""

from copy import replace
from functools import cache, partial

from rich.style import Style
from textual.content import Content

from engine.document.figures import Chart
from tui.drawing.canvas import Canvas
from tui.terminal import format_text, get_display_mode
from tui.themes import SERIES_COUNT
from tui.widgets.canvas import CanvasWidget
lazy from tui.drawing.chart import ChartPainter

_MIN_WIDTH, _MIN_HEIGHT = 16, 4
_COLOR_INDICES = range(SERIES_COUNT)


class ChartView(CanvasWidget):
    """Draws a `Chart`: braille lines named beside the line, and bars that stand on the axis."""

    COMPONENT_CLASSES = {
        "chart--axis",
        "chart--text",
        "chart--point",
        "chart--selection",
        *(f"chart--{kind}-{index}" for kind in ("series", "band") for index in _COLOR_INDICES),
    }
    DEFAULT_CSS = """
    ChartView > .chart--axis, ChartView > .chart--text { color: $muted; }
    ChartView > .chart--point { color: $foreground; text-style: bold; }
    ChartView > .chart--selection { color: $foreground; text-style: bold reverse; }
    """ + "".join(
        f"ChartView > .chart--series-{index} {{ color: $series-{index}; }}"
        f"ChartView > .chart--band-{index} {{ background: $series-{index} 14%; }}"
        for index in _COLOR_INDICES
    )

    chart: Chart | None = None

    def show(self, chart: Chart | None) -> None:
        """Draw `chart`, or nothing. Its title, if it has one, becomes the border's."""
        previous, self.chart = self.chart, chart
        if chart and chart.title and (not previous or previous.title != chart.title):
            self.border_title = Content(format_text(self, chart.title))
        if chart is not previous:
            self.repaint()

    def paint(self, canvas: Canvas) -> None:
        if not self.chart or canvas.size.width < _MIN_WIDTH or canvas.size.height < _MIN_HEIGHT:
            return

        @cache
        def get_style(part: str) -> Style:
            if part == "background":
                return canvas.base_style
            style = self.get_style(f"chart--{part}")
            # Everything but a band is drawn over the background that is already there.
            return (
                style if part.startswith("band") else style.without_color + Style(color=style.color)
            )

        mode = get_display_mode(self)
        chart = self._convert_labels_to_ascii(self.chart) if mode.is_ascii else self.chart
        ChartPainter(
            chart, canvas, get_style, is_ascii=mode.is_ascii, has_color=mode.has_color
        ).paint()

    def _convert_labels_to_ascii(self, chart: Chart) -> Chart:
        """Return `chart` with the mathematics in its labels, such as λ, spelled in ASCII."""
        convert = partial(format_text, self)
        return replace(
            chart,
            x_label=convert(chart.x_label),
            series=[replace(series, name=convert(series.name)) for series in chart.series],
            levels=[replace(level, name=convert(level.name)) for level in chart.levels],
            marked_points=[
                replace(point, name=convert(point.name)) for point in chart.marked_points
            ],
        )

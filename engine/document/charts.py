"""Charts as SVG, drawn by matplotlib."""

import re
import warnings
from collections.abc import Iterable, Sequence
from io import StringIO
from unicodedata import normalize

import numpy as np
from matplotlib import rc_context
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator
from matplotlib.typing import RcKeyType

from engine.document.diagrams import shorten_label
from engine.document.figure_style import (
    FONT_FAMILY,
    LINE_COLOR,
    POINTS_PER_INCH,
    get_chart_height,
    select_series_color,
)
from engine.document.figures import Chart, Series
from engine.document.page_layout import estimate_width, split_scientific
from engine.document.typesetting import replace_control_characters

_LINE_STYLES = ("-", "--", "-.", ":")
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_POWER_OF_TEN = re.compile("10(⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]+)</text>")
_MAX_INSIDE_LEGEND_ENTRIES = 4
_DIGIT_WIDTH = 4.5
_BAR_GROUP_WIDTH = 0.8
# STIXGeneral ships with matplotlib. It only measures the text, which the SVG keeps as text.
_SETTINGS: dict[RcKeyType, object] = {
    "font.family": "STIXGeneral",
    "font.size": 9,
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "markov-tui",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.titlesize": 10,
    # A fixed position spares the search for one on each drawing.
    "axes.titley": 1.0,
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "grid.color": "#E4E4E4",
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.4,
    "lines.markersize": 4,
    "legend.edgecolor": "none",
}


def draw_chart(chart: Chart, width: float) -> str:
    """Draw the chart as SVG, `width` points wide."""
    with rc_context(_SETTINGS), warnings.catch_warnings():
        # The program that shows the SVG chooses the fonts, and an empty axis is no error.
        warnings.simplefilter("ignore", UserWarning)
        size = width / POINTS_PER_INCH, get_chart_height(width) / POINTS_PER_INCH
        figure = Figure(size)
        axes = figure.add_subplot()
        _draw_data(axes, chart)
        _draw_annotations(axes, chart)
        _configure_axes(axes, chart)
        _set_margins(axes, chart, width)
        output = StringIO()
        figure.savefig(output, format="svg", transparent=True, metadata={"Date": None})
    svg = _POWER_OF_TEN.sub(_raise_exponent, output.getvalue())
    return svg.replace("font-family: 'STIXGeneral'", f"font-family: {FONT_FAMILY}")


def _raise_exponent(match: re.Match[str]) -> str:
    """Write an exponent in ordinary digits, since the report's font has no superscript minus."""
    return f'10<tspan dy="-3.5" font-size="6.5">{normalize("NFKC", match[1])}</tspan></text>'


def _draw_data(axes: Axes, chart: Chart) -> None:
    bars = [index for index, series in enumerate(chart.series) if series.kind == "bar"]
    handles: list[Artist | tuple[Artist, ...]] = []
    for index, series in enumerate(chart.series):
        color_index = index if series.color_index is None else series.color_index
        color = select_series_color(color_index)
        xs, ys = np.asarray(series.xs, float), _mask_infinities(series.ys)
        if series.kind == "bar":
            width = _BAR_GROUP_WIDTH * min(np.diff(xs), default=1) / len(bars)
            xs = xs + width * (bars.index(index) - (len(bars) - 1) / 2)
            handles.append(axes.bar(xs, ys, width, color=color))
        elif series.kind == "points":
            handles += axes.plot(xs, ys, "o", color=color)
        else:
            handles += axes.plot(
                xs,
                ys,
                color=color,
                linestyle=_LINE_STYLES[color_index % len(_LINE_STYLES)],
                drawstyle="steps-post" if series.kind == "step" else "default",
            )
        _draw_interval(axes, series, xs, color)
    named = {
        handle: shorten_label(series.name)
        for handle, series in zip(handles, chart.series, strict=True)
        if series.name
    }
    if len(chart.series) > 1:
        legend = axes.legend(named.keys(), named.values(), handlelength=1.8, labelspacing=0.25)
        if _has_outside_legend(chart):
            legend.set_loc("center left")
            legend.set_bbox_to_anchor((1, 0.5))


def _mask_infinities(values: Sequence[float]) -> np.ndarray:
    array = np.asarray(values, float)
    return np.where(np.isfinite(array), array, np.nan)


def _draw_interval(axes: Axes, series: Series, xs: np.ndarray, color: str) -> None:
    if series.lows is None or series.highs is None:
        return
    lows, highs = _mask_infinities(series.lows), _mask_infinities(series.highs)
    if series.kind in ("bar", "points"):
        axes.vlines(xs, lows, highs, color=LINE_COLOR, linewidth=0.9)
    else:
        axes.fill_between(xs, lows, highs, color=color, alpha=0.18, linewidth=0)


def _draw_annotations(axes: Axes, chart: Chart) -> None:
    for level in chart.levels:
        axes.axhline(level.y, color=LINE_COLOR, linewidth=0.6, linestyle="--")
        axes.annotate(
            shorten_label(level.name),
            (1, level.y),
            (3, 0),
            xycoords=("axes fraction", "data"),
            textcoords="offset points",
            verticalalignment="center",
        )
    if chart.marked_x is not None:
        axes.axvline(chart.marked_x, color=LINE_COLOR, linewidth=0.7, linestyle=":")
    for point in chart.marked_points:
        axes.plot(point.x, point.y, "o", color=LINE_COLOR)
        is_on_right = point.x > np.mean(axes.get_xlim())
        axes.annotate(
            point.name,
            (point.x, point.y),
            (-4, 4) if is_on_right else (4, -11),
            textcoords="offset points",
            horizontalalignment="right" if is_on_right else "left",
        )


def _configure_axes(axes: Axes, chart: Chart) -> None:
    axes.set(
        title=replace_control_characters(chart.title),
        xlabel=replace_control_characters(chart.x_label),
        ylabel=replace_control_characters(chart.y_label),
        xscale="log" if chart.log_x else "linear",
        yscale="log" if chart.log_y else "linear",
    )
    for axis, is_logarithmic in ((axes.xaxis, chart.log_x), (axes.yaxis, chart.log_y)):
        axis.set_major_formatter(FuncFormatter(lambda value, _: _format_tick(value)))
        axis.set_minor_locator(NullLocator())
        if not is_logarithmic:
            is_integer = axis is axes.xaxis and all(
                x % 1 == 0 for series in chart.series for x in series.xs
            )
            axis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=is_integer))
        elif (limits := axis.get_view_interval())[1] < 100 * limits[0]:
            axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    if chart.y_range is not None:
        axes.set_ylim(chart.y_range)
    elif not chart.log_y and axes.get_ylim()[0] < 0 <= axes.dataLim.ymin:
        axes.set_ylim(bottom=0)
    if all(series.kind in ("line", "step") for series in chart.series):
        axes.margins(x=0)
    if ticks := chart.select_x_ticks():
        labels = [replace_control_characters(label) for label in ticks.values()]
        axes.set_xticks(list(ticks), labels, rotation=90 if _has_upright_ticks(chart) else 0)


def _has_outside_legend(chart: Chart) -> bool:
    return len(chart.series) > _MAX_INSIDE_LEGEND_ENTRIES and not chart.levels


def _has_upright_ticks(chart: Chart) -> bool:
    return sum(map(len, chart.select_x_ticks().values())) > 40


def _set_margins(axes: Axes, chart: Chart, width: float) -> None:
    """Leave room for the labels. A layout engine would nearly double the time of a chart."""

    def measure_widest(texts: Iterable[str]) -> float:
        return _DIGIT_WIDTH * max(map(estimate_width, texts), default=0)

    left = 24 + measure_widest(map(_format_tick, axes.yaxis.get_majorticklocs()))
    right = max(
        4 + measure_widest(map(_format_tick, axes.xaxis.get_majorticklocs())) / 2,
        6 + measure_widest(shorten_label(level.name) for level in chart.levels),
    )
    if _has_outside_legend(chart):
        right = 36 + measure_widest(shorten_label(series.name) for series in chart.series)
    tick_height = (
        measure_widest(chart.select_x_ticks().values()) if _has_upright_ticks(chart) else 9
    )
    height = get_chart_height(width)
    bottom, top = min(23 + tick_height, 0.55 * height), 18 if chart.title else 6
    right = min(right, 0.55 * width)
    axes.set_position(
        (left / width, bottom / height, 1 - (left + right) / width, 1 - (bottom + top) / height)
    )


def _format_tick(value: float) -> str:
    text = f"{value:,.0f}" if 1e4 <= abs(value) < 1e9 else f"{value + 0.0:.6g}"
    if parts := split_scientific(text):
        text = f"{parts[0]}×10{parts[1].translate(_SUPERSCRIPTS)}".removeprefix("1×")
    return text.replace("-", "−")

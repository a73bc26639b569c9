"""Charts on a canvas, and their axes."""

from itertools import pairwise

import pytest
from rich.style import Style
from textual.geometry import Size

from engine.document.figures import Chart, MarkedPoint, Series
from tui.drawing.axis import fit_axis
from tui.drawing.canvas import Canvas
from tui.drawing.chart import ChartPainter

LINES = [Series("rising", [0, 4], [0, 1]), Series("falling", [0, 4], [1, 0])]


def draw_chart(chart, is_ascii=False):
    canvas = Canvas(Size(40, 12), Style())
    ChartPainter(chart, canvas, lambda _: Style(), is_ascii=is_ascii, has_color=True).paint()
    return [
        "".join(segment.text for segment in canvas.render_row(y)) for y in range(canvas.size.height)
    ]


@pytest.mark.parametrize("length", [6, 10, 23, 40])
@pytest.mark.parametrize("high", [0.0037, 0.7, 1, 46, 12_345])
def test_ticks_are_evenly_spaced_and_the_axis_holds_the_data(high, length):
    axis = fit_axis(0, high, length, is_vertical=True)
    assert len({second - first for first, second in pairwise(axis.ticks)}) == 1
    assert axis.locate(high) <= length + 1e-6


def test_lines_are_braille_and_named():
    text = "".join(draw_chart(Chart("x", "y", LINES)))
    assert sum("\u2801" <= glyph <= "\u28ff" for glyph in text) > 40
    assert "rising" in text
    assert "falling" in text


def test_ascii_lines_have_a_glyph_each():
    text = "".join(draw_chart(Chart("x", "y", LINES), is_ascii=True))
    assert "* rising" in text
    assert "o falling" in text


def test_current_value_is_marked_on_each_line_and_a_point_is_named():
    chart = Chart("x", "y", LINES, marked_x=1, marked_points=[MarkedPoint("x = 2", 2, 0.5)])
    text = "".join(draw_chart(chart))
    assert text.count("●") == 2
    assert "x = 2" in text


def test_bars_are_solid_and_stand_on_the_axis():
    *plot_rows, axis_row, _ = draw_chart(Chart("n", "p", [Series("p", [0, 1], [0.6, 0.4], "bar")]))
    bar_columns = {column for column, glyph in enumerate(plot_rows[-1]) if glyph == "█"}
    assert len(bar_columns) >= 4
    assert {axis_row[column] for column in bar_columns} == {"▀"}


def test_names_that_would_touch_alternate_between_two_rows():
    names = ["sunny", "overcast", "drizzle", "showers", "snow", "hail", "windy"]
    series = Series("p", range(7), [0.1] * 7, "bar")
    *_, upper_row, lower_row = draw_chart(Chart("state", "p", [series], x_tick_labels=names))
    assert upper_row.split() == names[::2]
    assert lower_row.split() == names[1::2]


def test_chart_without_finite_values_says_so():
    chart = Chart("x", "y", [Series("wait", [0, 1], [float("inf")] * 2)])
    assert "No finite values" in "".join(draw_chart(chart))

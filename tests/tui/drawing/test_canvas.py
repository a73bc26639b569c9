import pytest
from rich.style import Style
from textual.geometry import Offset, Region, Size

from tui.drawing.canvas import Canvas


def render_text(canvas):
    return [
        "".join(segment.text for segment in canvas.render_row(y)) for y in range(canvas.size.height)
    ]


@pytest.mark.parametrize(
    ("x", "text", "expected"),
    [
        (0, "[b]x", "[b]x"),
        (-1, "abcdef", "bcde"),
        (0, "晴れ", "晴れ"),
        (1, "晴れ", " 晴 "),
        (-1, "晴れ", " れ "),
        (0, "e\u0301tat", "e\u0301tat"),
    ],
)
def test_text_is_clipped_to_whole_characters(x, text, expected):
    canvas = Canvas(Size(4, 1), Style())
    canvas.write(x, 0, text, Style())
    assert render_text(canvas) == [expected]


def test_a_path_turns_corners_and_leaves_its_ends_free():
    canvas = Canvas(Size(4, 3), Style())
    canvas.draw_path([Offset(0, 2), Offset(0, 0), Offset(3, 0)], Style())
    assert render_text(canvas) == ["┏━━ ", "┃   ", "    "]


def test_an_overlay_keeps_the_background():
    canvas = Canvas(Size(1, 1), Style.parse("on blue"))
    canvas.overlay(0, 0, "x", Style.parse("red"))
    [segment] = canvas.render_row(0)
    assert segment.style == Style.parse("red on blue")


def test_control_characters_never_reach_the_terminal():
    canvas = Canvas(Size(6, 1), Style())
    canvas.write(0, 0, "a\x1b[2J", Style())
    assert render_text(canvas) == ["a�[2J "]


def test_changed_rows_differ_in_a_glyph_or_a_style():
    previous, canvas = Canvas(Size(4, 3), Style()), Canvas(Size(4, 3), Style())
    canvas.put(1, 0, "x", Style())
    canvas.fill(Region(-2, 2, 3, 5), Style(bold=True))
    assert canvas.find_changed_rows(previous) == [0, 2]
    assert canvas.find_changed_rows(Canvas(Size(5, 3), Style())) == [0, 1, 2]

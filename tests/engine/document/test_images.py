"""Figures as SVG and PNG, and graphs as DOT and Mermaid."""

import math
import random
import struct
from itertools import product
from xml.etree import ElementTree

import pytest

from engine.document.blocks import Paragraph
from engine.document.diagrams import render_dot, render_mermaid
from engine.document.figures import Chart, ChessBoard, FigureRow, Graph, GridWorld, Series
from engine.document.images import adapt_to_pages, draw_png, draw_svg
from engine.errors import InputError
from engine.numbers import NumberFormat
from tests.engine.document.samples import FOREIGN_NAMES, MARKUP_NAMES, build_cycle

NAMES = [*MARKUP_NAMES[:-1], *FOREIGN_NAMES, "_hidden", "&amp;", r"\N"]
CHART = Chart("x", "y", [Series(name, [0, 1], [0, 1]) for name in NAMES])


def list_texts(figure):
    elements = ElementTree.fromstring(draw_svg(figure)).iter("{http://www.w3.org/2000/svg}text")
    return [element.text for element in elements]


@pytest.mark.parametrize("figure", [build_cycle(NAMES), CHART], ids=["graph", "chart"])
def test_names_are_text_in_svg(figure):
    assert set(NAMES) <= set(list_texts(figure))


def test_row_holds_each_of_its_figures():
    row = FigureRow([build_cycle(["left", "b"]), GridWorld(1, 1, values={(0, 0): 0.8125})])
    assert {"left", "0.812"} <= set(list_texts(row))


def test_long_name_is_wrapped_in_its_state():
    assert {"a state with a", "rather long name"} <= set(
        list_texts(build_cycle(["a state with a rather long name", "b"]))
    )


def test_board_shows_its_pieces():
    assert 'id="white-knight"' in draw_svg(ChessBoard({0: "N"}))


def test_chart_skips_infinite_values():
    assert "y" in list_texts(Chart("x", "y", [Series("", [1, 2, 3], [1, 2, math.inf])], log_y=True))


def test_short_logarithmic_axis_has_several_ticks():
    chart = Chart("x", "y", [Series("", [3_000, 30_000], [0, 1])], log_x=True)
    assert {"5000", "10,000", "20,000"} <= set(list_texts(chart))


def test_chart_names_no_font_of_matplotlib():
    assert "STIX" not in draw_svg(CHART)


def test_png_is_wide_enough_for_a_slide():
    (width,) = struct.unpack(">I", draw_png(build_cycle("abc"))[16:20])
    assert width >= 1920


def test_drawing_prints_nothing(capfd):
    draw_svg(FigureRow([build_cycle(["棋", "b"]), Chart("棋", "y", [])]))
    assert capfd.readouterr() == ("", "")


def test_dense_graph_is_drawn_with_every_label():
    sources, targets = zip(
        *random.Random(1).sample([*product(range(60), repeat=2)], 200), strict=True
    )
    graph = Graph(range(60), ["s"] * 60, sources, targets, ["p"] * 200)
    assert list_texts(graph).count("p") == 200


def test_large_graph_in_a_report_becomes_a_note():
    blocks = adapt_to_pages([build_cycle(["s"] * 1000)])
    assert list(blocks) == [Paragraph("The graph has 1,000 states; at most 60 are drawn.", "note")]


def test_large_graph_is_refused_as_an_image():
    with pytest.raises(InputError, match="1,000 states"):
        draw_svg(build_cycle(["s"] * 1000))


def test_dot_quotes_names():
    assert r'label="[b]\"|<i>"' in render_dot(build_cycle(MARKUP_NAMES), NumberFormat())


def test_mermaid_encodes_names():
    text = render_mermaid(build_cycle(MARKUP_NAMES), NumberFormat())
    assert '(("#91;b#93;#34;#124;#60;i#62;"))' in text

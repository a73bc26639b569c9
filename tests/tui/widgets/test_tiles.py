"""Tiles, heat levels and numbers that fit a tile."""

import math
from fractions import Fraction

import pytest
from textual.geometry import Offset, Size

from tui.widgets.board import measure_square
from tui.widgets.tiles import HEAT_LEVEL_COUNT, Tiling, format_to_width, rank_heat_levels


@pytest.mark.parametrize(
    ("value", "width", "expected"),
    [
        (Fraction(67, 73), 7, "0.918"),
        (0.9178, 4, ".918"),
        (-13.0, 7, "−13"),
        (-0.0001, 7, "0.000"),
        (-math.inf, 2, "−∞"),
        (123456.0, 3, "1e5"),
        (-100, 3, ""),
    ],
)
def test_a_number_is_rounded_to_its_tile_and_never_cut(value, width, expected):
    assert format_to_width(value, width) == expected


def test_heat_levels_follow_rank_and_keep_ties():
    levels = rank_heat_levels({"a": 0.998, "b": 0.999, "c": 0.999 + 1e-14, "d": -math.inf})
    assert levels == {"d": 0, "a": 3, "b": HEAT_LEVEL_COUNT - 1, "c": HEAT_LEVEL_COUNT - 1}


def test_the_centre_of_a_tile_is_in_its_cell():
    tiling = Tiling(Offset(3, 1), Size(7, 3), gap=1)
    assert tiling.find_cell(tiling.get_center((2, 5))) == (2, 5)


@pytest.mark.parametrize(("available", "expected"), [((43, 16), (5, 2)), ((96, 41), (11, 5))])
def test_squares_grow_with_the_pane(available, expected):
    assert measure_square(Size(*available)) == expected

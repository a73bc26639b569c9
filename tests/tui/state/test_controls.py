from fractions import Fraction

import pytest

from engine.errors import InputError
from tui.state.controls import Choice, NamedValue, Slider

PLACES = Slider("places", "places", "inf", 1, 0, 12, named_values=(NamedValue("inf", "∞", 12),))


@pytest.mark.parametrize(
    ("value", "step_count", "expected"),
    [("1", 1, "1.05"), ("2/3", 1, "0.7"), ("2/3", -1, "0.65"), ("0", -1, "0"), ("100", 1, "100.5")],
)
def test_slider_steps_on_an_exact_grid(value, step_count, expected):
    assert Slider("rate", "λ", value, Fraction(1, 20), 0, 5).step_value(step_count) == expected


def test_bounded_slider_stops_at_its_maximum():
    assert Slider("p", "p", "0.95", Fraction(1, 20), 0, 1, is_bounded=True).step_value(10) == "1"


def test_named_value_steps_from_its_position():
    assert PLACES.step_value(-1) == 11


@pytest.mark.parametrize(("text", "expected"), [("∞", "inf"), (" INF ", "inf"), ("3", 3)])
def test_typed_value_is_parsed(text, expected):
    assert PLACES.parse_value(text) == expected


def test_integer_slider_refuses_a_fraction():
    with pytest.raises(InputError, match=r"places must be a whole number ≥ 0; got '1/2'"):
        PLACES.parse_value("1/2")


def test_choice_wraps_around():
    assert Choice("mode", "mode", "a", {"a": "A", "b": "B", "c": "C"}).step_value(-1) == "c"

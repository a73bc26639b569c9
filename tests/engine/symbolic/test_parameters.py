"""Definitions of parameters."""

from fractions import Fraction

import pytest

from engine.errors import InputError
from engine.symbolic.parameters import (
    list_independent_parameters,
    parse_definitions,
    resolve_parameters,
)

DEFINITIONS = parse_definitions({"q": "1 - p", "p": "0,4", "lambda": "-2", "step_cost": "2lambda"})


def test_definitions_resolve_in_any_order():
    expected = {"q": Fraction(3, 5), "p": Fraction(2, 5), "λ": -2, "step_cost": -4}
    assert resolve_parameters(DEFINITIONS) == expected


def test_override_reaches_dependent_parameters():
    assert resolve_parameters(DEFINITIONS, {"p": Fraction(1, 4)})["q"] == Fraction(3, 4)


def test_free_parameter_gives_formulas():
    assert resolve_parameters(DEFINITIONS, free=["p"])["q"].format_text() == "1−p"


def test_only_numbers_are_independent():
    assert list_independent_parameters(DEFINITIONS) == ["p", "λ"]


def test_cycle_is_named():
    with pytest.raises(InputError, match="cycle: p → q → p"):
        resolve_parameters(parse_definitions({"p": "1-q", "q": "1-p"}))


@pytest.mark.parametrize("name", ["n", "pi", "rest", "min", "2p", "a b"])
def test_invalid_name_is_refused(name):
    with pytest.raises(InputError, match=name):
        parse_definitions({name: "1"})

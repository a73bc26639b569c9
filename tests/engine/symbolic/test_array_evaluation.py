"""Evaluation on index arrays agrees with evaluation of each instance."""

from fractions import Fraction

import numpy as np
import pytest

from engine.symbolic.array_evaluation import (
    ElementError,
    evaluate_condition,
    evaluate_elements,
    evaluate_integers,
    evaluate_ratios,
)
from engine.symbolic.evaluation import parse_value
from engine.symbolic.parser import parse_rule_expression

VALUES = {"N": Fraction(6), "p": Fraction(2, 5)}
INDICES = {"i": np.repeat(np.arange(7), 7), "j": np.tile(np.arange(7), 7)}


def parse(text):
    return parse_rule_expression(text, [*VALUES, *INDICES])


@pytest.mark.parametrize(
    "text",
    [
        "p",
        "1 - i/N",
        "p(i-j)/(j-7)",
        "min(i, j, 5/2) + max(i/2, p)",
        "(i-j) mod 4",
        "binomial(N, j) (i/N)^j (1-i/N)^(N-j)",
        "(1e15i + 1)(1e15j - 1) + 4e18 + 4e18i",
        "0 < i < j or not j = 2",
        "i > 0 and N/i > 2",
    ],
)
def test_ratios_equal_the_scalar_values(text):
    numerators, denominators = evaluate_ratios(parse(text), VALUES, INDICES)
    actual = [*map(Fraction, numerators.tolist(), denominators.tolist(), strict=True)]
    assert actual == evaluate_elements(parse(text), VALUES, INDICES).tolist()


def test_integers_may_come_from_a_division():
    actual = evaluate_integers(parse("i(i+1)/2"), VALUES, {"i": np.arange(4)})
    assert actual.tolist() == [0, 1, 3, 6]


def test_constant_condition_has_the_length_of_the_indices():
    assert evaluate_condition(parse("N > 2"), VALUES, INDICES).tolist() == [True] * 49


def test_elements_keep_free_parameters():
    elements = evaluate_elements(parse("i q"), VALUES, {"i": np.array([0, 2])})
    assert elements.tolist() == [0, parse_value("2q")]


@pytest.mark.parametrize(("text", "index"), [("i/2", 7), ("1/(j-3)", 3), ("j > 1 and 1/(j-2)", 2)])
def test_error_gives_the_first_invalid_position(text, index):
    with pytest.raises(ElementError) as raised:
        evaluate_integers(parse(text), VALUES, INDICES)
    assert raised.value.index == index

"""Roots and signs of functions of one parameter."""

import pytest

from engine.symbolic.evaluation import parse_value
from engine.symbolic.expression import format_text
from engine.symbolic.roots import find_sign_intervals


def list_positive_roots(text):
    return [interval.low for interval in find_sign_intervals(parse_value(text))[1:]]


def test_rational_and_quadratic_roots_are_exact():
    roots = list_positive_roots("x(3x-1)(x^2-x-1)(x^2+1)(x^2-8)")
    assert [format_text(root.expression) for root in roots] == ["1/3", "(1+√5)/2", "2√2"]


def test_cubic_root_is_numerical():
    [root] = list_positive_roots("x^3-2")
    assert root.value == pytest.approx(2 ** (1 / 3), rel=1e-14)


def test_sign_changes_at_odd_zeros_and_poles_only():
    intervals = find_sign_intervals(parse_value("x(x-1)^2(2-x)/(x-3)"))
    assert [(i.low.exact, i.sign) for i in intervals] == [(0, -1), (2, 1), (3, -1)]

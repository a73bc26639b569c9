"""Arithmetic and textbook form of rational functions."""

import math
import operator
import pickle
import random
from fractions import Fraction

import numpy as np
import pytest

from engine.symbolic.evaluation import parse_value
from engine.symbolic.rational import PolynomialRing, RationalFunction, substitute

p = RationalFunction.from_parameter("p")


@pytest.mark.parametrize("seed", range(20))
def test_arithmetic_commutes_with_substitution(seed):
    generator = random.Random(seed)
    point = {name: Fraction(generator.randrange(1, 10**9), 10**9 + 7) for name in "pqλ"}
    pairs = [(RationalFunction.from_parameter(name), value) for name, value in point.items()]
    pairs += [(Fraction(-2, 3), Fraction(-2, 3)), (Fraction(3), 3)]
    for _ in range(12):
        (f, x), (g, y) = generator.sample(pairs, 2)
        operation = generator.choice([operator.add, operator.sub, operator.mul, operator.truediv])
        if y:
            pairs.append((operation(f, g), operation(Fraction(x), y)))
    assert [substitute(f, point) for f, _ in pairs] == [x for _, x in pairs]
    assert [parse_value(str(f)) for f, _ in pairs] == [f for f, _ in pairs]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-p+1", "1−p"),
        ("2p-1", "2p−1"),
        ("p-p^2", "p(1−p)"),
        ("p^2-2p+1", "(1−p)²"),
        ("1-p^3", "1−p³"),
        ("2pq-2p^6q", "2pq(1−p⁵)"),
        ("(1-p^2)/(2-2p)", "(p+1)/2"),
        ("1/(2p)", "1/(2p)"),
        ("-a-b", "−(a+b)"),
        ("p^2/(p-1-p^2)", "−p²/(p²−p+1)"),
        ("1/(λ-μ)", "1/(λ−μ)"),
        ("λ/(μ-λ)", "λ/(μ−λ)"),
        ("1-(1-a)(1-b)", "a+b−ab"),
        ("p^2/(p^2+(1-p)^2)", "p²/(2p²−2p+1)"),
        ("(ρ^3+ρ^2)/(ρ^3+2ρ^2+4ρ+4)", "ρ²(ρ+1)/(ρ³+2ρ²+4ρ+4)"),
        ("p1 p2", "p₁p₂"),
    ],
)
def test_textbook_form(text, expected):
    assert parse_value(text).format_text() == expected


def test_constant_result_is_a_fraction():
    assert type(p / 2 + (1 - p) / 2) is Fraction


def test_equal_functions_of_different_rings_are_one_key():
    assert len({parse_value("(p + q) - q"), p, pickle.loads(pickle.dumps(p))}) == 1


def test_object_arrays_multiply():
    matrix = np.array([[1 - p, p], [np.int64(0), 1]], dtype=object)
    assert (p * matrix @ matrix)[0, 1] == p**2 * (2 - p)


def test_function_can_be_substituted():
    assert parse_value("λ/(λ+μ)").substitute({"λ": parse_value("ρμ")}) == parse_value("ρ/(1+ρ)")


def test_substitution_at_a_pole_raises():
    with pytest.raises(ZeroDivisionError):
        (1 / p).substitute({"p": 0})


def test_evaluation_has_no_cancellation():
    ratio = (1 - p) / p
    ruin = (1 - ratio**50) / (1 - ratio**100)
    assert ruin.evaluate_many("p", [Fraction(1, 2)]) == [0.5]


def test_evaluation_at_a_pole_is_nan():
    assert math.isnan((1 / p).evaluate_many("p", [Fraction(0)])[0])


def test_derivative():
    assert (p / (1 - p)).differentiate("p") == 1 / (1 - p) ** 2


def test_denominators_are_cleared_by_their_least_common_multiple():
    ring = PolynomialRing(["p"])
    _, denominator = ring.clear_denominators([1 / (2 * p), Fraction(1, 4), 1 / p**2])
    assert ring.divide(denominator, ring.one) == 4 * p**2

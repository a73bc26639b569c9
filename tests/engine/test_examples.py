"""The gallery's chains, against their classical answers."""

from fractions import Fraction
from importlib.resources import files
from math import comb, perm

import numpy as np
import pytest

from engine.examples import EXAMPLES
from engine.formats.chain.loading import load_chain


def normalize_weights(weights):
    return [Fraction(weight) / sum(weights) for weight in weights]


def test_every_file_is_in_the_gallery():
    names = {file.name for file in (files("assets") / "examples").iterdir()}
    assert names == {example.file for example in EXAMPLES.values()}


@pytest.mark.parametrize("name", [name for name, x in EXAMPLES.items() if x.tab == "chain"])
def test_chain_reads_without_adjustment(name):
    assert load_chain(name).notes == []


@pytest.mark.parametrize(
    ("name", "weights"),
    [
        ("two-states", [Fraction(1, 4), Fraction(1, 3)]),
        ("land-of-oz", [2, 1, 2]),
        ("umbrellas", [Fraction(3, 4), 1, 1, 1]),
        ("cycle-walk", [1] * 5),
        ("ehrenfest-urns", [comb(6, k) for k in range(7)]),
        ("machine-repair", [Fraction(perm(3, k), 4**k) for k in range(4)]),
        ("single-queue", [Fraction(2, 3) ** k for k in range(5)]),
    ],
)
def test_stationary_distribution(name, weights):
    assert load_chain(name).stationary[0].tolist() == normalize_weights(weights)


P, Q = Fraction(3, 5), Fraction(2, 5)


@pytest.mark.parametrize(
    ("name", "start", "target", "expected"),
    [
        ("ruin", "2", "4", (1 - (P / Q) ** 2) / (1 - (P / Q) ** 4)),
        ("penneys-game", "start", "THH", Fraction(3, 4)),
        (
            "tennis",
            "(0,0)",
            "hold",
            P**4 * (1 + 4 * Q + 10 * Q**2) + 20 * P**5 * Q**3 / (1 - 2 * P * Q),
        ),
        ("craps", "0", "win", Fraction(244, 495)),
        ("wright-fisher", "1", "4", Fraction(1, 4)),
        ("moran", "1", "5", Fraction(1, 2) / (1 - Fraction(1, 2**5))),
    ],
)
def test_hitting_probability(name, start, target, expected):
    chain = load_chain(name)
    assert chain.hitting(target).probability[chain.get_index(start)] == expected


@pytest.mark.parametrize(
    ("name", "expected"), [("coin-pattern", 10), ("coupon-collector", Fraction(147, 10))]
)
def test_absorption_time(name, expected):
    assert load_chain(name).absorption_times[0] == expected


def test_inventory_follows_its_description():
    expected = np.zeros((6, 6))
    for stock in range(6):
        for demand, probability in enumerate([0.3, 0.4, 0.2, 0.1]):
            expected[stock, max((5 if stock <= 1 else stock) - demand, 0)] += probability
    assert load_chain("inventory", exact=False).to_array() == pytest.approx(expected)


def test_tandem_queues_tend_to_the_product_form():
    chain = load_chain("tandem-queues", parameters={"K": 30})
    assert chain.stationary[0, 0] == pytest.approx((1 - 1 / 2) * (1 - 1 / 3))


def test_pagerank_is_the_fixed_point_of_its_links():
    chain = load_chain("pagerank")
    rank = dict(zip(chain.states, chain.stationary[0], strict=True))
    followed = rank["home"] / 3 + rank["cart"] / 5
    assert rank["shop"] == Fraction(17, 20) * followed + Fraction(3, 100)

"""Hitting probabilities and times."""

import math
from fractions import Fraction
from itertools import islice

import numpy as np
import pytest

from engine.chain import Chain
from engine.errors import InputError
from tests.engine.chain.chains import create_birth_death_matrix, create_ruin, format_values


def test_ehrenfest_urn_has_the_published_times():
    rows = {k: {k - 1: Fraction(k, 4), k + 1: Fraction(4 - k, 4)} for k in range(1, 4)}
    hitting = Chain({0: {1: 1}, **rows, 4: {3: 1}}).hitting("4")
    assert format_values(hitting.time) == ["64/3", "61/3", "56/3", "15", "0"]


def test_gamblers_ruin_has_the_closed_form():
    hitting, ratio = create_ruin(5, "2/5").hitting("5"), Fraction(3, 2)
    assert hitting.probability.tolist() == [(1 - ratio**k) / (1 - ratio**5) for k in range(6)]
    assert hitting.time.tolist() == [math.inf] * 5 + [0]


def test_conditional_time_in_fair_ruin():
    times = create_ruin(4).hitting("4").conditional_time
    assert format_values(times) == ["nan", "5", "4", "7/3", "0"]


def test_conditional_time_equals_the_time_where_the_target_is_certain():
    hitting = create_ruin(4).hitting(["0", "4"])
    assert hitting.conditional_time.tolist() == hitting.time.tolist()


def test_conditional_time_is_right_where_the_probability_underflows():
    """Given that the goal is reached, the game with the odds reversed has the same duration."""
    unlikely, likely = (
        Chain(create_birth_death_matrix(800, up, 1 - up, is_absorbing=True)).hitting(799)
        for up in (0.1, 0.9)
    )
    assert unlikely.probability[1] == 0
    assert unlikely.conditional_time[1:] == pytest.approx(likely.conditional_time[1:], rel=1e-9)


def test_first_passage_time_is_geometric():
    probabilities = Chain([["3/4", "1/4"], [0, 1]]).hitting([1]).iterate_first_passage(0)
    assert format_values(list(islice(probabilities, 4))) == ["0", "1/4", "3/16", "9/64"]


def test_one_name_is_one_target():
    assert Chain(np.eye(12)).hitting("10").targets.tolist() == [10]


def test_empty_target_is_refused():
    with pytest.raises(InputError, match="at least one state"):
        Chain(np.eye(2)).hitting([])

import math
from fractions import Fraction as F

import pytest

from engine.bus import Bus
from engine.bus.design import find_fewest_places
from engine.bus.model import ROUTINGS


@pytest.mark.parametrize("routing", ROUTINGS)
def test_fewest_places_match_a_linear_search(routing):
    losses = (Bus("1.5", places=n, routing=routing).separate.loss_probability for n in range(50))
    expected = next(places for places, loss in enumerate(losses) if loss < 0.002)
    assert find_fewest_places(Bus("1.5", routing=routing).separate, F(2, 1000)) == expected


def test_no_buffer_removes_the_loss_of_an_overload():
    assert find_fewest_places(Bus(4).separate, F(1, 2)) == math.inf


def test_target_beyond_the_search_is_undecided():
    assert find_fewest_places(Bus(2).shared, F(1, 10**9)) is None

"""First-passage times, Z and Kemeny's constant."""

from fractions import Fraction

import numpy as np
import pytest

from engine.chain import Chain
from engine.errors import InputError
from tests.engine.chain.chains import (
    assert_close,
    create_land_of_oz,
    create_random_rows,
    create_ruin,
    format_values,
)


def test_land_of_oz_has_the_published_results():
    passage = create_land_of_oz().passage
    times = [["0", "4", "10/3"], ["8/3", "0", "8/3"], ["10/3", "4", "0"]]
    assert format_values(passage.times) == times
    assert (75 * passage.z).tolist() == [[86, 3, -14], [6, 63, 6], [-14, 3, 86]]
    assert passage.kemeny == Fraction(32, 15)


def test_kemenys_constant_of_two_states_is_a_formula():
    assert str(Chain([["1-a", "a"], ["b", "1-b"]]).passage.kemeny) == "1/(a + b)"


@pytest.mark.parametrize("order_count", [0, 30])
def test_float_times_match_exact_hitting_times(order_count):
    chains = (Chain(create_random_rows(seed, order_count)) for seed in range(80))
    for chain in filter(lambda chain: chain.is_irreducible, chains):
        expected = np.array([chain.hitting(target).time for target in range(chain.size)]).T
        assert chain.passage.times.tolist() == expected.tolist()
        assert_close(chain.to_floats().passage.times, expected)


def test_single_state_has_no_passage_time():
    assert Chain([["1"]]).passage.kemeny == 0


def test_reducible_chain_is_refused():
    with pytest.raises(InputError, match="3 communicating classes"):
        _ = create_ruin(4).passage

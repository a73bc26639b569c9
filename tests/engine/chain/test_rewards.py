"""Total, average and discounted rewards."""

import numpy as np
import pytest

from engine.chain import Chain
from engine.errors import InputError
from tests.engine.chain.chains import create_birth_death_matrix, create_land_of_oz, create_ruin


def test_land_of_oz_rewards():
    rewards = create_land_of_oz().compute_rewards({"nice": 10}, 0.9)
    assert rewards.compute_average() == 2
    assert (49 * rewards.discounted).tolist() == [900, 1300, 900]
    assert rewards.total.size == 0


def test_total_of_a_unit_reward_is_the_absorption_time():
    chain = create_ruin(4, "p")
    assert chain.compute_rewards([1] * 5).total.tolist() == chain.absorption_times.tolist()


def test_discount_may_be_a_parameter_of_a_symbolic_chain():
    rewards = Chain([["1-p", "p"], [0, 1]]).compute_rewards([1, 0], "d")
    assert rewards.discounted[0].substitute({"d": 1, "p": 2}) * 2 == 1


@pytest.mark.parametrize("size", [20, 300, 700])
@pytest.mark.parametrize("discount", [0, 0.95])
def test_signed_rewards_match_numpy(size, discount):
    matrix = create_birth_death_matrix(size, 0.3, 0.4)
    vector = np.random.default_rng(0).normal(size=size)
    expected = np.linalg.solve(np.eye(size) - discount * matrix.toarray(), vector)
    actual = Chain(matrix).compute_rewards(vector, discount).discounted
    assert actual == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("discount", [1, -0.1])
def test_discount_out_of_range_is_refused(discount):
    with pytest.raises(InputError, match="discount must be at least 0 and less than 1"):
        create_land_of_oz().compute_rewards([1, 2, 3], discount)


@pytest.mark.parametrize("rewards", [[1, np.nan], [1, 10**400], [[1], [1, 2]], [1], None])
def test_invalid_rewards_are_refused(rewards):
    with pytest.raises(InputError):
        Chain(np.eye(2)).compute_rewards(rewards)

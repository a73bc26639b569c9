"""Powers of the transition matrix."""

import numpy as np
import pytest

from engine.chain import Chain
from engine.errors import InputError
from tests.engine.chain.chains import (
    create_birth_death_matrix,
    create_land_of_oz,
    create_ruin,
    format_values,
)


def test_land_of_oz_after_two_steps():
    chain = create_land_of_oz()
    assert format_values(chain.distribution(2)) == ["7/16", "3/16", "3/8"]
    assert format_values(chain.power(2)[1]) == ["3/8", "1/4", "3/8"]


@pytest.mark.parametrize("steps", [0, 3, 21])
def test_exact_distribution_is_a_row_of_the_power(steps):
    chain = create_ruin(6, "1/3")
    expected = np.linalg.matrix_power(chain.to_array(), steps).tolist()
    assert chain.power(steps).tolist() == expected
    assert chain.distribution(steps, 2).tolist() == expected[2]


def test_billion_steps_reach_the_stationary_distribution():
    chain = Chain(np.random.default_rng(0).random((60, 60)), normalise=True)
    assert chain.distribution(10**9) == pytest.approx(chain.stationary[0], rel=1e-12)


def test_sparse_steps_match_dense_steps():
    matrix = create_birth_death_matrix(600, 0.3, 0.4)
    expected = Chain(matrix.toarray()).distribution(50, 300)
    assert Chain(matrix).distribution(50, 300) == pytest.approx(expected, rel=1e-12)


def test_exact_power_past_the_digit_limit_is_refused():
    with pytest.raises(InputError, match="4,000 digits"):
        create_land_of_oz().distribution(10**9)


@pytest.mark.parametrize("steps", [-1, 1.5, "n", 10**19])
def test_invalid_step_count_is_refused(steps):
    with pytest.raises(InputError, match="steps must be an integer"):
        create_land_of_oz().power(steps)


def test_closed_form_of_floats_is_that_of_their_fractions():
    floats, exact = create_land_of_oz().to_floats(), create_land_of_oz()
    forms = [str(chain.compute_closed_form().get_entry(0, 0)) for chain in (floats, exact)]
    assert forms[0] == forms[1]


@pytest.mark.parametrize("exit_probability", [1e-17, 0.1 + 0.2, 1 / 7, 2**-0.5])
def test_closed_form_of_floats_is_stochastic(exit_probability):
    chain = Chain([[1 - exit_probability, exit_probability], [0, 1]])
    assert chain.compute_closed_form().get_entry(0, 1).coefficients == (1, -1)


def test_high_power_keeps_a_slow_mode():
    """Two fast classes exchange mass once in 10^15 steps, so Pⁿ seems constant for a long time."""
    matrix = np.kron([[1, 1e-15], [1e-15, 1]], np.full((2, 2), 0.5))
    mass = Chain(matrix).distribution(10**15)[2:].sum()
    assert mass == pytest.approx((1 - np.exp(-2)) / 2, rel=1e-12)

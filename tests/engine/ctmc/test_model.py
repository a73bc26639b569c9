"""Continuous-time chains, against derivations and Norris, "Markov Chains", chapters 2 and 3."""

import math
from fractions import Fraction

import numpy as np
import pytest

from engine.ctmc import ContinuousChain
from engine.errors import InputError
from tests.engine.chain.chains import (
    assert_close,
    create_birth_death_matrix,
    create_random_rows,
    format_values,
)


def create_repair_chain():
    return ContinuousChain({0: {1: "2"}, 1: {0: "3", 2: "1"}, 2: {1: "3"}})


def test_stationary_distribution_differs_from_that_of_the_jump_chain():
    chain = create_repair_chain()
    assert (17 * chain.stationary[0]).tolist() == [9, 6, 2]
    assert (8 * chain.jump_chain.stationary[0]).tolist() == [3, 4, 1]


def test_generator_and_holding_times():
    chain = create_repair_chain()
    assert chain.generator.tolist() == [[-2, 2, 0], [3, -4, 1], [0, 3, -3]]
    assert format_values(chain.holding_times) == ["1/2", "1/4", "1/3"]


def test_classes_have_no_period():
    chain = create_repair_chain()
    assert chain.classes == [(["0", "1", "2"], True, None)]
    assert chain.limit().tolist() == chain.stationary[0].tolist()


def test_return_time_is_a_holding_time_plus_a_hitting_time():
    chain = create_repair_chain()
    assert chain.return_times[0] == Fraction(1, 2) + chain.hitting(0).time[1]


def test_z_inverts_its_definition():
    chain = create_repair_chain()
    assert (chain.passage.z @ (chain.stationary - chain.generator) == np.eye(3)).all()


def test_absorption_time_is_a_sum_of_exponentials():
    chain = ContinuousChain({"a": {"b": "λ"}, "b": {"end": "μ"}})
    rate_a, rate_b = chain.exit_rates[:2]
    assert chain.absorption_times[0] == 1 / rate_a + 1 / rate_b
    assert chain.absorption_variances[0] == 1 / rate_a**2 + 1 / rate_b**2
    assert chain.holding_times[2] == math.inf


def test_variance_of_a_long_erlang_time_does_not_cancel():
    variance = ContinuousChain(3 * np.eye(401, k=1)).absorption_variances[0]
    assert variance == pytest.approx(400 / 9, rel=1e-13)


def test_chain_without_transitions_stays():
    for zero in (0, "0"):
        chain = ContinuousChain([[zero, zero], [zero, zero]])
        assert chain.distribution(5, 1).tolist() == [0, 1]
        assert chain.limit(1).tolist() == [0, 1]


@pytest.mark.parametrize("scale", [Fraction(1, 10**40), 1, 10**40])
def test_stiff_rates_match_fractions(scale):
    for seed in range(40):
        rows = np.array(create_random_rows(seed, 15))
        rates = (
            rows
            * scale
            * np.array([10 ** (3 * (k % 4)) for k in range(len(rows))], object)[:, None]
        )
        exact, floats = ContinuousChain(rates), ContinuousChain(rates.astype(float))
        for name in ("stationary", "fundamental", "absorption_probabilities", "return_times"):
            assert_close(getattr(floats, name), getattr(exact, name))
        assert_close(floats.hitting(1).conditional_time, exact.hitting(1).conditional_time)
        assert_close(floats.absorption_variances, exact.absorption_variances, 1e-9)


@pytest.mark.parametrize("rate", [1e-15, 1e15])
def test_sparse_times_scale_with_the_rates(rate):
    chain = ContinuousChain(create_birth_death_matrix(2_001, 0.5, 0.5, is_absorbing=True) * rate)
    stakes = np.arange(1, 2_000)
    assert chain.absorption_times * rate == pytest.approx(stakes * (2_000 - stakes), rel=1e-9)


def test_discount_is_a_rate():
    rewards = ContinuousChain([["-2", "2"], [0, 0]]).compute_rewards([6, 0], 1)
    assert rewards.total.tolist() == [3]
    assert rewards.discounted.tolist() == [2, 0]


def test_closed_form_of_norris_example():
    form = ContinuousChain([[-2, 1, 1], [1, -1, 0], [2, 1, -3]]).compute_closed_form()
    assert format_values(form.get_entry(0, 0).coefficients) == ["3/8", "1/4", "3/8"]


def test_sample_path_spends_the_stationary_fractions_of_time():
    times, states = create_repair_chain().simulate(20_000, seed=0)
    fractions = np.bincount(states, np.diff(times, append=20_000)) / 20_000
    assert 17 * fractions == pytest.approx([9, 6, 2], rel=0.03)


def test_sample_path_ends_at_absorption():
    assert ContinuousChain([[-1, 1], [0, 0]]).simulate(1e9, seed=0).states.tolist() == [0, 1]


@pytest.mark.parametrize("time", [-1, math.inf, math.nan])
def test_invalid_time_is_refused(time):
    with pytest.raises(InputError, match="time must be finite and at least 0"):
        create_repair_chain().distribution(time)


def test_sample_path_with_too_many_jumps_is_refused_in_advance():
    with pytest.raises(InputError, match="1,000,000,000,000 jumps"):
        ContinuousChain([[0, 1], [2, 0]]).simulate(1e12)


def test_entries_are_those_of_the_generator():
    chain = ContinuousChain({"a": {"b": "2"}, "b": {}})
    assert [[chain.get_entry(i, j) for j in (0, 1)] for i in (0, 1)] == [[-2, 2], [0, 0]]

"""P(t) against closed forms, scipy and high-precision arithmetic."""

import math

import mpmath
import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.linalg import expm_multiply
from scipy.stats import poisson

from engine.ctmc import ContinuousChain
from engine.errors import InputError
from tests.engine.chain.chains import create_birth_death_matrix


@pytest.mark.parametrize("time", [0, 1e-9, 0.3, 40, 1e300])
def test_norris_example_has_the_closed_form(time):
    chain = ContinuousChain([[-2, 1, 1], [1, -1, 0], [2, 1, -3]])
    expected = 3 / 8 + math.exp(-2 * time) / 4 + 3 * math.exp(-4 * time) / 8
    assert chain.transition_matrix(time)[0, 0] == pytest.approx(expected, rel=1e-13)
    assert chain.distribution(time)[0] == pytest.approx(expected, rel=1e-13)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("time", [1e-10, 1e-3, 1e5])
def test_stiff_rates_keep_12_digits_in_every_entry(seed, time):
    generator = np.random.default_rng(seed)
    rates = 10.0 ** generator.uniform(-9, 9, (5, 5)) * (generator.random((5, 5)) < 0.5)
    np.fill_diagonal(rates, 0)
    with mpmath.workdps(400):
        matrix = mpmath.matrix(rates.tolist())
        matrix -= mpmath.diag([mpmath.fsum(row) for row in rates.tolist()])
        expected = np.array(mpmath.expm(matrix * time).tolist(), float)
    chain = ContinuousChain(rates)
    assert chain.transition_matrix(time) == pytest.approx(expected, rel=1e-12, abs=1e-300)
    assert chain.distribution(time) == pytest.approx(expected[0], rel=1e-12, abs=1e-300)


def test_poisson_process_keeps_its_tiny_probabilities():
    chain, expected = ContinuousChain(np.eye(100, k=1)), poisson.pmf(np.arange(99), 0.5)
    assert chain.distribution(0.5)[:99] == pytest.approx(expected, rel=1e-12, abs=0)
    assert chain.transition_matrix(0.5)[0, :99] == pytest.approx(expected, rel=1e-12, abs=0)


def test_large_sparse_chain_matches_scipy():
    generator = 7 * (create_birth_death_matrix(6_000, 0.4, 0.5) - sparse.eye_array(6_000))
    chain = ContinuousChain(generator)
    expected = expm_multiply(generator.T * 30, chain.create_distribution(50))
    assert chain.distribution(30, 50) == pytest.approx(expected, abs=1e-13)


@pytest.mark.parametrize("size", [3, 200])
def test_curve_matches_single_times(size):
    chain = ContinuousChain(create_birth_death_matrix(size, 0.5, 0.25))
    times = [*np.linspace(0, 9, 40), 1.5]
    expected = np.array([chain.distribution(time) for time in times])
    assert chain.compute_distributions(times) == pytest.approx(expected, abs=1e-12)


def test_too_many_jumps_of_a_large_chain_are_refused():
    with pytest.raises(InputError, match="jumps"):
        ContinuousChain(create_birth_death_matrix(6_000, 0.5, 0.5)).distribution(1e12)

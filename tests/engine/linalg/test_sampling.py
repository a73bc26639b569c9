"""Sample paths have the transition frequencies of their matrix."""

from itertools import islice

import numpy as np
import pytest
from scipy.stats import chi2

from engine.chain import Chain
from engine.errors import InputError
from tests.engine.chain.chains import create_birth_death_matrix, create_land_of_oz, create_ruin


def compute_p_value(matrix, contexts, path):
    """Test that, in each context, the last state of each pair is drawn from the first one's row."""
    size = len(matrix)
    cells = (contexts * size + path[:-1]) * size + path[1:]
    counts = np.bincount(cells, minlength=(contexts.max() + 1) * size**2).reshape(-1, size, size)
    expected = counts.sum(axis=2, keepdims=True) * matrix
    is_tested = expected > 5
    statistic = ((counts - expected)[is_tested] ** 2 / expected[is_tested]).sum()
    return chi2.sf(statistic, is_tested.sum() - is_tested.any(axis=2).sum())


@pytest.mark.parametrize(
    "matrix",
    [
        create_land_of_oz().to_floats().to_array(),
        Chain(np.random.default_rng(0).random((20, 20)) ** 8, normalise=True).to_array(),
        create_birth_death_matrix(60, 0.5, 0.5).toarray(),
    ],
)
def test_path_is_markov_with_the_given_matrix(matrix):
    path = Chain(matrix).simulate(300_000, seed=1)
    assert matrix[path[:-1], path[1:]].min() > 0
    assert 0.001 < compute_p_value(matrix, path[:-2], path[1:]) < 0.999


def test_deterministic_cycle_is_followed():
    chain = Chain({state: {(state + 1) % 5_003: 1} for state in range(5_003)})
    assert chain.simulate(40_000, 7).tolist() == [(7 + step) % 5_003 for step in range(40_001)]


def test_absorbed_path_stays():
    assert len(set(create_ruin(4).simulate(10_000, "2", seed=0)[100:].tolist())) == 1


def test_seed_determines_the_path():
    first, second, third = (create_land_of_oz().simulate(5_000, seed=seed) for seed in (1, 1, 2))
    assert first.tolist() == second.tolist()
    assert first.tolist() != third.tolist()


def test_start_is_drawn_from_an_initial_distribution():
    chain = create_land_of_oz()
    assert {chain.simulate(0, [0.5, 0, 0.5], seed)[0] for seed in range(20)} == {0, 2}


def test_iterator_begins_at_the_start():
    assert list(islice(Chain([[0, 1], [1, 0]]).sample_path(1), 3)) == [1, 0, 1]


def test_negative_seed_is_refused():
    with pytest.raises(InputError, match="seed must be"):
        create_land_of_oz().simulate(3, seed=-1)

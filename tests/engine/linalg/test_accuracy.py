"""Floats against fractions and closed forms, on stiff, reducible and periodic chains."""

from decimal import Decimal

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.linalg import spsolve

from engine.chain import Chain
from engine.ctmc import ContinuousChain
from tests.engine.chain.chains import assert_close, create_birth_death_matrix, create_random_rows

RESULT_NAMES = (
    "stationary",
    "fundamental",
    "absorption_times",
    "absorption_probabilities",
    "return_times",
)


@pytest.mark.parametrize("order_count", [0, 15, 120])
def test_floats_match_fractions(order_count):
    for seed in range(120):
        rows = create_random_rows(seed, order_count)
        exact, floats = Chain(rows), Chain(np.array(rows, float))
        assert floats.classes == exact.classes
        for name in RESULT_NAMES:
            assert_close(getattr(floats, name), getattr(exact, name))
        assert_close(floats.long_run(), exact.long_run())
        for name in ("probability", "time", "conditional_time"):
            assert_close(getattr(floats.hitting(1), name), getattr(exact.hitting(1), name))
        if order_count < 100:
            assert_close(floats.absorption_variances, exact.absorption_variances, 1e-9)


def test_tiny_exits_keep_their_ratio():
    tiny = 1e-14
    rows = [[1, 0, 0, 0], [tiny, 0.7 - tiny, 0.3, 0], [0, 0.4, 0.6 - 3 * tiny, 3 * tiny]]
    probabilities = Chain([*rows, [0, 0, 0, 1]]).absorption_probabilities
    assert probabilities[0] == pytest.approx([4 / 13, 9 / 13], rel=1e-12)


def test_state_that_rounds_to_absorbing_is_transient():
    chain = Chain([[1, 0, 0], [1e-17, 1 - 4e-17, 3e-17], [0, 0, 1]])
    assert chain.transient.tolist() == [1]
    assert chain.absorption_probabilities[0] == pytest.approx([1 / 4, 3 / 4], rel=1e-14)


def test_time_past_the_range_of_floats_is_finite():
    chain = Chain({"a": {"b": 1e-200, "a": 1}, "b": {"a": 1, "end": 1e-200}})
    assert float(chain.absorption_times[0] / Decimal("1e400")) == pytest.approx(1)
    assert float(chain.absorption_variances[0] / Decimal("1e800")) == pytest.approx(1)


def test_return_time_past_the_range_of_floats_is_finite():
    time = Chain(create_birth_death_matrix(201, 1 / 2, 1 / 200)).return_times[0]
    assert float(time / Decimal("1e400")) == pytest.approx(1 / 0.99)


@pytest.mark.parametrize("size", [101, 201, 400, 20_000])
def test_steep_birth_death_distribution(size):
    stationary = Chain(create_birth_death_matrix(size, 1 / 2, 1 / 200)).stationary[0]
    expected = 0.99 * 100.0 ** np.arange(1 - size, 1.0)
    assert stationary.min() >= 0
    assert stationary == pytest.approx(expected, rel=1e-12 if size < 500 else 1e-9, abs=1e-300)


@pytest.mark.parametrize("size", [300, 10_001])
def test_fair_gamblers_ruin(size):
    chain = Chain(create_birth_death_matrix(size, 0.5, 0.5, is_absorbing=True))
    stakes, tolerance = np.arange(1, size - 1), 1e-12 if size < 500 else 1e-9
    assert chain.absorption_times == pytest.approx(stakes * (size - 1 - stakes), rel=tolerance)
    assert chain.absorption_probabilities[:, 1] == pytest.approx(stakes / (size - 1), rel=tolerance)


def test_biased_gamblers_ruin_keeps_its_tiny_probabilities():
    chain = Chain(create_birth_death_matrix(10_001, 0.48, 0.52, is_absorbing=True))
    wins = (12 / 13) ** np.arange(9_999, 0, -1.0) * (1 - (12 / 13) ** np.arange(1, 10_000.0))
    assert chain.absorption_probabilities[:, 1] == pytest.approx(wins, rel=1e-9, abs=1e-300)


def test_two_modes_separated_by_probabilities_that_underflow():
    """By symmetry each half has mass 1/2, though the middle has probability 1e-500."""
    ups = np.where(np.arange(1000) < 500, 0.05, 0.5)
    self_loops = 1 - np.append(ups, 0) - np.insert(ups[::-1], 0, 0)
    matrix = sparse.diags_array([ups[::-1], self_loops, ups], offsets=[-1, 0, 1])
    for form in (matrix.tocsr(), matrix.toarray()):
        assert Chain(form).stationary[0][[0, -1]] == pytest.approx([0.45, 0.45], rel=1e-11)


def test_random_sparse_chain_matches_scipy():
    size, generator = 3_000, np.random.default_rng(1)
    sources = np.repeat(np.arange(size - 2), 4)
    entries = np.full(len(sources), 0.25), (sources, generator.integers(size, size=len(sources)))
    matrix = sparse.csr_array(entries, shape=(size, size))
    chain = Chain(matrix)
    inner = matrix[chain.transient][:, chain.transient]
    times = spsolve((sparse.eye_array(inner.shape[0]) - inner).tocsc(), np.ones(inner.shape[0]))
    assert chain.absorption_times == pytest.approx(times, rel=1e-9)
    assert chain.absorption_probabilities.sum(axis=1) == pytest.approx(1, rel=1e-9)


def test_random_sparse_chain_with_tiny_exits_matches_the_dense_solver():
    size, generator = 2_600, np.random.default_rng(3)
    targets = np.stack([generator.permutation(size) for _ in range(4)], axis=1)
    weights = (0.5 + generator.random(targets.shape)) * np.where(targets < size - 2, 1, 1e-9)
    targets[-2:] = [[size - 2], [size - 1]]
    entries = weights.ravel(), (np.arange(size).repeat(4), targets.ravel())
    matrix = sparse.csr_array(entries, shape=(size, size))
    iterated, dense = (Chain(form, normalise=True) for form in (matrix, matrix.toarray()))
    assert "largest" in iterated.transitions.accuracy
    assert iterated.compute_absorption_distribution(3) == pytest.approx(
        dense.compute_absorption_distribution(3), rel=1e-10
    )
    assert iterated.absorption_probabilities == pytest.approx(
        dense.absorption_probabilities, rel=1e-10
    )


@pytest.mark.parametrize("spread", [0.01, 0.3, 3])
@pytest.mark.parametrize("is_absorbing", [False, True])
def test_random_birth_death_chain_matches_the_dense_solver(spread, is_absorbing):
    ups, downs = np.random.default_rng(5).lognormal(0, spread, (2, 599))
    ups[0], downs[-1] = (0, 0) if is_absorbing else (1, 1)
    rates = sparse.diags_array([downs, ups], offsets=[-1, 1])
    chain, dense = ContinuousChain(rates), ContinuousChain(rates.toarray())
    for name in ("stationary", "absorption_times", "absorption_probabilities"):
        assert getattr(chain, name) == pytest.approx(getattr(dense, name), rel=1e-9, abs=0)
    assert chain.long_run(300) == pytest.approx(dense.long_run(300), rel=1e-9, abs=0)


def test_grid_with_drift_has_the_product_form():
    """Two independent queues, of which one is nearly empty and the other nearly full."""
    queues = [sparse.diags_array([1.0, rho], offsets=[-1, 1], shape=(50, 50)) for rho in (0.1, 10)]
    weights = np.outer(10.0 ** np.arange(50), 0.1 ** np.arange(50)).ravel()
    stationary = ContinuousChain(sparse.kronsum(*queues)).stationary[0]
    assert stationary == pytest.approx(weights / weights.sum(), rel=1e-9, abs=0)

"""Running totals of sample paths."""

import pytest

from engine.chain.sample_paths import run_sample_paths
from engine.ctmc import ContinuousChain
from tests.engine.chain.chains import create_land_of_oz, create_ruin


def test_restarted_paths_estimate_the_absorption_results():
    paths = run_sample_paths(create_ruin(4), "1", 0, 20_000)
    assert paths.estimate({1, 2, 3}) == pytest.approx(3, rel=0.05)
    assert paths.estimate({4}) == pytest.approx(1 / 4, rel=0.08)


def test_endless_path_estimates_the_stationary_distribution():
    paths = run_sample_paths(create_land_of_oz(), None, 0, 20_000)
    assert paths.estimate({1}) == pytest.approx(1 / 5, rel=0.05)


def test_continuous_path_weights_states_by_time():
    paths = run_sample_paths(ContinuousChain([[-1, 1], [9, -9]]), None, 0, 20_000)
    assert paths.estimate({1}) == pytest.approx(1 / 10, rel=0.05)


def test_longer_run_extends_a_shorter_one():
    short, long = (run_sample_paths(create_land_of_oz(), None, 3, count) for count in (10, 30))
    assert long.path[:11] == short.path


def test_no_estimate_before_a_path_is_complete():
    assert run_sample_paths(create_ruin(4), "2", 0, 1).estimate({4}) is None

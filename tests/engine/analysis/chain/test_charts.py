"""Charts over time, and sample paths, against distributions that are known."""

import math

import pytest

from engine.analysis.chain import charts
from engine.analysis.chain.paths import compare_sample_paths
from tests.engine.analysis.chain import models
from tests.engine.analysis.chain.models import analyze


def test_first_passage_is_geometric():
    analysis = analyze("a -> a 2/3\na -> b 1/3\n", targets=("b",))
    (series,) = charts.build_first_passage_chart(analysis).series
    assert series.ys[:4] == pytest.approx([0, 1 / 3, 2 / 9, 4 / 27])


def test_first_passage_in_continuous_time_is_exponential():
    analysis = analyze("ctmc\na -> b 2\nb -> a 5\n", targets=("b",))
    (series,) = charts.build_first_passage_chart(analysis).series
    assert series.ys == pytest.approx([1 - math.exp(-2 * time) for time in series.xs])


def test_distance_shrinks_by_the_second_eigenvalue():
    (series,) = charts.build_distance_chart(analyze(models.OZ)).series
    assert series.ys[:3] == pytest.approx([0.6, 0.15, 0.0375])


def test_trajectory_follows_the_closed_form():
    series = charts.build_trajectory_chart(analyze(models.NORRIS_GENERATOR), "t").series[0]
    expected = [3 / 8 + math.exp(-2 * t) / 4 + 3 * math.exp(-4 * t) / 8 for t in series.xs]
    assert series.ys == pytest.approx(expected)


@pytest.mark.parametrize("text", [None, models.OZ, models.RUIN, models.BIRTH_DEATH_RATES])
def test_sample_paths_approach_the_exact_values(text):
    for comparison in compare_sample_paths(analyze(text), 20_000):
        assert comparison.sampled == pytest.approx(float(comparison.exact), rel=0.1)

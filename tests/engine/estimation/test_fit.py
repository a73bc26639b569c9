"""The fitted chain, against direct counts and scipy's statistics."""

import math
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
import scipy.stats

from engine.errors import InputError
from engine.estimation import fit_chain

SEQUENCE = [10, 10, 12, 10, 12, 12, 10, 10]


@pytest.mark.parametrize(
    "data",
    [
        SEQUENCE,
        [SEQUENCE],
        np.array(SEQUENCE),
        np.array([SEQUENCE], np.uint8),
        np.array(SEQUENCE, float),
        np.array(SEQUENCE, str),
        [[], SEQUENCE[:4], tuple(SEQUENCE[3:])],
    ],
)
def test_forms_give_the_same_chain(data):
    fit = fit_chain(data)
    assert fit.states == ["10", "12"]
    assert list(map(str, fit.chain.to_array().flat)) == ["1/2", "1/2", "2/3", "1/3"]


@pytest.mark.parametrize(
    ("low", "high", "step"), [(0, 3, 1), (-100, 100, 1), (0, 300, 2), (0, 3_000, 1), (0, 5, 10**12)]
)
def test_counts_never_cross_sequences(low, high, step):
    generator = np.random.default_rng(high)
    sequences = [step * generator.integers(low, high, length) for length in (40_000, 1, 0, 900)]
    fit = fit_chain(sequences)
    rows, columns = fit.counts.nonzero()
    pairs = [(int(fit.states[i]), int(fit.states[j])) for i, j in zip(rows, columns, strict=True)]
    expected = Counter(pair for sequence in sequences for pair in pairwise(sequence.tolist()))
    assert dict(zip(pairs, fit.counts[rows, columns].tolist(), strict=True)) == expected
    assert fit.sequence_count == 3


def test_intervals_are_wilsons():
    fit = fit_chain(list("aabacabbba"))
    for (row, column), count in np.ndenumerate(fit.counts):
        expected = scipy.stats.binomtest(count, fit.counts[row].sum()).proportion_ci(
            method="wilson"
        )
        assert fit.intervals[row, column] == pytest.approx(tuple(expected))
        assert fit.get_interval(row, column) == pytest.approx(tuple(expected))


def test_order_test_is_the_g_test_of_the_observed_table():
    fit = fit_chain([*np.random.default_rng(1).integers(0, 4, 300).tolist(), 9])
    expected = scipy.stats.chi2_contingency(fit.counts[:-1], correction=False, lambda_=0)
    assert fit.order_test == pytest.approx((expected.statistic, expected.dof, expected.pvalue))


def test_log_likelihood_is_that_of_the_path():
    assert fit_chain(SEQUENCE).log_likelihood == pytest.approx(math.log(0.5**4 * (2 / 3) ** 2 / 3))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([], "no transition"),
        ([["a"], ["b"]], "no transition"),
        ("SSRRS", r"list\(text\)"),
        (3, "must be a list"),
        (["a", ["b"]], "only states"),
        (np.zeros((2, 2, 2)), "one-dimensional"),
        (np.array([1, np.nan, 1]), "NaN"),
        ([[["a"], ["b"]]], "hashable"),
        (np.arange(200_001), "200,001 distinct states"),
    ],
)
def test_bad_data_is_refused(data, message):
    with pytest.raises(InputError, match=message):
        fit_chain(data)

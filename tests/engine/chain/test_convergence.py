"""Limits, mixing times and eigenvalues."""

from fractions import Fraction

import numpy as np
import pytest
from scipy import sparse

from engine.chain import Chain
from tests.engine.chain.chains import create_land_of_oz, create_random_rows

TWO_CYCLE = {"a": {"b": 1}, "b": {"a": 1}}


def test_limit_depends_on_the_start():
    chain = Chain([["0", "1"], ["1", "0"]])
    assert chain.limit(0) is None
    assert chain.long_run(0).tolist() == [Fraction(1, 2)] * 2
    assert chain.limit([0.5, 0.5]).tolist() == [Fraction(1, 2)] * 2


@pytest.mark.parametrize("half", [0.5, "1/2"])
def test_periodic_class_with_balanced_phases_has_a_limit(half):
    assert Chain({"s": {"a": half, "t": half}, "t": {"a": 1}, **TWO_CYCLE}).limit()[2] == 0.5


@pytest.mark.parametrize(
    "rows",
    [
        {"s": {"a": 0.500000000001, "b": 0.499999999999}},
        {
            "s": {"a": 0.49999999995, "b": 0.49999999995, "t": 1e-10},
            "t": {"a": 0.50000000001, "b": 0.49999999999},
        },
    ],
)
def test_slightly_unbalanced_phases_have_no_limit(rows):
    assert not Chain(rows | TWO_CYCLE).has_limiting_distribution()


def test_rounding_of_floats_does_not_unbalance_phases():
    rows = {"s": {"a": 0.1 + 0.2, "b": 0.3, "end": 0.4}}
    assert Chain(rows | TWO_CYCLE).has_limiting_distribution()


def test_formulas_have_a_limit_only_if_their_phases_are_identically_balanced():
    assert Chain({"s": {"a": "p", "b": "p", "s": "rest"}} | TWO_CYCLE).has_limiting_distribution()
    assert not Chain({"s": {"a": "p", "b": "1-p"}} | TWO_CYCLE).has_limiting_distribution()


@pytest.mark.parametrize("seed", range(60))
def test_limit_by_state_matches_distant_distributions(seed):
    chain = Chain(create_random_rows(seed))
    late = np.array([chain.to_floats().distribution(10**6 + step) for step in range(12)])
    for limit, values in zip(chain.limit_by_state(), late.T, strict=True):
        if np.ptp(values) > 1e-9:
            assert limit is None
        else:
            assert float(limit) == pytest.approx(values[0], abs=1e-9)


def create_chain_with_long_period(is_balanced):
    """A lazy line of 3,000 transient states, and a cycle of 1,000."""
    line = {state: {state: 0.5, state + 1: 0.5} for state in range(3_000)}
    cycle = {3_000 + phase: {3_000 + (phase + 1) % 1_000: 1} for phase in range(1_000)}
    if is_balanced:
        line[2_999] = dict.fromkeys(cycle, 0.001)
    return Chain(line | cycle)


@pytest.mark.parametrize("is_balanced", [False, True])
def test_limit_is_decided_for_a_period_of_1000(is_balanced):
    limits = create_chain_with_long_period(is_balanced).limit_by_state()
    assert limits[0] == 0
    assert limits[-1] == (pytest.approx(0.001) if is_balanced else None)


@pytest.mark.parametrize("is_balanced", [False, True])
def test_limit_is_decided_behind_a_large_random_graph(is_balanced):
    size, generator = 3_000, np.random.default_rng(0)
    targets = generator.integers(size, size=(size + 2, 6))
    targets[:, 4:] = [size, size + is_balanced]
    targets[size:] = [[size + 1], [size]]
    entries = np.full(targets.size, 1 / 6), (np.arange(size + 2).repeat(6), targets.ravel())
    assert Chain(sparse.csr_array(entries)).has_limiting_distribution() == is_balanced


def test_land_of_oz_mixes_in_one_step():
    chain = create_land_of_oz()
    assert chain.mixing_time == 1
    assert chain.compute_worst_distance(1) == pytest.approx(0.2)
    assert chain.second_eigenvalue_modulus == pytest.approx(1 / 4)


@pytest.mark.parametrize("flip", [0.25, 0.1, 0.003, 1e-7])
def test_mixing_time_of_two_states_has_the_closed_form(flip):
    # The distance after n steps is (1 − 2·flip)ⁿ/2.
    expected = np.ceil(np.log(0.5) / np.log1p(-2 * flip))
    assert Chain([[1 - flip, flip], [flip, 1 - flip]]).mixing_time == expected


@pytest.mark.parametrize("matrix", [TWO_CYCLE, np.eye(2), [["1-p", "p"], ["p", "1-p"]]])
def test_mixing_time_needs_a_regular_numeric_chain(matrix):
    assert Chain(matrix).mixing_time is None

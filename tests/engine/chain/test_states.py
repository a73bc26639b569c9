"""State names, initial distributions, classes and periods."""

import math

import numpy as np
import pytest

from engine.chain import Chain
from engine.errors import InputError
from tests.engine.chain.chains import create_birth_death_matrix, create_random_rows, create_ruin


def test_transient_class_has_a_period():
    assert Chain([[0, 1, 0], [0.5, 0, 0.5], [0, 0, 1]]).classes[0] == (["0", "1"], False, 2)


def test_class_without_a_cycle_has_no_period():
    assert Chain([[0, 1], [0, 1]]).classes[0].period is None


@pytest.mark.parametrize("seed", range(40))
def test_periods_are_the_gcd_of_the_return_times(seed):
    matrix = np.array(create_random_rows(seed), float)
    powers = [np.linalg.matrix_power(matrix, exponent) for exponent in range(1, 30)]
    for states, _, period in Chain(matrix).classes:
        state = int(states[0])
        returns = [step for step, power in enumerate(powers, 1) if power[state, state]]
        assert period == (math.gcd(*returns) or None)


def test_subclasses_are_in_the_order_of_their_visits():
    structure = Chain({0: {2: 1}, 1: {0: 1}, 2: {1: 1}}).structure
    assert [part.tolist() for part in structure.get_subclasses(0)] == [[0], [2], [1]]


def test_large_sparse_chain_has_the_classes_of_a_small_one():
    chain = Chain(create_birth_death_matrix(700, 0.5, 0.5, is_absorbing=True))
    summary = [(len(states), recurrent, period) for states, recurrent, period in chain.classes]
    assert summary == [(1, True, 1), (698, False, 2), (1, True, 1)]


def test_default_start_is_s0():
    assert Chain(np.eye(2), ["end", "s0"]).start == 1


@pytest.mark.parametrize(
    ("start", "message"),
    [
        ("z", "No state is called 'z'"),
        (7, "No state is called '7'"),
        ([1, 0], r"vector of length 3; got \(2,\)"),
        ([0.5, 0.4, 0], "got sum 9/10"),
        ({"0": 1.5, "1": -0.5}, "the entry for '1' is -1/2"),
        ({"0": "p"}, "Give a value to p"),
    ],
)
def test_invalid_start_is_refused(start, message):
    with pytest.raises(InputError, match=message):
        create_ruin(2).distribution(1, start)

"""Exact elimination on sparse and dense matrices."""

from fractions import Fraction

import numpy as np
import pytest

from engine.chain import Chain
from engine.errors import InputError
from engine.linalg import FLOATS, MAX_EXACT_STATES, create_matrix_from_entries
from tests.engine.chain.chains import create_ruin


def test_line_of_2000_states_is_solved_exactly():
    chain = create_ruin(2_000, "1/3")
    assert chain.absorption_probabilities[999, 1] == Fraction(2**1000 - 1, 2**2000 - 1)


@pytest.mark.parametrize(("size", "degree"), [(25, 25), (150, 3)])
def test_solutions_satisfy_their_equations(size, degree):
    generator = np.random.default_rng(0)
    sources, targets = np.arange(size).repeat(degree), generator.integers(size, size=size * degree)
    weights = generator.integers(1, 5, len(sources)).astype(object)
    matrix = create_matrix_from_entries(size, sources, targets, weights)
    states, ones = np.arange(size), matrix.field.full(size, 1)
    solver, system = (
        matrix.create_solver(states, 1),
        np.diag(matrix.row_sums[states]) - matrix.get_block(states, states),
    )
    system[states, states] += 1
    b = ones * (states % 3)
    assert (system @ solver.solve(b) == b).all()
    assert (solver.solve_left(b) @ system == b).all()


def test_duplicate_entries_add_and_zeros_are_dropped():
    weights = np.array([Fraction(1, 3), 0, Fraction(2, 3)])
    entries = create_matrix_from_entries(2, [1, 0, 1], [0, 0, 0], weights).entries
    assert [part.tolist() for part in entries] == [[1], [0], [1]]


def test_fractions_past_the_state_limit_become_floats():
    matrix = create_matrix_from_entries(MAX_EXACT_STATES + 1, [0], [1], np.array([Fraction(1)]))
    assert matrix.field is FLOATS


@pytest.mark.parametrize("size", [800, 2_000])
def test_fundamental_matrix_past_the_size_limit_is_refused(size):
    with pytest.raises(InputError, match="exact values") as caught:
        _ = create_ruin(size, "1/3").fundamental
    assert caught.value.fixes[0].field == "exact"


def test_results_are_fractions():
    chain = Chain([[Fraction(1, 2), Fraction(1, 2)], [0, 1]])
    results = chain.fundamental, chain.power(0), chain.distribution(0), chain.long_run()
    assert {type(value) for result in results for value in result.flat} == {Fraction}

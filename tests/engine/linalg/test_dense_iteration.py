"""The iterative dense solvers agree with elimination, or give up."""

import numpy as np
import pytest

from engine.chain import Chain
from engine.linalg.dense_iteration import DeflatedJacobiSolver, iterate_stationary
from engine.linalg.dense_solvers import BlockEliminationSolver
from engine.linalg.solvers import AccuracyError


def create_dense_matrix(size, exponent=1, coupling=1.0):
    """Random weights to the power `exponent`, in two blocks joined by `coupling`."""
    weights = np.random.default_rng(size).random((size, size)) ** exponent
    weights[: size // 2, size // 2 :] *= coupling
    weights[size // 2 :, : size // 2] *= coupling
    return weights / weights.sum(axis=1, keepdims=True)


def solve_stationary_by_elimination(matrix):
    visits = BlockEliminationSolver(matrix[1:, 1:], matrix[1:, 0]).solve_left(matrix[0, 1:])
    return np.append(1, visits) / (1 + visits.sum())


@pytest.mark.parametrize("size", [1, 2, 10, 40, 100, 300])
def test_iteration_finds_the_stationary_distribution_of_a_random_matrix(size):
    matrix = create_dense_matrix(size)
    expected = solve_stationary_by_elimination(matrix) if size > 1 else [1]
    assert iterate_stationary(matrix) == pytest.approx(expected, rel=1e-12, abs=0)


@pytest.mark.parametrize("size", [10, 100, 300])
@pytest.mark.parametrize(("exponent", "coupling"), [(1, 1e-15), (1, 1e-3), (30, 1), (3, 0.3)])
def test_slowly_mixing_chain_keeps_its_accuracy(size, exponent, coupling):
    matrix = create_dense_matrix(size, exponent, coupling)
    chain, expected = Chain(matrix), solve_stationary_by_elimination(matrix)
    times = BlockEliminationSolver(matrix[1:, 1:], matrix[1:, 0]).solve(np.ones(size - 1))
    assert chain.stationary[0] == pytest.approx(expected, rel=1e-12, abs=0)
    assert chain.hitting(0).time[1:] == pytest.approx(times, rel=1e-12, abs=0)


@pytest.mark.parametrize("exit_scale", [1, 1e-30])
def test_jacobi_iteration_solves_a_random_matrix(exit_scale):
    matrix, ones = create_dense_matrix(300), np.ones(299)
    exit_weights = matrix[1:, 0] * exit_scale
    expected = BlockEliminationSolver(matrix[1:, 1:], exit_weights).solve(ones)
    actual = DeflatedJacobiSolver(matrix, np.arange(1, 300), exit_weights).solve(ones)
    assert actual == pytest.approx(expected, rel=1e-12, abs=0)


def test_jacobi_iteration_gives_up_on_weakly_coupled_blocks():
    matrix = create_dense_matrix(300, coupling=1e-9)
    with pytest.raises(AccuracyError):
        DeflatedJacobiSolver(matrix, np.arange(1, 300), matrix[1:, 0]).solve(np.ones(299))

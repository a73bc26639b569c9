"""Processes from matrices and from Gymnasium's tables."""

from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.sparse import csr_array, csr_matrix

from engine.errors import InputError
from engine.mdp import MDP, evaluate_policy, solve_mdp
from engine.mdp.evaluation import evaluate_epsilon_greedy

WAIT = [[0.1, 0.9, 0], [0.1, 0, 0.9], [0.1, 0, 0.9]]
CUT = [[1, 0, 0]] * 3
REWARDS = np.array([[0, 0], [0, 1], [4, 2]])
TRANSITION_REWARDS = np.repeat(REWARDS.T[:, :, None], 3, axis=2)


@pytest.mark.parametrize("convert", [list, np.array, csr_array, csr_matrix])
@pytest.mark.parametrize(
    "rewards",
    [REWARDS, csr_array(REWARDS), TRANSITION_REWARDS, list(map(csr_array, TRANSITION_REWARDS))],
)
def test_every_form_of_matrices_gives_the_forest(convert, rewards):
    mdp = MDP.from_matrices([convert(WAIT), convert(CUT)], rewards, 0.9)
    assert solve_mdp(mdp).values == pytest.approx([26.244, 29.484, 33.484])


def test_object_array_may_hold_sparse_matrices():
    matrices = np.array([csr_matrix(WAIT), csr_matrix(CUT)], object)
    assert solve_mdp(MDP.from_matrices(matrices, REWARDS, 0.9)).values[0] == pytest.approx(26.244)


@pytest.mark.parametrize("row", [[1 / 3] * 3, [0.7, 0.3], [0.9, 0.1]])
def test_float32_rounding_does_not_end_the_episode(row):
    mdp = MDP.from_matrices(np.array([[row] * len(row)], np.float32), -1, 1)
    assert solve_mdp(mdp).values[0] == -np.inf


def test_tiny_exact_deficit_ends_the_episode():
    mdp = MDP.from_matrices([[1 - Fraction(1, 10**15)]], [-1], 1)
    assert solve_mdp(mdp).values[0] == -(10**15)


def test_negative_infinity_by_next_state_forbids_an_action():
    mdp = MDP.from_matrices([[[0]], [[1]]], [[[-np.inf]], [[-1]]], 0.5)
    assert solve_mdp(mdp).values.tolist() == [-2]


def test_gymnasium_observation_indexes_the_solution():
    table = {1: {1: [(1, 0, 5, True)], 0: [(1, 0, 1, True)]}, 0: {0: [(1, 1, 1, False)]}}
    solution = solve_mdp(MDP.from_gymnasium(table, 1))
    assert solution.values.tolist() == [6, 5]
    assert solution.policy.tolist() == [0, 1]


def test_policy_of_actions_is_refused():
    mdp = MDP.from_matrices([WAIT, CUT], REWARDS, 0.9)
    with pytest.raises(InputError, match=r"policy_pairs does, and not an action; got \[0 0 0\]"):
        evaluate_policy(mdp, solve_mdp(mdp).policy)


def test_reward_may_depend_on_the_next_state():
    mdp = MDP.from_matrices([[[0.25, 0.75], [0, 1]]], [[[4, 8], [0, 0]]], 0)
    assert solve_mdp(mdp).values.tolist() == [7, 0]


def test_negative_infinity_forbids_an_action():
    mdp = MDP.from_matrices([[[0]], [[0]]], [[-np.inf, -5]], 1, actions=["a", "b"])
    assert solve_mdp(mdp).get_best_actions(0) == ["b"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([[[1.25]]], [0], 1), "Action '0' in state '0' has probabilities that sum to 1.25"),
        (([[[1.25]]], [0], 1, ["home"], ["go"]), "Action 'go' in state 'home'"),
        (([WAIT], [0, -np.inf, 0], 0.5), "all those of state '1' are −inf"),
        (([[[Fraction(1, 2), None], [0, 1]]], [0, 0], 1), "real numbers"),
        (([[[1]]], [10**400], 1), "within a float's range"),
        (([[[-0.5]]], [0], 1), "has the probability .0.5; it must be at least 0"),
        (([[[np.nan]]], [0], 1), "has the probability NaN"),
        (([[[1, 0], [1]]], [0, 0], 1), "rectangular"),
        (([csr_array(WAIT), csr_array([[1]])], REWARDS, 1), r"transitions\[1\] has shape \(1, 1\)"),
        (([], [], 1), "one square matrix"),
        (("text", [], 1), "real numbers"),
        (([WAIT, CUT], REWARDS.T, 1), r"rewards must have shape .* got \(2, 3\)"),
        (([[[1]]], [np.nan], 1), "finite|NaN"),
        (([[[1]]], [1], 1.5), "γ must be from 0 to 1; got 1.5"),
        (([WAIT], [0, 0, 0], 1, ["a", "a", "b"]), "'a' appears 2 times"),
        (([WAIT], [0, 0, 0], 1, None, ["a", "b"]), "actions must contain 1 names; got 2"),
    ],
)
def test_invalid_matrices_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        MDP.from_matrices(*arguments)


def test_gymnasium_termination_keeps_its_reward():
    outcomes = [(0.25, np.int64(0), 1, False), (0.25, 0, 1, False), (0.5, 1, 10, True)]
    table = {np.int64(0): {0: outcomes}, 1: {0: [(1.0, 1, 100, False)]}}
    mdp = MDP.from_gymnasium(SimpleNamespace(unwrapped=SimpleNamespace(P=table)), 0.5)
    assert solve_mdp(mdp).values[0] == pytest.approx(5.5 / 0.75)


@pytest.mark.parametrize(
    ("environment", "message"),
    [
        (object(), "env.unwrapped.P must map"),
        ({0: {0: [(1, 7, 0, False)]}}, "the state 7"),
        (
            {0: {0: [(0.9, 0, 0, False)]}},
            "Action '0' in state '0' has probabilities that sum to 0.9",
        ),
    ],
)
def test_invalid_environment_is_refused(environment, message):
    with pytest.raises(InputError, match=message):
        MDP.from_gymnasium(environment, 0.9)


def test_notebook_shows_names():
    mdp = MDP.from_matrices([WAIT, CUT], REWARDS, 0.9, ["young", "middle", "old"], ["wait", "cut"])
    assert "middle" in mdp._repr_markdown_()
    assert "wait" in solve_mdp(mdp)._repr_markdown_()


def test_epsilon_greedy_value_mixes_the_actions():
    mdp = MDP.from_matrices([[[1]], [[1]]], [[0, 10]], 0.5)
    assert evaluate_epsilon_greedy(mdp, np.array([1]), 0.2) == pytest.approx([18])

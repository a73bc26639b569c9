"""Every solver, against hand calculations, published values and a linear programme."""

from fractions import Fraction
from functools import partial

import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.sparse import csr_array, eye_array, vstack

from engine.errors import InputError
from engine.formats.mdp.reader import load_mdp, parse_mdp
from engine.mdp import (
    MDP,
    UnboundedError,
    backward_induction,
    policy_iteration,
    solve_mdp,
    value_iteration,
)
from engine.mdp.gauss_seidel import estimate_values

SOLVERS = [value_iteration, partial(value_iteration, tau=0.4), policy_iteration, solve_mdp]


def solve_linear_programme(matrices, rewards, gamma):
    """Minimise Σ V subject to V ≥ r + γ P V for every action."""
    size = len(rewards)
    constraints = vstack([gamma * csr_array(matrix) - eye_array(size) for matrix in matrices])
    return linprog(np.ones(size), constraints, -rewards.T.ravel(), bounds=(None, None)).x


def create_random_process(size, row_sum, seed, reach=None):
    """Return 3 actions of 3 outcomes each, which lie within `reach` of their state."""
    generator, rows = np.random.default_rng(seed), np.arange(size).repeat(3)
    matrices = []
    for _ in range(3):
        targets = generator.integers(size, size=3 * size)
        if reach:
            targets = np.clip(rows + generator.integers(-reach, reach + 1, 3 * size), 0, size - 1)
        weights = row_sum * generator.dirichlet([1] * 3, size).ravel()
        matrices.append(csr_array((weights, (rows, targets)), shape=(size, size)))
    return matrices, generator.normal(size=(size, 3))


@pytest.mark.parametrize("solve", SOLVERS)
@pytest.mark.parametrize(
    ("matrices", "rewards", "gamma", "expected"),
    [
        ([[0.75, 0.25], [0.25, 0.75]], [0, 2], 0.9, [90 / 11, 130 / 11]),
        ([[1, 0], [1, 0]], [1, 1], 0.9, [10, 10]),
        ([[1]], [3], 0, [3]),
        ([[0.5]], [-1], 1, [-2]),
        ([[0.5, 0.5], [0, 1]], [-1, 0], 1, [-2, 0]),
        ([[1 - 1e-6]], [-1], 1, [-1e6]),
        # Idling for ever at no cost beats paying to leave, and a reward beats idling.
        ([[[1]], [[0]]], [[0, -1]], 1, [0]),
        ([[[1]], [[0]]], [[0, 3]], 1, [3]),
        # A cost that can never stop is −∞, and so is any risk of it.
        ([[0, 0.5, 0], [0, 1, 0], [0, 0, 0]], [-1, -1, 5], 1, [-np.inf, -np.inf, 5]),
    ],
)
def test_values_match_hand_calculations(solve, matrices, rewards, gamma, expected):
    assert solve(MDP.from_matrices(matrices, rewards, gamma)).values == pytest.approx(
        expected, 1e-9
    )


@pytest.mark.parametrize("solve", SOLVERS)
@pytest.mark.parametrize(
    ("name", "gamma", "expected", "tolerance"),
    [
        (
            "grid-4x3",
            1,
            [0.812, 0.868, 0.918, 0, 0.762, 0.660, 0, 0.705, 0.655, 0.611, 0.388],
            5e-4,
        ),
        ("grid-5x5", 0.9, [22.0, 24.4, 22.0, 19.4, 17.5], 0.05),
        ("frozen-lake", 0.9, [0.0688909049], 1e-10),
        ("frozen-lake", 0.99, [0.5420259320], 1e-10),
        ("frozen-lake", 1, [14 / 17], 1e-10),
        ("forest", 0.9, [26.244, 29.484, 33.484], 1e-9),
        # V(high) = 2 + 0.9 (0.8 V(high) + 0.2 V(low)), and V(low) = 0.9 V(high) by recharging.
        ("recycling-robot", 0.9, [1000 / 59, 900 / 59], 1e-9),
    ],
)
def test_examples_have_their_published_values(solve, name, gamma, expected, tolerance):
    values = solve(load_mdp(name, parameters={"gamma": gamma})).values
    assert values[: len(expected)] == pytest.approx(expected, abs=tolerance)


@pytest.mark.parametrize(("gamma", "expected"), [(0.9, -7.4581341717), (1, -13)])
def test_cliff_walking_has_its_published_value(gamma, expected):
    mdp = load_mdp("cliff-walking", parameters={"gamma": gamma})
    assert solve_mdp(mdp).values[mdp.start] == pytest.approx(expected, abs=1e-10)


def test_exact_process_has_exact_values():
    solution = solve_mdp(load_mdp("frozen-lake", parameters={"gamma": 1}, exact=True))
    assert solution.values[0] == Fraction(14, 17)
    assert solution.error_bound == 0


def test_exact_process_may_have_infinite_values():
    mdp = parse_mdp("grid\nstep_reward = -1\nslip = 1/2\n. # S 0", exact=True)
    assert solve_mdp(mdp).values.tolist() == [-np.inf, -2, 0]


def test_finite_horizon_has_its_published_values():
    values = backward_induction(load_mdp("forest", exact=True), 3).values
    assert values.tolist() == [Fraction(x) for x in ("2.6973", "5.9373", "9.9373")]


def test_finite_horizon_changes_the_policy():
    mdp = load_mdp("forest")
    assert [backward_induction(mdp, k).get_best_actions(1) for k in (1, 3)] == [["cut"], ["wait"]]


@pytest.mark.parametrize("solve", SOLVERS)
@pytest.mark.parametrize(("gamma", "row_sum"), [(0.95, 1), (0.8, 0.9), (1, 0.9)])
def test_small_processes_match_a_linear_programme(solve, gamma, row_sum):
    for seed in range(3):
        matrices, rewards = create_random_process(8, row_sum, seed)
        values = solve(MDP.from_matrices(matrices, rewards, gamma)).values
        assert values == pytest.approx(solve_linear_programme(matrices, rewards, gamma), abs=1e-8)


@pytest.mark.parametrize("reach", [None, 2])
@pytest.mark.parametrize(
    ("gamma", "row_sum"), [(0, 1), (0.9, 1), (0.9999, 1), (0.99, 0.999), (1, 0.95)]
)
def test_large_processes_match_a_linear_programme(gamma, row_sum, reach):
    matrices, rewards = create_random_process(200, row_sum, 0, reach)
    values = solve_mdp(MDP.from_matrices(matrices, rewards, gamma)).values
    assert values == pytest.approx(solve_linear_programme(matrices, rewards, gamma), 1e-7, 1e-8)


@pytest.mark.parametrize("reach", [None, 2])
@pytest.mark.parametrize("tolerance", [1e-2, 1e-6, 1e-10])
def test_error_bound_holds(tolerance, reach):
    matrices, rewards = create_random_process(200, 1, 1, reach)
    mdp = MDP.from_matrices(matrices, rewards, 0.95)
    solution = solve_mdp(mdp, tolerance)
    error = np.abs(solution.values - policy_iteration(mdp).values).max()
    assert error - 1e-12 <= solution.error_bound <= tolerance * np.abs(rewards).max()


@pytest.mark.parametrize(("gamma", "step_reward"), [(0.95, 0), (0.99, -0.04), (1, -0.04), (1, 0)])
def test_large_grid_matches_policy_iteration(gamma, step_reward):
    cells = np.random.default_rng(0).choice([".", "#", "-1"], (18, 18), p=[0.88, 0.08, 0.04])
    cells[0, -1], cells[-1, 0] = "+1", "S"
    text = "grid\n" + "\n".join(map(" ".join, cells))
    mdp = parse_mdp(text, parameters={"gamma": gamma, "slip": 0.2, "step_reward": step_reward})
    assert solve_mdp(mdp).values == pytest.approx(policy_iteration(mdp).values, abs=1e-9)


@pytest.mark.parametrize("probability", [0.1, 0.5, 0.9])
def test_ring_on_which_over_relaxation_diverges_matches_a_linear_programme(probability):
    identity, rewards = np.eye(300), np.zeros((300, 2))
    matrices = [
        probability * np.roll(identity, step, 1) + (1 - probability) * np.roll(identity, -1, 1)
        for step in (1, 2)
    ]
    rewards[-1], rewards[:, 1] = 1, rewards[:, 1] - 0.01
    solution = solve_mdp(MDP.from_matrices(matrices, rewards, 0.9))
    assert solution.values == pytest.approx(
        solve_linear_programme(matrices, rewards, 0.9), abs=1e-7
    )
    assert not solution.finished_exactly


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("row_sum", [1, 0.99])
def test_random_process_is_solved_by_few_rounds_of_sweeps(row_sum, seed):
    mdp = MDP.from_matrices(*create_random_process(1_000, row_sum, seed), 0.95)
    solution = solve_mdp(mdp)
    assert solution.values == pytest.approx(policy_iteration(mdp).values, abs=1e-9)
    assert len(solution.residuals) < 10


@pytest.mark.parametrize("exact", [False, True])
def test_ties_list_every_best_action(exact):
    mdp = parse_mdp("grid\ngamma = 0.9\nslip = 0.1\n. . +1\n. . .\nS . .", exact=exact)
    assert solve_mdp(mdp).get_best_actions(mdp.start) == ["up", "right"]


def test_estimate_recovers_from_an_overshoot(monkeypatch):
    monkeypatch.setattr("engine.mdp.gauss_seidel._SHALLOW_RELAXATION_FRACTION", 1.5)
    rows = ["S" + " ." * 39, *[". " * 40] * 38, ". " * 39 + "+1"]
    mdp = parse_mdp("\n".join(["grid", "gamma = 1", "slip = 0.2", "step_reward = -0.04", *rows]))
    assert estimate_values(mdp, 1e-12) == pytest.approx(policy_iteration(mdp).values, abs=1e-8)


def create_long_cycle(size, lap_reward):
    """Return a ring on which each state may also quit, and only state 0 has a positive reward."""
    ring, rewards = eye_array(size, k=1) + eye_array(size, k=1 - size), np.zeros((size, 2))
    rewards[:, 0], rewards[0, 0] = -1, lap_reward + size - 1
    return MDP.from_matrices([ring, csr_array((size, size))], rewards, 1)


def test_long_cycle_with_a_gain_is_refused_without_a_round_for_each_state(monkeypatch):
    monkeypatch.setattr("engine.mdp.accelerated.improve_policy", None)
    with pytest.raises(UnboundedError, match="can repeat for ever") as error:
        solve_mdp(create_long_cycle(2_000, 1))
    assert len(error.value.cycle) == 2_000


@pytest.mark.parametrize("lap_reward", [0, -1])
def test_long_cycle_without_a_gain_is_solved(lap_reward):
    assert solve_mdp(create_long_cycle(200, lap_reward)).values[0] == pytest.approx(
        199 + lap_reward
    )


def test_losing_cycle_is_refused_for_its_lack_of_an_exit():
    with pytest.raises(UnboundedError, match="has no sure exit"):
        solve_mdp(MDP.from_matrices([[0, 1], [1, 0]], [1, -2], 1))


def test_undiscounted_error_bound_is_small_with_an_absorbing_state():
    assert solve_mdp(MDP.from_matrices([[0.5, 0.5], [0, 1]], [-1, 0], 1)).error_bound < 1e-12


def test_undiscounted_policy_makes_progress_among_ties():
    solution = solve_mdp(mdp := parse_mdp("grid\nS . +1"))
    assert mdp.actions[solution.policy[0]] == "right"


@pytest.mark.parametrize("solve", SOLVERS)
@pytest.mark.parametrize("rewards", [[[1, 0], [1, 0]], [[3, 0], [-1, 0]]])
def test_gaining_cycle_is_refused_with_its_states(solve, rewards):
    mdp = MDP.from_matrices([[[0, 1], [1, 0]], np.zeros((2, 2))], rewards, 1, ["a", "b"])
    with pytest.raises(UnboundedError, match="no finite answer") as raised:
        solve(mdp)
    assert raised.value.cycle == ("a", "b")


@pytest.mark.parametrize(
    ("solve", "message"),
    [
        (partial(value_iteration, tau=0), "τ must be above 0"),
        (partial(solve_mdp, tolerance=-1), "tolerance must be at least 0; got -1"),
        (partial(backward_induction, horizon=0), "horizon must be at least 1; got 0"),
        (partial(backward_induction, horizon=10**9), "exceed the limit"),
    ],
)
def test_invalid_setting_is_refused(solve, message):
    with pytest.raises(InputError, match=message):
        solve(load_mdp("forest"))

"""The fastest solver. Its iterations are heuristic, and a last full sweep proves the result."""

from copy import replace
from itertools import islice
from sys import float_info

import numpy as np

from engine.arrays import Floats
from engine.errors import InputError
from engine.linalg import FLOATS
from engine.mdp.gauss_seidel import estimate_values, is_local
from engine.mdp.model import MDP
from engine.mdp.policy_sweeps import FIRST_BATCH_SIZE, PolicySweeper
from engine.mdp.solution import Solution
from engine.mdp.solvers import (
    bound_discounted_error,
    choose_safe_policy,
    create_initial_values,
    improve_policy,
    iterate_sweeps,
)
from engine.mdp.termination import analyze_termination
from engine.progress import report_progress

# Up to this size, a few dense factorisations cost less than sweeps.
_MAX_DIRECT_STATES = 150
_MAX_ROUNDS = 40
_UNDISCOUNTED_SWEEP_COUNT = 50
# Once the policy changes in at most this fraction of the states, only near ties are compared.
_MAX_SETTLED_FRACTION = 0.05


def solve_mdp(mdp: MDP, tolerance: float = 1e-10) -> Solution:
    """Solve `mdp` by the fastest method.

    For γ < 1, `error_bound` follows from the result's Bellman residual. For γ = 1, the values are
    those of a policy that no action improves.

    Parameters
    ----------
    mdp : MDP
        If it is exact, the values are Fractions.
    tolerance : float
        The accepted error, as a fraction of the largest reward; 0 for as
        little as rounding allows.

    Returns
    -------
    Solution
        At γ = 1, a value is −∞ where no policy is sure to stop paying a cost.

    Raises
    ------
    UnboundedError
        If γ = 1 and a cycle with a positive reward can repeat for ever.

    Examples
    --------
    >>> solution = solve_mdp(MDP.from_matrices([[[0.75, 0.25], [0.25, 0.75]]], [0, 2], 0.9))
    >>> (11 * solution.values).round(6).tolist(), solution.error_bound < 1e-10
    ([90.0, 130.0], True)
    """
    if not tolerance >= 0:
        raise InputError(f"tolerance must be at least 0; got {tolerance}.")
    if mdp.field is not FLOATS or mdp.size <= _MAX_DIRECT_STATES:
        return improve_policy(mdp, analyze_termination(mdp).policy)
    reward_scale = float(max(mdp.expected_rewards.max(), -mdp.expected_rewards.min()))
    max_error, gamma = tolerance * reward_scale, float(mdp.gamma)
    if gamma == 1:
        return _solve_undiscounted(mdp, 1e-13 * reward_scale)
    values = np.zeros(mdp.size)
    if is_local(mdp):
        rounding = mdp.bound_rounding(np.array([reward_scale / (1 - gamma)]))
        values = estimate_values(mdp, max(max_error * (1 - gamma), rounding / 4))
    return _iterate_modified_policies(mdp, values, max_error)


def _solve_undiscounted(mdp: MDP, max_change: float) -> Solution:
    """Run policy iteration from a policy that sweeps have made nearly optimal."""
    termination = analyze_termination(mdp)
    values = create_initial_values(mdp, termination)
    if is_local(mdp):
        values += estimate_values(mdp, max_change)
    else:
        for sweep in islice(iterate_sweeps(mdp, values), _UNDISCOUNTED_SWEEP_COUNT):
            values = sweep.values
    action_values = mdp.compute_action_values(values)
    return improve_policy(mdp, choose_safe_policy(mdp, termination, action_values))


def _iterate_modified_policies(mdp: MDP, values: Floats, max_error: float) -> Solution:
    """Alternate full sweeps with sweeps of the greedy policy, or else iterate policies."""
    residuals, gamma, sweeper = list[float](), float(mdp.gamma), None
    while len(residuals) < _MAX_ROUNDS:
        action_values = mdp.compute_action_values(values) if values.any() else mdp.expected_rewards
        policy = mdp.choose_best_pairs(action_values)
        previous, values = values, action_values.take(policy)
        changes = values - previous
        low, high = float(changes.min()), float(changes.max())
        residuals.append(max(high, -low))
        error, shift = bound_discounted_error(mdp, low, high)
        rounding_error = mdp.bound_rounding(values + shift) / (1 - gamma)
        if error <= (goal := max(max_error - rounding_error, 2 * rounding_error, float_info.min)):
            return Solution(mdp, values + shift, policy, residuals, error + rounding_error)
        report_progress(f"Solving: the error is below {error:.2g}")
        if sweeper is None:
            sweeper = PolicySweeper(mdp, policy)
            values, _ = sweeper.sweep(values, FIRST_BATCH_SIZE)
        elif (changed_fraction := sweeper.set_policy(policy)) > _MAX_SETTLED_FRACTION:
            # The next improvement would undo more accuracy than this.
            values = sweeper.reduce_error(values, error, max(goal, error * changed_fraction))
        else:
            # An action may overtake the best if it trails by less than the values still change.
            candidates = sweeper.find_candidates(action_values, high - low)
            values = sweeper.reduce_error(values, error, goal, candidates)
    return replace(improve_policy(mdp, policy), finished_exactly=True)

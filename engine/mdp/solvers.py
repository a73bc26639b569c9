"""Sweeps of Bellman's equation, policy iteration and backward induction."""

from collections.abc import Iterator
from copy import replace
from itertools import islice
from operator import index
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Indices, Mask
from engine.errors import InputError
from engine.limits import check_limit
from engine.linalg import FLOATS
from engine.mdp.evaluation import compute_mean_steps, evaluate_policy
from engine.mdp.model import MDP, Scalar
from engine.mdp.solution import Solution
from engine.mdp.termination import (
    Termination,
    analyze_termination,
    create_unbounded_error,
    find_nonterminating_states,
    find_proper_policy,
    find_recurrent_states,
)
from engine.progress import report_progress

MAX_HORIZON = 100_000
# The largest product of the horizon and the number of outcomes.
MAX_HORIZON_WORK = 10**10
# A gain below this fraction of the values may be rounding, and would let ties alternate for ever.
_MIN_RELATIVE_GAIN = 1e-12
# Likewise for a cycle's total reward, as a fraction of the sum of its absolute rewards.
_MIN_CYCLE_GAIN = 1e-9


class Sweep(NamedTuple):
    """Q from the values before a sweep, its maximum in each state, and the values after."""

    action_values: Array
    maxima: Array
    values: Array
    changes: Array

    @property
    def residual(self) -> float:
        return float(np.abs(self.changes).max(initial=0))


class Evaluation(NamedTuple):
    """A policy, its exact values, and the largest gain that one improvement offers."""

    policy: Indices
    values: Array
    residual: float


def iterate_sweeps(mdp: MDP, values: Array, tau: Scalar = 1) -> Iterator[Sweep]:
    """Yield the sweeps V ← τ max Q + (1 − τ) V from `values`, without end. −∞ stays −∞."""
    is_finite = values > -np.inf
    finite = slice(None) if is_finite.all() else is_finite
    while True:
        action_values = mdp.compute_action_values(values)
        maxima = mdp.maximize_by_state(action_values)
        changes = maxima[finite] - values[finite]
        if tau == 1:
            values = maxima
        else:
            values = values.copy()
            values[finite] += tau * changes
        yield Sweep(action_values, maxima, values, changes)


def create_initial_values(mdp: MDP, termination: Termination) -> Array:
    """Return the values before the first sweep: 0, or −∞ where the optimal value is."""
    return np.where(termination.is_finite, mdp.field.full(mdp.size, 0), -np.inf)


def iterate_policies(mdp: MDP, policy: Indices) -> Iterator[Evaluation]:
    """Yield the evaluations of policy iteration from `policy`. The last policy is optimal."""
    values = evaluate_policy(mdp, policy)
    is_finite = values > -np.inf
    states, min_gain = np.flatnonzero(is_finite), _MIN_RELATIVE_GAIN if mdp.field is FLOATS else 0
    while True:
        action_values = mdp.compute_action_values(values)
        best = mdp.choose_best_pairs(action_values)
        gains = action_values[best[states]] - action_values[policy[states]]
        yield Evaluation(policy, values, float(gains.max(initial=0)))
        noise = min_gain * np.abs(values[states]).max(initial=0)
        if not (improved := states[gains > noise]).size:
            return
        report_progress(f"Policy iteration: {len(improved):,} states improve")
        policy = policy.copy()
        policy[improved] = best[improved]
        previous, values = values, evaluate_policy(mdp, policy)
        if (is_endless := is_finite & (values == -np.inf)).any():
            # An improvement that never ends the episode has found a cycle of positive gain.
            raise create_unbounded_error(mdp, policy, is_endless)
        if (values[states] - previous[states]).sum() <= 0:
            return


def improve_policy(mdp: MDP, policy: Indices) -> Solution:
    """Run policy iteration from `policy`. An exact process is first solved in floating point."""
    if mdp.field is not FLOATS:
        policy = improve_policy(mdp.to_floats(), policy).policy_pairs
    return collect_evaluations(mdp, iterate_policies(mdp, policy))


def collect_evaluations(mdp: MDP, evaluations: Iterator[Evaluation]) -> Solution:
    residuals = []
    for last in evaluations:
        residuals.append(last.residual)
    is_finite = last.values > -np.inf
    maxima = mdp.maximize_by_state(mdp.compute_action_values(last.values))
    finite_values = last.values[is_finite]
    residual = float(np.abs(maxima[is_finite] - finite_values).max(initial=0))
    residual += mdp.bound_rounding(finite_values)
    chain = mdp.restrict_to_policy(last.policy)
    if residual and mdp.gamma == 1:
        # The value of idling for ever is exactly 0, so those steps add no error.
        chain = chain.end_on_entry(find_nonterminating_states(chain, chain.expected_rewards == 0))
    error_bound = residual and residual * compute_duration(chain, np.arange(mdp.size), last.values)
    return Solution(mdp, last.values, last.policy, residuals, error_bound)


def compute_duration(mdp: MDP, policy: Indices, values: Array) -> float:
    """Return the factor from a residual to an error: the longest mean discounted episode."""
    if mdp.gamma < 1:
        return 1 / float(1 - mdp.gamma)
    steps = compute_mean_steps(mdp, policy)
    return float(steps.max(where=values > -np.inf, initial=1))


def policy_iteration(mdp: MDP) -> Solution:
    """Solve `mdp` by alternating exact evaluation and greedy improvement of a policy.

    Parameters
    ----------
    mdp : MDP
        If it is exact, the values are Fractions.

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
    >>> from fractions import Fraction
    >>> policy_iteration(MDP.from_matrices([[Fraction(2, 3)]], [1], "0.9"))
    <Solution: V[0] = 5/2>
    """
    return collect_evaluations(mdp, iterate_policies(mdp, analyze_termination(mdp).policy))


def bound_discounted_error(mdp: MDP, low: float, high: float) -> tuple[float, float]:
    """Return the error of a sweep's result once it is shifted, and that shift.

    If the sweep's changes run from `low` to `high`, V* lies between the result plus γ/(1 − γ) times
    each of them. The end of an episode is a state whose value changes by 0, and is never shifted.
    """
    factor = float(mdp.gamma / (1 - mdp.gamma))
    if mdp.can_end:
        return factor * max(high, -low), 0.0
    return factor * (high - low) / 2, factor * (high + low) / 2


def choose_safe_policy(mdp: MDP, termination: Termination, action_values: Array) -> Indices:
    """Return the greedy policy, changed so that policy iteration may start from it.

    At γ = 1, idle states and states from which the greedy policy might never end take their pair
    from `termination`. A cycle with a positive gain may raise UnboundedError.
    """
    policy = mdp.choose_best_pairs(action_values)
    if mdp.gamma < 1:
        return policy
    policy[termination.is_idle] = termination.policy[termination.is_idle]
    is_proper, _ = find_proper_policy(mdp.restrict_to_policy(policy), termination.is_idle)
    if (is_improper := termination.is_finite & ~is_proper).any():
        _check_cycle_gain(mdp, policy, is_improper)
    return np.where(is_proper, policy, termination.policy)


def _check_cycle_gain(mdp: MDP, policy: Indices, is_improper: Mask) -> None:
    """Raise UnboundedError if `policy` gains between two visits to its best-paid recurrent state.

    Policy iteration finds such a cycle too, but may need a round for each state of it.
    """
    chain = mdp.restrict_to_policy(policy)
    is_candidate = is_improper & (chain.expected_rewards > 0) & find_recurrent_states(chain)
    if not is_candidate.any():
        return
    states, state = np.arange(mdp.size), np.where(is_candidate, chain.expected_rewards, 0).argmax()
    excursion = chain.end_on_entry(states == state)
    magnitude = evaluate_policy(replace(excursion, rewards=np.abs(excursion.rewards)), states)
    if evaluate_policy(excursion, states)[state] > _MIN_CYCLE_GAIN * magnitude[state]:
        raise create_unbounded_error(mdp, policy, states == state)


def backward_induction(mdp: MDP, horizon: int) -> Solution:
    """Solve `mdp` for an episode that is cut off after `horizon` steps.

    Parameters
    ----------
    mdp : MDP
        If it is exact, the values are Fractions.
    horizon : int
        The number of steps left, at least 1.

    Returns
    -------
    Solution
        The values and the best first actions. Later actions are those of shorter horizons.

    Examples
    --------
    >>> backward_induction(MDP.from_matrices([[1]], [2], 1), 3)
    <Solution: V[0] = 6>
    """
    check_horizon(mdp, horizon)
    values, residuals = mdp.field.full(mdp.size, 0), []
    for sweep in islice(iterate_sweeps(mdp, values), horizon):
        previous, values = values, sweep.values
        residuals.append(sweep.residual)
    policy = mdp.choose_best_pairs(sweep.action_values)
    return Solution(mdp, values, policy, residuals, previous_values=previous)


def check_horizon(mdp: MDP, horizon: int) -> None:
    if index(horizon) < 1:
        raise InputError(f"horizon must be at least 1; got {horizon}.")
    limit = min(MAX_HORIZON, MAX_HORIZON_WORK // len(mdp.next_states))
    check_limit(horizon, limit, "steps of the horizon")

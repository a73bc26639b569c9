"""The exact value of a given policy."""

from dataclasses import replace

import numpy as np

from engine.arrays import Array, Floats, Indices, Mask
from engine.errors import InputError
from engine.linalg import create_matrix_from_entries, solve_signed
from engine.mdp.model import MDP
from engine.mdp.termination import find_nonterminating_states, find_proper_policy

_MAX_SUMMED_STEPS = 400


def evaluate_policy(mdp: MDP, policy: Indices, horizon: int | None = None) -> Array:
    """Return Vπ, the solution of V = R + γ P V under `policy`.

    Parameters
    ----------
    mdp : MDP
    policy : array of int
        The index of a state-action pair for each state, such as `solution.policy_pairs`, or a
        choice from `mdp.get_pairs(state)`.
    horizon : int, optional
        The number of steps that count. Without it, at γ = 1, Vπ is −∞ wherever the policy may
        collect non-zero rewards for ever.

    Raises
    ------
    InputError
        If an entry of `policy` is not a pair of its state.

    Examples
    --------
    >>> mdp = MDP.from_matrices([[[1]], [[1]]], [[1, 2]], 0.5)
    >>> evaluate_policy(mdp, np.array([mdp.get_pairs(0)[1]])).tolist()
    [4.0]
    """
    policy, offsets = np.asarray(policy), mdp.pair_offsets
    if policy.shape != (mdp.size,) or ((policy < offsets[:-1]) | (policy >= offsets[1:])).any():
        raise InputError(
            "policy must hold a state-action pair of each state, as solution.policy_pairs does, "
            f"and not an action; got {np.array2string(policy, threshold=8)}."
        )
    chain, values = mdp.restrict_to_policy(policy), mdp.field.full(mdp.size, 0)
    if horizon is not None:
        for _ in range(horizon):
            values = chain.compute_action_values(values)
        return values
    is_unknown = np.ones(mdp.size, bool)
    if mdp.gamma == 1:
        is_idle = find_nonterminating_states(chain, chain.expected_rewards == 0)
        is_finite, _ = find_proper_policy(chain, is_idle)
        values[~is_finite] = -np.inf
        is_unknown = is_finite & ~is_idle
    if is_unknown.any():
        values[is_unknown] = _solve_system(chain, is_unknown, chain.expected_rewards)
    return values


def evaluate_epsilon_greedy(
    mdp: MDP, policy: Indices, epsilon: float, horizon: int | None = None
) -> Floats:
    """Return the values of following `policy`, but a uniform action with probability `epsilon`."""
    mdp = mdp.to_floats()
    if not epsilon:
        return evaluate_policy(mdp, policy, horizon)
    weights = epsilon / np.diff(mdp.pair_offsets)[mdp.pair_states]
    weights[policy] += 1 - epsilon
    mixture = replace(
        mdp,
        pair_offsets=np.arange(mdp.size + 1),
        pair_actions=mdp.pair_actions[policy],
        outcome_offsets=mdp.outcome_offsets[mdp.pair_offsets],
        probabilities=mdp.probabilities * weights[mdp.outcome_pairs],
    )
    return evaluate_policy(mixture, np.arange(mdp.size), horizon)


def compute_mean_steps(mdp: MDP, policy: Indices) -> Floats:
    """Return the expected number of actions until the episode ends; ∞ where it may never end."""
    chain = replace(mdp.restrict_to_policy(policy).to_floats(), gamma=1.0)
    step_counts = (~chain.is_terminal).astype(float)
    # Short episodes are summed directly, which spares the graph search and the factorisation.
    steps, survival = np.zeros(mdp.size), step_counts
    for _ in range(_MAX_SUMMED_STEPS):
        steps += survival
        if (survival := chain.average_next_values(survival)).max() < 1e-16:
            return steps
    is_certain, _ = find_proper_policy(chain)
    steps.fill(np.inf)
    if is_certain.any():
        steps[is_certain] = _solve_system(chain, is_certain, step_counts)
    return steps


def _solve_system(chain: MDP, is_unknown: Mask, rewards: Array) -> Array:
    """Solve V = rewards + γ P V on the unknown states of a one-action process; V is 0 elsewhere."""
    matrix = create_matrix_from_entries(
        chain.size + 1, chain.outcome_pairs, chain.next_states, chain.gamma * chain.probabilities
    )
    states = np.flatnonzero(is_unknown)
    return solve_signed(matrix.create_solver(states, 1 - chain.gamma), rewards[states])

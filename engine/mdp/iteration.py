"""Value iteration, as a textbook has it."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from engine.errors import InputError
from engine.mdp.accelerated import solve_mdp
from engine.mdp.model import MDP
from engine.mdp.solution import Solution
from engine.mdp.solvers import (
    Sweep,
    bound_discounted_error,
    compute_duration,
    create_initial_values,
    iterate_sweeps,
)
from engine.mdp.termination import analyze_termination, has_only_costly_cycles

MAX_SWEEPS = 500
_MAX_UNCHECKED_SWEEPS = 40


def value_iteration(
    mdp: MDP, tau: float = 1.0, tolerance: float = 1e-12, *, extrapolate: bool = True
) -> Solution:
    """Solve `mdp` by sweeps V ← τ max Q + (1 − τ) V from V = 0, in floating point.

    If MAX_SWEEPS sweeps do not prove the error small, `solve_mdp` finishes.

    Parameters
    ----------
    mdp : MDP
    tau : float
        The soft update, above 0 and at most 1.
    tolerance : float
        The accepted error, relative to the rewards and values.
    extrapolate : bool
        Whether to stop as soon as all values change by the same amount, and add the geometric
        series of the changes that remain.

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
    >>> value_iteration(MDP.from_matrices([[0.5]], [-1], 1))
    <Solution: V[0] = -2>
    """
    check_soft_update(tau)
    mdp = mdp.to_floats()
    if mdp.gamma == 1 and has_only_costly_cycles(mdp):
        # Here convergence proves that all values are finite, which spares the search of the graph.
        sweeps = islice(iterate_sweeps(mdp, np.zeros(mdp.size), tau), _MAX_UNCHECKED_SWEEPS)
        if (solution := _converge(mdp, sweeps, tolerance, extrapolate)).error_bound < np.inf:
            return solution
    termination = analyze_termination(mdp)
    sweeps = islice(iterate_sweeps(mdp, create_initial_values(mdp, termination), tau), MAX_SWEEPS)
    solution = _converge(mdp, sweeps, tolerance, extrapolate)
    # Where a policy can idle at no cost, sweeps may converge to values other than V*.
    if solution.error_bound < np.inf and not termination.is_idle.any():
        return solution
    return replace(solve_mdp(mdp, 0), residuals=solution.residuals, finished_exactly=True)


def _converge(mdp: MDP, sweeps: Iterator[Sweep], tolerance: float, extrapolate: bool) -> Solution:
    """Return the first sweep whose error is small; or else the last, with an infinite bound."""
    residuals, scale = [], float(np.abs(mdp.expected_rewards).max()) or 1.0
    for sweep in sweeps:
        residuals.append(residual := sweep.residual)
        if residual and (reference := abs(sweep.maxima[mdp.start])) < np.inf:
            scale = max(scale, reference)
        if mdp.gamma < 1:
            changes = sweep.changes if extrapolate else np.array([-residual, residual])
            bound, shift = bound_discounted_error(mdp, changes.min(), changes.max())
        elif residual > tolerance * scale:
            continue
        else:
            policy = mdp.choose_best_pairs(sweep.action_values)
            if (duration := compute_duration(mdp, policy, sweep.maxima)) == np.inf:
                break
            bound, shift = residual * duration, 0.0
        if bound <= tolerance * scale:
            policy = mdp.choose_best_pairs(sweep.action_values)
            return Solution(mdp, sweep.maxima + shift, policy, residuals, float(bound))
    return Solution(
        mdp, sweep.maxima, mdp.choose_best_pairs(sweep.action_values), residuals, np.inf
    )


def check_soft_update(tau: float) -> None:
    if not 0 < tau <= 1:
        raise InputError(f"The soft update τ must be above 0 and at most 1; got {tau:g}.")

"""Over-relaxed Gauss–Seidel sweeps, which carry values many steps across a grid or along a line."""

from copy import copy
from functools import partial
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np
lazy from scipy.sparse import csr_array
lazy from scipy.sparse.csgraph import breadth_first_order

from engine.arrays import Floats, Indices
from engine.mdp.model import MDP
from engine.progress import report_progress

# With depth D and this many outcomes N, √(D·N / _BLOCK_COST) blocks balance the sweeps that they
# save against the overhead of their calls.
_BLOCK_COST = 400_000
# Full over-relaxation overshoots, and the overshoot accumulates with the depth.
_SHALLOW_RELAXATION_FRACTION = 0.7
_DEEP_RELAXATION_FRACTION = 0.55
_MAX_SHALLOW_DEPTH = 200
# Changes up to this multiple of `max_change` show that no large overshoot remains.
_MAX_KEPT_CHANGE_RATIO = 1e6
_CHECK_PERIOD = 2
_PROGRESS_PERIOD = 100
# While values still spread, the largest change need not shrink.
_MAX_UNCHECKED_SWEEPS = 1_000

# A class evaluates its annotations, which would import scipy. An alias is evaluated on use.
type _SparseMatrix = csr_array[np.float64]


def is_local(mdp: MDP) -> bool:
    """Return whether most actions lead to a state with a nearby index, as in a grid."""
    sample = np.arange(0, len(mdp.next_states), 1 + len(mdp.next_states) // 100)
    pairs = mdp.outcome_offsets.searchsorted(sample, "right") - 1
    states = mdp.pair_offsets.searchsorted(pairs, "right") - 1
    return 2 * int((abs(mdp.next_states[sample] - states) < mdp.size / 10).sum()) > len(sample)


def _compute_depths(mdp: MDP, root: int) -> Indices:
    """Return the fewest steps from each state to `root`; 0 where there is no path."""
    matrix = mdp.sparse_matrix
    offsets = matrix.indptr[np.append(mdp.pair_offsets, mdp.pair_offsets[-1])]
    graph = csr_array((matrix.data, matrix.indices, offsets), shape=(mdp.size + 1,) * 2)
    parents = breadth_first_order(graph.T, root)[1][:-1]
    depths, ancestors = (
        (parents >= 0).astype(np.intp),
        np.where(parents < 0, root, parents).astype(np.intp),
    )
    while (remaining := depths.take(ancestors)).any():
        depths += remaining
        ancestors = ancestors.take(ancestors)
    return depths


class _Block(NamedTuple):
    """The rows of γP and R of some states, by rank, and views of those states' entries."""

    matrix: _SparseMatrix
    rewards: Floats
    values: Floats
    relaxations: Floats
    changes: Floats


def _compute_relaxations(mdp: MDP, depths: Indices) -> Floats:
    """Return the factor ω ≥ 1 by which each state's change is multiplied.

    Outcomes that do not lower the depth are read before their update. If they have probability p
    and then change as this state does, its change grows by the factor 1 / (1 − γp).
    """
    outcome_counts = np.diff(mdp.outcome_offsets[mdp.pair_offsets])
    is_closer = np.append(depths, -1).take(mdp.next_states) < depths.repeat(outcome_counts)
    closer_matrix = copy(mdp.sparse_matrix)
    closer_matrix.data = mdp.probabilities * is_closer
    progress = mdp.maximize_by_state(closer_matrix @ np.ones(mdp.size + 1))
    lags = np.where(depths > 0, 1 - progress, 0)
    is_shallow = depths.max() <= _MAX_SHALLOW_DEPTH
    fraction = _SHALLOW_RELAXATION_FRACTION if is_shallow else _DEEP_RELAXATION_FRACTION
    return 1 / (1 - fraction * float(mdp.gamma) * lags)


def estimate_values(mdp: MDP, max_change: float) -> Floats:
    """Sweep until no value would change by more than `max_change`, or progress stalls.

    Block k has the states whose distance to the best state is k, modulo the number of blocks.
    Each block is one sparse product, which reads the new values of the blocks before it.
    """
    size, gamma, pairs_by_rank = mdp.size, float(mdp.gamma), mdp.pairs_by_rank
    if pairs_by_rank is None:
        return np.zeros(size)
    rewards = mdp.maximize_by_state(mdp.expected_rewards)
    can_move = mdp.maximize_by_state(mdp.next_states[mdp.outcome_offsets[:-1]] != mdp.pair_states)
    can_move &= ~mdp.is_terminal
    # Values start at that of a typical reward for ever. A maximum passes on increases at once.
    sample = np.sort(rewards[:: 1 + size // 100])
    typical = float(sample[len(sample) // 2])
    level = typical / (1 - gamma) if gamma < 1 else min(typical, 0) * size
    initial = np.where(can_move, level, rewards / (1 - gamma) if gamma < 1 else 0)
    initial = mdp.maximize_by_state(mdp.compute_action_values(initial))
    depths = _compute_depths(mdp, int(np.where(can_move, initial, -np.inf).argmax()))
    max_depth = int(depths.max())
    block_count = 1 + int(min((max_depth * len(mdp.next_states) / _BLOCK_COST) ** 0.5, 10_000))
    labels = (depths % block_count).astype(np.int16)
    order = np.argsort(labels, kind="stable")
    positions = np.full(size + 1, size, np.int32)
    positions[order] = np.arange(size)
    values, blocks = np.append(initial[order], 0.0), []
    relaxations, changes = _compute_relaxations(mdp, depths)[order], np.empty(size)
    for first, last in pairwise([0, *np.bincount(labels).cumsum().tolist()]):
        pairs = pairs_by_rank.take(order[first:last], axis=1)
        matrix = mdp.sparse_matrix[pairs.ravel()]
        matrix.data *= gamma
        matrix.indices = positions.take(matrix.indices)
        views = values[first:last], relaxations[first:last], changes[first:last]
        blocks.append(_Block(matrix, mdp.expected_rewards.take(pairs), *views))
    converge = partial(_converge, blocks, values, changes, max_change, max_depth)
    # Plain sweeps multiply the largest change by at most γ; over-relaxed ones must do as well.
    if relaxations.max() > 1 + 1e-9:
        if (change := converge(max_rate=gamma)) <= max_change:
            return values[positions[:-1]]
        relaxations.fill(1)
        if change > _MAX_KEPT_CHANGE_RATIO * max_change:
            # A maximum retains an overshoot for many sweeps, so starting again is faster.
            values[:-1] = initial[order]
    converge(max_rate=np.inf)
    return values[positions[:-1]]


def _converge(
    blocks: list[_Block],
    values: Floats,
    changes: Floats,
    max_change: float,
    max_depth: int,
    max_rate: float,
) -> float:
    """Sweep in place, and return an estimate of the largest change of the next sweep.

    Stop early if progress stalls, or a sweep multiplies the largest change by `max_rate` or more.
    """
    checked_change = change = np.inf
    for sweep_count in count(1):
        for matrix, rewards, block_values, relaxations, block_changes in blocks:
            action_values = (matrix @ values).reshape(rewards.shape)
            action_values += rewards
            np.maximum.reduce(action_values, out=block_changes)
            block_changes -= block_values
            block_changes *= relaxations
            block_values += block_changes
        if sweep_count % _CHECK_PERIOD:
            continue
        previous_change, change = change, float(np.abs(changes).max())
        rate = (change / previous_change) ** (1 / _CHECK_PERIOD)
        if (next_change := change * min(rate or 1, 1)) <= max_change:
            return next_change
        if rate >= max_rate:
            break
        if sweep_count % _PROGRESS_PERIOD == 0:
            report_progress(f"Solving: sweep {sweep_count:,}")
            if sweep_count > min(max_depth, _MAX_UNCHECKED_SWEEPS) and change > checked_change / 2:
                break
            checked_change = change
    return change

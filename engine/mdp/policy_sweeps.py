"""The approximate evaluation in modified policy iteration, for γ < 1."""

from math import log
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Indices
from engine.mdp.model import MDP
from engine.mdp.pair_rows import PairRows
from engine.mdp.solvers import bound_discounted_error

# The error is checked after each batch of sweeps.
FIRST_BATCH_SIZE = 3
_MAX_BATCH_SIZE = 8
_MAX_SWEEPS = 160
# Beyond this fraction of the rows, selecting all anew is faster than overwriting them.
_MAX_OVERWRITTEN_FRACTION = 0.25


class Candidates(NamedTuple):
    """The rows of nearly tied pairs, and their states."""

    rows: PairRows
    states: Indices


class PolicySweeper:
    """Sweeps of V ← R + γ P V, under a policy that changes in few states at a time."""

    def __init__(self, mdp: MDP, policy: Indices) -> None:
        self._mdp, self._gamma = mdp, float(mdp.gamma)
        self._rows = PairRows(self._mdp, policy)

    def set_policy(self, policy: Indices) -> float:
        """Return the fraction of the states whose pair changed."""
        states = (policy != self._rows.pairs).nonzero()[0]
        changed_fraction = len(states) / len(policy)
        if changed_fraction > _MAX_OVERWRITTEN_FRACTION:
            self._rows = PairRows(self._mdp, policy)
        elif changed_fraction:
            self._rows.replace_rows(states, policy.take(states))
        return changed_fraction

    def find_candidates(self, action_values: Floats, margin: float) -> Candidates:
        """Return the pairs within `margin` of the greedy policy, in states that have several."""
        policy, offsets = self._rows.pairs, self._mdp.pair_offsets
        is_close = action_values > (action_values.take(policy) - margin).repeat(np.diff(offsets))
        is_close[policy] = False
        pairs = is_close.nonzero()[0]
        states = offsets.searchsorted(pairs, "right") - 1
        rows = PairRows(self._mdp, np.concatenate([pairs, policy.take(states)]))
        return Candidates(rows, np.concatenate([states, states]))

    def sweep(self, values: Floats, sweep_count: int) -> tuple[Floats, Floats]:
        """Return the values after the sweeps, and the changes in the last one."""
        # The last entry is the end of the episode.
        extended = np.concatenate([values, [0.0]])
        previous, matrix, rewards = extended[:-1], self._rows.matrix, self._rows.rewards
        for _ in range(sweep_count - 1):
            np.add(matrix @ extended, rewards, previous)
        values = matrix @ extended + rewards
        return values, values - previous

    def reduce_error(
        self, values: Floats, error: float, max_error: float, candidates: Candidates | None = None
    ) -> Floats:
        """Sweep until the `error` of `values` is below `max_error`, or up to _MAX_SWEEPS times.

        After each batch, the policy switches to the `candidates` that have become better.
        """
        sweep_count, batch_size = 0, FIRST_BATCH_SIZE
        while sweep_count < _MAX_SWEEPS:
            values, changes = self.sweep(values, batch_size)
            sweep_count += batch_size
            previous_error = error
            error, _ = bound_discounted_error(self._mdp, changes.min(), changes.max())
            if error <= max_error:
                break
            if candidates:
                min_gain = max_error * (1 - self._gamma) / 2
                if self._improve_policy(candidates, values, changes, min_gain) > error:
                    candidates = None
            if self._mdp.can_end:
                values = self._extrapolate(values, changes)
            decay = max(log(previous_error / error) / batch_size, 1e-3)
            batch_size = min(1 + int((log(error) - log(max_error)) / decay), _MAX_BATCH_SIZE)
        return values

    def _improve_policy(
        self, candidates: Candidates, values: Floats, changes: Floats, min_gain: float
    ) -> float:
        """Switch to the candidates that beat the last sweep. Return how far the best one trails."""
        rows, states = candidates
        previous = np.concatenate([values - changes, [0.0]])
        gains = rows.matrix @ previous + rows.rewards - values.take(states)
        max_gain = float(np.where(np.abs(gains) > min_gain, gains, -np.inf).max(initial=-np.inf))
        if max_gain > 0:
            policy, is_better = self._rows.pairs.copy(), gains > min_gain
            policy[states[is_better]] = rows.pairs[is_better]
            self.set_policy(policy)
        return -max_gain

    def _extrapolate(self, values: Floats, changes: Floats) -> Floats:
        """Sweep once. If the changes form a geometric series, add the rest of it."""
        swept, next_changes = self.sweep(values, 1)
        scale = np.abs(changes).max()
        before, after = changes / scale, next_changes / scale
        ratio = float(after @ before / (before @ before))
        is_geometric = np.abs(after - ratio * before).max() < (1 - ratio) / 10
        return swept + next_changes * (ratio / (1 - ratio)) if is_geometric else swept

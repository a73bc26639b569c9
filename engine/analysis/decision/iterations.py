"""A solver's iterations, each available by its index without all of them being kept."""

from copy import replace
from fractions import Fraction
from functools import cached_property
from itertools import islice
from typing import Protocol

import numpy as np

from engine.analysis.decision.snapshot import Snapshot, create_snapshot
from engine.arrays import Array, Indices, Mask
from engine.linalg import FLOATS
from engine.mdp import MDP, Solution, backward_induction, value_iteration
from engine.mdp.evaluation import evaluate_policy
from engine.mdp.solvers import (
    Evaluation,
    collect_evaluations,
    create_initial_values,
    iterate_policies,
    iterate_sweeps,
)
from engine.mdp.termination import analyze_termination

# Later sweeps have fractions too long to read.
MAX_EXACT_SWEEPS = 10
MAX_CACHED_VALUES = 2_000_000


class Iterations(Protocol):
    """Iteration 0 is the initial state of a solver, and iteration `count` its solution."""

    @property
    def solution(self) -> Solution: ...

    @property
    def count(self) -> int: ...

    def get_snapshot(self, index: int) -> Snapshot: ...

    def get_round(self, index: int) -> int:
        """Return the sweep or the policy, counted from 1, to which an iteration belongs."""


class _SweepCache:
    """The values after each sweep. Evenly spaced ones are kept, and the others recomputed."""

    def __init__(self, mdp: MDP, initial_values: Array, tau: Fraction, sweep_count: int) -> None:
        self.mdp, self._tau = mdp, float(tau) if mdp.field is FLOATS else tau
        self._stride = 1 + sweep_count * mdp.size // MAX_CACHED_VALUES
        self._checkpoints = [initial_values]
        self._latest = 0, initial_values

    def get_values(self, index: int) -> Array:
        checkpoint = min(index // self._stride, len(self._checkpoints) - 1)
        first, values = checkpoint * self._stride, self._checkpoints[checkpoint]
        if first < self._latest[0] <= index:
            first, values = self._latest
        sweeps = islice(iterate_sweeps(self.mdp, values, self._tau), index - first)
        for current, sweep in enumerate(sweeps, first + 1):
            values = sweep.values
            if current == len(self._checkpoints) * self._stride:
                self._checkpoints.append(values)
        self._latest = index, values
        return values

    def create_snapshot(self, index: int, title: str) -> Snapshot:
        previous = self.get_values(max(index - 1, 0))
        if index:
            return create_snapshot(
                self.mdp, title, "sweep", previous, values=self.get_values(index)
            )
        snapshot = create_snapshot(self.mdp, title, "initial", previous, values=previous)
        return replace(snapshot, is_best=np.zeros_like(snapshot.is_best))


class ValueIterations:
    """The sweeps of value iteration."""

    def __init__(self, mdp: MDP, tau: Fraction) -> None:
        self._mdp, self._tau = mdp, tau
        self.solution = value_iteration(mdp, float(tau), extrapolate=False)
        self.count = len(self.solution.residuals)

    @cached_property
    def _caches(self) -> list[_SweepCache]:
        termination = analyze_termination(self.solution.mdp)
        return [
            _SweepCache(mdp, create_initial_values(mdp, termination), self._tau, self.count)
            for mdp in (self._mdp, self.solution.mdp)
        ]

    def get_snapshot(self, index: int) -> Snapshot:
        return self._caches[index > MAX_EXACT_SWEEPS].create_snapshot(index, f"Sweep {index}")

    def get_round(self, index: int) -> int:
        return index


class HorizonIterations:
    """Backward induction. The index is the number of steps left."""

    def __init__(self, mdp: MDP, horizon: int) -> None:
        self.solution, self.count = backward_induction(mdp, horizon), horizon
        self._cache = _SweepCache(mdp, mdp.field.full(mdp.size, 0), Fraction(1), horizon)

    def get_snapshot(self, index: int) -> Snapshot:
        noun = "step" if index == 1 else "steps"
        return self._cache.create_snapshot(index, f"{index:,} {noun} left")

    def get_round(self, index: int) -> int:
        return index


class PolicyIterations:
    """Policy iteration. Odd iterations evaluate a policy, and even ones improve it."""

    def __init__(self, mdp: MDP) -> None:
        self._mdp = mdp
        self._policies: list[Indices] = []
        self._values: dict[int, Array] = {}
        evaluations = iterate_policies(mdp, analyze_termination(mdp).policy)
        self.solution = collect_evaluations(mdp, map(self._record_evaluation, evaluations))
        self.count = 2 * len(self._policies)

    def _record_evaluation(self, evaluation: Evaluation) -> Evaluation:
        if len(self._values) * self._mdp.size < MAX_CACHED_VALUES:
            self._values[len(self._policies)] = evaluation.values
        self._policies.append(evaluation.policy.astype(np.int32))
        return evaluation

    def get_snapshot(self, index: int) -> Snapshot:
        mdp, policy_index = self._mdp, max(index - 1, 0) // 2
        policy = self._policies[policy_index]
        if not index:
            zeros = mdp.field.full(mdp.size, 0)
            snapshot = create_snapshot(mdp, "Initial policy", "initial", zeros, values=zeros)
            return replace(snapshot, policy=policy, is_best=self._mark_pairs(policy))
        if (values := self._values.get(policy_index)) is None:
            values = evaluate_policy(mdp, policy)
        title = f"{'Evaluation' if index % 2 else 'Improvement'} {policy_index + 1}"
        snapshot = create_snapshot(mdp, title, "evaluation", values, values=values, policy=policy)
        if index % 2:
            return replace(snapshot, is_best=self._mark_pairs(policy))
        improved = self._policies[min(policy_index + 1, len(self._policies) - 1)]
        return replace(
            snapshot,
            stage="improvement",
            policy=improved,
            is_best=self._mark_pairs(improved),
            changed_states=np.flatnonzero(improved != policy),
        )

    def get_round(self, index: int) -> int:
        return (index + 1) // 2

    def _mark_pairs(self, pairs: Indices) -> Mask:
        return np.bincount(pairs, minlength=len(self._mdp.pair_actions)) > 0

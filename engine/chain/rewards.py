"""Rewards for each step, or each unit of time, that a chain spends in a state."""

from typing import Protocol

import numpy as np

from engine.arrays import Array, Indices, cached_array
from engine.chain.states import Start
from engine.linalg import Scalar, TransitionMatrix, solve_signed


class _RewardModel(Protocol):
    """The part of a chain that rewards depend on."""

    transitions: TransitionMatrix

    @property
    def transient(self) -> Indices: ...

    def long_run(self, start: Start = None) -> Array: ...

    def compute_discounted_values(self, rewards: Array, discount: Scalar) -> Array: ...


class Rewards:
    """The values of a reward vector. The state at time 0 is counted.

    Attributes
    ----------
    rewards : array
        The reward r of each state.
    discount : number or None
        The discount factor γ; in continuous time, the discount rate α.
    discounted : array or None
        The mean discounted reward from each state: (I − γP)⁻¹r, or (αI − Q)⁻¹r.
    """

    def __init__(self, chain: _RewardModel, rewards: Array, discount: Scalar | None) -> None:
        self._chain, self.rewards, self.discount = chain, rewards, discount
        self.discounted = (
            None if discount is None else chain.compute_discounted_values(rewards, discount)
        )

    @cached_array
    def total(self) -> Array:
        """N·r: the mean reward before absorption, from each transient state."""
        transient = self._chain.transient
        if not transient.size:
            return np.array(self.rewards[:0])
        solver = self._chain.transitions.create_solver(transient)
        return solve_signed(solver, self.rewards[transient])

    def compute_average(self, start: Start = None) -> Scalar:
        """Return the long-run average reward for each step or unit of time."""
        averages: list[Scalar] = (self._chain.long_run(start)[None, :] @ self.rewards).tolist()
        return averages[0]

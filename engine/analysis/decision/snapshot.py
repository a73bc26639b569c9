"""The values and the policy of a solver or a learner at one moment."""

from typing import Literal, NamedTuple

import numpy as np
from msgspec import Struct

from engine.arrays import Array, Indices, Mask
from engine.mdp.model import MDP, NO_ACTION, Scalar

type Stage = Literal["initial", "sweep", "evaluation", "improvement", "solution", "learned"]


class ActionValue(NamedTuple):
    action: int
    value: Scalar
    is_best: bool


class Snapshot(Struct, frozen=True, eq=False):
    """`action_values` and `is_best` are by state-action pair, and `policy` is each state's pair.

    `action_values` come from `input_values` by Bellman's equation, except in a learner's snapshot.
    `changed_states` are those in which policy improvement has just changed the action.
    """

    title: str
    stage: Stage
    pair_offsets: Indices
    pair_actions: Indices
    input_values: Array
    action_values: Array
    values: Array
    policy: Indices
    is_best: Mask
    changed_states: Indices

    def list_actions(self, state: int) -> list[ActionValue]:
        span = slice(*self.pair_offsets[state : state + 2])
        columns = (x[span].tolist() for x in (self.pair_actions, self.action_values, self.is_best))
        return [ActionValue(*row) for row in zip(*columns, strict=True) if row[0] != NO_ACTION]

    def get_best_actions(self, state: int) -> list[int]:
        return [option.action for option in self.list_actions(state) if option.is_best]


def create_snapshot(
    mdp: MDP,
    title: str,
    stage: Stage,
    input_values: Array,
    *,
    action_values: Array | None = None,
    values: Array | None = None,
    policy: Indices | None = None,
) -> Snapshot:
    """Return the snapshot of one greedy step from `input_values`, where nothing else is given."""
    if action_values is None:
        action_values = mdp.compute_action_values(input_values)
    return Snapshot(
        title,
        stage,
        mdp.pair_offsets,
        mdp.pair_actions,
        input_values,
        action_values,
        mdp.maximize_by_state(action_values) if values is None else values,
        mdp.choose_best_pairs(action_values) if policy is None else policy,
        mdp.find_best_pairs(action_values),
        np.empty(0, np.intp),
    )

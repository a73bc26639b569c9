"""The states and transitions of a queueing system, apart from the values of its rates."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from engine.arrays import Indices

type Routing = Literal["random", "round-robin", "shortest"]


class TransitionTable(NamedTuple):
    """The transitions of a continuous-time chain.

    `occupancy[state, queue]` counts messages, and `turns[state]` is the queue that round-robin
    routing serves next. Transition k has rate λ/arrival_divisors[k] or busy_cores[k]·μ; the other
    of the two entries is 0.
    """

    occupancy: Indices
    turns: Indices | None
    sources: Indices
    targets: Indices
    arrival_divisors: Indices
    busy_cores: Indices

    def get_state_name(self, state: int) -> str:
        """Return a name such as `2`, `(1,0)` or, with bus 2 next in turn, `(1,0,t2)`."""
        parts = [str(count) for count in self.occupancy[state].tolist()]
        if self.turns is not None:
            parts.append(f"t{self.turns[state] + 1}")
        return parts[0] if len(parts) == 1 else f"({','.join(parts)})"

    def find_state(self, name: str) -> int | None:
        """Return the state that `get_state_name` gives `name`, if there is one."""
        counts = re.findall(r"[0-9]{1,9}", name)[: self.occupancy.shape[1]]
        if len(counts) < self.occupancy.shape[1]:
            return None
        candidates = np.flatnonzero((self.occupancy == np.array(counts, int)).all(axis=1)).tolist()
        return next((state for state in candidates if self.get_state_name(state) == name), None)

    def list_state_names(self) -> list[str]:
        return [self.get_state_name(state) for state in range(len(self.occupancy))]


def build_birth_death_table(core_count: int, capacity: int) -> TransitionTable:
    """Return the transitions of one queue that holds up to `capacity` messages."""
    lower = np.arange(capacity)
    zeros = np.zeros_like(lower)
    return TransitionTable(
        np.arange(capacity + 1)[:, None],
        None,
        np.concatenate([lower, lower + 1]),
        np.concatenate([lower + 1, lower]),
        np.concatenate([zeros + 1, zeros]),
        np.concatenate([zeros, np.minimum(lower + 1, core_count)]),
    )


@lru_cache(maxsize=4)
def build_joint_table(queue_count: int, capacity: int, routing: Routing) -> TransitionTable:
    """Return the transitions of single-core queues that each hold up to `capacity` messages.

    A state's index is the queues' lengths in base `capacity + 1`, followed by the turn.
    """
    turn_count, base = queue_count if routing == "round-robin" else 1, capacity + 1
    states = np.arange(base**queue_count * turn_count)
    strides = base ** np.arange(queue_count)[::-1] * turn_count
    occupancy, turns = states[:, None] // strides % base, states % turn_count
    if routing == "round-robin":
        is_chosen = np.arange(queue_count) == turns[:, None]
    else:
        is_chosen = (occupancy == occupancy.min(axis=1, keepdims=True)) | (routing == "random")
    before, queues = np.argwhere(is_chosen).T
    after = before + strides[queues] * (occupancy[before, queues] < capacity)
    after += (turns[before] + 1) % turn_count - turns[before]
    before, after = before[before != after], after[before != after]
    busy_states, busy_queues = occupancy.nonzero()
    return TransitionTable(
        occupancy,
        turns if turn_count > 1 else None,
        np.concatenate([before, busy_states]),
        np.concatenate([after, busy_states - strides[busy_queues]]),
        np.concatenate([is_chosen.sum(axis=1)[before], np.zeros_like(busy_states)]),
        np.concatenate([np.zeros_like(before), np.ones_like(busy_states)]),
    )

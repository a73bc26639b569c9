"""Buses whose queues depend on each other, solved from the chain of their joint states."""

from functools import cached_property

import numpy as np

from engine.arrays import Array, Indices, sum_by_group
from engine.bus.system import FieldValue, QueueingSystem
from engine.bus.transitions import TransitionTable, build_joint_table
from engine.linalg import create_matrix_from_entries
lazy from engine.ctmc import ContinuousChain


class RoutedBuses(QueueingSystem):
    """A bus for each core, under round-robin or shortest-queue routing."""

    @property
    def kendall(self) -> str | None:
        if self.routing == "round-robin":
            return f"{self.cores} × E{self.cores}/M/1/{self.bus_capacity}"
        return None

    @property
    def bus_capacity(self) -> int:
        return (self.places or 0) + 1

    @property
    def state_count(self) -> int:
        turn_count = self.cores if self.routing == "round-robin" else 1
        return int((self.bus_capacity + 1) ** self.cores * turn_count)

    @property
    def transition_table(self) -> TransitionTable:
        return build_joint_table(self.cores, self.bus_capacity, self.routing)

    def is_within(self, max_states: int, max_capacity: int) -> bool:
        return self.capacity <= max_capacity and self.state_count <= max_states

    def find_representatives(self) -> Indices:
        """For each state, return the one that stands for all renumberings of the buses."""
        table = self.transition_table
        if table.turns is None:
            occupancy = np.sort(table.occupancy, axis=1)[:, ::-1]
        else:
            rotations = (np.arange(self.cores) + table.turns[:, None]) % self.cores
            occupancy = np.take_along_axis(table.occupancy, rotations, axis=1)
        indices = np.ravel_multi_index(tuple(occupancy.T), (self.bus_capacity + 1,) * self.cores)
        return np.asarray(indices * (1 if table.turns is None else self.cores))

    @cached_property
    def state_distribution(self) -> Array:
        """The stationary distribution of the joint states.

        Renumberings of the buses are equally likely, so the chain that lumps them is solved.
        """
        if not self.arrival:
            return self.chain.create_distribution(0)
        table, representatives = self.transition_table, self.find_representatives()
        _, lumps, sizes = np.unique(representatives, return_inverse=True, return_counts=True)
        sources, targets = lumps[table.sources], lumps[table.targets]
        is_kept = (representatives[table.sources] == table.sources) & (sources != targets)
        rates = create_matrix_from_entries(
            len(sizes), sources[is_kept], targets[is_kept], self.rates[is_kept]
        )
        distribution: Array = ContinuousChain(rates).stationary_by_state / self.field.create_array(
            sizes
        )
        return distribution[lumps]

    @cached_property
    def chosen_queue_lengths(self) -> Indices:
        """For each state, the messages on the bus that the next arrival is sent to."""
        table = self.transition_table
        if table.turns is None:
            lengths: Indices = table.occupancy.min(axis=1)
            return lengths
        return table.occupancy[np.arange(self.state_count), table.turns]

    def _sum_by(self, groups: Indices, group_count: int = 0) -> Array:
        return sum_by_group(groups, self.state_distribution, group_count or int(groups.max()) + 1)

    @cached_property
    def stationary(self) -> Array:
        return self._sum_by(self.transition_table.occupancy.sum(axis=1))

    @cached_property
    def marginal_distribution(self) -> Array:
        return self._sum_by(self.transition_table.occupancy[:, 0])

    def compute_joint_distribution(self, size: int) -> Array:
        """Return π(n₁, n₂) of the first two buses, for n₁ and n₂ below `size`."""
        first, second = self.transition_table.occupancy.T[[0, 1 % self.cores]]
        base = self.bus_capacity + 1
        return self._sum_by(first * base + second).reshape(base, base)[:size, :size]

    @cached_property
    def arrival_distribution(self) -> tuple[FieldValue, FieldValue, FieldValue]:
        lengths = self.chosen_queue_lengths
        outcomes = np.where(lengths == self.bus_capacity, 2, np.minimum(lengths, 1))
        served, waiting, lost = self._sum_by(outcomes, 3)
        return served, waiting, lost

    @cached_property
    def queue_length(self) -> FieldValue:
        distribution = self._sum_by(np.maximum(self.transition_table.occupancy - 1, 0).sum(axis=1))
        return distribution @ self.field.create_array(np.arange(len(distribution)))

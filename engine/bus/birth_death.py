"""One shared queue, and independent queues. Both have distributions in product form."""

import math
from fractions import Fraction
from functools import cached_property

import numpy as np

from engine.arrays import Array
from engine.bus.convolution import compute_total_distribution, distribute_by_ratios
from engine.bus.system import FieldValue, QueueingSystem
from engine.bus.transitions import TransitionTable, build_birth_death_table, build_joint_table
from engine.linalg import FLOATS

# A distribution on all the integers is listed until this much probability is left.
TAIL_PROBABILITY = 1e-12
MAX_LISTED_FLOATS = 100_000
MAX_LISTED_FRACTIONS = 60
MAX_LISTED_FORMULAS = 12


class SharedBus(QueueingSystem):
    """The M/M/c/K queue: all cores take messages from one buffer."""

    @property
    def kendall(self) -> str:
        return f"M/M/{self.cores}" if self.places is None else f"M/M/{self.cores}/{self.capacity}"

    @property
    def queue_count(self) -> int:
        return 1

    @property
    def state_count(self) -> int:
        return self.capacity + 1

    @cached_property
    def transition_table(self) -> TransitionTable:
        return build_birth_death_table(self.cores, self.capacity)

    @cached_property
    def _head(self) -> Array:
        """All of π or, with unlimited places, its terms up to n = c."""
        field = self.field
        busy_cores = field.create_array(np.minimum(np.arange(1, self.state_count), self.cores))
        head = distribute_by_ratios(
            self.convert_value(self.arrival / self.service) / busy_cores, field
        )
        if self.places is None:
            head = head / (1 + head[-1] * self.convert_value(self.load / (1 - self.load)))
        return head

    @cached_property
    def stationary(self) -> Array:
        if not self.is_stable:
            return np.zeros(0)
        if self.places is not None:
            return self._head
        ratios = np.full(_choose_tail_length(self), self.convert_value(self.load))
        return _cut_tail(self, np.concatenate([self._head, self._head[-1] * ratios.cumprod()]))

    def compute_probability(self, count: int) -> FieldValue:
        """Return π[count] with unlimited places, even past the end of `stationary`."""
        excess = max(0, count - self.cores)
        return self._head[count - excess] * self.convert_value(self.load) ** excess

    @property
    def marginal_distribution(self) -> Array:
        return self.stationary

    @cached_property
    def arrival_distribution(self) -> tuple[FieldValue, FieldValue, FieldValue]:
        zero, cores = self.field.zero, self.cores
        if not self.is_stable:
            return zero, self.field.one, zero
        head = self._head
        if self.places is None:
            return head[:cores].sum(), head[-1] / self.convert_value(1 - self.load), zero
        return head[:cores].sum(), head[cores:-1].sum() + zero, head[-1]

    @cached_property
    def queue_length(self) -> FieldValue:
        if self.places is not None:
            return self._head[self.cores :] @ self.field.create_array(np.arange(self.places + 1))
        if not self.is_stable:
            return math.inf
        return self._head[-1] * self.convert_value(self.load / (1 - self.load) ** 2)


class RandomBuses(QueueingSystem):
    """Random routing splits the Poisson stream, which leaves c independent M/M/1/K queues."""

    @cached_property
    def single_bus(self) -> SharedBus:
        return SharedBus(self.arrival / self.cores, self.service, 1, self.places, self.field)

    @property
    def kendall(self) -> str:
        return f"{self.cores} × {self.single_bus.kendall}"

    @property
    def state_count(self) -> int:
        return int(self.single_bus.state_count**self.cores)

    @property
    def transition_table(self) -> TransitionTable:
        return build_joint_table(self.cores, self.single_bus.capacity, "random")

    @property
    def marginal_distribution(self) -> Array:
        return self.single_bus.stationary

    def compute_joint_distribution(self, size: int) -> Array:
        """Return π(n₁, n₂) of two of the buses, for n₁ and n₂ below `size`."""
        marginal = self.marginal_distribution[:size]
        return np.outer(marginal, marginal)

    @cached_property
    def stationary(self) -> Array:
        if not self.is_stable:
            return np.zeros(0)
        field, cores = self.field, self.cores
        load = self.convert_value(self.load)
        if self.places is not None:
            return compute_total_distribution(load, cores, self.places + 1, field)
        # The sum of c geometric distributions is negative binomial.
        counts = field.create_array(np.arange(_choose_tail_length(self)))
        ratios = load * (counts + cores) / (counts + 1)
        if field is FLOATS and load:
            logarithms = np.insert(np.log(ratios), 0, cores * math.log(1 - self.load))
            return _cut_tail(self, np.exp(logarithms.cumsum()))
        return _cut_tail(self, np.concatenate([[(1 - load) ** cores], ratios]).cumprod())

    @property
    def arrival_distribution(self) -> tuple[FieldValue, FieldValue, FieldValue]:
        return self.single_bus.arrival_distribution

    @property
    def queue_length(self) -> FieldValue:
        return self.cores * self.single_bus.queue_length


def get_queue(system: QueueingSystem) -> SharedBus:
    """Return the one queue that a message meets in a shared bus, or in independent buses."""
    queue = system.single_bus if isinstance(system, RandomBuses) else system
    assert isinstance(queue, SharedBus)
    return queue


def _choose_tail_length(system: QueueingSystem) -> int:
    if not isinstance(system.load, Fraction):
        return MAX_LISTED_FORMULAS
    length = (30 + 3 * system.queue_count) / max(float(1 - system.load), 1e-9)
    return int(min(length, MAX_LISTED_FLOATS if system.field is FLOATS else MAX_LISTED_FRACTIONS))


def _cut_tail(system: QueueingSystem, distribution: Array) -> Array:
    if not isinstance(system.load, Fraction):
        return distribution
    tails = 1 - np.cumsum(distribution.astype(float))
    return distribution[: int((tails > TAIL_PROBABILITY).sum()) + 1]

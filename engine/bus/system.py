"""The base class of queueing systems, and the measures that follow from a distribution."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from engine.arrays import Array
from engine.bus.transitions import Routing, TransitionTable
from engine.document.blocks import Blocks, Paragraph, Table
from engine.document.display import Displayable
from engine.linalg import FLOATS, NumberField, create_matrix_from_entries
lazy from engine.ctmc import ContinuousChain

# A float, a Fraction or a RationalFunction. A system's field decides which at run time, and a union
# would not say that the operands of an expression are of the same kind.
type FieldValue = Any

# The attribute and the textbook name of each performance measure.
MEASURE_LABELS = {
    "utilisation": "utilisation",
    "loss_probability": "loss probability",
    "lost_rate": "loss rate",
    "wait": "mean wait",
    "queue_length": "queue length",
    "time_in_system": "time in system",
    "throughput": "throughput",
    "waiting_probability": "waiting probability",
}


@dataclass(frozen=True, eq=False, repr=False)
class QueueingSystem(Displayable, ABC):
    """Cores with exponential service times, fed by one Poisson stream of messages.

    Attributes
    ----------
    arrival, service : Fraction or RationalFunction
        The total arrival rate λ, and each core's service rate μ.
    cores : int
        The number of cores, c.
    places : int or None
        The waiting places of each queue; None is unlimited.
    field : NumberField
        The kind of number in which results are computed.
    routing : {"random", "round-robin", "shortest"}
        How a message chooses among several queues.
    """

    arrival: FieldValue
    service: FieldValue
    cores: int
    places: int | None
    field: NumberField = FLOATS
    routing: Routing = "random"

    @property
    @abstractmethod
    def kendall(self) -> str | None:
        """The Kendall notation, if the system has one."""

    @property
    @abstractmethod
    def stationary(self) -> Array:
        """The stationary distribution of the number of messages; empty if there is none."""

    @property
    @abstractmethod
    def marginal_distribution(self) -> Array:
        """The stationary distribution of the number of messages in one queue."""

    @property
    @abstractmethod
    def arrival_distribution(self) -> tuple[FieldValue, FieldValue, FieldValue]:
        """The probabilities that an arriving message is served at once, waits, and is lost."""

    @property
    @abstractmethod
    def queue_length(self) -> FieldValue:
        """The mean number of waiting messages, Lq."""

    @property
    @abstractmethod
    def state_count(self) -> int:
        """The number of states of `chain`."""

    @property
    @abstractmethod
    def transition_table(self) -> TransitionTable:
        """The states and the transitions of `chain`, without their rates."""

    @property
    def queue_count(self) -> int:
        """The number of queues that share the cores."""
        return self.cores

    @property
    def capacity(self) -> int:
        """The most messages that the system holds, not counting unlimited places."""
        return self.cores + self.queue_count * (self.places or 0)

    def convert_value(self, value: FieldValue) -> FieldValue:
        """Convert a rate, or an expression in the rates, into `field`."""
        return self.field.convert(value)

    def is_within(self, max_states: int, max_capacity: int) -> bool:
        """Return whether the capacity, and the states if the chain is solved, are within bounds."""
        return self.capacity <= max_capacity

    @cached_property
    def load(self) -> FieldValue:
        """The arrival rate over the total service rate, λ/cμ."""
        return self.arrival / (self.cores * self.service)

    @property
    def is_stable(self) -> bool:
        """Whether a stationary distribution exists. Formulas assume that it does."""
        return self.places is not None or not isinstance(self.load, Fraction) or self.load < 1

    @property
    def waiting_probability(self) -> FieldValue:
        """The probability that an arriving message takes a waiting place."""
        return self.arrival_distribution[1]

    @property
    def loss_probability(self) -> FieldValue:
        """The probability that an arriving message finds no place."""
        return self.arrival_distribution[2]

    @property
    def lost_rate(self) -> FieldValue:
        """The messages lost per unit of time."""
        return self.convert_value(self.arrival) * self.loss_probability

    @cached_property
    def throughput(self) -> FieldValue:
        """The messages served per unit of time."""
        if not self.is_stable:
            return self.convert_value(self.cores * self.service)
        # The sum keeps its digits when nearly everything is lost, which 1 − loss does not.
        return self.convert_value(self.arrival) * sum(self.arrival_distribution[:2])

    @cached_property
    def utilisation(self) -> FieldValue:
        """The fraction of time for which a core is busy."""
        value = self.throughput / self.convert_value(self.cores * self.service)
        return min(value, 1.0) if isinstance(value, float) else value

    @cached_property
    def wait(self) -> FieldValue:
        """The mean time before service of the messages that are not lost, by Little's law."""
        return self.queue_length / self.throughput if self.arrival else self.field.zero

    @property
    def time_in_system(self) -> FieldValue:
        """The mean wait plus the mean service time."""
        return self.wait + self.convert_value(1 / self.service)

    @cached_property
    def rates(self) -> Array:
        """The rate of each transition of `transition_table`."""
        counts, table = range(1, self.cores + 1), self.transition_table
        arrivals = self.field.create_array([0, *(self.arrival / count for count in counts)])
        services = self.field.create_array([0, *(self.service * count for count in counts)])
        is_arrival = table.arrival_divisors > 0
        return np.where(is_arrival, arrivals[table.arrival_divisors], services[table.busy_cores])

    @cached_property
    def chain(self) -> ContinuousChain:
        """The continuous-time chain, with states numbered as in `transition_table`."""
        table = self.transition_table
        return ContinuousChain(
            create_matrix_from_entries(self.state_count, table.sources, table.targets, self.rates)
        )

    def __repr__(self) -> str:
        name = self.kendall or f"{self.cores} buses, {self.routing} routing"
        return f"<{type(self).__name__} {name}: arrival={self.arrival}, service={self.service}>"

    def to_blocks(self) -> Blocks:
        name = self.kendall or f"{self.cores} buses with {self.routing} routing"
        yield Paragraph(t"{name}, at arrival rate {self.arrival} and service rate {self.service}.")
        yield tabulate_measures({"value": self})


def tabulate_measures(systems: dict[str, QueueingSystem]) -> Table:
    """Return a row for each performance measure, and a column for each of the named `systems`."""
    rows = [
        [label, *(getattr(system, measure) for system in systems.values())]
        for measure, label in MEASURE_LABELS.items()
    ]
    return Table(["", *systems], rows)

"""A seeded run of both setups, and its estimates with 95% confidence intervals."""

import math
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.bus.model import Bus
from engine.bus.simulation.queues import (
    MessageOutcomes,
    Messages,
    Queues,
    ShortestQueues,
    StaticQueues,
)
from engine.bus.simulation.run_length import (
    BATCH_COUNT,
    SIMULATED_MEASURES,
    estimate_min_run_length,
    estimate_relaxation_arrivals,
    estimate_required_arrivals,
    is_identically_zero,
)
from engine.bus.simulation.vectorized import VectorizedQueues
from engine.bus.system import QueueingSystem
from engine.errors import InputError
from engine.linalg import RATIONAL_FUNCTIONS
from engine.progress import report_progress

# Student's t at 97.5%, with BATCH_COUNT − 1 degrees of freedom.
T_QUANTILE = 2.093024054408263
# In the shortest runs that have intervals, the batches are slightly skewed and correlated, and the
# plain t interval covers about 93%.
_WIDENING_FACTOR = 1.1
_CHUNK_SIZE = 32_768
_MIN_REPLICATIONS = 60
_MAX_REPLICATIONS = 2_000
_MAX_VECTORIZED_CAPACITY = 128


class Estimate(NamedTuple):
    """A simulated value and its 95% confidence interval.

    `low` and `high` are None if the run has fewer than `required_arrivals` arrivals, which is
    infinite where no run gives an interval.
    """

    mean: float
    low: float | None
    high: float | None
    required_arrivals: float


class Simulation:
    """Both setups from empty, in independent replications.

    Each kind of random number has its own stream, so a longer run extends a shorter one.
    """

    def __init__(self, bus: Bus, seed: int, replication_count: int = 1) -> None:
        self._generators = np.random.default_rng(seed).spawn(3)
        self._arrival, self._service = float(bus.shared.arrival), float(bus.shared.service)
        self._queues = {
            name: create_queues(system, replication_count) for name, system in bus.setups.items()
        }
        self.clock = np.zeros(replication_count)

    def advance(self, message_count: int) -> tuple[Messages, dict[str, MessageOutcomes]]:
        """Draw the next messages of each replication, and return their outcomes in each setup."""
        arrivals, services, routing = self._generators
        shape = message_count, len(self.clock)
        gaps = arrivals.exponential(1 / self._arrival, shape)
        gaps[0] += self.clock
        messages = Messages(
            gaps.cumsum(axis=0),
            services.exponential(1 / self._service, shape),
            routing.random(shape),
        )
        self.clock = messages.arrival_times[-1]
        return messages, {name: q.serve_messages(messages) for name, q in self._queues.items()}

    def compute_backlog(self, name: str) -> Array:
        """Return the service time that a setup has accepted and not yet given, by replication."""
        backlog: Array = np.maximum(self._queues[name].get_finish_times() - self.clock, 0)
        return backlog.sum(axis=0)


def create_queues(system: QueueingSystem, replication_count: int) -> Queues:
    queue_count, places, routing = system.queue_count, system.places, system.routing
    core_count = system.cores // queue_count
    if replication_count > 1:
        return VectorizedQueues(queue_count, core_count, places, routing, replication_count)
    if routing == "shortest" and places is not None:
        return ShortestQueues(queue_count, places)
    return StaticQueues(queue_count, core_count, places, routing == "round-robin")


def simulate(bus: Bus, arrivals: int, seed: int = 0) -> dict[str, dict[str, Estimate]]:
    """Estimate both setups' measures by a discrete-event simulation on the same messages.

    The first 1/21 of a run is a warm-up, and the rest is cut into 20 batches, whose spread gives
    the intervals. A long run of a small system is made as many independent replications, each
    with its own warm-up; a batch is then a group of replications.

    Parameters
    ----------
    bus : Bus
        The two setups.
    arrivals : int
        The number of messages, more than 20. It is rounded up to fill the replications equally.
    seed : int
        Fixes the random numbers.

    Returns
    -------
    dict
        For "shared" and "separate", the `Estimate` of "utilisation", "loss_probability",
        "lost_rate" and "wait".

    Raises
    ------
    InputError
        If `arrivals` is too small to fill the batches, or a rate is a formula.

    Examples
    --------
    >>> from engine.bus import Bus
    >>> loss = simulate(Bus(), 100_000)["shared"]["loss_probability"]
    >>> loss.low < 1 / 23 < loss.high
    True
    """
    if bus.shared.field is RATIONAL_FUNCTIONS:
        raise InputError(f"A simulation needs numerical rates; got {bus!r}.")
    if arrivals <= BATCH_COUNT:
        raise InputError(
            f"A simulation needs more than {BATCH_COUNT} arrivals to fill its batches; "
            f"got {arrivals}."
        )
    if not bus.shared.arrival:
        return dict.fromkeys(bus.setups, dict.fromkeys(SIMULATED_MEASURES, _ZERO))
    totals = _collect_batches(bus, arrivals, seed)
    return {
        name: _estimate_measures(system, totals[name], arrivals)
        for name, system in bus.setups.items()
    }


_ZERO = Estimate(0.0, 0.0, 0.0, 0.0)


def choose_replication_count(bus: Bus, arrivals: int) -> int:
    """Return as many replications as are each long enough, or 1 where numpy would not gain."""
    run_length = max(map(estimate_min_run_length, bus.setups.values()))
    count = min(int(arrivals / run_length), _MAX_REPLICATIONS)
    if count < _MIN_REPLICATIONS or bus.capacity > _MAX_VECTORIZED_CAPACITY:
        return 1
    return count - count % BATCH_COUNT


def _collect_batches(bus: Bus, arrivals: int, seed: int) -> dict[str, Array]:
    """Return each setup's arrivals, duration, served messages, busy time and wait, by batch."""
    replication_count = choose_replication_count(bus, arrivals)
    simulation = Simulation(bus, seed, replication_count)
    run_length = math.ceil(arrivals / replication_count)
    sizes = np.diff(np.arange(BATCH_COUNT + 2) * run_length // (BATCH_COUNT + 1)).tolist()
    totals = {name: np.zeros((5, len(sizes), replication_count)) for name in bus.setups}
    chunk_size = _CHUNK_SIZE // replication_count
    for batch, size in enumerate(sizes):
        report_progress("Simulating", batch / len(sizes))
        start_clock = simulation.clock
        backlogs = {name: simulation.compute_backlog(name) for name in totals}
        for offset in range(0, size, chunk_size):
            messages, outcomes = simulation.advance(min(chunk_size, size - offset))
            for name, (_, start_times) in outcomes.items():
                waits = start_times - messages.arrival_times
                is_served = waits >= 0
                totals[name][2:, batch] += (
                    is_served.sum(axis=0),
                    (messages.service_times * is_served).sum(axis=0),
                    np.fmax(waits, 0).sum(axis=0),
                )
        for name, total in totals.items():
            total[0, batch], total[1, batch] = size, simulation.clock - start_clock
            total[3, batch] += backlogs[name] - simulation.compute_backlog(name)
    return {
        name: total[:, 1:].transpose(0, 2, 1).reshape(5, BATCH_COUNT, -1).sum(axis=2)
        for name, total in totals.items()
    }


def _estimate_measures(system: QueueingSystem, totals: Array, arrivals: int) -> dict[str, Estimate]:
    arrived, durations, served, busy_times, waits = totals
    ratios = {
        "utilisation": (busy_times, system.cores * durations),
        "loss_probability": (arrived - served, arrived),
        "lost_rate": (arrived - served, durations),
        "wait": (waits, served),
    }
    estimates = {}
    for measure, (numerators, denominators) in ratios.items():
        mean, half_width = _estimate_ratio(numerators, denominators)
        maximum = 1.0 if measure in ("utilisation", "loss_probability") else math.inf
        mean = min(mean, maximum)
        required = estimate_required_arrivals(system, measure)
        if is_identically_zero(system, measure):
            estimates[measure] = _ZERO
        elif arrivals < required:
            estimates[measure] = Estimate(mean, None, None, required)
        else:
            if measure == "utilisation":
                # Near saturation a run may see no idle period: the rule of three bounds them.
                idle_bound = 3 * estimate_relaxation_arrivals(system) / arrivals
                half_width = max(half_width, idle_bound * mean)
            # The batch totals are skewed to the right, and their logarithms are less so.
            factor = math.exp(half_width / mean) if mean else 1.0
            estimates[measure] = Estimate(
                mean, mean / factor, min(mean * factor, maximum), required
            )
    return estimates


def _estimate_ratio(numerators: Array, denominators: Array) -> tuple[float, float]:
    """Return the ratio of the sums, and the half-width of its interval by the delta method."""
    if not numerators.any():
        return 0.0, 0.0
    mean = float(numerators.sum() / denominators.sum())
    residuals = (numerators - mean * denominators) / denominators.mean()
    standard_error = float(residuals.std(ddof=1)) / math.sqrt(BATCH_COUNT)
    return mean, _WIDENING_FACTOR * T_QUANTILE * standard_error

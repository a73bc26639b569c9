"""Performance measures against the load, and the distribution against time."""

import math
from copy import replace
from fractions import Fraction
from functools import lru_cache, reduce

import numpy as np

from engine.arrays import Floats
from engine.bus.birth_death import RandomBuses
from engine.bus.routed import RoutedBuses
from engine.bus.system import QueueingSystem
from engine.bus.transitions import Routing
from engine.limits import STANDARD_LIMITS, check_limit
from engine.linalg import FLOATS
from engine.numbers import choose_round_step

TIME_STEP_COUNT = 40
MAX_TRANSIENT_MESSAGES = 20_000
_MAX_EXPECTED_EVENTS = 600
# The power of μ in each measure, at a fixed load.
RATE_DIMENSIONS = {
    "utilisation": 0,
    "loss_probability": 0,
    "lost_rate": 1,
    "wait": -1,
    "queue_length": 0,
    "time_in_system": -1,
    "throughput": 1,
    "waiting_probability": 0,
}


def compute_curve(system: QueueingSystem, measure: str) -> tuple[Floats, Floats]:
    """Return total arrival rates, from 0 to past the system's own, and `measure` at each."""
    load, service = float(system.load), float(system.service)
    max_load = Fraction(2) if load <= 2 else choose_round_step(load * 1.001)
    if system.places is None and load < 1:
        max_load = Fraction(1)
    loads, values = _solve_at_loads(
        type(system), system.cores, system.places, system.routing, max_load
    )
    return loads * system.cores * service, values[measure] * service ** RATE_DIMENSIONS[measure]


@lru_cache(maxsize=16)
def _solve_at_loads(
    kind: type[QueueingSystem], cores: int, places: int | None, routing: Routing, max_load: Fraction
) -> tuple[Floats, dict[str, Floats]]:
    """The measures depend on λ/μ alone, so one curve serves every value of both rates."""
    base = kind(Fraction(0), Fraction(1), cores, places, FLOATS, routing)
    size = base.state_count if kind is RoutedBuses else base.capacity // 100
    point_count = 10 if size > 2_000 else 20 if kind is RoutedBuses else 40
    loads = [max_load * index / point_count for index in range(point_count + 1)]
    systems = (replace(base, arrival=load * cores) for load in loads)
    rows = [[getattr(system, measure) for measure in RATE_DIMENSIONS] for system in systems]
    return np.array(loads, float), dict(zip(RATE_DIMENSIONS, np.array(rows).T, strict=True))


def choose_time_horizon(system: QueueingSystem) -> Fraction:
    """Return a round time by which a small system is close to its stationary distribution."""
    event_count = min(6 * (system.cores + (system.places or 2)), _MAX_EXPECTED_EVENTS)
    return choose_round_step(event_count / float(system.arrival + system.cores * system.service))


def compute_transient_distributions(system: QueueingSystem, horizon: Fraction) -> Floats:
    """Return the distribution of the number of messages, starting empty, at even times.

    There is a row for each of the TIME_STEP_COUNT + 1 times from 0 to `horizon`.
    """
    if isinstance(system, RandomBuses):
        marginals = compute_transient_distributions(system.single_bus, horizon)
        marginals = marginals[:, : np.flatnonzero(marginals.max(axis=0) > 1e-18)[-1] + 1]
        message_count = system.cores * marginals.shape[1]
        check_limit(message_count, MAX_TRANSIENT_MESSAGES, "messages in a transient distribution")
        return np.array([reduce(np.convolve, [row] * system.cores) for row in marginals])
    system = truncate_for_horizon(system, horizon)
    check_limit(system.state_count, STANDARD_LIMITS.sparse_states, "states")
    times = np.linspace(0, float(horizon), TIME_STEP_COUNT + 1)
    totals = system.transition_table.occupancy.sum(axis=1)
    return np.array([np.bincount(totals, row) for row in system.chain.compute_distributions(times)])


def truncate_for_horizon(system: QueueingSystem, horizon: Fraction) -> QueueingSystem:
    """Return `system` in floats, without the places that cannot fill by time `horizon`."""
    # More arrivals than this have a probability below 1e-15.
    mean = float(system.arrival * horizon)
    max_arrivals = int(mean + 8 * math.sqrt(mean) + 20)
    places = max_arrivals if system.places is None else min(system.places, max_arrivals)
    return replace(system, places=places, field=FLOATS)

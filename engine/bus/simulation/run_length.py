"""How many arrivals a run needs before its confidence intervals can be trusted.

The batch-means interval assumes batches that are independent and nearly normal. That takes
batches that are long beside the relaxation time of the queue, and many bursts of the event that
is measured. Both are judged from the parameters, never from the run: an interval shown only
after a lucky run would be biased.
"""

import math

from engine.bus.system import QueueingSystem

BATCH_COUNT = 20
SIMULATED_MEASURES = ("utilisation", "loss_probability", "lost_rate", "wait")
_RELAXATION_TIMES_PER_BATCH = 5
_MIN_BURST_COUNT = 40
# The total wait of a burst has a heavier tail than its number of losses, and more so where the
# buffer does not cut the burst short.
_BOUNDED_TAIL_FACTOR, _UNBOUNDED_TAIL_FACTOR = 3, 30
_MAX_REQUIRED_ARRIVALS = 1e300


def estimate_relaxation_arrivals(system: QueueingSystem) -> float:
    """Return the number of arrivals in which the system forgets its state; ∞ if it is unstable."""
    if not system.is_stable:
        return math.inf
    load, cores = float(system.load), system.cores
    # Times are in mean service times. The queues may fill one by one, or together.
    slowest_time = _estimate_relaxation_time(load, system.places, cores // system.queue_count)
    if system.routing == "shortest" and system.places:
        slowest_time = _estimate_relaxation_time(load, system.places * cores, cores)
    return 1 + load * cores * (1 + slowest_time)


def _estimate_relaxation_time(load: float, places: int | None, cores: int) -> float:
    """Return the inverse spectral gap of the buffer's random walk, and any time to fill it."""
    if places == 0:
        return 0.0
    angle = 0.0 if places is None else math.pi / (places + 2)
    gap = (1 - math.sqrt(load)) ** 2 + 4 * math.sqrt(load) * math.sin(angle / 2) ** 2
    relaxation_time = 1 / gap if gap else math.inf
    if places is None or load <= 1:
        return relaxation_time / cores
    fill_time = min(places / (load - 1), places**2 / 2)
    return (relaxation_time + places + fill_time / _RELAXATION_TIMES_PER_BATCH) / cores


def estimate_min_run_length(system: QueueingSystem) -> float:
    """Return the arrivals in the shortest run whose warm-up and batches are long enough."""
    return (BATCH_COUNT + 1) * _RELAXATION_TIMES_PER_BATCH * estimate_relaxation_arrivals(system)


def estimate_required_arrivals(system: QueueingSystem, measure: str) -> int | float:
    """Return the arrivals that a 95% interval for `measure` needs, rounded up to two digits.

    The result is `math.inf` if no run gives an interval.
    """
    if is_identically_zero(system, measure):
        return 0
    count = _estimate_unrounded_arrivals(system, measure)
    if count > _MAX_REQUIRED_ARRIVALS:
        return math.inf
    unit: int = 10 ** max(0, math.floor(math.log10(count)) - 1)
    return math.ceil(count / unit) * unit


def _estimate_unrounded_arrivals(system: QueueingSystem, measure: str) -> float:
    run_length = 2 * estimate_min_run_length(system)
    if measure == "utilisation" or math.isinf(run_length):
        return run_length
    # A burst of losses, or of waiting, lasts for an excursion of the queue's random walk.
    distance = abs(1 - float(system.load))
    extent = math.inf if system.places is None else system.places * system.queue_count + 1
    extent += math.sqrt(system.cores)
    excursion = min(extent, 2 / distance if distance else math.inf)
    if measure == "wait":
        tail_factor = _BOUNDED_TAIL_FACTOR if extent <= 2 * excursion else _UNBOUNDED_TAIL_FACTOR
        probability, burst_size = float(system.waiting_probability), tail_factor * excursion**2
    else:
        probability, burst_size = float(system.loss_probability), excursion
    if not probability:
        return math.inf
    return max(run_length, _MIN_BURST_COUNT * max(1.0, burst_size) / probability)


def is_identically_zero(system: QueueingSystem, measure: str) -> bool:
    """Return whether every run gives 0: no arrivals, no limit to lose at, or no place to wait."""
    if measure == "wait" and system.places == 0:
        return True
    is_loss = measure in ("loss_probability", "lost_rate")
    return not system.arrival or (is_loss and system.places is None)

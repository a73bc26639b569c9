"""The fewest waiting places that keep the loss probability under a target."""

import math
from copy import replace
from fractions import Fraction

from engine.bus.routed import RoutedBuses
from engine.bus.system import QueueingSystem
from engine.limits import STANDARD_LIMITS, Limits
from engine.linalg import FLOATS

MAX_SEARCHED_STATES = 5_000
MAX_SEARCHED_PLACES = 100_000


def is_searchable(system: QueueingSystem, places: int, limits: Limits) -> bool:
    """Return whether `system` with `places` is small enough to solve many times."""
    if isinstance(system, RoutedBuses):
        max_states = min(MAX_SEARCHED_STATES, limits.sparse_states)
        return replace(system, places=places).state_count <= max_states
    return places <= min(MAX_SEARCHED_PLACES, limits.transitions)


def compute_loss(system: QueueingSystem, places: int) -> float:
    """Return the loss probability of `system` with another number of places."""
    return float(replace(system, places=places, field=FLOATS).loss_probability)


def find_fewest_places(
    system: QueueingSystem, max_loss: Fraction, limits: Limits = STANDARD_LIMITS
) -> int | float | None:
    """Find the fewest places for each queue at which the loss probability is below `max_loss`.

    Returns
    -------
    int, math.inf or None
        `math.inf` if no number suffices, and None if it is larger than can be searched.

    Examples
    --------
    >>> from engine.bus import Bus
    >>> find_fewest_places(Bus().shared, Fraction(1, 100))
    5
    """
    if system.load > 1 and max_loss <= 1 - 1 / system.load:
        return math.inf

    def suffices(places: int) -> bool:
        return compute_loss(system, places) < max_loss * (1 - 1e-12)

    low, high, stride = -1, 0, 1
    while not (is_solvable := is_searchable(system, high, limits)) or not suffices(high):
        if is_solvable:
            low, stride = high, 2 * stride
        elif not (stride := stride // 2):
            return None
        high = low + stride
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if suffices(middle) else (middle, high)
    return high

"""The distribution of the total number of messages in independent M/M/1/K queues."""

import math
import sys
from collections import deque
from fractions import Fraction
from functools import lru_cache

import numpy as np

from engine.arrays import Array, Floats
from engine.bus.system import FieldValue
from engine.linalg import FLOATS, NumberField

_MAX_RECURRENCE_LENGTH = 10_000
# An FFT's error is relative to its largest term, so only terms within this factor of it are kept.
_MIN_TRUSTED_RATIO = 1e-3


def distribute_by_ratios(ratios: Array, field: NumberField) -> Array:
    """Return the distribution with π[n+1]/π[n] = ratios[n], which do not increase.

    Floats are built outwards from the mode, so they cannot overflow.
    """
    mode = int((ratios > 1).sum()) if field is FLOATS else 0
    below = np.cumprod(1 / ratios[:mode][::-1])[::-1]
    weights = np.concatenate([below, field.full(1, 1), np.cumprod(ratios[mode:])])
    weights /= weights.sum()
    return weights


def compute_total_distribution(
    load: FieldValue, queue_count: int, capacity: int, field: NumberField
) -> Array:
    """Return π[n], proportional to loadⁿ times the ways to spread n messages over the queues."""
    if field is not FLOATS or queue_count * capacity <= _MAX_RECURRENCE_LENGTH:
        ratios = _count_ratios(queue_count, capacity, field is FLOATS)
        return distribute_by_ratios(load * ratios, field)
    if load > 1:
        # Free places are distributed as messages are at the inverse load.
        return _convolve_by_tilting(1 / load, queue_count, capacity)[::-1]
    return _convolve_by_tilting(load, queue_count, capacity)


@lru_cache(maxsize=8)
def _count_ratios(queue_count: int, capacity: int, as_floats: bool) -> Array:
    """Return the ratios of successive coefficients of (1 + x + … + x^capacity)^queue_count.

    The recurrence comes from the polynomial's logarithmic derivative.
    """
    degree = queue_count * capacity
    coefficients, ratios = deque([0] * (capacity + 1) + [1], capacity + 2), []
    for n in range(degree):
        coefficient = (
            (n + queue_count) * coefficients[-1]
            + (n - capacity - degree - queue_count) * coefficients[1]
            + (degree - n + capacity + 1) * coefficients[0]
        ) // (n + 1)
        previous = coefficients[-1]
        ratios.append(coefficient / previous if as_floats else Fraction(coefficient, previous))
        coefficients.append(coefficient)
    return np.array(ratios)


def _convolve_by_tilting(load: float, queue_count: int, capacity: int) -> Floats:
    """Return the distribution at a `load` of at most 1, with relative accuracy in both tails.

    Another load multiplies π[n] by a known factor, and moves the mode. Each stretch of terms is
    therefore computed by FFT at the load whose mode lies in it, until the terms underflow.
    """
    distribution = np.zeros(queue_count * capacity + 1)
    if not load:
        distribution[0] = 1
        return distribution
    log_load = math.log(load)
    log_normalizer = _compute_marginal(log_load, capacity)[1]

    def fill_around(tilt: float) -> tuple[int, int]:
        marginal, tilted_normalizer = _compute_marginal(tilt, capacity)
        totals, tilted = _convolve_near_mean(marginal, queue_count)
        shift = (log_load - tilt) * totals + queue_count * (tilted_normalizer - log_normalizer)
        distribution[totals] = np.exp(np.log(tilted) + shift)
        return int(totals[0]), int(totals[-1])

    first, last = fill_around(log_load)
    while first > 0 and distribution[first] > sys.float_info.min:
        first = fill_around(_find_tilt(max(first - 1, 0.5) / queue_count, capacity))[0]
    while last < len(distribution) - 1 and distribution[last] > sys.float_info.min:
        total = min(last + 1, len(distribution) - 1.5)
        last = fill_around(_find_tilt(total / queue_count, capacity))[1]
    return distribution


def _compute_marginal(log_load: float, capacity: int) -> tuple[Floats, float]:
    """Return one queue's distribution, and the logarithm of the sum of its weights loadⁿ."""
    peak = max(0.0, log_load * capacity)
    weights = np.exp(log_load * np.arange(capacity + 1) - peak)
    return weights / weights.sum(), peak + math.log(weights.sum())


def _find_tilt(mean: float, capacity: int) -> float:
    """Return the logarithm of the load at which one queue holds `mean` messages, by bisection."""
    if mean > capacity / 2:
        return -_find_tilt(capacity - mean, capacity)
    low, high = -30.0, -1e-4 / capacity
    for _ in range(60):
        tilt = (low + high) / 2
        full = (capacity + 1) * tilt
        tilted_mean = 1 / math.expm1(-tilt) + (capacity + 1) * math.exp(full) / math.expm1(full)
        low, high = (tilt, high) if tilted_mean < mean else (low, tilt)
    return low


def _convolve_near_mean(marginal: Floats, queue_count: int) -> tuple[Array, Floats]:
    """Return the totals whose probabilities one cyclic FFT gives accurately, and those values."""
    counts = np.arange(len(marginal))
    mean = marginal @ counts
    deviation = math.sqrt(marginal @ (counts - mean) ** 2)
    reach = int(deviation * (8 * math.sqrt(queue_count) + 40)) + 30
    center, max_total = round(queue_count * mean), queue_count * (len(marginal) - 1)
    totals = np.arange(max(0, center - reach), min(center + reach, max_total) + 1)
    # The FFT is fast for 5, 6, 7 or 8 times a power of two.
    unit = 1 << max(0, len(totals).bit_length() - 3)
    size = (len(totals) // unit + 1) * unit
    spectrum = np.fft.rfft(np.bincount(counts % size, marginal), size)
    is_significant = abs(spectrum) > 1e-20 ** (1 / queue_count)
    spectrum[is_significant] **= queue_count
    spectrum[~is_significant] = 0
    probabilities = np.roll(np.fft.irfft(spectrum, size), -totals[0])[: len(totals)]
    is_trusted = probabilities > _MIN_TRUSTED_RATIO * probabilities.max()
    return totals[is_trusted], probabilities[is_trusted]

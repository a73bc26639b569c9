"""P(t) = exp(tQ) by uniformisation, which adds and multiplies only non-negative numbers.

With Λ at least every exit rate, U = I + Q/Λ is stochastic, and P(t) = Σ Poisson(k; Λt)·Uᵏ.
"""

import math
from collections.abc import Iterable
from functools import cached_property, lru_cache, reduce

import numpy as np

from engine.arrays import Floats
from engine.limits import STANDARD_LIMITS, check_limit
from engine.linalg.dense import has_converged, square_stochastic
from engine.linalg.matrix import TransitionMatrix
from engine.linalg.storage import MAX_ALWAYS_DENSE_STATES
from engine.progress import report_progress

MAX_OPERATIONS = 20_000_000_000
TRUNCATION_ERROR = 1e-15
# The overhead of one term of the series, in multiplications of entries.
_TERM_OVERHEAD = 10_000
# The speed of a dense matrix product, relative to a product with a vector.
_MATRIX_PRODUCT_SPEEDUP = 20
_TAYLOR_COEFFICIENTS = np.reshape([1 / math.factorial(order) for order in range(20)], (5, 4))


class Uniformization:
    """The transition function of a matrix of rates whose diagonal is 0."""

    def __init__(self, rates: TransitionMatrix) -> None:
        self._rates = rates.to_floats()
        exit_rates = self._rates.row_sums
        self._max_rate = float(exit_rates.max()) or 1.0
        self._self_loops: Floats = self._max_rate - exit_rates

    @cached_property
    def _dense_step(self) -> Floats:
        check_limit(self._rates.size, STANDARD_LIMITS.dense_states, "states in a dense P(t)")
        return np.asarray((self._rates.to_array() + np.diag(self._self_loops)) / self._max_rate)

    def compute_matrix(self, time: float) -> Floats:
        """Return P(t), by a series for a short time and repeated squaring.

        The short time is at most t/n, so that a path through all n states needs few terms.
        """
        step, size = self._dense_step, self._rates.size
        if not time:
            return np.eye(size)
        log_mean = math.log2(self._max_rate) + math.log2(time)
        squaring_count = max(math.ceil(log_mean) + 2, size.bit_length())
        matrix = _sum_taylor_series(self._max_rate * math.ldexp(time, -squaring_count) * step)
        matrix /= matrix.sum(axis=1, keepdims=True)
        for index in range(squaring_count):
            if has_converged(matrix):
                break
            if size > MAX_ALWAYS_DENSE_STATES:
                report_progress("Computing P(t)", index / squaring_count)
            matrix = square_stochastic(matrix)
        return matrix

    def compute_distributions(self, distribution: Floats, times: Iterable[float]) -> Floats:
        """Return distribution·P(t) for each of the rising `times`, as rows."""
        rows: list[Floats] = []
        previous_time = 0.0
        compute_matrix = lru_cache(1)(self.compute_matrix)
        for time in times:
            # Rounding gives evenly spaced times one interval, and so one matrix.
            interval = float(f"{time - previous_time:.13e}") if rows else time
            if self._prefers_squaring(interval):
                distribution = distribution @ compute_matrix(interval)
            else:
                distribution = self._sum_series(distribution, self._max_rate * interval)
            rows.append(distribution)
            previous_time = time
        return np.reshape(rows, (-1, self._rates.size))

    def _prefers_squaring(self, time: float) -> bool:
        size, mean = self._rates.size, self._max_rate * time
        if size > STANDARD_LIMITS.dense_states:
            return False
        product_cost = size**3 / _MATRIX_PRODUCT_SPEEDUP + _TERM_OVERHEAD
        squaring_cost = (10 + math.log2(min(mean, 1e300) + size)) * product_cost
        series_cost = (mean + 8 * math.sqrt(mean) + 20) * self._term_cost
        return series_cost > min(squaring_cost, MAX_OPERATIONS / 2)

    @cached_property
    def _term_cost(self) -> int:
        return self._rates.stored_entry_count + _TERM_OVERHEAD

    def _sum_series(self, distribution: Floats, mean: float) -> Floats:
        """Sum until the tail is negligible: in a small chain, relative to every entry."""
        max_term_count = MAX_OPERATIONS // self._term_cost
        check_limit(math.ceil(min(mean, 1e300)), max_term_count, "jumps (largest exit rate × time)")
        probabilities = _compute_poisson_probabilities(mean)
        tails = probabilities[::-1].cumsum()[::-1]
        self_loops, scale = self._self_loops / self._max_rate, 1 / self._max_rate
        total = np.zeros(len(distribution))
        for probability, tail in zip(probabilities.tolist(), tails.tolist(), strict=True):
            if tail < TRUNCATION_ERROR and self._is_complete(total, distribution, tail):
                break
            if probability:
                total += probability * distribution
            moved = self._rates.multiply_left(distribution)
            moved *= scale
            moved += self_loops * distribution
            distribution = moved
        return total / total.sum()

    def _is_complete(self, total: Floats, term: Floats, tail: float) -> bool:
        if len(total) > MAX_ALWAYS_DENSE_STATES:
            return True
        return bool(tail <= TRUNCATION_ERROR * total[total + term > 0].min())


def _sum_taylor_series(matrix: Floats) -> Floats:
    """Return 20 terms of exp(matrix) in 7 products, by Paterson and Stockmeyer's method."""
    square = matrix @ matrix
    powers = np.array([np.eye(len(matrix)), matrix, square, square @ matrix]).reshape(4, -1)
    fourth_power = square @ square
    blocks = ((row @ powers).reshape(matrix.shape) for row in _TAYLOR_COEFFICIENTS[::-1])
    return np.asarray(reduce(lambda total, block: total @ fourth_power + block, blocks))


def _compute_poisson_probabilities(mean: float) -> Floats:
    """Return the Poisson probabilities until they underflow, by recurrence from the mode."""
    mode, stop = int(mean), int(mean + 40 * math.sqrt(mean) + 180)
    lower = (np.arange(mode, 0, -1) / mean).cumprod()[::-1]
    upper = (mean / np.arange(mode + 1, stop)).cumprod()
    weights = np.concatenate([lower, [1.0], upper])
    return np.asarray(weights / weights.sum())

"""Sample paths of a stochastic matrix."""

import math
from bisect import bisect
from collections.abc import Iterator
from functools import cached_property
from random import Random

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from engine.arrays import Floats, Indices
from engine.linalg.matrix import TransitionMatrix

MIN_SEGMENT_LENGTH = 16
MAX_SEGMENT_LENGTH = 128
FIRST_ROUND_STEPS = 2_048
MAX_ROUND_STEPS = 2**21
MIN_GUIDE_SIZE = 2**12


class PathSampler:
    """Samples by inversion of each row's cumulative distribution function.

    Row i occupies the interval from i to i + 1 of one sorted array of thresholds. The transition
    from state i is the first one whose threshold exceeds i + u, for a uniform u.
    """

    def __init__(self, matrix: TransitionMatrix) -> None:
        sources, self._targets, weights = matrix.to_floats().entries
        self._size = matrix.size
        row_starts = sources.searchsorted(np.arange(matrix.size + 1))
        totals = weights.cumsum()
        # Each row ends at an integer, whatever rounding errors the earlier rows have added.
        drifts = np.append(0, totals[row_starts[1:-1] - 1]) - np.arange(matrix.size)
        totals -= drifts[sources]
        self._thresholds: Floats = np.minimum(totals, sources + 1, out=totals)
        self._thresholds[row_starts[1:] - 1] = np.arange(1, matrix.size + 1)
        self._views = row_starts.data, self._targets.data, self._thresholds.data
        # With this factor on u, i + u never rounds up to i + 1.
        self._uniform_scale = 1 - float(np.spacing(float(matrix.size)))

    def sample_next(self, state: int, uniform: float) -> int:
        """Return the successor of `state` that a uniform number in [0, 1) selects."""
        row_starts, targets, thresholds = self._views
        point = state + uniform * self._uniform_scale
        return targets[bisect(thresholds, point, row_starts[state], row_starts[state + 1])]

    def iterate_path(self, state: int, random: Random) -> Iterator[int]:
        """Yield `state` and its successors, without end."""
        while True:
            yield state
            state = self.sample_next(state, random.random())

    def sample_path(self, start: int, generator: np.random.Generator, step_count: int) -> Indices:
        """Return `start` and the next `step_count` states.

        Each round samples many short segments side by side, from states that the path has recently
        visited. It then appends an unused segment that starts at the current state, or a single
        step if none is left. By the Markov property, the result is distributed exactly as a path.
        """
        # The first spare segment holds an overshoot, and the second receives the unused segments.
        path = np.empty(step_count + 1 + 2 * MAX_SEGMENT_LENGTH, np.intp)
        length = min(step_count + 1, FIRST_ROUND_STEPS)
        random = Random(int(generator.integers(2**63)))
        path[:length] = np.fromiter(self.iterate_path(start, random), np.intp, length)
        while length <= step_count:
            stop = min(step_count + 1, 9 * length, length + MAX_ROUND_STEPS)
            length = self._extend_path(path, length, stop, generator, random)
        return path[: step_count + 1]

    def _extend_path(
        self, path: Indices, length: int, stop: int, generator: np.random.Generator, random: Random
    ) -> int:
        """Fill `path` from index `length` to at least `stop`, and return its new length."""
        # Longer segments take fewer appends, but a state runs out of them sooner.
        ideal_length = math.isqrt((stop - length) // self._size) // 2
        segment_length = min(max(ideal_length, MIN_SEGMENT_LENGTH), MAX_SEGMENT_LENGTH)
        recent = np.linspace(length // 8, length - 1, (stop - length) // segment_length + 1)
        origins = np.sort(path[recent.astype(np.intp)])
        segments = self._sample_segments(origins, segment_length, generator)
        bounds = origins.searchsorted(np.arange(self._size + 1)).tolist()
        cursors, final_states = bounds.copy(), segments[-1].tolist()
        offsets = [len(path) - segment_length] * len(origins)
        states = path.data
        state = states[length - 1]
        while length < stop:
            if (index := cursors[state]) < bounds[state + 1]:
                cursors[state], offsets[index] = index + 1, length
                state = final_states[index]
                length += segment_length
            else:
                state = states[length] = self.sample_next(state, random.random())
                length += 1
        sliding_window_view(path, segment_length, writeable=True)[offsets] = segments.T
        return length

    @cached_property
    def _guide_table(self) -> tuple[int, Indices]:
        """A number of buckets for each state, and the first transition in each bucket."""
        minimum = max(MIN_GUIDE_SIZE, len(self._thresholds)) // self._size
        bucket_count = 1 << minimum.bit_length()
        buckets = (self._thresholds * bucket_count).astype(np.intp)
        buckets += buckets < self._thresholds * bucket_count
        return bucket_count, np.bincount(buckets).cumsum()

    def _sample_segments(
        self, states: Indices, length: int, generator: np.random.Generator
    ) -> NDArray[np.int32]:
        """Return the next `length` states after each of `states`, as columns."""
        bucket_count, guide = self._guide_table
        segments = np.empty((length, len(states)), np.int32)
        for row in segments:
            points = generator.random(len(states))
            points *= self._uniform_scale
            points += states
            indices = guide.take((points * bucket_count).astype(np.intp))
            short = np.flatnonzero(self._thresholds.take(indices) <= points)
            indices[short] += 1
            short = short[self._thresholds.take(indices[short]) <= points[short]]
            indices[short] = self._thresholds.searchsorted(points[short], "right")
            row[:] = states = self._targets.take(indices)
        return segments

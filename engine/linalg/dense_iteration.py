"""Iterative methods for dense chains that mix rapidly, each with a proof of its accuracy.

They take O(n²) time where elimination takes O(n³), and give up as soon as convergence is slow.
"""

import numpy as np

from engine.arrays import Array, Floats, Indices
from engine.linalg.solvers import AccuracyError, require_floats

TOLERANCE = 2e-13
ROUNDING_ERROR = 2.3e-16
MIN_JACOBI_STATES = 200
MAX_SQUARING_STATES = 32


def iterate_stationary(matrix: Floats) -> Floats | None:
    """Return π of a positive stochastic matrix by power iteration, or None if that is slow.

    Entry j of π is an average of column j of any power of P, so a small matrix is squared until
    its rows agree. For a large one, Doeblin's bound applies: ‖x − π‖₁ ≤ ‖xP − x‖₁/δ, where δ is
    the sum of the columns' minima. It limits the error of (xP)[j] to ‖x − π‖₁·max(P[:, j])/2.
    """
    if len(matrix) <= MAX_SQUARING_STATES:
        for _ in range(5):
            matrix = matrix.dot(matrix)
        for _ in range(3):
            row = matrix[0]
            if np.abs(matrix / row - 1).max() < TOLERANCE:
                return np.asarray(row / row.sum())
            matrix = matrix.dot(matrix)
        return None
    overlap, peaks = matrix.min(axis=0).sum(), matrix.max(axis=0)
    vector, previous_change = matrix[0], 2.0
    while True:
        for _ in range(6):
            previous, vector = vector, vector.dot(matrix)
        change = np.abs(vector - previous).sum()
        if (change + ROUNDING_ERROR) * (peaks / vector).max() < 4 * TOLERANCE * overlap:
            return np.asarray(vector / vector.sum())
        if not change < previous_change / 100:
            return None
        previous_change = change


class DeflatedJacobiSolver:
    """Jacobi iteration on x = level + offsets, with the slow constant mode solved directly.

    N has no negative entry, so a residual with |r| ≤ ε·b proves that every entry of x has a
    relative error of at most ε. This needs a positive vector b.
    """

    def __init__(
        self,
        matrix: Floats,
        states: Indices,
        exit_weights: Floats,
        min_state_count: int = MIN_JACOBI_STATES,
    ) -> None:
        if len(states) < min_state_count:
            raise AccuracyError
        self._matrix, self._states, self._exit_weights = matrix, states, exit_weights
        self._self_loops = matrix.diagonal()[states]

    def _multiply(self, vector: Floats) -> Floats:
        padded = np.zeros(len(self._matrix))
        padded[self._states] = vector
        return np.asarray((self._matrix @ padded)[self._states])

    def solve(self, b: Array) -> Array:
        if require_floats(b).ndim > 1 or not b.min() > 0:
            raise AccuracyError
        totals = self._multiply(np.ones(len(b))) + self._exit_weights
        outflows = totals - self._self_loops
        level, offsets, residual, previous_error = 0.0, np.zeros(len(b)), b, np.inf
        while True:
            shift = residual.sum() / self._exit_weights.sum()
            level += shift
            offsets += (residual - shift * self._exit_weights) / outflows
            losses = level * self._exit_weights + totals * offsets
            residual = b - losses + self._multiply(offsets)
            magnitudes = level * self._exit_weights + 2 * totals * np.abs(offsets).max()
            error = ((np.abs(residual) + 4 * ROUNDING_ERROR * magnitudes) / b).max()
            solution: Floats = level + offsets
            if error < TOLERANCE and 100 * solution.min() > abs(level):
                return solution
            if not error < previous_error / 2:
                raise AccuracyError
            previous_error = error

    def solve_left(self, b: Array) -> Array:
        raise AccuracyError

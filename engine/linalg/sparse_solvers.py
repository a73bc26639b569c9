"""Sparse LU and Krylov solvers, with iterative refinement on residuals that do not cancel."""

from abc import ABC, abstractmethod
from typing import override

import numpy as np
from scipy.linalg.lapack import dgttrf, dgttrs
from scipy.sparse import csr_array, diags_array
from scipy.sparse.linalg import LinearOperator, bicgstab, splu

from engine.arrays import Array, Floats
from engine.linalg.matrix import Entries
from engine.linalg.solvers import AccuracyError, require_floats

TOLERANCE = 5e-10
# Past this number of steps, refinement cannot correct the rounding of the diagonal.
MAX_MEAN_STEPS = 1e13
MAX_REFINEMENTS = 8
MAX_KRYLOV_ITERATIONS = 2_000
MAX_JACOBI_ITERATIONS = 5_000


def get_entries(matrix: csr_array) -> Entries:
    sources = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
    return Entries(sources, matrix.indices.astype(np.intp), matrix.data)


class _RefinedSolver(ABC):
    """Refines an approximate solver until its error is proved to be below TOLERANCE.

    `inner` is Q without its diagonal, and `exit_weights` holds each row's total weight out of Q.
    """

    def __init__(self, inner: csr_array, exit_weights: Floats) -> None:
        self._inner, self._entries, self._exit_weights = inner, get_entries(inner), exit_weights
        self._outflows: Floats = inner @ np.ones(len(exit_weights)) + exit_weights
        self._times: Floats | None = None
        self._has_computed_times = False

    @abstractmethod
    def _solve_approximately(self, b: Floats, is_left: bool, tolerance: float) -> Floats: ...

    def _get_error_scale(self, x: Floats) -> Floats:
        """Return the magnitude against which each entry's error is measured."""
        return x + 1e-300

    def solve(self, b: Array) -> Array:
        if require_floats(b).ndim == 2:
            return np.column_stack([self._refine(column.copy(), False) for column in b.T])
        return self._refine(b, False)

    def solve_left(self, b: Array) -> Array:
        return self._refine(require_floats(b), True)

    def _bound_times(self, tolerance: float) -> Floats:
        """Return u ≥ 0 with (I − Q)u ≥ 1/2, which proves that the mean times are below 2u."""
        if not self._has_computed_times:
            self._has_computed_times = True
            ones = np.ones(len(self._outflows))
            times = self._solve_approximately(ones, False, tolerance)
            is_bound = times.min() > 0 and np.abs(self._compute_residual(ones, times)).max() < 0.5
            if is_bound and times.max() * self._outflows.max() < MAX_MEAN_STEPS:
                self._times = times
        if self._times is None:
            raise AccuracyError
        return self._times

    def _refine(self, b: Floats, is_left: bool) -> Floats:
        is_times = not is_left and bool((b == 1).all())
        times = self._bound_times(1e-11 if is_times else 0.1 / np.sqrt(len(b)))
        x = times.copy() if is_times else self._solve_approximately(b, is_left, 1e-11)
        for _ in range(MAX_REFINEMENTS):
            residual = (self._compute_left_residual if is_left else self._compute_residual)(b, x)
            # The error is N times the residual, which the times bound.
            bound = np.inf if is_left else 2 * np.abs(residual).max() * times
            if np.all(bound <= TOLERANCE * self._get_error_scale(x)):
                return np.maximum(x, 0.0)
            # The times magnify the correction's own residual too, so it must be this small.
            required = TOLERANCE * np.abs(x).max() / (2 * times.max() * np.abs(residual).sum())
            tolerance = min(max(1e-13, required), 1e-3)
            correction = self._solve_approximately(residual, is_left, tolerance)
            x += correction
            if (np.abs(correction) <= TOLERANCE * self._get_error_scale(x)).all():
                return np.maximum(x, 0.0)
        raise AccuracyError

    def _compute_residual(self, b: Floats, x: Floats) -> Floats:
        sources, targets, weights = self._entries
        drift = np.bincount(sources, weights * (x[targets] - x[sources]), len(x))
        return np.asarray(b - self._exit_weights * x + drift)

    def _compute_left_residual(self, b: Floats, x: Floats) -> Floats:
        """Return inflow minus outflow.

        Each flow is split at the scale of its state, so that the high parts add exactly (Rump,
        Ogita and Oishi, "Accurate floating-point summation", 2008).
        """
        sources, targets, weights = self._entries
        flows = x[sources] * weights
        splitters = np.ldexp(4.0, np.frexp(x * self._outflows)[1])
        high, low = np.zeros(len(x)), b - x * self._exit_weights
        for states, signed_flows in ((targets, flows), (sources, -flows)):
            splitter = splitters[states]
            rounded = (signed_flows + splitter) - splitter
            high += np.bincount(states, rounded, len(x))
            low += np.bincount(states, signed_flows - rounded, len(x))
        return np.asarray(high + low)


class TridiagonalSolver(_RefinedSolver):
    """LAPACK's LU for a birth–death chain. Its pivots must stay on the diagonal."""

    def __init__(self, inner: csr_array, exit_weights: Floats) -> None:
        size, births, deaths = len(exit_weights), inner.diagonal(1), inner.diagonal(-1)
        if size < 3 or np.count_nonzero(births) + np.count_nonzero(deaths) < inner.nnz:
            raise AccuracyError
        super().__init__(inner, exit_weights)
        # Scaling each column slightly less than the previous one breaks ties for the diagonal.
        scales = self._scales = 1 - np.arange(size) * 2.0**-26
        lower, diagonal, upper, fill_in, pivots, status = dgttrf(
            -births * scales[1:], self._outflows * scales, -deaths * scales[:-1]
        )
        if status or (pivots != np.arange(1, size + 1)).any():
            raise AccuracyError
        self._factors = lower, diagonal, upper, fill_in, pivots

    @override
    def _solve_approximately(self, b: Floats, is_left: bool, tolerance: float) -> Floats:
        if is_left:
            return dgttrs(*self._factors, (b * self._scales)[:, None])[0].ravel()
        return dgttrs(*self._factors, b[:, None], trans="T")[0].ravel() * self._scales


class SparseLUSolver(_RefinedSolver):
    """LU with its pivots on the diagonal, which preserves signs and therefore tiny entries."""

    def __init__(self, inner: csr_array, exit_weights: Floats) -> None:
        super().__init__(inner, exit_weights)
        # On a narrow band, no ordering saves as much time as it takes.
        is_banded = np.abs(self._entries.sources - self._entries.targets).max(initial=0) <= 4
        try:
            self._transposed_factors = splu(
                (diags_array(self._outflows) - inner).tocsr().T,
                permc_spec="NATURAL" if is_banded else "MMD_AT_PLUS_A",
                diag_pivot_thresh=0,
                panel_size=1 if is_banded else 4,
                options={"SymmetricMode": True},
            )
        except RuntimeError:
            raise AccuracyError from None

    @override
    def _solve_approximately(self, b: Floats, is_left: bool, tolerance: float) -> Floats:
        return np.asarray(self._transposed_factors.solve(b, "N" if is_left else "T"))


class KrylovSolver(_RefinedSolver):
    """BiCGSTAB, for graphs whose LU factors would be dense."""

    def __init__(self, inner: csr_array, exit_weights: Floats) -> None:
        super().__init__(inner, exit_weights)
        probabilities = inner.data / self._outflows[self._entries.sources]
        self._jumps = csr_array((probabilities, inner.indices, inner.indptr), inner.shape)
        # A sparse first residual soon becomes orthogonal to later ones, which is a breakdown.
        self._first_guess = np.random.default_rng(0).random(len(exit_weights)) / len(exit_weights)

    @override
    def _solve_approximately(self, b: Floats, is_left: bool, tolerance: float) -> Floats:
        b = b if is_left else b / self._outflows
        if not (scale := np.abs(b).max()):
            return np.zeros(len(b))
        jumps = self._jumps.T if is_left else self._jumps
        operator = LinearOperator(jumps.shape, lambda x: x - jumps @ x, dtype=float)
        x, status = bicgstab(
            operator, b / scale, self._first_guess, rtol=tolerance, maxiter=MAX_KRYLOV_ITERATIONS
        )
        if status > 0:
            raise AccuracyError
        return np.asarray(x * scale / self._outflows if is_left else x * scale)

    @override
    def _get_error_scale(self, x: Floats) -> Floats:
        return np.asarray(x.max())

    @override
    def _refine(self, b: Floats, is_left: bool) -> Floats:
        """Recompute the entries near the error bound from their neighbours, by sums alone."""
        x = super()._refine(b, is_left)
        small = np.flatnonzero(x < 1e-8 * x.max())
        if not small.size:
            return x
        neighbours = (self._inner.T.tocsr() if is_left else self._inner)[small]
        x[small] = 0
        for _ in range(MAX_JACOBI_ITERATIONS):
            previous = x[small]
            x[small] = (b[small] + neighbours @ x) / self._outflows[small]
            if (x[small] <= previous * (1 + 1e-13)).all():
                return x
        raise AccuracyError

"""Dense elimination without subtraction.

A pivot is the sum of the other entries in its row, never 1 − p (Grassmann, Taksar and Heyman,
"Regenerative analysis and steady state distributions for Markov chains", 1985). Every entry of
the solution then keeps its relative accuracy, however stiff the chain.
"""

import numpy as np

from engine.arrays import Array, Floats
from engine.errors import InputError
from engine.linalg.solvers import AccuracyError, LinearSolver, require_floats

MAX_LAPACK_STATES = 128
MAX_LAPACK_RETURNS = 600
MAX_TIME = 1e290
# Scaling each column slightly more than the previous one keeps LAPACK's pivots on the diagonal.
_COLUMN_SCALES = 1 - np.arange(MAX_LAPACK_STATES) * 2.0**-30


class BlockEliminationSolver:
    """Recursive block elimination, with a check that underflow has not affected the result."""

    def __init__(self, inner: Floats, exit_weights: Floats) -> None:
        self._inner = inner
        self._factors = _factorize(inner, exit_weights)
        largest_weight = max(1.0, inner.max(), exit_weights.max())
        self._max_steps = self._factors.solve(np.ones(len(inner))).max() * largest_weight
        if not self._max_steps < MAX_TIME:
            raise AccuracyError

    def solve(self, b: Array) -> Array:
        return self._check_underflow(self._factors.solve(require_floats(b)), b, self._inner)

    def solve_left(self, b: Array) -> Array:
        return self._check_underflow(self._factors.solve_left(require_floats(b)), b, self._inner.T)

    def _check_underflow(self, x: Floats, b: Floats, inner: Floats) -> Floats:
        # An underflow causes an error of at most 5e-324, which the chain repeats once a step.
        threshold = 1e-308 * self._max_steps * max(x.max(), 1.0)
        if threshold < 1e-298:
            return x
        is_positive = x > 0
        if not x.min(where=is_positive, initial=np.inf) > threshold:
            raise AccuracyError
        if not is_positive.all() and (inner @ is_positive.astype(float) + b)[~is_positive].any():
            raise AccuracyError
        return x


def _factorize(inner: Floats, exit_weights: Floats) -> LinearSolver:
    """Factorise I − Q, given Q and each row's total weight out of Q. Q's diagonal is not read."""
    if len(inner) == 1:
        return _ExplicitInverse(1 / exit_weights[:, None])
    inverse = _invert_with_lapack(inner, exit_weights) if len(inner) <= MAX_LAPACK_STATES else None
    return _SchurComplement(inner, exit_weights) if inverse is None else _ExplicitInverse(inverse)


def _invert_with_lapack(inner: Floats, exit_weights: Floats) -> Floats | None:
    """Return N by plain LU, or None unless that is provably accurate.

    LU subtracts only on the diagonal. Since N[i,k]·N[k,j] ≤ N[k,k]·N[i,j], the relative error of
    any entry is at most the unit roundoff times the mean number of returns, summed over states.
    """
    size = len(inner)
    laplacian = np.negative(inner, order="C")
    diagonal = laplacian.reshape(-1)[:: size + 1]
    diagonal[:] = 0
    outflows = exit_weights - laplacian.sum(axis=1)
    diagonal[:] = outflows
    laplacian *= _COLUMN_SCALES[:size]
    try:
        inverse: Floats = np.linalg.inv(laplacian.T).T
    except np.linalg.LinAlgError:
        return None
    if not (inverse.min() >= 0 and inverse.diagonal() @ outflows < MAX_LAPACK_RETURNS):
        return None
    inverse *= _COLUMN_SCALES[:size, None]
    return inverse


class _ExplicitInverse:
    """Multiplication by N."""

    def __init__(self, inverse: Floats) -> None:
        self._inverse = inverse

    def solve(self, b: Array) -> Array:
        return np.asarray(self._inverse @ b)

    def solve_left(self, b: Array) -> Array:
        return np.asarray(b @ self._inverse)


class _SchurComplement:
    """The first half of the states, and the chain censored to the second half."""

    def __init__(self, inner: Floats, exit_weights: Floats) -> None:
        half = self._half = len(inner) // 2
        upper, self._lower = inner[:half, half:], inner[half:, :half]
        self._first = _factorize(inner[:half, :half], exit_weights[:half] + upper.sum(axis=1))
        self._entrances = self._first.solve(upper)
        censored = self._lower @ self._entrances
        censored += inner[half:, half:]
        indirect_exits = self._lower @ self._first.solve(exit_weights[:half])
        self._second = _factorize(censored, exit_weights[half:] + indirect_exits)

    def solve(self, b: Array) -> Array:
        first = self._first.solve(b[: self._half])
        second = self._second.solve(b[self._half :] + self._lower @ first)
        first += self._entrances @ second
        return np.concatenate([first, second])

    def solve_left(self, b: Array) -> Array:
        second = self._second.solve_left(b[self._half :] + b[: self._half] @ self._entrances)
        first = self._first.solve_left(b[: self._half] + second @ self._lower)
        return np.concatenate([first, second])


def compute_passage_times(weights: Floats, durations: Floats) -> Floats:
    """Return all mean first-passage times of an irreducible chain, in O(n³) time.

    The times to the states of one half are those of the chain censored to that half, in which a
    step lasts longer. `durations` is the right-hand side of the first-step equations.
    """
    size = len(weights)
    times = np.zeros((size, size))
    if size == 1:
        return times
    halves = slice(size // 2), slice(size // 2, None)
    for retained, removed in (halves, halves[::-1]):
        with np.errstate(all="ignore"):
            factors = _factorize(weights[removed, removed], weights[removed, retained].sum(axis=1))
            entrances = factors.solve(weights[removed, retained])
            delays = factors.solve(durations[removed])
        if not delays.max() < MAX_TIME:
            raise InputError(f"A mean first-passage time exceeds the limit of {MAX_TIME:g}.")
        times[retained, retained] = compute_passage_times(
            weights[retained, retained] + weights[retained, removed] @ entrances,
            durations[retained] + weights[retained, removed] @ delays,
        )
        times[removed, retained] = delays[:, None] + entrances @ times[retained, retained]
    return times

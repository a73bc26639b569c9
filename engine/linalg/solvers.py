"""The interface of a linear solver, and the fallback from fast solvers to robust ones."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal, localcontext
from typing import Protocol

import numpy as np

from engine.arrays import Array
from engine.errors import InputError

DECIMAL_CONTEXT = Context(prec=20, Emax=MAX_EMAX, Emin=MIN_EMIN)


class LinearSolver(Protocol):
    """The inverse N of I − Q, for a set of states that the chain leaves with probability 1.

    In floats, no entry of `b` may be negative, and a result that overflows is an array of Decimals.
    """

    def solve(self, b: Array) -> Array:
        """Return N·b, for a vector or a matrix."""

    def solve_left(self, b: Array) -> Array:
        """Return b·N, for a vector."""


class AccuracyError(ArithmeticError):
    """A solver cannot prove that its result has the stated accuracy."""


class FormulaSizeError(InputError):
    """A result is too large to compute as a formula. The same result as a number may not be."""


class FallbackSolver:
    """Tries several solvers in order, and returns the first result that is proved accurate."""

    def __init__(self, factories: Sequence[Callable[[], LinearSolver]]) -> None:
        self._factories = factories
        self._solvers: dict[int, LinearSolver | None] = {}

    def solve(self, b: Array) -> Array:
        return self._try_solvers(lambda solver: solver.solve(b))

    def solve_left(self, b: Array) -> Array:
        return self._try_solvers(lambda solver: solver.solve_left(b))

    def _try_solvers(self, solve: Callable[[LinearSolver], Array]) -> Array:
        for rank, create_solver in enumerate(self._factories):
            try:
                with np.errstate(all="ignore"):
                    if rank not in self._solvers:
                        # The entry stays None if the factorisation fails, so it is not repeated.
                        self._solvers[rank] = None
                        self._solvers[rank] = create_solver()
                    if solver := self._solvers[rank]:
                        return solve(solver)
            except AccuracyError:
                continue
        raise InputError(
            "The chain is too stiff for iteration and too dense to factorise at this size, so it "
            "cannot be solved to 9 digits. Analyse its nearly closed parts separately."
        )


def require_floats(b: Array) -> Array:
    """Return `b`, or raise AccuracyError if it holds Decimals."""
    if b.dtype == object:
        raise AccuracyError
    return b


def to_decimals(values: Array) -> Array:
    return np.fromiter(map(Decimal, values.flat), object, values.size).reshape(values.shape)


@contextmanager
def match_ranges(*arrays: Array) -> Iterator[Sequence[Array]]:
    """Yield arrays that can be combined: all as Decimals, if a float result has overflowed."""
    with localcontext(DECIMAL_CONTEXT):
        if any(array.size and type(array.flat[0]) is Decimal for array in arrays):
            yield [to_decimals(array) for array in arrays]
        else:
            yield arrays


def solve_signed(solver: LinearSolver, b: Array) -> Array:
    """Return N·b for a `b` of any sign. The error is relative to N·|b|."""
    if b.dtype == object or b.min() >= 0:
        return solver.solve(b)
    parts = solver.solve(np.maximum(b, 0)), solver.solve(np.maximum(-b, 0))
    with match_ranges(*parts) as (positive, negative):
        return np.asarray(positive - negative)

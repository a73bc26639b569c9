"""What dense and sparse float matrices share: guards against cancellation and overflow."""

from collections.abc import Callable
from typing import Self, override

import numpy as np

from engine.arrays import Array, Floats, Indices, Mask, sum_by_group
from engine.linalg.dense_solvers import compute_passage_times
from engine.linalg.extended import ExtendedRangeSolver
from engine.linalg.fields import FLOATS
from engine.linalg.matrix import MAX_WEIGHT, Entries, TransitionMatrix
from engine.linalg.solvers import FallbackSolver, LinearSolver, match_ranges, to_decimals

MIN_NORMAL = 1e-300
# The square of a larger time may overflow.
MAX_FLOAT_TIME = 1e140


class FloatMatrix(TransitionMatrix):
    """A matrix of floats."""

    field = FLOATS

    @override
    def _find_valid_entries(self) -> Mask:
        return (self.entries.weights >= 0) & (self.entries.weights < MAX_WEIGHT)

    @override
    def to_floats(self) -> Self:
        return self

    def _compute_exit_weights(self, states: Indices) -> Floats:
        """Return the total weight from each of `states` to the other states."""
        return self.multiply_right(1 - self.create_indicator(states))[states]

    def _create_extended_solver(
        self, states: Indices, extra_outflow: float = 0.0, *, returns_decimals: bool = False
    ) -> LinearSolver:
        indices = np.full(self.size, -1)
        indices[states] = np.arange(len(states))
        inner = Entries(
            indices[self.entries.sources], indices[self.entries.targets], self.entries.weights
        )
        inner = inner.select((inner.sources >= 0) & (inner.targets >= 0))
        exit_weights = self._compute_exit_weights(states) + extra_outflow
        return ExtendedRangeSolver(inner, exit_weights, returns_decimals)

    def _create_decimal_solver(self, states: Indices) -> LinearSolver:
        """Return a solver whose results neither overflow nor underflow."""
        return FallbackSolver([lambda: self._create_extended_solver(states, returns_decimals=True)])

    @override
    def compute_passage_times(self, stationary: Array) -> Array:
        return compute_passage_times(self.to_array(), np.ones(self.size))

    @override
    def compute_stationary(self, groups: Indices, group_count: int) -> Array:
        anchors = self._choose_anchors(groups, group_count, self._estimate_stationary())
        return self._solve_balance(groups, anchors, self.create_solver)

    def _estimate_stationary(self) -> Floats:
        """Return a score that favours likely states: as anchors, they keep the visits small."""
        with np.errstate(over="ignore"):
            inflows = self.multiply_left(np.ones(self.size))
            return np.asarray(inflows / np.maximum(self.row_sums, MIN_NORMAL))

    @override
    def _solve_balance(
        self, groups: Indices, anchors: Indices, create_solver: Callable[[Indices], LinearSolver]
    ) -> Array:
        return super()._solve_balance(groups, anchors, create_solver).astype(float, copy=False)

    @override
    def compute_return_times(self, groups: Indices, stationary: Array, rates: Array) -> Array:
        """Where π is too small for a float, compute it again with unbounded exponents."""
        frequencies = stationary * np.minimum(rates, 1)
        if frequencies[(groups >= 0) & (rates > 0)].min(initial=1) < MIN_NORMAL:
            anchors = self._choose_anchors(groups, int(groups.max()) + 1, stationary)
            stationary = super()._solve_balance(groups, anchors, self._create_decimal_solver)
        return super().compute_return_times(groups, stationary, rates)

    @override
    def compute_variances(
        self, states: Indices, solver: LinearSolver, times: Array, is_continuous: bool
    ) -> Array:
        if times.max() > MAX_FLOAT_TIME:
            times = to_decimals(times)
        with match_ranges(times) as (times,):
            second_moments = solver.solve(2 * times - int(not is_continuous))
        with match_ranges(second_moments, times) as (second_moments, times):
            variances: Array = second_moments - times * times
            has_cancelled = variances * 100 < times * times
        if has_cancelled.any():
            stable = solver.solve(self._compute_step_variances(states, times, is_continuous))
            with match_ranges(variances, stable) as (variances, stable):
                variances[has_cancelled] = stable[has_cancelled]
        return variances

    def _compute_step_variances(self, states: Indices, times: Array, is_continuous: bool) -> Array:
        """Return b in Var = N·b. The law of total variance gives it as a sum of squares."""
        sources, targets, weights = self.entries
        arrays = np.zeros(self.size), times, weights, np.where(self.row_sums, self.row_sums, 1)
        with match_ranges(*arrays) as (remaining, times, weights, totals):
            remaining[states] = times
            means = sum_by_group(sources, weights * remaining[targets], self.size) / totals
            deviations = remaining[targets] - means[sources]
            variances = sum_by_group(sources, weights * deviations * deviations, self.size)
            return np.asarray((variances + int(is_continuous) / totals)[states])

    @override
    def compute_conditional_times(self, states: Indices, exit_weights: Array) -> Array:
        solver = self.create_solver(states)
        probabilities = solver.solve(exit_weights)
        if probabilities.min() < 1e-280:
            solver = self._create_decimal_solver(states)
            probabilities = solver.solve(exit_weights)
        with match_ranges(solver.solve(probabilities), probabilities) as (weighted, probabilities):
            times: Array = weighted / probabilities
        return times.astype(float) if times.max() < MAX_WEIGHT else times

"""The operations of a transition matrix, and those of them that all number fields share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from engine.arrays import Array, Indices, Mask, sum_by_group
from engine.linalg.digraph import Digraph
from engine.linalg.fields import NumberField, Scalar
from engine.linalg.solvers import LinearSolver, match_ranges

# A sum of many weights below this cannot overflow.
MAX_WEIGHT = 1e301


class Entries(NamedTuple):
    """The non-zero entries of a matrix, sorted by row and then by column."""

    sources: Indices
    targets: Indices
    weights: Array

    def select(self, mask: Mask) -> Entries:
        return Entries(self.sources[mask], self.targets[mask], self.weights[mask])


class TransitionMatrix(ABC):
    """An immutable square matrix of transition probabilities or of transition rates.

    The linear systems of both are those of the graph Laplacian: the weights between different
    states, negated, with each state's total outflow on the diagonal. That is I − P for
    probabilities and −Q for rates, and it involves no subtraction.

    Attributes
    ----------
    size : int
        The number of states.
    field : NumberField
        The arithmetic of the entries and of every result.
    """

    size: int
    field: NumberField

    @classmethod
    @abstractmethod
    def from_entries(cls, size: int, sources: Indices, targets: Indices, weights: Array) -> Self:
        """Build a matrix from entries in any order. Duplicates add, and zeros are dropped."""

    @property
    @abstractmethod
    def accuracy(self) -> str:
        """A sentence that states the accuracy of the solutions."""

    @property
    def estimated_bits(self) -> int:
        """The approximate bit length of an exact solution's denominator; 0 in floats."""
        return 0

    @property
    def parameters(self) -> tuple[str, ...]:
        """The names of the free parameters."""
        return ()

    @cached_property
    @abstractmethod
    def entries(self) -> Entries: ...

    @cached_property
    @abstractmethod
    def graph(self) -> Digraph: ...

    @cached_property
    def row_sums(self) -> Array:
        return self.multiply_right(self.field.full(self.size, 1))

    @cached_property
    def is_stochastic(self) -> bool:
        """Whether every row sums to 1, up to rounding."""
        return bool(self.field.find_zeros(self.row_sums - 1).all())

    @property
    def stored_entry_count(self) -> int:
        """The number of multiplications in a product with a vector."""
        return len(self.entries.weights)

    @property
    def is_positive(self) -> bool:
        """Whether no entry is 0."""
        return self.stored_entry_count == self.size**2

    def find_invalid_entry(self) -> tuple[int, int] | None:
        """Return the first entry that is negative, NaN or at least MAX_WEIGHT."""
        sources, targets, _ = self.entries
        (indices,) = (~self._find_valid_entries()).nonzero()
        return (int(sources[indices[0]]), int(targets[indices[0]])) if indices.size else None

    @abstractmethod
    def _find_valid_entries(self) -> Mask: ...

    def get_row(self, state: int) -> tuple[Indices, Array]:
        """Return the columns and the values of the non-zero entries in one row."""
        start, stop = self.entries.sources.searchsorted([state, state + 1])
        return self.entries.targets[start:stop], self.entries.weights[start:stop]

    def get_entry(self, source: int, target: int) -> Scalar:
        targets, weights = self.get_row(source)
        matches: list[Scalar] = weights[targets == target].tolist()
        return matches[0] if matches else self.field.zero

    def get_diagonal(self) -> Array:
        states, _, weights = self.entries.select(self.entries.sources == self.entries.targets)
        diagonal = self.field.full(self.size, 0)
        diagonal[states] = weights
        return diagonal

    @abstractmethod
    def get_block(self, rows: Indices, columns: Indices) -> Array:
        """Return a submatrix as a new dense array."""

    def to_array(self) -> Array:
        return self.get_block(np.arange(self.size), np.arange(self.size))

    def sum_columns(self, groups: Indices, group_count: int) -> Array:
        """Return the total weight from each state into each group. Group −1 is left out."""
        sources, targets, weights = self.entries.select(groups[self.entries.targets] >= 0)
        cells = sources * group_count + groups[targets]
        return sum_by_group(cells, weights, self.size * group_count).reshape(self.size, group_count)

    def create_indicator(self, states: Indices | Sequence[int]) -> Array:
        """Return the vector that is 1 on `states` and 0 elsewhere."""
        vector = self.field.full(self.size, 0)
        vector[states] = self.field.one
        return vector

    @abstractmethod
    def to_floats(self) -> TransitionMatrix: ...

    def transpose(self) -> Self:
        sources, targets, weights = self.entries
        return self.from_entries(self.size, targets, sources, weights)

    def remove_diagonal(self) -> Self:
        is_move = self.entries.sources != self.entries.targets
        return (
            self if is_move.all() else self.from_entries(self.size, *self.entries.select(is_move))
        )

    def normalize_rows(self) -> Self:
        """Divide each row by its sum. An empty row gets 1 on the diagonal."""
        sources, targets, weights = self.entries
        empty = np.flatnonzero(self.row_sums == 0)
        return self.from_entries(
            self.size,
            np.concatenate([sources, empty]),
            np.concatenate([targets, empty]),
            np.concatenate([weights / self.row_sums[sources], self.field.full(len(empty), 1)]),
        )

    @abstractmethod
    def multiply_left(self, vector: Array) -> Array:
        """Return vector·P: a distribution, one step later."""

    @abstractmethod
    def multiply_right(self, vector: Array) -> Array:
        """Return P·vector: the expected value of a function of the next state."""

    @abstractmethod
    def advance(self, distribution: Array, step_count: int) -> Array:
        """Return distribution·Pⁿ, for a stochastic matrix."""

    @abstractmethod
    def compute_power(self, step_count: int) -> Array:
        """Return Pⁿ, for a stochastic matrix."""

    @abstractmethod
    def create_solver(self, states: Indices, extra_outflow: Scalar = 0) -> LinearSolver:
        """Return a solver for the Laplacian on `states`, plus `extra_outflow` times I."""

    def compute_exit_times(self, states: Indices) -> Array:
        """Return the mean time to leave `states`, where no other solve will share the solver."""
        return self.create_solver(states).solve(self.field.full(len(states), 1))

    @abstractmethod
    def compute_passage_times(self, stationary: Array) -> Array:
        """Return the mean first-passage times of an irreducible chain, with 0 on the diagonal."""

    def compute_stationary(self, groups: Indices, group_count: int) -> Array:
        """Return each state's stationary probability within its closed class.

        `groups` numbers the closed classes, and is −1 for the other states.
        """
        anchors = self._choose_anchors(groups, group_count, np.zeros(self.size))
        return self._solve_balance(groups, anchors, self.create_solver)

    def _choose_anchors(self, groups: Indices, group_count: int, scores: Array) -> Indices:
        """Return the state with the highest score in each group."""
        if group_count == 1:
            return np.where(groups == 0, scores, -1).argmax(keepdims=True)
        order = np.lexsort((scores, groups))
        return order[groups[order].searchsorted(np.arange(group_count), "right") - 1]

    def _count_visits(
        self, groups: Indices, anchors: Indices, create_solver: Callable[[Indices], LinearSolver]
    ) -> Array:
        """Return each state's stationary probability relative to that of its group's anchor."""
        visits = self.create_indicator(anchors)
        is_other = groups >= 0
        is_other[anchors] = False
        others = is_other.nonzero()[0]
        if not others.size:
            return visits
        solution = create_solver(others).solve_left(self.multiply_left(visits)[others])
        with match_ranges(visits, solution) as (visits, solution):
            visits[others] = solution
        return visits

    def _solve_balance(
        self, groups: Indices, anchors: Indices, create_solver: Callable[[Indices], LinearSolver]
    ) -> Array:
        with match_ranges(self._count_visits(groups, anchors, create_solver)) as (visits,):
            totals = sum_by_group(groups + 1, visits, len(anchors) + 1)
            totals[0] += 1
            return np.asarray(visits / totals[groups + 1])

    def compute_return_times(self, groups: Indices, stationary: Array, rates: Array) -> Array:
        """Return 1/(π·rate) on the closed classes, and infinity elsewhere."""
        with match_ranges(stationary, rates) as (stationary, rates):
            is_finite = (groups >= 0) & (rates != 0)
            times = np.full(self.size, np.inf, stationary.dtype)
            times[is_finite] = 1 / (stationary[is_finite] * rates[is_finite])
        return times

    def compute_exit_probabilities(
        self, solver: LinearSolver, distribution: Array, groups: Indices, group_count: int
    ) -> Array:
        """Return the mass that `distribution` sends from group −1 into each other group.

        `solver` is that of the states in group −1.
        """
        is_inner = groups < 0
        visits = solver.solve_left(distribution[is_inner])
        exits = self.entries.select(
            is_inner[self.entries.sources] & ~is_inner[self.entries.targets]
        )
        with match_ranges(visits, exits.weights) as (visits, weights):
            flows = visits[is_inner.cumsum()[exits.sources] - 1] * weights
        return sum_by_group(groups[exits.targets], flows.astype(distribution.dtype), group_count)

    def compute_variances(
        self, states: Indices, solver: LinearSolver, times: Array, is_continuous: bool
    ) -> Array:
        """Return the variance of the time to leave `states`, given its mean `times`."""
        return np.asarray(solver.solve(2 * times - int(not is_continuous)) - times * times)

    def compute_conditional_times(self, states: Indices, exit_weights: Array) -> Array:
        """Return the mean time to leave `states`, given that one of `exit_weights` is used."""
        solver = self.create_solver(states)
        probabilities = solver.solve(exit_weights)
        return np.asarray(solver.solve(probabilities) / probabilities)

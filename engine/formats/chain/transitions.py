"""Transitions whose weights can be evaluated for any values of the parameters."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Protocol

import numpy as np

from engine.arrays import Array, Floats, Indices, Mask, sum_by_group
from engine.errors import InputError, quote_text
from engine.symbolic.expression import Formula
from engine.symbolic.rational import Exact

type Scope = Mapping[str, Exact]

# Below this, 1 minus a sum of floats has lost digits, so `rest` is computed exactly.
_MIN_FLOAT_REST = 1e-3


class Transitions(ABC):
    """Weighted transitions as a file gives them, before any check of their sums.

    An entry is an index into the flattened weights. A matrix has weights of shape (n, n), to which
    `sources` and `targets` broadcast. A list has one dimension, and may repeat a transition.
    """

    states: list[str]
    sources: Indices
    targets: Indices
    # Which entries are `rest`, or None if there are none.
    is_rest: Mask | None = None
    # Whether a state exists only where a transition of non-zero weight names it.
    has_implicit_states = False

    @abstractmethod
    def evaluate_floats(self, scope: Scope) -> Floats:
        """Return all the weights, with 0 for `rest`. No parameter may be free."""

    @abstractmethod
    def evaluate_exact(self, scope: Scope, selection: Mask) -> Array:
        """Return the selected weights as a flat array of objects, with 0 for `rest`."""

    @abstractmethod
    def create_error(self, message: str, entry: int, *, at_cell: bool = True) -> InputError:
        """Return an error at the cell of `entry`, or at its whole line."""

    def compute_rounding_errors(self) -> Floats | None:
        """Return the most by which rounding to its printed digits changed each weight, if known."""
        return None

    def check_decimal_marks(self) -> None:  # noqa: B027
        """Refuse a weight whose value depends on whether a mark separates thousands."""

    @property
    def shape(self) -> tuple[int, ...]:
        return np.broadcast_shapes(self.sources.shape, self.targets.shape)

    @property
    def is_diagonal(self) -> Mask:
        return np.equal(self.sources, self.targets)

    def select_sources(self, selection: Mask) -> Indices:
        return np.broadcast_to(self.sources, self.shape)[selection]

    def select_targets(self, selection: Mask) -> Indices:
        return np.broadcast_to(self.targets, self.shape)[selection]

    def select_rows(self, is_selected: Mask) -> Mask:
        """Return which entries leave the selected states."""
        return np.broadcast_to(is_selected[self.sources], self.shape)

    def select_row(self, state: int) -> Mask:
        return np.broadcast_to(self.sources == state, self.shape)

    def sum_rows(self, weights: Floats) -> Floats:
        if weights.ndim == 2:
            return weights.sum(axis=1)
        return sum_by_group(self.sources, weights, len(self.states))

    def sum_columns(self, weights: Floats) -> Floats:
        if weights.ndim == 2:
            return weights.sum(axis=0)
        return sum_by_group(self.targets, weights, len(self.states))

    def describe_entry(self, entry: int) -> str:
        source, target = (
            quote_text(self.states[np.broadcast_to(states, self.shape).flat[entry]])
            for states in (self.sources, self.targets)
        )
        return f"The entry from {source} to {target}"

    def create_row_error(self, message: str, state: int) -> InputError:
        return self.create_error(message, int(self.select_row(state).argmax()), at_cell=False)

    def evaluate_rows(self, scope: Scope, is_selected: Mask) -> Array:
        """Return the exact weights of `select_rows(is_selected)`, `rest` included."""
        selection = self.select_rows(is_selected)
        weights = self.evaluate_exact(scope, selection)
        if self.is_rest is not None:
            sources, is_rest = self.select_sources(selection), self.is_rest[selection]
            weights[is_rest] = (
                1 - sum_by_group(sources, weights, len(self.states))[sources[is_rest]]
            )
        return weights

    def evaluate(self, scope: Scope, *, exact: bool) -> Array:
        """Return all the weights, `rest` included."""
        if exact:
            return self.evaluate_rows(scope, np.ones(len(self.states), bool)).reshape(self.shape)
        weights = self.evaluate_floats(scope)
        if self.is_rest is not None:
            sources = self.select_sources(self.is_rest)
            weights[self.is_rest] = rests = 1 - self.sum_rows(weights)[sources]
            has_cancelled = np.zeros(len(self.states), bool)
            has_cancelled[sources[abs(rests) < _MIN_FLOAT_REST]] = True
            if has_cancelled.any():
                weights[self.select_rows(has_cancelled)] = self.evaluate_rows(scope, has_cancelled)
        return weights


class TransitionModel(Protocol):
    """What a file defines: transitions for each choice of the sizes."""

    def list_names(self) -> list[str]:
        """Return the parameters that are used, in order of appearance."""

    def list_size_names(self) -> list[str]:
        """Return the parameters on which the states or the set of transitions depend."""

    def expand(self, scope: Scope) -> Transitions:
        """Return the transitions for the sizes in `scope`."""

    def estimate_state_count(self, scope: Scope) -> int:
        """Return about how many states `expand` gives."""


def find_negative_weights(weights: Array) -> Mask:
    """Return which weights are negative numbers."""
    if weights.dtype != object:
        return weights < 0
    signs = (not isinstance(weight, Formula) and weight.numerator < 0 for weight in weights.flat)
    return np.fromiter(signs, bool, weights.size).reshape(weights.shape)

"""Rules expanded to transitions, for all values of their indices at once."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np

from engine.arrays import Array, Floats, Indices, Mask, concatenate_ranges
from engine.errors import InputError
from engine.formats.chain.rules import Rule, StatePattern
from engine.formats.chain.transitions import Scope, Transitions
from engine.limits import Limits, check_limit
from engine.symbolic.array_evaluation import (
    ElementError,
    evaluate_condition,
    evaluate_elements,
    evaluate_integers,
    evaluate_ratios,
)
from engine.symbolic.expression import Formula, collect_names

# For each coordinate of a state, its literal name, or "" for an integer.
type _StateKind = tuple[str, ...]


@dataclass
class _Instances:
    """The instances of one rule: the values of its indices in each."""

    rule: Rule
    count: int = 1
    indices: dict[str, Indices] = field(default_factory=dict)

    def select(self, positions: Indices) -> _Instances:
        indices = {name: values[positions] for name, values in self.indices.items()}
        return _Instances(self.rule, len(positions), indices)

    def create_error(self, message: str, position: int | None) -> InputError:
        if position is not None and self.indices:
            values = ", ".join(f"{name} = {x[position]}" for name, x in self.indices.items())
            message = f"For {values}: {message}"
        return InputError(message, self.rule.line_number)

    @contextmanager
    def locate_errors(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            position = error.index if isinstance(error, ElementError) else None
            raise self.create_error(error.message, position) from None

    def apply_condition(self, scope: Scope) -> _Instances:
        if not self.rule.condition or not self.count:
            return self
        with self.locate_errors():
            holds = evaluate_condition(self.rule.condition, scope, self.indices)
        return self.select(np.flatnonzero(holds))

    def evaluate_weights(self, scope: Scope, *, exact: bool) -> Array:
        if (weight := self.rule.weight) is None or not self.count:
            return np.full(self.count, Fraction(0) if exact else 0.0)
        with self.locate_errors():
            names = collect_names(weight) - self.indices.keys()
            if any(isinstance(scope[name], Formula) for name in names):
                return evaluate_elements(weight, scope, self.indices)
            numerators, denominators = evaluate_ratios(weight, scope, self.indices)
            if exact:
                fractions = map(Fraction, numerators.tolist(), denominators.tolist(), strict=True)
                return np.fromiter(fractions, object, self.count)
            try:
                return np.asarray(numerators / denominators, float)
            except OverflowError:
                raise InputError("A weight exceeds the limit of 1e300.") from None

    def evaluate_states(self, pattern: StatePattern, scope: Scope) -> tuple[_StateKind, Indices]:
        """Return the kind of the states, and their integer coordinates with a column for each."""
        trees = [tree for tree in pattern if not isinstance(tree, str)]
        coordinates = np.empty((len(trees), self.count), np.intp)
        with self.locate_errors():
            for row, tree in zip(coordinates, trees, strict=True):
                row[:] = evaluate_integers(tree, scope, self.indices)
        return tuple(item if isinstance(item, str) else "" for item in pattern), coordinates


def _list_instances(rule: Rule, scope: Scope, earlier_count: int, limits: Limits) -> _Instances:
    instances = _Instances(rule)
    for name, *bounds in rule.ranges:
        with instances.locate_errors():
            low, high = (evaluate_integers(bound, scope, instances.indices) for bound in bounds)
            lengths = np.maximum(high - low + 1, 0)
            count = earlier_count + int(lengths.sum(dtype=float))
            check_limit(count, limits.transitions, "instances of rules")
        instances = instances.select(np.repeat(np.arange(instances.count), lengths))
        instances.indices[name] = concatenate_ranges(low, lengths)
    return instances


def _index_states(
    groups: list[tuple[_StateKind, Indices]], limits: Limits
) -> tuple[list[str], Indices]:
    """Return the names of the states, and the index of the state in each column of `groups`.

    Integers come first, then tuples, both in rising order, and then names in order of appearance.
    """
    offsets = np.cumsum([0, *(coordinates.shape[1] for _, coordinates in groups)])
    members = defaultdict[_StateKind, list[int]](list)
    for group_index, (kind, _) in enumerate(groups):
        members[kind].append(group_index)
    names, state_indices = list[str](), np.empty(offsets[-1], np.intp)
    for kind in sorted(members, key=lambda kind: (all(kind), not all(kind) and len(kind))):
        coordinates = np.hstack([groups[k][1] for k in members[kind]])
        order = (
            np.lexsort(coordinates[::-1]) if len(coordinates) else np.arange(coordinates.shape[1])
        )
        coordinates = coordinates[:, order]
        is_new = np.append(True, np.diff(coordinates).any(axis=0))
        check_limit(len(names) + int(is_new.sum()), limits.sparse_states, "states")
        positions = np.concatenate([np.arange(offsets[k], offsets[k + 1]) for k in members[kind]])
        state_indices[positions[order]] = len(names) + is_new.cumsum() - 1
        template = ",".join(label.replace("%", "%%") or "%d" for label in kind)
        template = f"({template})" if len(kind) > 1 else template
        names += [template % tuple(row) for row in coordinates[:, is_new].T.tolist()]
    return names, state_indices


class RuleTransitions(Transitions):
    """The instances of rules, for one choice of the sizes."""

    has_implicit_states = True

    def __init__(self, rules: list[Rule], scope: Scope, limits: Limits) -> None:
        self._blocks, count = list[_Instances](), 0
        for rule in rules:
            instances = _list_instances(rule, scope, count, limits)
            count += instances.count
            if (instances := instances.apply_condition(scope)).count:
                self._blocks.append(instances)
        if not self._blocks:
            raise InputError("The rules give no transition: each range is empty.")
        counts = [block.count for block in self._blocks]
        self._offsets = np.cumsum([0, *counts])
        groups = [block.evaluate_states(block.rule.source, scope) for block in self._blocks]
        groups += [block.evaluate_states(block.rule.target, scope) for block in self._blocks]
        self.states, state_indices = _index_states(groups, limits)
        self.sources, self.targets = np.split(state_indices, 2)
        if any(is_rest := [block.rule.weight is None for block in self._blocks]):
            self.is_rest = np.repeat(is_rest, counts)

    def evaluate_floats(self, scope: Scope) -> Floats:
        return np.concatenate([b.evaluate_weights(scope, exact=False) for b in self._blocks])

    def evaluate_exact(self, scope: Scope, selection: Mask) -> Array:
        masks = np.split(selection, self._offsets[1:-1])
        blocks = map(_Instances.select, self._blocks, map(np.flatnonzero, masks), strict=True)
        return np.concatenate([block.evaluate_weights(scope, exact=True) for block in blocks])

    def create_error(self, message: str, entry: int, *, at_cell: bool = True) -> InputError:
        index = int(self._offsets.searchsorted(entry, "right")) - 1
        return self._blocks[index].create_error(message, entry - self._offsets[index])


@dataclass(frozen=True)
class RuleModel:
    """The transitions that a list of rules gives for each choice of the sizes."""

    rules: list[Rule]
    limits: Limits

    def list_names(self) -> list[str]:
        return [name for rule in self.rules for name in rule.list_names()]

    def list_size_names(self) -> list[str]:
        return [name for rule in self.rules for name in rule.list_size_names()]

    def expand(self, scope: Scope) -> RuleTransitions:
        return RuleTransitions(self.rules, scope, self.limits)

    def estimate_state_count(self, scope: Scope) -> int:
        try:
            return len(RuleTransitions(self.rules, scope, _ESTIMATION_LIMITS).states)
        except InputError:
            return self.limits.sparse_states


# An estimate must be quick, so it gives up on rules with many instances.
_ESTIMATION_LIMITS = Limits(transitions=50_000)

"""What a file defines: a chain for each choice of its parameters' values."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import compress
from typing import NamedTuple, override

import numpy as np
from msgspec.structs import replace

from engine.arrays import Array
from engine.chain import Chain, MarkovChain
from engine.chain.validation import RowError, format_value
from engine.errors import InputError, quote_text
from engine.formats.chain.options import ReadOptions
from engine.formats.chain.ranges import choose_valid_values, find_valid_range
from engine.formats.chain.sums import Interpretation, RowSums, create_negative_error
from engine.formats.chain.transitions import (
    Scope,
    TransitionModel,
    Transitions,
    find_negative_weights,
)
from engine.formats.parameters import ParameterTable, collect_integer_names
from engine.limits import MAX_EXACT_STATES
from engine.linalg import TransitionMatrix, create_matrix, create_matrix_from_entries
from engine.numbers import NumberInput
from engine.symbolic.evaluation import evaluate_expression, parse_value
from engine.symbolic.expression import Expression, Symbol, collect_names
from engine.symbolic.parser import normalize_name
from engine.symbolic.rational import Exact
lazy from engine.chain.pagerank import create_pagerank_chain
lazy from engine.ctmc import ContinuousChain
lazy from engine.estimation import Fit

type _Sizes = frozendict[str, Fraction]
type Values = Mapping[str, NumberInput | Fraction]
# An alias is evaluated lazily, so the dataclass below does not import the estimation.
type _OptionalFit = Fit | None

# A definition of this parameter, if no transition uses it, makes the transitions PageRank's links.
DAMPING = "damping"
_MAX_EXACT_ENTRIES = 1_000_000
_MIN_SIZE_RANGE = 20
_CACHE_SIZE = 4
_MAX_CACHED_RANGES = 100


class Parameter(NamedTuple):
    """A parameter that no other defines. The states depend on a size, so it is never free."""

    name: str
    default: Fraction | None
    is_size: bool


class _Expansion(NamedTuple):
    transitions: Transitions
    interpretation: Interpretation


@dataclass
class ChainDefinition:
    """A chain with its parameters still open.

    Each method's `values` overrides the parameters' values in the file.
    """

    model: TransitionModel
    table: ParameterTable = field(default_factory=lambda: ParameterTable({}))
    options: ReadOptions = field(default_factory=ReadOptions)
    notes: list[str] = field(default_factory=list)
    fit: _OptionalFit = None

    def __post_init__(self) -> None:
        # A slider asks for the same sizes and the same ranges again on each step.
        self._expand = lru_cache(_CACHE_SIZE)(self._create_expansion)
        self._estimate_state_count = lru_cache(_CACHE_SIZE)(self._count_states)
        self._get_transition_count = lru_cache(_CACHE_SIZE)(self._count_transitions)
        self._ranges: dict[Hashable, tuple[Fraction, Fraction]] = {}

    @cached_property
    def damping(self) -> Expression | None:
        """The damping factor, if the transitions are links."""
        if self.options.damping is not None:
            return self.table.parse(str(self.options.damping))
        is_reserved = DAMPING not in self.table.collect_dependencies(self.model.list_names())
        return Symbol(DAMPING) if DAMPING in self.table.assignments and is_reserved else None

    @cached_property
    def _used_names(self) -> list[str]:
        names = [*self.model.list_names(), *(collect_names(self.damping) if self.damping else ())]
        used = self.table.collect_dependencies(names)
        ordered = dict.fromkeys([*self.table.assignments, *names, *sorted(used)])
        return [name for name in ordered if name in used]

    @cached_property
    def _used_table(self) -> ParameterTable:
        return self.table.select(self._used_names)

    @cached_property
    def _size_names(self) -> set[str]:
        names = map(collect_integer_names, self._used_table.definitions.values())
        return self.table.collect_dependencies(set(self.model.list_size_names()).union(*names))

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        """The parameters on which the chain depends, in order of appearance."""
        table = self._used_table
        return {
            name: Parameter(name, table.defaults.get(name), name in self._size_names)
            for name in self._used_names
            if name in table.defaults or name not in table.assignments
        }

    @property
    def is_continuous(self) -> bool:
        """Whether the weights are rates."""
        return self.options.rates or self.expand().interpretation.is_continuous

    def _parse_values(self, values: Values) -> dict[str, Fraction]:
        parsed = {}
        for spelling, text in values.items():
            name = normalize_name(spelling)
            if name not in self._used_names and name not in self.table.assignments:
                listed = ", ".join(self.parameters)
                raise InputError(
                    f"No parameter is called {quote_text(spelling)}. "
                    + (f"The parameters are {listed}." if listed else "This chain has none.")
                )
            value = text if isinstance(text, Fraction) else parse_value(str(text))
            if not isinstance(value, Fraction):
                raise InputError(
                    f"The value of {name} must be a number; got {quote_text(str(text))}."
                )
            parsed[name] = value
        return parsed

    def resolve_values(
        self, values: Values = frozendict(), *, symbolic: bool = False
    ) -> dict[str, Fraction | None]:
        """Return each parameter's value, or None if it is free. `symbolic` frees all but sizes."""
        given = self._parse_values(values)
        resolved = {}
        for name, default, is_size in self.parameters.values():
            resolved[name] = given.get(name, default) if is_size or not symbolic else None
            if is_size and resolved[name] is None:
                raise InputError(
                    f"The size {name} needs an integer value. Add a line '{name} = 4'."
                )
        return resolved

    def evaluate_parameters(self, values: Values = frozendict(), symbolic: bool = False) -> Scope:
        """Return the value or the formula of every parameter, also of those that others define."""
        free = [k for k, x in self.resolve_values(values, symbolic=symbolic).items() if x is None]
        return self._used_table.evaluate(self._parse_values(values), free)

    def get_damping(self, values: Values = frozendict(), *, symbolic: bool = False) -> Exact | None:
        """Return PageRank's damping factor, or None for any other chain."""
        if self.damping is None:
            return None
        return evaluate_expression(self.damping, self.evaluate_parameters(values, symbolic))

    def estimate_state_count(self, values: Values = frozendict()) -> int:
        """Return about how many states the chain has, without building it."""
        return self._estimate_state_count(self._select_sizes(values))

    def _count_states(self, sizes: _Sizes) -> int:
        return self.model.estimate_state_count(self.evaluate_parameters(sizes))

    def count_transitions(self, values: Values = frozendict()) -> int:
        """Return how many weights the chain has, without evaluating or checking them."""
        return self._get_transition_count(self._select_sizes(values))

    def _count_transitions(self, sizes: _Sizes) -> int:
        return math.prod(self.model.expand(self.evaluate_parameters(sizes)).shape)

    def _select_sizes(self, values: Values) -> _Sizes:
        given = self._parse_values(values).items()
        return frozendict({name: value for name, value in given if name in self._size_names})

    def expand(self, values: Values = frozendict()) -> _Expansion:
        """Return the transitions for the sizes in `values`, having checked their row sums."""
        given = set(map(normalize_name, values))
        names = (k for k in self._used_names if k in self.parameters or k in given)
        free = tuple(name for name in names if name not in self._size_names)
        return self._expand(self._select_sizes(values), free)

    def _create_expansion(self, sizes: _Sizes, free: tuple[str, ...]) -> _Expansion:
        table = self._used_table
        sample = {
            name: (table.defaults.get(name) or Fraction(1, 7)) * Fraction(61, 71 + 6 * index**2)
            for index, name in enumerate(free)
        }
        sample_scope = self.evaluate_parameters(sizes | sample)
        transitions = self.model.expand(sample_scope)
        options = replace(self.options, damping=DAMPING if self.damping else None)
        sums = RowSums(transitions, sample_scope, lambda: table.evaluate(sizes, free), options)
        return _Expansion(transitions, sums.interpret(is_numeric=not free))

    def build(
        self, values: Values = frozendict(), *, exact: bool = False, symbolic: bool = False
    ) -> MarkovChain:
        """Return the chain: in formulas if a parameter is free, or else in fractions or floats.

        A chain that is too large for fractions is in floats, even if `exact`.
        """
        scope = self.evaluate_parameters(values, symbolic)
        transitions, interpretation = self.expand(values)
        formulas = [value for value in scope.values() if not isinstance(value, Fraction)]
        if len(transitions.states) > MAX_EXACT_STATES:
            if formulas:
                raise InputError(
                    f"Formulas are limited to {MAX_EXACT_STATES:,} states; got "
                    f"{len(transitions.states):,}. Give {formulas[0].parameters[0]} a value."
                )
            exact = False
        elif exact and not formulas and math.prod(transitions.shape) > _MAX_EXACT_ENTRIES:
            exact = int(np.count_nonzero(transitions.evaluate_floats(scope))) <= _MAX_EXACT_ENTRIES
        exact = exact or bool(formulas)
        weights = _evaluate_weights(transitions, interpretation, scope, exact)
        if (is_negative := find_negative_weights(weights)).any():
            entry = int(is_negative.argmax())
            known = self.resolve_values(values, symbolic=symbolic).items()
            listed = ", ".join(f"{k} = {format_value(x)}" for k, x in known if x is not None)
            context = f" at {listed}" if listed else ""
            raise create_negative_error(transitions, entry, weights.item(entry), context)
        matrix, states = _create_matrix(transitions, weights)
        try:
            if self.damping:
                damping = evaluate_expression(self.damping, scope)
                chain: MarkovChain = create_pagerank_chain(matrix, states, damping)
            elif interpretation.is_continuous:
                chain = ContinuousChain(matrix, states)
            else:
                chain = Chain(matrix, states, normalise=interpretation.normalise)
        except RowError as error:
            state = transitions.states.index(states[error.row])
            raise transitions.create_row_error(error.message, state) from None
        chain.notes[:0] = [*self.notes, *interpretation.notes]
        if unused := [name for name in self.table.assignments if name not in self._used_names]:
            chain.notes.append(f"Parameters that no transition uses: {', '.join(unused)}.")
        chain.is_rescaled |= interpretation.is_rounded
        return chain

    def _is_valid(self, values: Values) -> bool:
        """Return whether every weight is defined and at least 0. No parameter may be free."""
        try:
            weights = _evaluate_weights(*self.expand(values), self.evaluate_parameters(values))
            damping = self.get_damping(values)
        except InputError:
            return False
        return bool(weights.min() >= 0) and (not isinstance(damping, Fraction) or 0 <= damping <= 1)

    def complete_values(self, values: Values = frozendict()) -> dict[str, Fraction]:
        """Return a value for every parameter. Those of free ones make all the weights valid."""
        resolved = self.resolve_values(values)
        known = {name: value for name, value in resolved.items() if value is not None}
        known = self._parse_values(values) | known
        if free := [name for name in resolved if name not in known]:
            is_continuous = self.expand(values).interpretation.is_continuous
            known |= choose_valid_values(free, is_continuous, lambda x: self._is_valid(known | x))
        return known

    def get_range(self, name: str, values: Values = frozendict()) -> tuple[Fraction, Fraction]:
        """Return the interval of a parameter's slider, in which all the weights are valid."""
        known = self.complete_values(values)
        others = self._select_sizes(known) if name in self._size_names else known
        key = name, frozendict({k: value for k, value in others.items() if k != name})
        if (
            key not in self._ranges
            or not self._ranges[key][0] <= known[name] <= self._ranges[key][1]
        ):
            if len(self._ranges) >= _MAX_CACHED_RANGES:
                self._ranges.clear()
            self._ranges[key] = self._find_range(name, known)
        return self._ranges[key]

    def _find_range(self, name: str, known: dict[str, Fraction]) -> tuple[Fraction, Fraction]:
        _, default, is_size = self.parameters[name]
        value = known[name]

        def is_valid(candidate: Fraction) -> bool:
            return self._is_valid(known | {name: candidate})

        if not is_size:
            # The scale does not depend on the value, so that the slider's ends stay still.
            return find_valid_range(value, default or Fraction(1), is_valid)
        low = next(filter(is_valid, map(Fraction, range(1, min(int(value), 6)))), value)
        return low, max(Fraction(_MIN_SIZE_RANGE), 2 * Fraction(default or 0), value)


class FittedDefinition(ChainDefinition):
    """The chain that is estimated from the data in a file."""

    @override
    def build(
        self, values: Values = frozendict(), *, exact: bool = False, symbolic: bool = False
    ) -> MarkovChain:
        assert self.fit is not None
        self._parse_values(values)
        chain = self.fit.create_chain(exact=exact and len(self.fit.states) <= MAX_EXACT_STATES)
        chain.notes[:0] = self.notes
        return chain


def _evaluate_weights(
    transitions: Transitions, interpretation: Interpretation, scope: Scope, exact: bool = False
) -> Array:
    """Return the probabilities, or the rates with 0 on the diagonal."""
    weights = transitions.evaluate(scope, exact=exact)
    if interpretation.is_continuous:
        return np.where(transitions.is_diagonal, np.array(Fraction(0) if exact else 0.0), weights)
    return weights if interpretation.divisor == 1 else weights / interpretation.divisor


def _create_matrix(transitions: Transitions, weights: Array) -> tuple[TransitionMatrix, list[str]]:
    states, sources, targets = transitions.states, transitions.sources, transitions.targets
    if weights.ndim == 2:
        return create_matrix(weights), states
    if transitions.has_implicit_states and not (is_present := weights.astype(bool)).all():
        if not is_present.any():
            raise InputError("The rules give no transition: each weight is 0.")
        sources, targets, weights = sources[is_present], targets[is_present], weights[is_present]
        is_named = np.zeros(len(states), bool)
        is_named[sources] = is_named[targets] = True
        states, indices = list(compress(states, is_named.tolist())), is_named.cumsum() - 1
        sources, targets = indices[sources], indices[targets]
    return create_matrix_from_entries(len(states), sources, targets, weights), states

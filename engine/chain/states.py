"""The states of a chain: their names, vectors over them, and their classes."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from engine.arrays import Array, Indices, cached_array
from engine.chain.structure import ClassStructure
from engine.chain.validation import format_value, list_states
from engine.errors import InputError, quote_text
from engine.linalg import NumberField, TransitionMatrix

DISTRIBUTION_SUM_TOLERANCE = 1e-9

# The name or the index of a state.
type State = str | int
# A value for every state, or the non-zero values by state.
type StateVector = Sequence[object] | Array | Mapping[Any, object]
# A state or an initial distribution. None is the chain's own start.
type Start = State | StateVector | None


class CommunicatingClass(NamedTuple):
    """A maximal set of states that reach each other. `period` is None if it has no cycle."""

    states: list[str]
    recurrent: bool
    period: int | None


class StateSpace:
    """Named states with transitions between them.

    Attributes
    ----------
    size : int
        The number of states.
    transitions : TransitionMatrix
        The transition probabilities; in continuous time, the rates between different states.
    """

    is_continuous: ClassVar[bool]

    def __init__(self, transitions: TransitionMatrix, states: Sequence[str]) -> None:
        self.transitions, self._names, self.size = transitions, states, transitions.size

    @cached_property
    def states(self) -> list[str]:
        """The state names."""
        return list(self._names)

    @property
    def field(self) -> NumberField:
        """The arithmetic of the results."""
        return self.transitions.field

    @property
    def parameters(self) -> tuple[str, ...]:
        """The names of the free parameters."""
        return self.transitions.parameters

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.states)}

    @property
    def start(self) -> int:
        """The index of the default start: the state `s0` if there is one, or else the first."""
        return self._indices.get("s0", 0)

    def get_index(self, state: State) -> int:
        """Return the index of a state, given its name or its index."""
        if isinstance(state, str) and state in self._indices:
            return self._indices[state]
        if isinstance(state, int | np.integer) and 0 <= state < self.size:
            return int(state)
        listed = list_states(self.states, np.arange(self.size))
        raise InputError(f"No state is called {quote_text(str(state))}. The states are {listed}.")

    def get_names(self, states: Indices) -> list[str]:
        """Return the names of the states with these indices."""
        names = self.states
        return [names[state] for state in states.tolist()]

    def create_vector(self, values: StateVector, name: str) -> Array:
        """Convert a vector into the chain's field. `name` names the parameter in errors."""
        if isinstance(values, Mapping):
            vector = self.field.full(self.size, 0)
            for state, value in values.items():
                vector[self.get_index(state)] = self.field.convert(value)
        else:
            vector = self.field.create_array(values)
        if vector.shape != (self.size,):
            raise InputError(f"{name} must be a vector of length {self.size}; got {vector.shape}.")
        if not self.field.is_exact and not np.isfinite(vector).all():
            raise InputError(f"{name} must be finite; got {vector[~np.isfinite(vector)][0]}.")
        return vector

    def create_distribution(self, start: Start = None) -> Array:
        """Return the initial distribution that `start` describes.

        Raises
        ------
        InputError
            If `start` is neither a state nor a probability vector.
        """
        if start is None or isinstance(start, str | int | np.integer):
            state = self.start if start is None else self.get_index(start)
            return self.transitions.create_indicator([state])
        vector = self.create_vector(start, "start")
        values, total = self.field.approximate(vector), vector.sum(keepdims=True)
        requirement = "The initial distribution must be a probability vector, of sum 1"
        if (values < 0).any():
            state = int(np.argmax(values < 0))
            name, value = quote_text(self.states[state]), format_value(vector[state])
            raise InputError(f"{requirement}; the entry for {name} is {value}.")
        if not abs(self.field.approximate(total)[0] - 1) < DISTRIBUTION_SUM_TOLERANCE:
            raise InputError(f"{requirement}; got sum {format_value(total[0])}.")
        return np.asarray(vector / total)

    @cached_property
    def structure(self) -> ClassStructure:
        """The communicating classes, as arrays of indices."""
        return ClassStructure(self.transitions, has_periods=not self.is_continuous)

    @cached_property
    def classes(self) -> list[CommunicatingClass]:
        """The communicating classes, in the order of their first states."""
        structure = self.structure
        kinds = zip(structure.is_closed.tolist(), structure.periods.tolist(), strict=True)
        classes = [CommunicatingClass([], is_closed, period or None) for is_closed, period in kinds]
        for name, index in zip(self.states, structure.class_index.tolist(), strict=True):
            classes[index].states.append(name)
        return classes

    @cached_array
    def transient(self) -> Indices:
        """The indices of the transient states."""
        return np.flatnonzero(self.structure.recurrent_class_index < 0)

    @cached_array
    def absorbing(self) -> Indices:
        """The indices of the states that are never left."""
        structure = self.structure
        return structure.first_states[structure.is_closed & (structure.sizes == 1)]

    @property
    def is_irreducible(self) -> bool:
        """Whether every state reaches every other."""
        return self.structure.class_count == 1

    @property
    def is_regular(self) -> bool:
        """Whether the chain is irreducible and not periodic."""
        return self.is_irreducible and bool(self.structure.periods[0] <= 1)

    @property
    def is_absorbing(self) -> bool:
        """Whether every state reaches an absorbing state."""
        return len(self.absorbing) == len(self.structure.recurrent_classes)

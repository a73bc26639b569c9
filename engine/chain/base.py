"""The results that have the same mathematics in discrete and in continuous time."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Self

import numpy as np

from engine.arrays import Array, Indices, cached_array, sum_by_group
from engine.chain.convergence import find_oscillating_states
from engine.chain.hitting import Hitting
from engine.chain.passage import Passage
from engine.chain.rewards import Rewards
from engine.chain.states import Start, State, StateSpace, StateVector
from engine.chain.validation import ValidatedMatrix, list_states
from engine.document.display import Displayable
from engine.errors import InputError, quote_text
from engine.limits import STANDARD_LIMITS, check_limit
from engine.linalg import (
    FLOATS,
    RATIONAL_FUNCTIONS,
    LinearSolver,
    Scalar,
    TransitionMatrix,
    create_matrix_from_entries,
)
from engine.linalg.sampling import PathSampler
lazy from engine.chain.display import describe_chain
lazy from engine.document.blocks import Blocks
lazy from engine.symbolic.closed_form import Decomposition
lazy from engine.symbolic.parser import normalize_name
lazy from engine.symbolic.rational import substitute
lazy from engine.symbolic.spectrum import MAX_NUMERIC_STATES

MAX_DENSE_VALUES = STANDARD_LIMITS.dense_states**2
_UNPICKLED_ATTRIBUTES = "_solver", "sampler"


class MarkovChain(StateSpace, Displayable):
    """A finite Markov chain: the base of `Chain` and `ContinuousChain`.

    Each result is computed on first use, and the arrays that are kept are read-only. A time is a
    number of steps, or a length of continuous time. The terms are those of Grinstead and Snell,
    "Introduction to Probability", chapter 11.

    Attributes
    ----------
    notes : list of str
        A sentence for each kind of adjustment that was made to the input.
    is_rescaled : bool
        Whether the input was changed to make its rows sum to the right value.
    """

    def __init__(self, matrix: ValidatedMatrix, states: Sequence[str]) -> None:
        super().__init__(matrix.transitions, states)
        self.notes, self.is_rescaled = matrix.notes, matrix.is_rescaled

    def __repr__(self) -> str:
        listed = list_states(self.states, np.arange(self.size))
        parameters = f" in {', '.join(self.parameters)}" if self.parameters else ""
        states = "1 state" if self.size == 1 else f"{self.size:,} states"
        return f"<{type(self).__name__} with {states} ({listed}), {self.field.name}{parameters}>"

    def __getstate__(self) -> dict[str, object]:
        return {key: value for key, value in vars(self).items() if key not in _UNPICKLED_ATTRIBUTES}

    def to_blocks(self) -> Blocks:
        """Describe the chain for a notebook."""
        return describe_chain(self, self.get_block)

    @property
    def accuracy(self) -> str:
        """A sentence that states the accuracy of the results."""
        if self.is_rescaled:
            return "The values are those of the rescaled chain, not of the entries as given."
        return self.transitions.accuracy

    @abstractmethod
    def get_block(self, rows: Indices, columns: Indices) -> Array:
        """Return a submatrix of the transition matrix or, in continuous time, the generator."""

    def get_entry(self, source: int, target: int) -> Scalar:
        """Return one entry of the matrix of `get_block`."""
        if self.is_continuous and source == target:
            exit_rate: Scalar = self.step_rates.item(source)
            return -exit_rate if exit_rate else exit_rate
        return self.transitions.get_entry(source, target)

    def to_array(self) -> Array:
        """Return the whole matrix of `get_block`."""
        check_limit(self.size, STANDARD_LIMITS.dense_states, "states in a dense matrix")
        matrix = self.transitions.to_array()
        if self.is_continuous:
            np.fill_diagonal(matrix, self.field.zero - self.step_rates)
        return matrix

    def _to_exact_array(self) -> Array:
        """Return the matrix in fractions. A row's largest float absorbs its rounding errors."""
        check_limit(self.size, MAX_NUMERIC_STATES, "states in a closed form")
        matrix = self.to_array()
        if self.field.is_exact:
            return matrix
        fractions = np.array(self.field.to_fractions(matrix.ravel()), object).reshape(matrix.shape)
        errors = fractions.sum(axis=1) - int(not self.is_continuous)
        fractions[np.arange(self.size), np.abs(matrix).argmax(axis=1)] -= errors
        return fractions

    @abstractmethod
    def compute_closed_form(self) -> Decomposition:
        """Return the eigenvalues, and the transition probabilities as formulas in time."""

    @abstractmethod
    def _with_transitions(self, transitions: TransitionMatrix) -> Self: ...

    def _derive(self, transitions: TransitionMatrix) -> Self:
        chain = self._with_transitions(transitions)
        chain.notes, chain.is_rescaled = list(self.notes), self.is_rescaled
        return chain

    def to_floats(self) -> Self:
        """Return this chain in floats. Raise InputError if it has free parameters."""
        transitions = self.transitions.to_floats()
        return self if transitions is self.transitions else self._derive(transitions)

    def substitute(self, values: Mapping[str, object]) -> Self:
        """Return the chain in which some or all of the parameters have `values`.

        The new chain is solved afresh, so its results are right even where a transition vanishes
        and the formulas of this chain do not hold.

        Raises
        ------
        InputError
            If an entry becomes negative or undefined.

        Examples
        --------
        >>> from engine.chain import Chain
        >>> Chain([["1-p", "p"], [0, 1]]).substitute({"p": "1/4"}).absorption_times[0]
        Fraction(4, 1)
        """
        if not self.parameters:
            return self
        exact = {normalize_name(name): RATIONAL_FUNCTIONS.convert(x) for name, x in values.items()}
        sources, targets, formulas = self.transitions.entries
        substituted = {}
        for source, target, formula in zip(sources, targets, formulas, strict=True):
            try:
                if formula not in substituted:
                    substituted[formula] = substitute(formula, exact)
            except ZeroDivisionError:
                names = [quote_text(self.states[state]) for state in (source, target)]
                raise InputError(
                    f"The entry from {names[0]} to {names[1]}, {formula.format_text()}, divides by "
                    "zero at these values."
                ) from None
        weights = np.fromiter(map(substituted.get, formulas), object, len(formulas))
        return self._derive(create_matrix_from_entries(self.size, sources, targets, weights))

    @property
    @abstractmethod
    def step_rates(self) -> Array:
        """The mean number of transitions in a unit of time, in each state."""

    @cached_property
    @abstractmethod
    def sampler(self) -> PathSampler:
        """The sampler of the sequence of states."""

    def _begin_path(self, start: Start, seed: int | None) -> tuple[int, np.random.Generator]:
        """Return the first state of a sample path, and the generator for the rest of it."""
        if seed is not None and not (isinstance(seed, int | np.integer) and seed >= 0):
            raise InputError(f"seed must be an integer that is at least 0; got {seed!r}.")
        generator = np.random.default_rng(seed)
        probabilities = FLOATS.create_array(self.create_distribution(start))
        return int(generator.choice(self.size, p=probabilities)), generator

    @cached_property
    def _solver(self) -> LinearSolver:
        return self.transitions.create_solver(self.transient)

    def _solve(self, b: Array) -> Array:
        return self._solver.solve(b) if b.size else b

    def compute_fundamental_columns(self, columns: Indices) -> Array:
        """Return some columns of N, given their positions in `transient`."""
        unit_vectors = self.field.full((len(self.transient), len(columns)), 0)
        unit_vectors[columns, np.arange(len(columns))] = self.field.one
        return self._solve(unit_vectors)

    @cached_array
    def fundamental(self) -> Array:
        """N = (I − Q)⁻¹: the mean time spent in each transient state, from each transient state."""
        count = len(self.transient)
        check_limit(count, STANDARD_LIMITS.dense_states, "transient states in the whole of N")
        return self.compute_fundamental_columns(np.arange(count))

    @cached_array
    def absorption_times(self) -> Array:
        """t = N·1: the mean time from each transient state until a recurrent class is entered."""
        return self._solve(self.field.full(len(self.transient), 1))

    @cached_array
    def absorption_variances(self) -> Array:
        """The variance of the time from each transient state until a recurrent class is entered."""
        if not self.transient.size:
            return self.absorption_times
        return self.transitions.compute_variances(
            self.transient, self._solver, self.absorption_times, self.is_continuous
        )

    def compute_absorption_columns(self, recurrent_indices: Indices) -> Array:
        """Return some columns of B = NR, given positions in `structure.recurrent_classes`."""
        columns = np.full(len(self.structure.recurrent_classes) + 1, -1)
        columns[recurrent_indices] = np.arange(len(recurrent_indices))
        groups = columns[self.structure.recurrent_class_index]
        direct = self.transitions.sum_columns(groups, len(recurrent_indices))
        return self._solve(direct[self.transient])

    @cached_array
    def absorption_probabilities(self) -> Array:
        """B = NR: the probability of entering each recurrent class, from each transient state."""
        count = len(self.structure.recurrent_classes)
        if count == 1 or not self.transient.size:
            return self.field.full((len(self.transient), count), 1)
        check_limit(self.size * count, MAX_DENSE_VALUES, "absorption probabilities")
        return self.compute_absorption_columns(np.arange(count))

    def compute_absorption_distribution(self, start: Start = None) -> Array:
        """Return the probability of entering each recurrent class from `start`."""
        distribution, count = self.create_distribution(start), len(self.structure.recurrent_classes)
        if count == 1:
            return self.field.full(1, 1)
        groups = self.structure.recurrent_class_index
        probabilities = sum_by_group(groups + 1, distribution, count + 1)[1:]
        if distribution[self.transient].any():
            probabilities += self.transitions.compute_exit_probabilities(
                self._solver, distribution, groups, count
            )
        return probabilities

    @cached_array
    def stationary_by_state(self) -> Array:
        """Each state's stationary probability within its own class; 0 if it is transient."""
        structure = self.structure
        return self.transitions.compute_stationary(
            structure.recurrent_class_index, len(structure.recurrent_classes)
        )

    @cached_array
    def stationary(self) -> Array:
        """The stationary distribution of each recurrent class, as a row over all the states."""
        count, groups = len(self.structure.recurrent_classes), self.structure.recurrent_class_index
        if count == 1:
            return self.stationary_by_state[None, :]
        check_limit(self.size * count, MAX_DENSE_VALUES, "stationary probabilities")
        distributions = self.field.full((count, self.size), 0)
        distributions[np.maximum(groups, 0), np.arange(self.size)] = self.stationary_by_state
        return distributions

    @cached_array
    def return_times(self) -> Array:
        """The mean return time of each state, 1/π; in continuous time, 1/(π·exit rate).

        It is infinite for a transient state, and in continuous time for an absorbing state.
        """
        return self.transitions.compute_return_times(
            self.structure.recurrent_class_index, self.stationary_by_state, self.step_rates
        )

    @cached_property
    def is_reversible(self) -> bool:
        """Whether detailed balance holds for a stationary distribution with no zero entry."""
        if self.transient.size:
            return False
        sources, targets, weights = self.transitions.entries
        reverse = np.lexsort((sources, targets))
        if not ((sources == targets[reverse]) & (targets == sources[reverse])).all():
            return False
        flows = self.stationary_by_state[sources] * weights
        return self.field.are_equal(flows, flows[reverse])

    def long_run(self, start: Start = None) -> Array:
        """Return the long-run fraction of time in each state. It exists for every chain."""
        probabilities = self.compute_absorption_distribution(start)
        groups = self.structure.recurrent_class_index
        return np.asarray(probabilities[groups] * self.stationary_by_state)

    def has_limiting_distribution(self, start: Start = None) -> bool:
        """Return whether the distribution converges as time goes to infinity."""
        return not find_oscillating_states(self, self.create_distribution(start)).any()

    def limit(self, start: Start = None) -> Array | None:
        """Return the limiting distribution, or None if the distribution oscillates."""
        return self.long_run(start) if self.has_limiting_distribution(start) else None

    def limit_by_state(self, start: Start = None) -> list[Scalar | None]:
        """Return the limit of each state's probability, or None where that oscillates.

        A state has no limit only if its class is periodic and its phases receive unequal masses.

        Examples
        --------
        >>> from engine.chain import Chain
        >>> Chain({"s": {"a": 0.5, "end": 0.5}, "a": {"b": 1}, "b": {"a": 1}}).limit_by_state()
        [0.0, None, None, 0.5]
        """
        oscillates = find_oscillating_states(self, self.create_distribution(start))
        limits = self.long_run(start).astype(object)
        limits[oscillates] = None
        return list(limits)

    def hitting(self, targets: State | Iterable[State]) -> Hitting:
        """Return the hitting probabilities and mean hitting times of a set of states.

        Parameters
        ----------
        targets : state or iterable of states
            Names or indices.

        Examples
        --------
        >>> from engine.chain import Chain
        >>> Chain([[0.75, 0.25], [0.5, 0.5]]).hitting(1).time.tolist()
        [4.0, 0.0]
        """
        states = (
            targets if isinstance(targets, Iterable) and not isinstance(targets, str) else [targets]
        )
        indices = sorted({self.get_index(state) for state in states})
        if not indices:
            raise InputError("targets must contain at least one state; got none.")
        return Hitting(self.transitions, np.array(indices))

    @cached_property
    def passage(self) -> Passage:
        """All mean first-passage times, Z and Kemeny's constant, for an irreducible chain."""
        if not self.is_irreducible:
            raise InputError(
                "First-passage times between all states need an irreducible chain; this one has "
                f"{self.structure.class_count:,} communicating classes."
            )
        check_limit(self.size, STANDARD_LIMITS.dense_states, "states in a first-passage matrix")
        return Passage(self.transitions, self.stationary_by_state)

    def compute_rewards(self, rewards: StateVector, discount: object = None) -> Rewards:
        """Return the total, average and discounted values of a reward for time spent in a state.

        Parameters
        ----------
        rewards : vector or dictionary
            The reward for each step, or each unit of time. A state that is not listed has 0.
        discount : number, optional
            The discount factor γ, with 0 ≤ γ < 1. In continuous time, the discount rate α > 0.

        Examples
        --------
        >>> from engine.chain import Chain
        >>> Chain([[0.5, 0.5], [0, 1]], ["play", "end"]).compute_rewards({"play": 3}).total.tolist()
        [6.0]
        """
        vector = self.create_vector(rewards, "rewards")
        return Rewards(self, vector, None if discount is None else self.field.convert(discount))

    @abstractmethod
    def compute_discounted_values(self, rewards: Array, discount: Scalar) -> Array:
        """Return the mean discounted reward from each state, given values in the chain's field."""

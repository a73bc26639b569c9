"""The discrete-time Markov chain."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from numbers import Real
from random import Random
from typing import Self, override

import numpy as np

from engine.arrays import Array, Indices
from engine.chain.base import MarkovChain
from engine.chain.construction import ChainLike, read_matrix
from engine.chain.convergence import (
    compute_mixing_time,
    compute_second_eigenvalue_modulus,
    compute_total_variation,
)
from engine.chain.states import Start
from engine.chain.validation import format_value, validate_probabilities
from engine.errors import InputError
from engine.linalg import Scalar, TransitionMatrix, solve_signed
from engine.linalg.sampling import PathSampler
lazy from engine.symbolic.closed_form import Decomposition, decompose_powers

MAX_STEPS = 10**18
MAX_SIMULATED_STEPS = 10**8
MAX_SPECTRAL_STATES = 500


class Chain(MarkovChain):
    """A finite Markov chain in discrete time.

    Parameters
    ----------
    matrix : array, scipy sparse array, sequence of rows, or dictionary of dictionaries
        The transition probabilities, which are copied. Floats give floats, and a result too large
        for a float is an array of Decimals. Fractions and strings give exact results. A string may
        be an expression in parameters, or `rest`: 1 minus the other entries of its row.
    states : iterable of str, optional
        The state names. The default is the keys of a dictionary, or else "0", "1", ….
    normalise : bool
        Divide each row by its sum, whatever that is.

    Raises
    ------
    InputError
        If `matrix` is not square, has a negative entry, or has a row that sums to neither 1 nor 0.
        A state whose row is empty becomes absorbing.

    Examples
    --------
    >>> Chain([[0.5, 0.5], [0, 1]]).absorption_times.tolist()
    [2.0]
    >>> chain = Chain({"dry": {"wet": "a", "dry": "rest"}, "wet": {"dry": "b", "wet": "rest"}})
    >>> print(chain.stationary[0, 0])
    b/(a + b)
    """

    is_continuous = False

    def __init__(
        self, matrix: ChainLike, states: Iterable[object] | None = None, *, normalise: bool = False
    ) -> None:
        weights, names = read_matrix(matrix, states, row_total=1)
        super().__init__(validate_probabilities(weights, names, normalise), names)

    @override
    def _with_transitions(self, transitions: TransitionMatrix) -> Self:
        return type(self)(transitions, self.states)

    @override
    def get_block(self, rows: Indices, columns: Indices) -> Array:
        return self.transitions.get_block(rows, columns)

    @property
    @override
    def step_rates(self) -> Array:
        return self.field.full(self.size, 1)

    @cached_property
    @override
    def sampler(self) -> PathSampler:
        return PathSampler(self.transitions)

    @override
    def compute_discounted_values(self, rewards: Array, discount: Scalar) -> Array:
        if isinstance(discount, Real) and not 0 <= discount < 1:
            raise InputError(
                f"discount must be at least 0 and less than 1; got {format_value(discount)}."
            )
        if not discount:
            return rewards
        # I − γP = γ(I − P + (1/γ − 1)I)
        discounts = self.field.create_array([discount])
        (extra_outflow,) = (1 - discounts) / discounts
        solver = self.transitions.create_solver(np.arange(self.size), extra_outflow)
        return solve_signed(solver, rewards / discounts)

    def distribution(self, steps: int, start: Start = None) -> Array:
        """Return the distribution after `steps` steps.

        Parameters
        ----------
        steps : int
            From 0 to 10^18.
        start : name, index, vector or dictionary, optional
            A state or an initial distribution. The default is `self.start`.

        Examples
        --------
        >>> Chain([[0.5, 0.5], [0, 1]]).distribution(2).tolist()
        [0.25, 0.75]
        """
        step_count = check_step_count(steps, "steps", MAX_STEPS)
        return self.transitions.advance(self.create_distribution(start), step_count)

    def power(self, steps: int) -> Array:
        """Return Pⁿ, the probabilities of the transitions in n = `steps` steps."""
        return self.transitions.compute_power(check_step_count(steps, "steps", MAX_STEPS))

    @override
    def compute_closed_form(self) -> Decomposition:
        """Return the eigenvalues of P, and the entries of Pⁿ as formulas in n.

        Floats are read as the fractions that they stand for.

        Examples
        --------
        >>> print(Chain([["1/2", "1/2"], [0, 1]]).compute_closed_form().get_entry(0, 0))
        (1/2)**n
        """
        return decompose_powers(self._to_exact_array().tolist())

    @property
    def _has_spectral_results(self) -> bool:
        return self.size <= MAX_SPECTRAL_STATES and not self.parameters and self.is_regular

    @cached_property
    def mixing_time(self) -> int | None:
        """The least n at which the total variation distance to π is at most 1/4 from every start.

        It is None unless the chain is regular, numeric and has at most 500 states.
        """
        if not self._has_spectral_results:
            return None
        floats = self.to_floats()
        return compute_mixing_time(floats.to_array(), floats.stationary_by_state)

    @cached_property
    def second_eigenvalue_modulus(self) -> float | None:
        """The factor by which the distance to π shrinks in each step, in the long run.

        It is None unless the chain is regular, numeric and has at most 500 states.
        """
        if not self._has_spectral_results:
            return None
        return compute_second_eigenvalue_modulus(self.to_floats().to_array())

    def compute_worst_distance(self, steps: int) -> float:
        """Return the largest total variation distance between a row of Pⁿ and π."""
        floats = self.to_floats()
        return compute_total_variation(floats.power(steps), floats.long_run())

    def simulate(self, step_count: int, start: Start = None, seed: int | None = None) -> Indices:
        """Return a sample path.

        Parameters
        ----------
        step_count : int
            The number of transitions, up to 10^8.
        start : name, index, vector or dictionary, optional
            The first state, or the distribution from which it is drawn.
        seed : int, optional
            The same seed and `step_count` give the same path.

        Returns
        -------
        array
            The indices of the states at steps 0 to `step_count`.

        Examples
        --------
        >>> Chain([[0, 1], [1, 0]]).simulate(3).tolist()
        [0, 1, 0, 1]
        """
        step_count = check_step_count(step_count, "step_count", MAX_SIMULATED_STEPS)
        return self.sampler.sample_path(*self._begin_path(start, seed), step_count)

    def sample_path(self, start: Start = None, seed: int | None = 0) -> Iterator[int]:
        """Return an endless iterator of state indices, from the start on."""
        state, _ = self._begin_path(start, seed)
        return self.sampler.iterate_path(state, Random(None if seed is None else int(seed)))


def check_step_count(steps: int, name: str, maximum: int) -> int:
    if not (isinstance(steps, Real) and 0 <= steps <= maximum and steps % 1 == 0):
        raise InputError(f"{name} must be an integer from 0 to {maximum:,}; got {steps!r}.")
    return int(steps)

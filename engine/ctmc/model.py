"""The continuous-time Markov chain."""

import math
from collections.abc import Iterable
from functools import cached_property
from numbers import Real
from typing import NamedTuple, Self, override

import numpy as np

from engine.arrays import Array, Floats, Indices, cached_array
from engine.chain import Chain, ChainLike, MarkovChain, Start
from engine.chain.construction import read_matrix
from engine.chain.model import MAX_SIMULATED_STEPS
from engine.chain.validation import format_value
from engine.ctmc.validation import validate_rates
from engine.errors import InputError
from engine.limits import check_limit
from engine.linalg import FLOATS, Scalar, TransitionMatrix, solve_signed
from engine.linalg.exponential import Uniformization
from engine.linalg.sampling import PathSampler
lazy from engine.symbolic.closed_form import Decomposition, decompose_exponential

_FIRST_BATCH_JUMPS = 256


class ContinuousPath(NamedTuple):
    """A sample path, which enters `states[k]` at `times[k]`. The first time is 0."""

    times: Floats
    states: Indices


class ContinuousChain(MarkovChain):
    """A finite Markov chain in continuous time.

    It has every result of `MarkovChain`, in units of time. Its classes have no periods.

    Parameters
    ----------
    generator : array, scipy sparse array, sequence of rows, or dictionary of dictionaries
        The generator Q, or the rates alone with a zero diagonal. Entries are as for `Chain`.
    states : iterable of str, optional
        The state names. The default is the keys of a dictionary, or else "0", "1", ….

    Raises
    ------
    InputError
        If a rate is negative, or a row of a generator does not sum to 0.

    Examples
    --------
    >>> chain = ContinuousChain([[-2, 2], [3, -3]], ["up", "down"])
    >>> chain.stationary.round(12).tolist()
    [[0.6, 0.4]]
    >>> print(ContinuousChain({"up": {"down": "λ"}, "down": {"up": "μ"}}).stationary[0, 0])
    μ/(λ + μ)
    """

    is_continuous = True

    def __init__(self, generator: ChainLike, states: Iterable[object] | None = None) -> None:
        weights, names = read_matrix(generator, states, row_total=0)
        super().__init__(validate_rates(weights, names), names)

    @override
    def _with_transitions(self, transitions: TransitionMatrix) -> Self:
        return type(self)(transitions, self.states)

    @override
    def get_block(self, rows: Indices, columns: Indices) -> Array:
        block = self.transitions.get_block(rows, columns)
        row_indices, column_indices = np.nonzero(rows[:, None] == columns)
        block[row_indices, column_indices] = self.field.zero - self.exit_rates[rows[row_indices]]
        return block

    @cached_array
    def generator(self) -> Array:
        """Q: the rates, with minus each state's exit rate on the diagonal."""
        return self.to_array()

    @cached_array
    def exit_rates(self) -> Array:
        """The total rate out of each state."""
        return self.transitions.row_sums

    @property
    @override
    def step_rates(self) -> Array:
        return self.exit_rates

    @cached_array
    def holding_times(self) -> Array:
        """The mean length of a stay in each state, 1/(exit rate); infinite if it is absorbing."""
        times, is_left = self.field.full(self.size, 0), self.exit_rates != 0
        times[is_left], times[~is_left] = 1 / self.exit_rates[is_left], math.inf
        return times

    @cached_property
    def jump_chain(self) -> Chain:
        """The discrete-time chain of the states that are visited. An absorbing state repeats."""
        return Chain(self.transitions.normalize_rows(), self.states)

    @cached_property
    @override
    def sampler(self) -> PathSampler:
        return self.jump_chain.sampler

    @override
    def compute_discounted_values(self, rewards: Array, discount: Scalar) -> Array:
        if isinstance(discount, Real) and not discount > 0:
            raise InputError(f"The discount rate must be positive; got {format_value(discount)}.")
        return solve_signed(self.transitions.create_solver(np.arange(self.size), discount), rewards)

    def transition_matrix(self, time: object) -> Floats:
        """Return P(t) = exp(tQ) in floats."""
        return Uniformization(self.transitions).compute_matrix(_convert_time(time, "time"))

    def distribution(self, time: object, start: Start = None) -> Floats:
        """Return the distribution at `time`, in floats.

        Parameters
        ----------
        time : number
            At least 0.
        start : name, index, vector or dictionary, optional
            A state or an initial distribution. The default is `self.start`.

        Examples
        --------
        >>> ContinuousChain([[-1, 1], [0, 0]]).distribution(1).round(4).tolist()
        [0.3679, 0.6321]
        """
        return np.asarray(self.compute_distributions([time], start)[0])

    def compute_distributions(self, times: Iterable[object], start: Start = None) -> Floats:
        """Return the distribution at each of `times`, as rows. This is faster than one by one."""
        values = np.array([_convert_time(time, "time") for time in times])
        order, initial = values.argsort(), FLOATS.create_array(self.create_distribution(start))
        rows = Uniformization(self.transitions).compute_distributions(
            initial, values[order].tolist()
        )
        return rows[order.argsort()]

    @override
    def compute_closed_form(self) -> Decomposition:
        """Return the eigenvalues of Q, and the entries of P(t) as formulas in t.

        Examples
        --------
        >>> print(ContinuousChain([[-2, 2], [0, 0]]).compute_closed_form().get_entry(0, 0))
        exp(-2*t)
        """
        return decompose_exponential(self._to_exact_array())

    def simulate(
        self, duration: object, start: Start = None, seed: int | None = None
    ) -> ContinuousPath:
        """Return a sample path.

        Parameters
        ----------
        duration : number
            The path ends with its last jump before this time.
        start : name, index, vector or dictionary, optional
            The first state, or the distribution from which it is drawn.
        seed : int, optional
            The same seed and `duration` give the same path.

        Raises
        ------
        InputError
            If the path would make more than 10^8 jumps.
        """
        end_time = _convert_time(duration, "duration")
        state, generator = self._begin_path(start, seed)
        holding_times = self.field.approximate(self.holding_times)
        min_jump_count = min(end_time / float(holding_times.max()), 1e300)
        check_limit(int(min_jump_count), MAX_SIMULATED_STEPS, "jumps in a sample path")
        times, states = [np.zeros(1)], [np.array([state])]
        batch_size, jump_count = _FIRST_BATCH_JUMPS, 0
        while times[-1][-1] < end_time:
            path = self.sampler.sample_path(int(states[-1][-1]), generator, batch_size)
            stays = generator.standard_exponential(batch_size) * holding_times[path[:-1]]
            times.append(times[-1][-1] + stays.cumsum())
            states.append(path[1:])
            batch_size, jump_count = min(4 * batch_size, 2**22), jump_count + batch_size
            if times[-1][-1] < end_time:
                check_limit(jump_count, MAX_SIMULATED_STEPS, "jumps in a sample path")
        all_times = np.concatenate(times)
        count = all_times.searchsorted(end_time, "right")
        return ContinuousPath(all_times[:count], np.concatenate(states)[:count])


def _convert_time(time: object, name: str) -> float:
    value = FLOATS.convert(time)
    if not 0 <= value < math.inf:
        raise InputError(f"{name} must be finite and at least 0; got {value:g}.")
    return value

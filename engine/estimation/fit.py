"""The maximum-likelihood chain of transition counts, with its intervals and its test of order."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
lazy import scipy.sparse
lazy import scipy.special

from engine.arrays import Array, Floats, Indices
from engine.chain import Chain
from engine.chain.validation import list_states
from engine.limits import STANDARD_LIMITS, check_limit
from engine.linalg import create_matrix_from_entries

WILSON_Z = NormalDist().inv_cdf(0.975)
_MAX_EXACT_ENTRIES = 2_000

# An alias is evaluated lazily, so the dataclass below does not import scipy.
type Counts = Array | scipy.sparse.csr_array


class OrderTest(NamedTuple):
    """The likelihood-ratio test of independence against a chain of first order."""

    statistic: float
    degrees_of_freedom: int
    p_value: float


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """A chain that is estimated from data.

    Attributes
    ----------
    states : list of str
        The observed states: integers in rising order, and other names in order of appearance.
    counts : array
        `counts[i, j]` is the number of transitions from state i to state j. With thousands of
        states it is a scipy sparse array.
    sequence_count : int
        The number of sequences that are not empty.
    """

    states: list[str]
    counts: Counts
    sequence_count: int

    def __repr__(self) -> str:
        return f"<Fit of {len(self.states):,} states to {self.transition_count:,} transitions>"

    @cached_property
    def _row_totals(self) -> Indices:
        return np.ravel(self.counts.sum(axis=1))

    @cached_property
    def _entries(self) -> tuple[Indices, Indices, Indices]:
        sources, targets = self.counts.nonzero()
        return (
            sources.astype(np.intp),
            targets.astype(np.intp),
            np.ravel(self.counts[sources, targets]),
        )

    @property
    def transition_count(self) -> int:
        """The number of observed transitions."""
        return int(self._row_totals.sum())

    @cached_property
    def chain(self) -> Chain:
        """The maximum-likelihood chain, in fractions if it has at most 2,000 transitions."""
        return self.create_chain(exact=int((self.counts != 0).sum()) <= _MAX_EXACT_ENTRIES)

    def create_chain(self, *, exact: bool) -> Chain:
        """Return the maximum-likelihood chain. A state that is seen only last is absorbing."""
        last_states = np.flatnonzero(self._row_totals == 0)
        totals = np.maximum(self._row_totals, 1)
        if isinstance(self.counts, np.ndarray) and not exact:
            probabilities = self.counts / totals[:, None]
            probabilities[last_states, last_states] = 1
            chain = Chain(probabilities, self.states)
        else:
            sources, targets, counts = self._entries
            sources, targets = np.append(sources, last_states), np.append(targets, last_states)
            counts = np.append(counts, np.ones_like(last_states))
            fractions = map(Fraction, counts.tolist(), totals[sources].tolist(), strict=True)
            weights = np.fromiter(fractions, object) if exact else counts / totals[sources]
            matrix = create_matrix_from_entries(len(self.states), sources, targets, weights)
            chain = Chain(matrix, self.states)
        if last_states.size:
            listed = list_states(self.states, last_states)
            chain.notes.append(
                f"States seen only last have no estimate, and were made absorbing: {listed}."
            )
        return chain

    @cached_property
    def intervals(self) -> Floats:
        """The 95% Wilson intervals: `intervals[i, j]` is (low, high), or (0, 1) without data."""
        check_limit(len(self.states), STANDARD_LIMITS.dense_states, "states in a dense matrix")
        counts = self.counts if isinstance(self.counts, np.ndarray) else self.counts.toarray()
        return _compute_wilson_intervals(counts, self._row_totals[:, None])

    def get_interval(self, source: int, target: int) -> tuple[float, float]:
        """Return one entry of `intervals`."""
        count, total = np.array(self.counts[source, target]), np.array(self._row_totals[source])
        low, high = _compute_wilson_intervals(count, total).tolist()
        return low, high

    @cached_property
    def log_likelihood(self) -> float:
        """The natural logarithm of the probability of the sequences, given their first states."""
        sources, _, counts = self._entries
        return float(counts @ np.log(counts / self._row_totals[sources]))

    @cached_property
    def order_test(self) -> OrderTest:
        """The G-test on the rows and columns of `counts` that are not empty."""
        column_totals = np.ravel(self.counts.sum(axis=0))
        sources, targets, counts = self._entries
        expected = self._row_totals[sources] * (column_totals[targets] / self.transition_count)
        statistic = max(2 * float(counts @ np.log(counts / expected)), 0.0)
        degrees = int(
            (np.count_nonzero(self._row_totals) - 1) * (np.count_nonzero(column_totals) - 1)
        )
        p_value = float(scipy.special.chdtrc(degrees, statistic)) if degrees else 1.0
        return OrderTest(statistic, degrees, p_value)


def _compute_wilson_intervals(counts: Array, totals: Array) -> Floats:
    variances = counts * ((totals - counts) / np.maximum(totals, 1))
    centres = (counts + WILSON_Z**2 / 2) / (totals + WILSON_Z**2)
    radii = WILSON_Z * np.sqrt(variances + WILSON_Z**2 / 4) / (totals + WILSON_Z**2)
    lows = np.where(counts == 0, 0.0, centres - radii)
    highs = np.where(counts == totals, 1.0, centres + radii)
    return np.stack([lows, highs], axis=-1)

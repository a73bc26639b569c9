"""Whether the distribution on a periodic class oscillates for ever.

Mass that enters cyclic subclass c at time t stays in phase t − c modulo the period d. The
distribution converges if and only if every phase receives the same mass, that is, if the Fourier
transform F(ω) = Σ mass[phase]·ω^phase is 0 for each d-th root of unity ω ≠ 1. The masses are
rational, so one primitive root for each divisor of d decides for all its conjugates. F(ω) takes
one linear solve with I − ωQ, however long the period.

F is computed exactly, modulo a large prime that has d-th roots of unity. Only a transient part
that is too large for that is decided in floats.
"""

import cmath
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import count
from typing import NamedTuple

import numpy as np
lazy from flint import fmpz, nmod, nmod_mat
lazy from scipy.sparse import csc_array, diags_array
lazy from scipy.sparse.linalg import bicgstab, splu

from engine.arrays import Array, Indices, Mask
from engine.errors import InputError
from engine.linalg.elimination import SparseElimination
from engine.linalg.matrix import TransitionMatrix

MAX_SMALL_ENTRIES = 5_000
MAX_MODULAR_ENTRIES = 500_000
MAX_MODULAR_UPDATES = 1_000_000
FLOAT_TOLERANCE = 1e-9


class Phases(NamedTuple):
    """The closed classes of one period.

    `groups` numbers them, and is −1 elsewhere. `depths` gives each state's cyclic subclass.
    """

    period: int
    groups: Indices
    depths: Indices


def find_oscillating_groups(
    matrix: TransitionMatrix, distribution: Array, is_transient: Mask, phases: Phases
) -> Mask:
    """Mark the groups on which distribution·Pⁿ does not converge."""
    transform = _PhaseTransform(matrix, distribution, is_transient, phases)
    is_reached = transform.find_reached_groups()
    oscillates = np.zeros_like(is_reached)
    for method in transform.iterate_methods():
        for order in range(2, phases.period + 1):
            if (oscillates == is_reached).all():
                return oscillates
            if phases.period % order == 0:
                try:
                    oscillates |= method(order)
                except InputError:
                    break
    return oscillates


class _PhaseTransform:
    """F(ω) for each group. Each method marks the groups at which it proves that F(ω) ≠ 0."""

    def __init__(
        self, matrix: TransitionMatrix, distribution: Array, is_transient: Mask, phases: Phases
    ) -> None:
        self._field, self._phases = matrix.field, phases
        self._support = distribution.nonzero()[0]
        self._masses = distribution[self._support]
        self._is_reachable = matrix.graph.compute_distances(self._support) >= 0
        is_unknown = is_transient & self._is_reachable
        self._unknowns = is_unknown.nonzero()[0]
        self._indices = np.where(is_unknown, is_unknown.cumsum() - 1, -1)
        self._entries = matrix.entries.select(is_unknown[matrix.entries.sources])
        self._group_count = int(phases.groups.max()) + 1

    def find_reached_groups(self) -> Mask:
        counts = np.bincount(self._phases.groups + 1, self._is_reachable)
        return counts[1:] > 0

    def iterate_methods(self) -> Iterator[Callable[[int], Mask]]:
        entry_count = len(self._entries.weights)
        if entry_count > MAX_SMALL_ENTRIES:
            yield self._test_in_floats
        if entry_count <= MAX_MODULAR_ENTRIES:
            yield self._test_modulo_prime

    def _sum_by_group(self, arrivals: Array, powers: Array) -> Array:
        """Return F, given each state's Σ_t P(first entry at time t)·ω^t, and the powers of ω."""
        _, groups, depths = self._phases
        states = np.flatnonzero(groups >= 0)
        totals = np.zeros(self._group_count, arrivals.dtype)
        np.add.at(totals, groups[states], arrivals[states] * powers[-depths[states] % len(powers)])
        return totals

    def _evaluate(
        self, masses: Array, weights: Array, powers: Array, solve: Callable[[Array], Array]
    ) -> tuple[Array, Array]:
        """Return F and the visits x, where `solve` finds x from x·(I − ωQ) = b."""
        arrivals = np.full(len(self._indices), powers[0] * 0)
        arrivals[self._support] = masses
        visits = solve(arrivals[self._unknowns]) if self._unknowns.size else arrivals[:0]
        flows = visits[self._indices[self._entries.sources]] * weights * powers[1]
        np.add.at(arrivals, self._entries.targets, flows)
        return self._sum_by_group(arrivals, powers), visits

    def _to_floats(self, values: Array) -> Array:
        return np.array(self._field.to_fractions(values), float) if self._field.is_exact else values

    def _test_in_floats(self, order: int) -> Mask:
        root, size = cmath.rect(1, cmath.tau / order), len(self._unknowns)
        sources, targets = (
            self._indices[self._entries.sources],
            self._indices[self._entries.targets],
        )
        weights = self._to_floats(self._entries.weights)
        is_inner = targets >= 0
        inner = csc_array((weights[is_inner], (targets[is_inner], sources[is_inner])), (size, size))
        system = (diags_array(np.bincount(sources, weights)) - root * inner).tocsc()

        def solve(b: Array) -> Array:
            guess = np.random.default_rng(0).random(size) / size
            x, status = bicgstab(system, b, guess.astype(complex), rtol=1e-13, maxiter=300)
            return np.asarray(splu(system, "MMD_AT_PLUS_A").solve(b) if status else x)

        masses = self._to_floats(self._masses)
        transform, visits = self._evaluate(masses, weights, root ** np.arange(order), solve)
        return np.asarray(np.abs(transform) > FLOAT_TOLERANCE + 1e-14 * np.abs(visits).sum())

    @cached_property
    def _prime(self) -> int:
        period = self._phases.period
        return next(n for n in count(2**62 // period * period + 1, period) if fmpz(n).is_prime())

    @cached_property
    def _residues(self) -> list[Array]:
        """The initial masses and the weights, modulo the prime."""
        return [
            np.array([nmod(x.numerator, self._prime) / x.denominator for x in fractions], object)
            for fractions in map(self._field.to_fractions, (self._masses, self._entries.weights))
        ]

    def _find_root_powers(self, order: int) -> Array:
        """Return the powers of a primitive root of unity of this order, modulo the prime."""
        for base in count(2):
            root = nmod(base, self._prime) ** ((self._prime - 1) // order)
            powers = [root**exponent for exponent in range(order)]
            if powers[0] not in powers[1:]:
                break
        return np.array(powers, object)

    def _test_modulo_prime(self, order: int) -> Mask:
        (masses, weights), powers = self._residues, self._find_root_powers(order)
        root, zero = powers[1], powers[0] * 0
        sources, targets = (
            self._indices[self._entries.sources],
            self._indices[self._entries.targets],
        )
        columns = [{index: zero} for index in range(len(self._unknowns))]
        for source, target, weight in zip(sources.tolist(), targets.tolist(), weights, strict=True):
            columns[source][source] += weight
            if target >= 0:
                columns[target][source] = columns[target].get(source, zero) - root * weight

        def solve(b: Array) -> Array:
            factors = SparseElimination(columns, self._solve_dense, MAX_MODULAR_UPDATES)
            return np.array(factors.solve([b.tolist()])[0], object)

        return np.asarray(self._evaluate(masses, weights, powers, solve)[0] != 0)

    def _solve_dense(
        self, rows: Sequence[list[nmod | int]], columns: list[list[nmod]]
    ) -> list[list[nmod]]:
        right_sides = nmod_mat(columns, self._prime).transpose()
        return nmod_mat(rows, self._prime).solve(right_sides).transpose().tolist()

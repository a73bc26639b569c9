"""Transition matrices that are stored as sparse arrays of floats."""

from collections.abc import Callable
from functools import cached_property
from itertools import islice
from random import Random
from typing import Any, Self, override

import numpy as np
from scipy.sparse import csr_array, diags_array

from engine.arrays import Array, Indices
from engine.errors import InputError
from engine.limits import STANDARD_LIMITS, check_limit
from engine.linalg.dense import DenseMatrix
from engine.linalg.dense_solvers import BlockEliminationSolver
from engine.linalg.digraph import SparseDigraph
from engine.linalg.fields import FLOATS, Scalar
from engine.linalg.floating import FloatMatrix
from engine.linalg.matrix import Entries
from engine.linalg.sampling import PathSampler
from engine.linalg.solvers import FallbackSolver, LinearSolver
from engine.linalg.sparse_solvers import (
    KrylovSolver,
    SparseLUSolver,
    TridiagonalSolver,
    get_entries,
)

MIN_KRYLOV_BANDWIDTH = 1_000
MAX_LU_BANDWIDTH = 8_000
MIN_DENSE_BANDWIDTH = 20
MAX_SAMPLED_ANCHORS = 4
MAX_STEP_OPERATIONS = 20_000_000_000


class SparseMatrix(FloatMatrix):
    """A matrix of floats in compressed sparse row format. It copies any scipy sparse `values`."""

    def __init__(self, values: Any) -> None:
        self.values: csr_array = csr_array(values, dtype=float, copy=True)
        self.values.sum_duplicates()
        self.values.eliminate_zeros()
        # 32-bit indices make every product and search faster.
        self.values.indices = self.values.indices.astype(np.int32, copy=False)
        self.values.indptr = self.values.indptr.astype(np.int32, copy=False)
        self.size = self.values.shape[0]

    @classmethod
    @override
    def from_entries(cls, size: int, sources: Indices, targets: Indices, weights: Array) -> Self:
        return cls(csr_array((weights, (sources, targets)), shape=(size, size)))

    @property
    @override
    def accuracy(self) -> str:
        if self._bandwidth > MIN_KRYLOV_BANDWIDTH:
            return "Each value is accurate to 1e-9 of the largest of its kind."
        return "Each value is accurate to 9 digits."

    @cached_property
    @override
    def entries(self) -> Entries:
        return get_entries(self.values)

    @property
    @override
    def stored_entry_count(self) -> int:
        return self.values.nnz

    @cached_property
    @override
    def graph(self) -> SparseDigraph:
        return SparseDigraph(self.values)

    @cached_property
    def _bandwidth(self) -> int:
        return self.graph.estimate_bandwidth()

    @cached_property
    def _transposed(self) -> csr_array:
        return self.values.T.tocsr()

    @override
    def get_block(self, rows: Indices, columns: Indices) -> Array:
        return np.asarray(self.values[rows][:, columns].toarray())

    @override
    def multiply_left(self, vector: Array) -> Array:
        return np.asarray(self._transposed @ vector)

    @override
    def multiply_right(self, vector: Array) -> Array:
        return np.asarray(self.values @ vector)

    def _to_dense(self) -> DenseMatrix:
        check_limit(self.size, STANDARD_LIMITS.dense_states, "states in a dense power of P")
        return DenseMatrix(self.values.toarray())

    @override
    def compute_power(self, step_count: int) -> Array:
        return self._to_dense().compute_power(step_count)

    @override
    def advance(self, distribution: Array, step_count: int) -> Array:
        step_cost = self.values.nnz + 5_000
        if self.size <= STANDARD_LIMITS.dense_states and step_count * step_cost > self.size**3:
            return self._to_dense().advance(distribution, step_count)
        check_limit(step_count, MAX_STEP_OPERATIONS // step_cost, "steps of a chain this large")
        for _ in range(step_count):
            distribution = self.multiply_left(distribution)
        return distribution

    @override
    def create_solver(
        self, states: Indices, extra_outflow: Scalar = 0, *, is_robust: bool = True
    ) -> LinearSolver:
        """Without `is_robust`, raise InputError where the slow solvers would be needed."""
        extra = FLOATS.convert(extra_outflow)
        exit_weights = self._compute_exit_weights(states) + extra
        inner = self.values[states][:, states]
        if (self_loops := inner.diagonal()).any():
            inner -= diags_array(self_loops)
        factories: list[Callable[[], LinearSolver]] = []
        if self._bandwidth <= 2:
            factories.append(lambda: TridiagonalSolver(inner, exit_weights))
        if self._bandwidth > MIN_KRYLOV_BANDWIDTH:
            factories.append(lambda: KrylovSolver(inner, exit_weights))
        if self._bandwidth <= MAX_LU_BANDWIDTH:
            factories.append(lambda: SparseLUSolver(inner, exit_weights))
        if is_robust:
            if (
                self._bandwidth > MIN_DENSE_BANDWIDTH
                and len(states) <= STANDARD_LIMITS.dense_states
            ):
                factories.append(lambda: BlockEliminationSolver(inner.toarray(), exit_weights))
            factories.append(lambda: self._create_extended_solver(states, extra))
        return FallbackSolver(factories)

    def _follow_drift(self, states: Indices) -> Indices:
        """Return the end of a sample path from each state: a likely state of the same class."""
        sampler, random = PathSampler(self.normalize_rows()), Random(0)
        paths = (sampler.iterate_path(state, random) for state in states.tolist())
        step_count = 20 * self._bandwidth
        return np.array([next(islice(path, step_count, None)) for path in paths])

    @override
    def compute_stationary(self, groups: Indices, group_count: int) -> Array:
        scores = self._estimate_stationary()
        try:
            anchors = self._choose_anchors(groups, group_count, scores)
            is_lu_costly = MIN_DENSE_BANDWIDTH < self._bandwidth <= MIN_KRYLOV_BANDWIDTH
            if is_lu_costly and group_count <= MAX_SAMPLED_ANCHORS:
                anchors = self._follow_drift(anchors)
            return self._solve_balance(
                groups, anchors, lambda states: self.create_solver(states, is_robust=False)
            )
        except InputError:
            # The anchors were rare states. The visits of a long run identify likely ones.
            members = np.flatnonzero(groups >= 0)
            solver = self.create_solver(members, 1e-7 * self.row_sums.max())
            scores[members] = solver.solve_left(np.ones(len(members)))
            anchors = self._choose_anchors(groups, group_count, scores)
            return self._solve_balance(groups, anchors, self.create_solver)

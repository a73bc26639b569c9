"""The choice between dense and sparse storage of floats."""

from engine.arrays import Array, Indices
from engine.linalg.dense import DenseMatrix
from engine.linalg.matrix import TransitionMatrix
lazy from engine.linalg.sparse import SparseMatrix

MAX_ALWAYS_DENSE_STATES = 500


def create_float_matrix(
    size: int, sources: Indices, targets: Indices, weights: Array
) -> TransitionMatrix:
    """Build a dense matrix if it is small or a quarter full, and otherwise a sparse one."""
    is_dense = size <= MAX_ALWAYS_DENSE_STATES or 4 * len(weights) >= size * size
    matrix_class = DenseMatrix if is_dense else SparseMatrix
    return matrix_class.from_entries(size, sources, targets, weights.astype(float, copy=False))

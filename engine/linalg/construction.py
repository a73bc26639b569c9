"""The choice of a matrix's storage and number field."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

import numpy as np

from engine.arrays import Array, Indices
from engine.errors import InputError
from engine.limits import MAX_EXACT_STATES, check_limit
from engine.linalg.dense import DenseMatrix
from engine.linalg.fields import FLOATS, RATIONAL_FUNCTIONS, RATIONALS, get_field
from engine.linalg.matrix import TransitionMatrix
from engine.linalg.storage import MAX_ALWAYS_DENSE_STATES, create_float_matrix
lazy from engine.linalg.rational import RationalMatrix
lazy from engine.linalg.sparse import SparseMatrix
lazy from engine.linalg.symbolic import SymbolicMatrix

MAX_SPARSE_STATES = 10_000_000


@runtime_checkable
class SparseArray(Protocol):
    """A scipy sparse array or matrix."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    @property
    def dtype(self) -> np.dtype: ...

    def toarray(self) -> Array: ...


type MatrixLike = TransitionMatrix | Array | SparseArray | Sequence[Sequence[object]]


def create_matrix(matrix: MatrixLike) -> TransitionMatrix:
    """Copy a square matrix into a TransitionMatrix. Signs and row sums are not checked.

    Parameters
    ----------
    matrix : numpy array, scipy sparse array, or sequence of rows
        Entries that include Fractions, formulas or strings are exact, unless the others are floats
        and none is a string or a formula.

    Raises
    ------
    InputError
        If `matrix` is not square, or an entry is not a real number or a formula.
    """
    if not isinstance(matrix, (np.ndarray, list)):
        if isinstance(matrix, TransitionMatrix):
            return matrix
        if isinstance(matrix, SparseArray):
            _check_square(matrix.shape)
            check_limit(matrix.shape[0], MAX_SPARSE_STATES, "states")
            _check_real(matrix.dtype)
            if matrix.shape[0] > MAX_ALWAYS_DENSE_STATES:
                return SparseMatrix(matrix)
            matrix = matrix.toarray()
    try:
        values = np.asarray(matrix)
    except ValueError:
        raise InputError("matrix must be square; its rows have different lengths.") from None
    _check_square(values.shape)
    if values.dtype.kind in "biuf":
        return DenseMatrix(values.astype(float, order="C"))
    _check_real(values.dtype)
    values = convert_weights(values.astype(object, copy=False))
    if values.dtype != object:
        return DenseMatrix(values)
    sources, targets = values.astype(bool).nonzero()
    return create_matrix_from_entries(len(values), sources, targets, values[sources, targets])


def convert_weights(values: Array) -> Array:
    """Parse the strings in an object array, and convert it to floats unless it is exact."""
    if any(issubclass(kind, str) for kind in set(map(type, values.flat))):
        return RATIONAL_FUNCTIONS.create_array(values)
    if get_field(values) is not FLOATS:
        return values
    return FLOATS.create_array(values)


def create_matrix_from_entries(
    size: int, sources: Indices, targets: Indices, weights: Array
) -> TransitionMatrix:
    """Build a TransitionMatrix over the field of `weights`.

    Duplicate entries add, and zeros are dropped. Fractions become floats if `size` exceeds
    MAX_EXACT_STATES. Signs and row sums are not checked.
    """
    sources, targets = np.asarray(sources, np.intp), np.asarray(targets, np.intp)
    field = get_field(weights)
    if field is RATIONAL_FUNCTIONS:
        return SymbolicMatrix.from_entries(size, sources, targets, weights)
    if field is RATIONALS and size <= MAX_EXACT_STATES:
        return RationalMatrix.from_entries(size, sources, targets, weights)
    return create_float_matrix(size, sources, targets, weights)


def _check_real(dtype: np.dtype) -> None:
    if dtype.kind not in "biufOUT":
        raise InputError(f"matrix must contain real numbers; got {dtype.name}.")


def _check_square(shape: tuple[int, ...]) -> None:
    if len(shape) != 2 or shape[0] != shape[1] or not shape[0]:
        description = "×".join(map(str, shape)) or "a single value"
        raise InputError(f"matrix must be square and not empty; got {description}.")

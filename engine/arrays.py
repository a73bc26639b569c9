"""Array types, and the array operations that several models share."""

from collections.abc import Callable
from fractions import Fraction
from functools import cached_property, wraps
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.numbers import rationalize_float

# Floats, or objects: Fractions, rational functions, or Decimals where floats would overflow.
type Array = NDArray[Any]
type Floats = NDArray[np.float64]
type Indices = NDArray[np.intp]
type Mask = NDArray[np.bool_]


def cached_array[T](compute: Callable[[T], Array]) -> cached_property[Array]:
    """A cached property whose array is read-only."""

    @wraps(compute)
    def compute_read_only(owner: T) -> Array:
        values = compute(owner)
        values.setflags(write=False)
        return values

    return cached_property(compute_read_only)


def rationalize_array(values: Floats) -> Array:
    """Apply `rationalize_float` to each entry."""
    fractions = map(rationalize_float, values.flat)
    return np.fromiter(fractions, object, values.size).reshape(values.shape)


def sum_by_group(groups: Indices, values: Array, group_count: int) -> Array:
    """Return the sum of `values` in each of `group_count` groups."""
    if values.dtype != object:
        return np.bincount(groups, values, group_count).astype(float, copy=False)
    zero = values.flat[0] * 0 if values.size else Fraction(0)
    totals = np.empty(group_count, object)
    totals.fill(zero)
    np.add.at(totals, groups, values)
    return totals


def concatenate_ranges(starts: Indices, lengths: Indices) -> Indices:
    """Return the ranges [start, start + length), concatenated."""
    ends = np.cumsum(lengths)
    indices: Indices = np.arange(lengths.sum()) + np.repeat(starts - ends + lengths, lengths)
    return indices

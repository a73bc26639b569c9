"""`numpy.unique` for rows of small integers, without a sort where the keys are dense."""

import math

import numpy as np

from engine.arrays import Array, Indices


def find_unique_rows(*columns: Array) -> tuple[Indices, Indices]:
    """Return the first index of each distinct row, in sorted order, and the rank of every row."""
    radices = [int(column.max()) + 1 for column in columns]
    key_count = math.prod(radices)
    if key_count >= 2**63:
        return find_unique_rows(find_unique_rows(*columns[:2])[1], *columns[2:])
    keys = np.zeros(len(columns[0]), np.int64)
    for column, radix in zip(columns, radices, strict=True):
        keys *= radix
        keys += column
    if key_count > 4 * len(keys):
        return _sort_unique_keys(keys, key_count)
    first_by_key = np.full(key_count, -1)
    first_by_key[keys[::-1]] = np.arange(len(keys) - 1, -1, -1)
    is_used = first_by_key >= 0
    return first_by_key[is_used], (is_used.cumsum() - 1)[keys]


def _sort_unique_keys(keys: Array, key_count: int) -> tuple[Indices, Indices]:
    """Overwrite `keys`. Sorting them with the index in the low bits beats a stable `argsort`."""
    index_bits = len(keys).bit_length()
    if key_count << index_bits >= 2**63:
        _, first_indices, ranks = np.unique(keys, return_index=True, return_inverse=True)
        return first_indices, ranks
    keys <<= index_bits
    keys |= np.arange(len(keys))
    keys.sort()
    order = keys & (1 << index_bits) - 1
    keys >>= index_bits
    is_first = np.concatenate([[True], keys[1:] != keys[:-1]])
    keys[order] = is_first.cumsum() - 1
    return order[is_first], keys

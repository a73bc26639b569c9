"""Counting the transitions in sequences."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import chain, count
from typing import Any

import numpy as np
lazy import scipy.sparse

from engine.arrays import Array, Indices
from engine.errors import InputError, quote_text
from engine.estimation.fit import Counts, Fit
from engine.limits import STANDARD_LIMITS, Limits, check_limit

# The pair codes of one chunk stay in the processor's cache.
_CHUNK_LENGTH = 2**15
_MAX_DENSE_STATES = 2_048
_INTEGER = re.compile(r"-?\d{1,18}")

type Sequences = Array | Iterable[Array | Iterable[Hashable]] | Iterable[Hashable]


def fit_chain(sequences: Sequences) -> Fit:
    """Fit a Markov chain to observed sequences of states, by maximum likelihood.

    The estimate of P[i,j] is the number of transitions from i to j, divided by the number from i.
    No transition is counted from one sequence to the next.

    Parameters
    ----------
    sequences : iterable of sequences, or one sequence
        A one-dimensional numpy array, or a list of numbers or of strings, is one sequence. A string
        is one state: use `list("SSRRS")` for its characters.

    Returns
    -------
    Fit
        With `chain`, `states`, `counts`, `intervals`, `log_likelihood` and `order_test`.

    Raises
    ------
    InputError
        If there is no transition, a state is None or NaN, or there are too many distinct states.

    Examples
    --------
    >>> fit = fit_chain([["sun", "sun", "rain"], ["rain", "sun"]])
    >>> fit.counts.tolist()
    [[1, 1], [1, 0]]
    >>> print(fit.chain.stationary[0, 0])
    2/3
    """
    parts = _list_sequences(sequences)
    lengths = np.fromiter(map(len, parts), np.intp, len(parts))
    arrays = [part for part in parts if isinstance(part, np.ndarray) and part.dtype.kind in "iu"]
    if lengths.sum() and len(arrays) == len(parts):
        values = arrays[0] if len(arrays) == 1 else np.concatenate(arrays, dtype=np.int64)
        low, high = int(values.min()), int(values.max())
        if high - low < _MAX_DENSE_STATES:
            return fit_encoded_sequences(
                values.astype(np.intp) - low if low else values, range(low, high + 1), lengths
            )
        labels, codes = np.unique(values, return_inverse=True)
        return fit_encoded_sequences(codes, labels.tolist(), lengths)
    index: defaultdict[Hashable, int] = defaultdict(count().__next__)
    states = chain.from_iterable(p.tolist() if isinstance(p, np.ndarray) else p for p in parts)
    try:
        codes = np.fromiter(map(index.__getitem__, states), np.intp, int(lengths.sum()))
    except TypeError as error:
        raise InputError(f"A state must be hashable; got {error}.") from None
    if any(state is None or (isinstance(state, float) and state != state) for state in index):
        raise InputError("sequences contains None or NaN. Split each sequence at its gaps.")
    names = [int(s) if isinstance(s, float) and s.is_integer() else s for s in index]
    return fit_encoded_sequences(codes, names, lengths)


def _list_sequences(sequences: Sequences) -> list[Array | list[Hashable]]:
    if isinstance(sequences, np.ndarray) and sequences.ndim == 1 and sequences.dtype != object:
        return [sequences]
    if isinstance(sequences, str) or not isinstance(sequences, Iterable):
        raise InputError(
            "sequences must be a list of states or of sequences; got "
            f"{quote_text(repr(sequences))}. For the characters of a string, pass list(text)."
        )
    items: list[Any] = list(sequences)
    is_nested = {issubclass(t, Iterable) and not issubclass(t, str) for t in set(map(type, items))}
    if True not in is_nested:
        return [items]
    if False in is_nested or any(getattr(item, "ndim", 1) != 1 for item in items):
        raise InputError("sequences must contain only states, or only one-dimensional sequences.")
    return [item if isinstance(item, np.ndarray | list) else list(item) for item in items]


def fit_encoded_sequences(
    codes: Array, labels: Sequence[Hashable], lengths: Indices, limits: Limits = STANDARD_LIMITS
) -> Fit:
    """Fit a chain to concatenated sequences of indices into `labels`, of the given `lengths`."""
    lengths = lengths[lengths > 0]
    if len(codes) == len(lengths):
        raise InputError("There is no transition: a sequence needs at least 2 states.")
    size, starts = len(labels), lengths.cumsum() - lengths
    if size > _MAX_DENSE_STATES:
        check_limit(size, limits.sparse_states, "distinct states in the data")
    counts = _count_pairs(codes, starts[1:], size)
    is_seen = np.ravel(counts.sum(axis=0)) > 0
    is_seen[codes[starts]] = True
    order = np.flatnonzero(is_seen).tolist()
    check_limit(len(order), limits.sparse_states, "distinct states in the data")
    names = list(map(str, labels))
    if all(_INTEGER.fullmatch(names[code]) for code in order):
        order.sort(key=lambda code: int(names[code]))
    if order != list(range(size)):
        counts = counts[order][:, order]
    return Fit([names[code] for code in order], counts, len(lengths))


def _count_pairs(codes: Array, boundaries: Indices, size: int) -> Counts:
    """Count the adjacent pairs in `codes`, except those whose second index is in `boundaries`."""
    if size > _MAX_DENSE_STATES:
        sources, targets = (
            np.delete(codes[:-1], boundaries - 1),
            np.delete(codes[1:], boundaries - 1),
        )
        ones = np.ones(len(sources), np.intp)
        return scipy.sparse.csr_array((ones, (sources, targets)), shape=(size, size))
    counts = np.zeros(size * size, np.intp)
    for offset in range(0, len(codes) - 1, _CHUNK_LENGTH):
        chunk = codes[offset : offset + _CHUNK_LENGTH + 1].astype(np.intp, copy=False)
        pairs = chunk[:-1] * size
        pairs += chunk[1:]
        if len(counts) < _CHUNK_LENGTH:
            counts += np.bincount(pairs, minlength=len(counts))
        else:
            np.add.at(counts, pairs, 1)
    table = counts.reshape(size, size)
    np.subtract.at(table, (codes[boundaries - 1], codes[boundaries]), 1)
    return table

"""The forms in which a caller may give a matrix and its state names."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from engine.arrays import sum_by_group
from engine.errors import InputError, quote_text
from engine.linalg import (
    FLOATS,
    MatrixLike,
    TransitionMatrix,
    convert_weights,
    create_matrix,
    create_matrix_from_entries,
)

REST = "rest"

# The keys are state names, or anything else whose `str` is a name.
type TransitionMapping = Mapping[Any, Mapping[Any, object]]
type ChainLike = MatrixLike | TransitionMapping


class _IndexNames(Sequence[str]):
    """The default state names, which a large chain may never need to create."""

    def __init__(self, size: int) -> None:
        self._indices = range(size)

    def __len__(self) -> int:
        return len(self._indices)

    def __iter__(self) -> Iterator[str]:
        return map(str, self._indices)

    def __getitem__(self, index: Any) -> Any:
        return str(self._indices[index])


def read_matrix(
    matrix: ChainLike, states: Iterable[object] | None, row_total: int
) -> tuple[TransitionMatrix, Sequence[str]]:
    """Return the weights and the state names. An entry `rest` makes its row sum to `row_total`."""
    if states is not None and not isinstance(states, Iterable):
        raise InputError(f"states must be a list of names; got {states!r}.")
    names = None if states is None else list(map(str, states))
    if isinstance(matrix, np.ndarray) and matrix.dtype.kind in "UT":
        matrix = matrix.tolist()
    if isinstance(matrix, list | tuple) and any(map(_has_rest, matrix)):
        if any(not isinstance(row, list | tuple) or len(row) != len(matrix) for row in matrix):
            raise InputError(f"matrix must be square; it has {len(matrix)} rows of other lengths.")
        names = list(_check_names(names, len(matrix)))
        rows = (dict(zip(names, row, strict=True)) for row in matrix)
        matrix = dict(zip(names, rows, strict=True))
    if not isinstance(matrix, np.ndarray) and isinstance(matrix, Mapping):
        return _read_mapping(matrix, names, row_total)
    weights = create_matrix(matrix)
    return weights, _check_names(names, weights.size)


def _is_rest(value: object) -> bool:
    return isinstance(value, str) and value.strip() == REST


def _has_rest(row: object) -> bool:
    return isinstance(row, list | tuple) and str in map(type, row) and any(map(_is_rest, row))


def _check_names(names: list[str] | None, size: int) -> Sequence[str]:
    if names is None:
        return _IndexNames(size)
    requirement = f"states must contain {size:,} unique names"
    if len(names) != size:
        raise InputError(f"{requirement}; got {len(names):,}.")
    if len(set(names)) < size:
        ((name, count),) = Counter(names).most_common(1)
        raise InputError(f"{requirement}; {quote_text(name)} appears {count} times.")
    return names


def _read_mapping(
    rows: TransitionMapping, names: list[str] | None, row_total: int
) -> tuple[TransitionMatrix, list[str]]:
    for key, row in rows.items():
        if not isinstance(row, Mapping):
            raise InputError(f"matrix[{key!r}] must be a dictionary; got {type(row).__name__}.")
    target_names = [str(key) for row in rows.values() for key in row]
    used_names = dict.fromkeys([*map(str, rows), *target_names])
    names = list(used_names if names is None else _check_names(names, len(names)))
    indices = {name: index for index, name in enumerate(names)}
    if not names:
        raise InputError("matrix must contain at least one state; got an empty dictionary.")
    if missing := used_names.keys() - indices.keys():
        raise InputError(f"states must contain {quote_text(min(missing))}, which matrix uses.")
    sources = np.repeat([indices[str(key)] for key in rows], [*map(len, rows.values())])
    targets = np.array([indices[name] for name in target_names], np.intp)
    weights = np.fromiter((x for row in rows.values() for x in row.values()), object, len(targets))
    types = set(map(type, weights))
    if str in types:
        is_rest = np.fromiter(map(_is_rest, weights), bool, len(weights))
        if (counts := np.bincount(sources[is_rest], minlength=1)).max() > 1:
            name = quote_text(names[counts.argmax()])
            raise InputError(f"Row {name} may contain '{REST}' once; got {counts.max()} times.")
        weights[is_rest] = "0"
        weights = convert_weights(weights)
        weights[is_rest] = row_total - sum_by_group(sources, weights, len(names))[sources[is_rest]]
    else:
        weights = (
            FLOATS.create_array(weights) if types <= {int, float} else convert_weights(weights)
        )
    return create_matrix_from_entries(len(names), sources, targets, weights), names

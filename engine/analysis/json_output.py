"""Strict JSON, which has no fractions, formulas or infinity."""

import json
import math
from collections.abc import Iterator, Mapping
from decimal import Decimal
from fractions import Fraction

import msgspec
import numpy as np

from engine.analysis.quantity import LabeledArray
from engine.arrays import Floats
from engine.numbers import NumberFormat

_CHUNK_SIZE = 4_096


def format_json(result: Mapping[str, object]) -> str:
    """Return `result` as JSON text, with one line for each top-level key."""
    return "".join(["{\n  ", *_encode_members(result, ",\n  "), "\n}\n"])


def _encode_members(members: Mapping[str, object], separator: str) -> Iterator[str]:
    """Yield the text of an object without its braces."""
    for index, (key, value) in enumerate(members.items()):
        yield f"{separator if index else ''}{json.dumps(key)}: "
        if isinstance(value, np.ndarray) and value.dtype == float:
            yield from ("[", *_encode_floats(value), "]")
        elif isinstance(value, Mapping) and np.ndarray in map(type, value.values()):
            yield from ("{", *_encode_members(value, ", "), "}")
        else:
            yield json.dumps(convert_to_json(value), allow_nan=False)


def _encode_floats(values: Floats) -> Iterator[str]:
    """Yield the text of an array without its brackets.

    msgspec writes floats ten times as fast as `json`, but cannot escape names to ASCII.
    """
    previous, text = b"", ""
    for start in range(0, len(values), _CHUNK_SIZE):
        chunk = values[start : start + _CHUNK_SIZE]
        # Chunks repeat in a uniform distribution, and in a tail that underflows to 0.
        if (content := chunk.tobytes()) != previous or not start:
            encoded = msgspec.json.encode(convert_to_json(chunk))
            previous, text = content, encoded[1:-1].replace(b",", b", ").decode()
        if start:
            yield ", "
        yield text


def convert_to_json(value: object) -> object:
    """Convert `value` to JSON types. A LabeledArray becomes nested objects, keyed by label."""
    match value:
        case None | str() | int():
            return value
        case float() | Decimal():
            return _convert_real(value)
        case Fraction():
            return NumberFormat()(value)
        case np.ndarray() if value.dtype != object and np.isfinite(value).all():
            return value.tolist()
        case np.ndarray() | np.generic():
            return convert_to_json(value.tolist())
        case list() | tuple():
            return [convert_to_json(item) for item in value]
        case Mapping():
            return {key: convert_to_json(item) for key, item in value.items()}
        case LabeledArray(values=values, axes=(labels,)):
            entries = convert_to_json(values)
            assert isinstance(entries, list)
            return dict(zip(labels, entries, strict=True))
        case LabeledArray(values=values, axes=(labels, *inner_axes)):
            return {
                label: convert_to_json(LabeledArray(values[index], tuple(inner_axes)))
                for index, label in enumerate(labels)
            }
        case _:
            # A formula prints in Python's syntax.
            return str(value)


def _convert_real(value: float | Decimal) -> float | str:
    if math.isfinite(value):
        return float(value)
    if isinstance(value, Decimal) and value.is_finite():
        return f"too large: {value:.11e}"
    return "inf" if value > 0 else "-inf"

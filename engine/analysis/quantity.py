"""Quantities: each is defined once, for tables, captions, JSON and reports."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Concatenate, Protocol

from engine.document.blocks import Blocks, Value
from engine.errors import InputError, quote_text

# A quantity's name and arguments: ("N", "s0", "s1"), which is written N[s0,s1].
type QuantityKey = tuple[str, ...]

_MAX_INDEX_DIGITS = 18
_ARGUMENT = re.compile(r', *(?:"((?:[^"]|"")*)"|(\([^()]*\)|[^,]*)) *(?=,|\Z)')
_PLAIN_ARGUMENT = re.compile(r'\([^()"]*\)|[^ ,"(][^,"]*')


class Indexable(Protocol):
    """A numpy array, or an object that computes an entry on demand from a tuple of indices."""

    def __getitem__(self, indices: Any, /) -> Any: ...


@dataclass(frozen=True)
class LabeledArray:
    """All values of a quantity, with a sequence of labels for each axis."""

    values: Indexable
    axes: tuple[Sequence[str], ...]

    def get_value(self, *labels: str) -> Value:
        """Return the entry at one label for each axis."""
        indices = []
        for axis, label in zip(self.axes, labels, strict=True):
            if label not in axis:
                examples = ", ".join(axis[:8]) + (", …" if len(axis) > 8 else "")
                raise InputError(f"{quote_text(label)} must be one of: {examples or 'none'}.")
            indices.append(axis.index(label))
        value: Value = self.values[tuple(indices)]
        return value


@dataclass(frozen=True)
class Quantity[AnalysisT]:
    """A named result of an analysis.

    Attributes
    ----------
    name
        The name in a quantity key, such as "N".
    label
        The name in tables and reports, such as "expected visits".
    evaluate
        `evaluate(analysis, *parameters)` returns a LabeledArray if there are axes, else the value.
    derive
        `derive(analysis, *parameters, *labels)` yields the derivation of one value. Its first
        Paragraph and first Equation summarize it, and must be cheap to compute.
    parameters, axes
        The names of a key's arguments, in order. In power[STEPS,I,J], STEPS is a parameter, and
        I and J are axes.
    """

    name: str
    label: str
    evaluate: Callable[Concatenate[AnalysisT, ...], LabeledArray | Value]
    derive: Callable[Concatenate[AnalysisT, ...], Blocks]
    parameters: tuple[str, ...] = ()
    axes: tuple[str, ...] = ()

    @property
    def signature(self) -> str:
        return format_quantity_key((self.name, *self.parameters, *self.axes))


def index_quantities[AnalysisT](*quantities: Quantity[AnalysisT]) -> dict[str, Quantity[AnalysisT]]:
    """Return `quantities` by name."""
    return {quantity.name: quantity for quantity in quantities}


def parse_quantity_key(text: str) -> QuantityKey:
    """Parse a key such as `N[s0,s1]` or `time[(0,1)]`.

    Any other argument that contains a comma is in double quotes, as in CSV.
    """
    match = re.fullmatch(r"(\w+)(?:\[(.*)\])?", text.strip(), re.DOTALL)
    if not match:
        raise InputError(f"{quote_text(text)} is not a quantity, such as N[s0,s1].")
    arguments = (
        argument[1].replace('""', '"') if argument[1] is not None else argument[2]
        for argument in _ARGUMENT.finditer(f",{match[2]}" if match[2] else "")
    )
    return (match[1], *arguments)


def format_quantity_key(key: QuantityKey) -> str:
    """Return the text that `parse_quantity_key` reads as `key`."""
    name, *arguments = key
    texts = (
        text if _PLAIN_ARGUMENT.fullmatch(text) else '"{}"'.format(text.replace('"', '""'))
        for text in arguments
    )
    return f"{name}[{','.join(texts)}]" if arguments else name


def parse_index(text: str, indices: range, name: str) -> int:
    """Parse the argument `name` of a key, which must be one of `indices`."""
    if not text.isdecimal() or len(text) > _MAX_INDEX_DIGITS or int(text) not in indices:
        raise InputError(
            f"{name} must be an integer from {indices.start} to {indices.stop - 1}; "
            f"got {quote_text(text)}."
        )
    return int(text)

"""A sample of words, stored in flat arrays."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Self

import numpy as np

from engine.arrays import Array, Indices, Mask

type Word = tuple[str, ...]

EPSILON_CODE = 0


def format_symbol(symbol: str) -> str:
    """Return the symbol, or ε for the empty string."""
    return symbol or "ε"


@dataclass(frozen=True, eq=False)
class Words:
    """Words over one alphabet.

    `codes` holds indices into `symbols`, word after word, and `lengths` the length of each word.
    `symbols[EPSILON_CODE]` is the empty string. `notes` lists the reader's adjustments.
    """

    symbols: list[str]
    codes: Array
    lengths: Indices
    notes: tuple[str, ...] = ()

    @classmethod
    def from_sequences(cls, words: Iterable[Sequence[str]]) -> Self:
        """Encode strings, whose characters are the symbols, or sequences of symbols."""
        words = list(words)
        lengths = np.fromiter(map(len, words), np.intp, len(words))
        if all(isinstance(word, str) for word in words):
            text = "".join(map(str, words)).encode("utf-32-le", "replace")
            code_points = np.frombuffer(text, np.uint32)
            is_used = np.zeros(int(code_points.max(initial=0)) + 1, bool)
            is_used[code_points] = True
            symbols = ["", *map(chr, np.flatnonzero(is_used))]
            return cls(symbols, is_used.cumsum(dtype=np.int32)[code_points], lengths)
        symbols = sorted({"", *chain.from_iterable(words)})
        code_by_symbol = {symbol: code for code, symbol in enumerate(symbols)}
        codes = map(code_by_symbol.__getitem__, chain.from_iterable(words))
        return cls(symbols, np.fromiter(codes, np.int32, int(lengths.sum())), lengths)

    def __len__(self) -> int:
        return len(self.lengths)

    def __iter__(self) -> Iterator[Word]:
        for offset, length in zip(self.offsets, self.lengths, strict=True):
            codes = self.codes[offset : offset + length].tolist()
            yield tuple(map(self.symbols.__getitem__, codes))

    @cached_property
    def offsets(self) -> Indices:
        """The index in `codes` at which each word starts."""
        offsets: Indices = self.lengths.cumsum() - self.lengths
        return offsets

    @cached_property
    def separator(self) -> str:
        """A space if some symbol has several characters; otherwise the empty string."""
        return "" if all(len(symbol) <= 1 for symbol in self.symbols) else " "

    def format_word(self, word: Sequence[str]) -> str:
        """Return the word as a user would type it."""
        return format_symbol(self.separator.join(word))

    def append_epsilon(self, is_selected: Mask) -> Self:
        """Return a copy with ε appended to the selected words."""
        codes = np.insert(self.codes, (self.offsets + self.lengths)[is_selected], EPSILON_CODE)
        return type(self)(self.symbols, codes, self.lengths + is_selected)

    def compute_sources(self, targets: Array) -> Array:
        """Return each symbol's source state, given its target state. Every word starts in 0."""
        sources = np.roll(targets, 1)
        sources[self.offsets] = 0
        return sources

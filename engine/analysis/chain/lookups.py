"""Axes and arrays that look entries up on demand, so that a huge table costs only its page."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import overload

import numpy as np

from engine.arrays import Array, Indices
from engine.chain import MarkovChain
from engine.document.blocks import Value
from engine.errors import InputError, quote_text
from engine.progress import report_progress

PAGE_WIDTH = 4
_MAX_CACHED_PAGES = 32


class StateAxis(Sequence[str]):
    """The names of `states`, which are ascending. `kind` describes them, as in "transient"."""

    def __init__(self, chain: MarkovChain, states: Indices, kind: str) -> None:
        self._chain = chain
        self.states = states
        self._kind = kind

    def __len__(self) -> int:
        return len(self.states)

    def __contains__(self, name: object) -> bool:
        try:
            self.index(str(name))
        except InputError:
            return False
        return True

    def __iter__(self) -> Iterator[str]:
        return iter(self._chain.get_names(self.states))

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        if isinstance(index, slice):
            return self._chain.get_names(self.states[index])
        return self._chain.states[int(self.states[index])]

    def index(self, name: str, start: int = 0, stop: int | None = None) -> int:
        """Return the position of a state by binary search, or raise InputError."""
        state = self._chain.get_index(name)
        position = int(self.states.searchsorted(state))
        if position == len(self.states) or self.states[position] != state:
            raise InputError(f"The state must be {self._kind}; {quote_text(name)} is not.")
        return position


class ComputedArray:
    """An array whose entries come from a function of their indices."""

    def __init__(self, get_entry: Callable[..., Value]) -> None:
        self._get_entry = get_entry

    def __getitem__(self, indices: tuple[int, ...]) -> Value:
        return self._get_entry(*indices)


class PagedMatrix:
    """A matrix that is solved for PAGE_WIDTH columns at a time."""

    def __init__(
        self, name: str, compute_columns: Callable[[Indices], Array], column_count: int
    ) -> None:
        @lru_cache(maxsize=_MAX_CACHED_PAGES)
        def compute_page(page: int) -> Array:
            report_progress(f"Solving for {name}")
            first = page * PAGE_WIDTH
            return compute_columns(np.arange(first, min(first + PAGE_WIDTH, column_count)))

        self._compute_page = compute_page

    def __getitem__(self, indices: tuple[int | slice, int]) -> Array:
        row, column = indices
        page, offset = divmod(column, PAGE_WIDTH)
        entries: Array = self._compute_page(page)[row, offset]
        return entries

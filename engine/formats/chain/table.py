"""Transitions that a file lists one by one: cells of a sheet, or a stored array."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from engine.arrays import Array, Floats, Indices, Mask, rationalize_array
from engine.errors import InputError, quote_text
from engine.formats.cells import Sheet
from engine.formats.chain.transitions import Scope, Transitions
from engine.formats.parameters import collect_integer_names
from engine.formats.values import CellValues
from engine.symbolic.expression import Formula

# The row or cell index of an entry that the file omits.
ABSENT = -1


def number_states(count: int, first_state: int) -> list[str]:
    return list(map(str, range(first_state, first_state + count)))


def create_matrix_indices(size: int) -> tuple[Indices, Indices]:
    """Return the sources and targets that broadcast to a square matrix."""
    return np.arange(size)[:, None], np.arange(size)[None, :]


@dataclass
class FixedTransitions(Transitions):
    """Transitions that depend on no size, and so are their own model."""

    states: list[str]
    sources: Indices
    targets: Indices

    def list_names(self) -> list[str]:
        return []

    def list_size_names(self) -> list[str]:
        return []

    def expand(self, scope: Scope) -> Self:
        return self

    def estimate_state_count(self, scope: Scope) -> int:
        return len(self.states)

    def transpose(self) -> Self:
        return replace(self, sources=self.targets.T, targets=self.sources.T)


@dataclass
class StoredTransitions(FixedTransitions):
    """Transitions whose weights were stored as floats."""

    weights: Floats

    def transpose(self) -> Self:
        return replace(super().transpose(), weights=self.weights.T)

    def evaluate_floats(self, scope: Scope) -> Floats:
        return self.weights

    def evaluate_exact(self, scope: Scope, selection: Mask) -> Array:
        distinct, codes = np.unique(self.weights[selection], return_inverse=True)
        return rationalize_array(distinct)[codes]

    def create_error(self, message: str, entry: int, *, at_cell: bool = True) -> InputError:
        return InputError(message)


@dataclass
class CellTransitions(FixedTransitions):
    """Transitions whose weights are cells of a sheet.

    `codes` index `values`. `row_indices` and `cell_indices` broadcast to their shape, and give each
    entry's position in `sheet`.
    """

    codes: Indices
    values: CellValues
    sheet: Sheet
    row_indices: Indices
    cell_indices: Indices

    def __post_init__(self) -> None:
        if self.values.rest_codes:
            self.is_rest = np.isin(self.codes, self.values.rest_codes)

    def list_names(self) -> list[str]:
        return self.values.list_names()

    def list_size_names(self) -> list[str]:
        trees = self.values.expressions.values()
        return [name for tree in trees for name in collect_integer_names(tree)]

    def transpose(self) -> Self:
        return replace(
            super().transpose(),
            codes=self.codes.T,
            row_indices=self.row_indices.T,
            cell_indices=self.cell_indices.T,
        )

    @cached_property
    def _expression_codes(self) -> Indices:
        return np.fromiter(self.values.expressions, np.intp)

    def evaluate_floats(self, scope: Scope) -> Floats:
        floats = self.values.floats
        if (codes := self._expression_codes).size:
            floats = floats.copy()
            for code, value in zip(codes, self._evaluate_codes(codes, scope), strict=True):
                if isinstance(value, Formula) or not abs(value) < 1e300 or 0 < abs(value) < 1e-300:
                    text = quote_text(self.values.texts[code])
                    raise self._create_cell_error(f"{text} is outside 1e-300 to 1e300.", code)
                floats[code] = value
        return floats[self.codes]

    def evaluate_exact(self, scope: Scope, selection: Mask) -> Array:
        return self._evaluate_codes(self.codes[selection], scope)

    def _evaluate_codes(self, codes: Indices, scope: Scope) -> Array:
        return self.values.evaluate_codes(codes, scope, self._create_cell_error)

    def compute_rounding_errors(self) -> Floats:
        return self.values.compute_rounding_errors()[self.codes]

    def check_decimal_marks(self) -> None:
        if (code := self.values.find_ambiguous_code()) is not None:
            text = self.values.texts[code]
            integer = text.replace(",", "").replace(".", "")
            message = (
                f"{quote_text(text)} may be {integer} or {self.values.floats[code]:g}. "
                "Write numbers without thousands separators, or a decimal with a fourth digit."
            )
            raise self._create_cell_error(message, code)

    def locate_entry(self, entry: int) -> tuple[int, int]:
        """Return the row index and the cell index of `entry`, either of which may be ABSENT."""
        row_index, cell_index = (
            int(np.broadcast_to(indices, self.shape).flat[entry])
            for indices in (self.row_indices, self.cell_indices)
        )
        return row_index, cell_index

    def create_error(self, message: str, entry: int, *, at_cell: bool = True) -> InputError:
        row_index, cell_index = self.locate_entry(entry)
        if row_index == ABSENT:
            return InputError(message)
        has_cell = at_cell and cell_index != ABSENT
        return self.sheet.create_error(message, row_index, cell_index if has_cell else None)

    def _create_cell_error(self, message: str, code: int) -> InputError:
        return self.create_error(message, int((self.codes == code).argmax()))

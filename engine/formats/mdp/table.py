"""A decision process as rows of state, action, next state, probability and reward."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import chain

import numpy as np

from engine.arrays import Array, Indices, Mask, sum_by_group
from engine.chain.validation import ROW_SUM_TOLERANCE
from engine.errors import InputError, quote_text
from engine.formats.cells import Sheet
from engine.formats.chain.sums import MAX_ROUNDING_DIFFERENCE
from engine.formats.mdp.columns import Columns
from engine.formats.mdp.grid import Scope, describe_bracketed_number
from engine.formats.parameters import ParameterTable
from engine.formats.spreadsheet import unguard_text
from engine.formats.values import CellValues, create_cell_index
from engine.limits import Limits, check_limit
from engine.linalg import FLOATS, NumberField
from engine.mdp import MDP
from engine.mdp.outcomes import Outcomes
from engine.mdp.validation import ActionError
from engine.symbolic.rational import Exact

_TRUE_CELLS, _FALSE_CELLS = ("true", "1", "yes"), ("false", "0", "no", "")


class _NumberColumn:
    """A column of numbers and expressions."""

    def __init__(self, columns: Columns, name: str, parameters: ParameterTable) -> None:
        index = create_cell_index()
        self.codes = _encode_cells(columns.cells[name], index)
        self._columns, self._name = columns, name
        self.values = CellValues(list(index), parameters, self.create_error)

    def create_error(self, message: str, code: int) -> InputError:
        return self._columns.create_error(self._name, message, int((self.codes == code).argmax()))

    def evaluate(self, scope: Scope, field: NumberField) -> Array:
        values = self.values
        distinct = values.floats.copy() if field is FLOATS else field.full(len(values.texts), 0)
        codes = np.array(list(values.expressions if field is FLOATS else range(len(distinct))), int)
        results: Sequence[Exact] = values.evaluate_codes(codes, scope, self.create_error).tolist()
        for code, value in zip(codes.tolist(), results, strict=True):
            if not isinstance(value, Fraction):
                name = value.parameters[0]
                message = f"The parameter {name} has no value. Add a line such as '{name} = 0.5'."
                raise self.create_error(message, code)
            if abs(value) > 1e300:
                raise self.create_error(f"{quote_text(values.texts[code])} exceeds 1e300.", code)
            distinct[code] = value
        return distinct[self.codes]


class TransitionTable:
    """The rows of a table. `notes` lists what was skipped or adjusted."""

    builtin_parameters: Scope = frozendict()

    def __init__(self, sheet: Sheet, parameters: ParameterTable, limits: Limits) -> None:
        self.notes = sheet.notes
        self._columns = columns = Columns(sheet, limits)
        states = dict.fromkeys(chain(columns.cells["state"], columns.cells["next"]))
        actions = dict.fromkeys(columns.cells["action"])
        self.state_count = len(states)
        check_limit(self.state_count, limits.sparse_states, "states")
        self.states, self.actions = (
            list(map(unguard_text, states)),
            list(map(unguard_text, actions)),
        )
        state_indices = {name: index for index, name in enumerate(states)}
        action_indices = {name: index for index, name in enumerate(actions)}
        self._sources = _encode_cells(columns.cells["state"], state_indices)
        self._targets = _encode_cells(columns.cells["next"], state_indices)
        self._targets[self._find_ending_rows()] = self.state_count
        self._actions = _encode_cells(columns.cells["action"], action_indices)
        _, self._pairs = np.unique(
            self._sources * len(actions) + self._actions, return_inverse=True
        )
        self._probabilities = _NumberColumn(columns, "probability", parameters)
        self._rewards = _NumberColumn(columns, "reward", parameters)
        self._is_rest = np.isin(self._probabilities.codes, self._probabilities.values.rest_codes)
        self._check_numbers()
        self._note_misspelled_states()
        self._is_rescaled = self._explain_sums()
        columns.cells.clear()

    def _find_ending_rows(self) -> Mask:
        cells = self._columns.cells["terminated"]
        for cell in dict.fromkeys(cells):
            if cell.casefold() not in _TRUE_CELLS + _FALSE_CELLS:
                message = f"terminated must be true or false; got {quote_text(cell)}."
                raise self._columns.create_error("terminated", message, cells.index(cell))
        return _encode_cells(cells, {x: x.casefold() in _TRUE_CELLS for x in set(cells)}) > 0

    def _check_numbers(self) -> None:
        rewards = self._rewards.values
        if rewards.rest_codes:
            message = "'rest' is a probability, not a reward."
            raise self._rewards.create_error(message, rewards.rest_codes[0])
        # Beside decimal commas, a point may separate thousands.
        has_decimal_comma = "," in "".join(rewards.texts + self._probabilities.values.texts)
        if (code := rewards.find_grouped_code(",." if has_decimal_comma else ",")) is not None:
            text = quote_text(rewards.texts[code])
            message = f"{text} may be a decimal or have a thousands separator. Drop the separator."
            raise self._rewards.create_error(message, code)
        for code in rewards.expressions:
            if objection := describe_bracketed_number(rewards.texts[code]):
                raise self._rewards.create_error(objection, code)
        is_repeated = self._is_rest & (np.bincount(self._pairs, self._is_rest)[self._pairs] > 1)
        if is_repeated.any():
            message = "An action may have one probability 'rest'."
            raise self._columns.create_error("probability", message, int(is_repeated.argmax()))

    def _note_misspelled_states(self) -> None:
        first_terminal = self._sources.max() + 1
        names = {name.casefold(): name for name in self.states[:first_terminal]}
        self.notes += [
            f"{quote_text(name)} has no action, so it is terminal, unlike {quote_text(similar)}."
            for name in self.states[first_terminal:]
            if (similar := names.get(name.casefold()))
        ][:3]

    def _explain_sums(self) -> bool:
        """Return whether the probabilities are percentages, or were rounded when printed."""
        codes, values = self._probabilities.codes, self._probabilities.values
        if values.expressions or values.rest_codes:
            return False
        sums = np.bincount(self._pairs, values.floats[codes])
        if (error := abs(sums - 1).max()) <= 1e-14:
            return False
        if abs(sums / 100 - 1).max() <= ROW_SUM_TOLERANCE:
            self.notes.append(
                "Each action sums to 100, so the probabilities were read as percentages."
            )
            return True
        bounds = np.bincount(self._pairs, values.compute_rounding_errors()[codes]) * (1 + 1e-9)
        # Rescaling an action that only stays would remove its way out.
        can_leave = np.bincount(self._pairs, self._sources != self._targets) > 0
        tolerances = np.clip(bounds * can_leave, ROW_SUM_TOLERANCE, MAX_ROUNDING_DIFFERENCE)
        if is_rounded := bool((abs(sums - 1) <= tolerances).all()):
            self.notes.append(
                f"Rounding leaves sums up to {error:.2g} from 1, so probabilities were rescaled."
            )
        return is_rounded

    def list_names(self) -> list[str]:
        return self._probabilities.values.list_names() + self._rewards.values.list_names()

    def build_mdp(self, scope: Scope, field: NumberField) -> MDP:
        probabilities = self._probabilities.evaluate(scope, field)
        if self._is_rescaled or self._is_rest.any():
            sums = sum_by_group(self._pairs, probabilities, int(self._pairs.max()) + 1)[self._pairs]
            rests = np.where(field.find_zeros(1 - sums), field.full(1, 0), 1 - sums)
            probabilities = (
                probabilities / sums
                if self._is_rescaled
                else np.where(self._is_rest, rests, probabilities)
            )
        rewards = self._rewards.evaluate(scope, field)
        outcomes = Outcomes(self._sources, self._actions, self._targets, probabilities, rewards)
        try:
            return MDP.from_outcomes(outcomes, self.states, self.actions, scope["γ"])
        except ActionError as error:
            raise self._columns.create_error("probability", error.message, error.outcome) from None


def _encode_cells(cells: Sequence[str], codes: Mapping[str, int]) -> Indices:
    return np.fromiter(map(codes.__getitem__, cells), np.intp, len(cells))

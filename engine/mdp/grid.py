"""Grid worlds: an agent moves between cells, and may slip sideways."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from engine.arrays import Indices, Mask
from engine.document.figures import Cell
from engine.errors import InputError
from engine.linalg import NumberField
from engine.mdp.model import MDP
from engine.mdp.outcomes import Outcomes
from engine.numbers import format_number_input

# Clockwise, so that the neighbours of a direction are its two sides.
DIRECTIONS = ("up", "right", "down", "left")
_STEPS = np.array([(-1, 0), (0, 1), (1, 0), (0, -1)])
_CELL_NAME = re.compile(r"\((0|[1-9][0-9]{0,5}),(0|[1-9][0-9]{0,5})\)")


@dataclass(frozen=True, eq=False)
class GridLayout:
    """The cells of a process that is drawn on a grid. `cell_states` is −1 where there is none."""

    cell_states: Indices

    @property
    def row_count(self) -> int:
        return int(self.cell_states.shape[0])

    @property
    def column_count(self) -> int:
        return int(self.cell_states.shape[1])

    @cached_property
    def cells(self) -> list[Cell]:
        """The cell of each state."""
        cells = np.argwhere(has_state := self.cell_states >= 0)
        return [
            (row, column) for row, column in cells[self.cell_states[has_state].argsort()].tolist()
        ]

    def get_state(self, cell: Cell) -> int | None:
        return state if (state := int(self.cell_states[cell])) >= 0 else None

    def get_cell(self, state: int) -> Cell:
        return self.cells[state]


@dataclass(frozen=True, eq=False)
class Grid:
    """A grid world.

    Entering a cell of `terminals` pays its reward and ends the episode. Entering a cell of `resets`
    pays its reward in place of the step reward and returns the agent to `start`, so such a cell is
    no state.
    """

    is_wall: Mask
    start: Cell
    terminals: Mapping[Cell, Fraction]
    resets: Mapping[Cell, Fraction]

    @cached_property
    def layout(self) -> GridLayout:
        is_state = ~self.is_wall
        for cell in self.resets:
            is_state[cell] = False
        return GridLayout(np.where(is_state, is_state.cumsum().reshape(is_state.shape) - 1, -1))

    def build_mdp(
        self, slip: Fraction, step_reward: Fraction, gamma: Fraction, field: NumberField
    ) -> MDP:
        """Return the process. A move goes to each side with probability `slip`/2."""
        if not 0 <= slip <= 1:
            raise InputError(f"slip must be from 0 to 1; got {format_number_input(slip)}.")
        arrival_states, is_movable = self.layout.cell_states.copy(), self.layout.cell_states >= 0
        start = int(arrival_states[self.start])
        rewards = np.full(self.is_wall.shape, field.convert(step_reward))
        for cell, reward in self.terminals.items():
            rewards[cell], is_movable[cell] = field.convert(step_reward + reward), False
        for cell, reward in self.resets.items():
            rewards[cell], arrival_states[cell] = field.convert(reward), start
        # The axes are cell, action, outcome (ahead, to the left, to the right) and coordinate.
        origins = np.argwhere(is_movable)[:, None, None]
        targets = origins + _STEPS[(np.arange(4)[:, None] + [0, -1, 1]) % 4]
        is_blocked = np.pad(self.is_wall, 1, constant_values=True)[*(targets + 1).T].T
        rows, columns = np.where(is_blocked[..., None], origins, targets).reshape(-1, 2).T
        states = self.layout.cell_states[is_movable]
        outcomes = Outcomes(
            np.repeat(states, 12),
            np.tile(np.repeat(np.arange(4), 3), len(states)),
            arrival_states[rows, columns],
            np.tile(field.create_array([1 - slip, slip / 2, slip / 2]), 4 * len(states)),
            rewards[rows, columns],
        )
        names = [f"({row},{column})" for row, column in self.layout.cells]
        return MDP.from_outcomes(outcomes, names, DIRECTIONS, gamma, start)


def find_layout(states: Sequence[str], actions: Sequence[str]) -> GridLayout | None:
    """Return a layout if the actions are directions, and the states (row,column) fill a grid."""
    if not set(actions) <= set(DIRECTIONS):
        return None
    matches = [_CELL_NAME.fullmatch(name) for name in states]
    cells = np.array([match.groups() for match in matches if match], int)
    if len(cells) < len(states) or np.prod(shape := cells.max(axis=0) + 1) > 4 * len(cells):
        return None
    cell_states = np.full(shape, -1)
    cell_states[*cells.T] = np.arange(len(cells))
    return GridLayout(cell_states)

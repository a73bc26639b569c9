"""The text of a grid world: reading it, and editing its cells."""

import re
from collections.abc import Mapping
from fractions import Fraction

import numpy as np

from engine.document.figures import Cell
from engine.errors import InputError, quote_text
from engine.formats.parameters import ParameterTable
from engine.formats.values import clean_cell
from engine.limits import Limits, check_limit
from engine.linalg import NumberField
from engine.mdp import MDP
from engine.mdp.grid import Grid
from engine.numbers import is_number, parse_number
from engine.symbolic.evaluation import evaluate_expression
from engine.symbolic.expression import Expression, collect_names, to_expression

FREE, WALL, START = ".", "#", "S"
RESET_SUFFIX = ">S"
GRID_KEYWORD = re.compile(
    r'(?:[\s,;]|#.*\n|```.*\n)*+"?grid:?"?[ \t,;]*$', re.IGNORECASE | re.MULTILINE
)
# A comma beside a plain cell is a separator. Otherwise it may be a decimal mark.
_SEPARATING_COMMA = re.compile(r'(?<![\w.])[.#S]"?,|,\s*"?[.#S](?![\w.])')
_SPACED_CELL = re.compile(r'[.#S](?=[.#S]*(?![^\s;|"]))|[^\s;|"]+')
_DELIMITED_CELL = re.compile(r'[^\s;|",]+')
_EMPTY_CELL = re.compile(r"([,;\t]) *\1")
_CELL_SYNTAX = "A cell is '.', '#', 'S', a reward such as +1, or a cliff such as -100>S."

type Scope = Mapping[str, Fraction]


class GridText:
    """The rows of a grid, whose rewards may be expressions.

    Parameters
    ----------
    text : str
        A text that matches GRID_KEYWORD, with its parameter definitions blanked.
    """

    builtin_parameters = frozendict({"slip": Fraction(0), "step_reward": Fraction(0)})

    def __init__(self, text: str, parameters: ParameterTable, limits: Limits) -> None:
        self.notes: list[str] = []
        self._parameters = parameters
        self._pattern = _DELIMITED_CELL if _SEPARATING_COMMA.search(text) else _SPACED_CELL
        self._lines: dict[int, str] = {}
        self.rows: list[list[str]] = []
        self.state_count = 0
        keyword = GRID_KEYWORD.match(text)
        header_line_count = text.count("\n", 0, keyword.end() if keyword else 0) + 1
        for number, line in enumerate(text.split("\n")[header_line_count:], header_line_count + 1):
            if not line.startswith("```") and (row := self._pattern.findall(line)):
                if _EMPTY_CELL.search(line.strip(" ,;\t")):
                    raise InputError(f"A cell is empty. {_CELL_SYNTAX}", number)
                self._lines[number] = line
                self._add_row(row, number, limits)
        if not self.rows:
            raise InputError(f"The grid has no rows. {_CELL_SYNTAX}", header_line_count)
        cells = np.array(self.rows, object)
        self._is_wall = cells == WALL
        is_start = cells == START
        self._rewards = {
            (row, column): self._parse_reward((row, column))
            for row, column in np.argwhere(~self._is_wall & ~is_start & (cells != FREE)).tolist()
        }
        starts = np.argwhere(is_start if is_start.any() else cells == FREE)[:2].tolist()
        if not starts:
            raise InputError("The grid has no start. Mark one cell with 'S'.")
        self.start: Cell = starts[0][0], starts[0][1]
        if not is_start.any():
            self.notes.append("No cell is marked 'S', so the start is ({},{}).".format(*self.start))
        elif starts[1:]:
            message = "is a second start; a grid has one 'S'."
            raise self._create_error(message, (starts[1][0], starts[1][1]))

    def _add_row(self, row: list[str], line_number: int, limits: Limits) -> None:
        self.rows.append(row)
        self.state_count += len(row) - row.count(WALL)
        check_limit(self.state_count, limits.sparse_states, "states", line_number)
        check_limit(len(self.rows) * len(row), limits.transitions, "cells", line_number)
        if len(row) != len(self.rows[0]):
            hint = " A grid has no comments, since '#' is a wall." if WALL in row[:1] else ""
            raise InputError(
                f"Row {len(self.rows) - 1} of the grid, {quote_text(' '.join(row[:40]))}, has "
                f"{len(row)} cells, but row 0 has {len(self.rows[0])}.{hint}",
                line_number,
            )

    def _create_error(self, predicate: str, cell: Cell) -> InputError:
        row, column = cell
        line_number, line = list(self._lines.items())[row]
        match = list(self._pattern.finditer(line))[column]
        message = f"Cell ({row},{column}), {quote_text(match[0])}, {predicate}"
        return InputError(message, line_number, match.start() + 1)

    def _parse_reward(self, cell: Cell) -> Expression:
        text = clean_cell(self.rows[cell[0]][cell[1]].removesuffix(RESET_SUFFIX))
        try:
            if text == "0" and "0" not in self.rows[cell[0]][cell[1]]:
                raise InputError("It has no digit.")
            if message := describe_bracketed_number(text):
                raise InputError(message)
            tree = (
                to_expression(parse_number(text))
                if is_number(text)
                else self._parameters.parse(text)
            )
        except InputError as error:
            raise self._create_error(
                f"is not valid. {error.message} {_CELL_SYNTAX}", cell
            ) from None
        return tree

    @property
    def first_line_number(self) -> int:
        return next(iter(self._lines))

    def list_names(self) -> list[str]:
        names = (name for tree in self._rewards.values() for name in sorted(collect_names(tree)))
        return [*self.builtin_parameters, *names]

    def build_grid(self, scope: Scope) -> Grid:
        terminals, resets = dict[Cell, Fraction](), dict[Cell, Fraction]()
        for (row, column), tree in self._rewards.items():
            if not isinstance(reward := evaluate_expression(tree, scope), Fraction):
                message = f"has the parameter {reward.parameters[0]}, which has no value."
                raise self._create_error(f"{message} {_CELL_SYNTAX}", (row, column))
            is_reset = self.rows[row][column].endswith(RESET_SUFFIX)
            (resets if is_reset else terminals)[row, column] = reward
        return Grid(self._is_wall, self.start, terminals, resets)

    def build_mdp(self, scope: Scope, field: NumberField) -> MDP:
        return self.build_grid(scope).build_mdp(
            scope["slip"], scope["step_reward"], scope["γ"], field
        )

    def replace_cell(self, text: str, cell: Cell, content: str) -> str:
        """Return `text`, from which this grid was read, with one cell changed and aligned columns.

        Raises
        ------
        InputError
            If `content` is not one cell, or would replace the start.
        """
        content = "".join(content.split()) or FREE
        if cell == self.start and content != START:
            raise InputError("The start cannot be replaced. Move it to another cell first.")
        if len(_DELIMITED_CELL.findall(content := content.replace(",", "."))) != 1:
            raise InputError(f"{quote_text(content)} is not one cell. {_CELL_SYNTAX}")
        rows = [list(row) for row in self.rows]
        if content == START:
            rows[self.start[0]][self.start[1]] = FREE
        rows[cell[0]][cell[1]] = content
        widths = [max(2, *map(len, column)) for column in zip(*rows, strict=True)]
        lines = text.split("\n")
        for line_number, row in zip(self._lines, rows, strict=True):
            lines[line_number - 1] = " ".join(map(str.ljust, row, widths, strict=True)).rstrip()
        return "\n".join(lines)


def describe_bracketed_number(text: str) -> str | None:
    """Return an error message for a reward such as `(4)`, which in a spreadsheet is negative."""
    if (
        text[:1] + text[-1:] == "()"
        and is_number(number := text[1:-1])
        and parse_number(number) > 0
    ):
        return f"{quote_text(text)} may be negative, as in accounts. Write -{number} or {number}."
    return None

"""A table of any size. Only the visible cells are requested."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Self, override

from rich.cells import cell_len
from textual import events
from textual.geometry import Region, clamp
from textual.message import Message

from engine.document.blocks import Answer, Inline, Table, Value
from engine.document.text import format_inline
from engine.document.typesetting import is_number
from engine.numbers import NumberFormat
from engine.symbolic.expression import Formula
from tui.bindings import bind_pair
from tui.drawing.canvas import Canvas, truncate_text
from tui.state.view_state import Cursor
from tui.terminal import SCREEN_FORMAT, format_text
from tui.widgets.text import TextWidget

# The index of the header row, and of the column of row names.
HEADER = -1
# A stride that reaches the end of any table or sequence of steps.
TO_END = 10**18
MAX_CELL_WIDTH = 36
MAX_NAME_WIDTH = 24
MAX_COPIED_ROWS = 200
# In a table this wide, the search for the cursor's page starts at a multiple of this.
COLUMN_PAGE_SIZE = 32
_MAX_SQUEEZED_COLUMNS, _MIN_SQUEEZED_WIDTH = 8, 11


def _get_default_roles(row: int, column: int) -> str:
    return "muted" if row == HEADER else ""


def _extract_value(cell: Inline) -> Value:
    """Return a number as it is, and anything else as text."""
    value = cell.value if isinstance(cell, Answer) else cell
    return value if is_number(value) else format_inline(value, NumberFormat(digits=12))


@dataclass(frozen=True)
class VirtualTable:
    """Cells on demand. `row_split` and `column_split` put a rule before that row or column."""

    row_count: int
    column_count: int
    get_cell: Callable[[int, int], Inline]
    get_roles: Callable[[int, int], str] = _get_default_roles
    row_split: int = 0
    column_split: int = 0
    has_header: bool = True

    @classmethod
    def from_table(
        cls,
        table: Table,
        get_roles: Callable[[int, int], str] = _get_default_roles,
        *,
        has_header: bool = True,
    ) -> Self:
        def get_cell(row: int, column: int) -> Inline:
            return (table.header if row == HEADER else table.rows[row])[column + 1]

        shape = len(table.rows), len(table.header) - 1
        return cls(*shape, get_cell, get_roles, table.row_split, table.column_split, has_header)

    @property
    def height(self) -> int:
        return self.row_count + self.has_header + (0 < self.row_split < self.row_count)

    def clamp_cursor(self, cursor: Cursor) -> Cursor:
        row, column = cursor
        return max(0, min(row, self.row_count - 1)), max(0, min(column, self.column_count - 1))

    def list_leading_values(self) -> list[list[Value]]:
        """Return the header, the names and the values of up to MAX_COPIED_ROWS rows and columns."""
        columns = range(HEADER, min(self.column_count, MAX_COPIED_ROWS))
        rows = range(HEADER, min(self.row_count, MAX_COPIED_ROWS))
        return [[_extract_value(self.get_cell(row, column)) for column in columns] for row in rows]


@dataclass
class _Column:
    index: int
    texts: list[str]
    width: int


def _squeeze_formulas(
    table: VirtualTable, rows: list[int], columns: list[_Column], cursor_column: int, excess: int
) -> bool:
    """Narrow the widest unselected column by `excess`, if that cuts nothing but formulas."""
    others = [column for column in columns if column.index != cursor_column]
    widest = max(others, key=lambda column: column.width, default=None)
    if widest is None or widest.width - excess < _MIN_SQUEEZED_WIDTH:
        return False
    texts = [truncate_text(text, widest.width - excess - 2) for text in widest.texts]
    cut_rows = (row for row, a, b in zip(rows, texts, widest.texts, strict=True) if a != b)
    if not all(isinstance(table.get_cell(row, widest.index), Formula) for row in cut_rows):
        return False
    widest.texts, widest.width = texts, widest.width - excess
    return True


class MatrixView(TextWidget, can_focus=True):
    """Shows a VirtualTable, and a cursor that the arrow keys and the mouse move."""

    BINDINGS = [
        *bind_pair("left right", "move_column", "Previous or next cell", "←→↑↓ cell"),
        *bind_pair("up down", "move_row", "Previous or next row"),
        *bind_pair("pageup pagedown", "move_row", "Previous or next page", stride=15),
        *bind_pair("home end", "move_column", "First or last cell", stride=TO_END),
    ]

    @dataclass
    class CursorMoved(Message):
        """The user moved the cursor."""

        matrix: MatrixView
        cursor: Cursor

        @property
        @override
        def control(self) -> MatrixView:
            return self.matrix

    table: VirtualTable | None = None
    cursor: Cursor | None = None
    _number_format = SCREEN_FORMAT
    _first_row = 0
    _cell_regions: tuple[tuple[Region, Cursor], ...] = ()

    def show(
        self,
        table: VirtualTable | None,
        cursor: Cursor | None = None,
        number_format: NumberFormat = SCREEN_FORMAT,
    ) -> None:
        """Show `table`. `cursor` is clamped to it, and None shows no cursor."""
        self.table, self._number_format = table, number_format
        self.cursor = table.clamp_cursor(cursor) if table and cursor else None
        self.repaint()

    def measure_width(self, rows: list[int]) -> int:
        """Return the width that the names and all columns of these rows need."""
        if not (table := self.table):
            return 0
        columns = range(HEADER, table.column_count)
        return sum(self._format_column(table, rows, column).width for column in columns)

    def action_move_row(self, distance: int) -> None:
        row, column = self.cursor or (0, 0)
        self._move_cursor((row + distance, column))

    def action_move_column(self, distance: int) -> None:
        """Move along the row, and past its end into the next row."""
        if (table := self.table) and table.row_count and table.column_count:
            row, column = self.cursor or (0, 0)
            last_cell = table.row_count * table.column_count - 1
            cell = clamp(row * table.column_count + column + distance, 0, last_cell)
            self._move_cursor(divmod(cell, table.column_count))

    def _move_cursor(self, cursor: Cursor) -> None:
        if self.table:
            self.post_message(self.CursorMoved(self, self.table.clamp_cursor(cursor)))

    def on_click(self, event: events.Click) -> None:
        if offset := event.get_content_offset(self):
            for region, cursor in self._cell_regions:
                if region.contains_point(offset):
                    self._move_cursor(cursor)

    def on_mouse_scroll_up(self) -> None:
        self.action_move_row(-1)

    def on_mouse_scroll_down(self) -> None:
        self.action_move_row(1)

    @override
    def paint(self, canvas: Canvas) -> None:
        self._cell_regions = ()
        width, height = canvas.size
        if not (table := self.table) or width < 4:
            return
        cursor_row, cursor_column = self.cursor or (0, 0)
        visible_rows = self._scroll_to_row(table, cursor_row, height)
        rows = [HEADER, *visible_rows] if table.has_header else list(visible_rows)
        if not rows:
            return
        has_rule = table.row_split in visible_rows[1:]
        # A pane with room to spare puts a blank line between rows.
        pitch = 2 if 2 * table.height <= height - 2 and height > 18 else 1
        ys = [pitch * (y + (has_rule and row >= table.row_split)) for y, row in enumerate(rows)]
        # A name is truncated before a number is, since a truncated number is another number.
        needed_width = self._format_column(table, rows, cursor_column).width + 2
        names = self._format_column(table, rows, HEADER).texts
        names = [truncate_text(name, max(4, width - needed_width)) for name in names]
        name_width = max(map(cell_len, names))
        for row, y, name in zip(rows, ys, names, strict=True):
            highlight = "highlight" if self.cursor and row == cursor_row else ""
            self.write_text(canvas, 0, y, name, f"{table.get_roles(row, HEADER)} {highlight}")
        columns = self._select_columns(table, rows, cursor_column, width - name_width - 2)
        spare_width = width - name_width - 2 - sum(column.width for column in columns)
        gap = clamp(spare_width // max(1, len(columns)), 0, 2 * pitch)
        x, rule_x = name_width + 1, None
        for column in columns:
            if column.index == table.column_split > 0:
                rule_x = x + gap // 2
                x += 1
            x += column.width + gap
            self._paint_column(canvas, table, column, list(zip(rows, ys, strict=True)), x)
        if rule_x is not None:
            for y in range(ys[-1] + 1):
                self.write_text(canvas, rule_x, y, "│", "grid")
        if has_rule:
            rule = "─" * x if rule_x is None else f"{'─' * rule_x}┼{'─' * (x - rule_x - 1)}"
            self.write_text(canvas, 0, pitch * rows.index(table.row_split), rule, "grid")
        right = min(x, width - 1)
        for is_hidden, position, arrow in (
            (columns and columns[0].index > 0, (name_width, 0), "◂"),
            (columns and columns[-1].index < table.column_count - 1, (right, 0), "▸"),
            (visible_rows.start > 0, (right, int(table.has_header)), "▲"),
            (visible_rows.stop < table.row_count, (right, ys[-1]), "▼"),
        ):
            if is_hidden:
                self.write_text(canvas, *position, arrow, "primary")

    def _paint_column(
        self,
        canvas: Canvas,
        table: VirtualTable,
        column: _Column,
        row_positions: list[tuple[int, int]],
        right: int,
    ) -> None:
        for (row, y), text in zip(row_positions, column.texts, strict=True):
            roles, x = table.get_roles(row, column.index), right - 1 - cell_len(text)
            if self.cursor == (row, column.index):
                roles += " cursor" if self.has_focus or not self.can_focus else " bold"
                x, text = x - 1, f"[{text}]"
            elif row == HEADER and self.cursor and column.index == self.cursor[1]:
                roles += " highlight"
            elif row != HEADER and text == "0":
                roles = "grid"
            self.write_text(canvas, x, y, text, roles)
            if row != HEADER:
                region = Region(right - column.width, y, column.width, 1)
                self._cell_regions += ((region, (row, column.index)),)

    def _scroll_to_row(self, table: VirtualTable, row: int, height: int) -> range:
        count = clamp(height - (table.height - table.row_count), 0, table.row_count)
        self._first_row = clamp(self._first_row, row - max(0, count - 1), row)
        self._first_row = min(self._first_row, table.row_count - count)
        return range(self._first_row, self._first_row + count)

    def _format_column(self, table: VirtualTable, rows: list[int], column: int) -> _Column:
        if column >= table.column_count:
            return _Column(column, [], 0)
        texts = [
            truncate_text(
                format_text(self, table.get_cell(row, column), self._number_format),
                MAX_NAME_WIDTH if HEADER in (row, column) else MAX_CELL_WIDTH,
            )
            for row in rows
        ]
        return _Column(column, texts, max(3, *map(cell_len, texts)) + 2)

    def _select_columns(
        self, table: VirtualTable, rows: list[int], cursor_column: int, available_width: int
    ) -> list[_Column]:
        """Return the page of columns that contains `cursor_column`."""
        page: list[_Column] = []
        used_width = int(table.column_split > 0)
        format_column = cache(partial(self._format_column, table, rows))
        if table.column_count <= _MAX_SQUEEZED_COLUMNS and rows[-1] != HEADER:
            columns = [*map(format_column, range(table.column_count))]
            excess = used_width + sum(column.width for column in columns) - available_width
            if excess <= 0 or _squeeze_formulas(table, rows, columns, cursor_column, excess):
                return columns
        for index in range(cursor_column - cursor_column % COLUMN_PAGE_SIZE, table.column_count):
            column = format_column(index)
            if page and used_width + column.width > available_width:
                if index > cursor_column:
                    break
                page, used_width = [], 1
            page.append(column)
            used_width += column.width
        return page

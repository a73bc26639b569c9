"""Chess boards and grid worlds as a few kinds of shape, and those shapes as SVG."""

from collections.abc import Iterator
from itertools import product
from math import dist, hypot
from typing import NamedTuple
from xml.sax.saxutils import escape

lazy import chess.svg

from engine.document.figure_style import (
    ACCENT_COLOR,
    CLASS_COLORS,
    FONT_FAMILY,
    LINE_COLOR,
)
from engine.document.figures import ChessBoard, GridWorld
from engine.document.text import format_inline
from engine.numbers import Number, NumberFormat

# Coordinates count cells from the top left corner of the board.
type Point = tuple[float, float]
type Shape = Square | Label | Arrow | Piece

COORDINATE_MARGIN = 0.45
# More arrows than this would cross each other, so each is drawn inside its own square.
_MAX_FULL_ARROWS = 12
_DIRECTIONS = {"up": (0, -1), "right": (1, 0), "down": (0, 1), "left": (-1, 0)}
_VALUE_FORMAT = NumberFormat(fractions=False, digits=3)
_SQUARE_COLORS = ("#C9D6E3", "#F4F1EA")


class Square(NamedTuple):
    """A filled cell."""

    corner: Point
    color: str


class Label(NamedTuple):
    """Text around a point."""

    center: Point
    text: str


class Arrow(NamedTuple):
    """A straight arrow."""

    tail: Point
    head: Point


class Piece(NamedTuple):
    """A chess piece, by its FEN letter."""

    corner: Point
    symbol: str


class Drawing(NamedTuple):
    """Shapes from back to front, on a board of square cells whose side is `cell_size` points."""

    column_count: int
    row_count: int
    cell_size: float
    shapes: list[Shape]


def build_drawing(board: ChessBoard | GridWorld) -> Drawing:
    """Turn a board into shapes."""
    if isinstance(board, ChessBoard):
        return Drawing(8, 8, 28, list(_iterate_chess_shapes(board)))
    return Drawing(board.column_count, board.row_count, 38, list(_iterate_grid_shapes(board)))


def _label_value(x: float, y: float, value: Number) -> Label:
    return Label((x, y), format_inline(value, _VALUE_FORMAT))


def _iterate_chess_shapes(board: ChessBoard) -> Iterator[Shape]:
    def locate(square: int, offset: float = 0) -> Point:
        return square % 8 + offset, 7 - square // 8 + offset

    for square in range(64):
        color = _SQUARE_COLORS[(square + square // 8) % 2]
        yield Square(locate(square), LINE_COLOR if square in board.obstacles else color)
    for index in range(8):
        yield Label((index + 0.5, 8 + COORDINATE_MARGIN / 2), "abcdefgh"[index])
        yield Label((-COORDINATE_MARGIN / 2, 7.5 - index), str(index + 1))
    yield from (Piece(locate(square), symbol) for square, symbol in board.pieces.items())
    for source, target in board.arrows:
        tail, head = locate(source, 0.5), locate(target, 0.5)
        if len(board.arrows) > _MAX_FULL_ARROWS:
            yield _center_arrow(tail, head)
        else:
            is_occupied = any(
                end in board.pieces or end in board.values for end in (source, target)
            )
            yield _inset_arrow(tail, head, 0.4 if is_occupied else 0.15)
    for square, value in board.values.items():
        if square not in board.pieces:
            yield _label_value(*locate(square, 0.5), value)


def _center_arrow(center: Point, target: Point) -> Arrow:
    """Return an arrow that stays inside the cell around `center`, and points at `target`."""
    x, y = center
    scale = 0.36 / (dist(center, target) or 1)
    dx, dy = scale * (target[0] - x), scale * (target[1] - y)
    return Arrow((x - dx, y - dy), (x + dx, y + dy))


def _inset_arrow(tail: Point, head: Point, inset: float) -> Arrow:
    dx, dy = head[0] - tail[0], head[1] - tail[1]
    step = inset / (hypot(dx, dy) or 1)
    return Arrow(
        (tail[0] + step * dx, tail[1] + step * dy), (head[0] - step * dx, head[1] - step * dy)
    )


def _select_terminal_color(reward: Number) -> str:
    return CLASS_COLORS[2] if reward > 0 else CLASS_COLORS[3] if reward < 0 else "#DDDDDD"


def _iterate_grid_shapes(grid: GridWorld) -> Iterator[Shape]:
    walls = set(grid.walls)
    for cell in product(range(grid.row_count), range(grid.column_count)):
        row, column = cell
        if cell in walls:
            yield Square((column, row), LINE_COLOR)
        elif cell in grid.terminals:
            yield Square((column, row), _select_terminal_color(grid.terminals[cell]))
            yield _label_value(column + 0.5, row + 0.5, grid.terminals[cell])
        else:
            yield Square((column, row), CLASS_COLORS[0] if cell == grid.start else "#FFFFFF")
            x, y = column + 0.5, row + (0.38 if grid.values else 0.5)
            directions = [_DIRECTIONS[name] for name in grid.policy.get(cell, ())]
            tail_length = 0.2 if len(directions) == 1 else 0
            for dx, dy in directions:
                tail = (x - tail_length * dx, y - tail_length * dy)
                yield Arrow(tail, (x + 0.25 * dx, y + 0.25 * dy))
            if cell in grid.values:
                yield _label_value(x, row + (0.8 if grid.policy else 0.5), grid.values[cell])
    for column in range(grid.column_count):
        yield Label((column + 0.5, grid.row_count + COORDINATE_MARGIN / 2), str(column))
    for row in range(grid.row_count):
        yield Label((-COORDINATE_MARGIN / 2, row + 0.5), str(row))


def draw_board(board: ChessBoard | GridWorld) -> str:
    """Draw the board as SVG, with python-chess's pieces."""
    drawing = build_drawing(board)
    size = drawing.cell_size
    width = size * (drawing.column_count + COORDINATE_MARGIN) + 2
    height = size * (drawing.row_count + COORDINATE_MARGIN) + 1
    elements = "\n".join(_draw_shape(shape, size) for shape in drawing.shapes)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:g}pt" height="{height:g}pt" '
        f'viewBox="{-size * COORDINATE_MARGIN:g} -1 {width:g} {height:g}" font-size="9" '
        f'font-family="{FONT_FAMILY}" text-anchor="middle">\n{elements}\n</svg>\n'
    )


def _draw_shape(shape: Shape, size: float) -> str:
    x, y = (size * coordinate for coordinate in shape[0])
    match shape:
        case Square(color=color):
            return (
                f'<rect x="{x:g}" y="{y:g}" width="{size}" height="{size}" fill="{color}" '
                'stroke="#999999" stroke-width="0.4"/>'
            )
        case Label(text=text):
            return f'<text x="{x:g}" y="{y + 3:g}">{escape(text)}</text>'
        case Piece(symbol=symbol):
            transform = f"translate({x:g} {y:g}) scale({size / chess.svg.SQUARE_SIZE:g})"
            return f'<g transform="{transform}">{chess.svg.PIECES[symbol]}</g>'
        case Arrow(head=head):
            dx, dy = size * head[0] - x, size * head[1] - y
            length = hypot(dx, dy) or 1
            cos, sin = dx / length, dy / length
            return (
                f'<path transform="matrix({cos:g} {sin:g} {-sin:g} {cos:g} {x:g} {y:g})" '
                f'd="M0,-0.5H{length - 5:g}v-2l5,2.5l-5,2.5v-2H0z" fill="{ACCENT_COLOR}"/>'
            )

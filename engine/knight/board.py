"""Squares and knight moves, from python-chess. Here a square is 8·row + column, with a8 as 0."""

from collections.abc import Collection
from functools import cache

import chess
import numpy as np

from engine.arrays import Indices
from engine.errors import InputError, quote_text

# The marker tries these (row, column) steps in order, and the first maximum wins.
MOVE_ORDER = ((2, 1), (2, -1), (-2, 1), (-2, -1), (1, 2), (1, -2), (-1, 2), (-1, -2))


def to_chess_square(square: int) -> chess.Square:
    return chess.square(square % 8, 7 - square // 8)


def get_square_name(square: int) -> str:
    return chess.square_name(to_chess_square(int(square)))


def parse_square(name: str) -> int:
    try:
        return int(chess.square_mirror(chess.parse_square(name.strip().lower())))
    except ValueError:
        raise InputError(f"{quote_text(name)} is not a square from a1 to h8.") from None


def build_board(knight: int | None, pawn: int | None) -> chess.Board:
    """Return the position. Where the two pieces share a square, it holds the knight."""
    board = chess.Board(None)
    if pawn is not None:
        board.set_piece_at(to_chess_square(pawn), chess.Piece(chess.PAWN, chess.BLACK))
    if knight is not None:
        board.set_piece_at(to_chess_square(knight), chess.Piece(chess.KNIGHT, chess.WHITE))
    return board


def compute_knight_moves(obstacles: Collection[int]) -> Indices:
    """Return the destination of each [move, square], or −1 where the move is not legal."""
    moves = _compute_open_moves()
    is_blocked = np.isin(np.arange(64), list(obstacles))
    return np.where(is_blocked | is_blocked[moves], -1, moves)


@cache
def _compute_open_moves() -> Indices:
    moves = np.full((len(MOVE_ORDER), 64), -1)
    for square in range(64):
        for attacked in build_board(square, None).attacks(to_chess_square(square)):
            destination = chess.square_mirror(attacked)
            step = destination // 8 - square // 8, destination % 8 - square % 8
            moves[MOVE_ORDER.index(step), square] = destination
    return moves

"""Chess games as words, checked move by move by python-chess."""

import io
import re

import chess
import chess.pgn

from engine.errors import InputError, quote_text
from engine.limits import Limits, check_limit

_FIGURINES = str.maketrans("♔♕♖♗♘♚♛♜♝♞–×", "KQRBNKQRBN-x", "♙♟")
_TAG = r"^[ \t]*\[\w+\s.*"
_COMMENT = re.compile(rf"({_TAG})|^[%#].*|\{{[^}}]*\}}|;.*|e\.p\.", re.MULTILINE)
_RESTART = r"(?<=[^\s(\]])(?=\s+1\.\s*[^\s.…])"
# A game is its tags and then its moves, up to a result, the next tags or a new first move.
_GAME = re.compile(
    rf"((?:\s*?{_TAG})*)((?s:.)*?)(?:1-0|0-1|1/2-1/2|½-½|\*|(?={_TAG})|{_RESTART}|\Z)",
    re.MULTILINE,
)
_ANNOTATION = re.compile(
    r"\b\d+\s*[.…]+|(?<![^\s(])\d+(?!\S)|\$\d+|[-+=/]*[+#!?.…()±∓∞][-+=/]*|(?<!\S)=+"
)
_MOVE = re.compile(
    r"[NBKRQ]?[a-h]?[1-8]?[-x]?[a-h][1-8](=?[NBRQnbrq])?|[O0]-[O0](-[O0])?|--|Z0|@@@@"
)


class _MainLineVisitor(chess.pgn.BaseVisitor[list[str]]):
    """Collects a symbol for each move of the main line."""

    def __init__(self, whole_moves: bool) -> None:
        self._whole_moves, self._symbols = whole_moves, list[str]()
        self.last_move = ""

    def begin_variation(self) -> chess.pgn.SkipType:
        return chess.pgn.SKIP

    def begin_parse_san(self, board: chess.Board, san: str) -> None:
        self.last_move = f"{board.fullmove_number}{'.' if board.turn else '...'} {san}"

    def visit_move(self, board: chess.Board, move: chess.Move) -> None:
        if not move:
            raise ValueError("null move in the main line")
        piece = chess.piece_symbol(board.piece_type_at(move.from_square) or chess.PAWN)
        self._symbols.append(board.san(move) if self._whole_moves else piece.upper())

    def result(self) -> list[str]:
        return self._symbols


def read_games(text: str, whole_moves: bool, limits: Limits) -> list[list[str]]:
    """Return the main line of each game that has moves: the pieces moved, or the moves in SAN."""
    text = text.translate(_FIGURINES)
    text = _COMMENT.sub(lambda match: match[1] or " " + "\n" * match[0].count("\n"), text)
    games, line_number, symbol_count = list[list[str]](), 1, 0
    for game in _GAME.finditer(text):
        tags, moves = game.groups()
        if moves.strip():
            games.append(_read_game(tags, moves, whole_moves, len(games) + 1, line_number))
            symbol_count += len(games[-1])
            check_limit(symbol_count, limits.symbols, "symbols", line_number)
        line_number += game[0].count("\n")
    return games


def _read_game(
    tags: str, moves: str, whole_moves: bool, game_number: int, line_number: int
) -> list[str]:
    def create_error(message: str, offset: int) -> InputError:
        line = line_number + (tags + moves[:offset]).count("\n")
        return InputError(f"Game {game_number}: {message}", line)

    # python-chess skips what it cannot read, and would take the French Cf3 for the pawn's f3.
    for word in _ANNOTATION.sub(" ", moves).split():
        if not _MOVE.fullmatch(word):
            message = f"{quote_text(word)} is not a move. Pieces are K, Q, R, B and N."
            raise create_error(message, moves.find(word))
    visitor = _MainLineVisitor(whole_moves)
    header = "\n".join(filter(None, map(str.strip, tags.split("\n"))))
    try:
        stream = io.StringIO(f"{header}\n\n{' '.join(moves.split())}\n")
        return chess.pgn.read_game(stream, Visitor=lambda: visitor) or []
    except ValueError as error:
        if not visitor.last_move:
            raise create_error(f"its tags give no position to play from ({error}).", 0) from None
        number, move = visitor.last_move.split()
        match = re.search(
            rf"\b{number.rstrip('.')}\s*\.[^.]*?(\.\.[^.]*?)?{re.escape(move)}", moves
        )
        message = f"{visitor.last_move} is not a legal move."
        raise create_error(message, match.end() if match else 0) from None

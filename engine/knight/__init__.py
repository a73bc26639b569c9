"""The knight-and-pawn game: a knight pursues a pawn on a board with obstacles."""

from engine.knight.game import Game

__all__ = ["Game"]

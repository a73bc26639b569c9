"""Where a value table loses points, and its likely faults."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats
from engine.document.blocks import Paragraph
from engine.document.phrases import pluralize
from engine.knight.game import SQUARES, Game


class Loss(NamedTuple):
    """A start, the table's move and the best one, and the expected scores of both."""

    knight: int
    pawn: int
    move: int
    best_move: int
    score: float
    best_score: float


def find_worst_starts(game: Game, table: Floats, max_count: int) -> list[Loss]:
    """Starts whose own first move is wrong come first: the others only lead to such a start."""
    scores, destinations = game.compute_scores(table), game.choose_destinations(table)
    afterstate_scores = game.compute_afterstate_scores()
    deficits = np.where(game.is_start, game.best_scores - scores, 0).round(9)
    is_wrong = game.is_start & (game.best_scores - afterstate_scores[destinations, SQUARES] > 1e-9)
    losses = []
    for start in np.lexsort((-deficits.ravel(), ~is_wrong.ravel()))[:max_count].tolist():
        knight, pawn = position = divmod(start, 64)
        if deficits[position] > 0:
            best_move = max(game.list_moves(knight), key=afterstate_scores[:, pawn].__getitem__)
            expected = scores[position], game.best_scores[position]
            losses.append(Loss(knight, pawn, int(destinations[position]), best_move, *expected))
    return losses


def diagnose_value_table(game: Game, table: Floats) -> Iterator[Paragraph]:
    """Yield a sentence for each common mistake that explains a low score."""
    score, optimum = float(game.score(table)), float(game.compute_optimum())
    if optimum - score < 0.01:
        return
    options = table[game.moves]
    can_catch = (game.moves[:, :, None] == SQUARES).any(axis=0) & game.is_start
    is_declined = can_catch & (options.max(axis=0) > table.diagonal())
    if 2 * is_declined.sum() > can_catch.sum():
        corrected = table.copy()
        np.fill_diagonal(corrected, np.inf)
        fault = "valued too low" if table.diagonal()[game.is_free].any() else "left at zero"
        yield Paragraph(
            t"Caught states (knight on pawn) are {fault}, so the marker refuses the catch. With "
            t"the highest value there, this table scores {game.score(corrected)}."
        )
    tied_scores = np.where(
        options == options.max(axis=0), game.compute_afterstate_scores()[game.moves], np.nan
    )
    spreads = np.nanmax(tied_scores, axis=0) - np.nanmin(tied_scores, axis=0)
    if 20 * (harmful_count := int((spreads[game.is_start] > 0.5).sum())) > game.is_start.sum():
        distinct = pluralize(len(np.unique(table[game.is_playable])), "distinct value")
        yield Paragraph(
            t"Values are rounded or flattened into ties: the table has {distinct}, and in "
            t"{pluralize(harmful_count, 'start')} good and bad moves tie. Keep full precision, and "
            t"a step reward below 0 or γ below 1."
        )
    convincing_score = max((score + optimum) / 2, 90)
    if (transposed := game.score(table.T)) > convincing_score:
        yield Paragraph(t"Knight and pawn seem swapped: transposed, it scores {transposed}.")
    if (negated := game.score(-table)) > convincing_score:
        yield Paragraph(t"It seems to hold costs: negated, it scores {negated}.")

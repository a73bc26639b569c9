"""What the board shows of a position. Squares are 8·row + column."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import numpy as np

from engine.analysis.decision.frames import Moment, get_snapshot
from engine.analysis.knight.base import BaseKnightAnalysis, Position
from engine.analysis.knight.inputs import BASELINES
from engine.arrays import Array
from engine.document.blocks import Inline, Table
from engine.document.figures import Chart, Series
from engine.document.phrases import pluralize, tabulate_matrix
from engine.knight import Game
from engine.knight.board import get_square_name


class PositionFrame(NamedTuple):
    """The value of each legal destination, the one that is played, and each free square's value."""

    destinations: dict[int, float]
    chosen: int | None
    square_values: dict[int, float]


def _select_free_squares(analysis: BaseKnightAnalysis, values: Array) -> dict[int, float]:
    return {square: float(values[square]) for square in range(64) if analysis.game.is_free[square]}


def describe_position(analysis: BaseKnightAnalysis, knight: int, pawn: int) -> PositionFrame:
    """The values are the expected moves to the catch, by the table in play. The best is first."""
    moves = sorted(analysis.game.list_moves(knight), key=lambda move: -analysis.table[move, pawn])
    return PositionFrame(
        {move: analysis.compute_mean_moves_after(move, pawn) for move in moves},
        int(analysis.destinations[knight, pawn]),
        _select_free_squares(analysis, analysis.mean_moves[:, pawn]),
    )


def describe_position_at(
    analysis: BaseKnightAnalysis, moment: Moment, knight: int, pawn: int
) -> PositionFrame:
    """The values are a solver's or a learner's Q and V. No move is chosen while all of them tie."""
    snapshot, state = get_snapshot(analysis, moment), 64 * knight + pawn
    moves, options = analysis.game.moves[:, knight].tolist(), snapshot.list_actions(state)
    best_actions = snapshot.get_best_actions(state)
    is_decided = 0 < len(best_actions) < max(2, len(options))
    return PositionFrame(
        {moves[option.action]: float(option.value) for option in options},
        moves[best_actions[0]] if is_decided else None,
        _select_free_squares(analysis, snapshot.values[pawn::64]),
    )


def tabulate_moves(analysis: BaseKnightAnalysis, knight: int, pawn: int) -> Table:
    rows: list[list[Inline]] = [
        [get_square_name(move), round(mean, 2), analysis.table[move, pawn]]
        for move, mean in describe_position(analysis, knight, pawn).destinations.items()
    ]
    return Table(["to", "moves", "W"], rows)


def tabulate_mean_scores(analysis: BaseKnightAnalysis) -> Table:
    rows: list[list[Inline]] = [["this table", float(analysis.score)]]
    if analysis.cases and analysis.cases_score is not None:
        rows.append([t"on {pluralize(len(analysis.cases), 'case')}", float(analysis.cases_score)])
    rows.append(["best possible", float(analysis.optimum)])
    rows += [[f"{name} baseline", level] for name, level in reversed(BASELINES)]
    return Table(["", "score"], rows)


def build_score_chart(analysis: BaseKnightAnalysis) -> Chart:
    """Count the starts by their expected score, rounded to a point or, if they spread, to ten."""
    scores = analysis.scores[analysis.game.is_start]
    width = 1 if np.ptp(scores) <= 12 else 10
    bins = (scores / width).round().astype(int)
    counts = np.bincount(bins - bins.min()).tolist()
    labels = [str(width * k) for k in range(bins.min(), bins.max() + 1)]
    series = Series("starts", range(len(counts)), counts, "bar")
    return Chart("score", "starts", [series], x_tick_labels=labels)


def tabulate_regrets(
    analysis: BaseKnightAnalysis, start: Position, destinations: Sequence[int], seed: int
) -> Table:
    """Compare each of a user's moves with the best. Its cost is in expected points."""
    knight, rows = start[0], list[list[Inline]]()
    for index, played in enumerate(analysis.replay_moves(*start, destinations, seed)):
        best, cost = analysis.compute_regret(knight, played.pawn, played.knight, index)
        knight = played.knight
        rows.append([index + 1, get_square_name(knight), get_square_name(best), round(cost, 3)])
    return Table(["move", "yours", "best", "cost"], rows)


def tabulate_values(analysis: BaseKnightAnalysis, index: int, pawn: int) -> Table:
    """Return V of each square of the knight, in the solver's iteration `index`."""
    values = get_snapshot(analysis, index).values[pawn::64].reshape(8, 8).tolist()
    return tabulate_matrix("87654321", "abcdefgh", values, corner="V")


def draw_start(game: Game, seed: int) -> Position:
    knight, pawn = Random(seed).sample([square for square in range(64) if game.is_free[square]], 2)
    return knight, pawn


def count_uncatchable_starts(analysis: BaseKnightAnalysis) -> int:
    return len(analysis.uncatchable_starts)


def get_best_score(analysis: BaseKnightAnalysis, knight: int, pawn: int) -> float:
    return float(analysis.game.best_scores[knight, pawn])

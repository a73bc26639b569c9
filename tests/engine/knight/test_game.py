"""The game's solution and its marking."""

import random

import numpy as np
import pytest

from engine.errors import InputError
from engine.knight import Game
from engine.knight.board import parse_square
from engine.knight.diagnosis import find_worst_starts

STEPS = [(2, 1), (2, -1), (-2, 1), (-2, -1), (1, 2), (1, -2), (-1, 2), (-1, -2)]
BLOCKED = {(4, 3), (3, 3), (4, 4), (3, 4), (5, 2), (2, 2), (5, 5), (2, 5)}
FREE = [(row, column) for row in range(8) for column in range(8) if (row, column) not in BLOCKED]


def play_marker(table, cases, seed):
    """Apply the marking rule move by move."""
    draws, total = random.Random(seed), 0
    for knight, pawn in cases:
        for move in range(50):
            legal = [to for r, c in STEPS if (to := (knight[0] + r, knight[1] + c)) in FREE]
            knight = max(legal, key=lambda to, pawn=pawn: table[(*to, *pawn)])
            if knight == pawn:
                total += 100 - move
                break
            if draws.random() < 0.2 and (pawn[0] + 1, pawn[1]) in FREE:
                pawn = pawn[0] + 1, pawn[1]
    return total / len(cases)


@pytest.mark.parametrize(
    ("probability", "best"), [(0.2, 97.674187), (0, 97.802597), (0.5, 97.506223)]
)
def test_solved_table_reaches_the_optimum(probability, best):
    game = Game(probability)
    assert (game.score(game.solve()), game.compute_optimum()) == pytest.approx(
        (best, best), abs=1e-6
    )


@pytest.mark.parametrize("digits", [16, 3, 2])
def test_score_on_cases_matches_a_marker_that_plays(digits):
    table, draws = Game().solve().round(digits), random.Random(1)
    cases = [(draws.choice(FREE), draws.choice(FREE)) for _ in range(100)]
    squares = [(8 * knight[0] + knight[1], 8 * pawn[0] + pawn[1]) for knight, pawn in cases]
    assert float(Game().score_cases(table, squares, 7)) == pytest.approx(
        play_marker(table, cases, 7)
    )


def test_mean_score_matches_a_marker_that_plays():
    table = Game().solve().round(3)
    starts = [(knight, pawn) for knight in FREE for pawn in FREE if knight != pawn]
    assert Game().score(table) == pytest.approx(play_marker(table, starts, 0), abs=0.3)


def test_obstacle_entries_are_ignored():
    table = Game().solve()
    table[3, 3] = table[:, :, 3, 3] = np.nan
    assert Game().score(table.tolist()) == pytest.approx(97.674187)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (np.zeros((8, 8)), "shape"),
        (np.full((64, 64), np.nan), "knight on a8 and the pawn on a8 is NaN"),
    ],
)
def test_invalid_table_is_refused(table, message):
    with pytest.raises(InputError, match=message):
        Game().score(table)


def test_worst_start_names_a_better_move():
    table = Game().solve()
    table[5, 0, 1, 6] = 0
    loss = find_worst_starts(Game(), table.reshape(64, 64), 1)[0]
    assert (loss.pawn, loss.best_move) == (parse_square("g7"), parse_square("a3"))

"""The rules of the game and of its marking. Tables here are [knight's square, pawn's square]."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cache, cached_property, reduce
from operator import iadd
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from engine.arrays import Array, Floats, Indices, Mask
from engine.document.blocks import Blocks, Paragraph
from engine.document.display import Displayable
from engine.document.figures import ChessBoard
from engine.document.phrases import join_values
from engine.errors import InputError
from engine.knight.board import (
    MOVE_ORDER,
    compute_knight_moves,
    get_square_name,
    parse_square,
    to_chess_square,
)
from engine.mdp import MDP, Learner, value_iteration
from engine.mdp.learners import Exploration, Method
from engine.mdp.model import NO_ACTION, Scalar
from engine.mdp.validation import MAX_REWARD, parse_discount
from engine.numbers import NumberInput, parse_number

OBSTACLES = ("d4", "d5", "e4", "e5", "c3", "c6", "f3", "f6")
MAX_MOVES = 50
FULL_SCORE = 100
TABLE_SHAPE = (8, 8, 8, 8)
SQUARES = np.arange(64)


class Round(NamedTuple):
    """The knight has moved to `knight`. `next_pawn` is None if that is a catch."""

    knight: int
    pawn: int
    next_pawn: int | None


class Game(Displayable):
    """A knight pursues a pawn on a board with obstacles.

    In each round the knight moves, and catches the pawn if it lands on it. Otherwise the pawn may
    step down a row. A catch on move i, counted from 0, scores 100 − i; none in 50 moves scores 0.

    Parameters
    ----------
    pawn_probability : number
        The probability that the pawn steps down, unless the edge or an obstacle stops it.
    gamma, catch_reward, step_reward : number
        The discount, and the rewards of a catch and of any other move. They shape the values, but
        not the score.
    obstacles : iterable of str
        Squares such as "d4".

    Raises
    ------
    InputError
        If a parameter is out of range.

    Examples
    --------
    >>> game = Game()
    >>> round(game.score(game.solve()), 6)
    97.674187
    """

    def __init__(
        self,
        pawn_probability: NumberInput | Fraction = 0.2,
        gamma: NumberInput | Fraction = 1,
        catch_reward: NumberInput | Fraction = 1,
        step_reward: NumberInput | Fraction = -0.001,
        obstacles: Iterable[str] = OBSTACLES,
    ) -> None:
        self.pawn_probability = parse_number(pawn_probability)
        if not 0 <= self.pawn_probability <= 1:
            raise InputError(f"The pawn's probability must be from 0 to 1; got {pawn_probability}.")
        self.gamma = float(parse_discount(gamma))
        self.catch_reward = float(parse_number(catch_reward))
        self.step_reward = float(parse_number(step_reward))
        if abs(reward := max(self.catch_reward, self.step_reward, key=abs)) > MAX_REWARD:
            raise InputError(f"A reward must be within ±1e100; got {reward:g}.")
        self.obstacles = frozenset(parse_square(str(name)) for name in obstacles)
        if len(self.obstacles) > 62:
            raise InputError(f"obstacles must leave 2 squares free; got {len(self.obstacles)}.")
        self.is_free: Mask = np.array([square not in self.obstacles for square in range(64)])
        self.is_playable: Mask = np.outer(self.is_free, self.is_free)
        self.is_start: Mask = self.is_playable & ~np.eye(64, dtype=bool)
        below = np.minimum(SQUARES + 8, 63)
        self.pawn_steps: Indices = np.where((SQUARES < 56) & self.is_free[below], below, SQUARES)
        moves = compute_knight_moves(self.obstacles)
        # A knight with no legal move stays where it is, as its first move.
        self.is_immobile: Mask = moves.max(axis=0) < 0
        moves[0, self.is_immobile] = SQUARES[self.is_immobile]
        self._catch_entries = 65 * np.flatnonzero(~self.is_immobile)
        self.is_legal: Mask = moves >= 0
        # So that a maximum over moves may ignore legality, an illegal one repeats the first legal.
        first_moves = moves[self.is_legal.argmax(axis=0), SQUARES]
        self.moves: Indices = np.where(self.is_legal, moves, first_moves)

    def __repr__(self) -> str:
        return (
            f"Game(pawn_probability={float(self.pawn_probability):g}, gamma={self.gamma:g}, "
            f"catch_reward={self.catch_reward:g}, step_reward={self.step_reward:g}, "
            f"obstacles={self.list_obstacle_names()})"
        )

    def to_blocks(self) -> Blocks:
        yield Paragraph(
            t"The pawn steps down with probability {float(self.pawn_probability)}. A catch earns "
            t"{self.catch_reward} and any other move {self.step_reward}, with $γ = {self.gamma}$. "
            t"Obstacles: {join_values(self.list_obstacle_names(), max_count=64)}."
        )
        yield ChessBoard(obstacles=[to_chess_square(square) for square in self.obstacles])

    def list_obstacle_names(self) -> list[str]:
        """Return the names of the obstacle squares, in alphabetical order."""
        return sorted(map(get_square_name, self.obstacles))

    def list_moves(self, square: int) -> list[int]:
        """Return the legal destinations from `square`, in the marker's order."""
        return list(self.moves[self.is_legal[:, square], square].tolist())

    def find_free_squares(self, knight_name: str, pawn_name: str) -> tuple[int, int]:
        """Return these two squares, with the first free square in place of an obstacle."""
        squares = parse_square(knight_name), parse_square(pawn_name)
        spare = (square for square in range(64) if self.is_free[square] and square not in squares)
        knight, pawn = (square if self.is_free[square] else next(spare) for square in squares)
        return knight, pawn

    def is_catch(self, destination: int, pawn: int) -> bool:
        """Return whether moving the knight to `destination` catches the pawn on `pawn`."""
        return destination == pawn and not self.is_immobile[destination]

    def list_pawn_outcomes(self, pawn: int) -> list[tuple[Fraction, int]]:
        """Return the probability and the square of each thing that the pawn may do."""
        if (below := int(self.pawn_steps[pawn])) == pawn:
            return [(Fraction(1), pawn)]
        outcomes = (1 - self.pawn_probability, pawn), (self.pawn_probability, below)
        return [outcome for outcome in outcomes if outcome[0]]

    @cached_property
    def mdp(self) -> MDP:
        """The process of states 64·knight + pawn. One with a piece on an obstacle is terminal."""
        is_pair = (self.is_playable[:, :, None] & self.is_legal.T[:, None]).reshape(64 * 64, -1)
        is_pair[~self.is_playable.ravel(), 0] = True
        pairs = np.flatnonzero(is_pair)
        states, actions = pairs >> 3, pairs & 7
        knights, pawns, is_terminal = states >> 6, states & 63, ~self.is_playable.take(states)
        destinations = self.moves.take(64 * actions + knights)
        is_catch = (destinations == pawns) & ~self.is_immobile.take(knights)
        rewards = np.where(is_terminal, 0, np.where(is_catch, self.catch_reward, self.step_reward))
        outcomes = zip(self._pawn_weights, (pawns, self.pawn_steps.take(pawns)), strict=True)
        weights, next_states = zip(
            *(
                (weight, np.where(is_catch | is_terminal, 64 * 64, 64 * destinations + next_pawns))
                for weight, next_pawns in outcomes
                if weight
            ),
            strict=True,
        )
        knight, pawn = self.find_free_squares("b1", "g7")
        return MDP(
            _list_state_names(),
            [f"({rows},{columns})" for rows, columns in MOVE_ORDER],
            self.gamma,
            np.append(0, np.bincount(states).cumsum()),
            np.where(is_terminal, NO_ACTION, actions),
            np.arange(len(pairs) + 1) * len(weights),
            np.stack(next_states, axis=1).ravel(),
            np.tile(weights, len(pairs)),
            rewards.repeat(len(weights)),
            64 * knight + pawn,
        )

    @cached_property
    def afterstates(self) -> Indices:
        """For each state-action pair, 64·destination + pawn: the entry of W that it leads to."""
        states, actions = self.mdp.pair_states, self.mdp.pair_actions
        return np.where(actions < 0, states, 64 * self.moves[actions, states // 64] + states % 64)

    @cached_property
    def _pairs_by_action(self) -> Indices:
        return np.argsort(self.mdp.pair_actions, kind="stable")

    def _average_pawn_move(
        self, values: Array, catch_value: Scalar, weights: Sequence[Scalar]
    ) -> Array:
        """From values before the knight's move, return those after it and before the pawn's."""
        parts = zip(weights, (values, values.take(self.pawn_steps, axis=1)), strict=True)
        averages: Array = reduce(iadd, (weight * part for weight, part in parts if weight))
        averages.flat[self._catch_entries] = catch_value
        return averages

    @property
    def _pawn_weights(self) -> tuple[float, float]:
        return 1 - float(self.pawn_probability), float(self.pawn_probability)

    def compute_table(self, values: Floats) -> Floats:
        """Return W from V. Moves to a value of −∞ rank last, by what they can still score."""
        averages = self._average_pawn_move(values.reshape(64, 64), 0, self._pawn_weights)
        table = self.step_reward + self.gamma * averages
        np.fill_diagonal(table, np.where(self.is_immobile, table.diagonal(), self.catch_reward))
        if (is_infinite := np.isinf(table)).any():
            ranks, lowest = self.compute_afterstate_scores() / FULL_SCORE, table[~is_infinite].min()
            table[is_infinite] = lowest - (abs(lowest) + 1) * (2 - ranks[is_infinite])
        return np.where(self.is_playable, table, 0.0)

    def solve(self) -> Floats:
        """Return the optimal table W, by value iteration, with shape (8, 8, 8, 8).

        W is the value after the knight's move and before the pawn's, which the marker compares.

        Raises
        ------
        UnboundedError
            If γ = 1 and the step reward is positive.
        """
        return self.compute_table(value_iteration(self.mdp).values).reshape(TABLE_SHAPE)

    def create_learner(
        self,
        method: Method = "td",
        explore: Exploration = "epsilon",
        seed: int = 0,
        **settings: float,
    ) -> Learner:
        """Return a learner that plays from random starts. "td" learns W directly.

        `settings` are `rate`, `epsilon`, `ucb_c` and `initial`, as for `Learner`.

        Examples
        --------
        >>> game = Game()
        >>> learner = game.create_learner("q", seed=3)
        >>> learner.run(30_000)
        >>> round(game.score(game.get_learned_table(learner)), 2)
        93.13
        """
        return Learner(
            self.mdp,
            np.flatnonzero(self.is_start),
            self.afterstates if method == "td" else None,
            method="q" if method == "td" else method,
            explore=explore,
            horizon=MAX_MOVES,
            seed=seed,
            **settings,
        )

    def get_learned_table(self, learner: Learner) -> Floats:
        """Return W, with shape (8, 8, 8, 8). From Q, it is the mean over the moves to a square."""
        values = learner.entry_values
        if learner.entries is not self.afterstates:
            order = self._pairs_by_action
            entries = self.afterstates[order]
            values = np.bincount(entries, values[order]) / np.maximum(np.bincount(entries), 1)
        return values.reshape(TABLE_SHAPE)

    def validate_table(self, table: ArrayLike) -> Floats:
        """Return `table` as 64×64, with zeros on the obstacles, where it may hold anything."""
        try:
            values = np.asarray(table, float)
        except TypeError, ValueError:
            raise InputError("table must be a rectangular array of real numbers.") from None
        check_table_shape(values.shape)
        values = np.where(self.is_playable, values.reshape(64, 64), 0.0)
        if (is_missing := np.isnan(values)).any():
            knight, pawn = map(get_square_name, np.argwhere(is_missing)[0].tolist())
            raise InputError(
                f"The value for the knight on {knight} and the pawn on {pawn} is NaN or empty. "
                "Only obstacle squares may be."
            )
        return values

    def choose_destinations(self, table: ArrayLike) -> Indices:
        """Return the marker's move in each position: the first with the highest entry."""
        options = self.validate_table(table)[self.moves]
        is_best = (options == options.max(axis=0)) & self.is_legal[:, :, None]
        destinations: Indices = self.moves[is_best.argmax(axis=0), SQUARES[:, None]]
        return destinations

    def _induct_scores(
        self, choose: Callable[[Array], Array], exact: bool, first_move: int = 0
    ) -> Array:
        """Work backwards from the last move. Exact scores are integers of a shrinking unit."""
        numerator, base = self.pawn_probability.as_integer_ratio() if exact else (0, 1)
        weights = (base - numerator, numerator) if exact else self._pawn_weights
        scores, scale = np.zeros((64, 64), object if exact else float), 1
        for move in reversed(range(first_move, MAX_MOVES)):
            scale *= base
            scores = choose(self._average_pawn_move(scores, (FULL_SCORE - move) * scale, weights))
        return scores * Fraction(1, scale) if exact else scores

    def compute_scores(self, table: ArrayLike, exact: bool = False) -> Array:
        """Return the expected score of `table` from each position."""
        afterstates = self.choose_destinations(table) * 64 + SQUARES
        return self._induct_scores(lambda scores: scores.take(afterstates), exact)

    def compute_optimal_scores(self, exact: bool = False, first_move: int = 0) -> Array:
        """Return the best expected score from each position, once `first_move` moves are made."""
        return self._induct_scores(lambda scores: scores[self.moves].max(axis=0), exact, first_move)

    @cached_property
    def best_scores(self) -> Floats:
        """The best expected score from each position, in floating point."""
        return self.compute_optimal_scores()

    def compute_afterstate_scores(self, move_index: int = 0) -> Floats:
        """Return the best expected score once the knight has made the move of that index."""
        later = self.compute_optimal_scores(first_move=move_index + 1)
        return self._average_pawn_move(later, FULL_SCORE - move_index, self._pawn_weights)

    def average_starts(self, scores: Array) -> Scalar:
        """Return the mean of `scores` over the starting positions."""
        mean = scores[self.is_start].sum() / int(self.is_start.sum())
        return mean if isinstance(mean, Fraction) else float(mean)

    def score(self, table: ArrayLike, exact: bool = False) -> Scalar:
        """Return the mean score of `table` over all starts. It is computed, not sampled.

        Parameters
        ----------
        table : array of shape (8, 8, 8, 8) or (64, 64)
            The knight moves to the legal destination with the highest `table[destination, pawn]`.
        exact : bool
            Whether to return a Fraction.

        Raises
        ------
        InputError
            If the shape is wrong, or an entry off the obstacles is NaN.
        """
        return self.average_starts(self.compute_scores(table, exact))

    def compute_optimum(self, exact: bool = False) -> Scalar:
        """Return the highest mean score that any strategy can reach."""
        return self.average_starts(self.compute_optimal_scores(True) if exact else self.best_scores)

    def play_round(self, destination: int, pawn: int, random: Random) -> Round:
        """Draw one number if the move does not catch, as the marker does."""
        if self.is_catch(destination, pawn):
            return Round(destination, pawn, None)
        is_stepping = random.random() < float(self.pawn_probability)
        return Round(destination, pawn, int(self.pawn_steps[pawn]) if is_stepping else pawn)

    def simulate_episode(
        self, destinations: Indices, knight: int, pawn: int, random: Random
    ) -> Iterator[Round]:
        """Yield the rounds of one episode, in which the knight moves to `destinations`."""
        for _ in range(MAX_MOVES):
            yield (played := self.play_round(int(destinations[knight, pawn]), pawn, random))
            if played.next_pawn is None:
                return
            knight, pawn = played.knight, played.next_pawn

    def score_cases(
        self, table: ArrayLike, cases: Sequence[tuple[int, int]], seed: int = 42
    ) -> Fraction:
        """Return the mean score over `cases` of (knight, pawn), with the marker's random stream."""
        destinations, random = self.choose_destinations(table), Random(seed)
        episodes = (list(self.simulate_episode(destinations, *case, random)) for case in cases)
        return Fraction(sum(map(score_episode, episodes)), len(cases))


@cache
def _list_state_names() -> tuple[str, ...]:
    names = list(map(get_square_name, range(64)))
    return tuple(f"{knight},{pawn}" for knight in names for pawn in names)


def check_table_shape(shape: tuple[int, ...]) -> None:
    if shape not in (TABLE_SHAPE, (64, 64)):
        raise InputError(f"The table's shape is {shape}. It must be (8, 8, 8, 8), or 64×64 as CSV.")


def score_episode(rounds: Sequence[Round]) -> int:
    return FULL_SCORE + 1 - len(rounds) if rounds and rounds[-1].next_pawn is None else 0

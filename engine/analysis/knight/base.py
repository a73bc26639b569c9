"""The values of the knight's analysis: a solved, learned or given table, and its scores."""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from random import Random
from string.templatelib import Template
from typing import NamedTuple

import numpy as np

from engine.analysis.base import Precision
from engine.analysis.decision.inputs import Training
from engine.analysis.decision.learning import LearningResult, LearningRun
from engine.analysis.decision.results import DecisionAnalysis
from engine.analysis.knight.inputs import BASELINES, KnightInputs, Run, get_game
from engine.arrays import Floats, Indices
from engine.document.blocks import Answer, Paragraph
from engine.document.figures import Chart, Level, Series
from engine.document.phrases import pluralize
from engine.errors import InputError
from engine.knight.board import get_square_name, parse_square
from engine.knight.diagnosis import Loss, diagnose_value_table, find_worst_starts
from engine.knight.game import FULL_SCORE, MAX_MOVES, SQUARES, Round, score_episode
from engine.limits import STANDARD_LIMITS, Limits
from engine.mdp import MDP, Solution, UnboundedError
from engine.mdp.evaluation import compute_mean_steps
from engine.mdp.learners import Update
from engine.mdp.model import Scalar
from engine.mdp.termination import find_proper_policy
from engine.source import Source
lazy from engine.formats.knight import read_cases, read_table

MAX_LISTED_LOSSES = 20

type Position = tuple[int, int]


class Diagnosis(NamedTuple):
    faults: list[Paragraph]
    losses: list[Loss]
    cases_score: Scalar | None


class BaseKnightAnalysis(DecisionAnalysis[KnightInputs]):
    """Tables are [knight, pawn]. A learned table is trained on first use."""

    def __init__(
        self, inputs: KnightInputs, precision: Precision = "float", limits: Limits = STANDARD_LIMITS
    ) -> None:
        self.game = get_game(inputs.rules)
        super().__init__(inputs, precision, limits)
        is_learned = inputs.runs[-1].rules == inputs.rules if inputs.runs else self.list_all_runs()
        if inputs.policy == "solved":
            self.table = self.game.compute_table(self.solution.values)
        elif inputs.policy == "given" and inputs.table:
            self.table = read_table(inputs.table, self.game, limits)
        elif inputs.policy == "given" or not is_learned:
            raise InputError(f"No table has been {inputs.policy} for these rules.")
        is_given = inputs.policy == "given"
        self.table_title = (
            inputs.table.title if is_given and inputs.table else f"{inputs.policy} table"
        )
        self.title = f"Knight and pawn: {self.table_title}"
        self.cases = None
        if inputs.cases:
            self.cases, self.notes = read_cases(inputs.cases, self.game, limits)
        self._afterstate_scores: dict[int, Floats] = {}

    @cached_property
    def learned_result(self) -> LearningResult:
        """The run whose table is in play, if that is a learned one."""
        runs = self.inputs.runs[-1:] or self.list_all_runs()
        return max(map(self.get_result, runs), key=lambda result: result.score)

    @cached_property
    def table(self) -> Floats:
        """The table W in play."""
        return self.learned_result.table

    @property
    def table_name(self) -> str:
        """The table in play, as a noun phrase without an article."""
        if self.inputs.policy == "learned":
            return f"table learned by {self.describe_run(self.learned_result.run)}"
        return "solved table" if self.inputs.policy == "solved" else f"table in {self.table_title}"

    @property
    def mdp(self) -> MDP:
        return self.game.mdp

    @property
    def solution(self) -> Solution:
        return self.iterations.solution

    @cached_property
    def has_solution(self) -> bool:
        """Whether the rules have finite values. A given or learned table has a score without."""
        try:
            return bool(self.solution)
        except UnboundedError:
            return False

    def get_action_name(self, state: int, action: int) -> str:
        return get_square_name(self.game.moves[action, state // 64])

    def parse_free_square(self, name: str) -> int:
        if (square := parse_square(name)) in self.game.obstacles:
            raise InputError(f"{name} is an obstacle.")
        return square

    def parse_position(self, knight_name: str, pawn_name: str) -> Position:
        return self.parse_free_square(knight_name), self.parse_free_square(pawn_name)

    # The table in play

    @cached_property
    def destinations(self) -> Indices:
        return self.game.choose_destinations(self.table)

    @cached_property
    def policy(self) -> Indices:
        """The marker's state-action pair in each state."""
        return self.mdp.choose_best_pairs(self.get_learned_action_values(self.table))

    @cached_property
    def values(self) -> Floats:
        """V = max W, as the table has it. The solved V is −∞ where no catch is sure."""
        if self.inputs.policy == "solved":
            return self.solution.values.reshape(64, 64)
        return self.table[self.destinations, SQUARES]

    @cached_property
    def mean_moves(self) -> Floats:
        """The expected moves to the catch from each position, with no limit on moves."""
        return compute_mean_steps(self.mdp, self.policy).reshape(64, 64)

    def compute_mean_moves_after(self, destination: int, pawn: int) -> float:
        """Return the expected moves to the catch, counting the one to `destination`."""
        if self.game.is_catch(destination, pawn):
            return 1.0
        outcomes = self.game.list_pawn_outcomes(pawn)
        return float(1 + sum(p * self.mean_moves[destination, square] for p, square in outcomes))

    @cached_property
    def scores(self) -> Floats:
        return self.game.compute_scores(self.table)

    @cached_property
    def score(self) -> Scalar:
        if self.precision == "exact":
            return self.game.score(self.table, exact=True)
        return self.game.average_starts(self.scores)

    @cached_property
    def optimum(self) -> Scalar:
        return self.game.compute_optimum(self.precision == "exact")

    @cached_property
    def cases_score(self) -> Scalar | None:
        if self.cases is None:
            return None
        score = self.game.score_cases(self.table, self.cases, self.inputs.marker_seed)
        return score if self.precision == "exact" else float(score)

    @cached_property
    def uncatchable_starts(self) -> list[Position]:
        """The starts from which no policy is sure to catch the pawn."""
        if np.isfinite(self.mean_moves).all():
            return []
        is_uncatchable = self.game.is_start & ~find_proper_policy(self.mdp)[0].reshape(64, 64)
        return [(knight, pawn) for knight, pawn in np.argwhere(is_uncatchable).tolist()]

    def diagnose(self) -> Diagnosis:
        faults = list(diagnose_value_table(self.game, self.table))
        losses = find_worst_starts(self.game, self.table, MAX_LISTED_LOSSES)
        return Diagnosis(faults, losses, self.cases_score)

    def summarize_solution(self) -> Paragraph:
        score = self.game.score(self.game.compute_table(self.solution.values))
        best = t"the best in {MAX_MOVES} moves is {float(self.optimum)}"
        return Paragraph(t"The solved table scores {Answer(score)}; {best}.")

    def collect_warnings(self) -> list[Paragraph]:
        warnings: list[Paragraph] = []
        if self.uncatchable_starts:
            knight, pawn = map(get_square_name, self.uncatchable_starts[0])
            text = (
                t"From {pluralize(len(self.uncatchable_starts), 'start')}, such as knight {knight} "
                t"and pawn {pawn}, no policy is sure to catch the pawn."
            )
            if self.game.gamma == 1 and self.game.step_reward < 0:
                text += t" At γ = 1 their V is −∞. W stays finite, and ranks such moves last."
            warnings.append(Paragraph(text))
        if self.inputs.policy == "solved" and self.solution.finished_exactly:
            warnings.append(self.summarize_rounds())
        return warnings

    # Episodes

    def simulate_episode(self, knight: int, pawn: int, seed: int) -> list[Round]:
        return list(self.game.simulate_episode(self.destinations, knight, pawn, Random(seed)))

    def replay_moves(
        self, knight: int, pawn: int, destinations: Sequence[int], seed: int
    ) -> list[Round]:
        """Return the rounds in which a user moves the knight, as far as those moves are legal."""
        random, rounds = Random(seed), list[Round]()
        for destination in destinations[:MAX_MOVES]:
            if destination not in self.game.list_moves(knight) or score_episode(rounds):
                break
            rounds.append(played := self.game.play_round(destination, pawn, random))
            knight, pawn = destination, played.next_pawn or 0
        return rounds

    def compute_regret(
        self, knight: int, pawn: int, destination: int, move_index: int
    ) -> tuple[int, float]:
        """Return the best move, and the expected points that `destination` loses against it."""
        if move_index not in self._afterstate_scores:
            self._afterstate_scores[move_index] = self.game.compute_afterstate_scores(move_index)
        scores = self._afterstate_scores[move_index][:, pawn].round(9)
        best = max([destination, *self.game.list_moves(knight)], key=scores.__getitem__)
        return best, float(scores[best] - scores[destination])

    def find_best_move(self, knight: int, pawn: int, move_index: int) -> int:
        """Return the best move, which is the table's own if none is better."""
        destination = int(self.destinations[knight, pawn])
        return self.compute_regret(knight, pawn, destination, move_index)[0]

    def list_successors(self, knight: int, pawn: int) -> list[tuple[Fraction, Position | None]]:
        """Return the positions that the table's move leads to. None is the catch."""
        destination = int(self.destinations[knight, pawn])
        if self.game.is_catch(destination, pawn):
            return [(Fraction(1), None)]
        return [(p, (destination, square)) for p, square in self.game.list_pawn_outcomes(pawn)]

    def compute_catch_distribution(self, knight: int, pawn: int) -> list[float]:
        """Return the probability of a catch on the 1st, 2nd, … move, up to the last allowed."""
        masses: dict[Position | None, float] = {(knight, pawn): 1.0}
        distribution: list[float] = []
        while masses and len(distribution) < MAX_MOVES:
            previous, masses = masses, defaultdict(float)
            for position in filter(None, previous):
                for probability, successor in self.list_successors(*position):
                    masses[successor] += previous[position] * float(probability)
            distribution.append(masses.pop(None, 0.0))
        return distribution

    def compute_expected_score(self, knight: int, pawn: int, move_count: int) -> float:
        """Return the expected score from a position that is reached after `move_count` moves."""
        distribution = self.compute_catch_distribution(knight, pawn)[: MAX_MOVES - move_count]
        return sum(p * (FULL_SCORE - move) for move, p in enumerate(distribution, move_count))

    def build_catch_chart(self, knight: int, pawn: int) -> Chart:
        distribution = self.compute_catch_distribution(knight, pawn)
        last = max([4, *(move for move, p in enumerate(distribution, 1) if p > 1e-3)])
        series = Series("catch", range(1, last + 1), (distribution + [0.0] * last)[:last], "bar")
        return Chart("move", "probability", [series], "The probability of the catch, by move.")

    def build_policy_chain(self, knight: int, pawn: int) -> Source:
        """Return the table's chain over the positions that can follow this one."""

        def format_position(position: Position | None) -> str:
            return "N{}p{}".format(*map(get_square_name, position)) if position else "caught"

        positions: list[Position | None] = [(knight, pawn)]
        lines = []
        for position in positions:
            for p, successor in self.list_successors(*position) if position else [(1, None)]:
                lines.append(f"{format_position(position)} -> {format_position(successor)} {p}\n")
                if successor not in positions:
                    positions.append(successor)
        return Source(f"policy {format_position(positions[0])}", "".join(lines))

    # Learning

    def create_run(self, training: Training) -> Run:
        return Run(self.inputs.rules, training)

    def list_runs(self) -> list[Run]:
        """A score depends on the pawn and the obstacles, but not on the rewards or γ."""
        board = self.game.pawn_probability, self.game.obstacles
        games = ((run, get_game(run.rules)) for run in self.inputs.runs)
        return [run for run, game in games if (game.pawn_probability, game.obstacles) == board]

    def describe_run(self, run: LearningRun) -> str:
        label = super().describe_run(run)
        if isinstance(run, Run) and run.rules.gamma != self.inputs.rules.gamma:
            return f"{label} γ={run.rules.gamma}"
        return label

    def compute_score(self, result: LearningResult) -> Scalar:
        return self.game.score(result.table, True) if self.precision == "exact" else result.score

    def get_learned_action_values(self, table: Floats) -> Floats:
        return table.take(self.game.afterstates)

    def list_levels(self) -> list[Level]:
        levels = [*(Level(*baseline) for baseline in BASELINES), *super().list_levels()]
        return sorted(levels, key=lambda level: level.y)

    def describe_update(self, training: Training, update: Update) -> tuple[Paragraph, Template]:
        knight, pawn = divmod(update.state, 64)
        if update.next_state is None:
            outcome = "catches the pawn"
        else:
            outcome = "the pawn stays" if update.next_state % 64 == pawn else "the pawn steps down"
        verb = "explores" if update.is_exploratory else "moves"
        destination = self.get_action_name(update.state, update.action)
        sentence = Paragraph(
            t"Pawn on {get_square_name(pawn)}: the knight {verb} from {get_square_name(knight)} to "
            t"{destination}, and {outcome}."
        )
        return sentence, t"W" if training.learn == "td" else t"Q"

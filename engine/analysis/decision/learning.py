"""Learning runs. Each is a picklable task, so that several can run in parallel."""

from collections import deque
from collections.abc import Hashable, Sequence
from functools import lru_cache
from string.templatelib import Template
from typing import NamedTuple, Protocol, TypedDict

import numpy as np

from engine.analysis.decision.inputs import Training
from engine.arrays import Floats
from engine.document.phrases import join_values
from engine.mdp import Learner
from engine.mdp.learners import Update, check_settings
from engine.numbers import parse_number
from engine.progress import report_progress

CHECKPOINT_COUNT = 30
MAX_PATH_LENGTH = 100


class Environment(Protocol):
    """What a run needs of a model. A table is the form in which the model scores a policy."""

    def create_learner(self, training: Training) -> Learner: ...

    def get_table(self, learner: Learner) -> Floats: ...

    def score_table(self, table: Floats) -> float: ...

    def score_exploration(self, table: Floats, training: Training) -> float | None:
        """Return the score of the policy that goes on exploring, where that is defined."""


class LearningRun(Hashable, Protocol):
    """A training, and the model on which it runs."""

    @property
    def training(self) -> Training: ...

    def create_environment(self) -> Environment: ...


class LearningResult(NamedTuple):
    """The exact score after each count of `moves`, and the final table, empty until then."""

    run: LearningRun
    moves: Sequence[int]
    scores: Sequence[float]
    table: Floats
    exploring_score: float | None = None

    @property
    def score(self) -> float:
        return self.scores[-1]


class Settings(TypedDict):
    """The numeric keywords of `Learner`."""

    rate: float
    epsilon: float
    ucb_c: float
    initial: float


def parse_settings(training: Training) -> Settings:
    """Return the numbers of `training`, or raise InputError if one is out of range."""
    inputs = training.rate, training.epsilon, training.ucb_c, training.initial
    rate, epsilon, ucb_c, initial = (float(parse_number(number)) for number in inputs)
    check_settings(rate, epsilon, ucb_c, initial)
    return Settings(rate=rate, epsilon=epsilon, ucb_c=ucb_c, initial=initial)


@lru_cache(maxsize=32)
def train_agent(run: LearningRun) -> LearningResult:
    """Train from the start. Each progress report carries the result so far."""
    environment, total = run.create_environment(), run.training.moves
    learner, moves, scores = environment.create_learner(run.training), list[int](), list[float]()
    # The checkpoints start close together, where the score changes fastest.
    checkpoints = np.geomspace(0.001, 1, CHECKPOINT_COUNT + 1) * total
    for move_count in sorted({round(checkpoint) for checkpoint in checkpoints.tolist()}):
        learner.run(move_count - (moves[-1] if moves else 0))
        table = environment.get_table(learner)
        moves.append(move_count)
        scores.append(environment.score_table(table))
        partial_result = LearningResult(run, [*moves], [*scores], np.empty(0))
        report_progress(
            f"Learning: {move_count:,} moves", move_count / (total or 1), partial_result
        )
    exploring_score = environment.score_exploration(table, run.training)
    return LearningResult(run, moves, scores, table, exploring_score)


class LearningPlayer:
    """A learner that is moved to any count of updates, and remembers the current episode."""

    def __init__(self, run: LearningRun) -> None:
        self._run = run
        self._restart()

    def _restart(self) -> None:
        self.learner = self._run.create_environment().create_learner(self._run.training)
        self.update_count = 0
        self.update: Update | None = None
        self.episode_states = deque[int](maxlen=MAX_PATH_LENGTH)

    def seek(self, update_count: int) -> None:
        if update_count < self.update_count:
            self._restart()
        if skipped_count := max(update_count - self.update_count - MAX_PATH_LENGTH, 0):
            self.learner.run(skipped_count)
            self.episode_states.clear()
        for _ in range(update_count - self.update_count - skipped_count):
            episode_count = self.learner.episode_count
            self.update = self.learner.step()
            if self.learner.episode_count > episode_count or not self.episode_states:
                self.episode_states = deque([self.update.state], MAX_PATH_LENGTH)
            if self.update.next_state is not None:
                self.episode_states.append(self.update.next_state)
        self.update_count = update_count


@lru_cache(maxsize=2)
def get_player(run: LearningRun) -> LearningPlayer:
    return LearningPlayer(run)


def format_training_calls(runs: Sequence[LearningRun]) -> Template:
    """Write a notebook's list of calls `train(method, explore, seed, moves, **settings)`."""

    def format_call(training: Training) -> Template:
        settings = parse_settings(training)
        is_ucb = training.explore == "ucb"
        exploration = t"ucb_c={settings['ucb_c']}" if is_ucb else t"epsilon={settings['epsilon']}"
        return (
            t"train({training.learn}, {training.explore}, {training.seed}, {training.moves}, "
            t"rate={settings['rate']}, {exploration}, initial={settings['initial']})"
        )

    calls = [format_call(run.training) for run in runs]
    return t"[\n    {join_values(calls, ',\n    ', max_count=len(calls))},\n]"

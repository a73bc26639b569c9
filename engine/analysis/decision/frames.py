"""What a screen shows of a solver or a learner at one moment. Each result is bounded in size."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from engine.analysis.decision.curves import RunGroup
from engine.analysis.decision.inputs import Training
from engine.analysis.decision.learning import LearningRun
from engine.analysis.decision.results import DecisionAnalysis, LearningReplay
from engine.analysis.decision.snapshot import Snapshot
from engine.document.blocks import Block, Table
from engine.document.figures import Level
from engine.mdp.learners import Update

MAX_LISTED_ACTIONS = 200


class LearningMoment(NamedTuple):
    """A learner after `update_count` updates."""

    training: Training
    update_count: int


# An int is the index of a solver's iteration.
type Moment = int | LearningMoment


class StateFrame(NamedTuple):
    """Each action's Q in one state. `title` names the moment, such as "Sweep 3"."""

    title: str
    state_name: str
    actions: list[int]
    best_actions: list[int]
    table: Table


class SolverFrame(NamedTuple):
    """A round is a sweep or a policy. If `is_capped`, policy iteration follows the last sweep."""

    iteration_count: int
    round_count: int
    is_capped: bool


class EpisodeFrame(NamedTuple):
    """A learner's last update, and the states of its episode so far."""

    update: Update | None
    episode_index: int
    states: list[int]

    @property
    def updated_state(self) -> int:
        return self.update.state if self.update else self.states[-1]


@lru_cache(maxsize=1)
def _replay_learning(analysis: DecisionAnalysis[Any], moment: LearningMoment) -> LearningReplay:
    return analysis.replay_learning(*moment)


@lru_cache(maxsize=1)
def get_snapshot(analysis: DecisionAnalysis[Any], moment: Moment) -> Snapshot:
    if isinstance(moment, LearningMoment):
        return _replay_learning(analysis, moment).snapshot
    return analysis.get_iteration(moment)


def count_states(analysis: DecisionAnalysis[Any]) -> int:
    return analysis.mdp.size


def describe_solver(analysis: DecisionAnalysis[Any]) -> SolverFrame:
    is_capped = analysis.iterations.solution.finished_exactly
    return SolverFrame(analysis.iteration_count, analysis.round_count, is_capped)


def describe_state(analysis: DecisionAnalysis[Any], moment: Moment, state: int) -> StateFrame:
    snapshot = get_snapshot(analysis, moment)
    options = snapshot.list_actions(state)[:MAX_LISTED_ACTIONS]
    rows = [[analysis.get_action_name(state, action), value] for action, value, _ in options]
    return StateFrame(
        snapshot.title,
        analysis.get_state_name(state),
        [option.action for option in options],
        snapshot.get_best_actions(state),
        Table(["action", "Q"], rows),
    )


def describe_episode(analysis: DecisionAnalysis[Any], moment: LearningMoment) -> EpisodeFrame:
    replay = _replay_learning(analysis, moment)
    return EpisodeFrame(replay.update, replay.episode_index, replay.episode_states)


def list_action_equations(analysis: DecisionAnalysis[Any], index: int, state: int) -> list[Block]:
    """Return each action's Q with its numbers, in the solver's iteration `index`."""
    if analysis.mdp.is_terminal[state]:
        return []
    return list(analysis.writer.list_action_values(get_snapshot(analysis, index), state))


def shorten_labels(groups: Sequence[RunGroup]) -> tuple[list[RunGroup], str]:
    """Return `groups` without the settings that all their labels have, and those settings."""
    words = [group.label.split() for group in groups]
    common = [word for word in words[0] if all(word in x for x in words)] if groups[1:] else []
    labels = (" ".join(word for word in x if word not in common) for x in words)
    shortened = [
        x._replace(label=label or x.label) for x, label in zip(groups, labels, strict=True)
    ]
    return shortened, " ".join(common)


def create_run(analysis: DecisionAnalysis[Any], training: Training) -> LearningRun:
    analysis.check_training(training)
    return analysis.create_run(training)


def list_named_runs(analysis: DecisionAnalysis[Any]) -> list[tuple[LearningRun, str]]:
    return [(run, analysis.describe_run(run)) for run in analysis.list_runs()]


def list_levels(analysis: DecisionAnalysis[Any]) -> list[Level]:
    return analysis.list_levels()


def get_optimum(levels: Sequence[Level]) -> float:
    return next(level.y for level in levels if level.name == "optimum")

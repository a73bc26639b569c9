"""The saved inputs of the Knight tab."""

from functools import lru_cache
from typing import Literal

from msgspec.structs import astuple

from engine.analysis.decision.inputs import DecisionInputs, Training
from engine.numbers import NumberInput
from engine.source import Record, Source
lazy from engine.analysis.knight.environment import KnightEnvironment
lazy from engine.knight import Game

# The homework's scores to beat: the simple baseline, and the strong one on its public cases.
BASELINES = (("simple", 70.0), ("strong", 93.46))


class Rules(Record, frozen=True):
    """The parameters of `engine.knight.Game`."""

    pawn_probability: NumberInput = "0.2"
    gamma: NumberInput = "1"
    catch_reward: NumberInput = "1"
    step_reward: NumberInput = "-0.001"
    obstacles: tuple[str, ...] = ("d4", "d5", "e4", "e5", "c3", "c6", "f3", "f6")


@lru_cache(maxsize=4)
def get_game(rules: Rules) -> Game:
    return Game(*astuple(rules))


class Run(Record, frozen=True):
    """A training, and the rules under which it runs."""

    rules: Rules = Rules()
    training: Training = Training()

    def create_environment(self) -> KnightEnvironment:
        return KnightEnvironment(get_game(self.rules))


class KnightInputs(DecisionInputs, frozen=True):
    """`policy` selects the table in play.

    "given" is `table`. "learned" is that of the last of `runs` or, if there are none, that of the
    best run of `comparison`.
    """

    rules: Rules = Rules()
    policy: Literal["solved", "learned", "given"] = "solved"
    runs: tuple[Run, ...] = ()
    table: Source | None = None
    cases: Source | None = None
    marker_seed: int = 42

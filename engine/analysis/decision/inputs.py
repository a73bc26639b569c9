"""The saved settings of learning runs and of their comparisons."""

from copy import replace
from typing import Annotated, Literal

from msgspec import Meta, structs

from engine.numbers import NumberInput
from engine.source import Count, Record

type Solver = Literal["value", "policy"]
type ComparedSetting = Literal["learn", "explore", "rate", "epsilon"]

_COMPARED_VALUES = {
    "learn": ("td", "q", "sarsa"),
    "explore": ("epsilon", "ucb"),
    "rate": ("0.05", "0.2", "0.5", "1"),
    "epsilon": ("0.01", "0.1", "0.3"),
}
_METHOD_LABELS = {"td": "TD τ", "q": "Q α", "sarsa": "SARSA α"}


class Training(Record, frozen=True):
    """The settings of one run. `rate` is τ for TD, and α for Q-learning and SARSA."""

    learn: Literal["td", "q", "sarsa"] = "td"
    explore: Literal["epsilon", "ucb"] = "epsilon"
    rate: NumberInput = "0.2"
    epsilon: NumberInput = "0.1"
    ucb_c: NumberInput = "0.03"
    initial: NumberInput = "1"
    moves: Count = 1_000_000
    seed: Count = 0


class Comparison(Record, frozen=True):
    """Several trainings, each run with `seed_count` consecutive seeds from its own."""

    trainings: tuple[Training, ...]
    seed_count: Annotated[int, Meta(ge=1)] = 1

    def repeat_training(self, training: Training) -> list[Training]:
        """Return `training` once for each seed."""
        return [replace(training, seed=training.seed + index) for index in range(self.seed_count)]


class DecisionInputs(Record, frozen=True, kw_only=True):
    """The inputs that both tabs have. `tau` is the soft update of value iteration."""

    solver: Solver = "value"
    tau: NumberInput = "1"
    comparison: Comparison | None = None


def plan_comparison(training: Training, vary: ComparedSetting, seed_count: int) -> Comparison:
    """Return the comparison of variants of `training` that differ in the setting `vary`."""
    if vary == "epsilon":
        training = replace(training, explore="epsilon")
    variants = (structs.replace(training, **{vary: value}) for value in _COMPARED_VALUES[vary])
    return Comparison(tuple(variants), seed_count)


def describe_training(training: Training) -> str:
    """Return a short label, such as "Q α=0.2 ε=0.1"."""
    is_epsilon_greedy = training.explore == "epsilon"
    exploration = f"ε={training.epsilon}" if is_epsilon_greedy else f"UCB c={training.ucb_c}"
    label = f"{_METHOD_LABELS[training.learn]}={training.rate} {exploration}"
    return label if str(training.initial) == "1" else f"{label} from {training.initial}"

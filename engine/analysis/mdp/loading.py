"""From inputs to a decision process, and to the environment in which learners run on it."""

from dataclasses import dataclass
from functools import lru_cache

from engine.analysis.base import Precision
from engine.analysis.decision.inputs import Training
from engine.analysis.decision.learning import parse_settings
from engine.arrays import Floats
from engine.errors import InputError
from engine.formats.mdp.definition import MDPDefinition
from engine.limits import Limits
from engine.linalg import FLOATS, RATIONALS
from engine.mdp import MDP, Learner
from engine.mdp.evaluation import evaluate_epsilon_greedy, evaluate_policy
from engine.mdp.model import Scalar
from engine.numbers import USE_DECIMALS, NumberInput, check_exact_size
from engine.progress import report_progress
from engine.source import Record, Source

MAX_EXACT_STATES = 500
MIN_EPISODE_LIMIT = 100
_MAX_AUTO_EXACT_STATES = 50
_MAX_AUTO_EXACT_OUTCOMES = 600
_MAX_AUTO_EXACT_BITS = 1_000


@lru_cache(maxsize=4)
def load_definition(source: Source, limits: Limits) -> MDPDefinition:
    report_progress("Reading the process")
    return MDPDefinition(source, limits)


class Process(Record, frozen=True):
    """The inputs that determine a process and the value of each policy."""

    source: Source
    parameters: frozendict[str, NumberInput]
    horizon: int | None
    limits: Limits


@lru_cache(maxsize=4)
def build_mdp(process: Process, precision: Precision) -> MDP:
    """Build the process in the arithmetic that `precision` asks for."""
    definition = load_definition(process.source, process.limits)
    state_count = definition.body.state_count
    if precision == "exact" and state_count > MAX_EXACT_STATES:
        raise InputError(
            f"Exact results are limited to {MAX_EXACT_STATES} states; got {state_count:,}.",
            fixes=[USE_DECIMALS],
        )
    is_exact = precision == "exact" or (
        precision == "auto" and state_count <= _MAX_AUTO_EXACT_STATES
    )
    mdp = definition.build_mdp(process.parameters, RATIONALS if is_exact else FLOATS)
    if not is_exact:
        return mdp
    # Each step multiplies the denominators by about this many bits.
    step_bits = max((x * mdp.gamma).denominator.bit_length() for x in set(mdp.probabilities)) - 1
    if precision == "exact":
        check_exact_size(step_bits * (process.horizon or 0))
        return mdp
    step_count = process.horizon or mdp.size
    is_slow = (
        len(mdp.next_states) > _MAX_AUTO_EXACT_OUTCOMES
        or (step_bits + 5) * step_count > _MAX_AUTO_EXACT_BITS
    )
    return mdp.to_floats() if is_slow else mdp


@dataclass(frozen=True)
class MDPEnvironment:
    """The table of a run is Q by state-action pair, and its score is its greedy policy's value."""

    mdp: MDP
    horizon: int | None

    @property
    def episode_limit(self) -> int:
        return self.horizon or max(MIN_EPISODE_LIMIT, 10 * self.mdp.size)

    def create_learner(self, training: Training) -> Learner:
        return Learner(
            self.mdp,
            method=training.learn,
            explore=training.explore,
            horizon=self.episode_limit,
            seed=training.seed,
            **parse_settings(training),
        )

    def get_table(self, learner: Learner) -> Floats:
        return learner.action_values

    def evaluate_table(self, table: Floats) -> Scalar:
        values = evaluate_policy(self.mdp, self.mdp.choose_best_pairs(table), self.horizon)
        value: Scalar = values[self.mdp.start]
        return value

    def score_table(self, table: Floats) -> float:
        return float(self.evaluate_table(table))

    def score_exploration(self, table: Floats, training: Training) -> float | None:
        if training.explore != "epsilon":
            return None
        policy, epsilon = self.mdp.choose_best_pairs(table), parse_settings(training)["epsilon"]
        return float(
            evaluate_epsilon_greedy(self.mdp, policy, epsilon, self.horizon)[self.mdp.start]
        )


class MDPRun(Record, frozen=True):
    """A training, and the process on which it runs."""

    process: Process
    training: Training

    def create_environment(self) -> MDPEnvironment:
        return MDPEnvironment(build_mdp(self.process, "float"), self.process.horizon)

"""The results that the Knight tab and the MDP tab share: solving, learning and comparing."""

import os
import signal
from abc import abstractmethod
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from copy import replace
from functools import cached_property
from operator import itemgetter
from string.templatelib import Template
from typing import NamedTuple
lazy from multiprocessing import Pool

from engine.analysis.base import Analysis, Precision
from engine.analysis.decision.curves import (
    RunGroup,
    build_curves,
    group_results,
)
from engine.analysis.decision.derivations import BellmanWriter, derive_update
from engine.analysis.decision.inputs import Comparison, DecisionInputs, Training, describe_training
from engine.analysis.decision.iterations import Iterations, PolicyIterations, ValueIterations
from engine.analysis.decision.learning import (
    LearningResult,
    LearningRun,
    get_player,
    parse_settings,
    train_agent,
)
from engine.analysis.decision.snapshot import Snapshot, create_snapshot
from engine.analysis.quantity import parse_index
from engine.arrays import Floats
from engine.document.blocks import Answer, Block, Blocks, Equation, Paragraph
from engine.document.figures import Chart, Level, Series
from engine.document.phrases import pluralize
from engine.errors import InputError, quote_text
from engine.limits import Limits, check_limit
from engine.mdp import MDP, Solution
from engine.mdp.iteration import check_soft_update
from engine.mdp.learners import Update
from engine.mdp.model import Scalar
from engine.numbers import parse_number

_MAX_CHART_POINTS = 1_000
_MIN_PARALLEL_MOVES = 1_500_000
_MIN_PLOTTED_RESIDUAL = 1e-15


class LearningReplay(NamedTuple):
    """A learner after some updates: the last of them, its episode so far, and the table."""

    update: Update | None
    episode_index: int
    episode_states: list[int]
    snapshot: Snapshot


class DecisionAnalysis[InputsT: DecisionInputs](Analysis[InputsT]):
    """A decision process, the iterations of its solver, and the learners that run on it."""

    def __init__(self, inputs: InputsT, precision: Precision, limits: Limits) -> None:
        super().__init__(inputs, precision, limits)
        self.tau = parse_number(inputs.tau)
        check_soft_update(float(self.tau))
        self._results: dict[LearningRun, LearningResult] = {}
        comparison = inputs.comparison or Comparison(())
        self.check_comparison(comparison)
        for run in self.list_runs():
            self.check_training(run.training)

    @property
    @abstractmethod
    def mdp(self) -> MDP: ...

    @property
    @abstractmethod
    def solution(self) -> Solution: ...

    @property
    @abstractmethod
    def optimum(self) -> Scalar:
        """The highest score that a learner can reach."""

    @abstractmethod
    def create_run(self, training: Training) -> LearningRun: ...

    @abstractmethod
    def list_runs(self) -> Sequence[LearningRun]:
        """Return the single runs of the inputs whose scores are comparable with the optimum."""

    @abstractmethod
    def compute_score(self, result: LearningResult) -> Scalar:
        """Return the final score of a run, in the precision of this analysis."""

    @abstractmethod
    def describe_update(self, training: Training, update: Update) -> tuple[Paragraph, Template]:
        """Return a sentence on the move, and the symbol of the table that it updates."""

    def get_state_name(self, state: int) -> str:
        return self.mdp.states[state]

    def get_action_name(self, state: int, action: int) -> str:
        return self.mdp.actions[action]

    @property
    def writer(self) -> BellmanWriter:
        return BellmanWriter(self.mdp, self.get_action_name)

    # Solving

    @cached_property
    def iterations(self) -> Iterations:
        return self.create_iterations()

    def create_iterations(self) -> Iterations:
        is_sweeping = self.inputs.solver == "value"
        return ValueIterations(self.mdp, self.tau) if is_sweeping else PolicyIterations(self.mdp)

    @property
    def iteration_count(self) -> int:
        return self.iterations.count

    @property
    def round_count(self) -> int:
        """The number of sweeps, or of policies."""
        return len(self.iterations.solution.residuals)

    @cached_property
    def solution_snapshot(self) -> Snapshot:
        return self.create_solution_snapshot()

    def create_solution_snapshot(self) -> Snapshot:
        values, policy = self.solution.values, self.solution.policy_pairs
        return create_snapshot(
            self.mdp, "Solution", "solution", values, values=values, policy=policy
        )

    def get_iteration(self, index: int) -> Snapshot:
        """Return an iteration, or the last if `index` is past it. The last is the solution."""
        if index < self.iteration_count:
            return self.iterations.get_snapshot(max(index, 0))
        noun = "Sweep" if self.inputs.solver == "value" else "Improvement"
        return replace(self.solution_snapshot, title=f"{noun} {self.round_count}")

    def parse_round(self, text: str) -> int:
        """Return the iteration that gives the values of a sweep, or of a policy."""
        round_index = parse_index(text, range(self.round_count + 1), "ROUND")
        indices = range(self.iteration_count + 1)
        return bisect_left(indices, round_index, key=self.iterations.get_round)

    @staticmethod
    def parse_iteration(text: str) -> int:
        if not text.isdecimal() or len(text) > 20:
            raise InputError(f"An iteration is a whole number from 0; got {quote_text(text)}.")
        return int(text)

    def derive_iteration(self, index: int, state: int) -> Blocks:
        return self.writer.derive_iteration(self.get_iteration(index), state, self.tau)

    def build_residual_chart(self, index: int | None = None) -> Chart:
        residuals = self.iterations.solution.residuals
        rounds = range(1, len(residuals) + 1, 1 + len(residuals) // _MAX_CHART_POINTS)
        floor = _MIN_PLOTTED_RESIDUAL * (max(residuals) or 1)
        series = Series("residual", rounds, [max(residuals[k - 1], floor) for k in rounds])
        marked_round = min(self.iterations.get_round(index or 0), len(residuals)) or None
        noun = "sweep" if self.inputs.solver == "value" else "policy"
        caption = t"The residual, the largest $abs(max_a Q(s, a) − V(s))$, at each {noun}."
        return Chart(noun, "residual", [series], caption, marked_x=marked_round, log_y=True)

    def summarize_rounds(self) -> Paragraph:
        solution, count = self.iterations.solution, Answer(self.round_count)
        sweeps, policies = pluralize(count, "sweep"), pluralize(count, "policy", "policies")
        if self.inputs.solver == "policy":
            return Paragraph(
                t"Policy iteration ends after {policies}: no action improves the last."
            )
        if solution.finished_exactly:
            return Paragraph(
                t"After {sweeps} the error has no small bound, so a faster solver finishes."
            )
        return Paragraph(
            t"Value iteration ends after {sweeps}, with a relative error below {1e-12}."
        )

    def derive_round_count(self) -> Blocks:
        yield self.summarize_rounds()
        if self.inputs.solver == "policy":
            yield Equation(t"π_(k+1)(s) = argmax_a Σ_(s') p(s' | s, a) (r + γ V^(π_k)(s'))")
            yield Paragraph("Each policy is evaluated exactly, from its linear equations.")
        else:
            backup = t"max_a Σ_(s') p(s' | s, a) (r + γ V_k(s'))"
            soft_update = t"τ {backup} + (1 − τ) V_k(s)"
            yield Equation(t"V_(k+1)(s) = {backup if self.tau == 1 else soft_update}")
            yield Paragraph(
                t"The sweeps start from $V_0 = 0$, with $τ = {float(self.tau)}$. The residual is "
                t"the largest $abs(max_a Q(s, a) − V_k(s))$. The error is at most the residual "
                t"times $1/(1 − γ)$ or, at $γ = 1$, times the longest expected episode."
            )

    @abstractmethod
    def summarize_solution(self) -> Paragraph: ...

    def collect_warnings(self) -> list[Paragraph]:
        return []

    # Learning

    def check_training(self, training: Training) -> None:
        """Raise InputError if a setting is out of range or past the limits."""
        check_limit(training.moves, self.limits.moves, "moves")
        parse_settings(training)

    def check_comparison(self, comparison: Comparison) -> None:
        check_limit(len(comparison.trainings) * comparison.seed_count, self.limits.runs, "runs")
        for training in comparison.trainings:
            self.check_training(training)

    def describe_run(self, run: LearningRun) -> str:
        return describe_training(run.training)

    def list_comparison_runs(self, comparison: Comparison) -> list[LearningRun]:
        self.check_comparison(comparison)
        repeats = map(comparison.repeat_training, comparison.trainings)
        return [self.create_run(training) for trainings in repeats for training in trainings]

    def list_all_runs(self) -> list[LearningRun]:
        """Return each run that the JSON and the report need, once."""
        compared = self.list_comparison_runs(self.inputs.comparison or Comparison(()))
        return list(dict.fromkeys([*self.list_runs(), *compared]))

    def add_results(self, results: Iterable[LearningResult]) -> None:
        """Keep results that were computed elsewhere, so that their runs are not repeated."""
        self._results.update((result.run, result) for result in results)

    def precompute_in_parallel(self) -> None:
        """Make all the runs on all cores, if they take longer than starting the processes."""
        runs = [run for run in self.list_all_runs() if run not in self._results]
        process_count = min(len(runs), os.process_cpu_count() or 1)
        if process_count > 1 and sum(run.training.moves for run in runs) >= _MIN_PARALLEL_MOVES:
            with Pool(process_count, signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool:
                self.add_results(pool.imap_unordered(train_agent, runs))

    def get_result(self, run: LearningRun) -> LearningResult:
        if run not in self._results:
            self.add_results([train_agent(run)])
        return self._results[run]

    def get_learned_action_values(self, table: Floats) -> Floats:
        return table

    def get_learned_snapshot(self, result: LearningResult) -> Snapshot:
        action_values = self.get_learned_action_values(result.table)
        return self._create_learned_snapshot(self.describe_run(result.run), action_values)

    def _create_learned_snapshot(
        self, title: str, action_values: Floats, values: Floats | None = None
    ) -> Snapshot:
        mdp = self._float_mdp
        values = mdp.maximize_by_state(action_values) if values is None else values
        return create_snapshot(
            mdp, title, "learned", values, action_values=action_values, values=values
        )

    @cached_property
    def _float_mdp(self) -> MDP:
        return self.mdp.to_floats()

    def trace_greedy_path(self, snapshot: Snapshot) -> list[int]:
        """Follow the policy's likeliest outcomes from the start, until it ends or repeats."""
        mdp, state, path = self._float_mdp, self.mdp.start, dict[int, None]()
        while state < mdp.size and state not in path:
            path[state] = None
            _, state, _ = max(mdp.list_outcomes(snapshot.policy[state]), key=itemgetter(0))
        return list(path)

    def replay_learning(self, training: Training, update_count: int) -> LearningReplay:
        """Return the learner after `update_count` updates. Going on costs only the new ones."""
        self.check_training(training)
        player = get_player(self.create_run(training))
        player.seek(min(update_count, training.moves))
        learner, title = player.learner, f"Update {player.update_count:,}"
        snapshot = self._create_learned_snapshot(title, learner.action_values, learner.values)
        return LearningReplay(
            player.update,
            max(learner.episode_count - 1, 0),
            list(player.episode_states) or [self.mdp.start],
            snapshot,
        )

    def derive_update(self, training: Training, update_count: int) -> list[Block]:
        """Return the derivation of the last of `update_count` updates."""
        if (update := self.replay_learning(training, update_count).update) is None:
            initial = parse_settings(training)["initial"]
            return [Paragraph(t"Before the first move, every entry of the table is {initial}.")]
        sentence, symbol = self.describe_update(training, update)
        return [sentence, *derive_update(update, training, float(self.mdp.gamma), symbol)]

    # Comparing

    def list_levels(self) -> list[Level]:
        """Return the scores against which learning curves are drawn."""
        return [Level("optimum", float(self.optimum))]

    def build_curves(self, groups: Sequence[RunGroup]) -> Chart:
        return build_curves(groups, self.list_levels())

    def group_all_results(self) -> list[RunGroup]:
        """Return the groups of the inputs' comparison, and then each other run on its own."""
        comparison = self.inputs.comparison or Comparison(())
        compared = self.list_comparison_runs(comparison)
        singles = (run for run in self.list_runs() if run not in compared)
        return [
            *group_results(comparison, map(self.get_result, compared)),
            *(RunGroup(self.describe_run(run), [self.get_result(run)]) for run in singles),
        ]

    def build_runs_json(self) -> list[dict[str, object]]:
        return [
            {
                "learn": run.training.learn,
                "explore": run.training.explore,
                "seed": run.training.seed,
                "score": self.compute_score(self.get_result(run)),
                **parse_settings(run.training),
                "moves": run.training.moves,
            }
            for run in self.list_all_runs()
        ]

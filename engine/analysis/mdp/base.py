"""The values of a decision process that the user defines, and the edits of its text."""

from copy import replace
from functools import cached_property
from string.templatelib import Template

from engine.analysis.base import Precision
from engine.analysis.chain.inputs import ChainInputs
from engine.analysis.decision.inputs import Training
from engine.analysis.decision.iterations import HorizonIterations, Iterations
from engine.analysis.decision.learning import LearningResult
from engine.analysis.decision.results import DecisionAnalysis
from engine.analysis.decision.snapshot import Snapshot
from engine.analysis.mdp.inputs import MDPInputs
from engine.analysis.mdp.loading import MDPEnvironment, MDPRun, Process, build_mdp, load_definition
from engine.document.blocks import Answer, Blocks, Paragraph
from engine.document.figures import Cell
from engine.document.phrases import pluralize
from engine.errors import InputError, quote_text
from engine.formats.mdp.grid import GridText
from engine.limits import STANDARD_LIMITS, Limits
from engine.mdp import MDP, Solution, solve_mdp
from engine.mdp.grid import Grid, GridLayout, find_layout
from engine.mdp.learners import Update
from engine.mdp.model import Scalar
from engine.mdp.solvers import check_horizon
from engine.mdp.termination import analyze_termination, check_finite
from engine.numbers import format_number_input
from engine.source import Source
from engine.symbolic.tokens import normalize_name


class BaseMDPAnalysis(DecisionAnalysis[MDPInputs]):
    """A grid or a table. The constructor solves it, so that unbounded values are refused."""

    def __init__(
        self, inputs: MDPInputs, precision: Precision = "float", limits: Limits = STANDARD_LIMITS
    ) -> None:
        self.process = Process(inputs.source, inputs.parameters, inputs.horizon, limits)
        self.definition = load_definition(inputs.source, limits)
        self._mdp = build_mdp(self.process, precision)
        if inputs.horizon is not None:
            check_horizon(self.mdp, inputs.horizon)
        self.title, self.notes = f"Decision process: {inputs.source.title}", self.definition.notes
        super().__init__(inputs, precision, limits)
        if not inputs.horizon:
            check_finite(self.mdp, analyze_termination(self.mdp))
        self._solution = self.iterations.solution if inputs.horizon else solve_mdp(self.mdp, 0)

    @property
    def mdp(self) -> MDP:
        return self._mdp

    @property
    def solution(self) -> Solution:
        return self._solution

    @property
    def optimum(self) -> Scalar:
        value: Scalar = self.solution.values[self.mdp.start]
        return value

    @cached_property
    def grid(self) -> Grid | None:
        """The grid world, if the text is one."""
        if not isinstance(body := self.definition.body, GridText):
            return None
        return body.build_grid(self.definition.resolve_parameters(self.inputs.parameters))

    @cached_property
    def layout(self) -> GridLayout | None:
        """The cell of each state: in a grid, or in a table whose states are named like cells."""
        return self.grid.layout if self.grid else find_layout(self.mdp.states, self.mdp.actions)

    @cached_property
    def _state_indices(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.mdp.states)}

    def parse_state(self, name: str) -> int:
        if name not in self._state_indices:
            examples = ", ".join(self.mdp.states[:6]) + (", …" if self.mdp.size > 6 else "")
            raise InputError(f"No state is called {quote_text(name)}. They are: {examples}.")
        return self._state_indices[name]

    def parse_pair(self, state_name: str, action_name: str) -> int:
        pairs = {
            self.writer.get_pair_name(k): k
            for k in self.mdp.get_pairs(self.parse_state(state_name))
        }
        if action_name not in pairs:
            known = ", ".join(list(pairs)[:8]) or "none"
            raise InputError(
                f"{quote_text(state_name)} has no action {quote_text(action_name)}. "
                f"It has: {known}."
            )
        return pairs[action_name]

    # Solving

    def create_iterations(self) -> Iterations:
        horizon = self.inputs.horizon
        return HorizonIterations(self.mdp, horizon) if horizon else super().create_iterations()

    @cached_property
    def solution_snapshot(self) -> Snapshot:
        if horizon := self.inputs.horizon:
            return self.iterations.get_snapshot(horizon)
        return self.create_solution_snapshot()

    def get_iteration(self, index: int) -> Snapshot:
        if horizon := self.inputs.horizon:
            return self.iterations.get_snapshot(min(index, horizon))
        return super().get_iteration(index)

    def summarize_rounds(self) -> Paragraph:
        if horizon := self.inputs.horizon:
            sweeps = pluralize(Answer(horizon), "sweep")
            return Paragraph(t"Backward induction makes {sweeps}, one for each step left.")
        return super().summarize_rounds()

    def derive_round_count(self) -> Blocks:
        return (
            iter([self.summarize_rounds()]) if self.inputs.horizon else super().derive_round_count()
        )

    def summarize_solution(self) -> Paragraph:
        start, horizon = self.mdp.start, self.inputs.horizon
        steps = t" with {pluralize(horizon, 'step')} left" if horizon else t""
        best = self.writer.describe_best_actions(self.solution_snapshot, start)
        return Paragraph(
            t"From {self.mdp.states[start]}{steps}, the optimal value is "
            t"{Answer(self.optimum)}; {best}.",
            "summary",
        )

    # Editing

    def get_editable_text(self) -> str:
        return self.definition.write_parameters(self.inputs.parameters)

    def edit_cell(self, cell: Cell, content: str) -> MDPInputs:
        """Return the inputs in which a cell of the grid is `.`, `#`, `S` or a reward."""
        if not isinstance(body := self.definition.body, GridText):
            raise InputError("Only the cells of a grid can be edited; this process is a table.")
        text = body.replace_cell(self.definition.text, cell, content)
        edited = Source(self.inputs.source.name, text)
        names = load_definition(edited, self.limits).names
        parameters = {k: x for k, x in self.inputs.parameters.items() if normalize_name(k) in names}
        return replace(self.inputs, source=edited, parameters=frozendict(parameters))

    def build_policy_chain(self) -> ChainInputs:
        """Return the optimal policy's chain. A state's reward is its action's expected reward."""
        chain = self.mdp.restrict_to_policy(self.solution.policy_pairs)
        end_name = next(
            name
            for k in range(chain.size + 1)
            if (name := "end" + "'" * k) not in self._state_indices
        )
        names = ['"{}"'.format(name.replace('"', '""')) for name in (*chain.states, end_name)]
        lines = []
        for state in range(chain.size):
            outcomes = [(1, state, 0)] if chain.is_terminal[state] else chain.list_outcomes(state)
            probabilities: dict[int, Scalar] = {}
            for probability, target, _ in outcomes:
                probabilities[target] = probabilities.get(target, 0) + probability
            lines += [
                f"{names[state]} -> {names[k]} {format_number_input(p)}\n"
                for k, p in probabilities.items()
            ]
        rewards = zip(chain.states, chain.expected_rewards.tolist(), strict=True)
        return ChainInputs(
            Source(f"policy of {self.inputs.source.title}", "".join(lines)),
            start=chain.states[chain.start],
            rewards=frozendict({name: format_number_input(x) for name, x in rewards if x}),
            discount=format_number_input(chain.gamma) if chain.gamma < 1 else None,
        )

    # Learning

    def create_run(self, training: Training) -> MDPRun:
        return MDPRun(self.process, training)

    def list_runs(self) -> list[MDPRun]:
        return list(map(self.create_run, self.inputs.runs))

    def compute_score(self, result: LearningResult) -> Scalar:
        return MDPEnvironment(self.mdp, self.inputs.horizon).evaluate_table(result.table)

    def describe_update(self, training: Training, update: Update) -> tuple[Paragraph, Template]:
        states, actions = self.mdp.states, self.mdp.actions
        verb = "explores with" if update.is_exploratory else "chooses"
        outcome = t"ends" if update.next_state is None else t"reaches {states[update.next_state]}"
        text = t"In {states[update.state]} the agent {verb} {actions[update.action]}, "
        text += t"earns {update.reward} and {outcome}"
        if update.next_action is not None:
            text += t"; next it chooses {actions[update.next_action]}"
        return Paragraph(text + t"."), t"V" if training.learn == "td" else t"Q"

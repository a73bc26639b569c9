"""Bellman's equations and the learners' updates, with one state's numbers in them."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from string.templatelib import Template

from engine.analysis.decision.inputs import Training
from engine.analysis.decision.learning import parse_settings
from engine.analysis.decision.snapshot import Snapshot
from engine.analysis.substitution import (
    EquationWriter,
    LinearEquation,
    derive_solution,
)
from engine.arrays import Array
from engine.document.blocks import (
    Answer,
    Blocks,
    Equation,
    EquationSystem,
    Heading,
    Inline,
    Paragraph,
)
from engine.document.phrases import join_values, sum_products, sum_terms
from engine.linalg import MAX_ELIMINATION_STATES, RATIONALS
from engine.mdp import MDP
from engine.mdp.learners import Update

BACKUP = t"Σ_(s') p(s' | s, a) (r + γ V(s'))"
OPTIMALITY_EQUATION = Equation(t"V(s) = max_a Q(s, a) = max_a {BACKUP}")
OPTIMALITY_SYSTEM = EquationSystem(
    [
        t"V^*(s) = max_a Σ_(s') p(s' | s, a) (r + γ V^*(s'))",
        t"Q^*(s, a) = Σ_(s') p(s' | s, a) (r + γ max_(a') Q^*(s', a'))",
    ]
)
POLICY_EQUATION = Equation(t"V^π(s) = Σ_a π(a | s) Σ_(s') p(s' | s, a) (r + γ V^π(s'))")
Q_EQUATION = Equation(t"Q(s, a) = Σ_(s') p(s' | s, a) (r + γ max_(a') Q(s', a'))")
_MAX_LISTED_ACTIONS = 12
_MAX_LISTED_EQUATIONS = 16


@dataclass(frozen=True)
class BellmanWriter:
    """Typesets the equations of `mdp`. `get_action_name` takes a state and an action."""

    mdp: MDP
    get_action_name: Callable[[int, int], str]

    def format_value(self, state: int, symbol: Template = t"V") -> Template:
        name = self.mdp.states[state]
        is_tuple = name.startswith("(") and name.endswith(")")
        return t"{symbol}({name[1:-1] if is_tuple else name})"

    def get_pair_name(self, pair: int) -> str:
        return self.get_action_name(self.mdp.pair_states[pair], self.mdp.pair_actions[pair])

    def format_backup(self, pair: int, values: Array) -> Template:
        """Write Σ p (r + γ V(s′)) with numbers. A common reward stands in front.

        An outcome that ends the episode may pay a bonus beyond it.
        """
        mdp, outcomes = self.mdp, self.mdp.list_outcomes(pair)

        def discount(value: Inline) -> Inline:
            return value if mdp.gamma == 1 else t"{mdp.gamma} · {value}"

        def is_ending(state: int) -> bool:
            return state == mdp.size or bool(mdp.is_terminal[state])

        def weigh(probability: Inline, value: Inline) -> tuple[Inline, ...]:
            return (value,) if probability == 1 else (probability, value)

        rewards = {reward for _, state, reward in outcomes if not is_ending(state)}
        rewards = rewards or {reward for _, _, reward in outcomes}
        if len(rewards) > 1:
            return sum_products(
                weigh(p, reward if is_ending(state) else t"{reward} + {discount(values[state])}")
                for p, state, reward in outcomes
            )
        common = rewards.pop()
        bonuses = [weigh(p, reward - common) for p, _, reward in outcomes if reward != common]
        terms = [weigh(p, values[state]) for p, state, _ in outcomes if not is_ending(state)]
        parts: list[Inline] = [common] if common or not (bonuses or terms) else []
        parts += [sum_products(bonuses)] if bonuses else []
        parts += [discount(sum_products(terms))] if terms else []
        return sum_terms(parts) if parts != [common] else t"{common}"

    def format_action_value(self, snapshot: Snapshot, pair: int) -> Template:
        """Write `Q(a) = numbers = value`."""
        left, value = t"Q({self.get_pair_name(pair)})", snapshot.action_values[pair]
        backup = self.format_backup(pair, snapshot.input_values)
        is_reward_alone = backup.values == (self.mdp.expected_rewards[pair],)
        return t"{left} = {value}" if is_reward_alone else t"{left} = {backup} = {value}"

    def list_action_values(self, snapshot: Snapshot, state: int) -> Blocks:
        pairs = self.mdp.get_pairs(state)
        listed_pairs = sorted({*pairs[:_MAX_LISTED_ACTIONS], int(snapshot.policy[state])})
        yield EquationSystem([self.format_action_value(snapshot, pair) for pair in listed_pairs])
        if len(listed_pairs) < len(pairs):
            yield Paragraph(t"These are {len(listed_pairs)} of {len(pairs):,} actions.", "note")

    def format_maximum(self, snapshot: Snapshot, state: int) -> Template:
        values = [option.value for option in snapshot.list_actions(state)]
        return t"max({join_values(values, max_count=8)}) = {max(values)}"

    def describe_best_actions(self, snapshot: Snapshot, state: int) -> Template:
        names = [self.get_action_name(state, a) for a in snapshot.get_best_actions(state)]
        if len(names) == 1:
            return t"the best action is {names[0]}"
        is_every_action = len(names) == len(self.mdp.get_pairs(state))
        return t"all actions tie" if is_every_action else t"{join_values(names, max_count=8)} tie"

    def derive_iteration(self, snapshot: Snapshot, state: int, tau: Fraction | int) -> Blocks:
        """Yield the derivation of a state's value or action in one iteration of a solver."""
        symbol = self.format_value(state, t"V^π" if snapshot.stage == "evaluation" else t"V")
        claim = t"${symbol} = {Answer(snapshot.values[state])}$"
        if self.mdp.is_terminal[state]:
            yield Paragraph(t"{claim}: the episode ends here, so no reward follows.")
        elif snapshot.stage == "initial" and snapshot.values[state] == 0:
            yield Paragraph(t"{snapshot.title}: {claim}. Every value starts at 0.")
        elif snapshot.values[state] == -math.inf:
            yield Paragraph(t"{claim}: no policy is sure to end, so the costs add up for ever.")
        elif snapshot.stage == "improvement":
            yield from self._derive_improvement(snapshot, state)
        elif snapshot.stage == "evaluation":
            action = self.get_pair_name(snapshot.policy[state])
            yield Paragraph(t"{snapshot.title}: the policy chooses {action}, and {claim}.")
            yield Equation(t"V^π = {self.format_action_value(snapshot, snapshot.policy[state])}")
            yield Paragraph("With one action in each state, Bellman's equations are linear:")
            yield POLICY_EQUATION
            yield from self.derive_policy_value(snapshot, state, t"V^π")
        elif snapshot.stage == "sweep":
            best = self.describe_best_actions(snapshot, state)
            yield Paragraph(t"{snapshot.title}: {claim}; {best}.")
            yield from self._derive_sweep(snapshot, state, tau)
        else:
            yield from self.derive_optimal_value(snapshot, state)

    def _derive_sweep(self, snapshot: Snapshot, state: int, tau: Fraction | int) -> Blocks:
        pair, rate = snapshot.policy[state], self.mdp.field.convert(tau)
        soft_update = Equation(
            t"V ← τ max Q + (1 − τ) V = {rate} · {snapshot.action_values[pair]} + "
            t"{1 - rate} · {snapshot.input_values[state]} = {snapshot.values[state]}"
        )
        hard_update = Equation(t"V ← {self.format_action_value(snapshot, pair)}")
        yield hard_update if tau == 1 else soft_update
        yield Heading("Bellman's equation, as an update", 3)
        yield Paragraph(t"Each $Q$ uses the values $V(s')$ of the iteration before.")
        yield Equation(t"V(s) ← max_a Q(s, a) = max_a {BACKUP}")
        yield from self.list_action_values(snapshot, state)
        yield Equation(t"max Q = {self.format_maximum(snapshot, state)}")

    def _derive_improvement(self, snapshot: Snapshot, state: int) -> Blocks:
        pair, value = snapshot.policy[state], snapshot.values[state]
        action = self.get_pair_name(pair)
        if state in snapshot.changed_states:
            change = t"switches to {Answer(action)}, which beats $V^π = {value}$"
        else:
            change = t"keeps {Answer(action)}: no action beats $V^π = {value}$"
        yield Paragraph(t"{snapshot.title}: {self.mdp.states[state]} {change}.")
        yield Equation(self.format_action_value(snapshot, pair))
        yield Paragraph(t"The new policy is greedy for the values of the old one:")
        yield Equation(t"π'(s) = argmax_a Σ_(s') p(s' | s, a) (r + γ V^π(s'))")
        yield from self.list_action_values(snapshot, state)

    def derive_optimal_value(self, snapshot: Snapshot, state: int) -> Blocks:
        """Yield the derivation of a finite V* in a state that has actions."""
        claim = t"${self.format_value(state)} = {Answer(snapshot.values[state])}$"
        yield Paragraph(
            t"The optimal value is {claim}; {self.describe_best_actions(snapshot, state)}."
        )
        yield Equation(t"V = {self.format_action_value(snapshot, snapshot.policy[state])}")
        yield Heading("Bellman's equation", 3)
        yield OPTIMALITY_EQUATION
        yield Heading("The value of the policy", 3)
        yield Paragraph("With the solver's action in each state, the equations are linear.")
        yield from self.derive_policy_value(snapshot, state, t"V")
        yield Heading("No action does better", 3)
        yield from self.list_action_values(snapshot, state)
        yield Equation(t"{self.format_value(state)} = {self.format_maximum(snapshot, state)}")
        yield Paragraph("This holds in every state, so the policy is optimal.")

    def _build_equation(self, snapshot: Snapshot, state: int) -> LinearEquation:
        mdp, constant, terms = self.mdp, Fraction(0), dict[int, Fraction]()
        for probability, target, reward in mdp.list_outcomes(snapshot.policy[state]):
            weight, exact_reward, gamma = RATIONALS.create_array([probability, reward, mdp.gamma])
            constant += weight * exact_reward
            if target < mdp.size and snapshot.values[target] and gamma:
                terms[target] = terms.get(target, 0) + gamma * weight
        return LinearEquation(constant, terms)

    def derive_policy_value(self, snapshot: Snapshot, state: int, symbol: Template) -> Blocks:
        """Yield the policy's equations for the states that `state` leads to, and their solution."""
        equations, pending = dict[int, LinearEquation](), [state]
        for source in pending:
            if len(equations) == _MAX_LISTED_EQUATIONS:
                break
            equations[source] = self._build_equation(snapshot, source)
            pending += [target for target in equations[source].terms if target not in pending]
        writer = EquationWriter(lambda k: self.format_value(k, symbol), self.mdp.field.convert)
        if not snapshot.values[state] or len(pending) > _MAX_LISTED_EQUATIONS:
            yield writer.format_system({state: equations[state]})
            yield Paragraph("Every state has such an equation, and they are solved together.")
            return
        yield writer.format_system(dict(sorted(equations.items())))
        if len(equations) <= MAX_ELIMINATION_STATES:
            yield from derive_solution(writer, equations, state)
        else:
            yield Paragraph(t"Eliminating the other {len(equations) - 1} unknowns leaves")
            yield Equation(t"{writer.get_symbol(state)} = {snapshot.values[state]}")


def derive_update(update: Update, training: Training, gamma: float, symbol: Template) -> Blocks:
    """Yield the equations of one update of the table `symbol`: Q, V or W."""
    settings = parse_settings(training)
    rate, old, new = settings["rate"], update.old_value, update.new_value
    next_estimates = {"q": t"max Q'", "sarsa": t"Q(s', a')", "td": t"V(s')"}
    next_estimate = t"max W'" if symbol.strings == ("W",) else next_estimates[training.learn]
    yield Equation(
        t"δ = r + γ {next_estimate} − {symbol} = "
        t"{update.reward} + {gamma} · {update.next_value} − {old} = {update.td_error}"
    )
    step_size = t"τ" if training.learn == "td" else t"α"
    yield Equation(
        t"{symbol} ← {symbol} + {step_size} δ = {old} + {rate} · {update.td_error} = {new}"
    )
    if training.learn == "td":
        yield Paragraph(
            t"$δ$ is the TD error. The same update, as a soft update towards the target:"
        )
        terms = sum_terms([t"{rate} · {old + update.td_error}", t"{1 - rate} · {old}"])
        yield Equation(t"{symbol} ← τ (r + γ {next_estimate}) + (1 − τ) {symbol} = {terms} = {new}")
    elif training.learn == "q":
        yield Paragraph(
            t"$δ$ is the TD error. Q-learning is off-policy: its target uses the best next action, "
            t"so it learns the optimal values, whatever exploring costs."
        )
    else:
        yield Paragraph(
            t"$δ$ is the TD error. SARSA is on-policy: its target uses the action $a'$ that it "
            t"takes next, so it learns to avoid the states in which exploring is costly."
        )
    yield from describe_exploration(training)
    yield Paragraph(
        t"The table starts at {settings['initial']}. A high start makes every untried action look "
        t"good, which explores too.",
        "note",
    )


def describe_exploration(training: Training) -> Blocks:
    settings = parse_settings(training)
    if training.explore == "epsilon":
        yield Paragraph(
            t"ε-greedy takes a uniform action with probability $ε = {settings['epsilon']}$, and "
            t"otherwise the best."
        )
    else:
        yield Paragraph(
            t"UCB tries each action once, and then, with $c = {settings['ucb_c']}$, takes"
        )
        yield Equation(t'a = argmax_a (Q(s, a) + c sqrt(("ln" N(s))/(N(s, a))))')

"""The quantities of a decision process, each with its derivation."""

from operator import attrgetter

from engine.analysis.decision.derivations import BACKUP
from engine.analysis.decision.quantities import define_solver_quantities
from engine.analysis.mdp.base import BaseMDPAnalysis
from engine.analysis.quantity import Quantity, index_quantities
from engine.document.blocks import Answer, Blocks, Equation, Heading, Paragraph, Table, Value


def derive_value(analysis: BaseMDPAnalysis, name: str) -> Blocks:
    return analysis.writer.derive_iteration(
        analysis.solution_snapshot, analysis.parse_state(name), 1
    )


def derive_action_value(analysis: BaseMDPAnalysis, name: str, action: str) -> Blocks:
    mdp, writer, snapshot = analysis.mdp, analysis.writer, analysis.solution_snapshot
    pair = analysis.parse_pair(name, action)
    value = snapshot.action_values[pair]
    rank = t"the best" if snapshot.is_best[pair] else t"below the best"
    yield Paragraph(t"In {name}, $Q({action}) = {Answer(value)}$, {rank}.")
    yield Equation(writer.format_action_value(snapshot, pair))
    yield Paragraph(
        t"$Q$ is the expected reward, plus the discounted optimal value of the next state:"
    )
    yield Equation(t"Q(s, a) = {BACKUP}")
    rows = [
        [
            mdp.get_state_name(target),
            probability,
            reward,
            snapshot.input_values[target] if target < mdp.size else 0,
        ]
        for probability, target, reward in mdp.list_outcomes(pair)[:40]
    ]
    yield Table([t"$s'$", t"$p$", t"$r$", t"$V(s')$"], rows)
    yield Heading(t"The value of {name}", 3)
    yield from derive_value(analysis, name)


def evaluate_iteration(analysis: BaseMDPAnalysis, index: int, name: str) -> Value:
    value: Value = analysis.get_iteration(index).values[analysis.parse_state(name)]
    return value


def derive_iteration(analysis: BaseMDPAnalysis, index: int, name: str) -> Blocks:
    return analysis.derive_iteration(index, analysis.parse_state(name))


def evaluate_value(analysis: BaseMDPAnalysis, name: str) -> Value:
    value: Value = analysis.solution.values[analysis.parse_state(name)]
    return value


def evaluate_action_value(analysis: BaseMDPAnalysis, name: str, action: str) -> Value:
    value: Value = analysis.solution.action_values[analysis.parse_pair(name, action)]
    return value


def evaluate_best_actions(analysis: BaseMDPAnalysis, name: str) -> str:
    return ", ".join(analysis.solution.get_best_actions(analysis.parse_state(name))) or "none"


def derive_optimum(analysis: BaseMDPAnalysis) -> Blocks:
    return derive_value(analysis, analysis.mdp.states[analysis.mdp.start])


QUANTITIES: dict[str, Quantity[BaseMDPAnalysis]] = index_quantities(
    Quantity("V", "optimal value", evaluate_value, derive_value, ("STATE",)),
    Quantity("Q", "action value", evaluate_action_value, derive_action_value, ("STATE", "ACTION")),
    Quantity("policy", "best actions", evaluate_best_actions, derive_value, ("STATE",)),
    Quantity("optimum", "optimal value of the start", attrgetter("optimum"), derive_optimum),
    *define_solver_quantities(evaluate_iteration, derive_iteration, ("STATE",)),
)

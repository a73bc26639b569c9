"""The report of a decision process."""

from copy import replace
from fractions import Fraction

from engine.analysis.decision.derivations import OPTIMALITY_EQUATION
from engine.analysis.decision.report import report_convergence, report_learning
from engine.analysis.mdp.base import BaseMDPAnalysis
from engine.analysis.mdp.figures import (
    build_graph,
    build_grid_world,
    format_long_label,
    is_graph_complete,
    tabulate_values,
)
from engine.arrays import Array
from engine.document.blocks import Blocks, BulletList, Heading, Inline, Paragraph, Table
from engine.document.figures import Chart, Graph, GridWorld
from engine.document.phrases import join_values, pluralize

MAX_LISTED_STATES = 40
MAX_DRAWN_CELLS = 900
MAX_LISTED_HORIZONS = 12
_MAX_READABLE_DENOMINATOR = 999


def draw_solution(analysis: BaseMDPAnalysis) -> GridWorld | Graph | None:
    """Return the grid or the graph, unless it is too large to read."""
    snapshot = analysis.solution_snapshot
    if analysis.layout and analysis.layout.cell_states.size <= MAX_DRAWN_CELLS:
        caption = "The optimal value of each cell, and its best directions."
        return replace(build_grid_world(analysis, snapshot), caption=caption)
    if not is_graph_complete(analysis.mdp):
        return None
    graph, _ = build_graph(analysis, snapshot, format_label=format_long_label)
    return replace(graph, caption="The transitions: each action, probability and reward.")


def build_figure(analysis: BaseMDPAnalysis) -> GridWorld | Graph | Chart:
    if groups := analysis.group_all_results():
        return analysis.build_curves(groups)
    return draw_solution(analysis) or analysis.build_residual_chart()


def build_report(analysis: BaseMDPAnalysis) -> Blocks:
    yield analysis.summarize_solution()
    if analysis.precision == "auto" and _has_long_fractions(analysis.solution.action_values):
        results = list(map(analysis.get_result, analysis.list_all_runs()))
        analysis = type(analysis)(analysis.inputs, "float", analysis.limits)
        analysis.add_results(results)
    mdp, writer, snapshot = analysis.mdp, analysis.writer, analysis.solution_snapshot
    yield from (Paragraph(note, "note") for note in analysis.notes)
    yield Heading("The decision process")
    yield BulletList(_list_formulation(analysis))
    if figure := draw_solution(analysis):
        yield figure
    yield Heading("The optimal values and policy")
    states = [
        state for state in range(min(mdp.size, MAX_LISTED_STATES)) if not mdp.is_terminal[state]
    ]
    caption = "The optimal values and the best actions."
    if mdp.size > MAX_LISTED_STATES:
        caption += f" These are among the first {MAX_LISTED_STATES} of {mdp.size:,} states."
    yield tabulate_values(analysis, snapshot, states, caption)
    yield Paragraph(t"The values satisfy Bellman's equation{_describe_next_values(analysis)}:")
    yield OPTIMALITY_EQUATION
    yield Paragraph(
        t"At the start, {mdp.states[mdp.start]}, "
        t"{writer.describe_best_actions(snapshot, mdp.start)}:"
    )
    yield from writer.list_action_values(snapshot, mdp.start)
    if analysis.inputs.horizon:
        yield Heading("The policy for each number of steps left")
        yield _tabulate_horizons(analysis, analysis.inputs.horizon, states[:5])
    else:
        yield from report_convergence(analysis)
    yield from report_learning(analysis)


def _has_long_fractions(values: Array) -> bool:
    return any(
        isinstance(x, Fraction) and x.denominator > _MAX_READABLE_DENOMINATOR
        for x in values[:1_000]
    )


def _describe_next_values(analysis: BaseMDPAnalysis) -> Inline:
    return t", where $V(s')$ has one step fewer left" if analysis.inputs.horizon else ""


def _list_formulation(analysis: BaseMDPAnalysis) -> list[Inline]:
    mdp, scope = analysis.mdp, analysis.definition.resolve_parameters(analysis.inputs.parameters)
    parameters = {name: float(value) for name, value in scope.items()}
    terminal_count = int(mdp.is_terminal.sum())
    terminals = t", of which {terminal_count:,} terminal" if terminal_count else t""
    items: list[Inline] = [
        t"States: {mdp.size:,}{terminals}. The start is {mdp.states[mdp.start]}.",
        t"Actions: {join_values(mdp.actions)}.",
    ]
    if grid := analysis.grid:
        slip, step_reward = parameters.pop("slip"), parameters.pop("step_reward")
        slipping = (
            t" with probability {1 - slip}, and to each side with {slip / 2}" if slip else t""
        )
        items += [
            t"Transitions: a move goes where intended{slipping}. A blocked move stays.",
            t"Rewards: every move pays {step_reward}. Entering a numbered cell also pays its "
            t"number, and ends the episode.",
        ]
        if grid.resets:
            items.append("Cliff: entering it pays its number alone, and returns to the start.")
    items.append(t"Discount: $γ = {parameters.pop('γ')}$.")
    if parameters:
        items.append(
            t"Parameters: {join_values(t'{name} = {x}' for name, x in parameters.items())}."
        )
    if horizon := analysis.inputs.horizon:
        items.append(t"Horizon: {pluralize(horizon, 'step')}.")
    return items


def _tabulate_horizons(analysis: BaseMDPAnalysis, horizon: int, states: list[int]) -> Table:
    mdp, rows = analysis.mdp, []
    states = list(dict.fromkeys([mdp.start, *states]))[:4]
    for steps_left in sorted({*range(1, min(horizon, MAX_LISTED_HORIZONS)), horizon}):
        snapshot = analysis.get_iteration(steps_left)
        row: list[Inline] = [str(steps_left)]
        for state in states:
            best = [mdp.actions[action] for action in snapshot.get_best_actions(state)]
            is_tied = len(best) == len(mdp.get_pairs(state)) > 1
            row += [snapshot.values[state], "any" if is_tied else join_values(best, max_count=3)]
        rows.append(row)
    header = [
        text for state in states for text in (t"${analysis.writer.format_value(state)}$", "action")
    ]
    return Table(["steps left", *header], rows, "The values and the best actions of some states.")

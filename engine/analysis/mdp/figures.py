"""A snapshot of a process as a grid world, a graph or a table."""

from collections.abc import Callable, Sequence
from itertools import islice

import numpy as np

from engine.analysis.decision.snapshot import Snapshot
from engine.analysis.mdp.base import BaseMDPAnalysis
from engine.document.blocks import Inline, Table
from engine.document.figures import Cell, Graph, GridWorld
from engine.document.phrases import join_values
from engine.mdp import MDP
from engine.mdp.model import Scalar
from engine.numbers import NumberFormat

MAX_GRAPH_STATES = 60
MAX_GRAPH_EDGES = 400
MAX_ACTION_COLUMNS = 6
# The rows and the columns that a large grid shows on each side of its focus.
_WINDOW_RADII = (30, 60)
_format_number = NumberFormat(digits=3, max_length=3)

# Makes an edge's label from its action, its probability and its reward.
type LabelFormatter = Callable[[str, Scalar, Scalar], str]


def build_grid_world(
    analysis: BaseMDPAnalysis, snapshot: Snapshot, focus: Cell | None = None
) -> GridWorld:
    """Draw a process that has a layout. With a `focus`, only the cells near it are filled in."""
    layout, grid, mdp = analysis.layout, analysis.grid, analysis.mdp
    if layout is None:
        raise ValueError("The process has no grid layout.")
    is_shown = np.full(layout.cell_states.shape, focus is None)
    if focus:
        is_shown[
            *(
                slice(max(x - radius, 0), x + radius)
                for x, radius in zip(focus, _WINDOW_RADII, strict=True)
            )
        ] = True
    rewards = {**grid.terminals, **grid.resets} if grid else {}
    walls, terminals, values, policy = set(), {}, {}, {}
    for row, column in np.argwhere(is_shown).tolist():
        state = layout.get_state(cell := (row, column))
        if cell in rewards or (state is not None and mdp.is_terminal[state]):
            terminals[cell] = rewards.get(cell, 0)
        elif state is None:
            walls.add(cell)
        else:
            values[cell] = snapshot.values.item(state)
            policy[cell] = [mdp.actions[action] for action in snapshot.get_best_actions(state)]
    shape = layout.row_count, layout.column_count
    return GridWorld(*shape, walls, terminals, layout.get_cell(mdp.start), values, policy)


def is_graph_complete(mdp: MDP) -> bool:
    """Return whether `build_graph` draws every transition."""
    return mdp.size <= MAX_GRAPH_STATES and len(mdp.next_states) <= MAX_GRAPH_EDGES


def _format_short_label(action: str, probability: Scalar, reward: Scalar) -> str:
    words = [action] if probability == 1 else [action, _format_number(float(probability))]
    sign = "+" if reward > 0 else "−"
    return " ".join([*words, sign + _format_number(abs(float(reward)))] if reward else words)


def format_long_label(action: str, probability: Scalar, reward: Scalar) -> str:
    label = f"{action}: {_format_number(probability)}"
    return f"{label}, r = {_format_number(reward).replace('-', '−')}" if reward else label


def build_graph(
    analysis: BaseMDPAnalysis,
    snapshot: Snapshot,
    focus: int | None = None,
    format_label: LabelFormatter = _format_short_label,
) -> tuple[Graph, list[int]]:
    """Return the graph, and the best actions' edges. A large one has only the edges of `focus`."""
    mdp = analysis.mdp
    states = range(mdp.size) if is_graph_complete(mdp) else [mdp.start if focus is None else focus]
    edges = (
        (state, pair, *outcome)
        for state in states
        for pair in mdp.get_pairs(state)
        for outcome in mdp.list_outcomes(pair)
    )
    sources, targets, labels, best_edges = list[int](), list[int](), list[str](), list[int]()
    for index, (state, pair, probability, target, reward) in enumerate(
        islice(edges, MAX_GRAPH_EDGES)
    ):
        sources.append(state)
        targets.append(target)
        labels.append(format_label(analysis.writer.get_pair_name(pair), probability, reward))
        best_edges += [index] if snapshot.is_best[pair] else []
    visible_states = sorted({*states, *targets})
    graph = Graph(
        visible_states,
        {state: mdp.get_state_name(state) for state in visible_states},
        sources,
        targets,
        labels,
        start=mdp.start if mdp.start in visible_states else None,
        finals={state for state in visible_states if state == mdp.size or mdp.is_terminal[state]},
    )
    return graph, best_edges


def tabulate_values(
    analysis: BaseMDPAnalysis,
    snapshot: Snapshot,
    states: Sequence[int],
    caption: Inline | None = None,
) -> Table:
    """List V, the best actions and, if there are few actions, each Q of `states`."""
    mdp = analysis.mdp
    actions = range(len(mdp.actions) if len(mdp.actions) <= MAX_ACTION_COLUMNS else 0)
    rows = []
    for state in states:
        action_values = {option.action: option.value for option in snapshot.list_actions(state)}
        best = join_values(
            (mdp.actions[k] for k in snapshot.get_best_actions(state)),
            max_count=4,
            empty="terminal",
        )
        rows.append(
            [
                mdp.states[state],
                snapshot.values[state],
                best,
                *(action_values.get(k, "") for k in actions),
            ]
        )
    header: list[Inline] = [
        "state",
        t"$V$",
        "best actions",
        *(t"$Q({mdp.actions[k]})$" for k in actions),
    ]
    return Table(header, rows, caption)

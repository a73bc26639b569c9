"""What the screen shows of a process: its picture, and pages of its tables."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from engine.analysis.decision.frames import Moment, get_snapshot
from engine.analysis.decision.learning import LearningResult, LearningRun
from engine.analysis.mdp.base import BaseMDPAnalysis
from engine.analysis.mdp.figures import build_graph, build_grid_world
from engine.document.blocks import Inline, Table
from engine.document.figures import Cell, Graph, GridWorld
from engine.mdp.model import Scalar

MAX_COLUMNS = 200
_ARROWS = {"up": "↑", "right": "→", "down": "↓", "left": "←"}


class Outline(NamedTuple):
    """The cells of a process. Without a layout, state i is the cell (i, 0).

    `default_cell` is where the largest reward is to be had, so that its equation is not trivial.
    """

    shape: tuple[int, int]
    default_cell: Cell
    has_layout: bool
    is_editable: bool
    parameter_defaults: dict[str, Fraction]


class GridFrame(NamedTuple):
    """A grid world, and the cells in which policy improvement has just changed the action."""

    world: GridWorld
    changed_cells: frozenset[Cell]


class GraphFrame(NamedTuple):
    """A graph, the edges of the best actions, and the value of each of its states."""

    graph: Graph
    best_edges: list[int]
    values: dict[int, Scalar]


class TablePage(NamedTuple):
    """Consecutive states of a table, and its cells (state, column) that stand out."""

    table: Table
    marked_cells: set[Cell]


def locate_states(analysis: BaseMDPAnalysis, states: tuple[int, ...]) -> list[Cell]:
    layout = analysis.layout
    return [layout.get_cell(state) if layout else (state, 0) for state in states]


def find_state(analysis: BaseMDPAnalysis, cell: Cell) -> int | None:
    return analysis.layout.get_state(cell) if analysis.layout else cell[0]


def find_default_state(analysis: BaseMDPAnalysis) -> int:
    """Return a state with the largest expected reward: the start, if that is one."""
    mdp = analysis.mdp
    rewards = mdp.maximize_by_state(mdp.expected_rewards).astype(float)
    rewards[mdp.is_terminal] = -np.inf
    return mdp.start if rewards[mdp.start] == rewards.max() else int(rewards.argmax())


def describe_outline(analysis: BaseMDPAnalysis) -> Outline:
    layout = analysis.layout
    return Outline(
        (layout.row_count, layout.column_count) if layout else (analysis.mdp.size, 1),
        locate_states(analysis, (find_default_state(analysis),))[0],
        layout is not None,
        analysis.grid is not None,
        dict(analysis.definition.defaults),
    )


def describe_grid(analysis: BaseMDPAnalysis, moment: Moment, focus: Cell) -> GridFrame:
    snapshot = get_snapshot(analysis, moment)
    world = build_grid_world(analysis, snapshot, focus)
    changed_cells = locate_states(analysis, tuple(snapshot.changed_states.tolist()))
    return GridFrame(world, frozenset(world.values.keys() & changed_cells))


def describe_graph(analysis: BaseMDPAnalysis, moment: Moment, focus: int) -> GraphFrame:
    snapshot = get_snapshot(analysis, moment)
    graph, best_edges = build_graph(analysis, snapshot, focus)
    states = (state for state in graph.states if state < analysis.mdp.size)
    return GraphFrame(graph, best_edges, {state: snapshot.values.item(state) for state in states})


def trace_learned_path(
    analysis: BaseMDPAnalysis, run: LearningRun, table: tuple[float, ...]
) -> list[Cell]:
    """Return the cells through which the greedy policy of a learned `table` goes from the start."""
    snapshot = analysis.get_learned_snapshot(LearningResult(run, (), (), np.array(table)))
    return locate_states(analysis, tuple(analysis.trace_greedy_path(snapshot)))


def tabulate_action_values(analysis: BaseMDPAnalysis, states: range) -> TablePage:
    """Return V* of `states` in column 0, and Q* of action i in column i + 1."""
    mdp, snapshot = analysis.mdp, analysis.solution_snapshot
    names, rows, marked_cells = mdp.actions[:MAX_COLUMNS], list[list[Inline]](), set[Cell]()
    for state in states:
        values = {option.action: option.value for option in snapshot.list_actions(state)}
        cells: list[Inline] = [values.get(action, "") for action in range(len(names))]
        rows.append([mdp.states[state], snapshot.values.item(state), *cells])
        marked_cells.update((state, action + 1) for action in snapshot.get_best_actions(state))
    return TablePage(Table(["state", "V", *names], rows), marked_cells)


def tabulate_horizon(analysis: BaseMDPAnalysis, states: range) -> TablePage:
    """Return the best actions of `states` with i + 1 steps left in column i.

    The marked cells are those that differ from the column before.
    """
    mdp, step_counts = analysis.mdp, range(1, min(analysis.iteration_count, MAX_COLUMNS) + 1)
    names = [_ARROWS[name] for name in mdp.actions] if analysis.layout else mdp.actions
    separator, rows = "" if analysis.layout else ", ", [[mdp.states[state]] for state in states]
    for snapshot in map(analysis.get_iteration, step_counts):
        for state, row in zip(states, rows, strict=True):
            actions = snapshot.get_best_actions(state)
            is_tied = len(actions) == len(mdp.get_pairs(state)) > 1
            row.append("any" if is_tied else separator.join(names[k] for k in actions))
    changed_cells = {
        (state, column)
        for state, row in zip(states, rows, strict=True)
        for column in range(1, len(step_counts))
        if row[column + 1] != row[column]
    }
    return TablePage(Table(["steps left", *map(str, step_counts)], rows), changed_cells)

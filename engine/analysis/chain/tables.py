"""The tables of the screen and of the report. A table names quantities, and pages evaluate them."""

from collections.abc import Sequence
from functools import cache
from string.templatelib import Template
from typing import Literal, NamedTuple

import numpy as np
from msgspec import Struct

from engine.analysis.chain.base import BaseChainAnalysis
from engine.analysis.chain.derivations.hitting import format_targets
from engine.analysis.quantity import QuantityKey
from engine.arrays import Indices
from engine.chain import MarkovChain
from engine.document.blocks import Inline, Value
from engine.symbolic.expression import Symbol

type TableName = Literal[
    "P",
    "jump",
    "canonical",
    "canonical_recurrent_first",
    "N",
    "absorption",
    "long_run",
    "hitting",
    "distribution",
    "power",
    "passage",
    "Z",
    "rewards",
    "counts",
]

MAX_DENSE_TABLE_STATES = 500
_MAX_SUMMARY_CLASSES = 3


class ColumnGroup(NamedTuple):
    """The columns of one quantity: one for each of `states`, or else a single column.

    `key` is the quantity's name and parameters. With `header`, the columns stand for the classes
    of `states`, and `header` precedes the name of each class.
    """

    key: QuantityKey
    states: Indices | None = None
    header: str | None = None

    @property
    def width(self) -> int:
        return 1 if self.states is None else len(self.states)


class ChainTable(Struct, frozen=True, eq=False):
    """The layout of a table whose rows are states. Rules stand before the two splits, unless 0."""

    analysis: BaseChainAnalysis
    title: Template
    row_states: Indices
    groups: Sequence[ColumnGroup]
    row_split: int = 0
    column_split: int = 0

    @property
    def column_count(self) -> int:
        return sum(group.width for group in self.groups)

    def locate_column(self, column: int) -> tuple[ColumnGroup, int | None]:
        """Return the group of a column, and its state."""
        for group in self.groups:
            if column < group.width:
                return group, None if group.states is None else int(group.states[column])
            column -= group.width
        raise IndexError(f"column must be below {self.column_count}.")

    def get_column_state(self, column: int) -> int | None:
        """Return the state of a column, unless it stands for a class or for no state."""
        group, state = self.locate_column(column)
        return state if group.header is None else None

    def get_header(self, column: int) -> Inline:
        analysis, (group, state) = self.analysis, self.locate_column(column)
        if state is None:
            return group.header or analysis.quantities[group.key[0]].label
        if group.header is None:
            return analysis.chain.states[state]
        return (
            f"{group.header} {analysis.format_class(analysis.chain.structure.class_index[state])}"
        )

    def get_key(self, row: int, column: int) -> QuantityKey:
        names, (group, state) = self.analysis.chain.states, self.locate_column(column)
        name = names[self.row_states[row]]
        if group.key == ("total_reward",) and name not in self.analysis.transient_axis:
            return "class", name
        return (*group.key, name) if state is None else (*group.key, name, names[state])

    def compute_page(self, rows: range, columns: range) -> list[list[Value]]:
        """Return the values in a rectangle, which is clipped to the table."""
        analysis, evaluate_table = self.analysis, cache(self.analysis.evaluate_table)
        names = analysis.chain.get_names(self.row_states[rows.start : rows.stop])

        def compute_column(column: int) -> list[Value]:
            group, state = self.locate_column(column)
            array = evaluate_table(*group.key)
            axis = array.axes[0]
            indices = () if state is None else (array.axes[1].index(analysis.chain.states[state]),)
            return [array.values[axis.index(row), *indices] if row in axis else "" for row in names]

        values = map(compute_column, range(self.column_count)[columns.start : columns.stop])
        return [list(row) for row in zip(*values, strict=True)]

    @property
    def initial_cell(self) -> tuple[int, int]:
        """A cell with an instructive value: the example state, and where it leads."""
        analysis, group = self.analysis, self.groups[0]
        chain, state = analysis.chain, analysis.example_state
        if group.key == ("hit",) and state in analysis.targets:
            state = next((k for k in range(chain.size) if k not in analysis.targets), state)
        elif group.key[0] in ("long_run", "stationary") and state in chain.transient:
            state = int(analysis.recurrent_axis.states[0])
        elif group.key == ("jump",):
            branching = (k for k in range(chain.size) if len(chain.transitions.get_row(k)[0]) > 1)
            state = next(branching, state)
        successors = chain.transitions.get_row(state)[0]
        successors = successors[successors != state]
        if group.key[0] == "law" and successors.size:
            state = int(successors[0])
        column = 0 if group.states is None else np.isin(group.states, successors).argmax()
        is_certain = group.key == ("hit",) and analysis.hitting.is_certain[state]
        if is_certain or (group.key == ("reward",) and len(self.groups) > 1):
            column = 1
        return int((self.row_states == state).argmax()), int(column)


def list_tables(analysis: BaseChainAnalysis) -> list[TableName]:
    """Return the tables that apply to the chain, in the order of the views."""
    chain = analysis.chain
    has_transient, is_small = bool(chain.transient.size), chain.size <= MAX_DENSE_TABLE_STATES
    has_passage = chain.is_irreducible and is_small and chain.size > 1
    conditions: dict[TableName, bool] = {
        "P": True,
        "jump": chain.is_continuous,
        "canonical": not chain.is_irreducible,
        "canonical_recurrent_first": not chain.is_irreducible,
        "N": has_transient,
        "absorption": has_transient,
        "long_run": True,
        "hitting": chain.size > 1,
        "distribution": True,
        "power": is_small,
        "passage": has_passage,
        "Z": has_passage,
        "rewards": True,
        "counts": analysis.model.fit is not None,
    }
    return [name for name, applies in conditions.items() if applies]


def create_table(analysis: BaseChainAnalysis, name: TableName, step: str = "3") -> ChainTable:
    """Return the layout of a table. `step` is the number of steps, the time, or a letter."""
    chain, states = analysis.chain, analysis.state_axis.states
    is_continuous = chain.is_continuous

    def create_square(title: Template, *key: str) -> ChainTable:
        return ChainTable(analysis, title, states, [ColumnGroup(key, states)])

    match name:
        case "P" if is_continuous:
            return create_square(t"The generator $Q$", "generator")
        case "P":
            return create_square(t"The transition matrix $P$", "P")
        case "jump":
            groups = [ColumnGroup(("jump",), states), ColumnGroup(("holding",))]
            title = t"The jump chain and the mean holding times"
            return ChainTable(analysis, title, states, groups, column_split=chain.size)
        case "canonical" | "canonical_recurrent_first":
            return _create_canonical_table(analysis, name != "canonical")
        case "N":
            groups = [ColumnGroup(("N",), chain.transient), ColumnGroup(("time",), header="t")]
            title = t"$N = (−T)^-1$" if is_continuous else t"$N = (I − Q)^-1$"
            return ChainTable(analysis, title, chain.transient, groups, 0, len(chain.transient))
        case "absorption":
            classes = chain.structure.first_states[chain.structure.recurrent_classes]
            groups = [
                ColumnGroup(("time",)),
                ColumnGroup(("variance",)),
                ColumnGroup(("end",), classes, "to"),
            ]
            title = t"Time to absorption, and absorption probabilities"
            return ChainTable(analysis, title, chain.transient, groups, column_split=2)
        case "long_run":
            return _create_long_run_table(analysis)
        case "hitting":
            keys = ["hit", "hit_time"]
            if not analysis.hitting.is_certain.all():
                keys.append("conditional_time")
            groups = [ColumnGroup((key,)) for key in keys]
            return ChainTable(analysis, t"Reaching {format_targets(analysis)}", states, groups)
        case "distribution":
            moment = t"at time {step}" if is_continuous else t"at step {step}"
            groups = [ColumnGroup(("law", step)), ColumnGroup(("long_run",))]
            title = t"The distribution {moment}, from {analysis.start_label}"
            return ChainTable(analysis, title, states, groups)
        case "power":
            exponent = Symbol(step) if (value := analysis.parse_step(step)) is None else value
            title = t"$P({exponent})$" if is_continuous else t"$P^{exponent}$"
            return create_square(title, "power", step)
        case "passage":
            return create_square(t"Mean first-passage times", "passage")
        case "Z":
            return create_square(t"The fundamental matrix $Z$", "Z")
        case "rewards":
            groups = [ColumnGroup(("reward",))]
            if chain.transient.size:
                groups.append(ColumnGroup(("total_reward",), header="before absorption"))
            if analysis.discount is not None:
                groups.append(ColumnGroup(("discounted_reward",)))
            return ChainTable(analysis, t"Rewards", states, groups)
        case "counts":
            return create_square(t"Observed transitions", "count")


def name_canonical_blocks(chain: MarkovChain) -> tuple[Template, Template]:
    """Return the symbols of the blocks among the transient and among the recurrent states."""
    transient, absorbing = (t"T", t"0") if chain.is_continuous else (t"Q", t"I")
    return transient, absorbing if chain.is_absorbing else t"C"


def _create_canonical_table(analysis: BaseChainAnalysis, is_recurrent_first: bool) -> ChainTable:
    chain, structure = analysis.chain, analysis.chain.structure
    recurrent_index, split = structure.recurrent_class_index, len(chain.transient)
    transient, closed = name_canonical_blocks(chain)
    if is_recurrent_first:
        is_large = structure.sizes[structure.class_index] > 1
        order = np.lexsort((recurrent_index, is_large, recurrent_index < 0))
        split, blocks = chain.size - split, t"${closed}$, $0$ over $R$, ${transient}$"
    else:
        order = recurrent_index.argsort(kind="stable")
        blocks = t"${transient}$, $R$ over $0$, ${closed}$"
    title = t"Canonical form: {blocks if chain.transient.size else t'every class is closed'}"
    group = ColumnGroup(("generator" if chain.is_continuous else "P",), order)
    split %= chain.size
    return ChainTable(analysis, title, order, [group], split, split)


def _create_long_run_table(analysis: BaseChainAnalysis) -> ChainTable:
    """Each π column is the stationary distribution of one class, and so sums to 1."""
    structure, states = analysis.chain.structure, analysis.state_axis.states
    title = t"The long run, from {analysis.start_label}"
    limit, return_time = ColumnGroup(("limit",)), ColumnGroup(("return",))
    if len(structure.recurrent_classes) == 1:
        return ChainTable(
            analysis, title, states, [ColumnGroup(("stationary",)), return_time, limit]
        )
    classes = structure.first_states[structure.is_closed & (structure.sizes > 1)]
    groups = [
        ColumnGroup(("long_run",), header="fraction of time"),
        limit,
        return_time,
        ColumnGroup(("stationary_in",), classes, "π of"),
    ]
    return ChainTable(analysis, title, states, groups, column_split=2)


def list_summary(analysis: BaseChainAnalysis, name: TableName) -> list[tuple[str, QuantityKey]]:
    """Return the label and the key of each single value that goes with a table."""
    chain, structure = analysis.chain, analysis.chain.structure
    names: list[str] = []
    match name:
        case "absorption" if len(analysis.inputs.initial) > 1:
            classes = structure.recurrent_classes[:_MAX_SUMMARY_CLASSES].tolist()
            return [("mean time", ("start_time",))] + [
                (
                    f"to {analysis.format_class(k)}",
                    ("start_end", chain.states[structure.first_states[k]]),
                )
                for k in classes
            ]
        case "hitting" if len(analysis.inputs.initial) > 1:
            names = ["start_hit", "start_hit_time"]
        case "long_run" if chain.is_regular and not (chain.is_continuous or chain.parameters):
            is_small = chain.size <= MAX_DENSE_TABLE_STATES
            names = ["mixing_time", "second_eigenvalue"] if is_small else []
        case "passage" | "Z":
            names = ["kemeny"]
        case "rewards":
            names = ["average_reward"]
        case "counts":
            names = ["log_likelihood", "order_test"]
    return [(analysis.quantities[name].label, (name,)) for name in names]

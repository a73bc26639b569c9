"""Why states form a class, why it is recurrent or transient, and which cycles give its period."""

import math
from collections import defaultdict, deque
from collections.abc import Iterator
from string.templatelib import Template

import numpy as np

from engine.analysis.chain.base import BaseChainAnalysis, format_state
from engine.chain import MarkovChain
from engine.document.blocks import (
    Answer,
    Blocks,
    BulletList,
    Equation,
    Heading,
    Inline,
    Paragraph,
    Table,
)
from engine.document.phrases import join_values, pluralize, truncate_table

type Edge = tuple[int, int]

_MAX_PROVED_STATES = 8
_MAX_LISTED_CLASSES = 20
_MAX_SINGLE_STATE_CLASSES = 3


def describe_chain(analysis: BaseChainAnalysis) -> Template:
    """Return one sentence that classifies the chain."""
    chain, structure = analysis.chain, analysis.chain.structure
    states = pluralize(chain.size, "state")
    if chain.is_irreducible:
        if chain.is_continuous:
            return t"The chain is irreducible: its {states} form one class."
        period = int(structure.periods[0])
        kind = t"aperiodic" if period == 1 else t"has period {period}"
        return t"The chain, with {states}, is irreducible and {kind}."
    count = len(chain.transient)
    if chain.is_absorbing:
        closed = t"{len(chain.absorbing):,} absorbing"
    else:
        classes = pluralize(len(structure.recurrent_classes), "class", "classes")
        closed = t"{chain.size - count:,} recurrent, in {classes}"
    return t"Of the {states}, {count:,} {'is' if count == 1 else 'are'} transient and {closed}."


def explain_recurrence(analysis: BaseChainAnalysis, class_index: int) -> Template:
    """Return why a class is transient, absorbing or recurrent."""
    chain, structure = analysis.chain, analysis.chain.structure
    if not structure.is_closed[class_index]:
        sources, targets, _ = chain.transitions.entries
        is_member = structure.class_index == class_index
        entry = int((is_member[sources] & ~is_member[targets]).argmax())
        source, target = chain.states[sources[entry]], chain.states[targets[entry]]
        return t"The transition {source} → {target} leaves it, and no path leads back."
    if structure.sizes[class_index] == 1:
        return t"No transition leaves it."
    return t"No transition leaves it, so the chain keeps returning to each state."


def derive_class(analysis: BaseChainAnalysis, name: str) -> Blocks:
    chain, structure = analysis.chain, analysis.chain.structure
    state = chain.get_index(name)
    class_index = int(structure.class_index[state])
    members, kind = structure.get_members(class_index), analysis.describe_class(class_index)
    if len(members) == 1:
        yield Paragraph(t"The class of {format_state(name)} has no other state, and is {kind}.")
    else:
        yield Paragraph(
            t"The class of {format_state(name)} is {analysis.format_class(class_index, 6)}: {kind}."
        )
    yield Paragraph(explain_recurrence(analysis, class_index))
    if len(members) == 1:
        yield Paragraph(t"No other state both reaches {format_state(name)} and is reached from it.")
        if not chain.is_continuous:
            has_loop = structure.periods[class_index] == 1
            yield Paragraph(
                t"Its loop gives it period 1." if has_loop else t"It has no cycle, so no period."
            )
        return
    walks = _ClosedWalks(chain, state)
    yield Heading("Why these states are one class", 3)
    yield Paragraph(t"Each is reached from {format_state(name)}, and leads back to it:")
    others = [other for other in members[: _MAX_PROVED_STATES + 1].tolist() if other != state]
    yield BulletList(
        [
            t"{chain.states[other]}: {walks.format_walk(walks.visit_state(other))}"
            for other in others
        ]
    )
    if (remaining_count := len(members) - len(others) - 1) > 0:
        yield Paragraph(t"The same holds for {pluralize(remaining_count, 'more state')}.")
    if chain.is_continuous:
        return
    yield Heading("The period", 3)
    yield Paragraph(
        t"It is the greatest common divisor of the lengths of all walks back to "
        t"{format_state(name)}."
    )
    witnesses, period = list(walks.iterate_period_witnesses()), int(structure.periods[class_index])
    yield BulletList([t"length {len(walk) - 1}: {walks.format_walk(walk)}" for walk in witnesses])
    yield Equation(t"gcd({join_values(len(walk) - 1 for walk in witnesses)}) = {Answer(period)}")
    if period > 1:
        subclasses = (
            t"{{{join_values(chain.get_names(subclass[:13]))}}}"
            for subclass in structure.get_subclasses(class_index)
        )
        yield Paragraph(
            t"No other walk lowers it, because every transition within the class leads to the "
            t"next of these cyclic subclasses: {join_values(subclasses, ' → ')}."
        )


def explain_period(analysis: BaseChainAnalysis, class_index: int) -> Template:
    """Return one sentence with the closed walks that give the period of a class."""
    structure = analysis.chain.structure
    walks = _ClosedWalks(analysis.chain, int(structure.first_states[class_index]))
    witnesses = (
        t"{walks.format_walk(walk)} has length {len(walk) - 1}"
        for walk in walks.iterate_period_witnesses()
    )
    period = int(structure.periods[class_index])
    conclusion = "so the class is aperiodic"
    if period > 1:
        conclusion = f"and every closed walk has a length divisible by {period}, its period"
    return (
        t"In {analysis.format_class(class_index)}, {join_values(witnesses, ' and ')}, {conclusion}."
    )


class _ClosedWalks:
    """Short walks from `root` back to itself, along the edges of one class."""

    def __init__(self, chain: MarkovChain, root: int) -> None:
        sources, targets, _ = chain.transitions.entries
        is_member = chain.structure.class_index == chain.structure.class_index[root]
        is_inner = is_member[sources] & is_member[targets]
        self._names = chain.states
        self._edges = edges = list(
            zip(sources[is_inner].tolist(), targets[is_inner].tolist(), strict=True)
        )
        self._forward = _BreadthFirstTree(root, edges)
        self._backward = _BreadthFirstTree(root, [(target, source) for source, target in edges])

    def format_walk(self, walk: list[int]) -> Template:
        return join_values((self._names[state] for state in walk), " → ", max_count=16)

    def visit_state(self, state: int) -> list[int]:
        return self._forward.trace_to_root(state)[::-1] + self._backward.trace_to_root(state)[1:]

    def iterate_period_witnesses(self) -> Iterator[list[int]]:
        """Yield closed walks, shortest first, each of which lowers the common divisor."""
        edge_by_length = {
            self._forward.depths[source] + 1 + self._backward.depths[target]: (source, target)
            for source, target in self._edges
        }
        divisor = 0
        for length, (source, target) in sorted(edge_by_length.items()):
            if math.gcd(divisor, length) != divisor:
                divisor = math.gcd(divisor, length)
                yield self._forward.trace_to_root(source)[::-1] + self._backward.trace_to_root(
                    target
                )


class _BreadthFirstTree:
    """Shortest paths from `root`."""

    def __init__(self, root: int, edges: list[Edge]) -> None:
        successors = defaultdict(list)
        for source, target in edges:
            successors[source].append(target)
        self.depths, self._parents = {root: 0}, dict[int, int]()
        queue = deque([root])
        while queue:
            state = queue.popleft()
            for target in successors[state]:
                if target not in self.depths:
                    self.depths[target], self._parents[target] = self.depths[state] + 1, state
                    queue.append(target)

    def trace_to_root(self, state: int) -> list[int]:
        path = [state]
        while path[-1] in self._parents:
            path.append(self._parents[path[-1]])
        return path


def tabulate_classes(analysis: BaseChainAnalysis) -> Blocks:
    """Yield a row for each class. Many transient classes of one state share a row."""
    chain, structure = analysis.chain, analysis.chain.structure
    is_grouped = (structure.sizes == 1) & ~structure.is_closed
    is_grouped &= is_grouped.sum() > _MAX_SINGLE_STATE_CLASSES
    indices = np.flatnonzero(~is_grouped)
    rows: list[list[Inline]] = [
        [
            analysis.format_class(index, 8),
            analysis.describe_class(index),
            explain_recurrence(analysis, index),
        ]
        for index in indices[:_MAX_LISTED_CLASSES].tolist()
    ]
    if names := chain.get_names(structure.first_states[is_grouped][:13]):
        reason = t"Each is a class of its own: once the chain leaves it, no path leads back."
        rows.insert(0, [join_values(names), "transient", reason])
    header, count = ["class", "kind", "reason"], len(indices) + bool(names)
    return truncate_table(header, rows, count, "The communicating classes.", _MAX_LISTED_CLASSES)


def tabulate_properties(analysis: BaseChainAnalysis) -> Table:
    chain = analysis.chain
    matrix = t"Q" if chain.is_continuous else t"P"
    properties = [
        ("irreducible", chain.is_irreducible, t"all states form one class"),
        ("regular", chain.is_regular, t"irreducible and aperiodic"),
        ("absorbing", chain.is_absorbing, t"every recurrent class is a single state"),
        (
            "reversible",
            chain.is_reversible,
            t"$π[i] {matrix}[i,j] = π[j] {matrix}[j,i]$ for a positive $π$",
        ),
    ]
    rows = [
        [name, "yes" if holds else "no", definition]
        for name, holds, definition in properties
        if name != "regular" or not chain.is_continuous
    ]
    return Table(["property", "holds", "definition"], rows, "The properties of the chain.")


def derive_class_count(analysis: BaseChainAnalysis) -> Blocks:
    count = Answer(analysis.chain.structure.class_count)
    yield Paragraph(
        t"The chain has {pluralize(count, 'communicating class', 'communicating classes')}."
    )
    yield Paragraph(describe_chain(analysis))
    yield Paragraph(t"Two states communicate if each can be reached from the other.")
    yield from tabulate_classes(analysis)
    yield tabulate_properties(analysis)

"""Positions of the player, with everything that a screen shows at each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.analysis.automaton.base import ARC_COLUMNS, BaseAutomatonAnalysis
from engine.analysis.automaton.merges import (
    describe_merges,
    explain_merges,
    format_sum_labels,
    list_count_sums,
)
from engine.automaton.model import Pair
from engine.document.blocks import Block, Inline, Table
from engine.document.figures import Graph

MAX_HIGHLIGHTED_ARCS = 1_000


class Timeline(NamedTuple):
    """The number of merges made at each step. The last step adds the probabilities."""

    merge_counts: Sequence[int]
    # The step at which the user's own merges begin, or 0 for ALERGIA.
    finals_step: int
    phase_names: Sequence[str]
    phase_indices: Sequence[int]
    words: Inline
    arc_count: int
    is_search_slow: bool

    @property
    def last_step(self) -> int:
        return len(self.merge_counts) - 1


class MergeStep(NamedTuple):
    """The automaton at one step, the merges that led to it, and the next merge."""

    graph: Graph
    title: Inline
    reason: Sequence[Block]
    merged_state: int | None
    count_sums: Sequence[Inline]
    sum_labels: dict[int, str]
    next_pair: Pair | None
    next_title: Inline
    next_reason: Sequence[Block]
    next_arcs: Sequence[int]


def build_timeline(analysis: BaseAutomatonAnalysis) -> Timeline:
    counts = list(analysis.learning.frame_boundaries)
    is_alergia = analysis.inputs.method == "alergia"
    last_phase = len(analysis.phase_names) - 1
    return Timeline(
        [*counts, counts[-1]],
        0 if is_alergia else counts.index(analysis.history.phase_boundaries[1]),
        [*analysis.phase_names, "Probabilities"],
        [*(min(analysis.get_phase_index(count), last_phase) for count in counts), last_phase + 1],
        analysis.describe_words(),
        len(analysis.automaton.sources),
        analysis.estimate_search_cost() > 0.05,
    )


def build_step(analysis: BaseAutomatonAnalysis, step: int) -> MergeStep:
    boundaries = analysis.learning.frame_boundaries
    frame = analysis.build_frame(min(step, len(boundaries) - 1))
    automaton, history = frame.automaton, analysis.history
    next_merges = range(*boundaries[step : step + 2]) if step + 1 < len(boundaries) else range(0)
    next_pair = history.get_pair(next_merges.start) if next_merges else None
    is_incident = np.isin(automaton.sources, next_pair or ()) | np.isin(
        automaton.targets, next_pair or ()
    )
    return MergeStep(
        analysis.build_graph(automaton, show_probabilities=step == len(boundaries)),
        describe_merges(analysis, frame.merges),
        explain_merges(analysis, frame.merges),
        history.get_pair(frame.merges[-1])[0] if frame.merges else None,
        list_count_sums(frame)[:20],
        format_sum_labels(frame),
        next_pair,
        describe_merges(analysis, next_merges, is_done=False),
        explain_merges(analysis, next_merges),
        np.flatnonzero(is_incident)[:MAX_HIGHLIGHTED_ARCS].tolist(),
    )


def tabulate_arcs(analysis: BaseAutomatonAnalysis, arcs: range) -> Table:
    """Return these arcs of the result, each with the inflow and the outflow of its source."""
    automaton = analysis.automaton
    rows = [
        [*analysis.get_arc_row(arc), int(automaton.inflow[source]), int(automaton.outflow[source])]
        for arc, source in zip(arcs, automaton.sources[arcs.start :], strict=False)
    ]
    return Table([*ARC_COLUMNS, "inflow", "outflow"], rows, column_split=len(ARC_COLUMNS) - 1)

"""The automaton's report: the answer, the four steps, and the transition matrix."""

from collections import defaultdict
from collections.abc import Iterator
from copy import replace
from itertools import islice

from engine.analysis.automaton import merges
from engine.analysis.automaton.base import ARC_COLUMNS, BaseAutomatonAnalysis
from engine.automaton.alergia import AlergiaHistory
from engine.automaton.compatibility import get_symbol_sets
from engine.automaton.model import Automaton
from engine.document.blocks import Answer, Blocks, Heading, Inline, Paragraph
from engine.document.phrases import join_values, pluralize, tabulate_matrix, truncate_table

_MAX_ROWS = 40
_MAX_MATRIX_STATES = 30
_MAX_DRAWN_ARCS = 70
_MAX_REPLAYED_SYMBOLS = 20_000


def build_report(analysis: BaseAutomatonAnalysis) -> Blocks:
    """Yield the report of an automaton's analysis."""
    state_count, arc_count = analysis.automaton.shape
    yield Paragraph(
        t"Merging reduces the {pluralize(analysis.learning.stages[0][0], 'state')} of "
        t"{pluralize(len(analysis.words), 'word')} to an automaton with "
        t"{pluralize(Answer(state_count), 'state')} and {pluralize(Answer(arc_count), 'arc')}.",
        "summary",
    )
    yield from (Paragraph(note, "note") for note in analysis.notes)
    yield from _describe_counting(analysis)
    if isinstance(analysis.history, AlergiaHistory):
        yield from _describe_alergia(analysis, analysis.history)
        yield Heading("Step 3: probabilities")
    else:
        yield from _describe_full_merges(analysis)
        yield from _describe_half_merges(analysis)
        yield Heading("Step 4: probabilities")
    yield from _describe_probabilities(analysis)
    yield from _describe_matrix(analysis)
    yield from _describe_scores(analysis)


def _draw_step(analysis: BaseAutomatonAnalysis, stage_index: int, merge_count: int) -> Blocks:
    state_count, arc_count = analysis.learning.stages[stage_index]
    size = t"{pluralize(state_count, 'state')} and {pluralize(arc_count, 'arc')}"
    if arc_count > _MAX_DRAWN_ARCS:
        yield Paragraph(t"This gives {size}.")
        return
    graph = analysis.build_graph(analysis.rebuild_automaton(merge_count))
    yield replace(graph, caption=t"After step {stage_index + 1}: {size}. Labels are symbol:count.")


def _describe_counting(analysis: BaseAutomatonAnalysis) -> Blocks:
    words = analysis.history.words
    if analysis.inputs.method == "alergia":
        yield Heading("Step 1: the prefix tree")
        yield Paragraph(
            t"Words with a common prefix share a path from state 0, and each ends with an arc ε "
            t"to the final state. The words are {analysis.describe_words()}."
        )
        yield from _draw_step(analysis, 0, 0)
        return
    yield Heading("Step 1: one path for each word")
    yield Paragraph(
        t"Each word gets its own path from state 0, with a count of 1 on every arc. The states "
        t"are numbered along the words, and the last state of each word is final."
    )
    rows: Iterator[list[Inline]] = (
        [words.format_word(word), t"{int(offset) + 1} to {int(offset) + len(word)}"]
        for word, offset in zip(words, words.offsets, strict=True)
    )
    yield from truncate_table(["word", "states"], rows, len(words), "The words.", max_rows=12)
    yield from _draw_step(analysis, 0, 0)


def _describe_full_merges(analysis: BaseAutomatonAnalysis) -> Blocks:
    history, words = analysis.history, analysis.history.words
    merge_count = history.phase_boundaries[0]
    yield Heading("Step 2: merges of 100% compatible states")
    yield Paragraph(
        t"Two states are 100% compatible if they have the same incoming symbols and the same "
        t"outgoing symbols. Each group merges into its lowest state, and arcs with the same "
        t"source, symbol and target add their counts."
    )
    if not merge_count:
        yield Paragraph(t"No two states are 100% compatible.")
        return
    targets, sources = history.merge_targets[:merge_count], history.merge_sources[:merge_count]
    groups = sorted(set(targets.tolist()))
    sums: defaultdict[int, list[Inline]] = defaultdict(list)
    if len(words.codes) <= _MAX_REPLAYED_SYMBOLS:
        frame = analysis.learning.build_frame(range(merge_count))
        for arc, line in zip(frame.count_sums, merges.list_count_sums(frame), strict=True):
            source, target = int(frame.automaton.sources[arc]), int(frame.automaton.targets[arc])
            sums[source or target].append(line)
    rows: list[list[Inline]] = [
        [
            state,
            join_values(map(int, sources[targets == state]), max_count=6),
            *(words.symbols[code] for code in words.codes[state - 1 : state + 1]),
            *([join_values(sums[state], "; ", max_count=3, empty="")] if sums else []),
        ]
        for state in groups[:_MAX_ROWS]
    ]
    header = ["state", "merged with", "in", "out", *(["counts that add"] if sums else [])]
    yield from truncate_table(header, rows, len(groups), "The 100% merges.", _MAX_ROWS)
    yield from _draw_step(analysis, 1, merge_count)


def _describe_half_merges(analysis: BaseAutomatonAnalysis) -> Blocks:
    history = analysis.history
    first_index, first_inner_index, merge_count = history.phase_boundaries
    yield Heading("Step 3: merges of 50% compatible states")
    yield Paragraph(
        t"Two states are 50% compatible if they have the same incoming symbols or the same "
        t"outgoing symbols. The final states merge first, since no symbol leaves any of them."
    )
    if analysis.inputs.merges is None:
        yield Paragraph(
            t"Of the other pairs, only those merge that have the same exit probabilities or the "
            t"same entry probabilities, because such a merge changes the probability of no word."
        )
    groups = [range(index, index + 1) for index in range(first_inner_index, merge_count)]
    if first_inner_index > first_index:
        groups.insert(0, range(first_index, first_inner_index))
    if len(history.words.codes) > _MAX_REPLAYED_SYMBOLS:
        yield Paragraph(t"There are {pluralize(merge_count - first_index, 'merge')}.")
    elif groups:
        header = ["state", "merged with", "in common", "counts that add", "cost in bits"]
        rows = [_build_merge_row(analysis, group) for group in groups[:_MAX_ROWS]]
        caption = "The 50% merges, each with the log-likelihood that the words lose by it."
        if not any(row[-1] for row in rows):
            header, rows, caption = header[:-1], [row[:-1] for row in rows], "The 50% merges."
        yield from truncate_table(header, rows, len(groups), caption, _MAX_ROWS)
    yield from _draw_step(analysis, 2, merge_count)


def _build_merge_row(analysis: BaseAutomatonAnalysis, group: range) -> list[Inline]:
    before, pair = analysis.rebuild_automaton(group.start), analysis.history.get_pair(group.start)
    sources = analysis.history.merge_sources[group.start : group.stop]
    sums = merges.list_count_sums(analysis.learning.build_frame(group))
    return [
        pair[0],
        join_values(map(int, sources), max_count=6),
        _describe_common_symbols(before, pair),
        join_values(sums, "; ", max_count=3, empty=""),
        round(analysis.compute_merge_cost(before, pair), 3),
    ]


def _describe_common_symbols(automaton: Automaton, pair: tuple[int, int]) -> Inline:
    first, second = (get_symbol_sets(automaton, state) for state in pair)
    if not first.outgoing:
        return "final"
    shared = (
        t"{name} {merges.join_symbols(symbols)}"
        for name, symbols, other in zip(("in", "out"), first, second, strict=True)
        if symbols == other
    )
    return join_values(shared)


def _describe_alergia(analysis: BaseAutomatonAnalysis, history: AlergiaHistory) -> Blocks:
    yield Heading("Step 2: merges by ALERGIA")
    yield Paragraph(
        t"A state merges into an earlier one if, for every symbol after every suffix, their two "
        t"frequencies differ by at most Hoeffding's bound "
        t'$sqrt(1/2 · "ln"(2/α) · (1/n₁ + 1/n₂))$. Here $n₁$ and $n₂$ count the words that read '
        t"the suffix, and $α$ is the significance {analysis.significance} times its frequency."
    )
    rows: list[list[Inline]] = [
        [
            int(state),
            test.red_state,
            merges.describe_test_event(analysis, test),
            round(test.difference, 4),
            round(test.bound, 4),
            "merged" if test.is_passed else "kept",
        ]
        for state, test in islice(zip(history.merge_sources, history.tests, strict=True), _MAX_ROWS)
    ]
    header = ["state", "compared with", "symbol", "difference", "bound", "result"]
    caption = "For each state, the test that fails or comes closest to failing."
    yield from truncate_table(header, rows, len(history), caption, _MAX_ROWS)
    yield from _draw_step(analysis, 1, len(history))


def _describe_probabilities(analysis: BaseAutomatonAnalysis) -> Blocks:
    arc_count = len(analysis.automaton.sources)
    yield Paragraph(
        t"The exit probability of an arc is its count divided by the outflow of its source. Its "
        t"entry probability is its count divided by the inflow of its target. At every inner "
        t"state, inflow and outflow are equal."
    )
    if arc_count <= _MAX_DRAWN_ARCS:
        caption = "The probabilistic automaton. Labels are symbol:exit probability."
        yield replace(analysis.build_graph(show_probabilities=True), caption=caption)
    header = [*ARC_COLUMNS[:4], "outflow", "exit", "inflow", "entry"]
    rows = (_build_arc_row(analysis, arc) for arc in range(arc_count))
    caption = "The arcs: exit = count ÷ outflow, and entry = count ÷ inflow."
    yield from truncate_table(header, rows, arc_count, caption, _MAX_DRAWN_ARCS)


def _build_arc_row(analysis: BaseAutomatonAnalysis, arc: int) -> list[Inline]:
    automaton = analysis.automaton
    *cells, exit_probability, entry_probability = analysis.get_arc_row(arc)
    outflow = int(automaton.outflow[automaton.sources[arc]])
    inflow = int(automaton.inflow[automaton.targets[arc]])
    return [*cells, outflow, exit_probability, inflow, entry_probability]


def _describe_matrix(analysis: BaseAutomatonAnalysis) -> Blocks:
    if len(analysis.automaton.states) > _MAX_MATRIX_STATES:
        return
    chain = analysis.automaton.chain()
    yield Heading("The transition matrix")
    yield Paragraph(
        t"$P[i,j]$ is the sum of the exit probabilities of the arcs from $i$ to $j$. The final "
        t"state is absorbing."
    )
    yield tabulate_matrix(chain.states, chain.states, chain.to_array(), t"The matrix $P$.")


def _describe_scores(analysis: BaseAutomatonAnalysis) -> Blocks:
    if words := analysis.scored_words:
        yield Heading("Probabilities of words")
        rows = analysis.score_words(words[:_MAX_ROWS])
        yield from truncate_table(["word", "probability"], rows, len(words), "The scored words.")

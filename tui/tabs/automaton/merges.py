"""The automaton, merge by merge."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import partial
from typing import override

from textual.app import ComposeResult
from textual.containers import Horizontal

from engine.analysis.automaton.inputs import AutomatonInputs
from engine.analysis.automaton.results import AutomatonAnalysis
from engine.analysis.automaton.steps import (
    MergeStep,
    Timeline,
    build_step,
    build_timeline,
    tabulate_arcs,
)
from engine.analysis.quantity import QuantityKey
from engine.document.blocks import Block, Paragraph
from engine.document.figures import Graph
from engine.document.phrases import pluralize
from tui.bindings import bind_pair
from tui.services.activity import async_action
from tui.state.views.automaton import AutomatonViewState
from tui.tabs.player import PlayerView
from tui.widgets.graph import Emphasis, GraphHighlights, GraphView
from tui.widgets.matrix import MAX_COPIED_ROWS, VirtualTable
from tui.widgets.text import DocumentView, set_title

MAX_PREFETCHED_STATES = 64


class MergesView(PlayerView[AutomatonInputs, AutomatonViewState, AutomatonAnalysis]):
    """The automaton, merge by merge. An arc shows its symbol and its count. The state that has
    just merged is reversed, the counts that add are highlighted, and the next pair is in <angles>.
    """

    NAME = "merges"
    TITLE = "Merges"
    FRAME_SECONDS = 1.0

    BINDINGS = [*bind_pair("up down", "select_state", "Previous or next state", "↑↓ state")]
    SCOPED_CSS = False
    DEFAULT_CSS = """
    MergesView > Horizontal { height: 6; max-height: 50%; }
    .-tall MergesView > Horizontal { height: 8; }
    """

    _merge_step: MergeStep | None = None
    _is_search_slow = False

    @override
    def compose(self) -> ComposeResult:
        self._graph = GraphView(classes="pane")
        self._reason, self._sums = DocumentView(classes="pane"), DocumentView(classes="pane")
        yield self._graph
        yield Horizontal(self._reason, self._sums)

    @override
    async def update_content(self) -> None:
        timeline = await self.compute(build_timeline)
        self.last_step, self._is_search_slow = timeline.last_step, timeline.is_search_slow
        merge_step = self._merge_step = await self.compute(build_step, self.step)
        self.status = describe_phases(timeline, self.step)
        self.selected_key = self._get_key(timeline, merge_step)
        state_count, arc_count = len(merge_step.graph.states), len(merge_step.graph.sources)
        size = t"{pluralize(state_count, 'state')}, {pluralize(arc_count, 'arc')}"
        set_title(self._graph, t"Words: {timeline.words}", size)
        self._graph.show(
            merge_step.graph, self._build_highlights(merge_step, self.step), self.number_format
        )
        await self._show_reason(merge_step)
        await self._show_sums(merge_step)
        self.set_timer(0.03, partial(self.call_after_refresh, self._prefetch_neighbors))

    def _get_selected_state(self, merge_step: MergeStep) -> int:
        states = merge_step.graph.states
        requested = (merge_step.merged_state or 0) if self.state.state is None else self.state.state
        return int(states[min(bisect_left(states, min(requested, 2**62)), len(states) - 1)])

    def _get_key(self, timeline: Timeline, merge_step: MergeStep) -> QuantityKey:
        if self.state.state is not None:
            merge_count = timeline.merge_counts[self.step]
            return "flow_after", str(merge_count), str(self._get_selected_state(merge_step))
        return ("kept",) if self.step == self.last_step else ("step", str(self.step))

    def _build_highlights(self, merge_step: MergeStep, step: int) -> GraphHighlights:
        states = dict.fromkeys(merge_step.next_pair or (), Emphasis.WARNING)
        selected = None if self.state.state is None else self._get_selected_state(merge_step)
        if self.state.previews_merge and merge_step.next_pair:
            edges = dict.fromkeys(merge_step.next_arcs, Emphasis.WARNING)
            return GraphHighlights(merge_step.next_pair[0], states=states, edges=edges)
        if merge_step.merged_state is None or step == self.last_step:
            return GraphHighlights(selected, states=states)
        return GraphHighlights(
            self._get_selected_state(merge_step),
            states={merge_step.merged_state: Emphasis.SUCCESS} | states,
            edges=dict.fromkeys(merge_step.sum_labels, Emphasis.SUCCESS),
            labels=merge_step.sum_labels,
        )

    async def _show_reason(self, merge_step: MergeStep) -> None:
        if self.step == self.last_step:
            set_title(self._reason, "Exit probability = count ÷ outflow")
            self._reason.show(await self._summarize(("kept",)), self.number_format)
        elif merge_step.next_pair and (self.state.previews_merge or not self.step):
            set_title(self._reason, merge_step.next_title)
            self._reason.show(merge_step.next_reason, roles="warning")
        else:
            set_title(self._reason, merge_step.title)
            self._reason.show(merge_step.reason)

    async def _show_sums(self, merge_step: MergeStep) -> None:
        title, roles = "Arc counts", ""
        blocks: Sequence[Block]
        if self.state.state is not None and self.selected_key:
            title, blocks = (
                f"State {self.selected_key[-1]}",
                await self._summarize(self.selected_key),
            )
        elif self.step == self.last_step:
            title, blocks = "Mean length", await self._summarize(("length",))
        elif self.state.previews_merge:
            blocks = [Paragraph("Arcs that come to share source, symbol and target will add.")]
        elif not self.step:
            hint = " Press → to merge the two highlighted states." if merge_step.next_pair else ""
            blocks = [Paragraph(f"Each word has its own path. An arc shows symbol:count.{hint}")]
        elif merge_step.count_sums:
            blocks, roles = [Paragraph(line) for line in merge_step.count_sums], "success bold"
        else:
            blocks = [Paragraph("No arcs became parallel, so the counts are unchanged.")]
        set_title(self._sums, title)
        self._sums.show(blocks, self.number_format, roles)

    async def _summarize(self, key: QuantityKey) -> list[Block]:
        return await self.compute(
            AutomatonAnalysis.summarize_quantity, key, in_background=self._is_search_slow
        )

    @async_action
    async def _prefetch_neighbors(self) -> None:
        """Lay out the next step's graph while the app is idle, so that the next key only paints."""
        is_small = self._merge_step and len(self._merge_step.graph.states) <= MAX_PREFETCHED_STATES
        if is_small and self.step < self.last_step and self.client.is_instant(self.shown_inputs):
            step = await self.compute(build_step, self.step + 1)
            self._graph.prefetch(step.graph, self._build_highlights(step, self.step + 1))

    @override
    async def get_derivation(self) -> Sequence[Block]:
        keys = [("kept",), ("length",)] if self.selected_key == ("kept",) else [self.selected_key]
        derive, is_slow = AutomatonAnalysis.derive_quantity, self._is_search_slow
        return [
            block
            for key in filter(None, keys)
            for block in await self.compute(derive, key, in_background=is_slow)
        ]

    @override
    async def get_table(self) -> VirtualTable:
        return VirtualTable.from_table(await self.compute(tabulate_arcs, range(MAX_COPIED_ROWS)))

    @override
    async def get_figure(self) -> Graph | None:
        return self._merge_step.graph if self._merge_step else None

    @override
    def get_zoomed_pane(self) -> GraphView:
        return self._graph

    @override
    def go_to_step(self, step: int) -> None:
        super().go_to_step(step)
        self.update_state(previews_merge=False, state=None)

    @override
    def advance_frame(self) -> bool:
        """Highlight each pair for one frame before it merges."""
        if self._merge_step and self._merge_step.next_pair and not self.state.previews_merge:
            self.update_state(previews_merge=True)
            return True
        return super().advance_frame()

    def action_select_state(self, distance: int) -> None:
        if merge_step := self._merge_step:
            states = merge_step.graph.states
            index = bisect_left(states, self._get_selected_state(merge_step)) + distance
            self.update_state(state=int(states[index % len(states)]))

    def on_graph_view_state_clicked(self, event: GraphView.StateClicked) -> None:
        self.update_state(state=event.state)


def describe_phases(timeline: Timeline, step: int) -> str:
    """Return the phases, with those that are done ticked, and the count of merges."""
    current = timeline.phase_indices[step]
    phases = (
        f"{'✓' if index < current else '●' if index == current else '○'} {name}"
        for index, name in enumerate(timeline.phase_names)
    )
    return f"{' '.join(phases)}  {timeline.merge_counts[step]:,}/{timeline.merge_counts[-1]:,}"

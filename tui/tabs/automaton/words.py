"""Words, their paths and their probabilities."""

from typing import override

from textual.app import ComposeResult
from textual.containers import Horizontal

from engine.analysis.automaton.inputs import AutomatonInputs
from engine.analysis.automaton.results import AutomatonAnalysis
from engine.analysis.automaton.steps import build_timeline
from engine.document.blocks import Table
from tui.bindings import bind_key, bind_pair
from tui.state.view_state import Cursor
from tui.state.views.automaton import AutomatonViewState
from tui.tabs.view import View
from tui.widgets.graph import Emphasis, GraphHighlights, GraphView
from tui.widgets.matrix import MatrixView, VirtualTable
from tui.widgets.text import Explanation, set_title

_WORD_COUNT = 12
_LIST_NAMES = ("input", "likeliest", "sampled", "scored")


class WordList(MatrixView, can_focus=False):
    """Words with their probabilities. The view moves one cursor across all of its lists."""


class WordsView(View[AutomatonInputs, AutomatonViewState, AutomatonAnalysis]):
    """A word's paths through the result, its probability and what may follow it. Choose one of
    your words, one of the likeliest or one drawn at random, or press / and type your own.
    """

    NAME = "words"
    TITLE = "Words"

    BINDINGS = [
        *bind_pair("up down", "move_row", "Previous or next word", "←→↑↓ word"),
        *bind_pair("left right", "move_column", "Previous or next list"),
        bind_key("d", "draw_words", "Draw other words", "d draw"),
    ]
    SCOPED_CSS = False
    DEFAULT_CSS = """
    WordsView > Horizontal { height: 6; max-height: 40%; }
    .-tall WordsView > Horizontal { height: 11; }
    """

    _cursor: Cursor = (0, 0)
    _list_count = 1

    @override
    def compose(self) -> ComposeResult:
        self._graph = GraphView(classes="pane")
        self._lists = [WordList(classes="pane") for _ in _LIST_NAMES]
        yield self._graph
        yield Explanation()
        yield Horizontal(*self._lists)

    @override
    async def update_content(self) -> None:
        is_slow = (await self.compute(build_timeline)).is_search_slow
        lists = await self.compute(AutomatonAnalysis.list_words, _WORD_COUNT, in_background=is_slow)
        self._list_count = len(lists)
        row, column = self.state.cursor or (0, 0)
        column = min(column, len(lists) - 1)
        words = lists[_LIST_NAMES[column]]
        self._cursor = row, column = min(row, max(0, len(words) - 1)), column
        for index, (name, widget) in enumerate(zip(_LIST_NAMES, self._lists, strict=True)):
            if widget.display != (name in lists):
                widget.display = name in lists
            table = VirtualTable.from_table(Table(["", ""], lists.get(name, [])), has_header=False)
            is_selected = index == column and self.state.word is None
            widget.show(table, (row, 0) if is_selected else None, self.number_format)
            set_title(widget, f"{name.capitalize()} words")
        word = (words[row][0] if words else "") if self.state.word is None else self.state.word
        arcs, states = await self.compute(AutomatonAnalysis.trace_word, word)
        highlights = GraphHighlights(
            max(states, default=None), edges=dict.fromkeys(arcs, Emphasis.SUCCESS)
        )
        graph = await self.compute(AutomatonAnalysis.build_figure)
        self._graph.show(graph, highlights, self.number_format)
        set_title(self._graph, t"The paths that read {word or 'ε'}")
        await self.explain_quantity(("word", word))

    @override
    async def get_table(self) -> VirtualTable:
        lists = await self.compute(AutomatonAnalysis.list_words, _WORD_COUNT)
        rows = [[word, name, x] for name, words in lists.items() for word, x in words]
        return VirtualTable.from_table(Table(["word", "list", "probability"], rows))

    @override
    def get_zoomed_pane(self) -> GraphView:
        return self._graph

    @override
    def select_cell(self, matrix: MatrixView, cursor: Cursor) -> None:
        column = next(index for index, widget in enumerate(self._lists) if widget is matrix)
        self.update_state(cursor=(cursor[0], column), word=None)

    def action_move_row(self, distance: int) -> None:
        row, column = self._cursor
        self.update_state(cursor=(max(0, row + distance), column), word=None)

    def action_move_column(self, distance: int) -> None:
        row, column = self._cursor
        self.update_state(cursor=(row, (column + distance) % self._list_count), word=None)

    def action_draw_words(self) -> None:
        self.update_inputs(seed=self.inputs.seed + 1)

"""The Automaton tab."""

from copy import replace
from functools import partial
from typing import Any, override

from engine.analysis.automaton.base import MAX_MERGE_CHOICES
from engine.analysis.automaton.inputs import AutomatonInputs, open_words
from engine.analysis.automaton.results import AutomatonAnalysis
from engine.analysis.automaton.steps import build_timeline
from engine.numbers import parse_number
from engine.source import Source
from tui.bindings import Command, bind_key
from tui.services.activity import async_action
from tui.state.views.automaton import AutomatonViewState
from tui.tabs.automaton.arcs import ArcsView
from tui.tabs.automaton.base import merge_pair
from tui.tabs.automaton.merges import MergesView
from tui.tabs.automaton.pairs import PairsView
from tui.tabs.automaton.words import WordsView
from tui.tabs.component import OpenInTab
from tui.tabs.text_tab import TextTab
from tui.widgets.matrix import TO_END
lazy from engine.analysis.chain.inputs import ChainInputs
lazy from tui.screens.picker import Item


class AutomatonTab(TextTab[AutomatonInputs, AutomatonViewState, AutomatonAnalysis]):
    """Learns a probabilistic automaton from words."""

    VIEWS = (MergesView, PairsView, ArcsView, WordsView)
    EDITOR_HINT = "One word a line; ε is the empty word; spaces separate longer symbols"

    BINDINGS = [
        bind_key("m", "choose_merge", "Choose a merge", "m merge"),
        bind_key("c", "open_chain", "Open the result as a chain", "c chain"),
        bind_key("slash", "trace_word", "Trace a word, or continue a prefix"),
        bind_key("a", "switch_method", "Learn by ALERGIA, or by compatibility"),
        bind_key("A", "set_significance", "Set ALERGIA's significance"),
    ]

    @override
    def create_inputs(self, source: Source) -> AutomatonInputs:
        inputs = open_words(source)
        return replace(inputs, method="alergia") if source == Source("coin-runs") else inputs

    @override
    def apply_text(self, text: str) -> AutomatonInputs:
        inputs = self._drop_merges()
        self.update_state(step=TO_END, state=None)
        return replace(inputs, source=Source(inputs.source.name, text))

    def _drop_merges(self) -> AutomatonInputs:
        """Return the inputs without chosen merges, which stay open under their current name."""
        if self.inputs.merges is None:
            return self.inputs
        source = self.inputs.source.load(self.model.limits)
        self.notify(f"Your merges are kept under o, as '{source.name}'.", severity="warning")
        return replace(self.inputs, source=self.model.documents.rename_source(source), merges=None)

    def _relearn(self, **changes: Any) -> None:
        self.model.set_inputs(replace(self._drop_merges(), **changes))
        self.update_state(step=None, state=None)

    @override
    def list_commands(self) -> list[Command]:
        symbol = "move" if self.inputs.symbol == "piece" else "piece"
        use_symbol = partial(self._relearn, symbol=symbol)
        return [
            *super().list_commands(),
            Command(f"PGN: use the {symbol} as the symbol", use_symbol),
        ]

    @async_action
    async def action_choose_merge(self) -> None:
        await self.compute_for_edit(AutomatonAnalysis.get_chosen_merges, 0)
        timeline = await self.compute_for_edit(build_timeline)
        step = min(max(self.state.step or 0, timeline.finals_step), timeline.last_step)
        self.update_state(step=step)
        merge_count = timeline.merge_counts[step]
        choices = await self.compute_for_edit(
            AutomatonAnalysis.list_merge_choices, merge_count, in_background=timeline.is_search_slow
        )
        items: list[Item[tuple[int, int] | None]] = [
            Item("{} and {}".format(*pair), pair, f"{_describe_cost(cost):<17} {reason}")
            for pair, cost, reason in choices
        ]
        items.append(Item("The default merges", None, "every lossless pair"))
        description = "Each legal pair, with the log-likelihood that the words would lose."
        if len(choices) == MAX_MERGE_CHOICES:
            description += f" These are the lowest {MAX_MERGE_CHOICES} pairs."
        if pair := await self.choose("Choose a merge", items, description, is_compact=True):
            await merge_pair(self, merge_count, pair)
        else:
            self.model.set_inputs(self._drop_merges())

    @async_action
    async def action_open_chain(self) -> None:
        source = await self.compute_for_edit(AutomatonAnalysis.build_chain_source)
        self.post_message(OpenInTab("chain", ChainInputs(source), "n"))

    @async_action
    async def action_trace_word(self) -> None:
        description = "A word to trace, or a prefix, to see what may follow it."
        word = await self.prompt("Trace a word", description, self.state.word or "", str)
        self.show_view("words")
        self.update_state(word=word)

    def action_switch_method(self) -> None:
        self._relearn(method="compatibility" if self.inputs.method == "alergia" else "alergia")

    @async_action
    async def action_set_significance(self) -> None:
        def check_significance(text: str) -> str:
            parse_number(text)
            return text.strip()

        significance = await self.prompt(
            "ALERGIA's significance",
            "A higher level keeps more states apart.",
            str(self.inputs.significance),
            check_significance,
        )
        self._relearn(method="alergia", significance=significance)


def _describe_cost(bits: float) -> str:
    return f"{'costs' if bits > 0 else 'gains'} {abs(bits):.3g} bits" if bits else "lossless"

"""The Knight tab."""

from copy import replace
from typing import override

from engine.analysis.decision.inputs import describe_training
from engine.analysis.knight.inputs import KnightInputs
from engine.analysis.knight.results import KnightAnalysis
from engine.errors import InputError, quote_text
from engine.numbers import parse_number
from engine.source import Source
from tui.bindings import Command, bind_key
from tui.services.activity import async_action
from tui.state.views.knight import KnightViewState
from tui.tabs.component import OpenInTab
from tui.tabs.knight.board import BoardEditor, KnightView
from tui.tabs.knight.decision_views import (
    KnightCompareView,
    KnightLearnView,
    KnightSolveView,
    select_run,
)
from tui.tabs.knight.play import PlayView
from tui.tabs.knight.score import ScoreView
from tui.tabs.knight.watch import WatchView
from tui.tabs.tab import ModelTab
lazy from engine.analysis.chain.inputs import ChainInputs
lazy from engine.formats.knight import contains_cases
lazy from tui.screens.picker import Item


def _parse_seed(text: str) -> int:
    if (number := parse_number(text)).denominator != 1:
        raise InputError(f"The seed must be a whole number; got {quote_text(text)}.")
    return int(number)


class KnightTab(ModelTab[KnightInputs, KnightViewState, KnightAnalysis]):
    """A knight must catch a pawn that sometimes steps down, in as few moves as it can."""

    VIEWS = (WatchView, KnightSolveView, KnightLearnView, KnightCompareView, ScoreView, PlayView)

    BINDINGS = [
        bind_key("e", "edit", "Set up the pieces and the obstacles", "e edit"),
        bind_key("g", "choose_table", "Choose the table in play", "g table"),
        bind_key("c", "open_chain", "Open the policy's chain from this position", "c chain"),
    ]

    @override
    async def choose_default_view(self) -> str:
        inputs = self.model.opened_inputs
        if inputs.comparison:
            return KnightCompareView.NAME
        if inputs.runs:
            return KnightLearnView.NAME
        return ScoreView.NAME if inputs.table or inputs.cases else WatchView.NAME

    @override
    def open_source(self, source: Source) -> None:
        if contains_cases(source, self.model.limits):
            self.update_inputs(cases=source)
        else:
            self.update_inputs(table=source, policy="given")
        self.show_view(ScoreView.NAME)

    @override
    def list_presets(self) -> list[Item[KnightInputs]]:
        """Return the inputs for each table that can be put in play."""
        inputs = self.inputs
        items = [Item("The solved table", replace(inputs, policy="solved"), "by iteration")]
        for run in inputs.runs:
            detail = "learned" if run.rules == inputs.rules else "learned under other rules"
            items.append(Item(describe_training(run.training), select_run(inputs, run), detail))
        if inputs.table:
            items.append(Item(inputs.table.name, replace(inputs, policy="given"), "opened"))
        return items

    @override
    def list_commands(self) -> list[Command]:
        return [*super().list_commands(), Command("Set the marker's seed", self._edit_marker_seed)]

    @async_action
    async def _edit_marker_seed(self) -> None:
        hint, text = "It draws the pawn's moves for a file of cases.", str(self.inputs.marker_seed)
        self.update_inputs(
            marker_seed=await self.prompt("The marker's seed", hint, text, _parse_seed)
        )

    @async_action
    async def action_choose_table(self) -> None:
        inputs = await self.choose("The table in play", self.list_presets())
        if inputs.rules != self.inputs.rules:
            self.notify("The rules are back to those of this table's run.", severity="warning")
        self.model.set_inputs(inputs)

    def action_edit(self) -> None:
        if isinstance(view := self.active_view, BoardEditor):
            self.update_state(pane=0 if view.is_editing else len(view.list_panes()) - 1)
        else:
            self.show_view(WatchView.NAME)
            self.update_state(pane=1)

    @async_action
    async def action_open_chain(self) -> None:
        view = self.get_active_view()
        assert isinstance(view, KnightView)
        source = await self.compute_for_edit(KnightAnalysis.build_policy_chain, *view.position)
        self.post_message(OpenInTab("chain", ChainInputs(source), "absorption"))

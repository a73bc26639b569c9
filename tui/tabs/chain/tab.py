"""The Chain tab: which views apply, the editor, and the questions that any view can ask."""

from collections.abc import Sequence
from copy import replace
from functools import partial
from typing import ClassVar, Literal, override

from msgspec.structs import asdict

from engine.analysis.chain.inputs import ChainInputs
from engine.analysis.chain.overview import build_overview
from engine.analysis.chain.results import ChainAnalysis
from engine.errors import InputError
from engine.numbers import parse_number
from engine.source import Source
from tui.bindings import Command, bind_key
from tui.services.activity import async_action
from tui.state.views.chain import ChainViewState
from tui.tabs.chain.absorption import AbsorptionView, FundamentalView
from tui.tabs.chain.base import ChainView
from tui.tabs.chain.fit import FitView
from tui.tabs.chain.graph import ChainGraphView
from tui.tabs.chain.hitting import HittingView, PassageView
from tui.tabs.chain.long_run import LongRunView
from tui.tabs.chain.matrices import CanonicalView, GeneratorView, JumpView, TransitionView
from tui.tabs.chain.paths import PathsView
from tui.tabs.chain.rewards import RewardsView
from tui.tabs.chain.steps import StepsView, TimeView
from tui.tabs.chain.syntax import SyntaxReminder
from tui.tabs.chain.table_view import TableView
from tui.tabs.text_tab import TextTab
lazy from engine.analysis.chain import edits
lazy from engine.formats.chain.sequences import list_columns
lazy from tui.screens.picker import Item


class ChainTab(TextTab[ChainInputs, ChainViewState, ChainAnalysis]):
    """A finite Markov chain, in discrete or in continuous time."""

    VIEWS: ClassVar[tuple[type[ChainView], ...]] = (
        ChainGraphView,
        FitView,
        TransitionView,
        GeneratorView,
        JumpView,
        CanonicalView,
        FundamentalView,
        AbsorptionView,
        LongRunView,
        HittingView,
        PassageView,
        RewardsView,
        StepsView,
        TimeView,
        PathsView,
    )
    EDITOR_HINT = "a b 1/2 · p = 1/3 · i -> i+1 : p for i in 0..N · ctmc · or a matrix"

    BINDINGS = [
        bind_key("n", "create_chain", "Type a new chain", "n new"),
        bind_key("equals_sign", "show_closed_form", "Give Pⁿ or P(t) in closed form"),
        bind_key("A", "edit_values('initial')", "Start from an initial distribution"),
        bind_key("dollar_sign", "edit_values('rewards')", "Give the states rewards"),
        bind_key("c", "pick_columns", "Pick the columns of an event log"),
    ]

    _reminder: SyntaxReminder | None = None
    # Whether the editor's text already includes the effect of the options for reading it.
    _text_includes_options = False
    _is_chain_new = False

    @override
    async def list_view_names(self) -> Sequence[str]:
        overview = await self.compute(build_overview)
        excluded = {"p", "steps"} if overview.is_continuous else {"generator", "time"}
        if not self.shown_inputs.rewards:
            excluded.add("rewards")
        return [
            view.NAME
            for view in self.VIEWS
            if view.NAME not in excluded
            and (not issubclass(view, TableView) or view.TABLES[0] in overview.tables)
        ]

    @override
    async def choose_default_view(self) -> str:
        """Open on the answer to the question that came with the chain, if there is one."""
        inputs, names = self.model.opened_inputs, await self.list_view_names()
        is_requested = {
            "steps": inputs.steps is not None,
            "time": inputs.time is not None,
            "hitting": bool(inputs.targets),
            "passage": inputs.passage,
            "rewards": bool(inputs.rewards),
        }
        absorption = "absorption" if (await self.compute(build_overview)).has_formulas else "n"
        candidates = [*filter(is_requested.get, is_requested), "fit", absorption, "long run"]
        return next(name for name in candidates if name in names)

    @override
    async def get_editable_text(self) -> str:
        if self.active_view and not self.state.view:
            # The default view depends on the chain, and must not change as it is edited.
            self.update_state(view=self.active_view.NAME)
        source = self.inputs.source.load(self.model.limits)
        is_data = self.inputs.read_options.requests_fit and source.text is not None
        self._text_includes_options = not (self.input_error or is_data)
        if self._text_includes_options:
            return await self.compute_for_edit(edits.get_editable_text)
        if source.text is None:
            raise InputError("This file is not text. Correct it in the program that wrote it.")
        return source.text

    @override
    def apply_text(self, text: str) -> ChainInputs:
        options = {} if self._text_includes_options else asdict(self.inputs.read_options)
        self._text_includes_options = False
        return replace(self.inputs.replace_text(text), parameters=frozendict(), **options)

    @override
    def show_messages(self, error: InputError | None) -> None:
        """While a new chain has no results, the reminder of the syntax stands in their place."""
        is_blank = self.inputs.source.text is not None and not self.inputs.source.text.strip()
        super().show_messages(None if is_blank and self.is_editing else error)
        needs_reminder = (self.is_editing or is_blank) and self.active_view is None
        if needs_reminder and self._reminder is None:
            self._reminder = SyntaxReminder(classes="pane")
            self.mount(self._reminder, before=self._switcher)
        if self._reminder:
            self._reminder.display, self._switcher.display = needs_reminder, not needs_reminder

    @override
    def list_commands(self) -> list[Command]:
        def change_option(title: str, **changes: object) -> Command:
            return Command(title, partial(self.update_inputs, **changes))

        return [
            *super().list_commands(),
            Command("PageRank: read the transitions as links", self.action_edit_damping),
            change_option("Read as rates, in continuous time", rates=True),
            change_option("Read as data, and fit a chain", fit=True),
            change_option("Read as a matrix", form="matrix"),
            change_option("Read as a list of transitions", form="arcs"),
        ]

    @async_action
    async def action_create_chain(self) -> None:
        source = Source("typed", "")
        if source.name in self.model.documents.by_name:
            source = self.model.documents.rename_source(source)
        self.model.open_unsaved(ChainInputs(source), ChainViewState("graph"))
        self.input_error = InputError("The chain is empty.")
        await self.open_editor()
        self._is_chain_new = True

    @override
    def action_close_editor(self) -> None:
        """A new chain is typed under its graph, and then opens on its results."""
        shows_results = self._is_chain_new and self.inputs == self._edited_inputs
        self._is_chain_new = False
        super().action_close_editor()
        if shows_results:
            self.show_view("")

    @async_action
    async def action_show_closed_form(self) -> None:
        overview = await self.compute_for_edit(build_overview)
        self.show_view("time" if overview.is_continuous else "steps")
        self.update_state(table=1, figure=0, closed_form=True)

    @async_action
    async def action_edit_values(self, field: Literal["initial", "rewards"]) -> None:
        async def parse_values(text: str) -> ChainInputs:
            return await self.compute_for_edit(edits.replace_state_values, field, text)

        if field == "initial":
            title, values = "Initial distribution", self.inputs.initial
            hint = "Such as a=1/4, b=3/4; a probability for each state in turn; or uniform."
        else:
            title, values = "Rewards", self.inputs.rewards
            hint = "Such as a=10, b=-2; a reward for each state in turn; or i for its number."
        text = edits.format_state_values(values)
        inputs: ChainInputs = await self.prompt(title, hint, text, parse_values)
        self.model.set_inputs(inputs)
        if field == "rewards" and inputs.rewards:
            self.show_view("rewards")

    @async_action
    async def action_edit_damping(self) -> None:
        def parse_damping(text: str) -> str:
            if not 0 <= (value := parse_number(text)) <= 1:
                raise InputError(f"The damping factor must be from 0 to 1; got {value}.")
            return text.strip()

        hint = "The probability of following a link."
        self.update_inputs(damping=await self.prompt("Damping factor", hint, "0.85", parse_damping))

    @async_action
    async def action_pick_columns(self) -> None:
        columns = list_columns(self.inputs.source, self.model.limits)
        if not columns:
            raise InputError("This is the Chain tab. Here c picks the columns of an event log.")
        changes: dict[str, str | None] = {}
        for field, title in (
            ("state_column", "Which column holds the state?"),
            ("id_column", "Which column identifies a sequence?"),
            ("time_column", "Which column orders the events?"),
        ):
            items: list[Item[str | None]] = [Item("automatic", None)]
            items += [Item(name, name) for name in columns if name not in changes.values()]
            if changes:
                items.append(Item("none", ""))
            current = getattr(self.inputs, field)
            selected = next((k for k, item in enumerate(items) if item.value == current), 0)
            changes[field] = await self.choose(title, items, selected=selected)
        self.update_inputs(fit=True, **changes)
        self.show_view("fit")

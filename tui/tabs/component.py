"""What a tab and its views share: the model, the analysis and the dialogs."""

from collections.abc import Awaitable, Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, override

from msgspec.structs import replace
from textual import events
from textual.message import Message

from engine.analysis.base import Analysis
from engine.analysis.registry import TabName
from engine.document.blocks import Inline
from engine.errors import InputError
from engine.source import Record
from tui.bindings import Command
from tui.services.analysis_client import AnalysisClient
from tui.state.tab_model import TabModel
from tui.state.view_state import ViewState
from tui.widgets.containers import TransparentContainer
lazy from tui.screens.dialog import show_dialog
lazy from tui.screens.picker import ChoiceDialog, Item, SearchDialog, filter_items
lazy from tui.screens.prompt import PromptDialog


@dataclass
class OpenInTab(Message):
    """Asks the app to show `inputs` in another tab."""

    tab: TabName
    inputs: Record
    view: str = ""


class TabComponent[InputsT: Record, StateT: ViewState, AnalysisT: Analysis[Any]](
    TransparentContainer
):
    """The base class of a tab and of its views."""

    def __init__(
        self, model: TabModel[InputsT, StateT], client: AnalysisClient[InputsT, AnalysisT]
    ) -> None:
        super().__init__()
        self.model, self.client = model, client

    @property
    def inputs(self) -> InputsT:
        """The latest inputs, which may be invalid."""
        return self.model.inputs

    @property
    def shown_inputs(self) -> InputsT:
        """The latest valid inputs, whose results are on screen."""
        return self.client.shown_inputs or self.inputs

    @property
    def state(self) -> StateT:
        return self.model.view_state

    @override
    def watch_has_focus(self, _has_focus: bool) -> None:
        """No style depends on this focus, so do not restyle every descendant as Textual does."""

    def on_key(self, event: events.Key) -> None:
        """Skip the containers on the way to the app, which runs all bindings."""
        event.stop()
        self.app.post_message(event)

    def update_inputs(self, undo_group: Hashable = None, /, **changes: Any) -> None:
        self.model.set_inputs(replace(self.inputs, **changes), undo_group)

    def update_state(self, **changes: Any) -> None:
        self.model.update_view_state(**changes)

    def list_commands(self) -> list[Command]:
        """Return the palette's entries that have no key."""
        return []

    async def compute[*Ts, T](
        self, function: Callable[[AnalysisT, *Ts], T], *arguments: *Ts, in_background: bool = False
    ) -> T:
        """Return `function(analysis, *arguments)` for the shown inputs. Results are cached."""
        return await self.client.compute(
            self.shown_inputs, function, *arguments, in_background=in_background
        )

    async def compute_for_edit[*Ts, T](
        self, function: Callable[[AnalysisT, *Ts], T], *arguments: *Ts, in_background: bool = False
    ) -> T:
        """As `compute`, for a result that is acted on. It must belong to the latest inputs."""
        inputs = self.inputs
        try:
            await self.client.compute(inputs, Analysis.get_title_and_notes)
        except InputError:
            raise InputError("The input has an error. Fix it first, or press u to undo.") from None
        result = await self.client.compute(
            inputs, function, *arguments, in_background=in_background
        )
        if self.inputs != inputs or not all(node.display for node in self.ancestors_with_self):
            raise InputError("The input or the view changed during the computation. Try again.")
        return result

    async def prompt[T](
        self,
        title: Inline,
        description: Inline,
        text: str,
        parse: Callable[[str], T | Awaitable[T]],
    ) -> T:
        """Ask for a line of text, and return it parsed. Escape ends the calling action."""
        return await show_dialog(self, PromptDialog(title, description, text, parse))

    async def choose[T](
        self,
        title: Inline,
        items: Sequence[Item[T]],
        description: Inline = "",
        selected: int = 0,
        *,
        is_compact: bool = False,
    ) -> T:
        """Return the value of the item that the user picks. Escape ends the calling action.

        A compact dialog leaves the top of the screen visible.
        """
        dialog = ChoiceDialog(title, items, description, selected)
        dialog.set_class(is_compact, "-compact", update=False)
        return await show_dialog(self, dialog)

    async def search[T](
        self, title: Inline, items: Sequence[Item[T]], description: Inline = ""
    ) -> T:
        """As `choose`, with a field that filters the items."""
        dialog = SearchDialog(title, partial(filter_items, items), description)
        return await show_dialog(self, dialog)

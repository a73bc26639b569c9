"""The base class of the tabs whose input is a text that can be edited."""

from typing import Any, ClassVar, override

from msgspec.structs import replace
from textual import events
from textual.message import Message

from engine.analysis.base import Analysis
from engine.errors import InputError
from engine.source import Record, Source
from tui.bindings import bind_key
from tui.services.activity import async_action
from tui.state.view_state import ViewState
from tui.tabs.tab import ModelTab
from tui.widgets.text import set_title
lazy from tui.widgets.editor import Editor


class TextTab[InputsT: Record, StateT: ViewState, AnalysisT: Analysis[Any]](
    ModelTab[InputsT, StateT, AnalysisT]
):
    """A tab with an editor. The results follow the text as it is typed."""

    # One line on the syntax, shown on the editor's lower border.
    EDITOR_HINT: ClassVar[str] = ""

    BINDINGS = [
        bind_key("escape", "close_editor", "Leave the editor and keep the text", "Esc done"),
        bind_key("escape", "cancel_task", "Cancel the computation", "Esc cancel"),
        bind_key("e", "edit", "Edit the input", "e edit"),
    ]

    _editor: Editor | None = None
    # Identifies one use of the editor, which is undone as a whole.
    _edit_group: object = None
    _edited_inputs: InputsT | None = None

    @property
    def is_editing(self) -> bool:
        return self._edit_group is not None

    async def get_editable_text(self) -> str:
        source = self.model.source
        return source.load(self.model.limits).text or "" if source else ""

    def apply_text(self, text: str) -> InputsT:
        """Return the inputs for an edited `text`."""
        assert self.model.source
        return replace(self.inputs, source=Source(self.model.source.name, text))

    @async_action
    async def action_edit(self) -> None:
        await self.open_editor()

    async def open_editor(self) -> None:
        text = await self.get_editable_text()
        if self._editor is None:
            self._editor = Editor()
            self._editor.display = False
            await self.mount(self._editor, before=self._message_bar)
        self._editor.open_text(text)
        self._editor.display = True
        self._edit_group, self._edited_inputs = object(), self.inputs
        self.restore_focus()
        self.request_update()

    def action_close_editor(self) -> None:
        if self._editor and self.is_editing:
            self._edit_group, self._editor.display = None, False
            self.restore_focus()
            self.request_update()

    def on_text_area_changed(self, event: Message) -> None:
        if self._editor and self.is_editing:
            self.model.set_edited_inputs(self.apply_text(self._editor.text), self._edit_group)
            self._edited_inputs = self.inputs

    def on_paste(self, event: events.Paste) -> None:
        """Open text that is pasted outside the editor as a new input."""
        event.stop()
        if event.text.strip():
            text = event.text.encode(errors="replace").decode()
            self.model.open_unsaved(self.create_inputs(Source("pasted", text)))

    @override
    def request_update(self) -> None:
        # The editor's text is stale once anything else has replaced the source.
        edited_source = getattr(self._edited_inputs, "source", None)
        is_typing = self.model.history.last_group is self._edit_group
        if self.is_editing and not is_typing and self.model.source != edited_source:
            self.action_close_editor()
        super().request_update()

    @override
    def restore_focus(self) -> None:
        if self._editor and self.is_editing and self.display:
            self.screen.maximized = None
            self.screen.set_focus(self._editor, scroll_visible=False)
        else:
            super().restore_focus()

    @override
    def show_messages(self, error: InputError | None) -> None:
        super().show_messages(error)
        if self._editor and self.is_editing and self.model.source:
            self._editor.mark_error(self.input_error)
            set_title(self._editor, f"Editing {self.model.source.title}", self.EDITOR_HINT)

    @override
    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "close_editor":
            return self.is_editing
        return super().check_action(action, parameters)

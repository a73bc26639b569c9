"""The base class of the modal dialogs."""

from typing import override

from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.dom import DOMNode
from textual.screen import ModalScreen
from textual.widgets import Input

from engine.document.blocks import Inline, Paragraph
from engine.document.typesetting import replace_control_characters
from tui.bindings import bind_key
from tui.services.activity import ActionCancelledError, allow_input
from tui.widgets.footer import KeyFooter
from tui.widgets.text import DocumentView, set_title

MAX_FIELD_LENGTH = 2_000
MAX_DIALOG_WIDTH = 100


class Dialog[T](ModalScreen[tuple[T] | None]):
    """A titled box with a description. It dismisses with `(value,)`, or on Escape with None."""

    BINDINGS = [bind_key("escape", "dismiss", "Close the dialog", "Esc close")]

    def __init__(self, title: Inline, description: Inline = "") -> None:
        super().__init__()
        self._title, self._description = title, description
        self._message_view = DocumentView(id="description")

    def compose_body(self) -> ComposeResult:
        return ()

    @override
    def compose(self) -> ComposeResult:
        with Vertical(id="dialog") as box:
            set_title(box, self._title)
            yield self._message_view
            yield from self.compose_body()
        yield KeyFooter()

    def on_mount(self) -> None:
        self.show_message(self._description, "muted")

    def submit_value(self, value: T) -> None:
        if self.is_active:
            self.dismiss((value,))

    def show_message(self, message: Inline, roles: str) -> None:
        view = self._message_view
        view.show([Paragraph(message)], roles=roles)
        view.styles.height = (
            len(view.render_blocks(min(self.app.size.width, MAX_DIALOG_WIDTH) - 4))
            if message
            else 0
        )


class TextField(Input):
    """An Input that starts with its text selected, and never holds a control character."""

    BINDINGS = [bind_key("ctrl+a", "select_all", "Select all")]

    def __init__(self, value: str = "") -> None:
        super().__init__(replace_control_characters(value), compact=True)
        self.cursor_blink = False

    def on_paste(self, event: events.Paste) -> None:
        event.text = replace_control_characters(event.text.strip("\r\n\t"))[:MAX_FIELD_LENGTH]


async def show_dialog[T](node: DOMNode, dialog: Dialog[T]) -> T:
    """Show `dialog` from an `async_action`, and return its value. Escape ends the action."""
    with allow_input():
        result = await node.app.push_screen_wait(dialog)
    if result is None:
        raise ActionCancelledError
    return result[0]

"""A dialog that asks for one line of text."""

from collections.abc import Awaitable, Callable
from inspect import isawaitable
from typing import override

from textual.app import ComposeResult

from engine.document.blocks import Inline
from engine.errors import InputError
from tui.bindings import bind_key
from tui.screens.dialog import Dialog, TextField
from tui.services.activity import async_action


class PromptDialog[T](Dialog[T]):
    """Submits `parse(text)`. If `parse` raises InputError, the dialog shows it."""

    BINDINGS = [bind_key("enter", "submit", "Accept the text", "Enter accept", priority=True)]

    def __init__(
        self,
        title: Inline,
        description: Inline,
        text: str,
        parse: Callable[[str], T | Awaitable[T]],
    ) -> None:
        super().__init__(title, description)
        self._text, self._parse = text, parse

    @override
    def compose_body(self) -> ComposeResult:
        yield TextField(self._text)

    @async_action
    async def action_submit(self) -> None:
        try:
            result = self._parse(self.query_one(TextField).value)
            value: T = await result if isawaitable(result) else result
        except InputError as error:
            self.show_message(str(error), "error")
        else:
            self.submit_value(value)

"""A correction to Textual's input parser, which has no public hook for it."""

import re
from collections.abc import Iterable
from typing import override

from textual._xterm_parser import XTermParser
from textual.drivers import linux_driver
from textual.message import Message

_ESCAPE = "\x1b"
_SEQUENCE_INTRODUCERS = "[O"


class EscapeKeyParser(XTermParser):
    """Reads Escape and a key that follows it quickly as two keys.

    Textual reads such a pair as Alt with the key, or as another character, and loses both.
    """

    _follows_escape = False

    @override
    def feed(self, data: str) -> Iterable[Message]:
        for chunk in filter(None, re.split(f"(?<={_ESCAPE})", data)) if data else [""]:
            if (
                self._follows_escape
                and self._timeout_time
                and chunk[:1] not in _SEQUENCE_INTRODUCERS
            ):
                self._timeout_time = 0
                yield from self.tick()
            yield from super().feed(chunk)
            self._follows_escape = chunk.endswith(_ESCAPE)


def install_escape_key_parser() -> None:
    vars(linux_driver)["XTermParser"] = EscapeKeyParser

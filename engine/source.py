"""Immutable input records, which can be saved, compared and undone."""

from pathlib import PurePath
from typing import Annotated

from msgspec import Meta, Struct

from engine.examples import read_example
from engine.limits import Limits, check_limit

Count = Annotated[int, Meta(ge=0)]


class Record(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A value stored in tours and session files.

    Fields that equal their defaults are omitted, so the defaults are part of the file format.
    """


class Source(Record, frozen=True):
    """The content of a text or binary file. With neither, `name` is a shipped example."""

    name: str
    text: str | None = None
    data: bytes | None = None

    def load(self, limits: Limits) -> Source:
        """Return this source with its content present and its size checked against `limits`."""
        if self.is_example:
            return Source(*read_example(self.name))
        check_limit(self.size, limits.file_bytes, "bytes")
        return self

    @property
    def is_example(self) -> bool:
        return self.text is None and self.data is None

    @property
    def suffix(self) -> str:
        return PurePath(self.name).suffix.lower()

    @property
    def title(self) -> str:
        return PurePath(self.name).stem

    @property
    def size(self) -> int:
        return len(self.text or self.data or "")

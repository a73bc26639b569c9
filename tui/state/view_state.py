"""The part of a tab's state that selects what is shown of its inputs."""

from collections.abc import MutableMapping
from typing import Any, ClassVar

from engine.errors import InputError, quote_text
from engine.source import Count, Record

type Cursor = tuple[int, int]


class ViewState(Record, frozen=True):
    """The view and the selection in it. None lets the view choose; an index is clamped.

    Tours and session files store this record, so its fields are part of the file format.
    """

    VIEW_NAMES: ClassVar[tuple[str, ...]] = ()
    # Each view keeps its own value of these fields.
    PER_VIEW_FIELDS: ClassVar[tuple[str, ...]] = ("step", "cursor", "pane", "control")

    view: str = ""
    step: Count | None = None
    cursor: tuple[Count, Count] | None = None
    control: Count = 0
    pane: Count = 0
    zoom: bool = False
    fractions: bool = True

    def validate(self) -> None:
        """Raise InputError if a stored field names something that does not exist."""
        if self.view and self.view not in self.VIEW_NAMES:
            known = ", ".join(self.VIEW_NAMES)
            raise InputError(f"view must be one of {known}; got {quote_text(self.view)}.")

    @classmethod
    def migrate_format_1(cls, fields: MutableMapping[str, Any]) -> None:
        """Convert stored `fields` in place. In format 1, an omitted step, row or column is 0."""
        fields["cursor"] = [fields.pop("row", 0), fields.pop("column", 0)]
        fields.setdefault("step", 0)

"""The Automaton tab's view state."""

from collections.abc import MutableMapping
from typing import Any, ClassVar, override

from engine.source import Count
from tui.state.view_state import ViewState


class AutomatonViewState(ViewState, frozen=True):
    """All views share `step`. While `previews_merge` is true, the next pair is highlighted."""

    VIEW_NAMES: ClassVar[tuple[str, ...]] = ("merges", "pairs", "arcs", "words")
    PER_VIEW_FIELDS: ClassVar[tuple[str, ...]] = ("cursor", "pane")

    previews_merge: bool = False
    state: Count | None = None
    word: str | None = None

    @classmethod
    @override
    def migrate_format_1(cls, fields: MutableMapping[str, Any]) -> None:
        super().migrate_format_1(fields)
        if fields.pop("beat", 0) == 1:
            fields["previews_merge"] = True

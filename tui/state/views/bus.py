"""The Bus tab's view state."""

from collections.abc import MutableMapping
from typing import Any, ClassVar

from engine.source import Count
from tui.state.view_state import ViewState


class BusViewState(ViewState, frozen=True):
    """The selection in the Bus tab: the index of a performance measure, and one of the setups."""

    VIEW_NAMES: ClassVar[tuple[str, ...]] = (
        "compare",
        "curves",
        "distributions",
        "diagram",
        "generator",
        "time",
        "design",
        "simulate",
    )

    measure: int = 1
    separate: bool | None = None
    joint_cursor: tuple[Count, Count] = (1, 1)

    @classmethod
    def migrate_format_1(cls, fields: MutableMapping[str, Any]) -> None:
        super().migrate_format_1(fields)
        if fields.get("view") == "laws":
            fields["view"] = "distributions"
        fields.setdefault("separate", False)
        if "figure" in fields:
            fields["measure"] = fields.pop("figure")
        # Format 1 had a pane of results in every view, between the controls and the view's own.
        if fields.get("pane") == 2:
            fields["pane"] = 1

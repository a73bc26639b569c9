"""The Chain tab's view state."""

from collections.abc import MutableMapping
from typing import Any, ClassVar

from engine.numbers import NumberInput
from engine.source import Count
from tui.state.view_state import ViewState


class ChainViewState(ViewState, frozen=True):
    """The selection in the Chain tab.

    `cursor` holds the index of a state, and a column or, in the graph, one of the state's
    transitions. `table` and `figure` are indices among the view's tables and figures. Where
    `formulas` and `closed_form` are None, the inputs decide.
    """

    VIEW_NAMES: ClassVar[tuple[str, ...]] = (
        "graph",
        "fit",
        "p",
        "generator",
        "jump",
        "canonical",
        "n",
        "absorption",
        "long run",
        "hitting",
        "passage",
        "rewards",
        "steps",
        "time",
        "paths",
    )
    PER_VIEW_FIELDS: ClassVar[tuple[str, ...]] = (
        *ViewState.PER_VIEW_FIELDS,
        "table",
        "figure",
        "summary_row",
    )

    table: Count = 0
    figure: Count = 0
    summary_row: Count = 0
    time: NumberInput | None = None
    formulas: bool | None = None
    closed_form: bool | None = None

    @classmethod
    def migrate_format_1(cls, fields: MutableMapping[str, Any]) -> None:
        fields["row"] = fields.pop("state", 0)
        super().migrate_format_1(fields)
        for flag, view in ("recurrent_first", "canonical"), ("powers", "steps"):
            if fields.pop(flag, False) and fields.get("view") == view:
                fields["table"] = 1

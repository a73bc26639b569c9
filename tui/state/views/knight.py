"""The Knight tab's view state."""

from collections.abc import MutableMapping
from typing import Any, ClassVar, override

from engine.source import Count
from tui.state.views.decision import DecisionViewState
lazy from engine.knight.board import parse_square


class KnightViewState(DecisionViewState, frozen=True):
    """The start of the episode, and what is drawn on the board.

    `square` is the board's cursor, `seed` draws the pawn's moves, and `played` lists the user's
    own. While `step` is None, Solve shows the sweep or the policy numbered `round`.
    """

    VIEW_NAMES: ClassVar[tuple[str, ...]] = ("watch", "solve", "learn", "compare", "score", "play")
    PER_VIEW_FIELDS: ClassVar[tuple[str, ...]] = (*DecisionViewState.PER_VIEW_FIELDS, "heat_map")

    knight: str = "b1"
    pawn: str = "g7"
    square: str = "b1"
    seed: Count = 0
    played: tuple[str, ...] = ()
    heat_map: bool | None = None
    round: Count | None = None

    @override
    def validate(self) -> None:
        super().validate()
        for name in (self.knight, self.pawn, self.square, *self.played):
            parse_square(name)

    @classmethod
    @override
    def migrate_format_1(cls, fields: MutableMapping[str, Any]) -> None:
        if "cursor" in fields:
            fields["square"] = fields.pop("cursor")
        super().migrate_format_1(fields)
        fields.setdefault("training", {})
        view = fields["view"] = {"": "watch", "mark": "score"}.get(
            str(fields.get("view", "")), fields.get("view")
        )
        match view, fields["step"]:
            case "watch" | "score", int(step) if step > 0:
                # Format 1 counted the knight's move and the pawn's as a step each.
                fields["step"] = (step + 1) // 2
            case "solve", _:
                fields["round"] = fields.pop("step")
            case "learn", int(step) if step >= 0:
                fields["step"] = step + 1
            case "play", _ if fields["cursor"][1]:
                fields["heat_map"] = True

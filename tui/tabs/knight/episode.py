"""The base class of the views that replay an episode of the table in play."""

from collections.abc import Sequence
from typing import Any, override

from engine.analysis.knight.base import Position
from engine.analysis.knight.frames import PositionFrame, describe_position
from engine.analysis.knight.inputs import KnightInputs
from engine.analysis.knight.results import KnightAnalysis
from engine.analysis.quantity import QuantityKey
from engine.knight.board import get_square_name
from engine.knight.game import MAX_MOVES, Round, score_episode
from tui.bindings import bind_key, bind_pair
from tui.state.views.knight import KnightViewState
from tui.tabs.knight.board import BoardBase
from tui.tabs.player import PlayerView
from tui.widgets.text import set_title


def find_last_position(start: Position, rounds: Sequence[Round]) -> Position:
    """Return the last position of `rounds` in which the knight is to move."""
    positions = ((knight, pawn) for knight, _, pawn in reversed(rounds) if pawn is not None)
    return next(positions, start)


def describe_ending(rounds: Sequence[Round]) -> str:
    """Return how the episode has ended, or "" if it goes on."""
    if score := score_episode(rounds):
        return f"Caught on move {len(rounds)}: the score is {score}"
    return f"No catch in {MAX_MOVES} moves: the score is 0" if len(rounds) == MAX_MOVES else ""


def describe_pawn_move(rounds: Sequence[Round]) -> str:
    if not rounds or (next_pawn := rounds[-1].next_pawn) is None:
        return ""
    verb = "stayed on" if next_pawn == rounds[-1].pawn else "stepped to"
    return f"the pawn {verb} {get_square_name(next_pawn)}"


class EpisodeBase(BoardBase):
    """A board with the rounds that have been played."""

    BINDINGS = [bind_key("d", "draw_start", "Draw a new start", "d new start")]

    rounds: Sequence[Round] = ()

    @property
    def episode_start(self) -> Position:
        return self.start

    @property
    @override
    def position(self) -> Position:
        return find_last_position(self.episode_start, self.rounds)

    @property
    @override
    def legend(self) -> str:
        return "numbers: expected moves to the catch"

    @property
    def move_key(self) -> QuantityKey:
        """The quantity whose derivation says why the knight goes where it does."""
        return "move", *map(get_square_name, self.position)

    def show_rounds(
        self, frame: PositionFrame, verb: str, *, best: int | None = None, shows_values: bool = True
    ) -> None:
        """Draw the board after `rounds`. `verb` leads to the chosen square in the title."""
        trail = [self.episode_start[0], *(played.knight for played in self.rounds)]
        if title := describe_ending(self.rounds):
            frame, best = frame._replace(destinations={}, chosen=None), None
        else:
            title = f"Move {len(trail)}: {verb} {get_square_name(frame.chosen or 0)}"
        is_catch = score_episode(self.rounds) > 0
        self.show_board(
            trail, self.position[1], frame, is_catch=is_catch, best=best, shows_values=shows_values
        )
        set_title(self.picture, title, self.legend)
        self.status = describe_pawn_move(self.rounds)


class ReplayView(EpisodeBase, PlayerView[KnightInputs, KnightViewState, KnightAnalysis]):
    """A step is one round: the knight's move, and then the pawn's."""

    FRAME_SECONDS = 0.9
    BINDINGS = [
        *bind_pair("left right", "move_step", "Previous or next move", "←→ move"),
    ]

    @override
    def restart_episode(self, **changes: Any) -> None:
        self.stop_playing()
        super().restart_episode(step=0, **changes)

    async def replay_episode(self) -> PositionFrame:
        """Set `rounds` to those up to the current step, and describe the position after them."""
        start, seed = self.episode_start, self.state.seed
        rounds = await self.compute(KnightAnalysis.simulate_episode, *start, seed)
        self.last_step = len(rounds)
        self.rounds = rounds[: self.step]
        return await self.compute(describe_position, *self.position)

"""The base class of views that step through a sequence, by key or as an animation."""

from typing import Any, ClassVar

from textual.geometry import clamp
from textual.timer import Timer

from engine.analysis.base import Analysis
from engine.source import Record
from tui.bindings import bind_key, bind_pair
from tui.state.view_state import ViewState
from tui.tabs.view import View
from tui.widgets.matrix import TO_END

# Faster animations would saturate a slow connection.
MIN_FRAME_SECONDS = 0.08
MIN_SPEED_LEVEL, MAX_SPEED_LEVEL = -2, 3


class PlayerView[InputsT: Record, StateT: ViewState, AnalysisT: Analysis[Any]](
    View[InputsT, StateT, AnalysisT]
):
    """A view with a current step. `update_content` sets `last_step` before it reads `step`."""

    FRAME_SECONDS: ClassVar[float] = 0.7

    BINDINGS = [
        *bind_pair("left right", "move_step", "Previous or next step", "←→ step"),
        *bind_pair("home end", "move_step", "First or last step", stride=TO_END),
        bind_key("space", "toggle_playing", "Play or pause", "Space play"),
        *bind_pair("minus plus", "change_speed", "Play slower or faster"),
    ]

    last_step = 0
    # The step that is shown until the user chooses one.
    default_step = 0
    speed_level = 0
    _timer: Timer | None = None
    _played_open_count = 0

    @property
    def step(self) -> int:
        return min(
            self.default_step if self.state.step is None else self.state.step, self.last_step
        )

    @property
    def is_playing(self) -> bool:
        return self._timer is not None

    def go_to_step(self, step: int) -> None:
        self.update_state(step=clamp(step, 0, self.last_step))

    def advance_frame(self) -> bool:
        """Show the next frame of the animation. Return whether there is a further one."""
        self.go_to_step(self.step + 1)
        return self.step < self.last_step

    def start_playing(self) -> None:
        self.stop_playing()
        seconds = max(MIN_FRAME_SECONDS, self.FRAME_SECONDS / 2**self.speed_level)
        self._played_open_count = self.model.open_count
        self._timer = self.set_interval(seconds, self._play_frame)

    def stop_playing(self) -> None:
        if self._timer:
            self._timer.stop()
            self._timer = None

    def _play_frame(self) -> None:
        is_shown = self.screen.is_active and all(node.display for node in self.ancestors_with_self)
        may_play = is_shown and self.model.open_count == self._played_open_count
        if self.is_playing and not (may_play and (self.client.is_busy or self.advance_frame())):
            self.stop_playing()
            self.model.notify_listeners()

    def action_move_step(self, distance: int) -> None:
        self.stop_playing()
        self.go_to_step(self.step + distance)

    def action_toggle_playing(self) -> None:
        if self.is_playing:
            self.stop_playing()
        else:
            if self.step == self.last_step:
                self.go_to_step(0)
            self.start_playing()
        self.model.notify_listeners()

    def action_change_speed(self, distance: int) -> None:
        self.speed_level = clamp(self.speed_level + distance, MIN_SPEED_LEVEL, MAX_SPEED_LEVEL)
        self.notify(f"Speed ×{2.0**self.speed_level:g}")
        if self.is_playing:
            self.start_playing()

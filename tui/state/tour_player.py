"""The position in a tour that is being presented or recorded."""

from tui.state.tour import Stop
from tui.state.workspace import Workspace

# The undo group of a tour's changes: one undo returns to what a tab held before the tour.
TOUR_UNDO_GROUP = "tour"


class TourPlayer:
    """Opens stops in the workspace. `filename` is the file that recorded stops are added to."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.stops: list[Stop] = []
        self.recorded_stops: list[Stop] = []
        self.filename: str | None = None
        self.index = 0
        self.is_active = False
        self._shown_stop: Stop | None = None

    def start_tour(self, stops: list[Stop], filename: str | None = None) -> None:
        self.stops = stops
        if filename:
            self.recorded_stops, self.filename = stops, filename
        self.go_to_stop(0)

    def leave_tour(self) -> None:
        self.is_active = False
        self._workspace.notify_listeners()

    def go_to_stop(self, index: int) -> None:
        self.index, self.is_active = max(0, min(index, len(self.stops) - 1)), True
        stop = self.stops[self.index]
        model = self._workspace.activate_tab(stop.tab)
        model.open_inputs(stop.inputs, stop.view_state, TOUR_UNDO_GROUP)
        self._shown_stop = self.capture_stop()

    def capture_stop(self) -> Stop:
        model = self._workspace.active_model
        return Stop(model.name, "", model.inputs, model.view_state)

    @property
    def is_interrupted(self) -> bool:
        return self.capture_stop() != self._shown_stop

    @property
    def shows_other_inputs(self) -> bool:
        """Whether the caption is about other inputs than those on screen."""
        return self._shown_stop is None or self.capture_stop()[:3] != self._shown_stop[:3]

    def set_recorded_stops(self, stops: list[Stop], filename: str | None) -> None:
        if not self.is_active:
            self.stops, self.index = stops, 0
        elif self.stops is self.recorded_stops:
            self.stops, self.index = stops, min(self.index, len(stops) - 1)
        self.recorded_stops, self.filename = stops, filename
        self._workspace.notify_listeners()

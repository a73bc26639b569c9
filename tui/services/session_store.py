"""The automatically saved state of every tab."""

from typing import Any

from engine.analysis.registry import TAB_NAMES, TabName
from engine.errors import InputError
from tui.services.state_files import get_state_directory, read_state_file, write_state_file
from tui.state.tour import Stop, decode_stops
from tui.state.tour_player import TOUR_UNDO_GROUP
from tui.state.workspace import Workspace

SESSION_FILENAME = "session.json"

type _Content = dict[str, Any]


class SessionStore:
    """Saves the tabs that this run has changed. The others keep what an earlier run saved."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._previous_content: _Content | None = None
        # The state last written for each tab that this run has changed.
        self._saved_stops: dict[TabName, Stop] = {}
        self._saved_active_tab = TAB_NAMES[0]
        self._is_resumed = False

    def _read_content(self) -> _Content:
        try:
            return read_state_file(get_state_directory() / SESSION_FILENAME)
        except InputError:
            return {"stop": []}

    def _get_previous_content(self) -> _Content:
        """Return the file as it was before this run first wrote it."""
        if self._previous_content is None:
            self._previous_content = self._read_content()
        return self._previous_content

    @property
    def has_previous_session(self) -> bool:
        return "version" in self._get_previous_content()

    def resume_session(self) -> None:
        if not self.has_previous_session:
            raise InputError("There is no saved session to resume.")
        content = self._get_previous_content()
        for stop in decode_stops(content):
            self._workspace.get_model(stop.tab).open_inputs(stop.inputs, stop.view_state)
        if content.get("active_tab") in TAB_NAMES:
            self._workspace.activate_tab(content["active_tab"])
        self._is_resumed = True

    def _collect_stops(self, excludes_unsaved: bool) -> dict[TabName, Stop]:
        previous_tables = _index_tables_by_tab(self._get_previous_content())
        stops: dict[TabName, Stop] = {}
        for tab, model in self._workspace.models.items():
            stop = Stop(tab, "", model.inputs, model.view_state)
            previous_inputs = previous_tables.get(tab, {}).get("inputs")
            if model.history.last_group == TOUR_UNDO_GROUP:
                # A tour's stop is not the user's work.
                stops |= {tab: self._saved_stops[tab]} if tab in self._saved_stops else {}
            elif excludes_unsaved and model.inputs in model.documents.list_unsaved():
                continue
            elif (
                self._is_resumed
                or model.inputs != type(model.inputs)()
                or (model.view_state != type(model.view_state)() and not previous_inputs)
            ):
                stops[tab] = stop
        return stops

    def save_session(self, *, only_inputs: bool = False, excludes_unsaved: bool = False) -> None:
        """Write the session if it has changed, or with `only_inputs` if any inputs have."""
        stops, active_tab = self._collect_stops(excludes_unsaved), self._workspace.active_tab
        if (stops, active_tab) == (self._saved_stops, self._saved_active_tab):
            return
        if only_inputs and _list_inputs(stops) == _list_inputs(self._saved_stops):
            return
        # Another instance may have saved other tabs meanwhile.
        tables = _index_tables_by_tab(self._read_content())
        for tab in self._saved_stops:
            tables.pop(tab, None)
        tables = _index_tables_by_tab(self._get_previous_content()) | tables
        tables |= {tab: stop.to_table() for tab, stop in stops.items()}
        content = {"active_tab": active_tab, "stop": list(tables.values())}
        write_state_file(SESSION_FILENAME, content)
        self._saved_stops, self._saved_active_tab = stops, active_tab


def _index_tables_by_tab(content: _Content) -> dict[str, _Content]:
    return {table.get("tab"): table for table in content["stop"]}


def _list_inputs(stops: dict[TabName, Stop]) -> list[object]:
    return [stop.inputs for stop in stops.values()]

"""The objects that outlive any screen, and how the kiosk differs in them."""

from contextlib import suppress
from typing import Any

from engine.analysis.registry import TabName
from engine.errors import InputError
from engine.limits import KIOSK_LIMITS, STANDARD_LIMITS
from tui.services.analysis_client import AnalysisClient
from tui.services.file_store import FileStore, KioskFileStore
from tui.services.recovery_store import RecoveryStore
from tui.services.session_store import SessionStore
from tui.state.tour_player import TourPlayer
from tui.state.workspace import Workspace

KIOSK_TIMEOUT_SECONDS = 20.0


class Services:
    """A kiosk has no files, no saved state, lower limits and a timeout on each computation."""

    def __init__(self, *, is_kiosk: bool = False) -> None:
        self.workspace = Workspace(KIOSK_LIMITS if is_kiosk else STANDARD_LIMITS)
        self.tour = TourPlayer(self.workspace)
        self.files = KioskFileStore() if is_kiosk else FileStore()
        self.session = None if is_kiosk else SessionStore(self.workspace)
        self.recovery = None if is_kiosk else RecoveryStore(self.workspace)
        self.discards_unsaved = False
        self._timeout_seconds = KIOSK_TIMEOUT_SECONDS if is_kiosk else None
        self._clients: dict[TabName, AnalysisClient[Any, Any]] = {}

    def get_client(self, tab: TabName) -> AnalysisClient[Any, Any]:
        if tab not in self._clients:
            self._clients[tab] = AnalysisClient(tab, self.workspace.limits, self._timeout_seconds)
        return self._clients[tab]

    @property
    def is_busy(self) -> bool:
        """Whether a worker process is computing for any tab."""
        return any(client.is_busy for client in self._clients.values())

    def save_state(self, *, only_inputs: bool = False) -> None:
        """Write the recovery file and the session. Raises InputError if that fails."""
        if self.recovery and self.session and not self.discards_unsaved:
            self.recovery.write_recovery_file()
            self.session.save_session(only_inputs=only_inputs)

    def discard_unsaved(self) -> None:
        """Remove unsaved text from the state directory, and write nothing further."""
        self.discards_unsaved = True
        if self.recovery and self.session:
            with suppress(InputError):
                self.session.save_session(excludes_unsaved=True)
            for model in self.workspace.models.values():
                model.documents.unsaved_names.clear()
            with suppress(InputError):
                self.recovery.write_recovery_file()

    def close(self) -> None:
        with suppress(InputError):
            self.save_state()
        if self.recovery:
            self.recovery.close()
        for client in self._clients.values():
            client.close()

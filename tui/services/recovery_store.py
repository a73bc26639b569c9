"""Copies of unsaved text, which the next start offers back."""

import os
import time
from contextlib import suppress
from pathlib import Path

lazy from filelock import BaseFileLock, FileLock

from engine.errors import InputError
from engine.formats.files import convert_os_errors
from tui.services.state_files import (
    create_state_directory,
    get_state_directory,
    read_state_file,
    write_state_file,
)
from tui.state.tour import Stop, decode_stops
from tui.state.workspace import Workspace


class RecoveryStore:
    """Each run writes its own file, and locks it so that no other instance offers it."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._filename = f"unsaved-{time.time_ns()}-{os.getpid()}.json"
        self._written_stops: list[Stop] = []
        self._locks: dict[Path, BaseFileLock] = {}
        self._claimed_paths: list[Path] = []

    def _lock_file(self, path: Path) -> None:
        """Raise TimeoutError if another process holds the lock."""
        if path not in self._locks:
            lock = FileLock(path.with_suffix(".lock"), timeout=0, thread_local=False)
            lock.acquire()
            self._locks[path] = lock

    def _unlock_file(self, path: Path) -> None:
        if lock := self._locks.pop(path, None):
            lock.release()
            if not path.exists():
                path.with_suffix(".lock").unlink(missing_ok=True)

    def write_recovery_file(self) -> None:
        """Write the unsaved documents if they have changed. With none, delete the file."""
        stops = [
            Stop(tab, "", inputs, type(model.view_state)())
            for tab, model in self._workspace.models.items()
            for inputs in model.documents.list_unsaved()
        ]
        if stops == self._written_stops:
            return
        path = create_state_directory() / self._filename
        with convert_os_errors(str(path)):
            if stops:
                self._lock_file(path)
                write_state_file(self._filename, {"stop": [stop.to_table() for stop in stops]})
            else:
                path.unlink(missing_ok=True)
                self._unlock_file(path)
        self._written_stops = stops

    @property
    def has_files(self) -> bool:
        return any(get_state_directory().glob("unsaved-*"))

    def claim_orphaned_files(self) -> list[Stop]:
        """Lock the files of runs that have ended, and return their documents."""
        stops = []
        for path in sorted(get_state_directory().glob("unsaved-*")):
            if path.suffix in (".json", ".toml") and path.name != self._filename:
                with suppress(OSError, InputError):
                    self._lock_file(path)
                    stops += decode_stops(read_state_file(path))
                    self._claimed_paths.append(path)
        return stops

    def release_orphaned_files(self, *, delete: bool) -> None:
        for path in self._claimed_paths:
            with convert_os_errors(str(path)):
                if delete:
                    path.unlink(missing_ok=True)
                self._unlock_file(path)
        self._claimed_paths = []

    def close(self) -> None:
        for path in list(self._locks):
            with suppress(OSError):
                self._unlock_file(path)

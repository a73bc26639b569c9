"""All access to users' files. The kiosk replaces this one object with one that refuses."""

import os
import shutil
import sys
from collections.abc import Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import BinaryIO, override

from engine.errors import InputError
from engine.examples import EXAMPLES
from engine.formats.files import convert_os_errors, read_stream
from engine.source import Source

MAX_LISTED_FILES = 500
STANDARD_INPUT = "standard input"
NO_FILE_ACCESS = "This kiosk has no access to files. Press y to copy a table."


def expand_path(name: str) -> Path:
    return Path(os.path.expanduser(name))


def write_atomically(path: Path, data: bytes) -> None:
    """Leave the file either unchanged or complete, whatever fails."""
    path = path.resolve()
    temporary_path = path.with_name(f".{os.getpid()}.markov-tui.tmp")
    try:
        with temporary_path.open("wb") as file:
            if path.exists():
                if not path.is_file():
                    raise InputError("This is not a regular file.")
                # Raises PermissionError for a read-only file, which a rename would replace.
                path.open("ab").close()
                shutil.copymode(path, temporary_path)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        temporary_path.replace(path)
    finally:
        with suppress(OSError):
            temporary_path.unlink()


def resolve_export_names(filename: str, files: Mapping[str, bytes]) -> dict[str, bytes]:
    """Return the files of an export by their paths, which are beside `filename`."""
    return {os.path.join(os.path.dirname(filename), name): data for name, data in files.items()}


class FileStore:
    """Reads and writes files, and remembers which ones were read."""

    has_access = True

    def __init__(self) -> None:
        self._input_stats: list[os.stat_result] = []

    def read_source(self, name: str) -> Source:
        """Read a file, or else a shipped example. `-` is standard input."""
        with convert_os_errors(name, "Check the name, or see 'markov-tui examples'."):
            if name in EXAMPLES and not self.is_file(name):
                return Source(name)
            if name == "-":
                if sys.stdin is None:
                    raise InputError("Standard input is closed.")
                return self._read_stream(STANDARD_INPUT, sys.stdin.buffer)
            with expand_path(name).open("rb") as file:
                return self._read_stream(name, file)

    def _read_stream(self, name: str, stream: BinaryIO) -> Source:
        self._input_stats.append(os.fstat(stream.fileno()))
        return read_stream(name, stream)

    def was_read(self, name: str) -> bool:
        """Return whether `name` is, under any path or link, a file that this store has read."""
        with suppress(OSError, ValueError):
            stat = expand_path(name).stat()
            return any(os.path.samestat(stat, other) for other in self._input_stats)
        return False

    def write_files(self, files: Mapping[str, bytes]) -> None:
        """Write the first file last, so that it never refers to a file that is missing."""
        main_name = next(iter(files))
        for name, data in reversed(list(files.items())):
            with convert_os_errors(name, "The file was not written. Choose another location."):
                if os.path.dirname(name) != os.path.dirname(main_name):
                    expand_path(name).parent.mkdir(exist_ok=True)
                write_atomically(expand_path(name), data)

    def exists(self, name: str) -> bool:
        return os.path.lexists(expand_path(name))

    def is_file(self, name: str) -> bool:
        return os.path.isfile(expand_path(name))

    def list_directory(self, directory: str) -> list[str]:
        """Return the paths in `directory`, which is empty or ends in a slash, as do its own."""
        with suppress(OSError, ValueError), os.scandir(expand_path(directory or ".")) as entries:
            visible = islice((entry for entry in entries if entry.name[0] != "."), MAX_LISTED_FILES)
            return sorted(
                f"{directory}{entry.name}{'/' if entry.is_dir() else ''}" for entry in visible
            )
        return []


class KioskFileStore(FileStore):
    """A store with no files."""

    has_access = False

    @override
    def read_source(self, name: str) -> Source:
        raise InputError(NO_FILE_ACCESS)

    @override
    def write_files(self, files: Mapping[str, bytes]) -> None:
        raise InputError(NO_FILE_ACCESS)

    @override
    def exists(self, name: str) -> bool:
        return False

    @override
    def is_file(self, name: str) -> bool:
        return False

    @override
    def list_directory(self, directory: str) -> list[str]:
        return []

"""The files in the user's state directory. They hold stops, as JSON, which is quick to write."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
lazy from platformdirs import user_state_path

from engine.errors import InputError
from engine.formats.files import convert_os_errors
from tui.services.file_store import write_atomically
from tui.state.tour import FORMAT_VERSION
lazy from engine.formats.versioned import check_version, read_toml


def get_state_directory() -> Path:
    return user_state_path("markov-tui")


def create_state_directory() -> Path:
    directory = get_state_directory()
    with convert_os_errors(str(directory)):
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    return directory


def read_state_file(path: Path) -> dict[str, Any]:
    """Return the content of a state file. Those in format 1 are TOML."""
    with convert_os_errors(str(path)):
        if path.suffix == ".toml":
            content = read_toml(path.read_text("utf-8"))
        else:
            content = msgspec.json.decode(path.read_bytes(), type=dict[str, Any])
            check_version(content, FORMAT_VERSION)
        if not isinstance(content.get("stop"), list):
            raise InputError("The file has no list of stops.")
        return content


def write_state_file(name: str, content: Mapping[str, object]) -> None:
    path = create_state_directory() / name
    with convert_os_errors(str(path)):
        write_atomically(path, msgspec.json.encode({"version": FORMAT_VERSION, **content}))

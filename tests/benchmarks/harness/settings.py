"""The options of a run, and the source trees that it times."""

import io
import os
import re
import subprocess
import tarfile
from pathlib import Path
from typing import NamedTuple

REPOSITORY = Path(__file__).parents[3]
LAST_RELEASE = "0a1d74c"


class Settings(NamedTuple):
    """The options of a run. `release` is the source tree of the release, if that is timed too."""

    seed: int
    pattern: str
    uses_cpu_time: bool
    peer_python: Path
    release: Path | None

    def is_selected(self, name):
        return bool(re.search(self.pattern, name, re.IGNORECASE))


def extract_release(commit, directory):
    """Write the product's packages at `commit` into `directory`, and return it."""
    command = ["git", "archive", commit, "assets", "engine", "tui"]
    archive = subprocess.check_output(command, cwd=REPOSITORY)
    with tarfile.open(fileobj=io.BytesIO(archive)) as file:
        file.extractall(directory)
    return directory


def create_environment(source_tree):
    """Return environment variables that import the product from `source_tree`."""
    return os.environ | {"PYTHONPATH": os.pathsep.join([str(source_tree), str(REPOSITORY)])}

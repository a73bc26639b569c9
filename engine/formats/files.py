"""A file or a shipped example, as a source."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from engine.errors import InputError, attach_filename
from engine.examples import EXAMPLES
from engine.limits import STANDARD_LIMITS
from engine.source import Source
lazy from engine.formats.text import decode_source


@contextmanager
def convert_os_errors(filename: str, advice: str = "") -> Iterator[None]:
    """Raise an OSError as an InputError that names the file."""
    with attach_filename(filename):
        try:
            yield
        except InputError:
            raise
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or error
            raise InputError(f"{reason}. {advice}".strip()) from None


def read_source(path: str | os.PathLike[str]) -> Source:
    """Read the file at `path` or, if there is none, the shipped example of that name."""
    name = os.fspath(path)
    if name in EXAMPLES and not os.path.isfile(name):
        return Source(name)
    with convert_os_errors(name), open(os.path.expanduser(name), "rb") as file:
        return read_stream(name, file)


def read_stream(name: str, stream: BinaryIO) -> Source:
    """Read an open file to its end, unless it exceeds the limit on bytes."""
    limit = STANDARD_LIMITS.file_bytes
    if os.fstat(stream.fileno()).st_size > limit or len(data := stream.read(limit + 1)) > limit:
        raise InputError(f"The file exceeds the limit of {limit // 2**20} MiB.")
    return decode_source(name, data)

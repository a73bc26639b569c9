"""The exception raised for invalid input."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

MAX_QUOTE_LENGTH = 40


class SuggestedFix(NamedTuple):
    """A change of one input field that resolves an error.

    The command line shows it as an option, and the app applies it on a key press.
    `description` is a verb phrase, such as "divide each row by its sum". `tab` is set where the
    input belongs to another tab.
    """

    description: str
    field: str
    value: bool | int | str = True
    tab: str | None = None


class InputError(ValueError):
    """Input that cannot be used.

    Parameters
    ----------
    message : str
        What is wrong, with the name of the parameter and the offending value.
    line, column : int, optional
        The position in the input text, counted from 1. `column` counts characters.
    fixes : sequence of SuggestedFix
        Alternative changes that each resolve the error.
    filename : str
        The name of the input, if it has one.
    """

    def __init__(
        self,
        message: str,
        line: int | None = None,
        column: int | None = None,
        *,
        fixes: Sequence[SuggestedFix] = (),
        filename: str = "",
    ) -> None:
        super().__init__(message)
        self.message = message
        self.line = line
        self.column = column
        self.fixes = tuple(fixes)
        self.filename = filename

    def __str__(self) -> str:
        parts = [self.filename, f"line {self.line}" if self.line else ""]
        location = ", ".join(filter(None, parts))
        return f"{location}: {self.message}" if location else self.message


@contextmanager
def attach_filename(filename: str) -> Iterator[None]:
    """Set `filename` on any InputError that is raised inside and has none."""
    try:
        yield
    except InputError as error:
        error.filename = error.filename or filename
        raise


def quote_text(text: str) -> str:
    """Quote a user's text for a message, truncated to MAX_QUOTE_LENGTH characters."""
    if len(text) > MAX_QUOTE_LENGTH:
        text = f"{text[: MAX_QUOTE_LENGTH - 3]}..."
    return f"'{text}'"

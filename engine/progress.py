"""Progress reports from long computations."""

from collections.abc import Callable
from typing import NamedTuple


class Progress(NamedTuple):
    """A description such as "Solving for N", the completed fraction, and any partial result."""

    description: str
    fraction: float | None = None
    partial_result: object = None


progress_listeners: list[Callable[[Progress], None]] = []


def report_progress(
    description: str, fraction: float | None = None, partial_result: object = None
) -> None:
    """Send a report to each function in `progress_listeners`."""
    for listener in progress_listeners:
        listener(Progress(description, fraction, partial_result))

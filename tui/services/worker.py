"""The worker process's side of an analysis call."""

from collections.abc import Callable

from engine.analysis.registry import TabName, get_analysis
from engine.limits import Limits
from engine.source import Record

# The latest inputs, by their revision. They may be megabytes of text, so they are sent once.
_latest_inputs: dict[int, Record] = {}


class UnknownRevisionError(Exception):
    """The worker does not have the inputs of this revision."""


def call_analysis[T](
    tab: TabName,
    limits: Limits,
    function: Callable[..., T],
    arguments: tuple[object, ...],
    revision: int,
    inputs: Record | None,
) -> T:
    """Return `function(analysis, *arguments)`. `inputs` may be None if they were sent before."""
    if inputs is not None:
        _latest_inputs.clear()
        _latest_inputs[revision] = inputs
    if revision not in _latest_inputs:
        raise UnknownRevisionError
    return function(get_analysis(tab, _latest_inputs[revision], limits), *arguments)

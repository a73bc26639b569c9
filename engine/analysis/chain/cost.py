"""Instant estimates of the seconds that a chain's results take."""

from engine.analysis.chain.inputs import ChainInputs
from engine.analysis.chain.loading import load_definition
from engine.errors import InputError
from engine.limits import Limits

_SLOW_SECONDS = 1.0
_MAX_INLINE_SOURCE_SIZE = 8_000
_MAX_INLINE_STATES = 200
_SECONDS_PER_STATE = 4e-4
_SECONDS_PER_TRANSITION = 3e-5
_SECONDS_PER_TERM = 2e-5
_MAX_COUNTED_PARAMETERS = 6


def estimate_cost(inputs: ChainInputs, limits: Limits) -> float:
    """Estimate the seconds for one view. Only a short text is read, and no chain is built."""
    try:
        source = inputs.source.load(limits)
        if source.text is None or source.size > _MAX_INLINE_SOURCE_SIZE:
            return _SLOW_SECONDS
        definition = load_definition(inputs.source, inputs.read_options, limits)
        state_count = definition.estimate_state_count(inputs.parameters)
        if state_count > _MAX_INLINE_STATES:
            return _SLOW_SECONDS
        transition_count = definition.count_transitions(inputs.parameters)
        values = definition.resolve_values(inputs.parameters, symbolic=inputs.symbolic)
    except InputError:
        # The analysis raises the same error at once.
        return 0.0
    seconds = state_count * _SECONDS_PER_STATE + transition_count * _SECONDS_PER_TRANSITION
    if free_count := list(values.values()).count(None):
        seconds += estimate_formula_seconds(state_count, transition_count, free_count)
    return seconds


def estimate_formula_seconds(
    state_count: int, transition_count: int, parameter_count: int
) -> float:
    """Estimate the seconds for a table of formulas, which have about n^k terms in k parameters."""
    exponent = min(max(1, parameter_count), _MAX_COUNTED_PARAMETERS)
    return _SECONDS_PER_TERM * transition_count * float(state_count) ** exponent

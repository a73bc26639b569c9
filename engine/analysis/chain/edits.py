"""Changes to a chain's inputs, from what the user types. Each is validated before it is made."""

import re
from fractions import Fraction
from typing import Literal

from msgspec.structs import replace

from engine.analysis.chain.base import BaseChainAnalysis
from engine.analysis.chain.inputs import ChainInputs
from engine.errors import InputError, quote_text
from engine.limits import check_limit
from engine.numbers import NumberInput
lazy from engine.formats.chain import editing

_ASSIGNMENT = re.compile(
    r"\s*(.+?)\s*=\s*(.+?)(?:\s*[,;]\s+|\s*;|,(?=[^=;\s]*\s*=)|\s+(?=\S+\s*=)|\s*$)"
)
_MAX_LISTED_STATES = 2_000


def get_editable_text(analysis: BaseChainAnalysis) -> str:
    """Return a text that gives this chain with the default options and no parameter values."""
    inputs = analysis.inputs
    text = editing.get_editable_text(
        inputs.source, inputs.read_options, analysis.limits, inputs.parameters
    )
    return editing.set_parameters(text, inputs.parameters) if inputs.parameters else text


def get_entry_text(analysis: BaseChainAnalysis, source: str, target: str) -> str:
    inputs = analysis.inputs
    return editing.get_entry_text(
        inputs.source, inputs.read_options, analysis.limits, inputs.parameters, source, target
    )


def replace_entry(analysis: BaseChainAnalysis, source: str, target: str, text: str) -> ChainInputs:
    """Return the inputs in which one transition is `text`, and the rest of its row follows."""
    inputs = analysis.inputs
    document = editing.replace_entry(
        inputs.source, inputs.read_options, analysis.limits, inputs.parameters, source, target, text
    )
    return _validate(analysis, inputs.replace_text(document)).inputs


def replace_state_values(
    analysis: BaseChainAnalysis, field: Literal["initial", "rewards"], text: str
) -> ChainInputs:
    """Return the inputs with the initial distribution or the rewards that `text` lists."""
    values = parse_state_values(analysis, text)
    if field == "initial":
        return _validate(analysis, replace(analysis.inputs, initial=values, start=None)).inputs
    changed = _validate(analysis, replace(analysis.inputs, rewards=values))
    for name, value in values.items():
        changed.chain.get_index(name)
        changed.parse_input(value)
    return changed.inputs


def _validate(analysis: BaseChainAnalysis, inputs: ChainInputs) -> BaseChainAnalysis:
    try:
        return type(analysis)(inputs, analysis.precision, analysis.limits)
    except InputError as error:
        # The position is in a text that the user does not see.
        raise InputError(error.message) from None


def parse_state_values(analysis: BaseChainAnalysis, text: str) -> frozendict[str, NumberInput]:
    """Parse `a=1/2, b=1/2`, one value for each state, `uniform`, or `i` for each state's number."""
    if "=" in text:
        pairs = _ASSIGNMENT.findall(text)
        if len(values := frozendict(pairs)) != text.count("="):
            raise InputError(f"Give each state once, as in a=1, b=2; got {quote_text(text)}.")
        return values
    if not (words := [word.rstrip(",") for word in re.split(r"[\s;]+", text) if word]):
        return frozendict()
    names = analysis.chain.states
    check_limit(len(names), _MAX_LISTED_STATES, "states in a list of values")
    if words == ["uniform"]:
        words = [str(Fraction(1, len(names)))] * len(names)
    elif words == ["i"] and all(name.lstrip("-").isdecimal() for name in names):
        words = list(names)
    elif len(words) == 1:
        words = words[0].split(",")
    if len(words) != len(names):
        raise InputError(f"Give a value for each of the {len(names)} states; got {len(words)}.")
    return frozendict(zip(names, words, strict=True))


def format_state_values(values: frozendict[str, NumberInput]) -> str:
    return ", ".join(f"{name}={value}" for name, value in values.items())

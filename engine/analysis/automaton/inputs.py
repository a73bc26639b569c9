"""The inputs of an automaton's analysis."""

from typing import Literal

from engine.errors import attach_filename
from engine.numbers import NumberInput
from engine.source import Count, Record, Source
lazy from engine.formats.versioned import convert, read_toml


class AutomatonInputs(Record, frozen=True):
    """The words, the learning method and its options. `score` holds further words to score."""

    source: Source = Source("three-games")
    merges: tuple[tuple[Count, Count], ...] | None = None
    method: Literal["compatibility", "alergia"] = "compatibility"
    significance: NumberInput = "0.05"
    symbol: Literal["piece", "move"] = "piece"
    score: Source | None = None
    seed: Count = 0


def open_words(source: Source) -> AutomatonInputs:
    """Return the inputs that a file holds: a list of words, or a saved choice of merges."""
    if source.suffix != ".toml":
        return AutomatonInputs(source)
    with attach_filename(source.name):
        return convert(read_toml(source.text or "").get("automaton"), AutomatonInputs)

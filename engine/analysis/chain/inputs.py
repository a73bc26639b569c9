"""The inputs of a chain's analysis."""

import re
from typing import Literal, Self

from msgspec.structs import asdict, replace

from engine.numbers import NumberInput
from engine.source import Count, Record, Source
lazy from engine.formats.chain.options import ReadOptions


class ChainInputs(Record, frozen=True):
    """A chain, the options for reading it, and the questions to answer.

    `steps="n"` and `time="t"` ask for closed forms. `initial` is a distribution to start from
    instead of `start`. In continuous time, `discount` is a rate.
    """

    source: Source = Source("checkmate")
    start: str | None = None
    targets: tuple[str, ...] = ()
    steps: Count | Literal["n"] | None = None
    normalise: bool = False
    transpose: bool = False
    form: Literal["matrix", "arcs"] | None = None
    first_state: int = 0
    seed: Count = 0
    parameters: frozendict[str, NumberInput] = frozendict()
    symbolic: bool = False
    rates: bool = False
    time: NumberInput | None = None
    initial: frozendict[str, NumberInput] = frozendict()
    passage: bool = False
    rewards: frozendict[str, NumberInput] = frozendict()
    discount: NumberInput | None = None
    damping: NumberInput | None = None
    fit: bool = False
    characters: bool = False
    state_column: str | None = None
    id_column: str | None = None
    time_column: str | None = None

    @property
    def read_options(self) -> ReadOptions:
        """The fields that decide how `source` is read."""
        return ReadOptions(**{name: getattr(self, name) for name in ReadOptions.__struct_fields__})

    def replace_text(self, text: str) -> Self:
        """Return the inputs for an edited text, which is read with the default options.

        References to states and parameters that `text` no longer mentions are dropped.
        """

        def is_mentioned(name: str) -> bool:
            return re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text) is not None

        def select_mentioned(values: frozendict[str, NumberInput]) -> frozendict[str, NumberInput]:
            return frozendict({name: x for name, x in values.items() if is_mentioned(name)})

        return replace(
            self,
            source=Source(self.source.name, text),
            start=self.start if self.start and is_mentioned(self.start) else None,
            targets=tuple(filter(is_mentioned, self.targets)),
            parameters=select_mentioned(self.parameters),
            initial=self.initial if all(map(is_mentioned, self.initial)) else frozendict(),
            rewards=select_mentioned(self.rewards),
            **asdict(ReadOptions()),
        )

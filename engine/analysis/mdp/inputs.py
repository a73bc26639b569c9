"""The saved inputs of the MDP tab."""

from typing import Annotated, Self

from msgspec import Meta
from msgspec.structs import replace

from engine.analysis.decision.inputs import DecisionInputs, Training
from engine.numbers import NumberInput
from engine.source import Source

DEFAULT_TRAINING = Training(learn="q", rate="0.1", ucb_c="1", moves=100_000)


class MDPInputs(DecisionInputs, frozen=True):
    """A decision process, how it is solved, and the learners that run on it.

    `parameters` override the values in `source`; the discount is the parameter `γ` or `gamma`.
    """

    source: Source = Source("grid-4x3")
    parameters: frozendict[str, NumberInput] = frozendict()
    horizon: Annotated[int, Meta(ge=1)] | None = None
    runs: tuple[Training, ...] = ()

    def replace_text(self, text: str) -> Self:
        """Return the inputs for an edited text, which holds the values of all parameters."""
        return replace(self, source=Source(self.source.name, text), parameters=frozendict())

"""The inputs of the Bus tab."""

from typing import Literal

from engine.numbers import NumberInput
from engine.source import Count, Record

DEFAULT_MAX_LOSS = "1%"


class BusInputs(Record, frozen=True):
    """The rates and sizes of both setups.

    `per_core` reads `arrival` as the rate for each core, and `locked` holds μ equal to λ.
    `simulate` is a number of arrivals. With `symbolic`, results are formulas in λ and μ.
    """

    arrival: NumberInput = "1"
    service: NumberInput = "1"
    per_core: bool = False
    locked: bool = False
    cores: int = 2
    places: int | Literal["inf"] = 1
    shared_places: int | Literal["inf"] | None = None
    routing: Literal["random", "round-robin", "shortest"] = "random"
    max_loss: NumberInput | None = None
    simulate: Count | None = None
    seed: Count = 0
    symbolic: bool = False

    @property
    def is_single_queue(self) -> bool:
        """Whether both setups are the same queue: one core, and one size of buffer."""
        return self.cores == 1 and self.shared_places in (None, self.places)

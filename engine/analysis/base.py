"""The base class of analyses. One analysis feeds a tab's views, its JSON and its reports."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, Literal, NamedTuple, Self

from engine.analysis.quantity import LabeledArray, Quantity, QuantityKey
from engine.document.blocks import Block, Blocks, Equation, Paragraph, Value
from engine.document.figures import Figure
from engine.errors import InputError, quote_text
from engine.limits import STANDARD_LIMITS, Limits
from engine.source import Record

# "auto" is exact wherever that is instant, and floating point elsewhere.
type Precision = Literal["exact", "float", "auto"]


class DataExport(NamedTuple):
    """A file that only one kind of analysis writes, such as N or the knight's table.

    `write` takes one of `suffixes`. `saves_inputs` is true if the file opens again as the input.
    """

    description: str
    suffixes: tuple[str, ...]
    write: Callable[[str], str | bytes]
    saves_inputs: bool = False


class Analysis[InputsT: Record](ABC):
    """The results for one set of inputs, each computed on first use.

    The constructor validates `inputs`, and raises InputError.
    """

    quantities: ClassVar[Mapping[str, Quantity[Any]]]
    title: str
    # Adjustments made to the input, and conditions on the results.
    notes: Sequence[str] = ()

    def __init__(
        self, inputs: InputsT, precision: Precision = "float", limits: Limits = STANDARD_LIMITS
    ) -> None:
        self.inputs = inputs
        self.precision = precision
        self.limits = limits

    @classmethod
    @abstractmethod
    def estimate_cost(cls, inputs: InputsT, limits: Limits) -> float:
        """Estimate the seconds to construct the analysis and compute what one view shows.

        The estimate itself must be instant. The app uses a worker process above 0.05.
        """

    @abstractmethod
    def build_json(self) -> dict[str, object]:
        """Return the JSON result. Values may be arrays, Fractions, formulas or LabeledArrays."""

    @abstractmethod
    def build_report(self) -> Blocks:
        """Yield the answer, and then the sections. The exporter adds the title."""

    @abstractmethod
    def build_figure(self) -> Figure:
        """Return the main figure, for export as an image."""

    @abstractmethod
    def build_notebook(self) -> Blocks:
        """Yield the notebook's text, and Code blocks that use only the public API."""

    def precompute_in_parallel(self) -> None:  # noqa: B027
        """Compute slow, independent results on all cores. The command line calls this."""

    def get_title_and_notes(self) -> tuple[str, tuple[str, ...]]:
        return self.title, tuple(self.notes)

    def list_data_exports(self) -> list[DataExport]:
        return []

    def _get_quantity(self, key: QuantityKey) -> Quantity[Self]:
        name, *arguments = key
        if name not in self.quantities:
            known = ", ".join(self.quantities)
            raise InputError(f"No quantity is called {quote_text(name)}. They are: {known}.")
        quantity = self.quantities[name]
        if len(arguments) != len(quantity.parameters) + len(quantity.axes):
            raise InputError(f"Write {quantity.signature}; got {len(arguments)} arguments.")
        return quantity

    def evaluate_table(self, name: str, *parameters: str) -> LabeledArray:
        """Return all values of a quantity that has axes."""
        table = self.quantities[name].evaluate(self, *parameters)
        if not isinstance(table, LabeledArray):
            raise TypeError(f"The quantity {name!r} has no axes.")
        return table

    def evaluate_quantity(self, key: QuantityKey) -> Value:
        quantity = self._get_quantity(key)
        first_label = 1 + len(quantity.parameters)
        result = quantity.evaluate(self, *key[1:first_label])
        return result.get_value(*key[first_label:]) if isinstance(result, LabeledArray) else result

    def derive_quantity(self, key: QuantityKey) -> list[Block]:
        return list(self._get_quantity(key).derive(self, *key[1:]))

    def summarize_quantity(self, key: QuantityKey) -> list[Block]:
        """Return the opening sentence of the derivation, and the equation that follows it."""
        blocks = self._get_quantity(key).derive(self, *key[1:])
        opening = (next(blocks, None) for _ in range(2))
        return [block for block in opening if isinstance(block, Paragraph | Equation)]

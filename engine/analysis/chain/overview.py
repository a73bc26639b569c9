"""What every view of a chain needs: its kind, its parameters and its classes."""

from fractions import Fraction
from typing import NamedTuple

from engine.analysis.chain.base import MAX_FORMULA_STATES, BaseChainAnalysis
from engine.analysis.chain.formulas import estimate_formula_cost
from engine.analysis.chain.tables import TableName, list_tables

_MAX_LISTED_CLASSES = 24
_MAX_LISTED_MEMBERS = 12


class ParameterRange(NamedTuple):
    """A parameter's value, and the range in which the chain is valid."""

    name: str
    value: Fraction
    minimum: Fraction
    maximum: Fraction
    is_size: bool


class ChainOverview(NamedTuple):
    """The facts that decide what is shown.

    `accuracy` is empty for exact results. `example_start` is a transient state to start from, if
    the default start is absorbing.
    """

    size: int
    transition_count: int
    tables: list[TableName]
    parameters: list[ParameterRange]
    has_free_parameters: bool
    formula_seconds: float
    accuracy: str
    example_start: str | None = None
    recurrent_class_count: int = 1

    @property
    def has_formulas(self) -> bool:
        are_sizes = all(parameter.is_size for parameter in self.parameters)
        return self.size <= MAX_FORMULA_STATES and not are_sizes

    @property
    def is_continuous(self) -> bool:
        return "jump" in self.tables


class ClassListing(NamedTuple):
    """A communicating class, with the names of some of its `size` states by index."""

    class_index: int
    kind: str
    size: int
    names: dict[int, str]


def build_overview(analysis: BaseChainAnalysis) -> ChainOverview:
    """Describe the chain. A free parameter gets a value at which the chain is valid."""
    definition, numeric, given = analysis.definition, analysis.numeric, analysis.inputs.parameters
    parameters = [
        ParameterRange(
            name, value, *definition.get_range(name, given), definition.parameters[name].is_size
        )
        for name, value in definition.complete_values(given).items()
        if name in definition.parameters
    ]
    example = numeric.example_state
    return ChainOverview(
        numeric.chain.size,
        len(numeric.chain.transitions.entries.sources),
        list_tables(numeric),
        sorted(parameters, key=lambda parameter: parameter.is_size),
        has_free_parameters=numeric is not analysis,
        formula_seconds=estimate_formula_cost(numeric),
        accuracy="" if numeric.chain.field.is_exact else numeric.chain.accuracy,
        example_start=None if example == numeric.start else numeric.chain.states[example],
        recurrent_class_count=len(numeric.chain.structure.recurrent_classes),
    )


def get_example_state(analysis: BaseChainAnalysis) -> int:
    return analysis.example_state


def get_default_targets(analysis: BaseChainAnalysis) -> tuple[str, ...]:
    return analysis.numeric.default_targets


def get_state_name(analysis: BaseChainAnalysis, state: int) -> str:
    return analysis.chain.states[state]


def get_state_index(analysis: BaseChainAnalysis, name: str) -> int:
    return analysis.chain.get_index(name)


def _select_page(index: int, page_size: int) -> slice:
    first = index - index % page_size
    return slice(first, first + page_size)


def list_classes(analysis: BaseChainAnalysis, state: int) -> list[ClassListing]:
    """Return the page of classes that contains `state`, each with a page of its states."""
    chain, structure = analysis.chain, analysis.chain.structure
    selected_class = int(structure.class_index[state])
    listings = []
    for index in range(structure.class_count)[_select_page(selected_class, _MAX_LISTED_CLASSES)]:
        members = structure.get_members(index)
        position = int(members.searchsorted(state)) if index == selected_class else 0
        page = members[_select_page(position, _MAX_LISTED_MEMBERS)]
        names = dict(zip(page.tolist(), chain.get_names(page), strict=True))
        listings.append(ClassListing(index, analysis.describe_class(index), len(members), names))
    return listings


def find_neighbor_in_classes(
    analysis: BaseChainAnalysis, state: int, class_distance: int, member_distance: int
) -> int:
    """Return the first state of another class, or another state of the class of `state`."""
    structure = analysis.chain.structure
    index = (structure.class_index[state] + class_distance) % structure.class_count
    members = structure.get_members(index)
    position = 0 if class_distance else members.searchsorted(state) + member_distance
    return int(members[position % len(members)])

"""The computations on a chain, which quantities, derivations and reports build on."""

from collections.abc import Mapping
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Literal, Self

import numpy as np
from msgspec.structs import replace

from engine.analysis.base import Analysis, Precision
from engine.analysis.chain.cost import estimate_cost
from engine.analysis.chain.inputs import ChainInputs
from engine.analysis.chain.loading import ChainModel, build_model, load_definition
from engine.analysis.chain.lookups import PAGE_WIDTH, PagedMatrix, StateAxis
from engine.analysis.quantity import Indexable
from engine.arrays import Array
from engine.chain import Chain, MarkovChain
from engine.chain.display import create_graph
from engine.chain.hitting import Hitting
from engine.chain.model import MAX_STEPS
from engine.chain.rewards import Rewards
from engine.document.figures import Graph
from engine.errors import InputError, attach_filename, quote_text
from engine.formats.chain.definition import ChainDefinition
from engine.limits import STANDARD_LIMITS, Limits, check_limit
from engine.linalg import FormulaSizeError
from engine.numbers import NumberInput, parse_number
from engine.progress import report_progress
from engine.symbolic.evaluation import parse_value
from engine.symbolic.rational import Exact
lazy from engine.ctmc import ContinuousChain
lazy from engine.symbolic.closed_form import Decomposition
lazy from engine.symbolic.spectrum import MAX_NUMERIC_STATES

type AxisKind = Literal["all", "transient", "recurrent"]

# The value of a quantity that does not exist, such as a limit. It is null in the JSON.
UNDEFINED = "none"
MAX_MATRIX_STATES = 30
MAX_FORMULA_STATES = 200
_MAX_AUTO_EXACT_STEPS = 200
_MAX_AUTO_EXACT_STEP_BITS = 20_000


def format_state(name: str) -> str:
    """Return a state's name for a sentence, in which a bare number would read as a value."""
    return f"state {name}" if name.removeprefix("-")[:1].isdigit() else name


class BaseChainAnalysis(Analysis[ChainInputs]):
    """A chain with its start, targets and rewards. `model` replaces `inputs.source`, if given."""

    def __init__(
        self,
        inputs: ChainInputs,
        precision: Precision = "float",
        limits: Limits = STANDARD_LIMITS,
        model: ChainModel | None = None,
    ) -> None:
        super().__init__(inputs, precision, limits)
        self.title = f"Markov chain: {inputs.source.title}"
        self.model = model or build_model(
            inputs.source,
            inputs.read_options,
            limits,
            inputs.parameters,
            inputs.symbolic,
            precision,
        )
        self._has_source = model is None
        self.chain = chain = self.model.chain
        self.notes = [*chain.notes]
        if chain.parameters:
            self.notes.append("Formulas hold where every transition is positive.")
        with attach_filename(inputs.source.name):
            self.targets = sorted(set(map(chain.get_index, inputs.targets)))
            self.start = chain.start if inputs.start is None else chain.get_index(inputs.start)
            if inputs.initial and inputs.start is not None:
                raise InputError("Give either a start state or an initial distribution; got both.")
            self.initial = self.create_initial_distribution(chain)
        if inputs.initial:
            self.start = int(np.flatnonzero(self.initial)[0])
        self.compute_distribution = lru_cache(maxsize=4)(self._compute_distribution)
        self.compute_power = lru_cache(maxsize=2)(self._compute_power)
        # The quantities whose formulas proved too large, so that no other cell tries again.
        self.oversized_quantities: set[str] = set()

    @classmethod
    def estimate_cost(cls, inputs: ChainInputs, limits: Limits) -> float:
        return estimate_cost(inputs, limits)

    @property
    def definition(self) -> ChainDefinition:
        return load_definition(self.inputs.source, self.inputs.read_options, self.limits)

    @property
    def has_formulas(self) -> bool:
        """Whether the chain has a parameter that is not a size."""
        return bool(self.model.parameter_values) and not all(
            parameter.is_size for parameter in self.definition.parameters.values()
        )

    @cached_property
    def numeric(self) -> Self:
        """The analysis in which every parameter has a value."""
        if None not in self.model.parameter_values.values():
            return self
        values = self.definition.complete_values(self.inputs.parameters)
        return self.substitute_parameters(values, self.precision)

    def substitute_parameters(self, values: Mapping[str, Fraction], precision: Precision) -> Self:
        """Return the analysis for these values of all parameters, which is solved afresh."""
        parameters = frozendict({name: str(value) for name, value in values.items()})
        inputs = replace(self.inputs, parameters=parameters, symbolic=False)
        return type(self)(inputs, precision, self.limits)

    @property
    def symbolic(self) -> Self:
        """The analysis in which all parameters but the sizes are free; shared by all values."""
        check_limit(self.chain.size, MAX_FORMULA_STATES, "states for formulas")
        sizes = frozendict(
            (name, str(value))
            for name, value in self.model.parameter_values.items()
            if self.definition.parameters[name].is_size
        )
        inputs = replace(self.inputs, parameters=sizes, symbolic=True, seed=0)
        analysis = _create_shared_analysis(type(self), inputs, self.limits)
        assert isinstance(analysis, type(self))
        return analysis

    def parse_input(self, text: NumberInput) -> Exact:
        """Evaluate a number, or an expression in the chain's parameters."""
        values = {}
        if self.model.parameter_values:
            inputs = self.inputs
            values = dict(self.definition.evaluate_parameters(inputs.parameters, inputs.symbolic))
        value = parse_value(str(text), values)
        if not (isinstance(value, Fraction) or self.chain.parameters):
            raise InputError(
                f"{quote_text(str(text))} must be a number, or an expression in the chain's "
                f"parameters; {value.parameters[0]} is not one of them."
            )
        return value

    def create_initial_distribution(self, chain: MarkovChain) -> Array:
        """Return the distribution at time 0, in the arithmetic of `chain`."""
        initial = {name: self.parse_input(text) for name, text in self.inputs.initial.items()}
        return chain.create_distribution(initial or self.start)

    @property
    def start_label(self) -> str:
        """The words that follow "from" in a sentence about the start."""
        is_mixed = len(self.inputs.initial) > 1
        return (
            "the initial distribution" if is_mixed else format_state(self.chain.states[self.start])
        )

    @property
    def example_state(self) -> int:
        """The start, or a transient state if the default start is absorbing."""
        chain = self.chain
        is_default = self.inputs.start is None and not self.inputs.initial
        if is_default and chain.transient.size and self.start in chain.absorbing:
            return int(chain.transient[(len(chain.transient) - 1) // 2])
        return self.start

    @property
    def default_targets(self) -> tuple[str, ...]:
        """A target that makes an instructive example: absorbing, or else far from the start."""
        chain, state = self.chain, self.example_state
        distances = chain.transitions.graph.compute_distances(np.array([state]))
        absorbing = chain.absorbing[distances[chain.absorbing] > 0]
        later = absorbing[absorbing > state]
        target = next(iter([*later[:1], *absorbing[:1]]), distances.argmax())
        return (chain.states[int(target)],)

    @cached_property
    def state_axis(self) -> StateAxis:
        return StateAxis(self.chain, np.arange(self.chain.size), "known")

    @cached_property
    def transient_axis(self) -> StateAxis:
        return StateAxis(self.chain, self.chain.transient, "transient")

    @cached_property
    def recurrent_axis(self) -> StateAxis:
        states = np.flatnonzero(self.chain.structure.recurrent_class_index >= 0)
        return StateAxis(self.chain, states, "recurrent")

    def get_axis(self, kind: AxisKind) -> StateAxis:
        if kind == "all":
            return self.state_axis
        return self.transient_axis if kind == "transient" else self.recurrent_axis

    def get_class_name(self, class_index: int) -> str:
        """Return A, B, …, Z, AA, AB, …"""
        quotient, remainder = divmod(int(class_index), 26)
        return (self.get_class_name(quotient - 1) if quotient else "") + chr(ord("A") + remainder)

    def format_class(self, class_index: int, max_count: int = 3) -> str:
        """Return the name of a class's only state, or its states in braces."""
        members = self.chain.structure.get_members(class_index)
        names = self.chain.get_names(members[:max_count])
        if len(members) == 1:
            return names[0]
        return "{" + ", ".join(names if len(members) <= max_count else [*names[:-1], "…"]) + "}"

    def describe_class(self, class_index: int) -> str:
        structure = self.chain.structure
        if structure.is_closed[class_index] and structure.sizes[class_index] == 1:
            return "absorbing"
        kind = "recurrent" if structure.is_closed[class_index] else "transient"
        period = structure.periods[class_index]
        return f"{kind}, period {period}" if period > 1 else kind

    def build_graph(self) -> Graph:
        return create_graph(self.chain, self.start)

    @property
    def discrete_chain(self) -> Chain:
        if not isinstance(self.chain, Chain):
            raise InputError("This quantity needs a chain in discrete time; this one has rates.")
        return self.chain

    @property
    def continuous_chain(self) -> ContinuousChain:
        if not isinstance(self.chain, ContinuousChain):
            raise InputError("This quantity needs a chain in continuous time, given by rates.")
        return self.chain

    @cached_property
    def float_chain(self) -> MarkovChain:
        return self.chain.to_floats()

    @cached_property
    def fundamental(self) -> Indexable:
        """N, indexed by two positions among the transient states."""
        count = len(self.chain.transient)
        if count <= MAX_MATRIX_STATES:
            return self.chain.fundamental
        return PagedMatrix("N", self.chain.compute_fundamental_columns, count)

    @cached_property
    def absorption_probabilities(self) -> Indexable:
        """B, indexed by a position among the transient states and one among the closed classes."""
        count = len(self.chain.structure.recurrent_classes)
        if count <= 2 * PAGE_WIDTH:
            return self.chain.absorption_probabilities
        return PagedMatrix("B", self.chain.compute_absorption_columns, count)

    @cached_property
    def absorption_distribution(self) -> Array:
        """The probability of each recurrent class, from the start."""
        return self.chain.compute_absorption_distribution(self.initial)

    @cached_property
    def long_run(self) -> Array:
        report_progress("Solving for the long run")
        return self.chain.long_run(self.initial)

    @cached_property
    def limit_by_state(self) -> Array:
        if self.chain.has_limiting_distribution(self.initial):
            return self.long_run
        limits = self.chain.limit_by_state(self.initial)
        return np.array([UNDEFINED if limit is None else limit for limit in limits], object)

    @cached_property
    def hitting(self) -> Hitting:
        if not self.targets:
            raise InputError("This quantity needs a target; none is chosen.")
        report_progress("Solving for the target")
        return self.chain.hitting(self.targets)

    @cached_property
    def conditional_times(self) -> Array:
        hitting = self.hitting
        if hitting.is_reachable.all():
            return hitting.conditional_time
        return np.where(hitting.is_reachable, hitting.conditional_time.astype(object), UNDEFINED)

    @cached_property
    def discount(self) -> Exact | None:
        return None if self.inputs.discount is None else self.parse_input(self.inputs.discount)

    @cached_property
    def rewards(self) -> Rewards:
        if not self.inputs.rewards:
            raise InputError("This quantity needs rewards; none is given.")
        rewards = {name: self.parse_input(text) for name, text in self.inputs.rewards.items()}
        return self.chain.compute_rewards(rewards, self.discount)

    @property
    def requested_step(self) -> str | None:
        """The number of steps, the time or the letter that the inputs ask for."""
        steps, time = self.inputs.steps, self.inputs.time
        if self.chain.is_continuous and steps is not None:
            raise InputError(f"A chain in continuous time takes a time; got steps = {steps}.")
        if not self.chain.is_continuous and time is not None:
            raise InputError(
                f"A chain in discrete time takes a number of steps; got time = {time}."
            )
        return None if steps is None and time is None else str(time if steps is None else steps)

    def parse_step(self, text: str) -> Fraction | None:
        """Return a number of steps or a time; None for the letter that asks for a closed form."""
        if text == ("t" if self.chain.is_continuous else "n"):
            return None
        value = parse_number(text)
        if self.chain.is_continuous and value < 0:
            raise InputError(f"The time must be at least 0, or t; got {quote_text(text)}.")
        if not self.chain.is_continuous and (value % 1 or not 0 <= value <= MAX_STEPS):
            raise InputError(
                f"The number of steps must be an integer from 0 to 10^18, or n; "
                f"got {quote_text(text)}."
            )
        return value

    @cached_property
    def exact_chain(self) -> MarkovChain:
        """The chain in fractions or formulas, which closed forms need."""
        if self.chain.field.is_exact or not self._has_source:
            return self.chain
        check_limit(self.chain.size, MAX_NUMERIC_STATES, "states for a closed form")
        return type(self)(self.inputs, "exact", self.limits).chain

    @cached_property
    def closed_form(self) -> Decomposition:
        """The eigenvalues and the closed form of Pⁿ or P(t)."""
        report_progress("Finding the eigenvalues")
        try:
            return self.exact_chain.compute_closed_form()
        except InputError as error:
            raise FormulaSizeError(error.message) from None

    def _compute_distribution(self, step: Fraction) -> Array:
        """Return the distribution after `step` steps or units of time."""
        if self.chain.is_continuous:
            return self.continuous_chain.distribution(step, self.initial)
        chain = self._choose_arithmetic(int(step))
        return chain.distribution(int(step), self.create_initial_distribution(chain))

    def _compute_power(self, step: Fraction) -> Array:
        """Return Pⁿ or P(t)."""
        check_limit(self.chain.size, self.limits.dense_states, "states in a matrix")
        if self.chain.is_continuous:
            return self.continuous_chain.transition_matrix(step)
        return self._choose_arithmetic(int(step) * self.chain.size).power(int(step))

    def _choose_arithmetic(self, product_count: int) -> Chain:
        """Fractions grow with each product, so "auto" changes to floats after a few dozen."""
        chain = self.discrete_chain
        bits = product_count * chain.size * chain.transitions.estimated_bits
        is_slow = bits > _MAX_AUTO_EXACT_STEP_BITS or product_count > _MAX_AUTO_EXACT_STEPS
        if is_slow and self.precision == "auto" and not chain.parameters:
            assert isinstance(self.float_chain, Chain)
            return self.float_chain
        return chain


@lru_cache(maxsize=2)
def _create_shared_analysis(
    analysis_type: type[BaseChainAnalysis], inputs: ChainInputs, limits: Limits
) -> BaseChainAnalysis:
    return analysis_type(inputs, "exact", limits)

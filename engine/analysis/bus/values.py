"""Single entries of the distributions and of the generator, as numbers and as formulas."""

from typing import NamedTuple

from engine.analysis.bus.base import BaseBusAnalysis
from engine.analysis.bus.model_views import build_symbolic_generator
from engine.analysis.quantity import parse_index
from engine.bus.birth_death import RandomBuses, get_queue
from engine.bus.routed import RoutedBuses
from engine.bus.system import FieldValue, QueueingSystem
from engine.errors import InputError, quote_text
lazy from engine.symbolic.rational import Exact

MAX_JOINT_SIZE = 40


class Result(NamedTuple):
    """A formula, if it is quick to find; the number; and which of them the inputs ask for."""

    formula: FieldValue | None
    value: FieldValue
    answer: FieldValue


def _create_result(analysis: BaseBusAnalysis, formula: Exact | None, value: FieldValue) -> Result:
    if analysis.inputs.symbolic and formula is not None:
        return Result(formula, value, analysis.express_in_rates(formula))
    return Result(formula, value, value)


def _create_instability_error(setup: str) -> InputError:
    return InputError(f"The {setup} setup is unstable, so it has no stationary distribution.")


def get_probability(analysis: BaseBusAnalysis, setup: str, attribute: str, count: str) -> Result:
    """Return one term of the distribution that is the system's `attribute`."""
    values = getattr(analysis.get_system(setup), attribute)
    symbolic = analysis.get_symbolic_system(setup, is_interactive=True)
    formulas = getattr(symbolic, attribute) if symbolic else []
    listed_count = len(formulas if analysis.inputs.symbolic else values)
    if not listed_count:
        raise _create_instability_error(setup)
    index = parse_index(count, range(listed_count), "N")
    formula = formulas[index] if index < len(formulas) else None
    return _create_result(analysis, formula, values[index] if index < len(values) else 0)


def get_joint_probability(analysis: BaseBusAnalysis, first: str, second: str) -> Result:
    values = analysis.bus.separate.compute_joint_distribution(MAX_JOINT_SIZE)
    if not len(values):
        raise _create_instability_error("separate")
    indices = (
        parse_index(first, range(len(values)), "I"),
        parse_index(second, range(len(values)), "J"),
    )
    symbolic, formula = analysis.get_symbolic_system("separate", is_interactive=True), None
    if isinstance(symbolic, RandomBuses | RoutedBuses):
        formulas = symbolic.compute_joint_distribution(max(indices) + 1)
        formula = formulas[indices] if max(indices) < len(formulas) else None
    return _create_result(analysis, formula, values[indices])


def find_state(system: QueueingSystem, name: str) -> int:
    """Return the index of the state that has `name`."""
    state = system.transition_table.find_state(name)
    if state is None:
        example = system.transition_table.get_state_name(0)
        raise InputError(f"{quote_text(name)} is not a state of the diagram, such as {example}.")
    return state


def get_state_probability(analysis: BaseBusAnalysis, setup: str, name: str) -> Result:
    """Return the probability of one state of the drawn chain, which tends to 0 if unstable."""
    system = analysis.get_system(setup)
    state = find_state(analysis.get_drawn_system(setup), name)
    if not (system.is_stable or analysis.inputs.symbolic):
        return Result(None, 0, 0)
    attribute = "state_distribution" if isinstance(system, RoutedBuses) else "marginal_distribution"
    if system.places is None and state >= len(system.marginal_distribution) > 0:
        return _create_result(analysis, None, get_queue(system).compute_probability(state))
    return get_probability(analysis, setup, attribute, str(state))


def get_generator_entry(analysis: BaseBusAnalysis, setup: str, source: str, target: str) -> Result:
    system = analysis.get_drawn_system(setup)
    indices = find_state(system, source), find_state(system, target)
    formula = build_symbolic_generator(analysis, setup)[indices]
    return _create_result(analysis, formula, system.chain.get_entry(*indices))

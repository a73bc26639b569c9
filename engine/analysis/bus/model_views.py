"""A setup's chain as a diagram, as a generator matrix and as the text of a chain file."""

from fractions import Fraction
from functools import partial

import numpy as np

from engine.analysis.bus.base import DRAWN_PLACES, BaseBusAnalysis
from engine.analysis.bus.comparison import capitalize
from engine.arrays import Array
from engine.bus.birth_death import RandomBuses
from engine.bus.system import QueueingSystem
from engine.bus.transitions import TransitionTable
from engine.document.blocks import Table
from engine.document.figures import Graph, LazyLookup
from engine.document.phrases import tabulate_matrix
from engine.errors import InputError
from engine.limits import check_limit
from engine.numbers import format_number_input
from engine.source import Source
lazy from engine.bus.formulas import LAMBDA, MU
lazy from engine.symbolic.expression import format_text, to_expression
lazy from engine.symbolic.rational import Exact

MAX_GENERATOR_STATES = 200


def describe_model(analysis: BaseBusAnalysis, setup: str) -> str:
    """Name the chain that is drawn for a setup, with its Kendall notation."""
    system, label = analysis.get_system(setup), capitalize(analysis.labels[setup])
    parts = [system.kendall or f"{system.routing} queue"]
    if isinstance(system, RandomBuses) and system.cores > 1:
        parts.append("one of them")
    if system.places is None:
        parts.append(f"cut at {DRAWN_PLACES} places")
    return ", ".join(parts) if label == parts[0] else f"{label}: {', '.join(parts)}"


def _name_chain(analysis: BaseBusAnalysis, setup: str) -> str:
    system, label = analysis.get_system(setup), analysis.labels[setup]
    name = f"each of the {label}" if isinstance(system, RandomBuses) and system.cores > 1 else label
    return f"{name}, cut at {DRAWN_PLACES} places" if system.places is None else name


def get_arrival_factor(analysis: BaseBusAnalysis, system: QueueingSystem) -> Fraction:
    """Return the multiple of λ that arrives at `system`, which may be one of the buses."""
    return Fraction(analysis.stream_count * system.cores, analysis.inputs.cores)


def get_rate_formula(table: TransitionTable, arrival_factor: Fraction, transition: int) -> Exact:
    if divisor := int(table.arrival_divisors[transition]):
        return arrival_factor / divisor * LAMBDA
    return int(table.busy_cores[transition]) * MU


def build_diagram(analysis: BaseBusAnalysis, setup: str) -> Graph:
    system = analysis.get_drawn_system(setup)
    table = system.transition_table
    meaning = "A state is the number of messages."
    if system.queue_count > 1:
        turn = "" if table.turns is None else ", and whose turn is next"
        meaning = f"A state lists the messages on each bus{turn}."
    return Graph(
        range(system.state_count),
        LazyLookup(table.get_state_name),
        table.sources,
        table.targets,
        LazyLookup(partial(get_rate_formula, table, get_arrival_factor(analysis, system))),
        caption=f"The transition diagram of {_name_chain(analysis, setup)}. {meaning}",
        positions=_arrange_states(table),
    )


def _arrange_states(table: TransitionTable) -> dict[int, tuple[int, int]] | None:
    """Put one queue on a line, and two queues on a grid with the first along its rows."""
    if len(table.occupancy) > MAX_GENERATOR_STATES or table.occupancy.shape[1] > 2:
        return None
    rows, columns = np.pad(table.occupancy, ((0, 0), (2 - table.occupancy.shape[1], 0))).T
    if table.turns is not None:
        rows, columns = 2 * rows - table.turns, 2 * columns + table.turns
    return dict(enumerate(zip(columns.tolist(), rows.tolist(), strict=True)))


def build_symbolic_generator(analysis: BaseBusAnalysis, setup: str) -> Array:
    """Return the generator of the drawn chain in λ and μ or, where μ = λ, in λ alone."""
    system = analysis.get_drawn_system(setup)
    check_limit(system.state_count, MAX_GENERATOR_STATES, "states in a displayed generator")
    table, multiple = system.transition_table, get_arrival_factor(analysis, system)
    generator = np.full((system.state_count,) * 2, Fraction(0))
    for transition, (source, target) in enumerate(zip(table.sources, table.targets, strict=True)):
        rate = get_rate_formula(table, multiple, transition)
        rate = analysis.express_in_rates(rate) if analysis.inputs.locked else rate
        generator[source, target] += rate
        generator[source, source] -= rate
    return generator


def tabulate_generator(analysis: BaseBusAnalysis, setup: str, is_symbolic: bool = True) -> Table:
    system = analysis.get_drawn_system(setup)
    check_limit(system.state_count, MAX_GENERATOR_STATES, "states in a displayed generator")
    names = system.transition_table.list_state_names()
    values = build_symbolic_generator(analysis, setup) if is_symbolic else system.chain.generator
    caption = t"The generator $G$ of {_name_chain(analysis, setup)}."
    return tabulate_matrix(names, names, values, caption)


def write_chain_source(analysis: BaseBusAnalysis, setup: str) -> Source:
    """Return a setup as the text of a continuous-time chain, with λ and μ as its parameters."""
    system, limits = analysis.get_system(setup), analysis.limits
    if system.places is None:
        raise InputError("With unlimited places the chain is infinite. Choose a number of places.")
    if isinstance(system, RandomBuses) and system.state_count > limits.sparse_states // 20:
        system = system.single_bus
    check_limit(system.state_count, limits.sparse_states, "states")
    table, multiple = system.transition_table, get_arrival_factor(analysis, system)
    names = table.list_state_names()
    arrivals = [
        format_text(to_expression(multiple / count * LAMBDA))
        for count in range(1, system.cores + 1)
    ]
    service = "λ" if analysis.inputs.locked else format_number_input(system.service)
    lines = ["ctmc", f"λ = {format_number_input(analysis.rho * system.service)}", f"μ = {service}"]
    for transition in np.lexsort((table.targets, table.sources)).tolist():
        divisor, busy_cores = table.arrival_divisors[transition], table.busy_cores[transition]
        rate = arrivals[divisor - 1] if divisor else "μ" if busy_cores == 1 else f"{busy_cores}μ"
        source, target = names[table.sources[transition]], names[table.targets[transition]]
        lines.append(f"{source} -> {target} : {rate}")
    return Source(analysis.labels[setup].replace("/", ""), "\n".join(lines) + "\n")

"""Derivations for the distribution over time, the fewest places and the simulation."""

import math

import numpy as np

from engine.analysis.bus.base import BaseBusAnalysis
from engine.analysis.bus.derivations.routed import collect_flows, format_combination
from engine.analysis.quantity import parse_index
from engine.bus.birth_death import RandomBuses, get_queue
from engine.bus.curves import TIME_STEP_COUNT, truncate_for_horizon
from engine.bus.design import compute_loss
from engine.bus.routed import RoutedBuses
from engine.bus.simulation.replay import LAST_FRAME, Frame
from engine.bus.system import MEASURE_LABELS
from engine.document.blocks import (
    Answer,
    Blocks,
    Equation,
    EquationSystem,
    Heading,
    Paragraph,
    Table,
)
from engine.document.phrases import pluralize, sum_products
from engine.errors import InputError, quote_text

_MAX_LISTED_EQUATIONS = 9
_MAX_LISTED_JUMPS = 12


def compute_mean_messages(analysis: BaseBusAnalysis, setup: str, step: str) -> float:
    analysis.get_system(setup)
    row = analysis.transient_distributions[setup][
        parse_index(step, range(TIME_STEP_COUNT + 1), "STEP")
    ]
    return float(row @ np.arange(len(row)))


def derive_mean_messages(analysis: BaseBusAnalysis, setup: str, step: str) -> Blocks:
    mean, label = compute_mean_messages(analysis, setup, step), analysis.labels[setup]
    time, row = float(analysis.times[int(step)]), analysis.transient_distributions[setup][int(step)]
    yield Paragraph(t"With {label}, the mean number of messages at time {time} is {Answer(mean)}.")
    terms = sum_products(enumerate(row[1:10].tolist(), 1))
    yield Equation(t"m({time}) = Σ_n n P(N = n) = {terms} = {mean}")
    yield Heading("Forward equations", 3)
    system = analysis.get_system(setup)
    copy_count = system.cores if isinstance(system, RandomBuses) else 1
    system = system.single_bus if isinstance(system, RandomBuses) else system
    if copy_count > 1:
        yield Paragraph(t"The {copy_count} buses are independent and alike, so follow one of them.")
    system = truncate_for_horizon(system, analysis.times[-1])
    yield Paragraph(
        t"The distribution $π(t)$ starts in the empty state, and each probability changes at its "
        t"flow in minus its flow out, $π' = πG$:"
    )
    equations = []
    for state in range(min(system.state_count, _MAX_LISTED_EQUATIONS)):
        exit_rate, inflows = collect_flows(analysis, system, state)
        name = system.transition_table.get_state_name(state).strip("()")
        inflow, outflow = (format_combination(system, c) for c in (inflows, {state: exit_rate}))
        equations.append(t"π'[{name}] = {inflow} − {outflow}")
    yield EquationSystem(equations)
    if system.state_count > len(equations):
        yield Paragraph(t"The other equations are alike.", "note")
    yield Heading("Solution by uniformisation", 3)
    rate = float(system.arrival + system.cores * system.service)
    yield Paragraph(
        t"No state is left faster than at $Λ = {rate}$. So events can be taken to occur at that "
        t"rate, each a step of $P = I + G/Λ$, and their number by time $t$ is Poisson:"
    )
    yield Equation(t"π(t) = π(0) exp(Gt) = Σ_k exp(−Λt) (Λt)^k/k! · π(0) P^k")
    yield Paragraph(
        t"At $Λt = {rate * time}$, with $m_k$ the mean number of messages after $k$ steps:"
    )
    first_jump = max(0, round(rate * time) - _MAX_LISTED_JUMPS // 2)
    chain, totals = system.chain, system.transition_table.occupancy.sum(axis=1)
    distribution, rows = chain.create_distribution(0), []
    for jump in range(first_jump + _MAX_LISTED_JUMPS):
        if jump >= first_jump:
            weight = _compute_poisson_probability(rate * time, jump)
            rows.append((jump, weight, float(distribution @ totals)))
        flow = chain.transitions.multiply_left(distribution) - distribution * chain.exit_rates
        distribution = distribution + flow / rate
    yield Table([t"$k$", t"$P(k)$", t"$m_k$"], rows)
    series = sum_products((row[1:] for row in rows), max_count=3)
    series = t"… + {series}" if first_jump else series
    total = t"{copy_count} · {series}" if copy_count > 1 else series
    yield Equation(t"m({time}) = {total} = {mean}")


def _compute_poisson_probability(mean: float, count: int) -> float:
    if not mean:
        return float(count == 0)
    return math.exp(count * math.log(mean) - mean - math.lgamma(count + 1))


def derive_fewest_places(analysis: BaseBusAnalysis, setup: str) -> Blocks:
    system, label = analysis.get_system(setup), analysis.labels[setup]
    places, target = analysis.find_fewest_places(setup), float(analysis.max_loss)
    if places is None:
        yield Paragraph(
            t"With {label}, loss under {target} needs more places than can be searched."
        )
        return
    if isinstance(places, float):
        yield Paragraph(t"With {label}, no number of places keeps the loss under {target}.")
        floor = system.field.convert(1 - 1 / system.load)
        yield Equation(t"loss > 1 − cμ/λ = 1 − {1 / system.load} = {floor}")
        yield Paragraph(
            t"The cores serve at most $cμ$ messages per unit of time; the rest is lost."
        )
        return
    scope = t"" if system.queue_count == 1 else t" each, {places * system.queue_count:,} in all"
    yield Paragraph(
        t"With {label}, loss under {target} needs {pluralize(Answer(places), 'place')}{scope}."
    )
    losses = {n: compute_loss(system, n) for n in range(max(0, places - 7), places + 1)}
    bracket = t"loss({places}) = {losses[places]} < {target}"
    yield Equation(bracket + t" ≤ loss({places - 1}) = {losses[places - 1]}" if places else bracket)
    if isinstance(system, RoutedBuses):
        yield Paragraph(t"For each number of places $b$, the balance equations give the loss.")
    else:
        queue = get_queue(system)
        offered = queue.arrival / queue.service
        yield Paragraph(
            t"With $b$ places, a bus is full at $K = c + b$ messages. Here it has "
            t"$c = {queue.cores}$ and the offered load $a = {offered}$:"
        )
        yield Equation(t"loss(b) = w_K/(w_0 + … + w_K), w_0 = 1, w_n = w_(n−1) · a/min(n, c)")
    yield Paragraph(
        t"The loss falls with each place, so the first value under {target} is the answer:"
    )
    yield Table([t"$b$", t"$loss(b)$"], list(losses.items()))


def get_simulated_value(analysis: BaseBusAnalysis, setup: str, measure: str, frame: str) -> float:
    analysis.get_system(setup)
    estimates = _get_frame(analysis, frame).snapshots[setup].estimates
    if measure not in estimates:
        known = ", ".join(estimates)
        raise InputError(f"MEASURE must be one of {known}; got {quote_text(measure)}.")
    return estimates[measure]


def _get_frame(analysis: BaseBusAnalysis, text: str) -> Frame:
    return analysis.get_frame(parse_index(text, range(LAST_FRAME + 1), "FRAME"))


def derive_simulated(
    analysis: BaseBusAnalysis, setup: str, measure: str, frame_text: str
) -> Blocks:
    value = get_simulated_value(analysis, setup, measure, frame_text)
    frame, system = _get_frame(analysis, frame_text), analysis.get_system(setup)
    snapshot, exact = frame.snapshots[setup], float(getattr(system, measure))
    yield Paragraph(
        t"With {analysis.labels[setup]}, the {MEASURE_LABELS[measure]} so far is {Answer(value)}; "
        t"its limit is {exact}."
    )
    if not frame.arrival_count:
        yield Paragraph(t"No message has arrived yet.")
    elif measure == "loss_probability":
        counts = t"{snapshot.lost_count} ÷ {frame.arrival_count}"
        yield Equation(t'loss = "messages lost" ÷ arrivals = {counts} = {value}')
    elif measure == "wait":
        totals = t"{snapshot.total_wait} ÷ {snapshot.started_count}"
        yield Equation(t'wait = "total wait" ÷ "services begun" = {totals} = {value}')
    else:
        totals = t"{snapshot.busy_time} ÷ ({system.cores} · {frame.time})"
        yield Equation(t'utilisation = "busy time" ÷ ct = {totals} = {value}')
    yield Paragraph(
        t"The run starts empty. Gaps between arrivals are exponential with rate {system.arrival}, "
        t"and service times with rate {system.service}; both setups get the same ones, from seed "
        t"{analysis.inputs.seed}. A message takes an idle core on its bus, or else a free place, "
        t"or else it is lost."
    )
    yield Paragraph(
        t"By the ergodic theorem, averages over one run converge to the stationary values. The "
        t"error shrinks as $1/sqrt(n)$ with the number of arrivals $n$, which is "
        t"{frame.arrival_count:,} here."
    )

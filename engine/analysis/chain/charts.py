"""Charts of a chain over time. They are computed in floats, at the parameters' values."""

from fractions import Fraction
from itertools import islice

import numpy as np

from engine.analysis.chain.base import BaseChainAnalysis
from engine.arrays import Floats
from engine.chain import MarkovChain, compute_total_variation
from engine.document.figures import Chart, Series
from engine.linalg import create_matrix_from_entries
from engine.numbers import choose_round_step
lazy from engine.ctmc import ContinuousChain

_TIME_POINT_COUNT = 61
_MIN_STEPS, _MAX_STEPS = 8, 40
_MAX_PASSAGE_STEPS = 1_000
_MAX_BARS = 200
_MAX_TRAJECTORIES = 6
_MAX_DOUBLINGS = 40
_EQUILIBRIUM_DISTANCE = 0.01


def _get_float_start(analysis: BaseChainAnalysis) -> tuple[MarkovChain, Floats]:
    chain = analysis.numeric.float_chain
    return chain, analysis.numeric.create_initial_distribution(chain)


def _find_equilibrium_time(chain: ContinuousChain, initial: Floats) -> Fraction:
    """Return a round time at which the distribution is close to its limit."""
    time, limit = 1 / (chain.exit_rates.max() or 1), chain.long_run(initial)
    for _ in range(_MAX_DOUBLINGS):
        if (
            compute_total_variation(chain.distribution(time, initial), limit)
            < _EQUILIBRIUM_DISTANCE
        ):
            break
        time *= 2
    return choose_round_step(time)


def choose_time_horizon(analysis: BaseChainAnalysis) -> Fraction:
    """Return the end of the time axis of a chain in continuous time."""
    chain, initial = _get_float_start(analysis)
    assert isinstance(chain, ContinuousChain)
    return _find_equilibrium_time(chain, initial)


def _compute_trajectory(analysis: BaseChainAnalysis, end: Fraction) -> tuple[list[float], Floats]:
    """Return times from 0 until at least `end` or equilibrium, and the distribution at each."""
    chain, distribution = _get_float_start(analysis)
    if chain.is_continuous:
        assert isinstance(chain, ContinuousChain)
        times = np.linspace(0, float(max(end, choose_time_horizon(analysis))), _TIME_POINT_COUNT)
        return times.tolist(), chain.compute_distributions(times, distribution)
    limit, rows = chain.long_run(distribution), [distribution]
    step_count = min(max(int(end), _MIN_STEPS), _MAX_PASSAGE_STEPS // 10)
    max_steps = _MAX_STEPS if chain.has_limiting_distribution(distribution) else 2 * _MIN_STEPS
    while len(rows) <= step_count or (
        len(rows) <= max_steps and compute_total_variation(rows[-1], limit) > _EQUILIBRIUM_DISTANCE
    ):
        rows.append(chain.transitions.multiply_left(rows[-1]))
    return list(map(float, range(len(rows)))), np.array(rows)


def _get_time_label(analysis: BaseChainAnalysis) -> str:
    return "time" if analysis.chain.is_continuous else "step"


def build_distance_chart(analysis: BaseChainAnalysis) -> Chart:
    """Chart the total variation distance from the long-run distribution."""
    times, distributions = _compute_trajectory(analysis, Fraction(0))
    chain, initial = _get_float_start(analysis)
    limit = chain.long_run(initial)
    distances = [compute_total_variation(distribution, limit) for distribution in distributions]
    return Chart(
        _get_time_label(analysis),
        "total variation",
        [Series("distance", times, distances)],
        t"The distance to the long-run distribution, from {analysis.start_label}.",
        title="Distance to the long run",
    )


def build_trajectory_chart(analysis: BaseChainAnalysis, step: str) -> Chart:
    """Chart the probabilities of the likeliest states over time."""
    end = analysis.parse_step(step)
    times, distributions = _compute_trajectory(analysis, end or Fraction(0))
    states = np.sort(np.argsort(-distributions.sum(axis=0), kind="stable")[:_MAX_TRAJECTORIES])
    names = analysis.chain.states
    return Chart(
        _get_time_label(analysis),
        "probability",
        [Series(names[state], times, distributions[:, state].tolist()) for state in states],
        t"The probabilities over time, from {analysis.start_label}.",
        title="Probabilities over time",
        marked_x=None if end is None or end > times[-1] else float(end),
    )


def build_distribution_chart(analysis: BaseChainAnalysis, step: str) -> Chart:
    """Chart the distribution at a step, around its mode; for a closed form, the long run."""
    numeric, time = analysis.numeric, analysis.parse_step(step)
    distribution = numeric.long_run if time is None else numeric.compute_distribution(time)
    values = distribution.astype(float)
    first = max(0, min(int(values.argmax()) - _MAX_BARS // 2, len(values) - _MAX_BARS))
    heights = values[first : first + _MAX_BARS].tolist()
    return Chart(
        "state",
        "probability",
        [Series("probability", range(len(heights)), heights, "bar")],
        title="Probability of each state",
        x_tick_labels=analysis.chain.states[first : first + _MAX_BARS],
    )


def build_first_passage_chart(analysis: BaseChainAnalysis) -> Chart:
    """Chart the distribution of the hitting time: its mass by step, or its cumulative function."""
    chain, initial = _get_float_start(analysis)
    caption = t"The time of the first visit to the target, from {analysis.start_label}."
    if chain.is_continuous:
        sources, targets, rates = chain.transitions.entries
        is_kept = ~np.isin(sources, analysis.targets)
        entries = sources[is_kept], targets[is_kept], rates[is_kept]
        stopped = ContinuousChain(create_matrix_from_entries(chain.size, *entries))
        times = np.linspace(0, float(_find_equilibrium_time(stopped, initial)), _TIME_POINT_COUNT)
        masses = stopped.compute_distributions(times, initial)[:, analysis.targets].sum(axis=1)
        series = Series("reached", times.tolist(), masses.tolist())
        return Chart("time", "probability", [series], caption, title="Target reached by time t")
    hitting = chain.hitting(analysis.targets)
    total, probabilities = 0.98 * (initial @ hitting.probability), []
    for mass in islice(hitting.iterate_first_passage(initial), _MAX_PASSAGE_STEPS):
        assert isinstance(mass, float)
        probabilities.append(mass)
        total -= mass
        if total <= 0 and len(probabilities) > _MIN_STEPS:
            break
    steps = range(len(probabilities))
    series = Series(
        "first passage", steps, probabilities, "bar" if len(steps) <= _MAX_STEPS else "line"
    )
    return Chart("step", "probability", [series], caption, title="Step of the first visit")

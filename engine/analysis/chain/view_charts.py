"""Charts that follow the selection on screen: a row, its intervals, and a sample path."""

from collections.abc import Sequence
from copy import replace
from math import isfinite
from typing import NamedTuple

import numpy as np

from engine.analysis.chain.base import BaseChainAnalysis
from engine.analysis.chain.derivations.fit import get_fit
from engine.analysis.chain.formulas import build_parameter_chart
from engine.analysis.chain.pages import format_symbol
from engine.analysis.chain.paths import PathComparison, compare_sample_paths, sample_paths
from engine.analysis.chain.tables import TableName, create_table
from engine.analysis.quantity import QuantityKey
from engine.chain.sample_paths import SamplePaths
from engine.document.figures import Chart, Series
from engine.document.text import format_inline
from engine.document.typesetting import is_number
from engine.numbers import NumberFormat

_MAX_BARS = 16
_MAX_PATH_LENGTH = 40
_EXAMPLE_STEPS = range(20, 60)
_MIN_EXAMPLE_LENGTH = 4


class PathFrame(NamedTuple):
    """The end of a sample path. `completed_count` is None if the path never starts again."""

    state: int
    edge: int | None
    recent_visits: list[str]
    completed_count: int | None
    comparisons: list[PathComparison]
    chart: Chart


def build_row_chart(
    analysis: BaseChainAnalysis, name: TableName, row: int, selected_column: int
) -> Chart:
    """Chart the entries of one row that belong to states or classes, near `selected_column`."""
    table, first = create_table(analysis, name), selected_column - selected_column % _MAX_BARS
    columns = range(table.column_count)[first : first + _MAX_BARS]
    (values,) = table.compute_page(range(row, row + 1), columns)
    bars = {
        str(table.get_header(column)): float(value)
        for column, value in zip(columns, values, strict=True)
        if table.locate_column(column)[1] is not None and is_number(value)
        if 0 <= value < 1e300 and isfinite(value)
    }
    group = next(group for group in table.groups if group.states is not None)
    label = analysis.quantities[group.key[0]].label
    return Chart(
        "",
        label,
        [Series(label, range(len(bars)), list(bars.values()), "bar")],
        title=f"From {analysis.chain.states[table.row_states[row]]}: {label}",
        x_tick_labels=[header.removeprefix("to ") if group.header else header for header in bars],
    )


def build_curve(analysis: BaseChainAnalysis, key: QuantityKey, parameter: str) -> Chart:
    """Chart a quantity against a parameter, under a title that names both."""
    chart = build_parameter_chart(analysis, key, parameter)
    name = format_inline(t"${format_symbol(analysis, key)}$", NumberFormat())
    series = [replace(series, name="") for series in chart.series]
    return replace(chart, series=series, y_label=name, title=f"{name} against {parameter}")


def build_interval_chart(analysis: BaseChainAnalysis, state: int) -> Chart:
    """Chart the likeliest transitions from `state`, with their 95% intervals."""
    chain, fit = analysis.chain, get_fit(analysis)
    targets, weights = chain.transitions.get_row(state)
    order = np.sort(np.argsort(-weights.astype(float))[:_MAX_BARS])
    lows, highs = zip(*(fit.get_interval(state, k) for k in targets[order].tolist()), strict=True)
    estimates = weights[order].astype(float).tolist()
    return Chart(
        "",
        "probability",
        [Series("estimate", range(len(order)), estimates, "points", lows, highs)],
        title=f"From {chain.states[state]}, with 95% intervals",
        y_range=(0, 1),
        x_tick_labels=chain.get_names(targets[order]),
    )


def choose_example_step(analysis: BaseChainAnalysis) -> int:
    """Return a number of steps after which the current path is long enough to show."""
    lengths = ((step, len(sample_paths(analysis, step).path)) for step in _EXAMPLE_STEPS)
    return next((step for step, n in lengths if n >= _MIN_EXAMPLE_LENGTH), _EXAMPLE_STEPS.start)


def build_path_frame(analysis: BaseChainAnalysis, step_count: int) -> PathFrame:
    """Describe the run after `step_count` steps. In continuous time, a visit has its duration."""
    chain, paths = analysis.chain, sample_paths(analysis, step_count)
    path, comparisons = paths.path[-_MAX_PATH_LENGTH:], compare_sample_paths(analysis, step_count)
    sources, targets, _ = chain.transitions.entries
    edge = int(((sources == path[-2]) & (targets == path[-1])).argmax()) if path[1:] else None
    visits = names = chain.get_names(np.array(path))
    if chain.is_continuous:
        durations = np.diff(paths.times[-_MAX_PATH_LENGTH:])
        visits = [f"{name} ({x:.2g})" for name, x in zip(names, durations, strict=False)] + names[
            -1:
        ]
    is_numbered = all(name.isdecimal() for name in (*names, chain.states[0], chain.states[-1]))
    chart = _chart_path(analysis, paths, names) if is_numbered else _chart_comparisons(comparisons)
    completed_count = paths.completed_count if paths.restarts else None
    return PathFrame(path[-1], edge, visits, completed_count, comparisons, chart)


def _chart_path(analysis: BaseChainAnalysis, paths: SamplePaths, names: Sequence[str]) -> Chart:
    times, heights = paths.times[-len(names) :], list(map(float, names))
    end = times[-1] + ((times[-1] - times[0]) / max(1, len(times) - 1) or 1)
    return Chart(
        "time" if analysis.chain.is_continuous else "step",
        "state",
        [Series("", [*times, end], [*heights, heights[-1]], "step")],
        title="This path",
    )


def _chart_comparisons(comparisons: Sequence[PathComparison]) -> Chart:
    probabilities = [comparison for comparison in comparisons if comparison.key[0] != "time"]
    xs = range(len(probabilities))
    sampled = [comparison.sampled or 0.0 for comparison in probabilities]
    exact = [float(c.exact) if is_number(c.exact) else 0.0 for c in probabilities]
    return Chart(
        "",
        "probability",
        [Series("sampled", xs, sampled, "bar"), Series("exact", xs, exact, "bar")],
        title="Sampled and exact",
        x_tick_labels=[comparison.label.partition(" ")[2] for comparison in probabilities],
    )

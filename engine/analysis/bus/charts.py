"""The charts of the bus, for the screen and for reports."""

from collections.abc import Mapping

import numpy as np

from engine.analysis.bus.base import COMPARED_MEASURES, SETUPS, BaseBusAnalysis
from engine.analysis.bus.comparison import capitalize
from engine.arrays import Array
from engine.bus.curves import compute_curve
from engine.bus.design import compute_loss, is_searchable
from engine.bus.system import MEASURE_LABELS
from engine.document.figures import Chart, Level, MarkedPoint, Series
from engine.progress import report_progress
lazy from engine.symbolic.expression import format_text

_MAX_BAR_COUNT = 200
_MIN_BAR_RANGE = 9
# A distribution is charted where it is at least this fraction of its maximum.
_MIN_CHARTED_RATIO = 2e-3


def build_distribution_chart(analysis: BaseBusAnalysis) -> Chart:
    distributions = {name: analysis.get_system(name).stationary for name in analysis.shown_setups}
    caption = "The stationary distribution of the number of messages."
    return _build_bar_chart(analysis, distributions, "Messages in the system", caption)


def _build_bar_chart(
    analysis: BaseBusAnalysis, distributions: Mapping[str, Array], title: str, caption: str
) -> Chart:
    floats = {name: np.asarray(values, float) for name, values in distributions.items()}
    low, high = 0, _MIN_BAR_RANGE
    if max(map(len, floats.values())) > _MIN_BAR_RANGE:
        ranges = [
            np.flatnonzero(p >= _MIN_CHARTED_RATIO * p.max()) for p in floats.values() if p.size
        ]
        low, high = min(int(r[0]) for r in ranges), max(int(r[-1]) + 1 for r in ranges)
    stride = max(1, (high - low) // _MAX_BAR_COUNT)
    series = [
        Series(
            analysis.labels[name],
            range(len(values))[low:high:stride],
            values[low:high:stride].tolist(),
            "bar" if stride == 1 else "line",
        )
        for name, values in floats.items()
    ]
    return Chart("messages", "probability", series, caption, title)


def build_curve_chart(
    analysis: BaseBusAnalysis, measure: str, is_interactive: bool = False
) -> Chart:
    """Chart a measure against λ at the current μ or, where μ = λ, against ρ."""
    report_progress("Solving at other rates")
    variable, label = "ρ" if analysis.inputs.locked else "λ", MEASURE_LABELS[measure]
    title = "P(waits)" if measure == "waiting_probability" else capitalize(label)
    service = float(analysis.bus.shared.service)
    unit = 1.0 if analysis.inputs.locked else service
    series = []
    for name in analysis.shown_setups:
        rates, values = compute_curve(analysis.get_system(name), measure)
        xs = rates * (unit / service / analysis.stream_count)
        series.append(Series(analysis.labels[name], xs.tolist(), values.tolist()))
    crossovers = []
    if measure in COMPARED_MEASURES and not analysis.is_single_queue:
        for root, _, _ in (analysis.compare_for_all_loads(measure, is_interactive) or [])[1:]:
            x = root.value * unit
            text = f"= {format_text(root.expression)}" if root.expression else f"≈ {root.value:.4g}"
            height = float(np.interp(x, series[0].xs, series[0].ys))
            if x <= series[0].xs[-1]:
                crossovers.append(MarkedPoint(f"ρ {text}", x, height))
    return Chart(
        variable,
        label,
        series,
        f"{capitalize(label)}.",
        f"{title} against {variable}",
        marked_x=float(analysis.rho) * unit,
        marked_points=crossovers,
    )


def build_time_charts(analysis: BaseBusAnalysis, step: int) -> tuple[Chart, Chart]:
    """Chart the distribution at one time, and the mean number of messages at all times."""
    times = [float(time) for time in analysis.times]
    by_setup = {name: analysis.transient_distributions[name] for name in analysis.shown_setups}
    title = f"Distribution at time {times[step]:g}"
    bars = _build_bar_chart(analysis, {n: rows[step] for n, rows in by_setup.items()}, title, title)
    means = [
        Series(analysis.labels[name], times, (rows @ np.arange(rows.shape[1])).tolist())
        for name, rows in by_setup.items()
    ]
    title = "Mean messages, starting empty"
    return bars, Chart("t", "messages", means, f"{title}.", title, marked_x=times[step])


def build_design_chart(analysis: BaseBusAnalysis) -> Chart:
    """Chart the loss probability against the total number of waiting places."""
    cores, target = analysis.inputs.cores, float(analysis.max_loss)
    systems = {name: analysis.get_system(name) for name in analysis.shown_setups}
    fewest = {
        name: places
        for name in systems
        if isinstance(places := analysis.find_fewest_places(name), int)
    }
    totals = {name: places * systems[name].queue_count for name, places in fewest.items()}
    max_total = (max([4 * cores, *totals.values()]) // cores + 1) * cores
    series, points, floor = [], [], target / 10
    for name, system in systems.items():
        max_places = max_total // system.queue_count
        candidates = {*range(0, max_places + 1, -(-max_places // 24)), fewest.get(name, 0)}
        counts = [n for n in sorted(candidates) if is_searchable(system, n, analysis.limits)]
        losses = [compute_loss(system, places) for places in counts]
        xs = [places * system.queue_count for places in counts]
        visible_count = max(2, sum(loss >= floor for loss in losses))
        series.append(Series(analysis.labels[name], xs[:visible_count], losses[:visible_count]))
        if name in fewest:
            loss = compute_loss(system, fewest[name])
            points.append(MarkedPoint(str(totals[name]), totals[name], loss))
    highest = max([target, *(loss for line in series for loss in line.ys)])
    return Chart(
        "places",
        "loss probability",
        series,
        "Loss probability against the total number of waiting places.",
        "Loss probability against the places in all",
        [Level("target", target)],
        marked_points=points,
        y_range=(floor, highest),
        log_y=True,
    )


def build_loss_history_chart(analysis: BaseBusAnalysis, frame_index: int) -> Chart:
    """Chart the fraction of messages lost so far in both setups, on one scale."""
    frame = analysis.get_frame(frame_index)
    exact = {n: float(analysis.get_system(n).loss_probability) for n in analysis.shown_setups}
    series = [
        Series(analysis.labels[name], *frame.snapshots[name].loss_history, color_index=index)
        for index, name in enumerate(SETUPS[: len(exact)])
    ]
    return Chart(
        "arrivals",
        "loss probability",
        series,
        title="Fraction lost so far",
        levels=[Level("exact", loss) for loss in exact.values()],
        y_range=(0, min(1, 2 * max(exact.values())) or 0.1),
        log_x=True,
    )

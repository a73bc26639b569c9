"""The tables of results and of distributions."""

from engine.analysis.bus.base import BaseBusAnalysis
from engine.analysis.bus.values import MAX_JOINT_SIZE
from engine.bus.system import MEASURE_LABELS
from engine.document.blocks import Answer, Table
from engine.document.phrases import tabulate_matrix

MAX_DISTRIBUTION_ROWS = 200


def tabulate_results(analysis: BaseBusAnalysis, with_decimals: bool = False) -> Table:
    """Return a row for each performance measure, and a column for each shown setup."""
    setups = analysis.shown_setups
    values = [
        [analysis.get_result(setup, measure) for setup in setups] for measure in MEASURE_LABELS
    ]
    if with_decimals:
        values = [list(map(Answer, row)) for row in values]
    return tabulate_matrix(MEASURE_LABELS.values(), analysis.get_shown_labels().values(), values)


def tabulate_distributions(analysis: BaseBusAnalysis) -> Table:
    """Return the first terms of each setup's distribution, and of one separate bus's."""
    columns = [
        (analysis.labels[setup], analysis.get_system(setup).stationary)
        for setup in analysis.shown_setups
    ]
    if analysis.inputs.cores > 1:
        columns.append(("each bus", analysis.bus.separate.marginal_distribution))
    counts = range(min(MAX_DISTRIBUTION_ROWS, max(len(values) for _, values in columns)))
    rows = [[values[n] if n < len(values) else "" for _, values in columns] for n in counts]
    return tabulate_matrix(map(str, counts), (label for label, _ in columns), rows, corner="n")


def tabulate_joint_distribution(analysis: BaseBusAnalysis) -> Table:
    """Return π(n₁, n₂) of the first two separate buses."""
    values = analysis.bus.separate.compute_joint_distribution(MAX_JOINT_SIZE)
    names = [str(count) for count in range(len(values))]
    return tabulate_matrix(names, names, values, corner="n₁ \\ n₂")


def tabulate_estimates(analysis: BaseBusAnalysis, frame_index: int) -> Table:
    """Return each setup's estimates at one frame of the simulation, beside the exact values."""
    snapshots = analysis.get_frame(frame_index).snapshots
    columns: list[list[float]] = []
    for setup in analysis.shown_setups:
        system, estimates = analysis.get_system(setup), snapshots[setup].estimates
        columns += [list(estimates.values()), [float(getattr(system, m)) for m in estimates]]
    header = [text for label in analysis.get_shown_labels().values() for text in (label, "exact")]
    return tabulate_matrix(
        (MEASURE_LABELS[m] for m in estimates), header, zip(*columns, strict=True)
    )

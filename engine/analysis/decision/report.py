"""The sections that the reports of the Knight tab and of the MDP tab share."""

import math
from collections.abc import Iterator
from typing import Any

from engine.analysis.decision.curves import tabulate_scores
from engine.analysis.decision.derivations import describe_exploration
from engine.analysis.decision.results import DecisionAnalysis
from engine.document.blocks import Answer, Blocks, Heading, Inline, Paragraph, Table
from engine.document.phrases import pluralize, truncate_table

_MIN_CHART_POINTS = 4
_MAX_LISTED_POLICIES = 12


def report_convergence(analysis: DecisionAnalysis[Any]) -> Blocks:
    yield Heading("Convergence")
    yield from analysis.derive_round_count()
    if analysis.inputs.solver == "policy":
        start, count = analysis.mdp.start, analysis.round_count
        snapshots = (analysis.iterations.get_snapshot(2 * k) for k in range(1, count + 1))
        rows: Iterator[list[Inline]] = (
            [str(k), float(snapshot.values[start]), len(snapshot.changed_states)]
            for k, snapshot in enumerate(snapshots, 1)
        )
        header: list[Inline] = [
            "policy",
            t"${analysis.writer.format_value(start, t'V^π')}$",
            "states that improve",
        ]
        caption = "Each policy's value at the start, and the states in which the next one differs."
        yield from truncate_table(header, rows, count, caption, _MAX_LISTED_POLICIES)
    elif analysis.round_count >= _MIN_CHART_POINTS:
        yield analysis.build_residual_chart()


def report_learning(analysis: DecisionAnalysis[Any]) -> Blocks:
    """Yield the section that compares every run, if there are any."""
    if not (groups := analysis.group_all_results()):
        return
    trainings = [group.results[0].run.training for group in groups]
    best = max(groups, key=lambda group: group.mean_score)
    best_training, seed_count = best.results[0].run.training, len(best.results)
    subject = t"Of {pluralize(len(groups), 'method')}, the best is {best.label}, which"
    seeds = t", on average over {pluralize(seed_count, 'seed')}" if seed_count > 1 else t""
    text = (
        t"{subject if groups[1:] else best.label} scores {Answer(best.mean_score)} after "
        t"{pluralize(best_training.moves, 'move')}{seeds}. "
        t"The optimum is {float(analysis.optimum)}."
    )
    if any(-math.inf in group.scores for group in groups):
        text += t" A score of {-math.inf} is that of a policy that may never end its episode."
    yield Heading("Learning")
    yield Paragraph(text)
    for training in {training.explore: training for training in reversed(trainings)}.values():
        yield from describe_exploration(training)
    table = tabulate_scores(groups)
    rows: list[list[Inline]] = [
        [*row, f"{x.moves:,}"] for row, x in zip(table.rows, trainings, strict=True)
    ]
    yield Table([*table.header, "moves"], rows, table.caption)
    yield analysis.build_curves(groups)
    yield Heading(t"The first update of {best.label}", 3)
    yield from analysis.derive_update(best_training, 1)[:3]

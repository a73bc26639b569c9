"""Learning curves and final scores, of single runs and of runs repeated over seeds."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from engine.analysis.decision.inputs import Comparison, describe_training
from engine.analysis.decision.learning import LearningResult
from engine.document.blocks import Answer, Blocks, Equation, Inline, Paragraph, Table
from engine.document.figures import Chart, Level, Series
from engine.document.phrases import join_values, sum_terms


class RunGroup(NamedTuple):
    """The finished runs of one training, one for each seed."""

    label: str
    results: Sequence[LearningResult]

    @property
    def scores(self) -> list[float]:
        return [result.score for result in self.results]

    @property
    def mean_score(self) -> float:
        return math.fsum(self.scores) / len(self.results)

    @property
    def mean_exploring_score(self) -> float | None:
        scores = [x.exploring_score for x in self.results if x.exploring_score is not None]
        return math.fsum(scores) / len(scores) if scores else None


def group_results(comparison: Comparison, results: Iterable[LearningResult]) -> list[RunGroup]:
    """Return the results of each training of `comparison`, as far as they are there."""
    by_training = {result.run.training: result for result in results}
    return [
        RunGroup(
            describe_training(training),
            [by_training[x] for x in comparison.repeat_training(training) if x in by_training],
        )
        for training in comparison.trainings
    ]


def build_curves(groups: Sequence[RunGroup], levels: Sequence[Level]) -> Chart:
    """Plot each group's mean score, in a band from its lowest to its highest.

    The axis reaches down to below the `levels`, or to the lowest finite final score. −∞ is drawn
    at its bottom.
    """
    bottom, top = min(level.y for level in levels), max(level.y for level in levels)
    floor = bottom - ((top - bottom) / 3 or abs(top) or 1)
    finals = [score for group in groups for score in group.scores if score > -math.inf]
    floor, series = min([floor, *finals]), []
    # Checkpoints are left out until the last one before some run rises above the bottom.
    runs = [result for group in groups for result in group.results]
    first_moves = min(
        (
            moves
            for run in runs
            for moves, next_score in zip(run.moves, run.scores[1:], strict=False)
            if next_score > floor
        ),
        default=0,
    )
    for index, (label, results) in enumerate(groups):
        if not results:
            continue
        moves = np.array(results[0].moves)
        is_shown = moves >= max(min(first_moves, moves[-1] // 10), 1)
        scores = np.nan_to_num([result.scores for result in results], neginf=floor)[:, is_shown]
        lows, highs = (
            (scores.min(axis=0).tolist(), scores.max(axis=0).tolist())
            if results[1:]
            else (None, None)
        )
        xs, ys = moves[is_shown].tolist(), scores.mean(axis=0).tolist()
        series.append(Series(label, xs, ys, "line", lows, highs, index))
    caption = t"The exact score of the greedy policy during learning."
    if any(len(group.results) > 1 for group in groups):
        caption += t" A line is the mean over seeds, and its band runs from the worst to the best."
    if any(-math.inf in result.scores for group in groups for result in group.results):
        caption += t" A policy that may never end its episode is drawn at the bottom."
    y_range = floor, top + (top - floor) / 40
    return Chart("moves", "score", series, caption, levels=levels, y_range=y_range, log_x=True)


def tabulate_scores(groups: Sequence[RunGroup]) -> Table:
    has_seeds = any(len(group.results) != 1 for group in groups)
    header = ["method", "mean", "min", "max"] if has_seeds else ["method", "score"]
    caption = "The final scores, over the seeds." if has_seeds else "The final scores."
    if any(group.mean_exploring_score is not None for group in groups):
        header.append("exploring")
        caption += " Exploring is the mean value of the ε-greedy policy itself."
    rows = []
    for group in groups:
        scores, exploring_score = group.scores, group.mean_exploring_score
        row: list[Inline] = [group.label]
        row += [group.mean_score] if scores else []
        row += [min(scores), max(scores)] if scores and has_seeds else []
        row += [] if exploring_score is None else [exploring_score]
        rows.append(row + [""] * (len(header) - len(row)))
    return Table(header, rows, caption)


def derive_score_cell(groups: Sequence[RunGroup], row: int, column: int, optimum: float) -> Blocks:
    """Derive one cell of `tabulate_scores`. Column 0 is the first after the method."""
    group, name = groups[row], tabulate_scores(groups).header[column + 1]
    if name in ("min", "max") and group.results:
        rank, value = ("worst", min(group.scores)) if name == "min" else ("best", max(group.scores))
        yield Paragraph(t"With its {rank} seed, {group.label} scores {Answer(value)}.")
        function = t"min" if name == "min" else t"max"
        yield Equation(t"{function}({join_values(group.scores)}) = {value}")
    elif name == "exploring" and (mean := group.mean_exploring_score) is not None:
        scores = [x.exploring_score for x in group.results if x.exploring_score is not None]
        yield Paragraph(t"If it goes on exploring, {group.label} scores {Answer(mean)}.")
        yield Equation(t"mean = {sum_terms(scores)} ÷ {len(scores)} = {mean}")
    yield from derive_mean_score(group, optimum)


def derive_mean_score(group: RunGroup, optimum: float) -> Blocks:
    if not group.results:
        yield Paragraph(t"No run of {group.label} has finished.")
        return
    count, mean = len(group.results), group.mean_score
    if count == 1:
        yield Paragraph(t"The run ({group.label}) scores {Answer(mean)}.")
    else:
        yield Paragraph(t"{group.label} scores {Answer(mean)} over {count} seeds.")
        yield Equation(t"mean = {sum_terms(group.scores)} ÷ {count} = {mean}")
    yield Paragraph(
        t"A score is that of a run's final greedy policy, computed from the model and not "
        t"sampled. The optimum is {optimum}, so this falls short by {max(optimum - mean, 0)}."
    )
    if (exploring_score := group.mean_exploring_score) is not None:
        yield Paragraph(
            t"An agent that goes on exploring with these policies earns {exploring_score}. SARSA "
            t"learns to raise that value, while Q-learning learns to raise the greedy score."
        )
    rows: list[list[Inline]] = [
        [str(result.run.training.seed), result.score] for result in group.results
    ]
    if count > 1:
        yield Table(["seed", "score"], rows)

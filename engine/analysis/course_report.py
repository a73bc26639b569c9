"""One report that joins several analyses, with a title, authors and contents."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from engine.analysis.base import Analysis
from engine.analysis.export import (
    REPORT_RENDERERS,
    select_export,
    select_number_format,
    write_files,
)
from engine.document.blocks import Block, Heading
from engine.progress import report_progress
lazy from engine.document.figure_files import Files
lazy from engine.document.page_layout import Report

COURSE_SUFFIXES = tuple(suffix for choice in REPORT_RENDERERS for suffix in choice.suffixes)
DEFAULT_TITLE = "Markov models"


def build_course_report(
    analyses: Sequence[Analysis[Any]], title: str | None = None, authors: Sequence[str] = ()
) -> Report:
    """Return a report with a part for each analysis, except those that repeat earlier inputs."""
    inputs = [analysis.inputs for analysis in analyses]
    blocks: list[Block] = []
    title_counts: Counter[str] = Counter()
    for index, analysis in enumerate(analyses):
        if inputs.index(analysis.inputs) == index:
            report_progress(f"Solving {analysis.title}", index / len(analyses))
            title_counts[analysis.title] += 1
            suffix = f" ({count})" if (count := title_counts[analysis.title]) > 1 else ""
            blocks += [Heading(f"{analysis.title}{suffix}", level=1), *analysis.build_report()]
    return Report(title or DEFAULT_TITLE, blocks, select_number_format(analyses), tuple(authors))


def export_course_report(
    analyses: Sequence[Analysis[Any]],
    filename: str,
    title: str | None = None,
    authors: Sequence[str] = (),
) -> Files:
    """Return the files of the joined report, in the format that the suffix of `filename` picks."""
    render = REPORT_RENDERERS[select_export(list(REPORT_RENDERERS), filename)]
    report = build_course_report(analyses, title, authors)
    return write_files(lambda name: render(report, name), filename)

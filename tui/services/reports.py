"""The joined report on several models, for the `report` command and for the app's worker."""

from collections.abc import Sequence

from engine.analysis.base import Precision
from engine.analysis.course_report import export_course_report
from engine.analysis.registry import TabName, get_analysis_type
from engine.source import Record
lazy from engine.document.figure_files import Files


def export_models(
    models: Sequence[tuple[TabName, Record]],
    filename: str,
    title: str | None,
    authors: Sequence[str],
    precision: Precision = "auto",
) -> Files:
    analyses = [get_analysis_type(tab)(inputs, precision) for tab, inputs in models]
    for analysis in analyses:
        analysis.precompute_in_parallel()
    return export_course_report(analyses, filename, title, authors)

"""The formats in which an analysis is exported. An output format is one entry in this registry."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import PurePath
from typing import Any, NamedTuple

from engine.analysis.base import Analysis, DataExport
from engine.document.blocks import Heading, Paragraph
from engine.document.figures import Figure, Graph
from engine.errors import InputError
from engine.numbers import NumberFormat
lazy from engine.analysis.json_output import format_json
lazy from engine.analysis.notebook import format_notebook
lazy from engine.document.diagrams import render_dot, render_mermaid
lazy from engine.document.figure_files import Files
lazy from engine.document.images import draw_png, draw_svg
lazy from engine.document.latex import render_latex
lazy from engine.document.markdown import render_markdown, render_standalone_markdown
lazy from engine.document.page_layout import Report
lazy from engine.document.text import render_text
lazy from engine.document.typst import render_pdf, render_typst

type Content = str | bytes | Files

_GRAPH_NUMBER_FORMAT = NumberFormat(max_length=20)


class ExportChoice(NamedTuple):
    """A kind of file that can be written. `saves_inputs` is true if it opens again as the input."""

    description: str
    suffixes: tuple[str, ...]
    saves_inputs: bool = False


def _render_plain_text(report: Report) -> str:
    authors = [Paragraph(", ".join(report.authors))] if report.authors else []
    return render_text([Heading(report.title), *authors, *report.blocks], report.number_format)


# Lambdas keep each renderer's module from being imported until it is used.
REPORT_RENDERERS: dict[ExportChoice, Callable[[Report, str], Content]] = {
    ExportChoice("Report in PDF", (".pdf",)): lambda report, name: render_pdf(report, name),
    ExportChoice("Report in Markdown", (".md",)): lambda report, name: render_markdown(
        report, name
    ),
    ExportChoice("Report in LaTeX", (".tex",)): lambda report, _: render_latex(report),
    ExportChoice("Report in Typst", (".typ",)): lambda report, name: render_typst(report, name),
    ExportChoice("Report in plain text", (".txt",)): lambda report, _: _render_plain_text(report),
}


def select_number_format(analyses: Sequence[Analysis[Any]]) -> NumberFormat:
    """Return the format of numbers in a report. Fractions are never rounded in exact mode."""
    is_exact = all(analysis.precision == "exact" for analysis in analyses)
    return NumberFormat(max_length=None if is_exact else 13)


def build_report(analysis: Analysis[Any]) -> Report:
    """Return the analysis's report, under its title."""
    return Report(analysis.title, list(analysis.build_report()), select_number_format([analysis]))


def format_report(analysis: Analysis[Any], format_name: str) -> str:
    """Return the results as "text", "json", "markdown" or "latex" that needs no other file."""
    match format_name:
        case "json":
            return format_json(analysis.build_json())
        case "markdown":
            return render_standalone_markdown(build_report(analysis))
        case "latex":
            return render_latex(build_report(analysis))
    return _render_plain_text(build_report(analysis))


def list_graph_exports(build_graph: Callable[[], Graph]) -> list[DataExport]:
    """Return the exports of a graph as DOT and Mermaid, for `Analysis.list_data_exports`."""
    return [
        DataExport(
            "Graph in DOT",
            (".dot", ".gv"),
            lambda _: render_dot(build_graph(), _GRAPH_NUMBER_FORMAT),
        ),
        DataExport(
            "Graph in Mermaid",
            (".mmd",),
            lambda _: render_mermaid(build_graph(), _GRAPH_NUMBER_FORMAT),
        ),
    ]


def _collect_writers(
    analysis: Analysis[Any], figure: Figure | None = None
) -> dict[ExportChoice, Callable[[str], Content]]:
    """Return, for each export of the analysis, a function from a file's name to its content."""

    def write_report(render: Callable[[Report, str], Content], filename: str) -> Content:
        return render(build_report(analysis), filename)

    def write_image(filename: str) -> Content:
        draw = draw_svg if _get_suffix(filename) == ".svg" else draw_png
        return draw(figure or analysis.build_figure())

    def write_data(export: DataExport, filename: str) -> Content:
        return export.write(_get_suffix(filename))

    return {
        **{choice: partial(write_report, render) for choice, render in REPORT_RENDERERS.items()},
        ExportChoice("Figure for slides", (".png", ".svg")): write_image,
        ExportChoice("Jupyter notebook", (".ipynb",)): lambda _: format_notebook(analysis),
        ExportChoice("Results as JSON", (".json",)): lambda _: format_report(analysis, "json"),
        **{
            ExportChoice(export.description, export.suffixes, export.saves_inputs): partial(
                write_data, export
            )
            for export in analysis.list_data_exports()
        },
    }


def list_exports(analysis: Analysis[Any]) -> list[ExportChoice]:
    """Return every kind of file that the analysis can be written as."""
    return list(_collect_writers(analysis))


def export_analysis(
    analysis: Analysis[Any],
    filename: str,
    description: str | None = None,
    figure: Figure | None = None,
) -> Files:
    """Return the files of one export. Nothing is written.

    Parameters
    ----------
    analysis
        What is exported.
    filename
        The main file. Its suffix picks the first export that has it.
    description
        The description of the export to pick instead.
    figure
        The figure of an image export, if not the analysis's main figure.

    Raises
    ------
    InputError
        If no export has the suffix of `filename`.
    """
    writers = _collect_writers(analysis, figure)
    choices = [choice for choice in writers if description in (None, choice.description)]
    return write_files(writers[select_export(choices, filename)], filename)


def select_export(choices: Sequence[ExportChoice], filename: str) -> ExportChoice:
    """Return the first choice with the suffix of `filename`, or raise InputError."""
    for choice in choices:
        if _get_suffix(filename) in choice.suffixes:
            return choice
    suffixes = ", ".join(dict.fromkeys(suffix for choice in choices for suffix in choice.suffixes))
    raise InputError(
        f"The extension picks the format. End the name in one of {suffixes}.", filename=filename
    )


def write_files(write: Callable[[str], Content], filename: str) -> Files:
    """Call `write` with the last component of `filename`, and return its content as files."""
    name = PurePath(filename).name
    content = write(name)
    if isinstance(content, dict):
        return content
    return {name: content.encode(errors="replace") if isinstance(content, str) else content}


def _get_suffix(filename: str) -> str:
    return PurePath(filename).suffix.lower()

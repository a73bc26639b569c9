"""Reports as Typst source, and as PDF."""

import re
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

lazy import typst

from engine.document.blocks import (
    Block,
    BulletList,
    Code,
    Equation,
    EquationSystem,
    Heading,
    Inline,
    Paragraph,
    Table,
)
from engine.document.code import format_code
from engine.document.figure_files import FigureFiles, Files
from engine.document.figures import Figure
from engine.document.images import TEXT_WIDTH, adapt_to_pages, build_caption, measure_svg
from engine.document.math_tree import Emphasis
from engine.document.page_layout import (
    MAX_UNBROKEN_ROWS,
    PAGE_WIDTH,
    Report,
    Runs,
    TableLayout,
    estimate_width,
    is_lead_in,
    is_tall,
    lay_out_equations,
    lay_out_prose,
    lay_out_table,
)
from engine.document.phrases import join_values
from engine.document.typst_math import format_math, quote_string
from engine.progress import report_progress

_MAX_FIGURE_HEIGHT = 390
_MAX_UNBROKEN_LINES = 5
# The sections of more parts would not fit on the title page.
_MAX_PARTS_WITH_SECTIONS = 7
_MARKUP = re.compile(
    r"[\\#$*_`<>@\[\]~]|/(?=[/*])|-(?=[-?\d])|\.(?=\.\.)|^\s*[-+=/]|^\s*\d+\.(?=\s|$)|^[;.(]"
)


def render_typst(report: Report, filename: str) -> Files:
    """Return the Typst source of the report, and the SVG files of its figures."""
    figure_files = FigureFiles(filename)
    source = _TypstRenderer(report, figure_files).render_document()
    return {filename: source.encode(), **figure_files.files}


def render_pdf(report: Report, filename: str) -> Files:
    """Return the report as one PDF file."""
    sources = render_typst(report, "main.typ")
    report_progress("Typesetting the PDF")
    with TemporaryDirectory() as directory:
        for name, content in sources.items():
            path = Path(directory, name)
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(content)
        return {filename: typst.compile(Path(directory, "main.typ"))}


def escape_text(text: str) -> str:
    """Return markup that prints `text` literally."""
    text = re.sub(r"(?<=[a-z])'(?=s\b)", "’", text)
    return _MARKUP.sub(lambda match: f"{match[0][:-1]}\\{match[0][-1]}", text)


class _TypstRenderer:
    """Writes one report."""

    def __init__(self, report: Report, figure_files: FigureFiles) -> None:
        self.report = report
        self.number_format = report.number_format
        self.figure_files = figure_files
        self.heading_offset = 0 if report.parts else 1

    def render_document(self) -> str:
        report = self.report
        title = self._format_prose(report.title)
        authors = self._format_prose(join_values(report.authors, max_count=len(report.authors)))
        parts = [
            files("engine.document").joinpath("preamble.typ").read_text(),
            f"#set document(title: [{title}])",
            f"#front-matter([{title}], {f'[{authors}]' if report.authors else 'none'})",
        ]
        if report.parts:
            depth = 2 if len(report.parts) <= _MAX_PARTS_WITH_SECTIONS else 1
            parts += [f"#contents({depth})", "#show: with-parts"]
        blocks = list(adapt_to_pages(report.blocks))
        for index, block in enumerate(blocks):
            report_progress("Drawing the report", index / len(blocks))
            text = self._format_block(block)
            parts.append(f"#lead-in[{text}]" if is_lead_in(blocks, index) else text)
        return "\n\n".join(parts) + "\n"

    def _format_prose(self, value: Inline) -> str:
        return _format_runs(lay_out_prose(value, self.number_format))

    def _format_block(self, block: Block) -> str:
        match block:
            case Heading(text, level):
                return f"{'=' * (level - self.heading_offset)} {self._format_prose(text)}"
            case Paragraph(text, "body"):
                return self._format_prose(text)
            case Paragraph(text, role):
                return f"#{role}[{self._format_prose(text)}]"
            case BulletList(items):
                return "\n".join(f"- {self._format_prose(item)}" for item in items)
            case Equation() | EquationSystem():
                return self._format_equations(block)
            case Table():
                return self._format_table(block)
            case Code():
                return f'#raw({quote_string(format_code(block))}, lang: "python", block: true)'
        return self._format_figure(block)

    def _format_equations(self, block: Equation | EquationSystem) -> str:
        lines = lay_out_equations(block, self.number_format)
        rows = [
            f"{format_math(left)} &{' quad zws' if is_continuation else ''} {format_math(right)}"
            for left, right, is_continuation in lines
        ]
        source = "$ " + " \\\n  ".join(rows) + " $"
        width = max(
            (estimate_width(line.left) + estimate_width(line.right) for line in lines), default=0
        )
        source = f"#fit[{source}]" if width > 0.8 * PAGE_WIDTH else source
        return f"#breakable[{source}]" if len(lines) > _MAX_UNBROKEN_LINES else source

    def _format_caption(self, caption: Inline | None) -> str:
        if caption is None:
            return "numbering: none"
        return f"caption: [{self._format_prose(caption)}]"

    def _format_figure(self, figure: Figure) -> str:
        name, svg = self.figure_files.add_figure(figure)
        width, height = measure_svg(svg)
        width *= min(1, TEXT_WIDTH / width, _MAX_FIGURE_HEIGHT / height)
        image = f"image({quote_string(name)}, width: {width:.0f}pt)"
        return f"#figure({image}, {self._format_caption(build_caption(figure))})"

    def _format_table(self, table: Table) -> str:
        layout = lay_out_table(table, self.number_format)
        is_long = len(table.rows) * (3 if layout.wrap_widths else 1) > MAX_UNBROKEN_ROWS
        pieces: list[str] = []
        for group in layout.column_groups:
            piece = "\n".join(_iterate_table_lines(table, layout, group))
            piece = f"#continued\n{piece}" if pieces else piece
            is_whole = not is_long and len(layout.column_groups) > 1
            pieces.append(f"#block(breakable: false)[{piece}]" if is_whole else piece)
        body = "\n".join(pieces)
        body = f"#compact[{body}]" if layout.is_compact else body
        source = f"#figure(kind: table, {self._format_caption(table.caption)})[\n{body}\n]"
        return f"#breakable[{source}]" if is_long or len(pieces) > 1 else source


def _iterate_table_lines(table: Table, layout: TableLayout, group: list[int]) -> Iterator[str]:
    widths = (
        f"{layout.wrap_widths[column]:.0%}" if column in layout.wrap_widths else "auto"
        for column in group
    )
    alignments = (layout.alignments[column] for column in group)
    yield f"#table(columns: ({', '.join(widths)},),"
    yield f"  align: ({', '.join(f'horizon + {side}' for side in alignments)},),"
    if table.column_split and table.column_split + 1 in group[2:]:
        yield f"  table.vline(x: {group.index(table.column_split + 1)}, stroke: 0.4pt),"
    for index, row in enumerate(layout.rows):
        cells = ", ".join(f"[{_format_runs(row[column], is_cell=True)}]" for column in group)
        if not index:
            yield f"  heavy-rule, table.header({cells}, light-rule),"
        else:
            yield f"  {cells}," + (" light-rule," if index == table.row_split else "")
    yield "  heavy-rule,\n)"


def _format_runs(runs: Runs, *, is_cell: bool = False) -> str:
    parts = []
    for run in runs:
        if run is None:
            parts.append("#box();")
        elif isinstance(run, str):
            parts.append(escape_text(run))
        elif is_tall(run) and (is_cell or isinstance(run, Emphasis)):
            parts.append(f"#tall[$display({format_math(run)})$];")
        else:
            parts.append(f"${format_math(run)}$")
    return "".join(parts)

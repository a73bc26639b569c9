"""Reports as one LaTeX file, complete after one pass, since it reads nothing from an .aux file."""

from collections.abc import Iterator
from importlib.resources import files
from itertools import batched
from math import ceil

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
from engine.document.figures import Figure
from engine.document.images import adapt_to_pages, build_caption, get_panel_width, get_panels
from engine.document.latex_text import escape_text, iterate_declarations
from engine.document.page_layout import (
    MAX_UNBROKEN_ROWS,
    Report,
    Runs,
    TableLayout,
    is_lead_in,
    is_tall,
    lay_out_equations,
    lay_out_prose,
    lay_out_table,
)
from engine.document.phrases import join_values
from engine.document.tex_math import TexMath
from engine.document.tikz import draw_tikz

_MATH = TexMath(escape_text, r"\answer")
_SECTIONS = ("section", "subsection", "subsubsection", "paragraph")
_ALIGNMENT_COMMANDS = {"left": r"\raggedright", "center": r"\centering", "right": r"\raggedleft"}
_MAX_UNBROKEN_LINES = 12


def render_latex(report: Report) -> str:
    """Return the report as a LaTeX document."""
    body = "\n\n".join(_LatexRenderer(report).iterate_parts())
    preamble = files("engine.document").joinpath("preamble.tex").read_text()
    declarations = "".join(f"{line}\n" for line in iterate_declarations(body))
    return f"{preamble}{declarations}\\begin{{document}}\n\n{body}\n\n\\end{{document}}\n"


class _LatexRenderer:
    """Writes one report."""

    def __init__(self, report: Report) -> None:
        self.report = report
        self.number_format = report.number_format
        self.first_level = 1 if report.parts else 2

    def iterate_parts(self) -> Iterator[str]:
        report = self.report
        title = rf"{{\LARGE\bfseries\color{{accent}}{self._format_prose(report.title)}\par}}"
        if report.authors:
            authors = join_values(report.authors, max_count=len(report.authors))
            title += rf"\medskip{{\large {self._format_prose(authors)}\par}}"
        yield _enclose("center", title)
        if report.parts:
            items = (rf"\item {self._format_prose(heading.text)}" for heading in report.parts)
            yield r"\section*{Contents}\setcounter{secnumdepth}{1}"
            yield _enclose("enumerate", "\n".join(items))
        blocks = list(adapt_to_pages(report.blocks))
        for index, block in enumerate(blocks):
            text = self._format_block(block)
            yield rf"{text}\par\nopagebreak" if is_lead_in(blocks, index) else text

    def _format_prose(self, value: Inline) -> str:
        return _format_runs(lay_out_prose(value, self.number_format))

    def _format_block(self, block: Block) -> str:
        match block:
            case Heading(text, level):
                command = _SECTIONS[level - self.first_level]
                return rf"\{command}[]{{{self._format_prose(text)}}}"
            case Paragraph(text, "body"):
                return self._format_prose(text)
            case Paragraph(text, role):
                return rf"\{role}{{{self._format_prose(text)}}}"
            case BulletList(items):
                lines = [rf"\item {self._format_prose(item)}" for item in items]
                return _enclose("itemize", "\n".join(lines)) if lines else ""
            case Equation() | EquationSystem():
                return self._format_equations(block)
            case Table():
                return "\n\n".join(self._iterate_tables(block))
            case Code():
                lines = [escape_text(line) for line in format_code(block).splitlines()]
                return _enclose("ttfamily", "\\par\n".join(lines))
        return self._format_figure(block)

    def _format_equations(self, block: Equation | EquationSystem) -> str:
        lines = lay_out_equations(block, self.number_format)
        return "\n\n".join(
            rf"\display{{{_MATH.format_lines(run)}}}"
            for run in batched(lines, _MAX_UNBROKEN_LINES, strict=False)
        )

    def _format_caption(self, kind: str, caption: Inline | None) -> str:
        return (
            "" if caption is None else rf"\captionof{{{kind}}}[]{{{self._format_prose(caption)}}}"
        )

    def _format_figure(self, figure: Figure) -> str:
        panels = (draw_tikz(panel, get_panel_width(figure)) for panel in get_panels(figure))
        caption = self._format_caption("figure", build_caption(figure))
        return _enclose("unbroken", f"\\fit{{{'\\quad\n'.join(panels)}}}\n{caption}")

    def _iterate_tables(self, table: Table) -> Iterator[str]:
        """Yield tables that each fit a page. `longtable` would need a second pass."""
        layout = lay_out_table(table, self.number_format)
        caption = self._format_caption("table", table.caption)
        size = r"\compact" if layout.is_compact else ""
        row_count = len(table.rows)
        run_length = ceil(row_count / ceil(row_count / MAX_UNBROKEN_ROWS)) if row_count else 1
        for group in layout.column_groups:
            for start in range(1, max(row_count, 1) + 1, run_length):
                indices = range(start, min(start + run_length, row_count + 1))
                tabular = _format_tabular(table, layout, group, indices)
                yield _enclose("unbroken", f"{caption}{size}\\fit{{{tabular}}}")
                caption = r"\continued"


def _enclose(environment: str, body: str) -> str:
    return f"\\begin{{{environment}}}\n{body}\n\\end{{{environment}}}"


def _format_tabular(table: Table, layout: TableLayout, group: list[int], indices: range) -> str:
    def format_column(column: int) -> str:
        rule = "|" if table.column_split and column == table.column_split + 1 else ""
        if column in layout.wrap_widths:
            width = rf"\dimexpr{layout.wrap_widths[column]:.2f}\linewidth-2\tabcolsep"
            command = _ALIGNMENT_COMMANDS[layout.alignments[column]]
            return rf"{rule}>{{{command}\arraybackslash}}m{{{width}}}"
        return rule + layout.alignments[column][0]

    def format_row(index: int) -> str:
        cells = (_format_runs(layout.rows[index][column], is_cell=True) for column in group)
        return " & ".join(cells) + (r" \\ \midrule" if index in (0, table.row_split) else r" \\")

    lines = [rf"\begin{{tabular}}{{{''.join(map(format_column, group))}}}\toprule"]
    return "\n".join([*lines, *map(format_row, (0, *indices)), r"\bottomrule\end{tabular}"])


def _format_runs(runs: Runs, *, is_cell: bool = False) -> str:
    parts = []
    for run in runs:
        if run is None:
            parts.append(r"\allowbreak{}")
        elif isinstance(run, str):
            parts.append(escape_text(run))
        elif is_cell and is_tall(run):
            parts.append(rf"$\displaystyle\rule[-2.6ex]{{0pt}}{{6.6ex}}{_MATH.format_node(run)}$")
        else:
            parts.append(f"${_MATH.format_node(run) or '{}'}$")
    return "".join(parts)

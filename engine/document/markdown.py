"""Reports as Markdown, with mathematics between dollar signs."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby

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
from engine.document.diagrams import render_mermaid
from engine.document.figure_files import FigureFiles, Files
from engine.document.figures import Figure, Graph
from engine.document.images import adapt_to_pages, build_caption, encode_data_uri
from engine.document.math_tree import Emphasis, Node, Token, get_items, is_numeric, iterate_nodes
from engine.document.page_layout import Report, lay_out_equations, lay_out_table
from engine.document.phrases import join_values
from engine.document.spans import join_spans
from engine.document.tex_math import TexMath
from engine.document.text import format_inline, render_text
from engine.document.text_math import TextMath
from engine.document.typesetting import iterate_runs
from engine.numbers import NumberFormat

_MARKUP = re.compile(r"[\\`*_\[\]<>|#&~$@]|:(?=//)|(?<=www)\.")
_LIST_MARKER = re.compile(r"^\s*(\d*)([-+.)])(?=\s|-|$)")
# Markdown's math dialects escape text differently, so only text without markup enters a formula.
_SAFE_IN_MATH = re.compile(r"(?:[^\W_]|[ (),.:;+=/'’!?−ε→…-])*")
_ALIGNMENT_RULES = {"left": ":--", "center": ":-:", "right": "--:"}
_MATH = TexMath(str, r"\boldsymbol")


def render_markdown(report: Report, filename: str) -> Files:
    """Return the report in Markdown, and the SVG files of its figures."""
    figure_files = FigureFiles(filename)
    renderer = MarkdownRenderer(
        report.number_format,
        lambda figure, label: f"![{label}]({figure_files.add_figure(figure)[0]})",
    )
    return {filename: renderer.format_report(report).encode(), **figure_files.files}


def render_standalone_markdown(report: Report) -> str:
    """Return the report as one text, with graphs in Mermaid and other figures as data URIs."""
    definitions: list[str] = []

    def embed_figure(figure: Figure, label: str) -> str:
        if isinstance(figure, Graph):
            return f"```mermaid\n{render_mermaid(figure, report.number_format)}```"
        reference = f"[image-{len(definitions) + 1}]"
        definitions.append(f"\n{reference}: {encode_data_uri(figure)}\n")
        return f"![{label}]{reference}"

    text = MarkdownRenderer(report.number_format, embed_figure).format_report(report)
    return text + "".join(definitions)


def escape_text(text: str) -> str:
    """Return Markdown that shows `text` literally."""
    return _MARKUP.sub(r"\\\g<0>", text)


class MarkdownRenderer:
    """Writes blocks. `embed_figure(figure, label)` returns the Markdown that shows a figure."""

    def __init__(
        self, number_format: NumberFormat, embed_figure: Callable[[Figure, str], str]
    ) -> None:
        self.number_format = number_format
        self.embed_figure = embed_figure
        self.heading_offset = 0
        self.caption_counts: Counter[str] = Counter()

    def format_report(self, report: Report) -> str:
        """Write the title, the authors, the contents if there are parts, and the blocks."""
        parts = [f"# {self._format_prose(report.title)}"]
        if report.authors:
            parts.append(
                self._format_prose(join_values(report.authors, max_count=len(report.authors)))
            )
        if report.parts:
            self.heading_offset = 1
            parts += ["## Contents", "\n".join(self._iterate_contents(report.parts))]
        return "\n\n".join([*parts, self.format_blocks(report.blocks)]) + "\n"

    def _iterate_contents(self, headings: list[Heading]) -> Iterator[str]:
        for number, heading in enumerate(headings, 1):
            text = format_inline(heading.text, self.number_format)
            anchor = re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")
            yield f"{number}. [{self._format_prose(heading.text)}](#{anchor})"

    def format_blocks(self, blocks: Iterable[Block]) -> str:
        """Write blocks, with a blank line between them."""
        return "\n\n".join(map(self._format_block, adapt_to_pages(blocks)))

    def _format_block(self, block: Block) -> str:
        match block:
            case Heading(text, level):
                return f"{'#' * (level + self.heading_offset)} {self._format_prose(text)}"
            case Paragraph(text, role):
                return ("> " if role == "summary" else "") + self._format_prose(text)
            case BulletList(items):
                return "\n".join(f"- {self._format_prose(item)}" for item in items)
            case Equation() | EquationSystem():
                return self._format_equations(block)
            case Table(caption=caption):
                return "\n\n".join(
                    [*self._format_caption("Table", caption), *self._iterate_tables(block)]
                )
            case Code():
                return _indent_code(format_code(block))
        caption_lines = self._format_caption("Figure", build_caption(block))
        label = f"Figure {self.caption_counts['Figure']}" if caption_lines else "Figure"
        return "\n\n".join([self.embed_figure(block, label), *caption_lines])

    def _format_caption(self, kind: str, caption: Inline | None) -> list[str]:
        if caption is None:
            return []
        self.caption_counts[kind] += 1
        return [f"**{kind} {self.caption_counts[kind]}:** {self._format_prose(caption)}"]

    def _format_prose(self, value: Inline) -> str:
        runs = groupby(iterate_runs(value, self.number_format), lambda run: isinstance(run, str))
        text = "".join(
            escape_text("".join(map(str, group))) if is_text else "".join(map(_format_run, group))
            for is_text, group in runs
        )
        return _LIST_MARKER.sub(r"\1\\\2", text).lstrip()

    def _format_equations(self, block: Equation | EquationSystem) -> str:
        lines = lay_out_equations(block, self.number_format)
        if not all(_is_safe_math(line.left) and _is_safe_math(line.right) for line in lines):
            return _indent_code(render_text([block], self.number_format))
        if len(lines) == 1:
            return f"$$\n{_MATH.format_node(lines[0].left)} {_MATH.format_node(lines[0].right)}\n$$"
        return f"$$\n\\begin{{aligned}}\n{_MATH.format_lines(lines)}\n\\end{{aligned}}\n$$"

    def _iterate_tables(self, table: Table) -> Iterator[str]:
        layout = lay_out_table(table, self.number_format)
        for group in layout.column_groups:
            header, *rows = (
                [self._format_prose(row[column]) for column in group]
                for row in (table.header, *table.rows)
            )
            rule = [_ALIGNMENT_RULES[layout.alignments[column]] for column in group]
            yield "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))


def _indent_code(text: str) -> str:
    return "\n".join(f"    {line}" for line in text.splitlines())


def _is_safe_math(node: Node) -> bool:
    words = (
        child.text
        for child in iterate_nodes(node)
        if isinstance(child, Token) and child.kind == "word"
    )
    return all(map(_SAFE_IN_MATH.fullmatch, words))


def _format_run(node: str | Node) -> str:
    """Write numbers, and mathematics with markup in its names, as plain text."""
    if isinstance(node, str):
        return escape_text(node)
    is_plain = all(
        is_numeric(item) or (isinstance(item, Token) and item.kind in ("sign", "relation"))
        for item in get_items(node)
    )
    if not is_plain and _is_safe_math(node):
        return f"${_MATH.format_node(node)}$"
    texts = (
        (item, escape_text(join_spans(TextMath().format_line(item)))) for item in get_items(node)
    )
    return "".join(f"**{text}**" if isinstance(item, Emphasis) else text for item, text in texts)

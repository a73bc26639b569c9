"""What the renderers of pages share: reports, estimated widths, and prose and tables that fit.

Widths are in units of one digit's width.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from copy import replace
from functools import cache
from typing import Literal, NamedTuple

from msgspec import Struct

from engine.document.blocks import (
    Answer,
    Block,
    Equation,
    EquationSystem,
    Heading,
    Inline,
    Paragraph,
    Table,
)
from engine.document.line_breaking import (
    AlignedLine,
    ColumnCell,
    align_equations,
    fit_columns,
    group_columns,
    split_to_fit,
    unwrap_fractions,
)
from engine.document.math_tree import (
    Emphasis,
    Grid,
    Group,
    Node,
    Ratio,
    Root,
    Row,
    Script,
    Token,
    get_items,
    get_kind,
    is_numeric,
    iterate_nodes,
    iterate_with_neighbors,
    make_row,
)
from engine.document.spans import measure_text
from engine.document.typesetting import Run, build_math, find_text_columns, iterate_runs
from engine.numbers import NumberFormat

PAGE_WIDTH = 90
MAX_UNBROKEN_ROWS = 24
# A run of None is a point at which a line may break.
type Runs = list[Run | None]
type Alignment = Literal["left", "center", "right"]

_OPERATOR_WIDTHS = {"sum": 2.5, "product": 1.6, "relation": 2.7, "implication": 6, "space": 0.4}
_MAX_PIECE_WIDTH = 20
_SCRIPT_SCALE = 0.75
# The padding of a cell and the width of the page, for a table in 10-point and in 8-point type.
_NORMAL_METRICS = 2.4, PAGE_WIDTH
_COMPACT_METRICS = 1.5, PAGE_WIDTH * 10 / 8
_CHARACTER_WIDTHS = {
    **dict.fromkeys(" ,.:;!'’|fijlI", 0.65),
    **dict.fromkeys("()[]-rst", 0.8),
    **dict.fromkeys("0123456789acegoz/{}", 1.0),
    **dict.fromkeys("mwжмфшщыю", 1.7),
    **dict.fromkeys("MWЖМШЩЫЮ", 2.1),
}
_LONG_WORD_PIECE = re.compile(r"(\S{10})(?=\S{3})")
_SCIENTIFIC = re.compile(r"(.+)e\+?(-?)0*(\d+)")


class Report(Struct, frozen=True):
    """A whole document. Headings of level 1 divide it into parts, which its contents list."""

    title: Inline
    blocks: Sequence[Block]
    number_format: NumberFormat = NumberFormat()
    authors: Sequence[str] = ()

    @property
    def parts(self) -> list[Heading]:
        return [block for block in self.blocks if isinstance(block, Heading) and block.level == 1]


class TableLayout(NamedTuple):
    """A table's cells, header first, and the runs of columns that each fit a page.

    `wrap_widths` gives the fraction of the page's width for each column whose cells wrap. A compact
    table is set in smaller type.
    """

    rows: list[list[Runs]]
    column_groups: list[list[int]]
    alignments: list[Alignment]
    wrap_widths: dict[int, float]
    is_compact: bool


def split_scientific(number: str) -> tuple[str, str] | None:
    """Return the significand and the exponent of a number such as `1.5e-07`, or None."""
    match = _SCIENTIFIC.fullmatch(number)
    return (match[1], match[2] + match[3]) if match else None


@cache
def _estimate_character_width(char: str) -> float:
    return _CHARACTER_WIDTHS.get(char) or (1.15 if char.islower() else 1.55) * measure_text(char)


def estimate_width(node: Run | None) -> float:
    """Estimate the typeset width of text or mathematics."""
    match node:
        case str():
            return sum(map(_estimate_character_width, node))
        case Token(text, "number"):
            return len(text) + (3 if "e" in text else 0)
        case Token(text, kind):
            return _OPERATOR_WIDTHS.get(kind) or estimate_width(text)
        case Row(items):
            return sum(map(estimate_width, items))
        case Ratio(numerator, denominator):
            return max(estimate_width(numerator), estimate_width(denominator)) + 0.5
        case Script(base, subscript, superscript):
            script_width = max(estimate_width(subscript), estimate_width(superscript))
            return estimate_width(base) + _SCRIPT_SCALE * script_width
        case Group(body) | Root(body):
            return estimate_width(body) + 1.7
        case Emphasis(body):
            return estimate_width(body) + 1
        case Grid(rows):
            columns = zip(*rows, strict=True)
            return 2 + sum(max(map(estimate_width, column)) + 2 for column in columns)
    return 0


def lay_out_equations(
    block: Equation | EquationSystem, number_format: NumberFormat
) -> list[AlignedLine]:
    """Break and align the equations of a block to the width of a page."""
    templates = [block.template] if isinstance(block, Equation) else block.templates
    nodes = (unwrap_fractions(build_math(template, number_format)) for template in templates)
    equations = [make_row(list(map(_slash_matrix, get_items(node)))) for node in nodes]
    return align_equations(equations, PAGE_WIDTH, estimate_width)


def _slash_matrix(node: Node) -> Node:
    """Write the fractions in a matrix with a slash, since stacked ones are set in small type."""
    if not isinstance(node, Grid):
        return node
    return replace(node, rows=tuple(tuple(map(_slash_fractions, row)) for row in node.rows))


def is_lead_in(blocks: Sequence[Block], index: int) -> bool:
    """Return whether the block at `index` is a paragraph that must stay with the next block."""
    match blocks[index : index + 2]:
        case [Paragraph(), Equation() | EquationSystem() | Table(caption=None)]:
            return True
    return False


def lay_out_prose(value: Inline, number_format: NumberFormat) -> Runs:
    """Return the runs of prose, with breaks inside anything that is wider than half a page."""
    runs = map(_slash_short_fractions, _build_runs(value, number_format))
    return list(_add_breaks(runs, PAGE_WIDTH / 2))


def _slash_short_fractions(run: Run) -> Run:
    """Write a short fraction, such as λ/μ or 1/(1 − γ), with a slash if no factor follows it."""
    if isinstance(run, str):
        return run
    items: list[Node] = []
    for _, item, right in iterate_with_neighbors(get_items(run)):
        match item, get_kind(right) if right else "relation":
            case Ratio(Token() | Script() as top, bottom), "sum" | "relation" if not is_tall(
                bottom
            ):
                items += [
                    top,
                    Token("/", "mark"),
                    Group(bottom) if isinstance(bottom, Row) else bottom,
                ]
            case _:
                items.append(item)
    return make_row(items)


def _build_runs(value: Inline, number_format: NumberFormat) -> list[Run]:
    """Return runs in which neighbouring texts are joined, and fractions of numbers take a slash."""
    runs: list[Run] = []
    for run in iterate_runs(value, number_format):
        if not isinstance(run, str):
            runs.append(_slash_fractions(run))
        elif runs and isinstance(previous := runs[-1], str):
            runs[-1] = previous + run
        else:
            runs.append(run)
    return runs


def _slash_fractions(node: Node) -> Node:
    match node:
        case Ratio(Token(top, "number"), Token(bottom, "number")) if (top + bottom).isdigit():
            return Token(f"{top}/{bottom}", "number")
        case Emphasis(body):
            return Emphasis(_slash_fractions(body))
        case Row(items) if all(
            is_numeric(item) or get_kind(item) not in (None, "space", "symbol") for item in items
        ):
            return Row(tuple(map(_slash_fractions, items)))
    return node


def _add_breaks(runs: Iterable[Run], width: float) -> Iterator[Run | None]:
    for run in runs:
        pieces: Sequence[Run] = [run]
        if _estimate_word_width(run) > width:
            if isinstance(run, str):
                pieces = [piece for piece in _LONG_WORD_PIECE.split(run) if piece]
            else:
                terms = split_to_fit([run], min(width, _MAX_PIECE_WIDTH), estimate_width)
                pieces = [Row(tuple(items)) for items in terms]
        yield from [item for piece in pieces for item in (None, piece)][1:]


def _estimate_word_width(run: Run) -> float:
    return max(map(estimate_width, run.split(" ") if isinstance(run, str) else [run]))


def _measure_cell(runs: list[Run], padding: float) -> ColumnCell:
    word_width = max(map(_estimate_word_width, runs), default=0)
    return ColumnCell(padding + sum(map(estimate_width, runs)), padding + word_width)


def _remove_emphasis(run: Run) -> Run:
    if isinstance(run, str):
        return run
    nodes = (item.body if isinstance(item, Emphasis) else item for item in get_items(run))
    return make_row([item for node in nodes for item in get_items(node)])


def lay_out_table(table: Table, number_format: NumberFormat) -> TableLayout:
    """Wrap the text of a table, shrink it, and split its columns, until it fits a page."""
    rows = [
        [_build_runs(cell, number_format) for cell in row] for row in (table.header, *table.rows)
    ]
    if all(isinstance(cell, Answer) for row in table.rows for cell in row[1:]):
        rows = [[list(map(_remove_emphasis, cell)) for cell in row] for row in rows]
    text_columns = find_text_columns(table)
    layout = _fit_table(rows, text_columns, is_compact=False)
    if len(layout.column_groups) == 1:
        return layout
    compact = _fit_table(rows, text_columns, is_compact=True)
    return min(layout, compact, key=lambda candidate: len(candidate.column_groups))


def _fit_table(
    rows: list[list[list[Run]]], text_columns: set[int], is_compact: bool
) -> TableLayout:
    padding, page_width = _COMPACT_METRICS if is_compact else _NORMAL_METRICS
    columns = [
        [_measure_cell(cell, padding) for cell in column] for column in zip(*rows, strict=True)
    ]
    widths = fit_columns(columns, text_columns, page_width)

    def select_alignment(column: int) -> Alignment:
        if column in text_columns:
            return "left"
        runs = [run for row in rows[1:] for run in row[column] if not isinstance(run, str)]
        return "right" if all(map(is_numeric, runs)) else "center"

    return TableLayout(
        [
            [
                list(_add_breaks(cell, width - padding + 0.5))
                for cell, width in zip(row, widths, strict=True)
            ]
            for row in rows
        ],
        group_columns(widths, page_width),
        [select_alignment(column) for column in range(len(widths))],
        {
            column: width / page_width
            for column, width in enumerate(widths)
            if width < max(cell.width for cell in columns[column])
        },
        is_compact,
    )


def is_tall(node: Node) -> bool:
    """Return whether the node holds a stacked fraction or a matrix."""
    return any(isinstance(child, Ratio | Grid) for child in iterate_nodes(node))

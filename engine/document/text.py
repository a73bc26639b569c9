"""Blocks as lines of text, for standard output and for the app. Figures are left out."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from msgspec import Struct

from engine.document.blocks import (
    Block,
    BulletList,
    Code,
    Equation,
    EquationSystem,
    Heading,
    Inline,
    Matrix,
    Paragraph,
    Table,
)
from engine.document.code import format_code
from engine.document.line_breaking import (
    AlignedLine,
    ColumnCell,
    align_equations,
    fit_columns,
    group_columns,
    unwrap_fractions,
)
from engine.document.math_tree import (
    ELLIPSIS,
    PLUS,
    Node,
    Row,
    get_items,
    split_before,
)
from engine.document.spans import (
    NO_BREAK_SPACE,
    Line,
    Role,
    Span,
    convert_to_ascii,
    join_spans,
    measure_spans,
    measure_text,
    merge_spans,
    truncate_spans,
    wrap_spans,
)
from engine.document.text_math import TextMath, join_boxes, make_blank_box, needs_stacking
from engine.document.typesetting import build_math, find_text_columns, is_number, iterate_runs
from engine.numbers import NumberFormat
from engine.symbolic.expression import Formula

__all__ = ["Line", "Role", "Span", "format_inline", "render_lines", "render_text"]

_INDENT = 2
_COLUMN_GAP = 2
_MAX_STACKED_LINES = 3


def format_inline(value: Inline, number_format: NumberFormat, *, is_ascii: bool = False) -> str:
    """Format a value on one line, as for a table cell, a caption or the label of an edge."""
    if is_number(value):
        text = number_format(value)
        if is_ascii:
            return convert_to_ascii(text)
        return f"−{text[1:]}" if text.startswith("-") else text
    spans = _TextRenderer(number_format, 0, is_ascii).format_cell(value)
    return join_spans(spans).replace(NO_BREAK_SPACE, " ")


def render_lines(
    blocks: Iterable[Block],
    number_format: NumberFormat,
    width: int,
    *,
    is_compact: bool = False,
    is_ascii: bool = False,
) -> list[Line]:
    """Render blocks as styled lines of at most `width` cells.

    With `is_compact`, each paragraph and each equation is shortened to one line, and keeps its
    answer. With `is_ascii`, mathematical symbols are spelled out.
    """
    renderer = _TextRenderer(number_format, width, is_ascii)
    lines: list[Line] = []
    previous: Block | None = None
    was_tall = False
    for block in blocks:
        draw = renderer.draw_compact_block if is_compact else renderer.draw_block
        if not (block_lines := [merge_spans(line) for line in draw(block)]):
            continue
        is_tall = _is_tall(block, len(block_lines))
        is_spaced = is_tall or was_tall or isinstance(block, Heading)
        if lines and is_spaced and not is_compact and not isinstance(previous, Heading):
            lines.append(())
        lines += block_lines
        previous, was_tall = block, is_tall
    return lines


def _is_tall(block: Block, line_count: int) -> bool:
    """Return whether the block needs a blank line on each side."""
    match block:
        case Equation(template) if any(isinstance(value, Matrix) for value in template.values):
            return True
        case Equation() | EquationSystem():
            return line_count > 2
    return isinstance(block, Table)


def render_text(blocks: Iterable[Block], number_format: NumberFormat, width: int = 100) -> str:
    """Render blocks as plain text."""
    return "".join(f"{join_spans(line)}\n" for line in render_lines(blocks, number_format, width))


def _measure_cell(spans: list[Span]) -> ColumnCell:
    text = join_spans(spans)
    word_width = max(map(measure_text, text.split(" ")))
    return ColumnCell(measure_text(text) + _COLUMN_GAP, word_width + _COLUMN_GAP)


class _TextRenderer(Struct, frozen=True):
    """Draws blocks in one number format, at one width."""

    number_format: NumberFormat
    width: int
    is_ascii: bool

    def format_prose(
        self, value: Inline, role: Role = "body", tight_kinds: tuple[str, ...] = ()
    ) -> list[Span]:
        spans: list[Span] = []
        for run in iterate_runs(value, self.number_format):
            if isinstance(run, str):
                spans.append(Span(self._convert(run), role))
            else:
                math_spans = TextMath(self.is_ascii, tight_kinds).format_line(run, role)
                spans += [
                    Span(text.replace(" ", NO_BREAK_SPACE), role) for text, role in math_spans
                ]
        return spans

    def format_cell(self, value: Inline, role: Role = "body") -> list[Span]:
        tight_kinds = ("sum", "product") if isinstance(value, Formula) else ()
        return self.format_prose(value, role, tight_kinds)

    def _convert(self, text: str) -> str:
        return convert_to_ascii(text) if self.is_ascii else text

    def _wrap_prose(self, value: Inline | None, role: Role) -> Iterator[list[Span]]:
        if value is not None:
            yield from wrap_spans(self.format_prose(value, role), self.width)

    def draw_block(self, block: Block) -> Iterator[list[Span]]:
        match block:
            case Heading(text):
                yield from self._wrap_prose(text, "heading")
            case Paragraph(text, role):
                yield from self._wrap_prose(text, "muted" if role == "note" else "body")
            case BulletList(items):
                for item in items:
                    lines = wrap_spans(self.format_prose(item), self.width - _INDENT)
                    for index, line in enumerate(lines):
                        yield [Span("  " if index else self._convert("• "), "muted"), *line]
            case Equation(template):
                yield from self._draw_equations([build_math(template, self.number_format)])
            case EquationSystem(templates):
                equations = [build_math(template, self.number_format) for template in templates]
                yield from self._draw_equations(equations)
            case Table(caption=caption):
                yield from self._wrap_prose(caption, "body")
                yield from self._draw_table(block)
            case Code():
                yield from ([Span(line)] for line in format_code(block).splitlines())

    def draw_compact_block(self, block: Block) -> Iterator[list[Span]]:
        match block:
            case Paragraph(text) | Heading(text):
                spans = self.format_prose(text)
            case Equation(template) | EquationSystem([template, *_]):
                for spans in self._shorten_equation(build_math(template, self.number_format)):
                    if measure_spans(spans) <= self.width:
                        break
            case _:
                return
        yield truncate_spans(spans, self.width, self._convert("…"))

    def _shorten_equation(self, equation: Node) -> Iterator[list[Span]]:
        """Yield ever shorter forms: tighter, without the general rule, then with fewer terms."""
        tight = TextMath(self.is_ascii, ("product",))
        yield TextMath(self.is_ascii).format_line(equation)
        yield tight.format_line(equation)
        *rules, items = split_before(get_items(equation), "implication")
        items = items[1:] if rules else items
        yield TextMath(self.is_ascii).format_line(Row(tuple(items)))
        sides = [split_before(side, "sum") for side in split_before(items, "relation")]
        while True:
            items = [item for side in sides for term in side for item in term]
            yield tight.format_line(Row(tuple(items)))
            longest = max(sides[1:-1], key=len, default=[])
            if len(longest) > 2:
                longest[-2:] = [[PLUS, ELLIPSIS]]
            elif len(sides) > 2:
                del sides[1]
            else:
                return

    def _draw_equations(self, equations: Sequence[Node]) -> Iterator[list[Span]]:
        def align_lines(nodes: Iterable[Node]) -> list[AlignedLine]:
            return align_equations(nodes, self.width - _INDENT, lambda n: style.draw_box(n).width)

        style = TextMath(self.is_ascii, stacks_ratios=any(map(needs_stacking, equations)))
        lines = align_lines(map(unwrap_fractions, equations) if style.stacks_ratios else equations)
        if style.stacks_ratios and len(lines) > _MAX_STACKED_LINES * len(equations):
            style = TextMath(self.is_ascii)
            lines = align_lines(equations)
        lefts = [style.draw_box(line.left) for line in lines]
        left_width = max((left.width for left in lefts), default=0)
        previous_height = 0
        for line, left in zip(lines, lefts, strict=True):
            margin = make_blank_box(_INDENT + left_width - left.width)
            indent = make_blank_box(_INDENT if line.is_continuation else 0)
            box = join_boxes([margin, left, indent, style.draw_box(line.right)])
            if previous_height and max(previous_height, len(box.lines)) > 1:
                yield []
            previous_height = len(box.lines)
            for spans in box.lines:
                yield truncate_spans(list(merge_spans(spans)), self.width, self._convert("…"))

    def _draw_table(self, table: Table) -> Iterator[list[Span]]:
        header = [self.format_cell(cell, "muted") for cell in table.header]
        rows = [header, *([self.format_cell(cell) for cell in row] for row in table.rows)]
        text_columns = find_text_columns(table)
        available_width = self.width - (_COLUMN_GAP if table.column_split else 0)
        columns = [list(map(_measure_cell, column)) for column in zip(*rows, strict=True)]
        padded_widths = fit_columns(columns, text_columns, available_width)
        widths = [int(width) - _COLUMN_GAP for width in padded_widths]
        for values, row in zip(table.rows, rows[1:], strict=True):
            # A formula that wraps needs the spaces around its operators.
            for column, value in enumerate(values):
                if isinstance(value, Formula) and measure_spans(row[column]) > widths[column]:
                    row[column] = self.format_prose(value)
        vertical_rule = Span(self._convert("  │"), "muted")

        def pad_cell(spans: list[Span], column: int) -> list[Span]:
            spans = list(merge_spans(spans))
            padding = Span(" " * (widths[column] - measure_spans(spans)))
            cell = [*spans, padding] if column in text_columns else [padding, *spans]
            is_split = table.column_split and column == table.column_split + 1
            return [vertical_rule, Span(" "), *cell] if is_split else [Span("  "), *cell]

        groups = group_columns(padded_widths, available_width)
        for group in groups:
            if group is not groups[0]:
                yield []
            for index, row in enumerate(rows):
                if table.row_split and index == table.row_split + 1:
                    blank = [span for column in group for span in pad_cell([], column)]
                    rule = "─" * (measure_spans(blank) - _INDENT)
                    yield [Span("  "), Span(self._convert(rule), "muted")]
                wrapped = (wrap_spans(row[column], widths[column]) for column in group)
                for cells in zip_longest(*wrapped, fillvalue=[]):
                    yield [
                        span for pair in zip(cells, group, strict=True) for span in pad_cell(*pair)
                    ]

"""Alignment and line breaking of equations, and splitting of wide tables, for every renderer."""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from itertools import batched
from typing import NamedTuple

from engine.document.math_tree import (
    DIVIDED_BY,
    ELLIPSIS,
    SPACE,
    WIDE_SPACE,
    Emphasis,
    Grid,
    Group,
    Node,
    Ratio,
    Row,
    Token,
    TokenKind,
    get_items,
    get_kind,
    iterate_with_neighbors,
    make_row,
    split_before,
)

type Measure = Callable[[Node], float]

_MAX_LEFT_FRACTION = 0.45
_MAX_INDENT_FRACTION = 0.25
_MIN_TEXT_WIDTH = 18
_MAX_WORD_WIDTH = 24
_MIN_COLUMN_WIDTH = 4
_CONTINUATION_INDENT = 2
_CHARACTERS_PER_PIECE = 10
_BREAK_KINDS: tuple[tuple[TokenKind, ...], ...] = (("separator",), ("sum",), ("product", "space"))


class AlignedLine(NamedTuple):
    """One line of a display. `right` starts at the alignment point, or continues a long side."""

    left: Row
    right: Row
    is_continuation: bool = False


class ColumnCell(NamedTuple):
    """The width of a table's cell on one line, and that of its longest word, with padding."""

    width: float
    word_width: float


def unwrap_fractions(equation: Node) -> Node:
    """Drop the parentheses that a short fraction beside ÷ needs only if it is not stacked."""
    items: list[Node] = []
    for left, item, right in iterate_with_neighbors(get_items(equation)):
        match item:
            case Group(Ratio(Token(top), Token(bottom)) as ratio, "(") if (
                DIVIDED_BY in (left, right) and max(len(top), len(bottom)) <= _CHARACTERS_PER_PIECE
            ):
                items.append(ratio)
            case _:
                items.append(item)
    return make_row(items)


def align_equations(equations: Iterable[Node], width: float, measure: Measure) -> list[AlignedLine]:
    """Align equations at their first relation, in lines of at most `width` by `measure`.

    A line breaks at an implication or a relation if it can, and else between terms. A term is
    broken only if it is wider than a line.
    """
    rows = [_separate_clauses(equation) for equation in equations]
    statements = [split_before(items, "relation") for items in rows]
    if lines := _align_unbroken(statements, width, measure):
        return lines
    statements = [
        split_before(statement, "relation")
        for items in rows
        for statement in split_before(items, "implication")
        if statement
    ]
    if lines := _align_unbroken(statements, width, measure):
        return lines
    left_widths = [measure(Row(tuple(sides[0]))) for sides in statements]
    indent = max((left for left in left_widths if left <= width * _MAX_LEFT_FRACTION), default=0)

    def break_lines(indent: float) -> Iterator[AlignedLine]:
        for sides, left_width in zip(statements, left_widths, strict=True):
            left, rights = (sides[0], sides[1:]) if left_width <= indent else ([], sides)
            for items, is_continuation in _pack_sides(rights, width - indent, measure):
                yield AlignedLine(Row(tuple(left)), Row(tuple(items)), is_continuation)
                left = []

    lines = list(break_lines(indent))
    if indent > width * _MAX_INDENT_FRACTION and any(line.is_continuation for line in lines):
        return min(lines, list(break_lines(0)), key=len)
    return lines


def _separate_clauses(equation: Node) -> list[Node]:
    """Return the items, with a wide space before each relation that follows a comma."""
    clauses = split_before(get_items(equation), "separator")
    for clause in clauses[1:]:
        if "relation" in map(get_kind, clause):
            clause.insert(1, WIDE_SPACE)
    return [item for clause in clauses for item in clause]


def _align_unbroken(
    statements: list[list[list[Node]]], width: float, measure: Measure
) -> list[AlignedLine]:
    lines = [
        AlignedLine(Row(tuple(left)), Row(tuple(item for side in sides for item in side)))
        for left, *sides in statements
    ]
    left_width = max((measure(line.left) for line in lines), default=0)
    return lines if all(left_width + measure(line.right) <= width for line in lines) else []


def _pack_sides(
    sides: list[list[Node]], width: float, measure: Measure
) -> Iterator[tuple[list[Node], bool]]:
    """Fill lines with whole sides where they fit, and say of each whether it starts mid-side."""
    line: list[Node] = []
    used_width, is_continuation = 0.0, False
    for side in sides:
        if line and used_width + measure(Row(tuple(side))) > width:
            yield line, is_continuation
            line, used_width, is_continuation = [], 0, False
        for piece in split_to_fit(side, width - _CONTINUATION_INDENT, measure):
            piece_width = measure(Row(tuple(piece)))
            if line and used_width + piece_width > width:
                yield line, is_continuation
                line, used_width, is_continuation = [], _CONTINUATION_INDENT, True
            line += piece
            used_width += piece_width
    yield line, is_continuation


def split_to_fit(items: list[Node], width: float, measure: Measure) -> Iterator[list[Node]]:
    """Split items at their loosest operators, and open brackets only when that is not enough."""
    if measure(Row(tuple(items))) <= width:
        yield items
        return
    for kinds in _BREAK_KINDS:
        runs = [run for run in split_before(items, *kinds) if run]
        if len(runs) > 1:
            for run in runs:
                yield from split_to_fit(run, width, measure)
            return
    widest = max(items, key=measure)
    if measure(widest) > width * _MAX_LEFT_FRACTION and (opened := _open_node(widest)):
        index = items.index(widest)
        yield from split_to_fit([*items[:index], *opened, *items[index + 1 :]], width, measure)
    else:
        yield from ([item] for item in items)


def _open_node(node: Node) -> list[Node]:
    """Rewrite a node as items between which a line can break, or as none if it cannot."""
    match node:
        case Group(body, opening, closing):
            return [Token(opening, "mark"), *get_items(body), Token(closing, "mark")]
        case Ratio(numerator, denominator):
            top, bottom = (
                Group(part) if isinstance(part, Row | Ratio) else part
                for part in (numerator, denominator)
            )
            return [top, Token("/", "product"), bottom]
        case Row(items) | Emphasis(Row(items)):
            return list(items)
        case Emphasis(body):
            return [body]
        case Grid(rows, row_split, column_split) if len(rows[0]) > 1:
            split = column_split or len(rows[0]) // 2
            left, right = (
                Grid(tuple(row[columns] for row in rows), row_split)
                for columns in (slice(split), slice(split, None))
            )
            return [left, ELLIPSIS, SPACE, ELLIPSIS, right]
        case Token(text, kind) if len(text) > _CHARACTERS_PER_PIECE:
            pieces = batched(text, _CHARACTERS_PER_PIECE, strict=False)
            return [Token("".join(piece), kind) for piece in pieces]
    return []


def fit_columns(
    columns: Sequence[Sequence[ColumnCell]], text_columns: Container[int], available_width: float
) -> list[float]:
    """Return the widths within which the cells of each column wrap. A header comes first.

    Text is wrapped if that makes the table fit. Otherwise the table will be split, and each column
    is narrowed just enough to fit beside the row names.
    """
    widths = [max(cell.width for cell in column) for column in columns]
    min_widths = [
        max(
            min(max(cell.word_width for cell in column), _MAX_WORD_WIDTH),
            _MIN_TEXT_WIDTH if index in text_columns else 0,
            *(cell.width for cell in column[1:] if index not in text_columns),
        )
        for index, column in enumerate(columns)
    ]
    for max_width in range(int(available_width), -1, -1):
        fitted = [
            min(width, max(max_width, low)) for width, low in zip(widths, min_widths, strict=True)
        ]
        if sum(fitted) <= available_width:
            return fitted
    name_width = min(widths[0], max(available_width // 3, _MIN_COLUMN_WIDTH))
    max_width = max(int(available_width - name_width), _MIN_COLUMN_WIDTH)
    return [name_width, *(min(width, max_width) for width in widths[1:])]


def group_columns(widths: Sequence[float], available_width: float) -> list[list[int]]:
    """Split a table's columns into even runs that fit, each led by column 0 of row names."""

    def split_at(max_width: float) -> list[list[int]]:
        groups, used_width = [[0]], widths[0]
        for column, width in enumerate(widths[1:], 1):
            if used_width + width > max_width and len(groups[-1]) > 1:
                groups.append([0])
                used_width = widths[0]
            groups[-1].append(column)
            used_width += width
        return groups

    groups = split_at(available_width)
    even_width = widths[0] + sum(widths[1:]) / len(groups) + max(widths[1:], default=0) / 2
    even_groups = split_at(min(even_width, available_width))
    return even_groups if len(even_groups) == len(groups) else groups

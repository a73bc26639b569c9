"""Mathematics as terminal text: on one line, or with stacked fractions and bracketed matrices."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct

from engine.document.math_tree import (
    SPACE,
    TIMES,
    WIDE_SPACE,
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
    is_operand,
    iterate_nodes,
    iterate_with_neighbors,
)
from engine.document.notation import SUBSCRIPTS, SUPERSCRIPTS
from engine.document.spans import Role, Span, convert_to_ascii, join_spans, measure_spans

_RAISED = {unicodedata.normalize("NFKC", char): char for char in SUPERSCRIPTS} | {"*": "*"}
_LOWERED = {unicodedata.normalize("NFKC", char): char for char in SUBSCRIPTS}
_PLAIN_SCRIPTS = {"_": re.compile(r"\w+[′']?"), "^": re.compile(r"[−-]?\d+|\w|pi|∞|inf")}
_LARGE_OPERATORS = [Token(text, "function") for text in "ΣΠ∫"]
_SCRIPT_TIGHT_KINDS = ("sum", "product", "relation", "separator")
# The top, middle and bottom of each tall bracket.
_TALL_BRACKETS = {
    "(": "⎛⎜⎝",
    ")": "⎞⎟⎠",
    "[": "⎡⎢⎣",
    "]": "⎤⎥⎦",
    "{": "⎧⎪⎩",
    "}": "⎫⎪⎭",
    "|": "│││",
}


class Box(NamedTuple):
    """Lines of equal width, and the index of the one that lines up with its neighbours."""

    lines: list[list[Span]]
    baseline: int = 0

    @property
    def width(self) -> int:
        return measure_spans(self.lines[0])


def join_boxes(boxes: Sequence[Box]) -> Box:
    """Put boxes side by side on a common baseline."""
    ascent = max((box.baseline for box in boxes), default=0)
    descent = max((len(box.lines) - box.baseline for box in boxes), default=1)
    lines: list[list[Span]] = [[] for _ in range(ascent + descent)]
    for box in boxes:
        for index, line in enumerate(lines, box.baseline - ascent):
            is_inside = 0 <= index < len(box.lines)
            line += box.lines[index] if is_inside else [Span(" " * box.width, "equation")]
    return Box(lines, ascent)


def make_blank_box(width: int) -> Box:
    """Return a box of spaces."""
    return Box([[Span(" " * width, "equation")]])


def _center_box(box: Box, width: int) -> Box:
    left = (width - box.width + 1) // 2
    return join_boxes([make_blank_box(left), box, make_blank_box(width - box.width - left)])


def _stack_boxes(boxes: Sequence[Box], baseline: int) -> Box:
    width = max(box.width for box in boxes)
    return Box([line for box in boxes for line in _center_box(box, width).lines], baseline)


def needs_stacking(node: Node) -> bool:
    """Return whether the node has a fraction of sums, or a sum with two limits."""
    match node:
        case Row(items):
            return any(map(needs_stacking, items))
        case Emphasis(body) | Group(body):
            return needs_stacking(body)
        case Ratio():
            parts = (*get_items(node.numerator), *get_items(node.denominator))
            bases = (part.base if isinstance(part, Script) else part for part in parts)
            factors = [base.body if isinstance(base, Group) else base for base in bases]
            return any(_has_operator(factor, "sum") for factor in factors)
    return isinstance(node, Script) and _has_limits(node) and node.superscript is not None


def _has_limits(script: Script) -> bool:
    """Return whether the scripts are those of a sum, a product or an integral."""
    return script.base in _LARGE_OPERATORS and script.subscript is not None


def _has_operator(node: Node, *kinds: str) -> bool:
    return any(get_kind(item) in kinds for item in get_items(node))


class TextMath(Struct, frozen=True):
    """A style of mathematics in text.

    `tight_kinds` are the kinds of operator that get no spaces around them.
    """

    is_ascii: bool = False
    tight_kinds: tuple[str, ...] = ()
    stacks_ratios: bool = False

    def format_line(self, node: Node, role: Role = "equation") -> list[Span]:
        """Write the node on one line."""
        return list(self._iterate_spans(node, role))

    def _iterate_spans(self, node: Node, role: Role) -> Iterator[Span]:
        match node:
            case Token():
                yield Span(self._format_token(node), role)
            case Row(items):
                for item in self._separate_factors(items, is_stacked=False):
                    yield from self._iterate_spans(item, role)
            case Emphasis(body):
                yield from self._iterate_spans(body, "answer")
            case Group(body, opening, closing):
                yield Span(opening, role)
                yield from self._iterate_spans(body, role)
                yield Span(closing, role)
            case Ratio(top, bottom):
                is_compound = isinstance(top, Ratio) or _has_operator(top, "sum", "product")
                yield from self._iterate_spans(Group(top) if is_compound else top, role)
                yield Span("/", role)
                is_factorial = get_items(bottom)[1:] == (Token("!", "mark"),)
                is_compound = isinstance(bottom, Ratio | Row) and not is_factorial
                yield from self._iterate_spans(Group(bottom) if is_compound else bottom, role)
            case Root(body):
                is_bare = isinstance(body, Token) and not self.is_ascii
                yield Span("sqrt" if self.is_ascii else "√", role)
                yield from self._iterate_spans(body if is_bare else Group(body), role)
            case Script(base):
                yield from self._iterate_spans(base, role)
                yield Span(self._format_scripts(node), role)
            case Grid(rows):
                cells = ([join_spans(self.format_line(cell)) for cell in row] for row in rows)
                yield Span(f"[{'; '.join(map(', '.join, cells))}]", role)

    def _format_token(self, token: Token) -> str:
        text = token.text
        if self.is_ascii:
            text = "sum" if text == "Σ" else convert_to_ascii(text)
        if token == WIDE_SPACE:
            return "  "
        if token.kind in self.tight_kinds:
            return text
        match token.kind:
            case "sum" | "product" | "relation":
                return f" {text} "
            case "implication":
                return f"  {text}  "
            case "separator":
                return f"{text} "
        return text

    def _separate_factors(self, items: Sequence[Node], *, is_stacked: bool) -> Iterator[Node]:
        """Insert a sign or a space where touching factors would be misread."""
        for left, item, right in iterate_with_neighbors(items):
            if item == SPACE and not is_stacked and _is_ambiguous_product(left, right):
                item = TIMES
            yield item
            if not (is_operand(item) and is_operand(right)):
                continue
            if _is_ambiguous_product(item, right):
                yield SPACE if is_stacked else TIMES
            elif not isinstance(right, Group) and self._ends_with_word(item, right):
                yield SPACE

    def _ends_with_word(self, item: Node, right: Node | None) -> bool:
        if get_kind(right) == "mark":
            return False
        if isinstance(item, Script):
            return self._format_scripts(item).startswith(("^", "_"))
        symbols = [node.base if isinstance(node, Script) else node for node in (item, right)]
        letters = [
            node.text for node in symbols if isinstance(node, Token) and node.kind == "symbol"
        ]
        return self.is_ascii and len(letters) == 2 and not "".join(letters).isascii()

    def _format_scripts(self, script: Script) -> str:
        tight = TextMath(self.is_ascii, _SCRIPT_TIGHT_KINDS)
        lower, upper = (
            "" if node is None else join_spans(tight.format_line(node))
            for node in (script.subscript, script.superscript)
        )
        upper = self._shift_script(upper, "^", _RAISED)
        if script.is_index:
            return f"{upper}[{lower}]"
        return self._shift_script(lower, "_", _LOWERED) + upper

    def _shift_script(self, text: str, marker: str, shifted: dict[str, str]) -> str:
        if text in ("", "*") or (not self.is_ascii and all(char in shifted for char in text)):
            return "".join(shifted.get(char, char) for char in text)
        return f"{marker}{text}" if _PLAIN_SCRIPTS[marker].fullmatch(text) else f"{marker}({text})"

    def draw_box(self, node: Node, role: Role = "equation") -> Box:
        """Lay the node out on as many lines as its matrices and stacked fractions need."""
        if not any(map(self._is_tall, iterate_nodes(node))):
            return Box([self.format_line(node, role)])
        match node:
            case Row(items):
                items = tuple(self._separate_factors(items, is_stacked=self.stacks_ratios))
                return join_boxes([self.draw_box(item, role) for item in items])
            case Emphasis(body):
                return self.draw_box(body, "answer")
            case Group(body, opening, closing):
                return self._enclose_box(self.draw_box(body, role), opening, closing, role)
            case Script(base) if len((box := self.draw_box(base, role)).lines) > 1:
                return join_boxes(
                    [box, Box([[Span(self._format_scripts(node), role)]], box.baseline)]
                )
            case Ratio(numerator, denominator) if self.stacks_ratios:
                linear = TextMath(self.is_ascii, self.tight_kinds)
                top, bottom = linear.draw_box(numerator, role), linear.draw_box(denominator, role)
                bar = ("-" if self.is_ascii else "─") * max(top.width, bottom.width)
                return _stack_boxes([top, Box([[Span(bar, role)]]), bottom], len(top.lines))
            case Script(base, lower, upper) if self._is_tall(node):
                tight = TextMath(self.is_ascii, _SCRIPT_TIGHT_KINDS)
                boxes = [tight.draw_box(part, role) for part in (upper, base, lower) if part]
                return _stack_boxes(boxes, len(boxes) - 2)
            case Grid():
                return self._enclose_box(self._draw_cells(node, role), "[", "]", role)
        return Box([self.format_line(node, role)])

    def _is_tall(self, node: Node) -> bool:
        is_stackable = isinstance(node, Ratio) or (isinstance(node, Script) and _has_limits(node))
        return isinstance(node, Grid) or (self.stacks_ratios and is_stackable)

    def _draw_cells(self, grid: Grid, role: Role) -> Box:
        tight = TextMath(self.is_ascii, ("sum", "product"))
        cells = [[tight.format_line(cell, role) for cell in row] for row in grid.rows]
        widths = [max(map(measure_spans, column)) for column in zip(*cells, strict=True)]
        vertical, horizontal = ("|", "-") if self.is_ascii else ("│", "─")
        lines: list[list[Span]] = []
        for row_index, row in enumerate(cells):
            line: list[Span] = []
            for column, (cell, width) in enumerate(zip(row, widths, strict=True)):
                if column and column == grid.column_split:
                    line.append(Span(vertical, "muted"))
                line += [
                    Span(" " * (1 + width - measure_spans(cell)), role),
                    *cell,
                    Span(" ", role),
                ]
            if row_index and row_index == grid.row_split:
                lines.append([Span(horizontal * measure_spans(line), "muted")])
            lines.append(line)
        return Box(lines or [[]], max(len(lines) - 1, 0) // 2)

    def _enclose_box(self, box: Box, opening: str, closing: str, role: Role) -> Box:
        def draw_bracket(bracket: str) -> Box:
            top, middle, bottom = list(bracket * 3 if self.is_ascii else _TALL_BRACKETS[bracket])
            height = len(box.lines)
            pieces = bracket if height == 1 else top + middle * (height - 2) + bottom
            return Box([[Span(piece, role)] for piece in pieces], box.baseline)

        return join_boxes([draw_bracket(opening), box, draw_bracket(closing)])


def _is_ambiguous_product(left: Node | None, right: Node | None) -> bool:
    """Return whether a fraction on one line would seem to take in the factor beside it."""
    bases = [node.base if isinstance(node, Script) else node for node in (left, right)]
    if {"word", "function", "mark"} & set(map(get_kind, bases)):
        return False
    return isinstance(left, Ratio) or isinstance(right, Ratio)

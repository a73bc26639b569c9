"""Mathematics as it is laid out. Every renderer draws this one tree."""

from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct

type Node = Token | Row | Ratio | Script | Group | Root | Grid | Emphasis
type TokenKind = Literal[
    "symbol",  # A letter in italics.
    "number",
    "word",  # Upright text, which may be a user's.
    "function",  # An operator with a name, such as max, or Σ.
    "mark",  # A prime, an ellipsis, a lone bracket or the like.
    "space",
    "sign",  # A unary minus.
    "product",
    "sum",
    "relation",
    "separator",
    "implication",
]


class Token(Struct, frozen=True):
    """A leaf of the tree."""

    text: str
    kind: TokenKind


class Row(Struct, frozen=True):
    """Operands and operators from left to right. A row never holds a row directly."""

    items: tuple[Node, ...]


class Ratio(Struct, frozen=True):
    """A fraction."""

    numerator: Node
    denominator: Node


class Script(Struct, frozen=True):
    """A base with a subscript, a superscript or both. Plain text writes an index in brackets."""

    base: Node
    subscript: Node | None = None
    superscript: Node | None = None
    is_index: bool = False


class Group(Struct, frozen=True):
    """A body between brackets."""

    body: Node
    opening: str = "("
    closing: str = ")"


class Root(Struct, frozen=True):
    """A square root."""

    body: Node


class Grid(Struct, frozen=True):
    """A matrix, with a rule before row `row_split` and column `column_split` unless they are 0."""

    rows: tuple[tuple[Node, ...], ...]
    row_split: int = 0
    column_split: int = 0


class Emphasis(Struct, frozen=True):
    """An answer."""

    body: Node


SPACE = Token(" ", "space")
WIDE_SPACE = Token("\N{EM SPACE}", "separator")
SIGN = Token("−", "sign")
PLUS = Token("+", "sum")
MINUS = Token("−", "sum")
TIMES = Token("·", "product")
DIVIDED_BY = Token("÷", "product")
ELLIPSIS = Token("…", "mark")
OPERATOR_KINDS = frozenset(
    {"space", "sign", "product", "sum", "relation", "separator", "implication"}
)


def get_kind(node: Node | None) -> TokenKind | None:
    """Return the kind of a token, and None for any other node."""
    return node.kind if isinstance(node, Token) else None


def get_items(node: Node) -> tuple[Node, ...]:
    """Return the items of a row, or any other node alone."""
    return node.items if isinstance(node, Row) else (node,)


def iterate_with_neighbors(
    items: Sequence[Node],
) -> Iterator[tuple[Node | None, Node, Node | None]]:
    """Yield each item between the one before it and the one after it, or None at an end."""
    return zip((None, *items), items, (*items[1:], None), strict=False)


def make_row(items: Sequence[Node]) -> Node:
    """Return a row of the items, or the item if there is just one."""
    return items[0] if len(items) == 1 else Row(tuple(items))


def is_operand(node: Node | None) -> bool:
    """Return whether the node is present and is no operator or space."""
    return node is not None and get_kind(node) not in OPERATOR_KINDS


def is_numeric(node: Node) -> bool:
    """Return whether the node is a number or a fraction of two, with any sign."""
    match node:
        case Ratio(numerator, denominator):
            return get_kind(numerator) == get_kind(denominator) == "number"
        case Row((Token(kind="sign"), body)) | Emphasis(body):
            return is_numeric(body)
    return get_kind(node) == "number"


def shorten_text(text: str, max_length: int = 28) -> str:
    """Cut the middle out of a name that is too long to be a subscript or a label."""
    half = max_length // 2
    return text if len(text) <= max_length else f"{text[:half]}…{text[1 - half :]}"


def split_before(items: Sequence[Node], *kinds: TokenKind) -> list[list[Node]]:
    """Split items into runs, each of which but the first starts with an operator of `kinds`."""
    runs: list[list[Node]] = [[]]
    for item in items:
        if get_kind(item) in kinds:
            runs.append([])
        runs[-1].append(item)
    return runs


def iterate_nodes(node: Node) -> Iterator[Node]:
    """Yield the node and all its descendants."""
    yield node
    children: Sequence[Node | None] = ()
    match node:
        case Row(items):
            children = items
        case Ratio(numerator, denominator):
            children = (numerator, denominator)
        case Script(base, subscript, superscript):
            children = (base, subscript, superscript)
        case Group(body) | Root(body) | Emphasis(body):
            children = (body,)
        case Grid(rows):
            children = [cell for row in rows for cell in row]
    for child in children:
        if child is not None:
            yield from iterate_nodes(child)

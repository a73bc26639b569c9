"""The parser of the math notation in which equations are written.

`a/b` is a fraction of the factors that touch the slash, `x^2` and `x²` are powers, `x_k` is a
subscript and `N[i,j]` an index. A run of three or more letters, two of them in lower case, is a
word, as is anything in double quotes; other letters are symbols. `sqrt(x)` and `abs(x)` get their
signs. Interpolated operands get the parentheses that their neighbours call for.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache

from engine.document.math_tree import (
    DIVIDED_BY,
    MINUS,
    PLUS,
    SIGN,
    SPACE,
    TIMES,
    Emphasis,
    Group,
    Node,
    Ratio,
    Root,
    Row,
    Script,
    Token,
    TokenKind,
    get_items,
    get_kind,
    is_numeric,
    is_operand,
    make_row,
    shorten_text,
)

SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿᵏⁱʲᵐᵗᶜᵀᴷᴺ"
SUBSCRIPTS = "₀₁₂₃₄₅₆₇₈₉₊₋ₐᵢⱼₖₘₙₛₜ"

_FUNCTION = re.compile("[ΣΠ∫]|(arg)?(max|min)|lim|exp|log|ln|sin|cos|atan2|gcd|det|tr")
_SHORT_WORD = re.compile("if|in|is|of|on|or|so|to|TD")
_KINDS: dict[str, TokenKind] = {
    **dict.fromkeys("+−±", "sum"),
    **dict.fromkeys("·×÷", "product"),
    **dict.fromkeys("=≈≠<>≤≥←→↔∈∉∝≡|", "relation"),
    **dict.fromkeys(",;:", "separator"),
    **dict.fromkeys("⇒⇔", "implication"),
    "∞": "number",
}
_SYNONYMS = {"-": "−", "*": "·", "'": "′", "<=": "≤", ">=": "≥", "...": "…", "∑": "Σ", "∏": "Π"}
_BRACKETS = {"(": ")", "[": "]", "{": "}"}
_LEXEME = re.compile(
    rf'"(?P<word>[^"]*)"|(?P<space>\s+)|(?P<number>[0-9]+(?:\.[0-9]+)?)|(?P<letters>[A-Za-z]+)'
    rf"|(?P<superscript>[{SUPERSCRIPTS}]+)|(?P<subscript>[{SUBSCRIPTS}]+)|[<>]=|\.\.\.|."
)
_SLASH, _CARET, _UNDERSCORE = (Token(text, "mark") for text in "/^_")
_ROOT_SIGNS = (Token("sqrt", "word"), Token("√", "mark"))
_ABSOLUTE_VALUE = Token("abs", "word")
_EXPECTATIONS = (Token("E", "symbol"), Token("Var", "word"))


def parse_notation(parts: Iterable[str | Node]) -> Node:
    """Parse notation in which nodes stand for the interpolated operands."""
    nodes = (_tokenize(part) if isinstance(part, str) else (part,) for part in parts)
    openings: list[Token] = []
    stack: list[list[Node]] = [[]]
    for node in (node for run in nodes for node in run):
        bracket = node.text if isinstance(node, Token) and node.kind == "mark" else None
        if bracket in _BRACKETS:
            openings.append(Token(bracket, "mark"))
            stack.append([])
        elif bracket is not None and bracket in _BRACKETS.values() and openings:
            group = Group(_parse_row(stack.pop()), openings.pop().text, bracket)
            stack[-1].append(group)
        else:
            stack[-1].append(node)
    while openings:
        unclosed = stack.pop()
        stack[-1] += [openings.pop(), *unclosed]
    return _parse_row(stack[0])


@lru_cache(maxsize=2048)
def _tokenize(text: str) -> tuple[Node, ...]:
    tokens: list[Node] = []
    for match in _LEXEME.finditer(text):
        lexeme = _SYNONYMS.get(match[0], match[0])
        match match.lastgroup:
            case "word":
                tokens.append(Token(match["word"], "word"))
            case "space":
                tokens.append(SPACE)
            case "number":
                tokens.append(Token(lexeme, "number"))
            case "superscript" | "subscript" as position:
                script = parse_notation([unicodedata.normalize("NFKC", lexeme)])
                tokens += [_CARET if position == "superscript" else _UNDERSCORE, Group(script)]
            case _ if _FUNCTION.fullmatch(lexeme):
                tokens.append(Token(lexeme, "function"))
            case "letters" if _is_word(lexeme):
                tokens.append(Token(lexeme, "word"))
            case _ if lexeme.isalpha():
                tokens += [Token(letter, "symbol") for letter in lexeme]
            case _:
                tokens.append(Token(lexeme, _KINDS.get(lexeme, "mark")))
    return tuple(tokens)


def _is_word(letters: str) -> bool:
    is_long = len(letters) > 2 and sum(map(str.islower, letters)) > 1
    return is_long or _SHORT_WORD.fullmatch(letters) is not None


def _parse_row(nodes: list[Node]) -> Node:
    if len(nodes) == 1:
        return nodes[0]
    return join_operands(_build_ratios(_attach_scripts(nodes)))


def _attach_scripts(nodes: list[Node]) -> list[Node]:
    output: list[Node] = []
    remaining = iter(nodes)
    for node in remaining:
        base = output[-1] if output else None
        if base is None or not is_operand(base) or base == _SLASH:
            output.append(node)
        elif base in _ROOT_SIGNS:
            output[-1] = Root(_strip_parentheses(node))
        elif base == _ABSOLUTE_VALUE and isinstance(node, Group):
            output[-1] = Group(node.body, "|", "|")
        elif node == _CARET:
            output[-1] = raise_to_power(base, _read_script(remaining))
        elif node == _UNDERSCORE:
            output[-1] = _add_subscript(base, _read_script(remaining), is_index=False)
        elif isinstance(node, Group) and node.opening == "[" and _is_indexable(base):
            output[-1] = _add_subscript(base, node.body, is_index=True)
        else:
            output.append(node)
    return output


def _read_script(remaining: Iterator[Node]) -> Node:
    node = next(remaining, SPACE)
    if node == MINUS:
        return join_operands([SIGN, _read_script(remaining)])
    return Token("*", "mark") if node == TIMES else _strip_parentheses(node)


def _is_indexable(base: Node) -> bool:
    if isinstance(base, Script):
        return base.subscript is None
    return base not in _EXPECTATIONS and get_kind(base) not in ("function", "number")


def raise_to_power(base: Node, exponent: Node) -> Script:
    """Return a power, with parentheses around a base that needs them."""
    if isinstance(base, Script) and base.superscript is None:
        if not base.is_index:
            return Script(base.base, base.subscript, exponent)
        return Script(base, superscript=exponent)
    is_scientific = isinstance(base, Token) and base.kind == "number" and "e" in base.text
    is_compound = is_scientific or isinstance(base, Row | Ratio | Script | Root)
    return Script(Group(base) if is_compound else base, superscript=exponent)


def _add_subscript(base: Node, subscript: Node, *, is_index: bool) -> Script:
    subscript = make_row(
        [
            Token(shorten_text(item.text), item.kind) if isinstance(item, Token) else item
            for item in get_items(subscript)
        ]
    )
    if isinstance(base, Script) and base.subscript is None:
        return Script(base.base, subscript, base.superscript, is_index)
    return Script(Group(base) if isinstance(base, Row) else base, subscript, None, is_index)


def _strip_parentheses(node: Node) -> Node:
    return node.body if isinstance(node, Group) and node.opening == "(" else node


def _build_ratios(nodes: list[Node]) -> list[Node]:
    while _SLASH in nodes:
        slash = nodes.index(_SLASH)
        before, numerator = _take_factors(nodes[:slash][::-1])
        after, denominator = _take_factors(nodes[slash + 1 :])
        ratio = Ratio(
            _strip_parentheses(join_operands(numerator[::-1])),
            _strip_parentheses(join_operands(denominator)),
        )
        nodes = [*before[::-1], ratio, *after]
    return nodes


def _take_factors(nodes: list[Node]) -> tuple[list[Node], list[Node]]:
    """Split off the leading operands that touch each other. Return the rest, and them."""
    start = end = 1 if nodes[:1] == [SPACE] else 0
    while end < len(nodes) and is_operand(nodes[end]) and nodes[end] != _SLASH:
        end += 1
    return nodes[end:], nodes[start:end]


def join_operands(nodes: list[Node]) -> Node:
    """Flatten operands and operators into one row, with the parentheses that it needs."""
    padded: list[Node | None] = [None, *nodes, None]
    nodes = [
        node
        for index, node in enumerate(nodes)
        if node != SPACE or (is_operand(padded[index]) and is_operand(padded[index + 2]))
    ]
    output: list[Node] = []
    for index, node in enumerate(nodes):
        left = _find_neighbor(output[:-3:-1])
        right = _find_neighbor(nodes[index + 1 : index + 3])
        if node == MINUS and not is_operand(left):
            node = SIGN
        items = [Group(node)] if _needs_parentheses(left, node, right) else list(get_items(node))
        if left == PLUS and items[:1] == [SIGN]:
            output[-1] = MINUS
            del items[0]
        elif left is not None and items and is_numeric(left) and _starts_with_number(items[0]):
            output[-1:] = [TIMES] if output[-1] == SPACE else [left, TIMES]
        output += items
    return make_row(output)


def _find_neighbor(nodes: list[Node]) -> Node | None:
    return next((node for node in nodes if node != SPACE), None)


def _starts_with_number(node: Node) -> bool:
    return is_numeric(node.base if isinstance(node, Script) else node)


def _needs_parentheses(left: Node | None, node: Node, right: Node | None) -> bool:
    if isinstance(node, Emphasis):
        node = node.body
    if isinstance(node, Ratio):
        return DIVIDED_BY in (left, right)
    if not isinstance(node, Row) or not node.items:
        return False
    kinds = set(map(get_kind, node.items))
    if kinds & {"relation", "separator", "implication"}:
        return False
    binds_left = left in (MINUS, SIGN) or _is_multiplicative(left)
    if "sum" in kinds:
        return binds_left or _is_multiplicative(right)
    has_ratio = any(isinstance(item, Ratio) for item in node.items)
    if left == DIVIDED_BY or (right == DIVIDED_BY and has_ratio):
        return True
    return binds_left and node.items[0] == SIGN


def _is_multiplicative(neighbor: Node | None) -> bool:
    kind = get_kind(neighbor)
    if isinstance(neighbor, Token) and kind == "mark":
        return neighbor.text == "!"
    return kind == "product" or (is_operand(neighbor) and kind != "word")

"""The math tree in Typst's syntax."""

import re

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
    get_kind,
    is_numeric,
    iterate_with_neighbors,
)
from engine.document.page_layout import is_tall, split_scientific

_NAMES = {
    "−": "-",
    "·": "dot",
    "Σ": "sum",
    "Π": "product",
    "∫": "integral",
    "|": "mid(|)",
    "\N{EM SPACE}": "quad",
    "…": "dots",
    "′": "'",
    "∞": "oo",
    "⇒": "quad => quad",
    "⇔": "quad <=> quad",
    "argmax": 'op("argmax", limits: #true)',
    "argmin": 'op("argmin", limits: #true)',
    "atan2": 'op("atan2")',
}


def quote_string(text: str) -> str:
    """Return a Typst string literal."""
    return '"' + re.sub(r'["\\]', r"\\\g<0>", text) + '"'


def format_math(node: Node) -> str:
    """Write a node for Typst's math mode."""
    match node:
        case Token():
            return _format_token(node)
        case Row(items):
            return _format_row(items)
        case Ratio(numerator, denominator):
            top, bottom = _format_argument(numerator), _format_argument(denominator)
            is_plain = is_numeric(node) and (top + bottom).isdigit()
            return f"{top}/{bottom}" if is_plain else f"frac({top}, {bottom})"
        case Script(base, subscript, superscript):
            scripts = {"_": subscript, "^": superscript}
            written = {key: _format_argument(part) for key, part in scripts.items() if part}
            if isinstance(base, Script):
                return f"attach({format_math(base)}, tr: {written.get('^', '""')})"
            return format_math(base) + "".join(f"{key}({text})" for key, text in written.items())
        case Group(body, opening, closing):
            if opening + closing in ("()", "[]", "{}"):
                return f"{opening}{format_math(body)}{closing}"
            if opening == "|":
                return f"abs({_format_argument(body)})"
            return f"lr(\\{opening} {format_math(body)} \\{closing})"
        case Root(body):
            return f"sqrt({_format_argument(body)})"
        case Emphasis(body):
            return f"answer({_format_argument(body)})"
        case Grid(rows, row_split, column_split):
            cells = "; ".join(", ".join(map(_format_entry, row)) for row in rows)
            splits = {"hline": row_split, "vline": column_split}
            rules = "".join(f"{name}: {index}, " for name, index in splits.items() if index)
            return f"mat(augment: #({rules}stroke: 0.4pt), {cells})" if rules else f"mat({cells})"


def _format_entry(node: Node) -> str:
    return f"display({format_math(node)})" if is_tall(node) else _format_argument(node)


def _format_argument(node: Node) -> str:
    return format_math(node) or '""'


def _format_row(items: tuple[Node, ...]) -> str:
    """Join items by spaces, which Typst ignores except beside a string."""
    parts: list[str] = []
    for left, item, right in iterate_with_neighbors(items):
        text = format_math(item)
        if get_kind(item) == "space":
            text = "space" if "word" in (get_kind(left), get_kind(right)) else "thin"
        is_attached = text == "'" or "word" in (get_kind(left), get_kind(item))
        is_call = text.startswith("(") and get_kind(left) in ("symbol", "word")
        parts.append(text if is_attached or is_call or left is None else f" {text}")
    return "".join(parts)


def _format_token(token: Token) -> str:
    text = token.text
    if token.kind == "word":
        return quote_string(text)
    if token.kind == "number" and (parts := split_scientific(text)):
        return f"{parts[0]} times 10^({parts[1]})".removeprefix("1 times ")
    if text in _NAMES:
        return _NAMES[text]
    if token.kind == "number":
        is_plain = re.fullmatch(r"\d+([./]\d+)?", text)
        return text.replace("/", "\\/") if is_plain else quote_string(text)
    is_punctuation = text.isascii() and not text.isalnum() and text not in "+=<> "
    return f"\\{text}" if is_punctuation else text

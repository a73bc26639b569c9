"""The math tree in TeX's syntax, for LaTeX and for Markdown."""

import re
from collections.abc import Callable, Sequence

from msgspec import Struct

from engine.document.line_breaking import AlignedLine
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
    iterate_with_neighbors,
)
from engine.document.page_layout import is_tall, split_scientific
from engine.document.spans import GREEK_NAMES

_SYMBOL_NAMES = """
    · cdot  × times  ÷ div  ± pm  ≈ approx  ≠ neq  ≤ leq  ≥ geq  ≡ equiv  ∈ in  ∉ notin  ∝ propto
    ← leftarrow  → to  ↔ leftrightarrow  ⇒ Rightarrow  ⇔ Leftrightarrow  ∞ infty  √ surd  … dots
    ✓ checkmark  ε varepsilon  φ varphi  ς varsigma  υ upsilon  µ mu  • bullet  ↑ uparrow
    ↓ downarrow
"""
MATH_SYMBOLS = {
    **{letter: f"\\{name}" for letter, name in GREEK_NAMES.items()},
    **{symbol: f"\\{name}" for symbol, name in re.findall(r"(\S) (\w+)", _SYMBOL_NAMES)},
    "\N{EM SPACE}": r"\quad",
    "−": "-",
    "′": "{}'",
}
_DELIMITERS = {"|": r"\vert", "{": r"\lbrace", "}": r"\rbrace"}
_MARKS = {**_DELIMITERS, "|": r"\mid", "*": r"\ast", "<": "<", ">": ">"}
_LARGE_OPERATORS = {"Σ": r"\sum", "Π": r"\prod", "∫": r"\int"}


class TexMath(Struct, frozen=True):
    """A dialect of TeX: how it escapes text, and how it marks an answer."""

    escape_text: Callable[[str], str]
    answer_command: str

    def format_lines(self, lines: Sequence[AlignedLine]) -> str:
        """Write the rows of an `aligned` environment."""
        return " \\\\[4pt]\n".join(
            f"{{}}{self.format_node(left)} &{r'\quad' if is_continuation else ''}"
            f"{{}} {self.format_node(right)}"
            for left, right, is_continuation in lines
        )

    def format_node(self, node: Node) -> str:
        """Write a node for math mode."""
        match node:
            case Token():
                return self._format_token(node)
            case Row(items):
                return " ".join(
                    r"\ "
                    if get_kind(item) == "space" and "word" in map(get_kind, (left, right))
                    else self.format_node(item)
                    for left, item, right in iterate_with_neighbors(items)
                )
            case Ratio(numerator, denominator):
                return rf"\frac{{{self.format_node(numerator)}}}{{{self.format_node(denominator)}}}"
            case Script(base, subscript, superscript):
                text = self.format_node(base)
                text = f"{{{text}}}" if isinstance(base, Script) or text.endswith("'") else text
                scripts = {"_": subscript, "^": superscript}
                return text + "".join(
                    f"{marker}{{{self.format_node(part)}}}"
                    for marker, part in scripts.items()
                    if part
                )
            case Group(body, opening, closing):
                opening, closing = (_DELIMITERS.get(text, text) for text in (opening, closing))
                if is_tall(body):
                    return rf"\left{opening} {self.format_node(body)} \right{closing}"
                return f"{opening} {self.format_node(body)} {closing}"
            case Root(body):
                return rf"\sqrt{{{self.format_node(body)}}}"
            case Emphasis(body):
                return f"{self.answer_command}{{{self.format_node(body)}}}"
            case Grid():
                return self._format_grid(node)

    def _format_grid(self, grid: Grid) -> str:
        columns = "".join(
            "|r" if column and column == grid.column_split else "r"
            for column in range(len(grid.rows[0]))
        )
        has_fractions = any(is_tall(cell) for row in grid.rows for cell in row)
        style, gap = (r"\displaystyle ", 10) if has_fractions else ("", 1)
        rows = rf" \\[{gap}pt] ".join(
            (r"\hline " if index and index == grid.row_split else "")
            + " & ".join(f"{{{style}{self.format_node(cell)}}}" for cell in row)
            for index, row in enumerate(grid.rows)
        )
        return rf"\left[\begin{{array}}{{{columns}}} {rows} \end{{array}}\right]"

    def _format_token(self, token: Token) -> str:
        text = token.text
        match token.kind:
            case "word":
                return rf"\text{{{self.escape_text(text)}}}"
            case "function":
                return _LARGE_OPERATORS.get(text) or rf"\operatorname*{{{text}}}"
            case "space":
                return r"\thinspace"
            case "implication":
                return rf"\quad{MATH_SYMBOLS[text]}\quad"
            case "number" if parts := split_scientific(text):
                return rf"{parts[0]} \times 10^{{{parts[1]}}}".removeprefix(r"1 \times ")
            case "number" if text != "∞":
                return (
                    text
                    if re.fullmatch(r"[\d./]+", text)
                    else self._format_token(Token(text, "word"))
                )
        is_plain = text.isascii() and (text.isalpha() or text in "+=,;:()[]/!.?")
        return (
            text
            if is_plain
            else (
                MATH_SYMBOLS.get(text) or _MARKS.get(text) or rf"\text{{{self.escape_text(text)}}}"
            )
        )

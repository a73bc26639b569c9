"""Names and tokens of the expression syntax."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from typing import Literal, NamedTuple

from engine.errors import InputError, quote_text

REST = "rest"
RESERVED_NAMES = frozenset({"n", "t", "pi"})
KEYWORDS = frozenset({"and", "or", "not", "mod", "min", "max", "abs", "binomial"})
# A longer run of undefined letters is more likely a misspelt word than a product.
MAX_IMPLICIT_FACTORS = 3

_GREEK_LETTERS = {
    unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda"): letter
    for letter in "αβγδεζηθικλμνξορστυφχψω"
}
_SPELLINGS = {
    **_GREEK_LETTERS,
    **{spelling.title(): letter.upper() for spelling, letter in _GREEK_LETTERS.items()},
    "π": "pi",
}
_OPERATOR_VARIANTS = {
    **dict.fromkeys("−–", "-"),
    **dict.fromkeys("×·⋅∗", "*"),
    **dict.fromkeys("÷⁄", "/"),
    "**": "^",
    "=": "==",
    "≠": "!=",
    "≤": "<=",
    "≥": ">=",
    "%": "mod",
}
_SUPERSCRIPT_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_FRACTION_GLYPHS = "¼-¾⅐-⅞"
_NUMERAL_GLYPHS = f"{_SUPERSCRIPT_DIGITS}ⁿ{_FRACTION_GLYPHS}"
NAME_PATTERN = rf"[^\W\d{_NUMERAL_GLYPHS}][^\W{_NUMERAL_GLYPHS}]*"


def _compile_tokens(decimal_point: str, percent: str) -> re.Pattern[str]:
    decimal = rf"(?:[0-9]+(?:{decimal_point}[0-9]*)?|\.[0-9]+)(?:[eE][-+−]?[0-9]+)?"
    return re.compile(
        rf"(?P<number>{decimal}(?:{percent})?|[{_FRACTION_GLYPHS}])"
        rf"|(?P<superscript>⁻?[{_SUPERSCRIPT_DIGITS}]+)"
        rf"|(?P<name>{NAME_PATTERN})"
        r"|\*\*|[<>=!]=|\S"
    )


_TOKENS = _compile_tokens("[.,]", r"\s*%")
# In a rule, a comma separates items, and % before an operand is the remainder.
_RULE_TOKENS = _compile_tokens(r"\.", r"\s*%(?!\s*[\w(])")


class Token(NamedTuple):
    """A normalised token, with its offset in the text."""

    kind: Literal["number", "name", "operator", "end"]
    text: str
    offset: int


def normalize_name(name: str) -> str:
    """Return the canonical spelling of a name: `lambda` is `λ`, and `p₁` and `p_1` are `p1`."""
    name = unicodedata.normalize("NFKC", name.strip())
    if match := re.fullmatch(r"([^\W\d_]+)_?([0-9]*)", name):
        stem, digits = match.groups()
        if stem in _SPELLINGS or len(stem) == 1:
            return _SPELLINGS.get(stem, stem) + digits
    return name


def create_syntax_error(text: str, offset: int, message: str) -> InputError:
    """Return the error for the character at `offset`, whose position is counted from 1."""
    return InputError(f"{quote_text(text)}, position {offset + 1}: {message}")


def tokenize(text: str, names: Collection[str], is_rule: bool) -> Iterator[Token]:
    """Yield the tokens of `text`, and then one of kind `end`."""
    for match in (_RULE_TOKENS if is_rule else _TOKENS).finditer(text):
        lexeme, offset = match.group(), match.start()
        if match.lastgroup == "number":
            yield Token("number", unicodedata.normalize("NFKC", lexeme), offset)
        elif match.lastgroup == "superscript":
            yield Token("operator", "^", offset)
            if lexeme.startswith("⁻"):
                yield Token("operator", "-", offset)
            yield Token("number", unicodedata.normalize("NFKC", lexeme.lstrip("⁻")), offset)
        elif match.lastgroup == "name" and not (is_rule and lexeme in KEYWORDS):
            yield from _split_word(text, lexeme, offset, names)
        else:
            yield Token("operator", _OPERATOR_VARIANTS.get(lexeme, lexeme), offset)
    yield Token("end", "", len(text))


def _split_word(text: str, word: str, offset: int, names: Collection[str]) -> Iterator[Token]:
    """Yield `word` as one name if it is one, and otherwise as a product of one-letter names."""
    name = normalize_name(word)
    if name in names or name in (REST, "pi"):
        factors = [name]
    else:
        factors = re.findall(r"[^\W\d_][0-9]*", name)
    undefined = [factor for factor in factors if factor not in names]
    is_reserved = not RESERVED_NAMES.isdisjoint(undefined)
    if is_reserved and len(factors) == 1:
        message = f"{word} is reserved for closed forms; use another name."
        raise create_syntax_error(text, offset, message)
    if is_reserved or len(undefined) > MAX_IMPLICIT_FACTORS or "".join(factors) != name:
        raise create_syntax_error(text, offset, f"{quote_text(word)} is not a defined parameter.")
    for factor in factors:
        yield Token("name", factor, offset)

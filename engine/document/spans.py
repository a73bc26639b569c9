"""Styled text for terminals: its width in cells, wrapping, truncation and its form in ASCII."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Literal, NamedTuple

from engine.document.notation import SUBSCRIPTS, SUPERSCRIPTS

type Role = Literal["body", "heading", "equation", "answer", "muted"]
type Line = tuple[Span, ...]

NO_BREAK_SPACE = "\N{NO-BREAK SPACE}"
GREEK_NAMES = {
    **{letter: unicodedata.name(letter).split()[-1].lower() for letter in "αβγδεζηθικμνξπρστφχψω"},
    **{letter: unicodedata.name(letter).split()[-1].title() for letter in "ΓΔΘΞΠΣΦΨΩ"},
    "λ": "lambda",
    "Λ": "Lambda",
}

_ASCII_SYMBOLS = str.maketrans(
    dict(zip("−·×÷≈′’‘“”–│─•∝", "-*x/~'''\"\"-|-*~", strict=True))
    | {"≤": "<=", "≥": ">=", "≠": "!=", "±": "+/-", "∞": "inf", "…": "...", "√": "sqrt", "∈": "in"}
    | {"→": "->", "←": "<-", "↔": "<->", "⇒": "=>", "⇔": "<=>", "—": "--", "∫": "integral"}
)
_LONE_GREEK_LETTER = re.compile(rf"(?<![Ͱ-Ͽ])[{''.join(GREEK_NAMES)}](?![Ͱ-Ͽ])")
_SCRIPT_RUN = re.compile(f"([{SUPERSCRIPTS}]+)|[{SUBSCRIPTS}]+")


class Span(NamedTuple):
    """Text in one style."""

    text: str
    role: Role = "body"


def convert_to_ascii(text: str) -> str:
    """Spell out mathematical symbols. Words in other alphabets are left as they are."""
    if text.isascii():
        return text
    text = _SCRIPT_RUN.sub(
        lambda run: ("^" if run[1] else "_") + unicodedata.normalize("NFKC", run[0]), text
    )
    text = _LONE_GREEK_LETTER.sub(lambda letter: GREEK_NAMES[letter[0]], text)
    return text.translate(_ASCII_SYMBOLS)


def measure_text(text: str) -> int:
    """Return the number of terminal cells that the text takes."""
    if text.isascii():
        return len(text)
    return sum(
        0 if unicodedata.combining(char) else 1 + (unicodedata.east_asian_width(char) in "WF")
        for char in text
    )


def measure_spans(spans: Iterable[Span]) -> int:
    """Return the number of terminal cells that the spans take."""
    return measure_text(join_spans(spans))


def join_spans(spans: Iterable[Span]) -> str:
    """Return the text without its styles."""
    return "".join(span.text for span in spans)


def merge_spans(spans: Iterable[Span]) -> Line:
    """Make a line: join neighbours of one role, and drop trailing spaces."""
    merged = [
        Span(join_spans(run).replace(NO_BREAK_SPACE, " "), role)
        for role, run in groupby((span for span in spans if span.text), lambda span: span.role)
    ]
    while merged and not merged[-1].text.strip():
        merged.pop()
    return (*merged[:-1], *(Span(last.text.rstrip(), last.role) for last in merged[-1:]))


def split_spans(spans: Iterable[Span], width: int) -> tuple[list[Span], list[Span]]:
    """Split spans after at most `width` cells."""
    head: list[Span] = []
    remaining = iter(spans)
    for text, role in remaining:
        length = min(len(text), max(width, 0))
        while length and measure_text(text[:length]) > width:
            length -= 1
        head.append(Span(text[:length], role))
        if length < len(text):
            return head, [Span(text[length:], role), *remaining]
        width -= measure_text(text)
    return head, []


def truncate_spans(spans: list[Span], width: int, ellipsis: str) -> list[Span]:
    """Shorten spans to `width` cells. The text before an answer is cut sooner than the answer."""
    if measure_spans(spans) <= width:
        return spans
    start = next((index for index, span in enumerate(spans) if span.role == "answer"), 0)
    tail_width = measure_spans(spans[start:])
    is_answer_cut = measure_spans(spans[: start + 1]) + len(ellipsis) > width
    if is_answer_cut and tail_width < width // 2:
        head, _ = split_spans(spans[:start], width - tail_width - len(ellipsis) - 1)
        return [*head, Span(f"{ellipsis} ", head[-1].role), *spans[start:]]
    head, _ = split_spans(spans, width - len(ellipsis))
    return [*head, Span(ellipsis, head[-1].role)]


def wrap_spans(spans: list[Span], width: int) -> Iterator[list[Span]]:
    """Break spans into lines at spaces, and inside a word only if it is wider than a line."""
    if measure_spans(spans) <= width:
        yield spans
        return
    width = max(width, 2)
    line: list[Span] = []
    used_width = 0
    for word in _split_words(spans):
        word_width = measure_text(join_spans(word).rstrip(" "))
        if word_width > width and any(NO_BREAK_SPACE in span.text for span in word):
            breakable = [Span(text.replace(NO_BREAK_SPACE, " "), role) for text, role in word]
            *full_lines, line = wrap_spans(line + breakable, width)
            yield from full_lines
            used_width = measure_spans(line)
            continue
        if line and used_width + word_width > width:
            yield line
            line, used_width = [], 0
        while word_width > width:
            head, word = split_spans(word, width)
            word_width -= measure_spans(head)
            yield head
        line += word
        used_width += measure_spans(word)
    yield line


def _split_words(spans: Iterable[Span]) -> Iterator[list[Span]]:
    """Yield each word with the space that follows it."""
    word: list[Span] = []
    for text, role in spans:
        for piece in re.findall(r"[^ ]* |[^ ]+", text):
            word.append(Span(piece, role))
            if piece.endswith(" "):
                yield word
                word = []
    if word:
        yield word

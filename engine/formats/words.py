"""Lists of words: one word a line, Abbadingo, PAutomaC or PGN."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from engine.automaton.words import Words
from engine.errors import InputError, attach_filename, quote_text
from engine.formats.cells import load_text
from engine.formats.text import normalize_text
from engine.formats.word_lists import SEPARATORS, WordLines, extract_word_lines, split_symbols
from engine.limits import Limits, check_limit
from engine.source import Source
lazy from engine.formats.pgn import read_games

type MoveSymbol = Literal["piece", "move"]

EPSILON = "ε"
_SEPARATOR = re.compile(f"[{SEPARATORS}]")
_PGN_START = re.compile(r'\s*+(?:\[\w+\s+"|1\.\s*(?:[a-h][34]|[N♘♞][acfh]3)\b)')
_COUNTING_CHUNK_LENGTH = 2**20


def is_pgn(source: Source) -> bool:
    """Return whether `source` holds chess games."""
    return source.suffix == ".pgn" or bool(_PGN_START.match(source.text or ""))


def read_words(
    source: Source, limits: Limits, symbol: MoveSymbol = "piece", reference: Words | None = None
) -> Words:
    """Return the words in `source`, with a note on each adjustment.

    With `reference`, the words are to be scored: all are kept, and split as those were.
    """
    with attach_filename(source.name):
        source = source.load(limits)
        text, notes = load_text(source, limits)
        if is_pgn(source):
            words: Sequence[Sequence[str]] = read_games(text, symbol == "move", limits)
        else:
            _check_length(text, limits)
            lines = extract_word_lines(text, notes, limits, is_sample=reference is None)
            words = _split_lines(lines, notes, limits, reference)
        if not words:
            raise InputError("There are no words. Give one a line, such as 'abbaaccad'.")
        return replace(Words.from_sequences(words), notes=tuple(notes))


def split_word(text: str, reference: Words) -> Sequence[str]:
    """Return the symbols of a typed word, split as the words of `reference` were."""
    text = normalize_text(text).strip(SEPARATORS)
    if text == EPSILON:
        return ()
    return split_symbols(text) if reference.separator or _SEPARATOR.search(text) else text


def _check_length(text: str, limits: Limits) -> None:
    """Refuse far too many symbols before the text is split into words."""
    if len(text) <= limits.symbols or "#" in text:
        return
    if not _SEPARATOR.search(text):
        check_limit(len(text) - text.count("\n") - text.count(EPSILON), limits.symbols, "symbols")
    elif len(text) > 2 * limits.symbols:
        length = _COUNTING_CHUNK_LENGTH
        chunks = (text[offset : offset + length] for offset in range(0, len(text), length))
        count = sum(len(split_symbols(chunk)) - 1 for chunk in chunks)
        check_limit(count - 2 * text.count("\n") - 2, limits.symbols, "or more symbols")


def _split_lines(
    lines: WordLines, notes: list[str], limits: Limits, reference: Words | None
) -> Sequence[Sequence[str]]:
    text = "\n".join(lines.texts)
    if not _SEPARATOR.search(text) and not (reference and reference.separator):
        check_limit(len(text) - len(lines.texts) + 1, limits.symbols, "symbols")
        if EPSILON in text:
            return ["" if line == EPSILON else line for line in lines.texts]
        return lines.texts
    interned: dict[str, str] = {}
    words = [
        list(map(interned.setdefault, row, row, strict=True))
        for row in map(split_symbols, lines.texts)
    ]
    if not words:
        return words
    if (counted := _read_counted_words(words, lines.numbers, notes, bool(reference))) is not None:
        words = counted
    elif reference is None:
        _check_consistent_splitting(words, lines.numbers)
    elif not reference.separator:
        words = [list(word[0]) if len(word) == 1 else word for word in words]
    if EPSILON in text:
        words = [[symbol for symbol in word if symbol != EPSILON] for word in words]
    check_limit(sum(map(len, words)), limits.symbols, "symbols")
    return words


def _check_consistent_splitting(words: list[list[str]], line_numbers: Sequence[int]) -> None:
    """Refuse a stray space or a title, which would make every other line one long symbol."""
    if not (unsplit := [word[0] for word in words if len(word) == 1 and len(word[0]) > 1]):
        return
    split_indices = [index for index, word in enumerate(words) if len(word) > 1]
    symbols = {symbol for index in split_indices for symbol in words[index]}
    unknown_count = sum(word not in symbols for word in unsplit)
    tolerance = 0 if all(len(symbol) == 1 for symbol in symbols) else len(split_indices)
    if split_indices and EPSILON not in symbols and unknown_count > tolerance:
        raise InputError(
            "A space or comma separates symbols on this line, but not in "
            f"{quote_text(unsplit[0])}. Separate them in every word or in none, and start a title "
            "with #. If that is one symbol, put ' ε' after it.",
            line_numbers[split_indices[0]],
        )


def _read_counted_words(
    rows: list[list[str]], line_numbers: Sequence[int], notes: list[str], keep_negative: bool
) -> list[list[str]] | None:
    """Read a header of two counts, and rows that start with their length or a label and that."""
    header, body = rows[0], rows[1:]
    if len(header) != 2 or not all(cell.isdecimal() and len(cell) < 12 for cell in header):
        return None

    def find_mismatches(prefix_length: int) -> list[int]:
        return [
            index
            for index, row in enumerate(body, 1)
            if row[prefix_length - 1 : prefix_length] != [str(len(row) - prefix_length)]
            or (prefix_length == 2 and row[0] not in ("0", "1", "-1"))
        ]

    mismatches = {length: find_mismatches(length) for length in (1, 2)}
    prefix_length = min(mismatches, key=lambda length: len(mismatches[length]))
    invalid, has_count = mismatches[prefix_length], int(header[0]) == len(body) > 0
    if (invalid or not has_count) and (len(body) < 3 or 3 * len(invalid) > len(body)):
        return None
    if invalid:
        raise InputError(
            "This word's length is not the one that it states.", line_numbers[invalid[0]]
        )
    if not has_count:
        message = f"The header counts {header[0]} words, but {len(body)} follow."
        raise InputError(message, line_numbers[0])
    selected_rows = [row for row in body if prefix_length == 1 or row[0] != "0" or keep_negative]
    if len(selected_rows) < len(body):
        notes.append(
            f"Left out the words labelled 0: {len(body) - len(selected_rows):,} of {len(body):,}."
        )
    return [row[prefix_length:] for row in selected_rows]

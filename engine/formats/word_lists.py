"""Finding the words in a list as people write one: with markers, a header, an index or counts."""

import re
from collections.abc import Sequence
from typing import NamedTuple
lazy import ast

from engine.errors import InputError, SuggestedFix, quote_text
from engine.formats.cells import describe_title, split_text
from engine.formats.splitting import counts_upward, split_line
from engine.limits import Limits, check_limit
from engine.numbers import parse_number
lazy from engine.formats.chain.events import has_event_header
lazy from engine.formats.columns import find_columns
lazy from engine.formats.pasted import split_pasted_vector

SEPARATORS = ' \t,;"\xa0'
_TO_SPACES = str.maketrans(dict.fromkeys(SEPARATORS, " "))
_COMMENT = re.compile(f"(^[{SEPARATORS}]*|\\s)#.*")
_MARKER = re.compile(
    r"[-*•–]\s+|\d+[.)]\s+|\d+[.)](?=[^\W\d])"
    # These may be symbols too, so they count only before one word of letters.
    r"|(?:\\item|\(\d+\)|[a-z]\)|(?:[^\W\d]+ ?)?\d+(?::| ?=| -))\s+(?=[^\W\d]{2,}$)"
)
_LIST_LITERAL = re.compile(r"\s*+(?:\w+\s*=\s*)?([\[({]\s*+[\[(]?\s*+['\"][\s\S]*[\])}]);?\s*")
_SET_LITERAL = re.compile(r"\s*+(?:\w+\s*=\s*)?\{(\s*\w+(?:\s*[,;]\s*\w+)+\s*)\}[\s.;]*")
_QUOTED_WORD = re.compile(r"'(\w+)'|“(\w+)”|`(\w+)`")
_NUMBER_CELL = re.compile(r"×?\d+|\(\d+\)")
_WORD_NAMES = (
    *("word", "words", "mot", "mots", "sequence", "sequences", "string", "strings", "trace"),
    *("traces", "game", "games", "text", "partie", "parties", "wort", "palabra"),
)

# What pandas and R write above an unnamed column, with and without row numbers.
_DEFAULT_HEADERS = ("0", ",0", '"x"', '"","x"')
_COUNT_NAMES = ("count", "counts", "n", "freq", "frequency", "occurrences", "times", "effectif")
_FIT_INSTEAD = SuggestedFix("fit a chain to the observed states", "fit", tab="chain")
_SAMPLE_LINE_COUNT = 40
_MAX_TITLE_COUNT = 3
# Items that are spelled with so few characters are words, not the names of symbols.
_MAX_ALPHABET_SIZE = 6


class WordLines(NamedTuple):
    """The text of each word, and its line number."""

    texts: list[str]
    numbers: Sequence[int]


def split_symbols(text: str) -> list[str]:
    return text.translate(_TO_SPACES).split()


def extract_word_lines(
    text: str, notes: list[str], limits: Limits, *, is_sample: bool
) -> WordLines:
    """Return one text for each word. A sample to learn from must not look like other data."""
    if (literal := _read_list_literal(text)) is not None:
        return WordLines(literal, [1] * len(literal))
    texts = text.splitlines()
    if texts and texts[-1].startswith(("dtype:", "Name:")):
        notes.append(f"Left out the last line, {quote_text(texts.pop())}.")
    if "#" in text:
        texts = [_COMMENT.sub("", line) for line in texts]
    if texts and re.fullmatch('"?sep=.?"?[,;]*', texts[0]):
        texts[0] = ""
    if "```" in text:
        texts = ["" if line.startswith("```") else line for line in texts]
    numbers = [number for number, line in enumerate(texts, 1) if line.strip(SEPARATORS)]
    if len(numbers) < len(texts):
        texts = [texts[number - 1] for number in numbers]
    if not texts:
        return WordLines([], [])
    for title_count in range(min(len(texts), _MAX_TITLE_COUNT + 1)):
        has_columns = not title_count or re.search("[,;\t|]", texts[title_count])
        if has_columns and (
            table := _read_table(
                WordLines(texts[title_count:], numbers[title_count:]), notes, limits
            )
        ):
            notes += map(describe_title, numbers[:title_count], texts[:title_count], strict=True)
            return _remove_row_numbers(table, notes) or table
    if is_sample:
        _check_is_not_chain_data(texts)
    lines = _remove_markers(WordLines([line.strip(SEPARATORS) for line in texts], numbers), notes)
    lines = _remove_row_numbers(lines, notes) or lines
    _check_has_no_numbers(lines)
    if all(map(_QUOTED_WORD.fullmatch, lines.texts)):
        lines = WordLines([text[1:-1] for text in lines.texts], lines.numbers)
    return _split_joined_words(lines, notes) if is_sample else lines


def _read_list_literal(text: str) -> list[str] | None:
    """Read a set such as `{ab, ba}`, or a list of strings or of lists of symbols from code."""
    if match := _SET_LITERAL.fullmatch(text):
        return split_symbols(match[1])
    has_quote = "'" in text or '"' in text
    if has_quote and not _LIST_LITERAL.fullmatch(text) and (items := split_pasted_vector(text)):
        return [item or "ε" for item in items]
    if not (match := _LIST_LITERAL.fullmatch(text)):
        return None
    try:
        # numpy prints no commas, and Python would join the adjacent strings.
        body = re.sub(r"(?<=\w')\s+(?=')", ",", match[1][1:-1])
        items = ast.literal_eval(f"[{body}]")
    except ValueError, SyntaxError, TypeError, RecursionError, MemoryError:
        raise InputError("This is not a list of strings, such as ['abba', 'baac'].") from None
    return [
        " ".join([*map(str, item), "ε"]) if isinstance(item, list | tuple) else str(item) or "ε"
        for item in items
    ]


def _read_table(lines: WordLines, notes: list[str], limits: Limits) -> WordLines | None:
    """Read the words of a table whose header names their column, each as often as its count."""
    (first, *others), numbers = lines.texts[:_SAMPLE_LINE_COUNT], lines.numbers
    separator = next((separator for separator in "\t;|," if separator in first), " ")
    header = split_line(separator, first[:1_000])
    word_column, count_column = find_columns(header, (_WORD_NAMES, _COUNT_NAMES))
    if first.strip() in _DEFAULT_HEADERS:
        word_column = len(header) - 1
    if word_column is None or not others:
        return None
    name, sample = header[word_column], "\n".join(others)
    is_title = separator == " " and len(header) > 1 and count_column is None
    is_data = name in split_symbols(sample) or (len(header) == 1 and set(name) <= set(sample))
    if name == "0":
        is_data = len(header) == 1 and any(map(str.isdecimal, sample))
    if is_title or is_data:
        return None
    notes.append(f"Read the words from the column {quote_text(name)}.")
    if count_column is not None:
        notes.append(f"Repeated each word as often as {quote_text(header[count_column])} says.")
    if unused := [x for k, x in enumerate(header) if x and k not in (word_column, count_column)]:
        notes.append(f"Columns not used: {', '.join(map(quote_text, unused))}.")
    words, word_numbers, length = list[str](), list[int](), 0
    for line, number in zip(lines.texts[1:], numbers[1:], strict=True):
        cells = split_line(separator, line) if len(header) > 1 else [line]
        if separator == "|" and not line.strip("|-: "):
            continue
        if len(cells) != len(header):
            message = f"This row has {len(cells)} cells, but the header has {len(header)}."
            raise InputError(message, number)
        word = cells[word_column].strip(SEPARATORS) or "ε"
        count = 1 if count_column is None else _parse_count(cells[count_column], number)
        if number == numbers[-1] and count == len(words) and word.casefold() == "total":
            notes.append(f"Left out line {number}, which holds the total.")
            break
        length += count * max(len(word) // 2, 1)
        check_limit(length, limits.symbols, "or more symbols", number)
        words += [word] * count
        word_numbers += [number] * count
    return WordLines(words, word_numbers)


def _parse_count(cell: str, line_number: int) -> int:
    # 1.000 may be 1 or 1000, so three decimals need an exponent.
    is_count = re.fullmatch(r"\d{1,18}(?:[.,]0{1,2})?|\d(?:[.,]\d+)?[eE]\+?0?\d", cell)
    if not is_count or (count := parse_number(cell)).denominator != 1:
        raise InputError(f"A count is a whole number; got {quote_text(cell)}.", line_number)
    return int(count)


def _check_is_not_chain_data(texts: list[str]) -> None:
    sample = texts[:_SAMPLE_LINE_COUNT]
    if re.search("[,;\t]", sample[0]) and has_event_header(split_text("\n".join(sample))):
        raise InputError("This is an event log, not a list of words.", fixes=[_FIT_INSTEAD])
    distinct = {line.strip(SEPARATORS) for line in sample}
    are_numbers = all(re.fullmatch(r"-?[1-9]\d{0,2}|0", line) for line in distinct)
    are_binary = set("".join(distinct)) <= {"0", "1"} and not distinct <= {"0", "1"}
    if are_numbers and not are_binary and 1 < len(distinct) <= len(sample) / 3:
        raise InputError(
            "These lines look like one sequence of states, not like words. If each digit is a "
            "symbol, put spaces between the digits and ' ε' after the first word.",
            fixes=[_FIT_INSTEAD],
        )


def _remove_markers(lines: WordLines, notes: list[str]) -> WordLines:
    """Remove the bullets or numbers of a list, and a title above them."""
    title_count = int(len(lines.texts) > 2 and not _MARKER.match(lines.texts[0]))
    if not all(map(_MARKER.match, lines.texts[title_count:])):
        return lines
    texts = [_MARKER.sub("", line, 1) for line in lines.texts[title_count:]]
    # Among the symbols + and -, a leading "- " is a symbol.
    if any(re.search(r"(?<!\S)[-+*](?!\S)", text) for text in texts):
        return lines
    if title_count:
        notes.append(describe_title(lines.numbers[0], lines.texts[0]))
    notes.append("Removed the list marker from each line.")
    return WordLines(texts, lines.numbers[title_count:])


def _split_pairs(lines: WordLines) -> list[list[str]]:
    """Return the rows of two items, if every line after the first has two."""
    if not all(len(split_symbols(line)) == 2 for line in lines.texts[1:] or lines.texts):
        return []
    return [row for row in map(split_symbols, lines.texts) if len(row) == 2]


def _are_words(items: list[str]) -> bool:
    """Return whether `items` are unlike single symbols."""
    is_spelled = max(map(len, items)) > 2 or not any(map(str.isdecimal, items))
    return is_spelled and len("".join(items)) > len(items)


def _remove_row_numbers(lines: WordLines, notes: list[str]) -> WordLines | None:
    """Return `lines` without a first column that numbers the words, if they have one."""
    if not (rows := _split_pairs(lines)) or len(rows) < len(lines.texts):
        return None
    numbers, words = map(list, zip(*rows, strict=True))
    if not counts_upward(numbers) or not _are_words(words):
        return None
    notes.append("Left out the first column, which numbers the words.")
    return WordLines(words, lines.numbers)


def _check_has_no_numbers(lines: WordLines) -> None:
    """Refuse a column of numbers beside the words."""
    rows = _split_pairs(lines)
    for column in (0, 1) if rows else ():
        numbers, words = [row[column] for row in rows], [row[1 - column] for row in rows]
        has_header = len(rows) > 2 and not numbers[0].isdecimal()
        if all(map(_NUMBER_CELL.fullmatch, numbers[has_header:])) and _are_words(words):
            raise InputError(
                f"{quote_text(numbers[-1])} may be a count, a label or a symbol. Name the columns "
                "in a first line such as 'word,count', or put ' ε' after a word of two symbols.",
                lines.numbers[-1],
            )


def _split_joined_words(lines: WordLines, notes: list[str]) -> WordLines:
    """Split a line whose items are words, as in `abba, baac`, and not the symbols of one word."""
    rows = list(map(split_symbols, lines.texts[:_SAMPLE_LINE_COUNT]))
    items = [item for row in rows for item in row]
    distinct = "".join(set(items))
    is_spelled = 2 * len(set(distinct)) <= len(distinct) and (
        distinct.isalpha() or len(distinct) >= 4 * len(set(items))
    )
    if len(items) < 2 * len(rows) or "ε" in items or 4 * len(set(items)) < 3 * len(items):
        return lines
    if len(rows) == 1 and is_spelled and len(set(distinct)) <= _MAX_ALPHABET_SIZE:
        notes.append(f"Read the line as {len(items):,} words.")
        return WordLines(items, [lines.numbers[0]] * len(items))
    has_commas = len(rows) == 1 and "," in lines.texts[0] and min(map(len, items)) > 1
    if has_commas or (is_spelled and len(set(distinct)) <= _MAX_ALPHABET_SIZE):
        raise InputError(
            f"This line may be {len(rows[0]):,} words, or one word of {len(rows[0]):,} symbols. "
            "Put each word on a line of its own, or put ' ε' after the one word.",
            lines.numbers[0],
        )
    return lines

"""Matrices as MATLAB, Octave, scipy and sympy print them."""

import re

_COMMON_FACTOR = re.compile(r"^[ \t]*1\.0+e([-+]\d+) \*[ \t]*$", re.MULTILINE)
_COLUMN_BLOCK_TITLE = re.compile(r"^ *Columns? \d+(?: (?:through|and) \d+)?:? *$", re.MULTILINE)
_SPARSE_ENTRY = re.compile(r"^ +\((\d+), ?(\d+)\)[ \t]+([-+\d.e]+)$", re.MULTILINE)


def clean_console_output(text: str) -> str:
    """Return printed output as a plain table: unwrapped, scaled, and with no prompt or brackets."""
    if "Columns 1 " in text:
        text = _join_column_blocks(text)
    if _SPARSE_ENTRY.search(text, max(0, len(text) - 200)):
        text = _SPARSE_ENTRY.sub(r"\1 -> \2 \3", text)
    if "*" in text and (match := _COMMON_FACTOR.search(text)):
        entries = re.sub(r"\d\.\d+", rf"\g<0>e{match[1]}", text[match.end() :])
        text = text[: match.start()] + entries
    if ">" in text[-10:]:
        text = re.sub(r"\n>+\s*\Z", "", text)
    return text if text.isascii() else re.sub("[\u239b-\u23a6]", " ", text)


def _join_column_blocks(text: str) -> str:
    """Undo MATLAB's wrapping of a wide matrix."""
    preamble, *blocks = _COLUMN_BLOCK_TITLE.split(text)
    parts = [block.strip("\n> ").split("\n") for block in blocks]
    if len(set(map(len, parts))) != 1:
        return text
    return "\n".join([preamble, "", *map(" ".join, zip(*parts, strict=True))])

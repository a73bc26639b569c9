"""Bytes as text, and text as lines."""

import math
import re
import unicodedata
from pathlib import PurePath

lazy from charset_normalizer import from_bytes

from engine.errors import InputError
from engine.source import Source

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
BINARY_SUFFIXES = (".npy", ".npz", *WORKBOOK_SUFFIXES)
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]
_NOT_TEXT = "This is not a text file. Save it as CSV or plain text, in UTF-8."
# Byte-order marks of concatenated files, zero-width spaces, direction marks and DOS's end of file.
_INVISIBLE = re.compile("[\ufeff\u200b\u200e\u200f\u2060\x1a]|ï»¿")
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
_FULL_WIDTH = re.compile("[\uff01-\uff5e\u3000]+")


def decode_source(name: str, data: bytes) -> Source:
    """Return the content of the file `name`, decoded unless it has a binary format."""
    if PurePath(name).suffix.lower() in BINARY_SUFFIXES:
        return Source(name, data=data)
    # The library's scoring of prose misreads short tables, so its sample is one character.
    match = from_bytes(data, 1, 1, threshold=math.inf, cp_isolation=_ENCODINGS).best()
    if match is None:
        raise InputError(_NOT_TEXT, filename=name)
    return Source(name, text=str(match))


def normalize_text(text: str) -> str:
    """Return `text` in NFC, with Unix line endings and no full-width or invisible characters."""
    if "\0" in text:
        raise InputError(_NOT_TEXT)
    if "\r" in text:
        text = re.sub(r"\r+\n?", "\n", text) if "\r\r\n" in text else text.replace("\r\n", "\n")
        text = text.replace("\r", "\n")
    if "\x1b" in text:
        text = _COLOUR_CODE.sub("", text)
    if text.isascii():
        return text.removesuffix("\x1a")
    text = _FULL_WIDTH.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", text))

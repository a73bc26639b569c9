"""The values of a table's cells: numbers and expressions, each distinct cell parsed once."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import count
from random import Random

import msgspec
import numpy as np

from engine.arrays import Array, Floats, Indices
from engine.errors import InputError, quote_text
from engine.formats.parameters import ParameterTable
from engine.formats.spreadsheet import unguard_text
from engine.numbers import is_number, parse_number
from engine.symbolic.evaluation import evaluate_expression
from engine.symbolic.expression import Expression, collect_names
from engine.symbolic.parser import REST
from engine.symbolic.rational import Exact

# Published tables and R's sparse matrices print these for 0.
ZERO_PLACEHOLDERS = frozenset(("", "-", "–", "—", "−", ".", "·"))
_MISSING_VALUES = frozenset(("na", "n/a", "nan", "inf", "-inf", "none", "null"))
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_DATE = re.compile(
    rf"\d{{4}}-\d\d-\d\d.*|\d\d?([/.])\d\d?\1\d{{2,4}}|\d\d?-{_MONTH}.*|{_MONTH}-\d+", re.IGNORECASE
)
_GROUPED_NUMBER = re.compile(r"([1-9]\d{0,2}([,.' \xa0\u202f’])\d{3}(?:\2\d{3})*)((?!\2)[.,]\d+)?")
_DECIMAL_DIGITS = re.compile(r"[-+−]?\d*[.,](\d+)(?:[eE]([-+]?\d+))?\s*(%?)")
_MAX_QUICK_LENGTH = 99
_SAMPLE_SIZE = 5_000

type ErrorFactory = Callable[[str, int], InputError]


def create_cell_index() -> defaultdict[str, int]:
    """Return a mapping that gives each new text the next code. The empty cell has code 0."""
    return defaultdict(count(1).__next__, {"": 0})


def encode_cells(cells: list[str]) -> tuple[list[str], Indices]:
    """Return the texts for `CellValues`, and each cell's code.

    Equal cells share a code, unless a sample has so few repeats that hashing would gain nothing.
    """
    is_large = len(cells) > 10 * _SAMPLE_SIZE
    if is_large and len(set(Random(0).sample(cells, _SAMPLE_SIZE))) > 0.99 * _SAMPLE_SIZE:
        return ["", *cells], np.arange(1, len(cells) + 1)
    index = create_cell_index()
    codes = np.fromiter(map(index.__getitem__, cells), np.intp, len(cells))
    return list(index), codes


def clean_cell(cell: str) -> str:
    """Return `cell` without spreadsheet syntax and unambiguous thousands separators."""
    cell = unguard_text(cell).removeprefix("=")
    if not is_number(cell) and (match := _GROUPED_NUMBER.fullmatch(cell)):
        return match[1].replace(match[2], "") + (match[3] or "")
    return "0" if cell in ZERO_PLACEHOLDERS else cell


class CellValues:
    """The distinct cells of a table, by code.

    Parameters
    ----------
    texts : list of str
        The cells, starting with the empty one.
    parameters : ParameterTable
        The names that expressions may use.
    create_error : callable
        Takes a message and a code, and returns an error at the first cell with that code.

    Attributes
    ----------
    floats : ndarray
        Each cell's number: 0 for `rest`, and NaN for an expression.
    """

    def __init__(
        self, texts: list[str], parameters: ParameterTable, create_error: ErrorFactory
    ) -> None:
        self.texts = ["0", *texts[1:]]
        self.floats = _convert_quickly(self.texts)
        self.expressions: dict[int, Expression] = {}
        self.rest_codes: list[int] = []
        self._exact_numbers: dict[int, Exact] = {}
        magnitudes = abs(self.floats)
        for code in np.flatnonzero(~((magnitudes > 1e-299) & (magnitudes < 1e299))).tolist():
            try:
                self.floats[code] = self._parse_cell(code, parameters)
            except InputError as error:
                raise create_error(error.message, code) from None

    def _parse_cell(self, code: int, parameters: ParameterTable) -> float:
        text = self.texts[code] = clean_cell(self.texts[code])
        if text.casefold() == REST:
            self.rest_codes.append(code)
            text = self.texts[code] = "0"
        if is_number(text):
            self._exact_numbers[code] = number = parse_number(text)
            return float(number)
        if _DATE.fullmatch(text):
            raise InputError(
                f"{quote_text(text)} is a date: a spreadsheet reads 1/4 as one. Type =1/4 there."
            )
        if text.casefold() in _MISSING_VALUES or text.startswith("#"):
            raise InputError(f"{quote_text(text)} is not a number. Write 0 for no transition.")
        self.expressions[code] = parameters.parse(text)
        return math.nan

    def list_names(self) -> list[str]:
        """Return the names in the expressions, in order of appearance."""
        return [name for tree in self.expressions.values() for name in sorted(collect_names(tree))]

    def evaluate_codes(
        self, codes: Indices, scope: Mapping[str, Exact], create_error: ErrorFactory
    ) -> Array:
        """Return the exact value of each of `codes`, as an array of objects."""
        values = np.empty(len(self.texts), object)
        for code in np.flatnonzero(np.bincount(codes.ravel())).tolist():
            try:
                values[code] = self._evaluate_cell(code, scope)
            except InputError as error:
                raise create_error(error.message, code) from None
        return values[codes]

    def _evaluate_cell(self, code: int, scope: Mapping[str, Exact]) -> Exact:
        if code in self.expressions:
            return evaluate_expression(self.expressions[code], scope)
        if code not in self._exact_numbers:
            self._exact_numbers[code] = parse_number(self.texts[code])
        return self._exact_numbers[code]

    def compute_rounding_errors(self) -> Floats:
        """Return half a unit of each cell's last printed digit, or 0 if it is not a decimal.

        Spreadsheets drop trailing zeros, so a cell with one decimal counts as the longest does.
        """
        digit_counts = np.full(len(self.texts), math.inf)
        for code, match in enumerate(map(_DECIMAL_DIGITS.fullmatch, self.texts)):
            if match:
                digit_counts[code] = len(match[1]) - int(match[2] or 0) + (2 if match[3] else 0)
        digit_counts[digit_counts == 1] = digit_counts[digit_counts < math.inf].max(initial=1)
        return 0.5 * 10.0**-digit_counts

    def find_ambiguous_code(self) -> int | None:
        """Return a cell such as `1,200`, if no other shows whether it is 1.2 or 1200."""
        has_large_integer = any(len(text) > 1 and text.isdecimal() for text in self.texts)
        has_decimal_comma = any("," in text for text in self.texts)
        return self.find_grouped_code(",." if has_large_integer or has_decimal_comma else ",")

    def find_grouped_code(self, marks: str) -> int | None:
        """Return a cell with one of `marks`, if that may separate thousands wherever it stands."""
        for mark in marks:
            codes = [code for code, text in enumerate(self.texts) if mark in text]
            if codes and all(_GROUPED_NUMBER.fullmatch(self.texts[code]) for code in codes):
                return codes[0]
        return None


def _convert_quickly(texts: list[str]) -> Floats:
    """Return the plain decimals among `texts` as floats, and NaN for all other cells."""
    if max(map(len, texts)) < _MAX_QUICK_LENGTH:
        # msgspec parses 17-digit decimals several times as fast as `float`.
        with suppress(msgspec.ValidationError, UnicodeError):
            return np.array(msgspec.convert(texts, list[float], strict=False))
    return np.fromiter(map(_convert_cell, texts), float, len(texts))


def _convert_cell(text: str) -> float:
    if len(text) < _MAX_QUICK_LENGTH and text.isascii() and "_" not in text:
        try:
            return float(text.replace(",", "."))
        except ValueError:
            pass
    return math.nan

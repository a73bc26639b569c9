"""Parsing and formatting of numbers."""

import math
import re
import unicodedata
from decimal import Decimal
from fractions import Fraction
from numbers import Integral

from msgspec import Struct

from engine.errors import InputError, SuggestedFix, quote_text
from engine.limits import MAX_EXACT_DIGITS, MAX_NUMBER_DIGITS, MAX_NUMBER_EXPONENT

# A Decimal is a finite result that is too large for a float.
type Number = int | float | Fraction | Decimal
# A number as the user typed it, such as "2/3". Inputs keep this form, so saved files are readable.
type NumberInput = str | int | float

USE_DECIMALS = SuggestedFix("compute in decimals", "exact", False)

_DECIMAL = r"(?:[0-9]+(?:\.[0-9]*|,[0-9]+)?|[.,][0-9]+)(?:[eE][-+−]?[0-9]+)?"
NUMBER_PATTERN = rf"[-+−]?{_DECIMAL}(?:\s*[/⁄]\s*{_DECIMAL})?(?:\s*%)?"
_NUMBER = re.compile(rf"([-+−]?{_DECIMAL})(?:\s*[/⁄]\s*({_DECIMAL}))?(\s*%)?")
_VULGAR_FRACTIONS = {glyph: unicodedata.normalize("NFKC", glyph) for glyph in "¼½¾⅐⅑⅒⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"}
_MAX_EXACT_BITS = math.ceil(MAX_EXACT_DIGITS * math.log2(10))


def is_number(text: str) -> bool:
    return text in _VULGAR_FRACTIONS or _NUMBER.fullmatch(text) is not None


def parse_number(number: NumberInput | Fraction) -> Fraction:
    """Parse `0.25`, `.25`, `0,25`, `1/4`, `¼`, `25%` or `2.5e-1` exactly."""
    text = str(number).strip()
    match = _NUMBER.fullmatch(_VULGAR_FRACTIONS.get(text, text))
    if not match:
        raise InputError(f"{quote_text(text)} is not a number. Write it like 0.25, 1/4 or 25%.")
    numerator, denominator, percent = match.groups()
    divisor = (_parse_decimal(denominator) if denominator else 1) * (100 if percent else 1)
    if not divisor:
        raise InputError(f"{quote_text(text)} divides by zero.")
    value = _parse_decimal(numerator) / divisor
    if denominator and value and not 10.0**-307 < abs(value) < 10.0**307:
        raise _make_exponent_error(text)
    return value


def _parse_decimal(text: str) -> Fraction:
    digits, _, exponent = text.lower().replace(",", ".").replace("−", "-").partition("e")
    if len(digits.lstrip("+-").replace(".", "")) > MAX_NUMBER_DIGITS:
        raise InputError(f"{quote_text(text)} exceeds the limit of {MAX_NUMBER_DIGITS} digits.")
    if len(exponent) <= 6:
        value = Decimal(f"{digits}e{exponent or 0}")
        if abs(value.adjusted() if value else int(exponent or 0)) <= MAX_NUMBER_EXPONENT:
            return Fraction(value)
    raise _make_exponent_error(text)


def _make_exponent_error(text: str) -> InputError:
    return InputError(f"{quote_text(text)} exceeds the exponent limit of ±{MAX_NUMBER_EXPONENT}.")


def check_exact_size(bit_count: int) -> None:
    """Raise InputError if an integer of `bit_count` bits exceeds MAX_EXACT_DIGITS digits."""
    if bit_count > _MAX_EXACT_BITS:
        raise InputError(
            f"The exact result exceeds the limit of {MAX_EXACT_DIGITS:,} digits.",
            fixes=[USE_DECIMALS],
        )


class NumberFormat(Struct, frozen=True):
    """How numbers are printed. A fraction longer than `max_length` prints as a decimal."""

    fractions: bool = True
    digits: int = 6
    max_length: int | None = None

    def __call__(self, value: Number) -> str:
        if isinstance(value, Integral):
            return str(value)
        if isinstance(value, Fraction):
            bit_count = max(value.numerator.bit_length(), value.denominator.bit_length())
            if self.fractions and (self.max_length is None or bit_count <= 4 * self.max_length):
                check_exact_size(bit_count)
                if self.max_length is None or len(str(value)) <= self.max_length:
                    return str(value)
            value = approximate_number(value)
        if isinstance(value, Decimal) and value and abs(value.adjusted()) > 300:
            return f"{value:.{self.digits - 1}e}"
        if math.isinf(value):
            return "∞" if value > 0 else "−∞"
        prints_as_integer = 10**self.digits - 1 <= abs(float(value)) < 1e9
        return f"{value:.0f}" if prints_as_integer else f"{float(value) + 0.0:.{self.digits}g}"


def format_number_input(value: Fraction | float) -> str:
    """Return a short text that parses back to `value`: 0.25 if the decimal ends, else 1/3."""
    decimal = repr(float(value)).removesuffix(".0")
    return str(value) if isinstance(value, Fraction) and Fraction(decimal) != value else decimal


def rationalize_float(value: float) -> Fraction:
    """Return the fraction that a float stands for: 1/3 for 0.333…, and 1/10 for 0.1."""
    simple = Fraction(value).limit_denominator(10**6)
    return simple if float(simple) == value else Fraction(repr(float(value)))


def approximate_number(value: Number) -> float | Decimal:
    """Return a float, or a Decimal if `value` is outside the range of floats."""
    if isinstance(value, Fraction) and value and not 1e-300 < abs(value) < 1e300:
        return Decimal(value.numerator) / value.denominator
    return value if isinstance(value, Decimal) else float(value)


def choose_round_step(minimum: float) -> Fraction:
    """Return the smallest of …, 0.1, 0.2, 0.5, 1, 2, 5, 10, … that is at least `minimum`."""
    unit = Fraction(10) ** math.floor(math.log10(minimum))
    return next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= minimum * (1 - 1e-9))

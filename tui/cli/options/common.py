"""Argument types, and the mapping of parsed options to input fields."""

from argparse import ArgumentTypeError
from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from engine.errors import InputError, quote_text
from engine.numbers import parse_number
from engine.source import Record

# The options that were given, by destination. Names of files have been replaced by Sources.
type Options = dict[str, Any]


def check_number(text: str) -> str:
    try:
        parse_number(text)
    except InputError as error:
        raise ArgumentTypeError(error.message.rstrip(".")) from None
    return text


def parse_count(text: str) -> int:
    value = parse_number(check_number(text.replace("_", "")))
    if value < 0 or value.denominator != 1 or "," in text:
        raise ArgumentTypeError(f"{quote_text(text)} is not a whole number from 0 up")
    return int(value)


def parse_assignment(text: str) -> tuple[str, str]:
    name, separator, value = text.rpartition("=")
    if not separator or not name.strip() or not value.strip():
        raise ArgumentTypeError(f"{quote_text(text)} is not NAME=VALUE, such as p=1/3")
    return name.strip(), value.strip()


def collect_assignments(options: Options, *destinations: str) -> Options:
    """Return `options` with the NAME=VALUE pairs at each of `destinations` as a mapping."""
    return options | {name: frozendict(options[name]) for name in destinations if name in options}


def apply_options[RecordT: Record](record: RecordT, options: Mapping[str, Any]) -> RecordT:
    """Return `record` with each field that `options` has."""
    changes = {name: options[name] for name in record.__struct_fields__ if name in options}
    return replace(
        record, **{name: tuple(x) if isinstance(x, list) else x for name, x in changes.items()}
    )

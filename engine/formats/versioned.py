"""Saved TOML files. Each states the version of its format."""

import tomllib
from collections.abc import Mapping
from typing import Any

import msgspec
lazy import tomlkit

from engine.errors import InputError


def read_toml(text: str, latest_version: int = 1) -> dict[str, Any]:
    """Parse `text`, and check that its version is from 1 to `latest_version`."""
    try:
        content = tomllib.loads(text.removeprefix("\ufeff"))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"This is not TOML: {error}.") from None
    check_version(content, latest_version)
    return content


def check_version(content: Mapping[str, object], latest_version: int) -> None:
    version = content.get("version")
    if type(version) is not int or not 1 <= version <= latest_version:
        actual = "no version" if version is None else f"version {version!r}"
        raise InputError(
            f"This file has {actual}, and this release reads up to 'version = {latest_version}'."
        )


def write_toml(content: Mapping[str, object], version: int = 1) -> str:
    return tomlkit.dumps(convert_to_toml({"version": version, **content}))


def convert_to_toml(value: object) -> Any:
    """Convert records to TOML's types. A text with line breaks stays readable."""

    def convert_item(item: object) -> object:
        match item:
            case dict():
                return {key: convert_item(x) for key, x in item.items() if x is not None}
            case list() | tuple():
                return [convert_item(x) for x in item]
            case str() if "\n" in item and "\r" not in item and not item.startswith("\n"):
                return tomlkit.string(item, multiline=True)
        return item

    return convert_item(msgspec.json.decode(msgspec.json.encode(value)))


def convert[T](content: object, record_type: type[T]) -> T:
    """Convert parsed `content` to `record_type`, or raise InputError with the field's name."""
    try:
        return msgspec.convert(content, record_type)
    except msgspec.ValidationError as error:
        raise InputError(f"{error}.".replace("`$.", "`")) from None

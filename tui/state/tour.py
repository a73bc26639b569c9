"""Tours: stops that each hold a tab's inputs, its view state and a caption."""

import re
from collections.abc import Callable, Iterator, Mapping, MutableMapping, Sequence
from contextlib import contextmanager
from copy import replace
from string.templatelib import Interpolation, Template
from typing import Any, NamedTuple

from msgspec.structs import asdict
lazy import tomlkit

from assets import ASSET_DIRECTORY
from engine.analysis.registry import TabName, get_analysis, get_inputs_type
from engine.errors import InputError, attach_filename
from engine.limits import STANDARD_LIMITS, Limits
from engine.numbers import NumberFormat
from engine.source import Record, Source
from tui.state.view_state import ViewState
from tui.state.workspace import get_view_state_type
lazy from engine.analysis.quantity import QuantityKey, parse_quantity_key
lazy from engine.document.inline import Value
lazy from engine.document.text import format_inline
lazy from engine.formats.versioned import convert, convert_to_toml, read_toml, write_toml

FORMAT_VERSION = 2
MAX_CAPTION_LENGTH = 200
CAPTION_FORMAT = NumberFormat(max_length=11)
# Other braces, such as those of the set {a, b}, are plain text.
_PLACEHOLDER = re.compile(r"\{=([^{}]*)\}")
# Input fields that ask a question about a model, as opposed to defining it.
_QUESTION_FIELDS = {
    *("start", "targets", "steps", "time", "initial", "passage", "rewards", "discount", "seed"),
    *("score", "max_loss", "simulate", "symbolic", "solver", "tau", "policy", "runs"),
    *("comparison", "cases"),
}


class Stop(NamedTuple):
    """One screen of a tour. Session and recovery files are lists of stops too."""

    tab: TabName
    caption: str
    inputs: Record
    view_state: ViewState

    def list_caption_keys(self) -> list[QuantityKey]:
        return [parse_quantity_key(text) for text in _PLACEHOLDER.findall(self.caption)]

    def fill_caption(self, get_value: Callable[[QuantityKey], Value]) -> Template:
        """Return the caption with each `{=KEY}` replaced by the quantity's value."""
        parts = _PLACEHOLDER.split(self.caption)
        values = (
            get_value(parse_quantity_key(part)) if index % 2 else part
            for index, part in enumerate(parts)
        )
        return Template(*map(Interpolation, values))

    def to_table(self) -> dict[str, object]:
        return {
            "tab": self.tab,
            "caption": self.caption,
            "inputs": self.inputs,
            "view": self.view_state,
        }


class _StoredStop(Record, frozen=True):
    tab: TabName
    caption: str = ""
    inputs: dict[str, Any] | None = None
    view: dict[str, Any] | None = None


@contextmanager
def _attach_stop_number(number: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"Stop {number}: {error}") from None


def check_caption(caption: str) -> None:
    if (length := len(_PLACEHOLDER.sub("12/11", caption))) > MAX_CAPTION_LENGTH:
        raise InputError(f"A caption has at most {MAX_CAPTION_LENGTH} characters; got {length}.")


def decode_stops(content: Mapping[str, Any]) -> list[Stop]:
    """Return the stops of a parsed file, migrated to the latest format."""
    stops = []
    for number, table in enumerate(content["stop"], 1):
        with _attach_stop_number(number):
            stored = convert(table, _StoredStop)
            state_type, fields = get_view_state_type(stored.tab), dict(stored.view or {})
            if content["version"] == 1:
                state_type.migrate_format_1(fields)
            view_state = convert(fields, state_type)
            view_state.validate()
            check_caption(stored.caption)
            inputs = convert(stored.inputs or {}, get_inputs_type(stored.tab))
            stops.append(Stop(stored.tab, stored.caption, inputs, view_state))
    return stops


def load_tour(source: Source | None = None) -> list[Stop]:
    """Read a tour file, or without one the shipped tour."""
    source = source or Source("tour.toml", (ASSET_DIRECTORY / "tour.toml").read_text("utf-8"))
    with attach_filename(source.name):
        content = read_toml(source.text or "", FORMAT_VERSION)
        tables = content.get("stop")
        if set(content) != {"version", "stop"} or not isinstance(tables, list) or not tables:
            raise InputError("A tour has a version and one [[stop]] or more, and nothing else.")
        return decode_stops(content)


def append_stop(source: Source | None, stop: Stop) -> str:
    """Return the text of a tour with `stop` added. Its comments and its layout are kept."""
    if source is None:
        return write_toml({"stop": [stop.to_table()]}, FORMAT_VERSION)
    load_tour(source)
    document: MutableMapping[str, Any] = tomlkit.parse(source.text or "")
    if document["version"] == 1:
        document["version"] = FORMAT_VERSION
        for table in document["stop"]:
            fields = table.get("view", tomlkit.inline_table())
            get_view_state_type(table["tab"]).migrate_format_1(fields)
            table.setdefault("view", fields)
    document["stop"].append(convert_to_toml(stop.to_table()))
    return tomlkit.dumps(document)


def evaluate_captions(stops: Sequence[Stop], limits: Limits = STANDARD_LIMITS) -> list[str]:
    """Analyse every stop, so that an error shows before the talk and not during it."""
    captions = []
    for number, stop in enumerate(stops, 1):
        with _attach_stop_number(number):
            analysis = get_analysis(stop.tab, stop.inputs, limits)
            caption = stop.fill_caption(analysis.evaluate_quantity)
            captions.append(format_inline(caption, CAPTION_FORMAT))
    return captions


def list_distinct_models(stops: Sequence[Stop]) -> list[tuple[TabName, Record]]:
    """Return each model of the stops once, with all the questions that they ask about it."""
    models: dict[tuple[TabName, Record], Record] = {}
    for stop in stops:
        defaults = asdict(type(stop.inputs)())
        questions = {
            name: value
            for name, value in asdict(stop.inputs).items()
            if name in _QUESTION_FIELDS and value != defaults[name]
        }
        model = replace(stop.inputs, **{name: defaults[name] for name in questions})
        models[stop.tab, model] = replace(models.get((stop.tab, model), model), **questions)
    return [(tab, inputs) for (tab, _), inputs in models.items()]

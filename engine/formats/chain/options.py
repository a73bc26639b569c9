"""How to read a chain: the options, and what the start of a text declares."""

import re
from typing import Literal, TypedDict

from msgspec.structs import replace

from engine.numbers import NumberInput
from engine.source import Record

type Form = Literal["matrix", "arcs"]

_DECLARATION = re.compile(
    r'(?:\s*+#.*+)*+\s*+("?(ctmc|dtmc|fit)\b"?)[ \t,;]*+(?:#.*)?(?:\n|$)', re.IGNORECASE
)
_EXPLICIT_MODEL_START = re.compile(r"(?:\s*+#.*)*+\s*+(?:\d+[ \t]\d+|\w+\s*\n)")


class ReadOptions(Record, frozen=True):
    """How to read a chain where its text does not say.

    Attributes
    ----------
    normalise : bool
        Divide each row by its sum.
    transpose : bool
        The columns are the source states.
    form : {"matrix", "arcs"}, optional
        Which of the two a table of three columns is.
    first_state : int
        The number of the first state, where states have no names.
    rates : bool
        The entries are the rates of a continuous-time chain.
    damping : str or float, optional
        Read the transitions as links, and build PageRank's chain with this damping factor.
    fit : bool
        The input is observed sequences, to which a chain is fitted.
    characters : bool
        Fit to sequences in which each character is a state.
    state_column, id_column, time_column : str, optional
        Fit to an event log with these columns.
    """

    normalise: bool = False
    transpose: bool = False
    form: Form | None = None
    first_state: int = 0
    rates: bool = False
    damping: NumberInput | None = None
    fit: bool = False
    characters: bool = False
    state_column: str | None = None
    id_column: str | None = None
    time_column: str | None = None

    @property
    def requests_fit(self) -> bool:
        columns = self.state_column, self.id_column, self.time_column
        return self.fit or self.characters or any(columns)


class ReadKeywords(TypedDict, total=False):
    """The fields of `ReadOptions`, as keyword arguments."""

    normalise: bool
    transpose: bool
    form: Form | None
    first_state: int
    rates: bool
    damping: NumberInput | None
    fit: bool
    characters: bool
    state_column: str | None
    id_column: str | None
    time_column: str | None


def split_declaration(text: str, options: ReadOptions) -> tuple[str, ReadOptions]:
    """Return `text` without a first line `ctmc`, `dtmc` or `fit`, and `options` with its effect."""
    if not (match := _DECLARATION.match(text)):
        return text, options
    keyword = match[2].lower()
    rates, fit = options.rates or keyword == "ctmc", options.fit or keyword == "fit"
    return text[: match.start(1)] + text[match.end(1) :].lstrip(" \t,;"), replace(
        options, rates=rates, fit=fit
    )


def is_matrix_market(text: str) -> bool:
    """Return whether `text` starts with the banner of Matrix Market."""
    return text[:100].lstrip().lower().startswith("%%matrixmarket")


def is_explicit_model(suffix: str, text: str) -> bool:
    """Return whether `text` is a .tra file, and not what the editor has made of one."""
    return suffix == ".tra" and _EXPLICIT_MODEL_START.match(text) is not None and "->" not in text

"""Finding a table's columns by the names in its header."""

import re
import unicodedata
from collections.abc import Collection, Sequence

_AFFIXES = (
    "{}",
    "{}state",
    "state{}",
    "{}node",
    "{}nodeid",
    "{}page",
    "{}id",
    "{}status",
    "etat{}",
)


def _list_synonyms(stems: str, names: str) -> list[str]:
    return [affix.format(stem) for stem in stems.split() for affix in _AFFIXES] + names.split()


SOURCE_NAMES = _list_synonyms(
    "from source src origin current start previous prev old initial de origine depart actuel "
    "von desde origen",
    "state statet st xt etat today before row i s x",
)
TARGET_NAMES = _list_synonyms(
    "to target dst dest destination next end new final vers arrivee suivant nach hasta destino",
    "successor statet1 st1 xt1 tomorrow after col column j sprime stateprime y a state",
)
_ID_NAME = re.compile(
    r"(?:id|identifier|identifiant|sequence|seq|session|case|user|visitor|visiteur|customer|client"
    r"|patient|subject|person|individual|student|player|account|loan|firm|company|machine|device"
    r"|unit|animal|trace|run|trial|episode|trajectory|game|station|city|name"
    r"|participant|respondent|member|employee|household|caseconceptname)"
    r"(?:id|no|nr|num|number|name)?"
)
_TIME_NAME = re.compile(
    r"\w*(?:time|timestamp|date|createdat)|t|ts|step|day|week|month|quarter|year|period|hour|minute"
    r"|turn|wave|when|temps|heure|jour|mois|annee|datum|zeit|fecha|tiempo"
)


def normalize_header(name: str) -> str:
    """Return `name` in lower case, without accents, spaces or punctuation."""
    name = name.replace("'", "prime").replace("′", "prime")
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name.casefold())))


def is_id_name(name: str) -> bool:
    """Return whether `name` is a usual header for the identifier of a sequence."""
    has_suffix = re.search(r"(?:[_ .]id|[a-z]I[dD]|[_ .]I[dD])$|^id[_ ]", name)
    return bool(has_suffix or _ID_NAME.fullmatch(normalize_header(name)))


def is_time_name(name: str) -> bool:
    """Return whether `name` is a usual header for the time of an event."""
    return _TIME_NAME.fullmatch(normalize_header(name)) is not None


def find_columns(header: Sequence[str], synonyms: Sequence[Collection[str]]) -> list[int | None]:
    """Return, for each collection of normalized names, the index of its column or None.

    Where several columns match, the earliest synonym is preferred. No column is used twice.
    """
    indices: dict[str, int] = {}
    for index, name in enumerate(header):
        indices.setdefault(normalize_header(name), index)
    return [
        next((indices.pop(name) for name in names if name in indices), None) for names in synonyms
    ]

"""Writing a chain as text that reads back exactly."""

import re
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction

from engine.arrays import Array
from engine.chain import MarkovChain
from engine.formats.spreadsheet import guard_text, write_csv
from engine.linalg import Scalar
from engine.numbers import format_number_input
from engine.symbolic.expression import Formula
lazy from engine.document.spans import measure_text

# The text of each weight, by the indices of its source and its target.
type EntryTexts = Mapping[tuple[int, int], str]

_PLAIN_NAME = re.compile(r"(?!(?:for|if)$)\w+|-\d+|\(-?\w+(?:,-?\w+)*\)")
_MAX_SHORT_DENOMINATOR = 20


def format_weight(weight: Scalar) -> str:
    """Return a text without spaces that parses back to `weight`."""
    if isinstance(weight, Formula):
        return weight.format_text().replace("−", "-")
    if isinstance(weight, Fraction) and weight.denominator < _MAX_SHORT_DENOMINATOR:
        return str(weight)
    return format_number_input(weight if isinstance(weight, Fraction) else float(weight))


def format_entries(chain: MarkovChain) -> dict[tuple[int, int], str]:
    """Return the text of each transition's weight."""
    sources, targets, weights = (part.tolist() for part in chain.transitions.entries)
    texts = {weight: format_weight(weight) for weight in set(weights)}
    return dict(
        zip(zip(sources, targets, strict=True), map(texts.__getitem__, weights), strict=True)
    )


def _quote_name(name: str) -> str:
    name = guard_text(name) if name.startswith("'") else name
    return name if _PLAIN_NAME.fullmatch(name) else '"' + name.replace('"', '""') + '"'


def write_transitions(chain: MarkovChain) -> str:
    """Return `chain` with one transition on each line."""
    declaration = "ctmc\n" if chain.is_continuous else ""
    return declaration + write_list(chain.states, format_entries(chain))


def write_list(states: Sequence[str], entries: EntryTexts) -> str:
    """Return a line for each entry. A state without one gets a weight of 0, to keep its index."""
    names = list(map(_quote_name, states))
    empty_rows = set(range(len(states))).difference(source for source, _ in entries)
    items = [*entries.items(), *(((state, state), "0") for state in empty_rows)]
    return "".join(f"{names[i]} -> {names[j]} {text}\n" for (i, j), text in sorted(items))


def write_aligned_matrix(states: Sequence[str], entries: EntryTexts) -> str:
    """Return a labelled matrix whose columns are aligned with spaces."""
    names, indices = list(map(_quote_name, states)), range(len(states))
    rows = [["", *names]]
    rows += [[names[i], *(entries.get((i, j), "0") for j in indices)] for i in indices]
    widths = [max(map(measure_text, column)) for column in zip(*rows, strict=True)]
    return "".join(_pad_cells(row, widths) for row in rows)


def _pad_cells(cells: Iterable[str], widths: Iterable[int]) -> str:
    pairs = zip(cells, widths, strict=True)
    padded = (cell + " " * (width - measure_text(cell)) for cell, width in pairs)
    return "  ".join(padded).rstrip() + "\n"


def write_matrix_csv(states: Sequence[str], values: Array) -> str:
    """Return a labelled matrix as CSV, whose numbers a spreadsheet reads as numbers."""
    rows = ([name, *row.tolist()] for name, row in zip(states, values, strict=True))
    return write_csv([["", *states]]) + write_csv(rows)

"""Builders of the lists, sums and tables that recur in derivations and reports."""

from collections.abc import Iterable, Sequence
from itertools import islice
from string.templatelib import Interpolation, Template

from engine.document.blocks import Blocks, Paragraph, Table
from engine.document.inline import Answer, Inline


def join_values(
    items: Iterable[Inline], separator: str = ", ", *, max_count: int = 12, empty: str = "none"
) -> Template:
    """Join the first `max_count` items, and end with an ellipsis if there are more."""
    parts: list[str | Interpolation[Inline]] = []
    for index, item in enumerate(islice(items, max_count + 1)):
        parts += [separator, Interpolation(item) if index < max_count else "…"]
    return Template(*(parts[1:] or [empty]))


def sum_terms(terms: Iterable[Inline], *, max_count: int = 8) -> Template:
    """Write `a + b + …` in math notation."""
    return join_values(terms, " + ", max_count=max_count, empty="0")


def sum_products(pairs: Iterable[Iterable[Inline]], *, max_count: int = 8) -> Template:
    """Write `a · b + c · d + …` in math notation."""
    return sum_terms((join_values(factors, " · ") for factors in pairs), max_count=max_count)


def linear_combination(pairs: Iterable[tuple[Inline, Inline]], *, max_count: int = 8) -> Template:
    """Write `x − 1/2 y + …` from (coefficient, symbol) pairs, without coefficients 0 and ±1."""

    def multiply(coefficient: Inline, symbol: Inline) -> Inline:
        if coefficient == 1:
            return symbol
        return t"−{symbol}" if coefficient == -1 else t"{coefficient} {symbol}"

    return sum_terms((multiply(*pair) for pair in pairs if pair[0] != 0), max_count=max_count)


def pluralize(count: Inline, noun: str, plural: str | None = None) -> Template:
    """Write `1 state`, `1,200 states` or, for an `Answer`, `3/2 = 1.5 steps`."""
    value = count.value if isinstance(count, Answer) else count
    word = noun if value == 1 else plural or f"{noun}s"
    return t"{count:,} {word}" if isinstance(count, int) else t"{count} {word}"


def truncate_table(
    header: Sequence[Inline],
    rows: Iterable[Sequence[Inline]],
    row_count: int,
    caption: Inline | None = None,
    max_rows: int = 40,
) -> Blocks:
    """Yield a table of the first `max_rows` of `row_count` rows, and a note if rows are cut."""
    yield Table(header, list(islice(rows, max_rows)), caption)
    if row_count > max_rows:
        yield Paragraph(t"These are the first {max_rows:,} of {row_count:,} rows.", "note")


def tabulate_matrix(
    row_names: Iterable[Inline],
    column_names: Iterable[Inline],
    values: Iterable[Iterable[Inline]],
    caption: Inline | None = None,
    *,
    corner: Inline = "",
) -> Table:
    """Build the table of a matrix whose rows and columns have names."""
    rows = [[name, *row] for name, row in zip(row_names, values, strict=True)]
    return Table([corner, *column_names], rows, caption)

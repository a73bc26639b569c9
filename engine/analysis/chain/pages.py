"""Tables, graphs and formulas for the screen: bounded in size, and without the analysis."""

from collections.abc import Sequence
from contextlib import suppress
from copy import replace
from functools import lru_cache
from string.templatelib import Template
from typing import NamedTuple

import numpy as np

from engine.analysis.chain.base import BaseChainAnalysis
from engine.analysis.chain.derivations.closed_form import (
    describe_characteristic_polynomial,
    describe_eigenvalues,
    equate_closed_form,
)
from engine.analysis.chain.formulas import compute_formula, is_formula_valid
from engine.analysis.chain.tables import TableName, create_table, list_summary
from engine.analysis.quantity import QuantityKey
from engine.analysis.substitution import count_terms
from engine.arrays import Indices
from engine.document.blocks import Answer, Block, Equation, Heading, Inline, Paragraph, Value
from engine.document.figures import Graph
from engine.document.phrases import join_values
from engine.document.text import format_inline
from engine.errors import InputError
from engine.numbers import NumberFormat, format_number_input
from engine.symbolic.expression import Expression, Formula, Sum, Symbol, build_sum
lazy from engine.symbolic.closed_form import ClosedForm

_MAX_PLAIN_EDGES = 100
# A formula with more terms is only counted, except in its derivation.
_MAX_SUMMARIZED_TERMS = 16
# A cell shows no more than this of a formula.
_MAX_CELL_TERMS, _MAX_CELL_LENGTH = 6, 40
_MAX_FORM_LENGTH = 34
_CELL_FORMAT = NumberFormat(digits=4)
_SYMBOLS = {
    "generator": "Q",
    "time": "t",
    "end": "B",
    "stationary": "π",
    "stationary_in": "π",
    "hit": "h",
    "hit_time": "m",
    "passage": "m",
}


class TableOutline(NamedTuple):
    """The shape of a table. `initial_cell` is a row and a column with an instructive value."""

    title: Template
    row_states: Indices
    column_count: int
    row_split: int
    column_split: int
    initial_cell: tuple[int, int]


class Label(NamedTuple):
    """The heading of a row or a column, with the state that it stands for and its class."""

    text: Inline
    state: int | None
    class_index: int | None


class TablePage(NamedTuple):
    """A rectangle of a table, by row and column."""

    rows: dict[int, Label]
    columns: dict[int, Label]
    values: dict[tuple[int, int], Value]

    def get_cell(self, row: int, column: int) -> Inline:
        """Return a value or, at index −1, a heading. A cell outside the page is empty."""
        if row >= 0 and column >= 0:
            return self.values.get((row, column), "")
        label = self.columns.get(column) if row < 0 else self.rows.get(row)
        return label.text if label else ""


class SummaryValue(NamedTuple):
    """A single value that goes with a table."""

    label: str
    key: QuantityKey
    value: Value


def build_outline(analysis: BaseChainAnalysis, name: TableName, step: str) -> TableOutline:
    table = create_table(analysis, name, step)
    structure, (row, column) = analysis.chain.structure, table.initial_cell
    if name == "absorption" and len(structure.recurrent_classes) > 1:
        target = analysis.chain.get_index(analysis.default_targets[0])
        column = table.column_split + max(0, int(structure.recurrent_class_index[target]))
    splits = table.row_split, table.column_split
    return TableOutline(table.title, table.row_states, table.column_count, *splits, (row, column))


def get_cell_key(
    analysis: BaseChainAnalysis, name: TableName, step: str, row: int, column: int
) -> QuantityKey:
    return create_table(analysis, name, step).get_key(row, column)


def build_page(
    analysis: BaseChainAnalysis,
    name: TableName,
    step: str,
    rows: range,
    columns: range,
    prefers_formulas: bool,
    cuts_formulas: bool,
) -> TablePage:
    """Evaluate a rectangle of a table. A value whose formula does not hold stays a number."""
    chain, table = analysis.chain, create_table(analysis, name, step)
    rows = range(len(table.row_states))[rows.start : rows.stop]
    columns = range(table.column_count)[columns.start : columns.stop]

    def label_row(row: int) -> Label:
        state = int(table.row_states[row])
        return Label(chain.states[state], state, int(chain.structure.class_index[state]))

    def label_column(column: int) -> Label:
        member = table.locate_column(column)[1]
        class_index = None if member is None else int(chain.structure.class_index[member])
        return Label(table.get_header(column), table.get_column_state(column), class_index)

    values = {
        (row, column): value
        for row, line in zip(rows, table.compute_page(rows, columns), strict=True)
        for column, value in zip(columns, line, strict=True)
    }
    if prefers_formulas and _has_valid_formulas(analysis):
        formulas = {cell: compute_formula(analysis, table.get_key(*cell)) for cell in values}
        values |= {cell: formula for cell, formula in formulas.items() if formula is not None}
    if cuts_formulas and prefers_formulas:
        long_cells = [cell for cell, x in values.items() if count_terms(x) > _MAX_CELL_TERMS]
        values |= {cell: _abbreviate_formula(values[cell]) for cell in long_cells}
    if cuts_formulas and step.isalpha():
        forms = {cell: x for cell, x in values.items() if isinstance(x, ClosedForm)}
        values |= {cell: _abbreviate_closed_form(form) for cell, form in forms.items()}
    return TablePage(
        {row: label_row(row) for row in rows}, {k: label_column(k) for k in columns}, values
    )


@lru_cache(maxsize=1_024)
def _abbreviate_formula(formula: Formula) -> str:
    """Typeset a long formula once, instead of on every repaint."""
    if (count := count_terms(formula)) > _MAX_SUMMARIZED_TERMS:
        return f"{count:,} terms"
    return format_inline(formula, NumberFormat())[:_MAX_CELL_LENGTH]


def _abbreviate_closed_form(form: ClosedForm) -> Value:
    """Cut a closed form that is too long for a cell after its second term, or else its first."""

    def format_terms(terms: Sequence[Expression]) -> str:
        return format_inline(build_sum(terms), _CELL_FORMAT).replace(" ", "")

    if not isinstance(tree := form.to_expression(), Sum):
        return form
    if len(tree.terms) <= _MAX_CELL_TERMS and len(format_terms(tree.terms)) <= _MAX_FORM_LENGTH:
        return form
    text = f"{format_terms(tree.terms[:2])}+…"
    return text if len(text) <= _MAX_FORM_LENGTH else f"{format_terms(tree.terms[:1])}+…"


def evaluate_summary(analysis: BaseChainAnalysis, name: TableName) -> list[SummaryValue]:
    return [
        SummaryValue(label, key, analysis.evaluate_quantity(key))
        for label, key in list_summary(analysis, name)
    ]


def _has_valid_formulas(analysis: BaseChainAnalysis) -> bool:
    try:
        return analysis.has_formulas and is_formula_valid(analysis)
    except InputError:
        return False


def build_graph(analysis: BaseChainAnalysis, prefers_formulas: bool) -> Graph:
    has_formulas = prefers_formulas and _has_valid_formulas(analysis)
    return (analysis.symbolic if has_formulas else analysis).build_graph()


def build_plain_graph(analysis: BaseChainAnalysis, prefers_formulas: bool) -> Graph:
    """Return the graph without the loops of absorbing states, which their frames imply."""
    graph = build_graph(analysis, prefers_formulas)
    sources, targets = np.asarray(graph.sources), np.asarray(graph.targets)
    edges = np.flatnonzero(~np.isin(sources, analysis.chain.absorbing))
    if len(edges) > _MAX_PLAIN_EDGES:
        return graph
    labels = [graph.labels[edge] for edge in edges.tolist()]
    return replace(graph, sources=sources[edges], targets=targets[edges], labels=labels)


def format_symbol(analysis: BaseChainAnalysis, key: QuantityKey) -> Template:
    """Write a quantity as on a blackboard, such as `π[rain]`."""
    name, *arguments = key
    symbol = _SYMBOLS.get(name, name)
    head = t"{Symbol(symbol)}" if len(symbol) == 1 else t"{analysis.quantities[name].label}"
    if name in ("law", "power"):
        text, *arguments = arguments
        step = Symbol(text) if text.isalpha() else text
        is_continuous = analysis.chain.is_continuous
        head = t"p({step})" if name == "law" else t"P({step})" if is_continuous else t"P^{step}"
    return head + t"[{join_values(arguments, ',')}]" if arguments else head


def summarize_with_formula(analysis: BaseChainAnalysis, key: QuantityKey) -> list[Block]:
    """Return the formula of a quantity, and the sentence that gives its value."""
    summary, formula = analysis.summarize_quantity(key), compute_formula(analysis, key)
    if formula is None:
        return summary
    symbol = format_symbol(analysis, key)
    if (count := count_terms(formula)) > _MAX_SUMMARIZED_TERMS:
        note = t"The formula of ${symbol}$ has {count:,} terms: see its derivation."
        return [summary[0], Paragraph(note, "note")]
    if isinstance(formula, Formula) and _has_valid_formulas(analysis):
        return [Equation(t"{symbol} = {Answer(formula)}"), summary[0]]
    return [summary[0], *describe_formula(analysis, key)]


def describe_formula(analysis: BaseChainAnalysis, key: QuantityKey) -> list[Block]:
    """Return a block with the formula of a quantity and its value, if it has a formula."""
    formula = compute_formula(analysis, key)
    if formula is None:
        return []
    symbol, value = format_symbol(analysis, key), analysis.evaluate_quantity(key)
    if not _has_valid_formulas(analysis):
        return [
            Paragraph(t"A transition vanishes here. Elsewhere, ${symbol} = {formula}$.", "note")
        ]
    if not isinstance(formula, Formula):
        return [Paragraph(t"${symbol} = {formula}$ for all values of the parameters.", "note")]
    if isinstance(value, Formula):
        return [Equation(t"{symbol} = {formula}")]
    return [Equation(t"{symbol} = {formula} = {Answer(value)}")]


def describe_closed_form(analysis: BaseChainAnalysis, key: QuantityKey) -> list[Block]:
    """Return the closed form of `key`, the eigenvalues and the characteristic polynomial.

    They are in the parameters, unless only the polynomial has a formula in them.
    """
    symbolic, condition = analysis, t""
    if _has_valid_formulas(analysis):
        with suppress(InputError):
            if analysis.symbolic.closed_form.has_formula:
                analysis = analysis.symbolic
            else:
                condition = t"At {_format_parameter_values(analysis)}. "
            symbolic = symbolic.symbolic
    form = analysis.evaluate_quantity(key)
    return [
        equate_closed_form(format_symbol(analysis, key), form)
        if isinstance(form, ClosedForm)
        else Paragraph("No closed form: there are too many numerical roots to write out."),
        Paragraph(condition + describe_eigenvalues(analysis)),
        describe_characteristic_polynomial(symbolic),
    ]


def _format_parameter_values(analysis: BaseChainAnalysis) -> Template:
    return join_values(
        t"${Symbol(name)} = {format_number_input(value)}$"
        for name, value in analysis.model.parameter_values.items()
        if value is not None
    )


def derive_with_formula(
    analysis: BaseChainAnalysis, key: QuantityKey, prefers_formulas: bool
) -> list[Block]:
    """Derive a quantity in numbers and in its parameters; `prefers_formulas` decides the order."""
    numeric = analysis.derive_quantity(key)
    if not _has_valid_formulas(analysis) or compute_formula(analysis, key) is None:
        return numeric
    if not prefers_formulas:
        return [*numeric, Heading("As a formula", 3), *describe_formula(analysis, key)]
    symbolic = analysis.symbolic.derive_quantity(key)
    values = _format_parameter_values(analysis)
    return [*symbolic, Heading(t"At {values}", 3), *analysis.summarize_quantity(key)[:1]]

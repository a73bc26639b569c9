"""The chain's report: the answer, then its graph, classes, absorption and long run."""

import re
from collections.abc import Callable
from copy import replace
from functools import partial
from itertools import islice, takewhile
from string.templatelib import Template

import numpy as np

from engine.analysis.chain import charts
from engine.analysis.chain.answers import (
    MAX_LISTED_VALUES,
    get_hitting_key,
    get_reward_key,
    list_main_keys,
    starts_transient,
    summarize_answers,
)
from engine.analysis.chain.base import MAX_MATRIX_STATES, UNDEFINED, BaseChainAnalysis
from engine.analysis.chain.derivations import classes
from engine.analysis.chain.derivations.absorption import derive_fundamental_matrix
from engine.analysis.chain.derivations.closed_form import describe_matrix_form
from engine.analysis.chain.derivations.fit import get_fit
from engine.analysis.chain.derivations.hitting import format_targets
from engine.analysis.chain.derivations.long_run import derive_mixing_time
from engine.analysis.chain.derivations.stationary import derive_class_distribution
from engine.analysis.chain.formulas import (
    build_parameter_chart,
    compute_formula,
    estimate_formula_cost,
)
from engine.analysis.chain.pages import format_symbol
from engine.analysis.chain.tables import (
    TableName,
    create_table,
    list_summary,
    name_canonical_blocks,
)
from engine.analysis.substitution import count_terms, is_too_long
from engine.document.blocks import (
    Blocks,
    Equation,
    EquationSystem,
    Heading,
    Inline,
    Matrix,
    Paragraph,
    Table,
)
from engine.document.figures import Graph
from engine.document.phrases import join_values, pluralize, truncate_table
from engine.linalg import MAX_ELIMINATION_STATES, FormulaSizeError
from engine.symbolic.expression import Symbol

_PAIR = re.compile(r"\((\d{1,2}),(\d{1,2})\)")
_MAX_ROWS = 40
_MAX_COLUMNS = 12
# A larger matrix is shown only in canonical form.
_MAX_REPEATED_MATRIX_STATES = 10
_MAX_DRAWN_TRANSITIONS = 80
_MAX_DERIVED_CLASSES = 4
_MAX_LISTED_TERMS = 10
_MAX_FORMULA_SECONDS = 1.0


def build_report(analysis: BaseChainAnalysis) -> Blocks:
    """Yield the report of a chain's analysis. A large chain gets the first rows of each table.

    If the default start is absorbing, the report starts from a transient state instead.
    """
    if analysis.example_state != analysis.start:
        inputs = replace(analysis.inputs, start=analysis.chain.states[analysis.example_state])
        analysis = type(analysis)(inputs, analysis.precision, analysis.limits)
    chain, inputs, step = analysis.chain, analysis.inputs, analysis.requested_step
    has_formulas = analysis.has_formulas and estimate_formula_cost(analysis) < _MAX_FORMULA_SECONDS
    sections: list[tuple[Callable[[BaseChainAnalysis], Blocks], object]] = [
        (summarize_answers, True),
        (_describe_model, True),
        (_describe_fit, analysis.model.fit is not None),
        (_describe_classes, True),
        (_describe_absorption, chain.transient.size),
        (_describe_long_run, True),
        (partial(_describe_distribution, step=step or ""), step is not None),
        (_describe_hitting, analysis.targets),
        (_describe_passage, inputs.passage),
        (_describe_rewards, inputs.rewards or inputs.discount is not None),
        (_describe_parameters, has_formulas),
    ]
    for describe, applies in sections:
        try:
            yield from describe(analysis) if applies else ()
        except FormulaSizeError as error:
            yield Paragraph(error.message, "note")


def _tabulate(
    analysis: BaseChainAnalysis, name: TableName, step: str = "0", caption: Template | None = None
) -> Blocks:
    """Yield a table. A matrix is left out above MAX_MATRIX_STATES, and a list is truncated."""
    table = create_table(analysis, name, step)
    is_matrix, is_large = table.get_column_state(0) is not None, len(table.row_states) > _MAX_ROWS
    if is_matrix and len(table.row_states) > MAX_MATRIX_STATES:
        return
    if name == "long_run" and len(analysis.chain.transient) > MAX_ELIMINATION_STATES:
        table = replace(table, row_states=analysis.recurrent_axis.states)
        caption = t"{table.title}. The transient states have 0, and are left out."
    columns = range(table.column_count)[: None if is_matrix else _MAX_COLUMNS]
    max_rows = _MAX_ROWS // 2 if is_large else _MAX_ROWS
    header = ["" if is_matrix else "state", *map(table.get_header, columns)]
    names = analysis.chain.get_names(table.row_states[:max_rows])
    page = table.compute_page(range(max_rows), columns)
    rows = [[state, *values] for state, values in zip(names, page, strict=True)]
    caption = caption or t"{table.title}."
    for block in truncate_table(header, rows, len(table.row_states), caption, max_rows):
        if isinstance(block, Table):
            yield replace(block, row_split=table.row_split, column_split=table.column_split)
        else:
            yield block


def _describe_model(analysis: BaseChainAnalysis) -> Blocks:
    chain = analysis.chain
    yield Heading("The chain")
    transitions = pluralize(len(chain.transitions.entries.sources), "transition")
    time = "continuous" if chain.is_continuous else "discrete"
    sentences: list[Inline] = [t"It has {transitions} in {time} time."]
    if len(analysis.inputs.initial) > 1:
        states = np.flatnonzero(analysis.initial)
        phrases = (t"in {chain.states[k]} with probability {analysis.initial[k]}" for k in states)
        sentences.append(t"It starts {join_values(phrases)}.")
    values = analysis.model.parameter_values.items()
    if assignments := [t"${Symbol(name)} = {x}$" for name, x in values if x is not None]:
        sentences.append(t"Here {join_values(assignments)}.")
    if (damping := analysis.model.damping) is not None:
        sentences.append(t"It is the PageRank chain of the links, with damping {damping}.")
    # A note gives the condition under which formulas are exact.
    accuracy = [] if chain.parameters else [chain.accuracy]
    yield Paragraph(join_values([*sentences, *accuracy], " "))
    yield from (Paragraph(note, "note") for note in analysis.notes)
    if len(chain.transitions.entries.sources) <= _MAX_DRAWN_TRANSITIONS:
        yield build_figure(analysis)
    if chain.is_irreducible or chain.size <= _MAX_REPEATED_MATRIX_STATES:
        yield from _tabulate(analysis, "P")
    if chain.is_continuous:
        yield from _tabulate(analysis, "jump")


def build_figure(analysis: BaseChainAnalysis) -> Graph:
    """Return the transition graph. States that are pairs of integers are drawn on a grid."""
    pairs = list(takewhile(bool, map(_PAIR.fullmatch, analysis.chain.states)))
    positions = {k: (int(pair[2]), int(pair[1])) for k, pair in enumerate(pairs) if pair}
    suffix = "" if analysis.chain.is_irreducible else ", coloured by class"
    return replace(
        analysis.build_graph(),
        caption=f"The transition graph{suffix}.",
        positions=positions if len(positions) == analysis.chain.size else None,
    )


def _describe_fit(analysis: BaseChainAnalysis) -> Blocks:
    chain, fit = analysis.chain, get_fit(analysis)
    yield Heading("Estimation")
    yield Paragraph(
        t"The data has {pluralize(fit.transition_count, 'transition')} in "
        t"{pluralize(fit.sequence_count, 'sequence')}. Each estimate is a count divided by the "
        t"total of its row, which maximises the likelihood."
    )
    sources, targets = np.array(fit.counts.nonzero())
    keys = "count", "P", "interval_low", "interval_high"
    rows = (
        [*pair, *(analysis.evaluate_quantity((key, *pair)) for key in keys)]
        for pair in zip(chain.get_names(sources), chain.get_names(targets), strict=True)
    )
    header = ["from", "to", "count", "estimate", "low", "high"]
    yield from truncate_table(header, rows, len(sources), "Estimates, with 95% Wilson intervals.")
    yield from analysis.summarize_quantity(("log_likelihood",))[:1]
    yield from analysis.summarize_quantity(("order_test",))


def _describe_classes(analysis: BaseChainAnalysis) -> Blocks:
    chain, structure = analysis.chain, analysis.chain.structure
    yield Heading("Classes")
    yield from classes.tabulate_classes(analysis)
    if not chain.is_continuous and chain.size <= MAX_MATRIX_STATES:
        for index in np.flatnonzero(structure.sizes > 1)[:_MAX_DERIVED_CLASSES].tolist():
            yield Paragraph(classes.explain_period(analysis, index))
    yield classes.tabulate_properties(analysis)
    if not chain.is_irreducible and chain.size <= MAX_MATRIX_STATES:
        yield Heading("Canonical form")
        yield from _describe_canonical_form(analysis)
        yield from _tabulate(analysis, "canonical", caption=t"The matrix in canonical form.")


def _describe_canonical_form(analysis: BaseChainAnalysis) -> Blocks:
    chain = analysis.chain
    if not chain.transient.size:
        yield Paragraph(t"Every class is closed, so the matrix is block diagonal.")
        return
    transient, closed = name_canonical_blocks(chain)
    yield Paragraph(
        t"The transient states come first, and then each recurrent class. The block ${transient}$ "
        t"holds the transitions among the transient states, and $R$ those that leave them:"
    )
    matrix = Matrix([[transient, t"R"], [0, closed]])
    yield Equation(t"{t'Q' if chain.is_continuous else t'P'} = {matrix}")


def _describe_absorption(analysis: BaseChainAnalysis) -> Blocks:
    chain = analysis.chain
    if len(chain.transient) <= MAX_MATRIX_STATES:
        yield Heading("The fundamental matrix")
        meaning = "time spent in" if chain.is_continuous else "number of visits to"
        yield Paragraph(
            t"$N[i,j]$ is the expected {meaning} the transient state $j$, from $i$. The row sum "
            t"$t[i]$ is the mean time until the chain enters a recurrent class."
        )
        if len(chain.transient) <= MAX_ELIMINATION_STATES:
            yield from derive_fundamental_matrix(analysis)
        yield from _tabulate(analysis, "N")
    yield Heading("Absorption")
    variance = t"2Nt − t²" if chain.is_continuous else t"(2N − I)t − t²"
    yield Paragraph(
        t"The mean times are $t = N · 1$, their variances are ${variance}$ with $t²$ squared entry "
        t"by entry, and the absorption probabilities are $B = NR$."
    )
    yield from _tabulate(analysis, "absorption")
    if starts_transient(analysis):
        for key in list_main_keys(analysis)[: _MAX_DERIVED_CLASSES + 1]:
            yield from analysis.summarize_quantity(key)


def _describe_long_run(analysis: BaseChainAnalysis) -> Blocks:
    chain, structure = analysis.chain, analysis.chain.structure
    yield Heading("The long run")
    closed_classes = np.flatnonzero(structure.is_closed & (structure.sizes > 1))
    for index in closed_classes[:_MAX_DERIVED_CLASSES].tolist():
        blocks = derive_class_distribution(analysis, int(structure.first_states[index]))
        suffix = t"" if chain.is_irreducible else t" of {analysis.format_class(index)}"
        yield Heading(t"The stationary distribution{suffix}", 3)
        yield from islice(blocks, 1, None)
    if len(structure.recurrent_classes) > 1:
        yield Paragraph(
            t"The long-run fraction of time in a state is the probability of ending in its class, "
            t"times its stationary probability $π$ within that class."
        )
    yield from _tabulate(analysis, "long_run")
    if not chain.has_limiting_distribution(analysis.initial):
        state = int(np.argmax(analysis.limit_by_state == UNDEFINED))
        yield from analysis.derive_quantity(("limit", chain.states[state]))
    if list_summary(analysis, "long_run"):
        yield Heading("The speed of convergence", 3)
        yield from islice(derive_mixing_time(analysis), 4)
        yield from analysis.summarize_quantity(("second_eigenvalue",))
    if chain.is_regular and 1 < chain.size <= MAX_MATRIX_STATES:
        yield charts.build_distance_chart(analysis)


def _describe_distribution(analysis: BaseChainAnalysis, step: str) -> Blocks:
    chain, is_closed_form = analysis.chain, analysis.parse_step(step) is None
    yield Heading(f"The distribution at {'time' if chain.is_continuous else 'step'} {step}")
    if is_closed_form:
        yield from analysis.derive_quantity(("law", step, chain.states[analysis.start]))
        if analysis.closed_form.has_formula:
            yield from _tabulate(analysis, "distribution", step)
            yield from describe_matrix_form(analysis)
    elif chain.is_continuous and chain.parameters:
        yield Paragraph(t"With free parameters, there is a formula only for a general time $t$.")
    else:
        yield from _tabulate(analysis, "distribution", step)
        yield from _tabulate(analysis, "power", step)
    if chain.size <= MAX_MATRIX_STATES:
        yield charts.build_trajectory_chart(analysis, step)


def _describe_hitting(analysis: BaseChainAnalysis) -> Blocks:
    yield Heading(t"Reaching {format_targets(analysis)}")
    yield from analysis.derive_quantity(get_hitting_key(analysis))
    yield from _tabulate(analysis, "hitting")
    if analysis.chain.size <= MAX_MATRIX_STATES:
        yield charts.build_first_passage_chart(analysis)


def _describe_passage(analysis: BaseChainAnalysis) -> Blocks:
    yield Heading("First-passage times")
    yield from _tabulate(analysis, "passage")
    yield from _tabulate(analysis, "Z")
    yield from analysis.summarize_quantity(("kemeny",))


def _describe_rewards(analysis: BaseChainAnalysis) -> Blocks:
    yield Heading("Rewards")
    if (key := get_reward_key(analysis)) != ("average_reward",):
        yield from analysis.derive_quantity(key)
    yield from _tabulate(analysis, "rewards")
    yield from analysis.summarize_quantity(("average_reward",))


def _describe_parameters(analysis: BaseChainAnalysis) -> Blocks:
    formulas = {
        key: formula
        for key in list_main_keys(analysis)[:MAX_LISTED_VALUES]
        if (formula := compute_formula(analysis, key)) is not None
    }
    if not formulas:
        return
    keys = list(formulas)
    if any(count_terms(formula) > _MAX_LISTED_TERMS for formula in formulas.values()):
        del keys[1:]
    yield Heading("Dependence on the parameters")
    if not analysis.chain.parameters and not is_too_long(formulas[keys[0]]):
        yield Paragraph(t"Where every transition is positive:")
        yield EquationSystem([t"{format_symbol(analysis, key)} = {formulas[key]}" for key in keys])
    parameters = analysis.definition.parameters.values()
    name = next(parameter.name for parameter in parameters if not parameter.is_size)
    key = keys[-1] if analysis.chain.transient.size else keys[0]
    yield replace(
        build_parameter_chart(analysis, key, name),
        y_label=analysis.quantities[key[0]].label,
        caption=t"${format_symbol(analysis, key)}$ against ${Symbol(name)}$.",
    )

"""Reading a chain: the choice among all the forms that a file may have."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np
from msgspec import structs

from engine.errors import InputError, SuggestedFix, attach_filename
from engine.formats.cells import HEAD_ROW_COUNT, Sheet, load_text, split_text
from engine.formats.chain.definition import DAMPING, ChainDefinition, FittedDefinition
from engine.formats.chain.listing import find_header, is_unlikely_list, read_list, resembles_list
from engine.formats.chain.matrix import read_matrix
from engine.formats.chain.options import (
    Form,
    ReadOptions,
    is_explicit_model,
    is_matrix_market,
    split_declaration,
)
from engine.formats.chain.sums import SELF_LOOP_NOTE
from engine.formats.chain.table import FixedTransitions, StoredTransitions
from engine.formats.parameters import ParameterTable, extract_parameters
from engine.limits import STANDARD_LIMITS, Limits, check_limit
from engine.source import Source
lazy from engine.formats.chain import stored
lazy from engine.formats.chain.expansion import RuleModel
lazy from engine.formats.chain.links import read_links, resembles_links
lazy from engine.formats.chain.rules import has_rules, parse_rules
lazy from engine.formats.chain.sequences import (
    create_fit_offer,
    is_event_log,
    read_observations,
    unwrap_sequence,
)

_DEFAULT_OPTIONS = ReadOptions()
_MAX_AMBIGUOUS_ROW_COUNT = 6
_FORMS: tuple[Form, Form] = ("matrix", "arcs")
_BLANK_LINE = re.compile(r"\n[ \t,;]*(?=\n)")
_CODE = re.compile(r"(?:array|[mM]atrix|[rc]bind|Frame)\(|\\begin\{|\\bordermatrix|= ?\[|digraph")
_NOT_A_LITERAL = (
    "This is code, but not one literal matrix. Paste the matrix alone, or what printing it gives."
)
_HINT = "Give a matrix, or transitions such as 'a -> b 1/2'."


def read_chain(
    source: Source, options: ReadOptions = _DEFAULT_OPTIONS, limits: Limits = STANDARD_LIMITS
) -> ChainDefinition:
    """Return the definition in `source`, or raise InputError with the position of the fault."""
    with attach_filename(source.name):
        source = source.load(limits)
        if source.data is not None and source.suffix in (".npy", ".npz"):
            if options.requests_fit:
                raise InputError("A fit reads text or a workbook. Save the states as CSV.")
            read = stored.read_dense_array if source.suffix == ".npy" else stored.read_archive
            return _define(read(source.data, options.first_state, limits), options)
        text, notes = load_text(source, limits)
        if not text or text.isspace():
            raise InputError(f"The input is empty. {_HINT}")
        if is_matrix_market(text):
            return _define(stored.read_matrix_market(text, options.first_state, limits), options)
        if is_explicit_model(source.suffix, text):
            transitions, has_rates = stored.read_explicit_model(text, options.first_state, limits)
            return _define(transitions, structs.replace(options, rates=options.rates or has_rates))
        text, options = split_declaration(text, options)

        def split(text: str) -> Sheet:
            sheet = replace(split_text(text, is_workbook=source.data is not None), notes=notes)
            if not len(sheet.drop_blank_rows()):
                raise InputError(f"There are only comments and definitions. {_HINT}")
            return sheet

        if options.requests_fit:
            _check_line_count(text, limits.symbols, "observations")
            fit = read_observations(split(unwrap_sequence(text)), options, limits)
            no_entries = np.empty(0, np.intp)
            states = StoredTransitions(fit.states, no_entries, no_entries, np.empty(0))
            return FittedDefinition(states, notes=notes, fit=fit)
        _check_line_count(text, limits.transitions, "transitions")
        text, table = extract_parameters(text)
        if "for" in text and has_rules(text):
            if options.transpose:
                fix = SuggestedFix("keep the direction of the rules", "transpose", False)
                raise InputError("Rules cannot be transposed.", fixes=[fix])
            model = RuleModel(parse_rules(text, table.assignments, notes), limits)
            return ChainDefinition(model, table, options, notes)
        return _read_sheet(split(text), table, options, limits)


def _check_line_count(text: str, limit: int, noun: str) -> None:
    """Refuse too many items by counting lines, which is far quicker than reading them."""
    if (count := text.count("\n")) > limit:
        skipped_count = text.count("#") + len(_BLANK_LINE.findall(text)) + 3
        check_limit(count - skipped_count, limit, f"or more {noun}")


def _define(
    transitions: FixedTransitions,
    options: ReadOptions,
    table: ParameterTable | None = None,
    notes: list[str] | None = None,
) -> ChainDefinition:
    model = transitions.transpose() if options.transpose else transitions
    definition = ChainDefinition(model, table or ParameterTable({}), options, notes or [])
    if all(p.default is not None or not p.is_size for p in definition.parameters.values()):
        definition.expand()
    return definition


def _read_sheet(
    sheet: Sheet, table: ParameterTable, options: ReadOptions, limits: Limits
) -> ChainDefinition:
    def read(form: Form, options: ReadOptions) -> ChainDefinition:
        copy = replace(sheet, notes=list(sheet.notes))
        if form == "arcs":
            return _define(read_list(copy, table, limits), options, table, copy.notes)
        transitions = read_matrix(copy, table, options, limits)
        return _define(transitions, options, table, copy.notes)

    has_damping = options.damping is not None or DAMPING in table.assignments
    if has_damping and not options.form and resembles_links(sheet):
        return _define(read_links(sheet, limits), options, table, sheet.notes)
    if options.form:
        return read(options.form, options)
    try:
        return _read_likely_form(sheet, options, read)
    except InputError as error:
        if not error.fixes and any(map(_CODE.search, sheet.lines[:HEAD_ROW_COUNT])):
            raise InputError(_NOT_A_LITERAL) from None
        if offer := create_fit_offer(sheet, error):
            raise offer from None
        raise


def _read_likely_form(
    sheet: Sheet, options: ReadOptions, read: Callable[[Form, ReadOptions], ChainDefinition]
) -> ChainDefinition:
    filled = sheet.drop_blank_rows()
    if sheet.has_arrows or find_header(filled):
        return read("arcs", options)
    if not resembles_list(filled):
        return read("matrix", options)
    if len(filled) <= _MAX_AMBIGUOUS_ROW_COUNT:
        if definition := _try_both_forms(filled, options, read):
            return definition
        is_integer_square = len(filled) == 3 and all("".join(r).isdigit() for r in filled.head)
        if is_integer_square or is_unlikely_list(filled):
            return read("matrix", options)
    if is_event_log(filled):
        raise InputError("The columns are not 'from', 'to' and 'probability'.")
    return read("arcs", options)


def _count_anomalies(definition: ChainDefinition) -> int:
    """Count the signs of a wrong reading: states taken for parameters, and rates on a diagonal."""
    return len(definition.parameters) + (SELF_LOOP_NOTE in definition.expand().interpretation.notes)


def _try_both_forms(
    sheet: Sheet, options: ReadOptions, read: Callable[[Form, ReadOptions], ChainDefinition]
) -> ChainDefinition | None:
    """Return the one reading of a short table of three columns that is valid, if there is one."""
    for normalise in sorted({False, options.normalise}):
        definitions = {}
        for form in _FORMS:
            with suppress(InputError):
                definitions[form] = read(form, structs.replace(options, normalise=normalise))
        if "arcs" in definitions and (is_unlikely_list(sheet) or is_event_log(sheet)):
            del definitions["arcs"]
        if "matrix" in definitions and (normalise or options.rates):
            model, parameters = definitions["matrix"].model, definitions["matrix"].parameters
            # With free row sums, any list also reads as a matrix whose entries are its states.
            if not is_unlikely_list(sheet) and parameters.keys() & model.expand({}).states:
                del definitions["matrix"]
        if len(definitions) == 2:
            likelier, other = sorted(definitions.values(), key=_count_anomalies)
            if _count_anomalies(likelier) < _count_anomalies(other):
                return likelier
            size = definitions["matrix"].estimate_state_count()
            has_free_sums = normalise or options.rates or options.damping is not None
            if size == len(sheet) == 3 and not has_free_sums:
                return definitions["matrix"]
            raise InputError(
                f"This reads both as a matrix of {size} states and as a list of transitions, "
                "which can also be written 'a -> b 1'.",
                fixes=[
                    SuggestedFix("read it as a matrix", "form", "matrix"),
                    SuggestedFix("read it as a list of transitions", "form", "arcs"),
                ],
            )
        if definitions:
            return definitions.popitem()[1]
    return None

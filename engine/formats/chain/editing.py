"""Changes to the text of a chain, which keep its comments and its parameters."""

import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction

import numpy as np
from msgspec.structs import replace

from engine.chain import MarkovChain
from engine.errors import InputError, quote_text
from engine.formats.chain.definition import DAMPING, ChainDefinition, Values
from engine.formats.chain.options import (
    ReadOptions,
    is_explicit_model,
    is_matrix_market,
    split_declaration,
)
from engine.formats.chain.reader import read_chain
from engine.formats.chain.sums import solve_linear_equation
from engine.formats.chain.table import CellTransitions
from engine.formats.chain.writers import (
    format_entries,
    format_weight,
    write_aligned_matrix,
    write_list,
)
from engine.formats.parameters import IDENTIFIER, extract_parameters
from engine.formats.splitting import QUOTED
from engine.formats.text import normalize_text
from engine.limits import Limits, check_limit
from engine.linalg import RATIONAL_FUNCTIONS
from engine.numbers import is_number
from engine.source import Source
from engine.symbolic.evaluation import evaluate_expression, parse_value
from engine.symbolic.expression import Symbol, collect_names
from engine.symbolic.parameters import check_parameter_name
from engine.symbolic.parser import REST, normalize_name, parse_expression
from engine.symbolic.rational import Exact
lazy from engine.formats.chain.expansion import RuleModel
lazy from engine.formats.chain.rules import exclude_source, format_rule_state, has_rules
lazy from engine.symbolic.rational import substitute

MAX_EDITED_STATES = 5_000
_MAX_ALIGNED_STATES = 12
_MAX_ALIGNED_LENGTH = 5_000
_COMMENT = re.compile(rf"{QUOTED}|(?<!\S)(#.*)")
_LEADING_COMMENTS = re.compile(r"(?:\s*+#.*\n)*+")
_LEADING_DECLARATION = re.compile(r"(?:\s*+#.*\n)*+(?:\s*+(?:ctmc|dtmc)\b.*\n)?", re.IGNORECASE)
_NAMED_VALUE = re.compile(rf"({IDENTIFIER})\s*=(.*)")


def get_editable_text(source: Source, options: ReadOptions, limits: Limits, values: Values) -> str:
    """Return a text that gives the same chain with the default options: the user's, if it can.

    A small matrix in CSV gets aligned columns.
    """
    if text := _get_editable_text(source, limits):
        declared = split_declaration(text, ReadOptions())[1]
        if options in (ReadOptions(), declared):
            return _align_columns(text, limits)
        # In a .tra file, the line `ctmc` would announce Storm's syntax.
        if options == ReadOptions(rates=True) != declared and source.suffix != ".tra":
            return f"ctmc\n{text}"
        if options.damping is not None and replace(options, damping=None) == declared:
            return set_parameters(text, {DAMPING: options.damping})
    return _Draft(text, read_chain(source, options, limits), values).write()


def _get_editable_text(source: Source, limits: Limits) -> str:
    """Return the text of `source`, or "" if it is in a format that the editor does not take."""
    text = normalize_text(source.load(limits).text or "")
    return "" if is_matrix_market(text) or is_explicit_model(source.suffix, text) else text


def _align_columns(text: str, limits: Limits) -> str:
    is_candidate = len(text) < _MAX_ALIGNED_LENGTH and "#" not in _LEADING_COMMENTS.sub("", text, 1)
    with suppress(InputError):
        definition = read_chain(Source("", text), limits=limits) if is_candidate else None
        if definition and isinstance(model := definition.model, CellTransitions):
            is_delimited = model.sheet.separator in ",;\t" and not definition.damping
            if is_delimited and (draft := _Draft(text, definition, {})).is_matrix:
                return text if draft.chain.notes else draft.write()
    return text


def set_parameters(text: str, values: Values) -> str:
    """Return `text` with these values in its definitions, which are added where it has none."""
    text = normalize_text(text)
    assignments, lines = extract_parameters(text)[1].assignments, text.split("\n")
    values = {normalize_name(name): value for name, value in values.items()}
    for name, (old_text, line_number, offset) in reversed(assignments.items()):
        if name in values:
            line = lines[line_number - 1]
            lines[line_number - 1] = (
                f"{line[:offset]}{values[name]}{line[offset + len(old_text) :]}"
            )
    added = "".join(f"{name} = {x}\n" for name, x in values.items() if name not in assignments)
    return _LEADING_DECLARATION.sub(lambda match: match[0] + added, "\n".join(lines), 1)


def get_entry_text(
    source: Source,
    options: ReadOptions,
    limits: Limits,
    values: Values,
    from_name: str,
    to_name: str,
) -> str:
    """Return the weight of a transition as it was typed, such as "1-p"."""
    draft = _open_draft(source, options, limits, values)
    row, column = map(draft.chain.get_index, (from_name, to_name))
    return draft.entries.get((row, column)) or format_weight(draft.chain.get_entry(row, column))


def _open_draft(source: Source, options: ReadOptions, limits: Limits, values: Values) -> _Draft:
    definition = read_chain(source, options, limits)
    count = definition.estimate_state_count(values)
    check_limit(count, MAX_EDITED_STATES, "states in a chain whose entries are edited")
    return _Draft(_get_editable_text(source, limits), definition, values)


def replace_entry(
    source: Source,
    options: ReadOptions,
    limits: Limits,
    values: Values,
    from_name: str,
    to_name: str,
    entry: str,
) -> str:
    """Return the chain as text, with one weight replaced by `entry`.

    The row of a chain with rules is excluded from them and listed below, so its sizes remain.
    The other probabilities of the row keep their proportions, unless one of them is `rest`. A new
    parameter gets the value that leaves the chain as it was; `p = 1/3` gives it another.

    Raises
    ------
    InputError
        If `entry` is malformed, or is a number that cannot be a weight.
    """
    draft = _open_draft(source, options, limits, values)
    row, column = map(draft.chain.get_index, (from_name, to_name))
    draft.replace_entry(row, column, entry.strip())
    return draft.write_row(row) if draft.has_plain_rules else draft.write()


class _Draft:
    """A chain as the text of each weight, with the comments and definitions of its source."""

    def __init__(self, text: str, definition: ChainDefinition, values: Values) -> None:
        self._text, self._definition, self._values = text, definition, values
        self.chain: MarkovChain = definition.build(values, exact=True, symbolic=True)
        has_hash = "#" in "".join(self.chain.states)
        comments = _COMMENT.findall(_LEADING_COMMENTS.findall(text)[0] if has_hash else text)
        self._comments = list(filter(None, map(str.rstrip, comments)))
        self._definitions = {name: x.text for name, x in definition.table.assignments.items()}
        for name, value in values.items():
            parameter = definition.parameters.get(normalize_name(name))
            if parameter and parameter.is_size:
                self._definitions[parameter.name] = str(value)
        model = definition.model
        is_list = isinstance(model, CellTransitions) and model.codes.ndim == 1
        is_small = 2 <= self.chain.size <= _MAX_ALIGNED_STATES
        self.is_matrix = is_small and not is_list and not self.chain.is_continuous
        self.entries = format_entries(self.chain)
        is_percent = not definition.fit and definition.expand(values).interpretation.divisor != 1
        is_verbatim = not (self.chain.is_rescaled or definition.damping or is_percent)
        if isinstance(model, CellTransitions) and is_verbatim:
            self._restore_typed_entries(model)

    @property
    def has_plain_rules(self) -> bool:
        """Whether the text is rules whose weights are those of the chain, with no option needed."""
        definition = self._definition
        declared = split_declaration(self._text, ReadOptions())[1]
        if not isinstance(definition.model, RuleModel) or definition.options != declared:
            return False
        divisor = definition.expand(self._values).interpretation.divisor
        return not (self.chain.is_rescaled or definition.damping or divisor != 1)

    def write_row(self, row: int) -> str:
        """Return the text of the rules, with the transitions out of one state listed apart."""
        model, states = self._definition.model, self.chain.states
        assert isinstance(model, RuleModel)
        lines: list[str | None] = [*self._text.rstrip().split("\n")]
        for rule in model.rules:
            line = lines[rule.line_number - 1] or ""
            lines[rule.line_number - 1] = exclude_source(line, rule, states[row]) or None
        names = {*self._definitions, *self._definition.parameters}
        source = format_rule_state(states[row], names)
        lines += [
            f"{source} -> {format_rule_state(states[j], names)} : {weight}"
            for (i, j), weight in sorted(self.entries.items())
            if i == row
        ]
        text = "".join(f"{line}\n" for line in lines if line is not None)
        return set_parameters(text, self._definitions) if has_rules(text) else self.write()

    def _restore_typed_entries(self, model: CellTransitions) -> None:
        """Replace the computed texts by the user's own, such as `rest` or `q`."""
        cells = model.values
        is_listed = (cells.floats != 0)[model.codes] | np.isin(model.codes, cells.rest_codes)
        if self.chain.is_continuous:
            is_listed &= ~model.is_diagonal
        indices = model.select_sources(is_listed), model.select_targets(is_listed)
        pairs = list(zip(*(part.tolist() for part in indices), strict=True))
        counts = Counter(pairs)
        for pair, code in zip(pairs, model.codes[is_listed].tolist(), strict=True):
            text = REST if code in cells.rest_codes else "".join(cells.texts[code].split())
            is_unambiguous = "," not in text and not re.search(r"\w\s+\w", cells.texts[code])
            if counts[pair] == 1 and is_unambiguous:
                self.entries[pair] = text

    def replace_entry(self, row: int, column: int, entry: str) -> None:
        chain = self.chain
        if chain.is_continuous and row == column:
            raise InputError("The diagonal follows from the other rates. Change one of those.")
        if named := _NAMED_VALUE.fullmatch(entry):
            entry = check_parameter_name(named[1])
            self._definitions[entry] = format_weight(parse_value(named[2]))
        targets, weights = chain.transitions.get_row(row)
        others = {j: x for j, x in zip(targets.tolist(), weights, strict=True) if j != column}
        rest_columns = [j for j in range(chain.size) if self.entries.get((row, j)) == REST]
        if entry.casefold() == REST and not chain.is_continuous:
            self.entries |= {(row, j): format_weight(others.get(j, 0)) for j in rest_columns}
            self.entries[row, column] = REST
            return
        value = self._evaluate_entry(entry, chain.get_entry(row, column))
        self.entries[row, column] = format_weight(value) if re.search(r"[\s,]", entry) else entry
        if not chain.is_continuous and set(rest_columns) <= {column}:
            self._rescale_row(row, column, others, 1 - value)
        for j in (column, *others):
            if self.entries.get((row, j)) == "0":
                del self.entries[row, j]

    def _evaluate_entry(self, entry: str, old_weight: object) -> Exact:
        """Return the value of `entry`, having defined a new parameter in it by `old_weight`."""
        scope = dict(self._definition.evaluate_parameters(self._values, symbolic=True))
        scope |= {
            k: evaluate_expression(Symbol(k)) for k in self._definitions.keys() - scope.keys()
        }
        value = parse_value(entry, scope)
        if isinstance(value, Fraction):
            if value < 0 or (value > 1 and not self.chain.is_continuous):
                allowed = (
                    "A rate must be at least 0"
                    if self.chain.is_continuous
                    else "A probability must be from 0 to 1"
                )
                raise InputError(f"{allowed}; got {quote_text(entry)}.")
        elif len(new_names := [name for name in value.parameters if name not in scope]) == 1:
            known = self._definition.complete_values(self._values)
            difference = substitute(value - RATIONAL_FUNCTIONS.convert(old_weight), known)
            if isinstance(default := solve_linear_equation(difference, new_names[0]), Fraction):
                self._definitions[new_names[0]] = format_weight(default)
        return value

    def _rescale_row(
        self, row: int, column: int, others: Mapping[int, Exact], total: Exact
    ) -> None:
        if old_total := sum(others.values()):
            self.entries |= {
                (row, j): format_weight(x * total / old_total) for j, x in others.items()
            }
        elif row != column:
            self.entries[row, row] = format_weight(total)
        elif total:
            raise InputError(
                "This row has no other transition to take the rest. Raise another entry."
            )

    def write(self) -> str:
        table = self._definition.table
        known_names = {*self._definitions, *self._definition.parameters}
        formulas = {text for text in self.entries.values() if not is_number(text)}
        names = set().union(*(collect_names(parse_expression(x, known_names)) for x in formulas))
        used_names = table.collect_dependencies(names)
        lines = [*self._comments, *(["ctmc"] if self.chain.is_continuous else [])]
        lines += [f"{name} = {x}" for name, x in self._definitions.items() if name in used_names]
        write_entries = write_aligned_matrix if self.is_matrix else write_list
        return "".join(f"{line}\n" for line in lines) + write_entries(
            self.chain.states, self.entries
        )

"""The lines `name = expression` of a model's text."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from engine.errors import InputError, quote_text
from engine.formats.splitting import ARROW
from engine.numbers import is_number
from engine.symbolic.evaluation import evaluate_expression
from engine.symbolic.expression import (
    Call,
    Comparison,
    Expression,
    Logical,
    Power,
    collect_names,
    get_children,
)
from engine.symbolic.parameters import (
    list_independent_parameters,
    parse_definitions,
    resolve_parameters,
)
from engine.symbolic.parser import normalize_name, parse_expression
from engine.symbolic.rational import Exact

IDENTIFIER = r"[^\W\d]\w*"
_ASSIGNMENT_LINE = re.compile(rf'^[ \t]*"?({IDENTIFIER} *=(?!>)[^#\n]*)', re.MULTILINE)
_ASSIGNMENT = re.compile(rf"(?:^|[,;]\s*)({IDENTIFIER}) *=\s*(.*?)(?=[,;]\s*{IDENTIFIER} *=|$)")
# Pasted matrices, rows of numbers and transitions may also follow an equals sign.
_NOT_AN_EXPRESSION = re.compile(
    rf"^$|[\[{{\\=]|(?:matrix|rbind|array)\(|(?<!mod)(?<=[\w%])\s+[\d.]|{ARROW.pattern}"
)


class Assignment(NamedTuple):
    """The right side of `name = text`, and its position."""

    text: str
    line_number: int
    offset: int


@dataclass(frozen=True)
class ParameterTable:
    """The parameters that a text defines, by normalized name."""

    assignments: dict[str, Assignment]

    def parse(self, cell: str) -> Expression:
        """Parse an expression in which the defined names are known."""
        return parse_expression(cell, self.assignments)

    @cached_property
    def definitions(self) -> dict[str, Expression]:
        return {name: self._parse_definition(name) for name in self.assignments}

    @cached_property
    def defaults(self) -> dict[str, Fraction]:
        """The values of the parameters that are not defined by others."""
        values = self.evaluate()
        names = list_independent_parameters(self.definitions)
        return {name: value for name in names if isinstance(value := values[name], Fraction)}

    def evaluate(
        self, values: Mapping[str, Exact] = frozendict(), free: Collection[str] = ()
    ) -> dict[str, Exact]:
        """Return every parameter's value. `values` override the text, and `free` have no value."""
        return resolve_parameters(self.definitions, values, free)

    def collect_dependencies(self, names: Iterable[str]) -> set[str]:
        """Return `names` and all the names that their definitions use, directly or not."""
        collected, pending = set[str](), list(names)
        while pending:
            if (name := pending.pop()) not in collected:
                collected.add(name)
                if name in self.assignments:
                    pending.extend(collect_names(self._parse_definition(name)))
        return collected

    def select(self, names: Collection[str]) -> ParameterTable:
        """Return the table of `names` alone."""
        return ParameterTable({k: item for k, item in self.assignments.items() if k in names})

    def _parse_definition(self, name: str) -> Expression:
        text, line_number, offset = self.assignments[name]
        try:
            expression = parse_definitions({name: text}, self.assignments)[name]
            if not collect_names(expression):
                evaluate_expression(expression)
        except InputError as error:
            raise InputError(error.message, line_number, offset + 1) from None
        return expression


def collect_integer_names(tree: Expression) -> set[str]:
    """Return the names in which `tree` is no rational function, such as those in exponents."""
    match tree:
        case Call() | Comparison() | Logical():
            return collect_names(tree)
        case Power(base, exponent):
            return collect_integer_names(base) | collect_names(exponent)
    return set().union(*map(collect_integer_names, get_children(tree)))


def _is_definition(name: str, text: str) -> bool:
    """Return whether `name = text` is no row of a table, such as that of a state called `x=0`."""
    has_cells = re.search(r'[,;|\t"]', re.sub(r"\(.*\)", "", text)) and not is_number(text)
    return name != "sep" and not has_cells and not _NOT_AN_EXPRESSION.search(text)


def extract_parameters(text: str) -> tuple[str, ParameterTable]:
    """Return `text` with its definitions blanked, so that line numbers stay, and their table."""
    assignments: dict[str, Assignment] = {}
    if "=" not in text:
        return text, ParameterTable(assignments)
    line_number, previous_offset = 1, 0

    def extract_line(line: re.Match[str]) -> str:
        nonlocal line_number, previous_offset
        line_number += text.count("\n", previous_offset, line.start())
        previous_offset = line.start()
        matches = list(_ASSIGNMENT.finditer(line[1].rstrip(' \t\xa0,;"')))
        has_repeat = len({match[1] for match in matches}) < len(matches)
        if has_repeat or not all(_is_definition(*match.groups()) for match in matches):
            return line[0]
        for match in matches:
            name = normalize_name(match[1])
            if name in assignments:
                raise InputError(
                    f"The parameter {quote_text(name)} is already defined on line "
                    f"{assignments[name].line_number}.",
                    line_number,
                )
            offset = line.start(1) - line.start() + match.start(2)
            assignments[name] = Assignment(match[2], line_number, offset)
        return ""

    return _ASSIGNMENT_LINE.sub(extract_line, text), ParameterTable(assignments)

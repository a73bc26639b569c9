"""The syntax of rules, such as `i -> i+1 : p for i in 1..N-1`."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import NamedTuple

from engine.errors import InputError, quote_text
from engine.formats.cells import describe_title
from engine.formats.parameters import IDENTIFIER, collect_integer_names
from engine.formats.splitting import ARROW, QUOTED, has_arrow, split_arrow_line, unquote_name
from engine.numbers import is_number, parse_number
from engine.symbolic.evaluation import evaluate_expression
from engine.symbolic.expression import (
    Expression,
    Logical,
    collect_names,
    format_text,
    to_expression,
)
from engine.symbolic.parser import REST, normalize_name, parse_rule_expression

_FOR_CLAUSE = re.compile(r'[^#]*?(?<![\w"])for\s(?=.*(?:\.\.|…|[<≤]|\bin\s*[\d{\[]|\bin\s+range))')
_BEFORE_COMMENT = re.compile(rf"(?:{QUOTED}|[^#])*")
_CLAUSES = re.compile(rf'((?:{QUOTED}|[^"])*?)(?:\sfor\s(.*?))?(?:\sif\s([^"]*))?')
_TRANSITION = re.compile(rf'({QUOTED}\s*|[^"]+?)(?:{ARROW.pattern})(\s*{QUOTED}\s*|[^":]+):(.*)')
_RANGE_START = re.compile(rf"(?:^|,|\sfor\s|\sand\s)\s*({IDENTIFIER})(?:\s+in\b|\s*[=∈])")
_RANGE_DOTS = re.compile(r"\.{2,3}|…")
_INTEGER = re.compile(r"-?(?:0|[1-9]\d*)")
_MAX_LINE_LENGTH = 1_000
_NOT_A_RULE = (
    "A rule is 'from -> to : weight for i in low..high', such as 'i -> i+1 : p for i in 0..9'."
)

# The coordinates of a state: integer expressions, or literal names.
type StatePattern = tuple[Expression | str, ...]


class IndexRange(NamedTuple):
    """`name in low..high`, with both ends included."""

    name: str
    low: Expression
    high: Expression


class Rule(NamedTuple):
    """One line of a file with rules. A plain transition has no ranges, and `rest` no weight."""

    line_number: int
    source: StatePattern
    target: StatePattern
    weight: Expression | None
    ranges: tuple[IndexRange, ...]
    condition: Expression | None

    def list_size_names(self) -> list[str]:
        """Return the parameters that decide the instances of the rule and their states."""
        bounds = [bound for index in self.ranges for bound in (index.low, index.high)]
        trees = [*bounds, *self.source, *self.target, self.condition]
        names = [collect_names(tree) for tree in trees if tree and not isinstance(tree, str)]
        return self._exclude_indices(
            *names, collect_integer_names(self.weight) if self.weight else ()
        )

    def list_names(self) -> list[str]:
        """Return all the parameters of the rule."""
        weight_names = collect_names(self.weight) if self.weight else ()
        return self._exclude_indices(self.list_size_names(), weight_names)

    def _exclude_indices(self, *groups: Collection[str]) -> list[str]:
        indices = {index.name for index in self.ranges}
        return [name for group in groups for name in sorted(group) if name not in indices]


def has_rules(text: str) -> bool:
    """Return whether some line of `text` is a transition with a `for` clause."""
    lines = text.split("\n") if "for" in text else ()
    candidates = (line[:_MAX_LINE_LENGTH] for line in lines if "for" in line)
    return any(has_arrow(line) and _FOR_CLAUSE.match(line) for line in candidates)


def parse_rules(text: str, names: Collection[str], notes: list[str]) -> list[Rule]:
    """Parse each line of `text`. `names` are the defined parameters."""
    lines = list(_iterate_lines(text, notes))
    rules = _parse_lines(lines, names)
    # A size without a definition, whose value comes from outside, is no state's name either.
    sizes = {name for rule in rules for name in rule.list_size_names()}
    return rules if sizes.issubset(names) else _parse_lines(lines, {*names, *sizes})


def format_rule_state(state: str, names: Collection[str]) -> str:
    """Return the text that stands for `state` among rules whose parameters are `names`."""
    is_name = state.isidentifier() and normalize_name(state) not in names
    if is_name or _INTEGER.fullmatch(state) or len(_split_tuple(state)) > 1:
        return state
    return '"' + state.replace('"', '""') + '"'


def exclude_source(line: str, rule: Rule, state: str) -> str:
    """Return `line`, which holds `rule`, changed so that it gives no transition out of `state`."""
    coordinates = _split_tuple(state)
    if len(coordinates) != len(rule.source):
        return line
    differences = []
    for pattern, coordinate in zip(rule.source, coordinates, strict=True):
        is_integer = _INTEGER.fullmatch(coordinate)
        if not isinstance(pattern, str) and collect_names(pattern) and is_integer:
            differences.append(f"{format_text(pattern)} != {coordinate}")
        elif coordinate != (pattern if isinstance(pattern, str) else _format_constant(pattern)):
            return line
    code = _BEFORE_COMMENT.findall(line)[0].rstrip(" \t,;")
    comment = line[len(code) :].lstrip(",;")
    if not differences:
        return comment.strip()
    clause = f"({' or '.join(differences)})" if len(differences) > 1 else differences[0]
    if not rule.condition:
        return f"{code} if {clause}{comment}"
    head, condition = re.split(r"\sif\s", code, maxsplit=1)
    if isinstance(rule.condition, Logical) and rule.condition.operator == "or":
        condition = f"({condition})"
    elif clause in condition.split(" and "):
        return line
    return f"{head} if {condition} and {clause}{comment}"


def _format_constant(tree: Expression) -> str | None:
    return None if collect_names(tree) else str(evaluate_expression(tree))


def _iterate_lines(text: str, notes: list[str]) -> Iterator[tuple[int, str]]:
    is_first = True
    for line_number, line in enumerate(text.split("\n"), 1):
        match = _BEFORE_COMMENT.match(line)
        if not match or not (line := match[0].strip(" \t,;`")):
            continue
        if is_first and not re.search(rf"{ARROW.pattern}|>|\.\.|:.*\d", line):
            notes.append(describe_title(line_number, line))
            continue
        is_first = False
        yield line_number, line


def _parse_lines(lines: list[tuple[int, str]], names: Collection[str]) -> list[Rule]:
    rules = []
    for line_number, line in lines:
        try:
            rules.append(_parse_rule(line_number, line, names))
        except InputError as error:
            raise InputError(error.message, line_number) from None
    return rules


def _parse_rule(line_number: int, line: str, parameter_names: Collection[str]) -> Rule:
    if len(line) > _MAX_LINE_LENGTH:
        raise InputError(f"A rule has at most {_MAX_LINE_LENGTH:,} characters; got {len(line):,}.")
    if line.startswith("for ") or not (clauses := _CLAUSES.fullmatch(line)):
        raise InputError(_NOT_A_RULE)
    transition, ranges_text, condition = clauses.groups()
    if match := _TRANSITION.fullmatch(transition):
        cells = [cell.strip(" \t,") for cell in match.groups()]
    else:
        cells = split_arrow_line(transition)
        # Without a colon, a part of the weight could be taken for a factor of the target.
        if re.search(r"[\w)]\s+[\w(]", "".join(cells[1:2]).replace(" mod ", "%")):
            raise InputError(_NOT_A_RULE)
    if len(cells) != 3 or not all(cells):
        raise InputError(_NOT_A_RULE)
    ranges = () if ranges_text is None else _parse_ranges(ranges_text, parameter_names)
    indices = {index.name for index in ranges}
    names = {*parameter_names, *indices}
    source, target = (_parse_state(cell, names, indices) for cell in cells[:2])
    return Rule(
        line_number,
        source,
        target,
        _parse_weight(cells[2], names),
        ranges,
        parse_rule_expression(condition, names) if condition else None,
    )


def _parse_weight(text: str, names: Collection[str]) -> Expression | None:
    if is_number(text):
        return to_expression(parse_number(text))
    return None if text.casefold() == REST else parse_rule_expression(text, names)


def _parse_ranges(text: str, parameter_names: Collection[str]) -> tuple[IndexRange, ...]:
    prefix, *parts = _RANGE_START.split(text)
    indices = list(map(normalize_name, parts[::2]))
    ranges = []
    for position, (name, bounds_text) in enumerate(zip(indices, parts[1::2], strict=True)):
        if len(bounds := _RANGE_DOTS.split(bounds_text)) != 2:
            raise InputError(f"A range is 'low..high'; got {quote_text(bounds_text.strip())}.")
        if name in parameter_names or name in indices[:position]:
            raise InputError(f"The index {name} is already defined. Use another name.")
        low, high = (parse_rule_expression(x.strip(), {*parameter_names, *indices}) for x in bounds)
        if later := (collect_names(low) | collect_names(high)).intersection(indices[position:]):
            raise InputError(f"The range of {name} uses {min(later)}, whose range must come first.")
        ranges.append(IndexRange(name, low, high))
    if prefix.strip() or not ranges:
        raise InputError(f"'for' takes ranges such as 'i in 0..N'; got {quote_text(text)}.")
    return tuple(ranges)


def _parse_state(text: str, names: Collection[str], indices: set[str]) -> StatePattern:
    if text.startswith('"'):
        return (unquote_name(text),)
    return tuple(_parse_coordinate(item.strip(), names, indices) for item in _split_tuple(text))


def _split_tuple(text: str) -> list[str]:
    """Return the coordinates of `(a, b)`, or `text` alone if it is not a tuple."""
    items, depth = [""], 0
    for character in text[1:-1] if text[0] + text[-1] == "()" else "":
        depth += (character == "(") - (character == ")")
        if character == "," and not depth:
            items.append("")
        else:
            items[-1] += character
    return items if len(items) > 1 else [text]


def _parse_coordinate(text: str, names: Collection[str], indices: set[str]) -> Expression | str:
    """Return an expression if `text` uses an index or only defined parameters, or else `text`."""
    words = set(map(normalize_name, re.findall(IDENTIFIER, text)))
    if not text or not indices.isdisjoint(words):
        return parse_rule_expression(text, names)
    if not text.isidentifier() or words.issubset(names):
        with suppress(InputError):
            tree = parse_rule_expression(text, names)
            if collect_names(tree).issubset(names) and not re.fullmatch(r"0\d+|\d*\.\d+", text):
                return tree
    return text

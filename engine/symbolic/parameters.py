"""Definitions of parameters, such as `p = 2/5` and `q = 1 - p`."""

import re
from collections.abc import Collection, Mapping
from graphlib import CycleError, TopologicalSorter

from engine.errors import InputError, quote_text
from engine.limits import check_limit
from engine.numbers import is_number, parse_number
from engine.symbolic.evaluation import evaluate_expression
from engine.symbolic.expression import Expression, Symbol, collect_names, to_expression
from engine.symbolic.parser import parse_rule_expression
from engine.symbolic.rational import Exact
from engine.symbolic.tokens import KEYWORDS, NAME_PATTERN, RESERVED_NAMES, REST, normalize_name

MAX_DEFINITIONS = 100


def check_parameter_name(name: str) -> str:
    """Return the canonical spelling of `name`, or raise `InputError` if it is not allowed."""
    canonical = normalize_name(name)
    if not re.fullmatch(NAME_PATTERN, canonical):
        raise InputError(f"{quote_text(name)} is not a valid parameter name.")
    if canonical in RESERVED_NAMES:
        raise InputError(f"{name} is reserved for closed forms; use another name.")
    if canonical in KEYWORDS or canonical == REST:
        raise InputError(f"{name} is a keyword; use another name.")
    return canonical


def parse_definitions(
    texts: Mapping[str, str], names: Collection[str] = ()
) -> dict[str, Expression]:
    """Parse the text of each parameter's definition. `names` are further defined names."""
    check_limit(len(texts), MAX_DEFINITIONS, "parameter definitions")
    canonical = {check_parameter_name(name): text.strip() for name, text in texts.items()}
    known_names = {*names, *canonical}
    return {
        name: to_expression(parse_number(text))
        if is_number(text)
        else parse_rule_expression(text, known_names)
        for name, text in canonical.items()
    }


def list_independent_parameters(definitions: Mapping[str, Expression]) -> list[str]:
    """Return the parameters whose definitions use no other parameter."""
    return [name for name, tree in definitions.items() if not collect_names(tree)]


def resolve_parameters(
    definitions: Mapping[str, Expression],
    overrides: Mapping[str, Exact] = frozendict(),
    free: Collection[str] = (),
) -> dict[str, Exact]:
    """Return the value of each parameter, whatever the order of the definitions.

    Parameters
    ----------
    definitions
        The expression that defines each parameter.
    overrides
        Values that replace definitions, or that bind parameters without one.
    free
        Parameters that stand for themselves, whatever their definition or override.

    Raises
    ------
    InputError
        If the definitions form a cycle, or one cannot be evaluated.

    Examples
    --------
    >>> definitions = parse_definitions({"q": "1 - p", "p": "2/5"})
    >>> resolve_parameters(definitions)["q"]
    Fraction(3, 5)
    >>> print(resolve_parameters(definitions, free=["p"])["q"])
    1 - p
    """
    values = {**overrides, **{name: evaluate_expression(Symbol(name)) for name in free}}
    pending = {name: tree for name, tree in definitions.items() if name not in values}
    dependencies = {name: collect_names(tree) & pending.keys() for name, tree in pending.items()}
    try:
        for name in TopologicalSorter(dependencies).static_order():
            values[name] = evaluate_expression(pending[name], values)
    except CycleError as error:
        raise InputError(f"The definitions form a cycle: {' → '.join(error.args[1])}.") from None
    return {name: values[name] for name in {**definitions, **values}}

"""Exact evaluation of expressions, within limits on the size of the result."""

import math
import operator
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction

from engine.errors import InputError, quote_text
from engine.limits import check_limit
from engine.numbers import is_number, parse_number
from engine.symbolic.expression import (
    COMPARISONS,
    Call,
    Comparison,
    Constant,
    Expression,
    Formula,
    Logical,
    Negation,
    Power,
    Product,
    Quotient,
    Sum,
    Symbol,
    format_text,
)
from engine.symbolic.parser import parse_expression
from engine.symbolic.rational import Exact
from engine.symbolic.tokens import REST
lazy from engine.symbolic.rational import RationalFunction

MAX_DEGREE = 200
MAX_TERMS = 500
MAX_PARAMETERS = 20
MAX_VALUE_BITS = 13_000


def parse_value(text: str, values: Mapping[str, Exact] = frozendict()) -> Exact:
    """Read a number or an expression, exactly.

    Parameters
    ----------
    text
        A number such as `25%`, or an expression such as `1-p`.
    values
        The values of the defined parameters. Any other parameter is free.

    Returns
    -------
    Fraction or RationalFunction
        A fraction if no free parameter remains.

    Raises
    ------
    InputError
        If `text` is malformed, divides by zero, or is past a limit.

    Examples
    --------
    >>> parse_value("1-0.4")
    Fraction(3, 5)
    >>> parse_value("p - p^2").format_text()
    'p(1−p)'
    """
    if is_number(text.strip()):
        return parse_number(text)
    return evaluate_expression(parse_expression(text, values), values)


def evaluate_expression(tree: Expression, values: Mapping[str, Exact] = frozendict()) -> Exact:
    """Return the exact value of `tree`. A name without a value is free, and truth is 1."""

    def evaluate(subtree: Expression) -> Exact:
        return evaluate_expression(subtree, values)

    def evaluate_number(subtree: Expression) -> Fraction:
        value = evaluate(subtree)
        if isinstance(value, Formula):
            raise InputError(f"{describe(tree)} needs a value for {value.parameters[0]}.")
        return value

    try:
        match tree:
            case Constant(value):
                return Fraction(value)
            case Symbol(name) if name in values:
                known = values[name]
                return known if isinstance(known, Formula) else Fraction(known)
            case Symbol(name) if name == REST:
                raise InputError(f"{REST} must be a whole entry of a row, at most once in the row.")
            case Symbol(name):
                return RationalFunction.from_parameter(name)
            case Negation(operand):
                return -evaluate(operand)
            case Sum(terms):
                return _accumulate(operator.add, map(evaluate, terms))
            case Product(factors):
                return _accumulate(operator.mul, map(evaluate, factors))
            case Quotient(numerator, denominator):
                return _check_size(evaluate(numerator) / evaluate(denominator))
            case Power(base, exponent):
                return _compute_power(evaluate(base), _to_integer(evaluate_number(exponent), tree))
            case Call(_, arguments):
                return _apply_function(tree, [*map(evaluate_number, arguments)])
            case Comparison(symbol, left, right):
                return Fraction(COMPARISONS[symbol](evaluate_number(left), evaluate_number(right)))
            case Logical("not", (operand,)):
                return Fraction(not evaluate_number(operand))
            case Logical(symbol, operands):
                return Fraction((all if symbol == "and" else any)(map(evaluate_number, operands)))
    except ZeroDivisionError:
        raise InputError(f"{describe(tree)} divides by zero.") from None
    raise InputError(f"{describe(tree)} is a tuple, where a number is expected.")


def describe(tree: Expression) -> str:
    """Return `tree` quoted for an error message."""
    return quote_text(format_text(tree))


def _to_integer(value: Fraction, tree: Expression) -> int:
    if value.denominator != 1:
        raise InputError(f"{describe(tree)} needs an integer; got {value}.")
    return value.numerator


def _apply_function(call: Call, arguments: list[Fraction]) -> Fraction:
    match call.function:
        case "min":
            return min(arguments)
        case "max":
            return max(arguments)
        case "abs":
            return abs(arguments[0])
        case "mod":
            return arguments[0] % arguments[1]
    total, chosen = (_to_integer(argument, call) for argument in arguments)
    if not 0 <= chosen <= total:
        return Fraction(0)
    _check_bit_count(min(total, min(chosen, total - chosen) * total.bit_length()))
    return Fraction(math.comb(total, chosen))


def _accumulate(combine: Callable[[Exact, Exact], Exact], operands: Iterable[Exact]) -> Exact:
    result, *others = operands
    for operand in others:
        result = _check_size(combine(result, operand))
    return result


def _compute_power(base: Exact, exponent: int) -> Exact:
    """Return `base ** exponent`, having bounded its size first."""
    count = abs(exponent)
    if isinstance(base, Formula):
        _check_degree(base.degree * count)
        variable_count = len(base.parameters)
        term_bound = min(
            math.comb(base.term_count + count - 1, count),
            math.comb(base.degree * count + variable_count, variable_count),
        )
        # The bound is loose, so the exact count decides near the limit.
        if term_bound > 100 * MAX_TERMS:
            check_limit(term_bound, MAX_TERMS, "terms in an expression")
    _check_bit_count((_count_bits(base) - 1) * count)
    return _check_size(base**exponent)


def _count_bits(value: Exact) -> int:
    if isinstance(value, Formula):
        return value.coefficient_bits
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def _check_bit_count(bit_count: int) -> None:
    check_limit(bit_count, MAX_VALUE_BITS, "bits in the value of an expression")


def _check_degree(degree: int) -> None:
    if degree > MAX_DEGREE:
        raise InputError(f"The degree of an expression exceeds the limit of {MAX_DEGREE}.")


def _check_size(value: Exact) -> Exact:
    _check_bit_count(_count_bits(value))
    if isinstance(value, Formula):
        _check_degree(value.degree)
        check_limit(value.term_count, MAX_TERMS, "terms in an expression")
        check_limit(len(value.parameters), MAX_PARAMETERS, "free parameters")
    return value

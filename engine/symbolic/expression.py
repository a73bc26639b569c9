"""The expression tree that the parser returns and from which formulas are displayed."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from enum import IntEnum
from fractions import Fraction
from functools import partial
from operator import eq, ge, gt, le, lt, ne

from msgspec import Struct

COMPARISONS = {
    "==": eq,
    "!=": ne,
    "<": lt,
    "<=": le,
    ">": gt,
    ">=": ge,
}
SUPERSCRIPTS = dict(zip("0123456789−n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻ⁿ", strict=True))
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_SHORT_NAME = re.compile(r"[^\W\d_][0-9]*")


class Constant(Struct, frozen=True):
    """A number that is not negative."""

    value: Fraction | float


class Symbol(Struct, frozen=True):
    """A parameter, an index of a rule, or one of `n`, `t` and `pi`."""

    name: str


class Negation(Struct, frozen=True):
    """The additive inverse. As a term of a sum it is a subtraction."""

    operand: Expression


class Sum(Struct, frozen=True):
    """Two or more terms."""

    terms: tuple[Expression, ...]


class Product(Struct, frozen=True):
    """Two or more factors."""

    factors: tuple[Expression, ...]


class Quotient(Struct, frozen=True):
    """A fraction."""

    numerator: Expression
    denominator: Expression


class Power(Struct, frozen=True):
    """A base raised to an exponent."""

    base: Expression
    exponent: Expression


class Call(Struct, frozen=True):
    """A named function of its arguments."""

    function: str
    arguments: tuple[Expression, ...]


class Comparison(Struct, frozen=True):
    """One of `==`, `!=`, `<`, `<=`, `>` and `>=`."""

    operator: str
    left: Expression
    right: Expression


class Logical(Struct, frozen=True):
    """One of `and`, `or` and `not`."""

    operator: str
    operands: tuple[Expression, ...]


class Tuple(Struct, frozen=True):
    """The coordinates of a state in a rule."""

    items: tuple[Expression, ...]


type Expression = (
    Constant
    | Symbol
    | Negation
    | Sum
    | Product
    | Quotient
    | Power
    | Call
    | Comparison
    | Logical
    | Tuple
)

ONE = Constant(Fraction(1))


class Formula(ABC):
    """An exact value that depends on parameters, `n` or `t`. `str` gives Python's syntax."""

    @abstractmethod
    def to_expression(self) -> Expression:
        """Return the tree of the textbook form."""

    def format_text(self) -> str:
        """Return the textbook form as one line of Unicode, such as `p²/(1−p)`."""
        return format_text(self.to_expression())

    def __str__(self) -> str:
        return format_python(self.to_expression())

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self})"


def to_expression(value: int | Fraction | float | Formula) -> Expression:
    """Return the tree of a number or a formula."""
    if type(value) is Fraction:
        return Negation(Constant(-value)) if value.numerator < 0 else Constant(value)
    if isinstance(value, Formula):
        return value.to_expression()
    magnitude = Constant(abs(value) if isinstance(value, float) else abs(Fraction(value)))
    return Negation(magnitude) if value < 0 else magnitude


def build_sum(terms: Iterable[Expression]) -> Expression:
    """Return the flattened sum of `terms`, which is 0 if there is none."""
    flat = [part for term in terms for part in (term.terms if isinstance(term, Sum) else [term])]
    return Sum(tuple(flat)) if len(flat) > 1 else next(iter(flat), Constant(Fraction(0)))


def build_product(factors: Iterable[Expression]) -> Expression:
    """Return the flattened product of `factors`, without factors of 1."""
    flat = [
        part
        for factor in factors
        for part in (factor.factors if isinstance(factor, Product) else [factor])
        if part != ONE
    ]
    return Product(tuple(flat)) if len(flat) > 1 else next(iter(flat), ONE)


def build_power(base: Expression, exponent: int) -> Expression:
    """Return `base` to a power of at least 0, without an exponent of 0 or 1."""
    if exponent > 1:
        return Power(base, Constant(Fraction(exponent)))
    return base if exponent else ONE


def build_multiple(coefficient: Fraction | float | Formula, operand: Expression) -> Expression:
    """Return `coefficient` times `operand`, written `3x/8` with the sign in front."""

    def multiply(factor: Expression) -> Expression:
        match factor:
            case Negation(magnitude):
                return Negation(multiply(magnitude))
            case Quotient(numerator, denominator):
                return Quotient(build_product([numerator, operand]), denominator)
            case Constant(Fraction() as value) if value.denominator > 1:
                return multiply(Quotient(*map(to_expression, value.as_integer_ratio())))
        return build_product([factor, operand])

    factor = to_expression(coefficient)
    return factor if operand == ONE else multiply(factor)


def get_children(tree: Expression) -> tuple[Expression, ...]:
    """Return the direct subtrees, from left to right."""
    match tree:
        case Sum(items) | Product(items) | Tuple(items) | Call(_, items) | Logical(_, items):
            return items
        case Quotient(left, right) | Power(left, right) | Comparison(_, left, right):
            return left, right
        case Negation(operand):
            return (operand,)
    return ()


def collect_names(tree: Expression) -> set[str]:
    """Return the names of all symbols in `tree`."""
    if isinstance(tree, Symbol):
        return {tree.name}
    return set().union(*map(collect_names, get_children(tree)))


class _Precedence(IntEnum):
    """How tightly a node binds in one-line notation."""

    RELATION = 0
    SUM = 1
    QUOTIENT = 2
    PRODUCT = 3
    POWER = 4
    ATOM = 5


def _get_precedence(tree: Expression) -> _Precedence:
    match tree:
        case Comparison() | Logical():
            return _Precedence.RELATION
        case Sum() | Negation():
            return _Precedence.SUM
        case Quotient():
            return _Precedence.QUOTIENT
        case Constant(Fraction() as value) if value.denominator > 1:
            return _Precedence.QUOTIENT
        case Product():
            return _Precedence.PRODUCT
        case Power() | Call("sqrt" | "exp"):
            return _Precedence.POWER
    return _Precedence.ATOM


def needs_parentheses(child: Expression, parent: Expression) -> bool:
    """Whether `child`, a direct subtree of `parent`, is parenthesised in one-line notation."""
    match parent:
        case Sum():
            required = _Precedence.SUM
        case Negation():
            required = _Precedence.QUOTIENT
        case Product():
            required = _Precedence.PRODUCT
        case Quotient(_, denominator):
            required = _Precedence.POWER if child == denominator else _Precedence.PRODUCT
        case Power():
            required = _Precedence.ATOM
        case Comparison() | Logical():
            return isinstance(child, Logical)
        case _:
            return False
    return _get_precedence(child) < required


def needs_multiplication_sign(left: Expression, right: Expression) -> bool:
    """Whether two neighbouring factors would be misread without a sign between them."""
    while isinstance(right, Power) and not needs_parentheses(right.base, right):
        right = right.base
    if isinstance(left, Call) and left.function == "sqrt":
        return True
    match right:
        case Constant():
            return _get_precedence(right) is _Precedence.ATOM
        case Symbol("e" | "E"):
            return isinstance(left, Constant)
        case Call(function):
            return function not in ("sqrt", "exp")
    left = left.base if isinstance(left, Power) else left
    names = (node.name for node in (left, right) if isinstance(node, Symbol))
    return any(name != "pi" and not _SHORT_NAME.fullmatch(name) for name in names)


def format_name(name: str) -> str:
    """Return a name as it is displayed: `p1` is `p₁`, and `pi` is `π`."""
    if name == "pi":
        return "π"
    return name.translate(_SUBSCRIPTS) if _SHORT_NAME.fullmatch(name) else name


def format_text(tree: Expression, spaced: bool = False) -> str:
    """Return `tree` as one line of Unicode. `spaced` puts spaces in the outermost sum."""
    return _format(tree, is_python=False, spaced=spaced)


def format_python(tree: Expression) -> str:
    """Return `tree` in Python's syntax."""
    return _format(tree, is_python=True, spaced=True)


def _format(tree: Expression, is_python: bool, spaced: bool) -> str:
    format_subtree = partial(_format, is_python=is_python, spaced=is_python)
    minus = "-" if is_python else "−"
    children = get_children(tree)
    parts = [
        f"({format_subtree(child)})" if needs_parentheses(child, tree) else format_subtree(child)
        for child in children
    ]
    match tree:
        case Constant(value):
            return f"{value:.6g}" if isinstance(value, float) and not is_python else str(value)
        case Symbol(name):
            return name if is_python else format_name(name)
        case Negation():
            return minus + parts[0]
        case Sum():
            space = " " if spaced else ""
            return parts[0] + "".join(
                f"{space}{minus if part[0] == minus else '+'}{space}{part.removeprefix(minus)}"
                for part in parts[1:]
            )
        case Product() if is_python:
            return "*".join(parts)
        case Product():
            return parts[0] + "".join(
                f"·{part}" if needs_multiplication_sign(left, right) else part
                for left, right, part in zip(children, children[1:], parts[1:], strict=False)
            )
        case Quotient():
            return "/".join(parts)
        case Power() if is_python:
            return "**".join(parts)
        case Power(_, exponent):
            return parts[0] + _format_exponent(exponent)
        case Call("exp", (exponent,)) if not is_python:
            return "e" + _format_exponent(exponent)
        case Call("sqrt", (Constant() | Symbol() as radicand,)) if not is_python:
            return f"√({parts[0]})" if "/" in parts[0] else f"√{format_subtree(radicand)}"
        case Call(function):
            name = "√" if function == "sqrt" and not is_python else function
            return f"{name}({', '.join(parts)})"
        case Logical("not"):
            return f"not {parts[0]}"
        case Comparison(operator) | Logical(operator):
            return f" {operator} ".join(parts)
    return f"({','.join(parts)})"


def _format_exponent(exponent: Expression) -> str:
    text = format_text(exponent)
    if all(character in SUPERSCRIPTS for character in text):
        return "".join(SUPERSCRIPTS[character] for character in text)
    return f"^{text}" if len(text) == 1 else f"^({text})"

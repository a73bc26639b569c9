"""From templates, numbers and formulas to the math tree, and from prose to runs."""

import re
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise
from numbers import Integral, Real
from string.templatelib import Interpolation, Template
from typing import TypeIs

from engine.document.blocks import Answer, Inline, Matrix, Table
from engine.document.math_tree import (
    PLUS,
    SIGN,
    SPACE,
    TIMES,
    Emphasis,
    Grid,
    Group,
    Node,
    Ratio,
    Root,
    Row,
    Script,
    Token,
    get_items,
    iterate_nodes,
)
from engine.document.notation import join_operands, parse_notation, raise_to_power
from engine.numbers import Number, NumberFormat
from engine.symbolic import expression as symbolic

type Run = str | Node

_ANSWER_DIGITS = 4
_INDEXED_NAME = re.compile(r"(\D)(\d+)")


def replace_control_characters(text: str) -> str:
    """Return the text without the control characters that a terminal or a parser would obey."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else " " if char.isspace() else "�" for char in text)


def is_number(value: object) -> TypeIs[Number]:
    """Return whether the value is a real number of Python's or numpy's."""
    return isinstance(value, int | float | Real | Decimal)


def find_text_columns(table: Table) -> set[int]:
    """Return the columns to align left: the row names, and those without numbers or formulas."""
    return {0} | {
        index
        for index, column in enumerate(zip(*table.rows, strict=True))
        if all(isinstance(cell, str | Template) for cell in column)
    }


def iterate_runs(value: Inline, number_format: NumberFormat) -> Iterator[Run]:
    """Yield prose as runs of plain text and of mathematics."""
    if isinstance(value, str):
        yield replace_control_characters(value)
    elif isinstance(value, Template):
        yield from _iterate_template_runs(value, number_format)
    else:
        yield build_math(value, number_format)


def _iterate_template_runs(template: Template, number_format: NumberFormat) -> Iterator[Run]:
    math_parts: list[str | Node] | None = None
    for part in template:
        if isinstance(part, str):
            for index, piece in enumerate(part.split("$")):
                if index and math_parts is None:
                    math_parts = []
                elif index and math_parts is not None:
                    yield parse_notation(math_parts)
                    math_parts = None
                if math_parts is not None:
                    math_parts.append(piece)
                elif piece:
                    yield piece
        elif math_parts is not None:
            math_parts.append(_build_interpolation(part, number_format))
        elif part.format_spec:
            yield _build_interpolation(part, number_format)
        else:
            yield from iterate_runs(part.value, number_format)
    if math_parts:
        yield parse_notation(math_parts)


def build_math(value: Inline, number_format: NumberFormat) -> Node:
    """Build the math tree of a value. A template is read as math notation."""
    match value:
        case str():
            return Token(replace_control_characters(value), "word")
        case Template():
            return parse_notation(
                part if isinstance(part, str) else _build_interpolation(part, number_format)
                for part in value
            )
        case Answer():
            return _build_answer(value, number_format)
        case Matrix(rows, column_split, row_split):
            cells = tuple(tuple(build_math(cell, number_format) for cell in row) for row in rows)
            return Grid(cells, row_split, column_split)
        case symbolic.Formula():
            return _build_expression(value.to_expression(), number_format)
    if is_number(value):
        return _build_number(number_format(value))
    return _build_expression(value, number_format)


def _build_interpolation(part: Interpolation[Inline], number_format: NumberFormat) -> Node:
    value = part.value
    if part.format_spec and is_number(value):
        number = value if isinstance(value, Integral | Decimal) else float(value)
        return _build_number(format(number, part.format_spec))
    return build_math(value, number_format)


def _build_number(text: str) -> Node:
    magnitude = text.lstrip("-−")
    numerator, slash, denominator = magnitude.partition("/")
    node: Node = Token(numerator, "number")
    if slash:
        node = Ratio(node, Token(denominator, "number"))
    return node if magnitude == text else Row((SIGN, node))


def _build_answer(answer: Answer, number_format: NumberFormat) -> Node:
    value = answer.value
    node = build_math(value, number_format)
    if not is_number(value) or not any(isinstance(child, Ratio) for child in iterate_nodes(node)):
        return Emphasis(node)
    decimal = NumberFormat(fractions=False, digits=_ANSWER_DIGITS)(value)
    relation = Token("=" if Fraction(decimal) == value else "≈", "relation")
    return Row((Emphasis(node), relation, *get_items(_build_number(decimal))))


def _build_expression(tree: symbolic.Expression, number_format: NumberFormat) -> Node:
    def build(child: symbolic.Expression) -> Node:
        return _build_expression(child, number_format)

    match tree:
        case symbolic.Constant(value):
            return _build_number(
                str(value) if isinstance(value, Fraction) else number_format(value)
            )
        case symbolic.Symbol(name):
            return _build_symbol(name)
        case symbolic.Negation(operand):
            return join_operands([SIGN, build(operand)])
        case symbolic.Sum(terms):
            return join_operands([node for term in terms for node in (PLUS, build(term))][1:])
        case symbolic.Product(factors):
            nodes = [build(factors[0])]
            for left, right in pairwise(factors):
                if symbolic.needs_multiplication_sign(left, right):
                    nodes.append(TIMES)
                elif isinstance(right, symbolic.Call):
                    nodes.append(SPACE)
                nodes.append(build(right))
            return join_operands(nodes)
        case symbolic.Quotient(numerator, denominator):
            return Ratio(build(numerator), build(denominator))
        case symbolic.Power(base, exponent):
            return raise_to_power(build(base), build(exponent))
        case symbolic.Call("sqrt", (argument,)):
            return Root(build(argument))
        case symbolic.Call("exp", (argument,)):
            return Script(Token("e", "symbol"), superscript=build(argument))
        case symbolic.Call(function, arguments):
            parts = [part for argument in arguments for part in (",", build(argument))]
            return Row((Token(function, "function"), Group(parse_notation(parts[1:]))))
    raise TypeError(f"value must be text, a number, a formula or a template; got {tree!r}.")


def _build_symbol(name: str) -> Node:
    if match := _INDEXED_NAME.fullmatch(name):
        return Script(Token(match[1], "symbol"), Token(match[2], "number"))
    name = "π" if name == "pi" else name
    return Token(name, "symbol" if len(name) == 1 else "word")

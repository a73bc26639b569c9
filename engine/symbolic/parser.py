"""A recursive-descent parser for the expressions in models."""

from collections.abc import Callable, Collection
from itertools import pairwise

from engine.errors import InputError, quote_text
from engine.limits import check_limit
from engine.numbers import parse_number
from engine.symbolic.expression import (
    COMPARISONS,
    Call,
    Comparison,
    Constant,
    Expression,
    Logical,
    Negation,
    Power,
    Product,
    Quotient,
    Sum,
    Symbol,
    Tuple,
)
from engine.symbolic.tokens import REST, Token, create_syntax_error, normalize_name, tokenize

__all__ = ["REST", "normalize_name", "parse_expression", "parse_rule_expression"]

MAX_EXPRESSION_LENGTH = 2_000
MAX_NESTING_DEPTH = 25

# The least and the greatest number of arguments.
_ARITIES = {"min": (2, 20), "max": (2, 20), "abs": (1, 1), "mod": (2, 2), "binomial": (2, 2)}


def parse_expression(text: str, names: Collection[str] = ()) -> Expression:
    """Parse arithmetic on numbers and parameters, as a textbook writes it.

    Parameters
    ----------
    text
        An expression such as `1-0.4`, `2p(1-q)`, `p²` or `lambda/(lambda+mu)`.
    names
        The defined parameters, in canonical spelling. `pq` is p·q unless it is among them.

    Returns
    -------
    Expression
        The tree, in which `rest` is `Symbol(REST)`.

    Raises
    ------
    InputError
        If `text` is malformed, ambiguous as `1/2p` is, too long or too deeply nested.

    Examples
    --------
    >>> parse_expression("lambda^2")
    Power(base=Symbol(name='λ'), exponent=Constant(value=Fraction(2, 1)))
    """
    return _Parser(text, names, is_rule=False).parse_all()


def parse_rule_expression(text: str, names: Collection[str] = ()) -> Expression:
    """Parse an expression that may also have tuples, functions, comparisons and logic."""
    return _Parser(text, names, is_rule=True).parse_all()


class _Parser:
    """One method for each level of precedence, lowest first."""

    def __init__(self, text: str, names: Collection[str], is_rule: bool) -> None:
        check_limit(len(text), MAX_EXPRESSION_LENGTH, "characters in an expression")
        self._text = text
        self._is_rule = is_rule
        self._tokens = list(tokenize(text, names, is_rule))
        self._index = 0
        self._depth = 0

    @property
    def _token(self) -> Token:
        return self._tokens[self._index]

    def _accept(self, *operators: str) -> str | None:
        token = self._token
        if token.kind != "operator" or token.text not in operators:
            return None
        self._index += 1
        return token.text

    def _create_error(self, message: str) -> InputError:
        return create_syntax_error(self._text, self._token.offset, message)

    def _create_mismatch(self, expected: str) -> InputError:
        actual = "the end" if self._token.kind == "end" else quote_text(self._token.text)
        return self._create_error(f"expected {expected}; got {actual}.")

    def _increase_depth(self) -> None:
        self._depth += 1
        if self._depth > MAX_NESTING_DEPTH:
            raise self._create_error(f"the nesting exceeds the limit of {MAX_NESTING_DEPTH}.")

    def _parse_nested(self, parse: Callable[[], Expression]) -> Expression:
        self._increase_depth()
        tree = parse()
        self._depth -= 1
        return tree

    def parse_all(self) -> Expression:
        tree = self._parse_item()
        if self._token.kind != "end":
            raise self._create_mismatch("an operator")
        return tree

    def _parse_item(self) -> Expression:
        return self._parse_logical("or") if self._is_rule else self._parse_sum()

    def _parse_logical(self, operator: str) -> Expression:
        operands: list[Expression] = []
        while not operands or self._accept(operator):
            operands.append(self._parse_logical("and") if operator == "or" else self._parse_test())
        return Logical(operator, tuple(operands)) if len(operands) > 1 else operands[0]

    def _parse_test(self) -> Expression:
        if self._accept("not"):
            return Logical("not", (self._parse_nested(self._parse_test),))
        operands, operators = [self._parse_sum()], []
        while operator := self._accept(*COMPARISONS):
            operators.append(operator)
            operands.append(self._parse_sum())
        tests = tuple(
            Comparison(operator, *pair)
            for operator, pair in zip(operators, pairwise(operands), strict=True)
        )
        return Logical("and", tests) if len(tests) > 1 else (tests or operands)[0]

    def _parse_sum(self) -> Expression:
        terms = [self._parse_term()]
        while sign := self._accept("+", "-"):
            term = self._parse_term()
            terms.append(Negation(term) if sign == "-" else term)
        return Sum(tuple(terms)) if len(terms) > 1 else terms[0]

    def _parse_term(self) -> Expression:
        outer_depth = self._depth
        factors = [self._parse_factor()]
        operators = ("*", "/", "mod") if self._is_rule else ("*", "/")
        while (operator := self._accept(*operators)) or self._is_at_implicit_factor():
            operand = self._parse_factor()
            if operator in (None, "*"):
                factors.append(operand)
                continue
            if self._is_at_implicit_factor():
                raise self._create_error(
                    "a product after a division is ambiguous; write (1/2)p or 1/(2p)."
                )
            self._increase_depth()
            left = _join_factors(factors)
            factors = [Quotient(left, operand) if operator == "/" else Call("mod", (left, operand))]
        self._depth = outer_depth
        return _join_factors(factors)

    def _is_at_implicit_factor(self) -> bool:
        return self._token.kind == "name" or self._token.text in {"(", *_ARITIES} - {"mod"}

    def _parse_factor(self) -> Expression:
        if sign := self._accept("+", "-"):
            operand = self._parse_nested(self._parse_factor)
            return Negation(operand) if sign == "-" else operand
        base = self._parse_atom()
        return Power(base, self._parse_nested(self._parse_factor)) if self._accept("^") else base

    def _parse_atom(self) -> Expression:
        token = self._token
        if token.kind in ("number", "name"):
            self._index += 1
            return (
                Symbol(token.text) if token.kind == "name" else Constant(parse_number(token.text))
            )
        if function := self._accept(*_ARITIES) if self._is_rule else None:
            arguments = self._parse_parenthesized("'('")
            least, greatest = _ARITIES[function]
            if not least <= len(arguments) <= greatest:
                count = least if least == greatest else f"{least} to {greatest}"
                message = f"the argument count of {function} must be {count}; got {len(arguments)}."
                raise create_syntax_error(self._text, token.offset, message)
            return Call(function, arguments)
        items = self._parse_parenthesized("a number, a name or '('")
        return Tuple(items) if len(items) > 1 else items[0]

    def _parse_parenthesized(self, expected: str) -> tuple[Expression, ...]:
        if not self._accept("("):
            raise self._create_mismatch(expected)
        items = [self._parse_nested(self._parse_item)]
        while self._is_rule and self._accept(","):
            items.append(self._parse_nested(self._parse_item))
        if not self._accept(")"):
            raise self._create_mismatch("')'")
        return tuple(items)


def _join_factors(factors: list[Expression]) -> Expression:
    return Product(tuple(factors)) if len(factors) > 1 else factors[0]

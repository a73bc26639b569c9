"""Phrases that the bus's derivations share."""

from fractions import Fraction
from string.templatelib import Template

from engine.analysis.bus.base import BaseBusAnalysis
from engine.bus.system import FieldValue
from engine.document.blocks import Inline, Paragraph
from engine.document.phrases import join_values
from engine.symbolic.expression import (
    Expression,
    Formula,
    Power,
    Product,
    Quotient,
    Sum,
    Symbol,
    format_text,
)
lazy from engine.symbolic.rational import Exact

_MAX_LINE_LENGTH, _MAX_ABBREVIATED_LENGTH, _MAX_SHORT_LENGTH = 40, 46, 220


def equate(*sides: Inline | None) -> Template:
    """Write `a = b = c`, without the sides that are None or repeat the previous one."""
    distinct: list[Inline] = []
    for side in sides:
        if side is not None and (not distinct or side != distinct[-1]):
            distinct.append(side)
    return join_values(distinct, " = ")


def list_result_forms(
    analysis: BaseBusAnalysis, formula: Exact | None, value: FieldValue
) -> list[Inline | None]:
    """Return a result as a formula in ρ, then in λ alone where μ = λ, and then as a number."""
    inputs = analysis.inputs
    if formula is None:
        return [value]
    in_lambda = analysis.express_in_rates(formula) if inputs.locked else None
    if inputs.symbolic:
        return [formula, in_lambda]
    return [formula, None if isinstance(in_lambda, Fraction) else in_lambda, value]


def is_short(formula: Exact | None) -> bool:
    """Return whether a formula takes at most about two lines of a page."""
    return len(str(formula)) <= _MAX_SHORT_LENGTH


def abbreviate_formula(formula: Inline | None) -> Inline | None:
    """Return a formula that is too long for one line without the middle terms of its sums.

    The result is None if that is still too long.
    """
    if not isinstance(formula, Formula) or len(formula.format_text()) <= _MAX_LINE_LENGTH:
        return formula
    abbreviated = _abbreviate_sums(formula.to_expression())
    return abbreviated if len(format_text(abbreviated)) <= _MAX_ABBREVIATED_LENGTH else None


def _abbreviate_sums(tree: Expression) -> Expression:
    match tree:
        case Sum((first, _, _, *_, last)):
            return Sum((first, Symbol("…"), last))
        case Product(factors):
            return Product(tuple(map(_abbreviate_sums, factors)))
        case Quotient(numerator, denominator):
            return Quotient(_abbreviate_sums(numerator), _abbreviate_sums(denominator))
        case Power(base, exponent):
            return Power(_abbreviate_sums(base), exponent)
    return tree


def format_probability(state_name: str, symbol: Inline = t"π") -> Template:
    """Write π with a state as its subscript."""
    return t"{symbol}[{state_name.strip('()')}]"


def define_rho(analysis: BaseBusAnalysis) -> Template:
    is_free = analysis.inputs.symbolic and not analysis.inputs.locked
    return t"$ρ = λ/μ$" if is_free else t"$ρ = λ/μ = {analysis.rho}$"


def explain_instability(analysis: BaseBusAnalysis, setup: str) -> Paragraph:
    load = analysis.get_system(setup).load
    return Paragraph(
        t"Messages arrive {load} times as fast as the cores can serve them, so the queue grows "
        t"without bound and has no stationary distribution."
    )

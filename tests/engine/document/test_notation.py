"""The math notation, seen through its one-line text."""

import ast
import operator
import pickle
import re
from fractions import Fraction as F
from string.templatelib import Template

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.document.blocks import Answer, Equation, Matrix
from engine.document.phrases import (
    join_values,
    linear_combination,
    pluralize,
    sum_products,
    truncate_table,
)
from engine.document.text import format_inline, render_text
from engine.numbers import NumberFormat
from engine.symbolic.evaluation import parse_value

EXACT = NumberFormat()
SUM = t"a + b"


def format_math(template, **options):
    return format_inline(t"${template}$", EXACT, **options)


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        (t"{F(4, 23)} ÷ {F(22, 23)}", "(4/23) ÷ (22/23)"),
        (t"1 · {-0.003}", "1 · (−0.003)"),
        (t"{-0.003} · 1", "−0.003 · 1"),
        (t"{F(3, 2)}^2", "(3/2)²"),
        (t"{-3}²", "(−3)²"),
        (t"2 · {SUM}", "2 · (a + b)"),
        (t"2{SUM}", "2(a + b)"),
        (t"1 − {SUM}", "1 − (a + b)"),
        (t"1 + {SUM}", "1 + a + b"),
        (t"2 · ({SUM})", "2 · (a + b)"),
        (t"1 + {F(-1, 2)}", "1 − 1/2"),
        (t"1 − {F(-1, 2)}", "1 − (−1/2)"),
        (t"{F(1, 2)}/{F(1, 3)}", "(1/2)/(1/3)"),
        (t"{F(1, 2)}x", "1/2 · x"),
        (t"{2} {3}", "2 · 3"),
        (t"2 abs({SUM})/2", "2 · |a + b|/2"),
        (t"λ/cμ", "λ/(cμ)"),
        (t"1/{parse_value('1 - p')}", "1/(1 − p)"),
        (t"{parse_value('1 - p')}^n", "(1 − p)ⁿ"),
    ],
)
def test_operands_get_only_necessary_parentheses(template, expected):
    assert format_math(template) == expected


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        (t"N[{'s0'},{'a^b'}]", "N[s0,a^b]"),
        (t"P^n[i,j]", "Pⁿ[i,j]"),
        (t"(I - Q)^-1", "(I − Q)⁻¹"),
        (t"ρ^k/k!", "ρᵏ/k!"),
        (t"V_(k+1)(s) = max_a Q(s, a)", "Vₖ₊₁(s) = maxₐ Q(s, a)"),
        (t"e^(-λt)", "e^(−λt)"),
        (t'"mean wait" <= sqrt(5)', "mean wait ≤ √5"),
        (t"{Matrix([[1, 2], [3, 4]])}", "[1, 2; 3, 4]"),
        (t"{0.256:.0%} + {12345:,}", "26% + 12,345"),
    ],
)
def test_notation_prints_as_unicode(template, expected):
    assert format_math(template) == expected


def test_ascii_spells_out_symbols():
    template = t"Σ_j λμ ρ² ≤ {F(-1, 2)} · π₀"
    assert format_math(template, is_ascii=True) == "sum_j lambda mu rho^2 <= -1/2 * pi_0"


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (Answer(F(12, 11)), "12/11 ≈ 1.091"),
        (Answer(F(3, 2)), "3/2 = 1.5"),
        (Answer(F(3)), "3"),
        (np.float64(-0.5), "−0.5"),
        (parse_value("p^2/(1 - p)"), "p²/(1−p)"),
        ("$x^2$ \x1b", "$x^2$ �"),
        (pluralize(1, "state"), "1 state"),
        (pluralize(1200, "class", "classes"), "1,200 classes"),
        (pluralize(Answer(F(3, 2)), "step"), "3/2 = 1.5 steps"),
        (join_values(range(10**12), max_count=2), "0, 1, …"),
        (join_values([]), "none"),
        (t"${sum_products([(F(1, 2), 3), (-1, 4)])}$", "1/2 · 3 − 1 · 4"),
        (t"${linear_combination([(1, t'x'), (0, t'y'), (-1, t'z'), (2, t'w')])}$", "x − z + 2 w"),
    ],
)
def test_inline_values(value, expected):
    assert format_inline(value, EXACT) == expected


def test_truncated_table_states_its_row_count():
    blocks = truncate_table(["k"], ([k] for k in range(10**12)), 10**6, max_rows=2)
    assert render_text(blocks, EXACT).endswith("These are the first 2 of 1,000,000 rows.\n")


def test_blocks_pickle():
    equation = Equation(t"x = {parse_value('1/p')} + {Answer(F(1, 3))}")
    copy = pickle.loads(pickle.dumps(equation))
    assert render_text([copy], EXACT) == render_text([equation], EXACT)


OPERATORS = {"+": operator.add, "−": operator.sub, "·": operator.mul}
DIVISIONS = {"÷": operator.truediv, "/": operator.truediv}
AST_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}


def combine_operands(left, symbol, right):
    if symbol == "^":
        return t"{left[0]}^2", left[1] ** 2
    symbol = "+" if symbol in DIVISIONS and not right[1] else symbol
    template = t"{left[0]} " + Template(symbol) + t" {right[0]}"
    return template, (OPERATORS | DIVISIONS)[symbol](left[1], right[1])


def evaluate_python(tree):
    match tree:
        case ast.BinOp(left, op, right):
            return AST_OPERATORS[type(op)](evaluate_python(left), evaluate_python(right))
        case ast.UnaryOp(_, operand):
            return -evaluate_python(operand)
    return F(tree.value)


@settings(derandomize=True, max_examples=400, deadline=None)
@given(
    st.recursive(
        st.fractions(-9, 9, max_denominator=4).map(lambda value: (value, value)),
        lambda operands: st.builds(combine_operands, operands, st.sampled_from("+−·÷/^"), operands),
        max_leaves=8,
    )
)
def test_nested_templates_print_with_their_value(case):
    template, expected = case
    source = re.sub(r"\^", "**", format_math(template, is_ascii=True))
    assert evaluate_python(ast.parse(source, mode="eval").body) == expected


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text("ab2 ()[]^_/+-=,|²'\"⇒", max_size=14))
def test_malformed_notation_still_fits_its_width(notation):
    text = render_text([Equation(Template(notation))], EXACT, 12)
    assert max(map(len, text.splitlines()), default=0) <= 12

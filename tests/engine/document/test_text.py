"""Blocks as lines of text."""

import re
from fractions import Fraction as F

import pytest

from engine.document.blocks import Answer, Equation, EquationSystem, Matrix, Paragraph, Table
from engine.document.phrases import sum_products
from engine.document.spans import join_spans, measure_spans
from engine.document.text import Span, render_lines
from engine.numbers import NumberFormat
from engine.symbolic.evaluation import parse_value
from tests.engine.document.samples import FOREIGN_NAMES, build_full_report, build_named_report

TERMS = [(F(1, count), F(26, 11)) for count in range(2, 8)]
LONG_EQUATION = Equation(t"t = 1 + Qt  ⇒  t[a] = 1 + {sum_products(TERMS)} = {F(36, 11)}")


def render(blocks, width=80, **options):
    return [join_spans(line) for line in render_lines(blocks, NumberFormat(), width, **options)]


def test_system_is_aligned_at_its_relations():
    system = EquationSystem([t"x + y = 3", t"y = 1 + 1", t"= 2"])
    assert render([system]) == ["  x + y = 3", "      y = 1 + 1", "        = 2"]


@pytest.mark.parametrize("width", range(34, 100, 7))
def test_equation_never_breaks_inside_a_term(width):
    lines = render([LONG_EQUATION], width)
    assert sum(len(re.findall(r"1/\d · 26/11", line)) for line in lines) == len(TERMS)


def test_fraction_of_sums_is_stacked():
    assert render([Equation(t"h = {parse_value('p^2/(1 - p + p^2)')}")]) == [
        "          p²",
        "  h = ──────────",
        "      p² − p + 1",
    ]


def test_sum_with_two_limits_is_stacked():
    assert render([Equation(t"s = Σ_(k=0)^n x_k, n > 0")]) == [
        "       n",
        "  s =  Σ  xₖ,   n > 0",
        "      k=0",
    ]


def test_formula_wider_than_the_screen_keeps_every_term():
    formula = parse_value("1/((1 + p)^12 + q)")
    text = "".join(render([Equation(t"{formula}")], 30)).replace(" ", "")
    assert text == formula.format_text()


def test_matrix_has_brackets_and_a_rule():
    matrix = Matrix([[1, F(-1, 2), 1], [0, 1, 0], [0, 0, 1]], column_split=2)
    assert render([Equation(t"A = {matrix}")]) == [
        "      ⎡ 1  −1/2 │ 1 ⎤",
        "  A = ⎢ 0     1 │ 0 ⎥",
        "      ⎣ 0     0 │ 1 ⎦",
    ]


def test_matrices_are_separated_by_a_blank_line():
    assert render([Equation(t"A = {Matrix([[1], [2]])}")] * 2)[2] == ""


def test_matrix_wider_than_the_screen_keeps_every_entry():
    matrix = Matrix([range(100, 116), range(200, 216)], column_split=8)
    entries = re.findall(r"\d+", "\n".join(render([Equation(t"A = {matrix}")], 40)))
    assert sorted(map(int, entries)) == [*range(100, 116), *range(200, 216)]


def test_compact_equation_keeps_its_result():
    assert render([LONG_EQUATION], 50, is_compact=True) == [
        "t[a] = 1 + 1/2·26/11 + 1/3·26/11 + … = 36/11"
    ]


def test_compact_paragraph_keeps_its_answer():
    paragraph = Paragraph(t"From {'a long name ' * 9}it takes {Answer(3)} steps.")
    assert render([paragraph], 30, is_compact=True) == ["From a long name a l… 3 steps."]


def test_answer_has_its_own_role():
    (line,) = render_lines([Paragraph(t"It is {Answer(3)}.")], NumberFormat(), 80)
    assert line == (Span("It is "), Span("3", "answer"), Span("."))


def test_table_aligns_numbers_right_and_draws_rules():
    rows = [["a", F(1, 2), F(1, 2)], ["b", 0, 1]]
    table = Table(["", "a", "b"], rows, row_split=1, column_split=1)
    assert render([table]) == [
        "       a  │   b",
        "  a  1/2  │ 1/2",
        "  ─────────────",
        "  b    0  │   1",
    ]


def test_wide_table_repeats_its_row_names():
    table = Table(["", *"abcdef"], [["row", *range(1000, 1006)]])
    assert render([table], 24)[1::3] == ["  row  1000  1001  1002", "  row  1003  1004  1005"]


@pytest.mark.parametrize("width", [24, 40, 78, 120])
@pytest.mark.parametrize("is_compact", [False, True])
def test_no_line_exceeds_the_width(width, is_compact):
    names = [*FOREIGN_NAMES, "棋" * 50, "x" * 150]
    blocks = [*build_full_report().blocks, *build_named_report(names).blocks]
    lines = render_lines(blocks, NumberFormat(), width, is_compact=is_compact)
    assert max(map(measure_spans, lines)) <= width


def test_ascii_mode_writes_only_ascii():
    assert "".join(render(build_full_report().blocks, is_ascii=True)).isascii()

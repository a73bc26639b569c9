"""The syntax of expressions, their values and their limits."""

from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import InputError
from engine.symbolic.evaluation import evaluate_expression, parse_value
from engine.symbolic.expression import format_text
from engine.symbolic.parser import parse_rule_expression

VALUES = {"p": Fraction(2, 5), "q": Fraction(1, 3), "λ": Fraction(3), "μ": Fraction(4)}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1-0.4", "3/5"),
        ("1 − 0,4", "3/5"),
        ("2p", "4/5"),
        ("p(1-q)", "4/15"),
        ("(1-p)(1-q)", "2/5"),
        ("p²", "4/25"),
        ("p^2", "4/25"),
        ("p**-2", "25/4"),
        ("p⁻¹", "5/2"),
        ("-p^2", "-4/25"),
        ("2^3^2", "512"),
        ("pq^2", "2/45"),
        ("p^2q", "4/75"),
        ("λ/(λ+μ)", "3/7"),
        ("lambda/(lambda+µ)", "3/7"),
        ("2λμ", "24"),
        ("2e-1", "1/5"),
        ("1-25%", "3/4"),
        ("½p", "1/5"),
        ("1/2*p", "1/5"),
        ("1/2/p", "5/4"),
        ("3×p÷2", "3/5"),
    ],
)
def test_value_of_expression(text, expected):
    assert parse_value(text, VALUES) == Fraction(expected)


def test_defined_name_is_not_a_product():
    assert parse_value("pq", {**VALUES, "pq": Fraction(7)}) == 7


@pytest.mark.parametrize("text", ["p1", "p_1", "p₁"])
def test_spellings_of_an_indexed_name_agree(text):
    assert parse_value(text).parameters == ("p1",)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1/2p", "position 4: a product after a division is ambiguous"),
        ("1/pq", "ambiguous"),
        ("1/2(1-p)", "ambiguous"),
        ("1-", "position 3: expected a number, a name or '\\('; got the end"),
        ("(1-p", "position 5: expected '\\)'"),
        ("1 2", "position 3: expected an operator"),
        ("1-$", "position 3"),
        ("1-n", "n is reserved"),
        ("π", "reserved"),
        ("lamda", "'lamda' is not a defined parameter"),
        ("1/(p-p)", "divides by zero"),
        ("2^p", "needs a value for p"),
        ("p^0.5", "needs an integer"),
        ("2rest", "rest must be a whole entry"),
        ("p^201", "degree"),
        ("9^9^9^9", "bits"),
        ("(a+b+c+d+f+g)^100", "terms"),
        ("(a+b+c+d)^8(f+g+h)^8", "terms"),
        ("+".join(f"p{index}" for index in range(21)), "free parameters"),
        ("(" * 30 + "p" + ")" * 30, "nesting"),
        ("-" * 900 + "p", "nesting"),
        ("p" + "/2" * 900, "nesting"),
        ("1+" * 2000 + "1", "characters"),
    ],
    ids=lambda argument: argument[:20],
)
def test_invalid_expression_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        parse_value(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("min(i, 2) + max(i, 7, 1)", 9),
        ("(i+1) mod 3 + (i+2)%4 + mod(-1, i)", 7),
        ("binomial(i, 2)", 10),
        ("2abs(1-i)", 8),
        ("50% * i", Fraction(5, 2)),
        ("0 < i <= 5", 1),
        ("i = 4 or not i ≠ 5", 1),
        ("i > 5 and 1/(i-5) > 0", 0),
    ],
)
def test_value_of_rule_expression(text, expected):
    assert evaluate_expression(parse_rule_expression(text, ["i"]), {"i": Fraction(5)}) == expected


def test_tuple_is_parsed():
    assert format_text(parse_rule_expression("(n - 1, j+1)", ["n", "j"])) == "(n−1,j+1)"


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.text("pqλ0129 +-*/^().,e²%<=_", max_size=12))
def test_any_text_gives_a_value_that_reads_back_or_an_input_error(text):
    try:
        value = parse_value(text)
    except InputError:
        return
    if not isinstance(value, Fraction) and value.coefficient_bits < 300:
        assert parse_value(value.format_text()) == value

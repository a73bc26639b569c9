"""Rules with ranges, conditions and tuple states."""

from fractions import Fraction

import pytest

from engine.errors import InputError
from engine.formats.chain.loading import parse_chain
from tests.engine.formats.samples import format_matrix, format_values

RUIN = "N = 4\ni -> i+1 : p for i in 1..N-1\ni -> i-1 : 1-p for i in 1..N-1\n"


def test_gamblers_ruin_as_a_formula():
    chain = parse_chain(RUIN)
    assert str(chain.absorption_probabilities[1, 1]) == "p**2/(2*p**2 - 2*p + 1)"
    assert str(chain.absorption_times[1]) == "2/(2*p**2 - 2*p + 1)"


def test_size_is_a_parameter():
    assert parse_chain(RUIN, parameters={"N": 11, "p": "1/2"}).states == list(map(str, range(12)))


def test_size_stays_fixed_among_free_parameters():
    assert parse_chain("p = 1/2\n" + RUIN, symbolic=True).parameters == ("p",)


@pytest.mark.parametrize(
    "text",
    [
        "i -> i+1 : 1/2 for i in 0..1\ni -> i : rest for i in 0..2",
        "Title\nn→n+1 0,5 for n in 0..1  # up\r\nn → n 50% for n in 0..1",
        "N = 2\ni -> j : 1/2 for i in 0..N-1, j in i..i+1\nN -> N : 1",
        "i -> min(i+d, 2): 0.5 for i in 0..2 for d in 0..1",
        "i -> j : 1/2 for i = 0..1, j = 0..2 if 0 <= j - i <= 1",
        "i -> i+1 : 1/2 for i in 0..1\n0 -> 0 1/2\n1 1 1/2\n2 -> 3 : 1 if 1 > 2",
    ],
)
def test_spellings_give_the_same_chain(text):
    assert format_matrix(parse_chain(text)) == "1/2 1/2 0; 0 1/2 1/2; 0 0 1"


@pytest.mark.parametrize(
    ("text", "states"),
    [
        ("i -> i-1 : 1 for i in -1..1", "-2 -1 0 1"),
        ("(i,j) -> (j,i) : 1 for i in 9..10, j in 9..10", "(9,9) (9,10) (10,9) (10,10)"),
        ("start -> 1 : 1\ni -> mid : 1 for i in 0..1\nmid -> s0 : 1", "0 1 start mid s0"),
        ("(i,on) -> (i,off) : 1 for i in 0..1", "(0,on) (1,on) (0,off) (1,off)"),
        ('N = 1\ni -> "N" : 1 for i in 0..N', "0 1 N"),
        ("i -> i-1 : i/2 for i in 0..2\ni -> i+1 : 1-i/2 for i in 0..2", "0 1 2"),
    ],
)
def test_names_and_order_of_states(text, states):
    assert parse_chain(text).states == states.split()


def test_size_without_a_definition_is_evaluated_as_a_state():
    chain = parse_chain("i -> i+1 : 1 for i in 0..N-1\nN -> 0 : 1", parameters={"N": 2})
    assert format_values(chain.stationary) == "1/3 1/3 1/3"


def test_powers_may_have_any_sign_and_size():
    chain = parse_chain("ctmc\ni -> 9 : -(-2/3)^(40i - 41) for i in 0..2")
    assert chain.exit_rates[:3].tolist() == [Fraction(2, 3) ** k for k in (-41, -1, 39)]


def test_floats_agree_with_fractions():
    text = "N = 12\ni -> j : binomial(N,j) (i/N)^j (1-i/N)^(N-j) for i in 0..N, j in 0..N"
    exact, floats = (parse_chain(text, exact=exact).to_array() for exact in (True, False))
    assert floats == pytest.approx(exact.astype(float), rel=1e-14)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\ni -> i+1 : 1/(2-i) for i in 1..3", "line 2: For i = 2: .* divides by zero"),
        ("i -> i/2 : 1 for i in 0..3", "line 1: For i = 1: 'i/2' is not an integer"),
        ("i -> j : 1/2 for i in 0..1, j in 0..i", "line 1: For i = 0, j = 0: Row '0' sums to 1/2"),
        (
            "i -> 9 : i/2 for i in 0..3\ni -> 8 : rest for i in 0..3",
            "line 2: For i = 3: .* is -0.5",
        ),
        ("i -> i+1 : 1 for i in 0..N", "size N needs an integer value"),
        ("N = 1/2\ni -> i+1 : 1 for i in 0..N", "line 2: 'N' is not an integer"),
        ("i -> i+1 : 1 for i in 0:3", "line 1: A range is"),
        ("i -> i+1 for i in 0..3", "line 1: A rule is"),
        ("for i in 0..3: i -> i+1 : 1", "line 1: A rule is"),
        ("ctmc\ni -> i-1 i μ for i in 1..3", "line 2: A rule is"),
        ("i -> i+1 : 1 for 0 <= i <= 3", "'for' takes ranges"),
        ("i -> 0 : p for i in 1..9999\ni -> i : rest for i in 1..9999", "Give p a value"),
        ("i -> j : 1 for i in 0..j, j in 0..2", "range of i uses j"),
        ("i = 1\ni -> i+1 : 1 for i in 0..2", "index i is already defined"),
        ("i -> i+1 : 1 for i in 1..0", "each range is empty"),
        ("i -> i+1 : 1 for i in 0..10^15", "exceed the limit of 5,000,000"),
        ("(i,j) -> 0 : 1 for i in 0..9999, j in 0..9999", "100,000,000 instances"),
        ("i -> i+1 : 1 for i in 0..200000", "states exceed the limit of 200,000"),
    ],
)
def test_error_names_the_line_and_the_indices(text, message):
    with pytest.raises(InputError, match=message):
        parse_chain(text)

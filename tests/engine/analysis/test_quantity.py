import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.analysis.bus.inputs import BusInputs
from engine.analysis.bus.results import BusAnalysis
from engine.analysis.quantity import format_quantity_key, parse_quantity_key
from engine.errors import InputError


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("kept", ("kept",)),
        ("N[s0, s1]", ("N", "s0", "s1")),
        ("N[(0,1),(1,0)]", ("N", "(0,1)", "(1,0)")),
        ('N["a, b","say ""hi"""]', ("N", "a, b", 'say "hi"')),
        ("exit[0,(,1]", ("exit", "0", "(", "1")),
    ],
)
def test_key_is_parsed(text, expected):
    assert parse_quantity_key(text) == expected


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text('ab, "()[]', max_size=5), max_size=3))
def test_formatted_key_parses_back(arguments):
    assert parse_quantity_key(format_quantity_key(("N", *arguments))) == ("N", *arguments)


@pytest.mark.parametrize(
    ("key", "message"),
    [(("speed",), "No quantity is called 'speed'"), (("wait",), r"Write wait\[SETUP\]; got 0")],
)
def test_unknown_key_is_named(key, message):
    with pytest.raises(InputError, match=message):
        BusAnalysis(BusInputs()).evaluate_quantity(key)

"""Parameters: their values, their ranges, and the chains that they give."""

from fractions import Fraction

import pytest

from engine.errors import InputError
from tests.engine.formats.samples import (
    build_chain,
    format_matrix,
    format_values,
    list_fixes,
    read_definition,
)

GAME = "s -> win p\ns -> lose p\ns -> s rest\n"


def test_only_independent_parameters_are_listed():
    definition = read_definition("q = 1 - p\np = 2/5\nk = 2\na -> b q^k*r\na -> c rest")
    assert definition.resolve_values() == {"p": Fraction(2, 5), "k": 2, "r": None}
    assert [name for name, p in definition.parameters.items() if p.is_size] == ["k"]


def test_chain_is_solved_again_where_a_transition_vanishes():
    definition = read_definition(GAME)
    assert format_values(definition.build().absorption_probabilities) == "1/2 1/2"
    assert format_values(definition.build({"p": 0}, exact=True).long_run()) == "1 0 0"


def test_rest_keeps_its_digits_in_floats():
    chain = read_definition("a -> a 0.999999999999\na -> b rest").build()
    assert chain.absorption_times[0] == pytest.approx(1e12, rel=1e-14)


def test_greek_parameter_is_set_by_its_spelling():
    chain = read_definition("ctmc\na -> b λ").build({"lambda": "1/4"}, exact=True)
    assert chain.absorption_times[0] == 4


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"x": 1}, "No parameter is called 'x'. The parameters are p."),
        ({"p": "r"}, "must be a number"),
        ({"q": "0.1"}, r"sums to p\+q"),
    ],
)
def test_bad_values_are_refused(values, message):
    with pytest.raises(InputError, match=message):
        read_definition("p = .5\nq = 1-p\na -> b p\na -> c q").build(values)


@pytest.mark.parametrize(
    ("text", "name", "expected"),
    [
        ("p = 2/5\n1-p p\n0 1", "p", "0 1"),
        (GAME, "p", "0 1/2"),
        ("p = .1\nq = 2/3\na -> b p\na -> c q\na -> a rest", "p", "0 1/3"),
        ("r = 2\na -> b 1/r\na -> c rest", "r", "1 8"),
        ("ctmc\nμ = 3\na -> b μ", "μ", "0 12"),
        ("d = .85\ndamping = d\na -> b", "d", "0 1"),
        ("N = 4\ni -> i+1 : 1 for i in 1..N-1", "N", "2 20"),
    ],
)
def test_range_keeps_every_weight_valid(text, name, expected):
    assert format_values(read_definition(text).get_range(name)) == expected


@pytest.mark.parametrize(
    "text",
    [
        GAME,
        "a -> b p\na -> c 3q\na -> a rest",
        "a -> b p-q\na -> c rest",
        "a -> b 1/r\na -> c rest",
    ],
)
def test_completed_values_keep_every_transition(text):
    definition = read_definition(text)
    chain = definition.build(definition.complete_values())
    assert len(chain.transitions.entries.weights) == len(
        definition.build().transitions.entries.weights
    )


@pytest.mark.parametrize(
    "text",
    [
        "a -> b\na -> c\nb -> c",
        "a -> b, c\nb -> c",
        "a b\na c\nb c",
        "from,to\na,b\na,c\nb,c",
        "target,source\nb,a\nc,a\nc,b",
    ],
)
def test_links_give_pagerank(text):
    with pytest.raises(InputError) as error:
        build_chain(text)
    assert ("damping", "0.85") in list_fixes(error)
    assert (
        format_values(build_chain(text, damping="0.85").stationary)
        == "800/4049 1140/4049 2109/4049"
    )


@pytest.mark.parametrize("text", ["1 -> 2,3\n2 -> 3", "my page -> b, c\nb -> my page"])
def test_list_of_targets_is_no_weight(text):
    assert format_matrix(build_chain(text, damping=1)).startswith("0 1/2 1/2")


def test_weighted_links_are_followed_in_proportion():
    assert format_matrix(build_chain("a -> a 1\na -> b 3", damping=1)) == "1/4 3/4; 1/2 1/2"

"""Edits of a chain's text."""

import pytest

from engine.errors import InputError
from engine.formats.chain import editing
from engine.formats.chain.options import ReadOptions
from engine.limits import STANDARD_LIMITS
from engine.source import Source
from tests.engine.formats.samples import (
    CASES,
    build_chain,
    create_source,
    format_matrix,
    format_values,
    read_definition,
)

WEATHER = "# Weather\n,a,b,c\na,1/2,1/4,0.25\nb,1/2,0,1/2\nc,0,0,1\n"
RUIN = "N = 3\np = 2/5\ni -> i+1 : p for i in 1..N-1\ni -> i-1 : 1-p for i in 1..N-1\n"


def replace_entry(text, *arguments, values=frozendict()):
    return editing.replace_entry(
        Source("", text), ReadOptions(), STANDARD_LIMITS, values, *arguments
    )


def test_csv_is_aligned_for_the_editor():
    text = editing.get_editable_text(Source("w.csv", WEATHER), ReadOptions(), STANDARD_LIMITS, {})
    assert (
        text == "# Weather\n   a    b    c\na  1/2  1/4  0.25\nb  1/2  0    1/2\nc  0    0    1\n"
    )


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("totals.csv", {"normalise": True}),
        ("events.csv", {"fit": True}),
        ("prism-ctmc.tra", {}),
        ("storm.tra", {"first_state": 1}),
        ("decimal-comma.mtx", {}),
        ("cover-sheet.xlsx", {}),
        ("percentages.csv", {}),
        ("greek.txt", {"damping": "0.85"}),
        ("greek.txt", {"rates": True}),
        ("expressions.txt", {"first_state": 1}),
        ("latex.txt", {"transpose": True, "normalise": True}),
    ],
)
def test_editable_text_needs_no_options(name, options):
    data = (CASES / "chain" / name).read_bytes()
    text = editing.get_editable_text(
        create_source(data, name), ReadOptions(**options), STANDARD_LIMITS, {}
    )
    expected = build_chain(data, name, **options)
    chain = editing.read_chain(Source(name, text)).build(exact=True)
    assert chain.states == expected.states
    assert format_matrix(chain) == format_matrix(expected)


@pytest.mark.parametrize(
    ("text", "edit", "expected"),
    [
        (WEATHER, "a a 1/3", "1/3 1/3 1/3"),
        (WEATHER, "a b 0", "2/3 0 1/3"),
        (WEATHER, "a a 1", "1 0 0"),
        (WEATHER, "a a p", "1/2 1/4 1/4"),
        (WEATHER, "a a 1-2q", "1/2 1/4 1/4"),
        (WEATHER, "a a p=1/5", "1/5 2/5 2/5"),
        (WEATHER, "a b rest", "1/2 1/4 1/4"),
        ("a -> b .2\na -> c .3\na -> a rest", "a b 0,5", "1/5 1/2 3/10"),
        ("a -> b 1", "a b 25%", "3/4 1/4"),
        ("-2 2\n3 -3", "0 1 5", "-5 5"),
        ("-2 2\n3 -3", "0 1 lambda", "-2 2"),
    ],
)
def test_rest_of_the_row_follows_an_entry(text, edit, expected):
    assert format_values(build_chain(replace_entry(text, *edit.split())).to_array()[0]) == expected


def test_new_parameter_makes_the_row_a_formula():
    text = replace_entry(WEATHER, "a", "a", "p")
    assert text.splitlines()[:4] == [
        "# Weather",
        "p = 1/2",
        "   a    b        c",
        "a  p    (1-p)/2  (1-p)/2",
    ]


def test_other_rows_keep_their_parameters():
    text = replace_entry(RUIN, "1", "2", "1/2", values={"N": 4})
    chain = read_definition(text).build(symbolic=True)
    assert format_values(chain.to_array()[1:3]) == "1/2 0 1/2 0 0; 0 1 - p 0 p 0"


def test_edited_rules_keep_their_size():
    text = replace_entry(replace_entry(RUIN, "1", "2", "1/2"), "1", "2", "q")
    assert text.count("if i != 1\n") == 2
    rows = read_definition(text).build({"N": 4}, symbolic=True).to_array()
    assert format_values(rows[1:4]) == "1 - q 0 q 0 0; 0 1 - p 0 p 0; 0 0 1 - p 0 p"


def test_edited_row_leaves_every_rule_that_gives_it():
    rules = (
        "ctmc\n(i,j) -> (j,i) : 1 for i in 0..1, j in 0..1 if i < j or j < i\n(0,1) -> off : 2\n"
    )
    chain = build_chain(replace_entry(rules, "(0,1)", "off", "5"))
    assert format_matrix(chain) == "-6 1 5; 1 -1 0; 0 0 0"


def test_entry_is_offered_as_it_was_typed():
    source = Source("", "q = 1 - p\na -> b q\na -> c rest")
    texts = [
        editing.get_entry_text(source, ReadOptions(), STANDARD_LIMITS, {}, "a", name)
        for name in "abc"
    ]
    assert texts == ["0", "q", "rest"]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ("a a 3/2", "from 0 to 1"),
        ("c c 1/2", "no other transition"),
        ("a a 1/", "position 3"),
        ("a z 1", "No state"),
    ],
)
def test_bad_entry_is_refused(edit, message):
    with pytest.raises(InputError, match=message):
        replace_entry(WEATHER, *edit.split())


def test_values_replace_definitions_and_keep_comments():
    text = "# Queue\nctmc\nlambda = 1, K = 2  # per hour\na -> b μ\n"
    expected = "# Queue\nctmc\nμ = 3\nlambda = 1/2, K = 10  # per hour\na -> b μ\n"
    assert editing.set_parameters(text, {"λ": "1/2", "K": 10, "mu": 3}) == expected

"""Observed sequences and event logs."""

import pytest

from engine.errors import InputError
from engine.formats.chain.sequences import list_columns
from engine.limits import STANDARD_LIMITS
from tests.engine.formats.samples import (
    CASES,
    build_chain,
    create_source,
    create_workbook,
    format_matrix,
    list_fixes,
    read_definition,
)

EVENTS = (CASES / "chain" / "events.csv").read_text()


def count_transitions(text, name="data.csv", **options):
    fit = read_definition(text, name, **({"fit": True} | options)).fit
    pairs = zip(*fit.counts.nonzero(), strict=True)
    return {f"{fit.states[i]}>{fit.states[j]}": fit.counts[i, j] for i, j in pairs}


def test_one_state_a_line():
    chain = build_chain((CASES / "chain" / "sequence.txt").read_text(), fit=True)
    assert format_matrix(chain) == "1/2 1/2; 2/3 1/3"


def test_state_seen_only_last_is_absorbing():
    chain = build_chain(EVENTS, fit=True)
    assert format_matrix(chain) == "0 1/2 1/2; 0 0 1; 0 0 1"
    assert chain.notes[-1].endswith("made absorbing: exit.")


SPELLINGS = [
    "a\na\nb\na\nb\n",
    "weather\r\na\r\na\r\n\r\nb\r\na\r\nb",
    '"a",\n"a",\n"b",\n"a",\n"b",\n',
    "a a b a b",
    "a, a, b\nb, a, b\n",
    "a;a;b;a\na;b;;\n",
    "a -> a -> b -> a -> b",
    "['a', 'a', 'b', 'a', 'b']",
    "u1 a a\nu2 a b a\nu3 a b",
    "a\na\nb\nNA\nb\na\nb\n",
    ",state\n0,a\n1,a\n2,b\n3,a\n4,b\n",
    "day,weather\n10,b\n1,a\n2,a\n3,b\n9,a\n",
    "My record\n\ndate;sky\n01/02/2024;b\n28/01/2024;a\n29/01/2024;a\n30/01/2024;b\n31/01/2024;a\n",
    "time,x\n1:00 PM,b\n9:00 AM,a\n10:00 AM,a\n11:00 AM,b\n12:00 PM,a\n",
    "customer_id,quarter,rating\n7,2024Q1,b\n7,2023Q4,a\n7,2023Q3,a\n8,2023Q3,b\n8,2023Q4,a\n8,2024Q1,b",
    "from,to\na,a\na,b\nb,a\na,b\n",
    "id,t1,t2,t3\n1,a,a,b\n2,b,a,b\n",
]


@pytest.mark.parametrize("text", SPELLINGS)
def test_spellings_give_the_same_counts(text):
    assert count_transitions(text) == {"a>a": 1, "a>b": 2, "b>a": 1}


@pytest.mark.parametrize("text", SPELLINGS)
def test_data_offers_the_fit(text):
    with pytest.raises(InputError) as error:
        build_chain(text)
    assert ("fit", True) in list_fixes(error)


@pytest.mark.parametrize(
    "text",
    [
        "0\na\na\nb\na\nb\n",
        'My record\n""\nstate\na\na\nb\na\nb\n',
        ",0\n0,a\n1,a\n2,b\n3,a\n4,b\n",
        "1 a\n2 a\n3 b\n4 a\n5 b\n",
        '> x\n [1] "a" "a" "b"\n [4] "a" "b"\n',
        "[1] a a b a b\nLevels: a b",
        'c("a", "a", "b",\n  "a", "b")',
        "array(['a', 'a', 'b',\n       'a', 'b'], dtype='<U1')",
        "a > a > b\nb > a > b",
        "id,2019,2020,2021\n1,a,a,b\n2,b,a,b\n",
        ",0,1,2\n0,a,a,b\n1,b,a,b\n",
        "from,to,time\na,a,1\na,b,2\nb,a,3\na,b,4\n",
        "year,month,state\n2025,1,b\n2025,2,a\n2025,3,b\n2024,11,a\n2024,12,a\n",
        "dia;sky\n13.01.2024;b\n09.01.2024;a\n10.01.2024;a\n11.01.2024;b\n12.01.2024;a\n",
    ],
)
def test_output_of_other_programs_gives_the_same_counts(text):
    assert count_transitions(text) == {"a>a": 1, "a>b": 2, "b>a": 1}


def test_integers_written_as_floats_are_the_same_states():
    assert count_transitions("1\n2.0\n1.000e+00\n2\n1\n") == {"1>2": 2, "2>1": 2}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "mood\nup\ndown\nup\ndown\n",
            [{"up>down": 2, "down>up": 1}, {"mood>up": 1, "up>down": 2, "down>up": 1}],
        ),
        ("mouse,state\nx,a\nx,b\ny,a\ny,b\n", [{"a>b": 2}, {"a>b": 2, "b>a": 1}]),
        ("time,state\n23:58,a\n23:59,b\n00:00,c\n", [{"a>b": 1, "b>c": 1}]),
        ("day,state\n1,a\n2,b\n1,c\n2,a\n", [{"a>b": 1, "b>c": 1, "c>a": 1}]),
        ("id,state\n1,a\n2,b\n3,a\n", [{"a>b": 1, "b>a": 1}]),
        ("u1,a\nu1,b\nu2,a\n", [{"u1>a": 1, "u1>b": 1, "u2>a": 1}]),
    ],
)
def test_each_fix_of_ambiguous_data_gives_its_reading(text, expected):
    with pytest.raises(InputError) as error:
        count_transitions(text)
    assert [count_transitions(text, **{k: x}) for k, x in list_fixes(error)] == expected


def test_event_log_in_a_workbook():
    rows = [line.split(",") for line in EVENTS.split()]
    assert count_transitions(create_workbook(rows), "log.xlsx") == count_transitions(EVENTS)


def test_names_may_have_spaces():
    assert count_transitions("sun\nlight rain\nsun\n") == {"sun>light rain": 1, "light rain>sun": 1}


def test_log_with_a_numeric_last_column_is_no_list_of_transitions():
    with pytest.raises(InputError) as error:
        build_chain("time,room,visitor\n09:00,hall,1\n09:01,shop,1\n09:02,hall,1\n")
    assert list_fixes(error) == [("fit", True)]


def test_columns_are_chosen_by_name():
    text = "k,who,where\n2,x,b\n1,x,a\n1,y,b\n2,y,c\n"
    counts = count_transitions(text, state_column="Where", id_column="who", time_column="k")
    assert counts == {"a>b": 1, "b>c": 1}
    assert list_columns(create_source(text), STANDARD_LIMITS) == ["k", "who", "where"]


@pytest.mark.parametrize(("text", "expected"), [("SSRRS", 4), ("SSR\nRSR\n", 4)])
def test_characters_are_states_only_on_request(text, expected):
    for options in ({}, {"fit": True}):
        with pytest.raises(InputError) as error:
            build_chain(text, **options)
        assert list_fixes(error) == [("characters", True)]
    assert sum(count_transitions(text, characters=True).values()) == expected


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (EVENTS, {"state_column": "place"}, "No column is called 'place'. The columns are 'time'"),
        ("p,q,r\n1,x,a\n2,x,b\n3,y,a", {}, "Choose the column that holds the state"),
        ("time,who,state\n1,x,a\n1,y,b\n2,x,b", {}, "same time"),
        ("date,state\n01/02/2024,a\n02/01/2024,b\n03/01/2024,a", {}, "line 2: .*day or the month"),
        ("time,state\n1,a\nsoon,b\n3,a", {}, "line 3: 'soon' is not a time"),
        ("id,state\n1,a\n,b\n1,a", {}, "line 3: This row has no 'id'"),
        ("\n".join(f"{k / 7}" for k in range(500)), {}, "500 distinct states in 500 observations"),
        (",a,b\na,18,2\nb,3,7", {}, "table of transitions"),
        ("from,to,count\na,b,3\nb,a,2", {}, "table of transitions"),
        ("0.5 0.5\n0.2 0.8", {}, "table of transitions"),
        ("a", {}, "at least 2 states"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_bad_data_names_its_cause(text, options, message):
    with pytest.raises(InputError, match=message):
        count_transitions(text, **options)

"""Tables and grids, as people type and save them."""

from contextlib import suppress
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.analysis.mdp.inputs import MDPInputs
from engine.analysis.mdp.results import MDPAnalysis
from engine.errors import InputError
from engine.formats.mdp.definition import MDPDefinition
from engine.formats.mdp.reader import parse_mdp
from engine.limits import KIOSK_LIMITS
from engine.mdp import solve_mdp
from engine.source import Source

HEADER = "state action next probability reward\n"


def solve_start(text, exact=True, **parameters):
    mdp = parse_mdp(text, parameters=parameters, exact=exact)
    return solve_mdp(mdp).values[mdp.start]


@pytest.mark.parametrize("exact", [True, False])
@pytest.mark.parametrize(
    "text",
    [
        "a go a 1/2 1\na go b 1/2 3",
        HEADER + "a go a 0.5 1\na go b rest 3",
        "Exercise 3\n\n" + HEADER + "a go a 50% 1 # stays\na go b 50% 3",
        "reward,next,probability,action,state\n1,a,0.5,go,a\n3,b,0.5,go,a\n,,,,",
        "State;Action;Next state;Probability;Reward\r\na;go;a;0,5;1\r\na;go;b;0,5;3",
        ",s,a,s',p,r\n0,a,go,a,0.5,1\n1,a,go,b,0.5,3",
        ",a,go,a,0.5,1\n,a,go,b,0.5,3",
        "| s | a | next | p | r |\n|---|---|---|---|---|\n|a|go|a|½|1|\n|a|go|b|½|3|",
        "a go a 50 1\na go b 50 3",
        "a go a 1/4 0\na go a 1/4 2\na go b 1/2 3",
        "p = 1/2\nq = 1 - p\nR = 3\na go a p R/3\na go b q R",
        "state,action,next,probability,reward,done\n0,0,0,0.5,1,False\n0,0,0,0.5,3,True",
        "(0,0),go,(0,0),0.5,1\n(0,0),go,(0,1),0.5,3",
    ],
)
def test_table_forms_give_one_value(text, exact):
    assert solve_start(text, exact) == pytest.approx(4)


@pytest.mark.parametrize(
    "text",
    [
        "grid\nstep_reward = -1\n. . +5.5\nS # -1",
        "GRID\r\nstep_reward=-1\r\n\r\n.\t.\t5,5\r\nS\t#\t−1\r\n",
        "grid,,\nstep_reward = -1,,\n.,.,5.5\nS,#,-1\n,,",
        '"grid";;\nstep_reward = -1;;\n".";".";"5,5"\n"S";"#";"-1"',
        "# A title\nstep_reward = -1\ngrid\n.. 11/2\nS# -1",
        "grid\nstep_reward = -c\nc = 1\nR = 11\n. . R/2\nS # -c",
    ],
)
def test_grid_forms_give_one_value(text):
    assert solve_start(text) == Fraction(5, 2)


def test_cliff_pays_its_number_and_returns_to_the_start():
    mdp = parse_mdp("grid\nstep_reward = -1\nS -100>S")
    assert mdp.list_outcomes(1) == [(1, 0, -100)]


def test_override_reaches_dependent_parameters():
    assert solve_start("p = 1/2\nq = 1 - p\na go a p 1\na go b q 1", p="3/4") == 4


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("a go b 1 0\nb go A 1 0", "'A' has no action, so it is terminal, unlike 'a'"),
        ("grid\n. +1", "the start is (0,0)"),
        ("x = 3\ngrid\nS +1", "'x' is not used"),
        ("state action next reward\na go b 1", "each probability is 1"),
        ("a go b 0.3333 0\na go c 0.3333 0\na go d 0.3333 0", "rescaled"),
        (
            "state,action,next,probability,reward,remark\na,go,b,1,0,easy",
            "Ignored the column 'remark'",
        ),
    ],
)
def test_adjustment_is_noted(text, note):
    assert note in " ".join(MDPDefinition(Source("", text)).notes)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no transitions"),
        (
            "a go a 0.5 1\na go b 0.4 3",
            "line 1: Action 'go' in state 'a' has probabilities that sum to 0.9",
        ),
        ("a go b 0.33 0\na go c 0.33 0\na go d 0.33 0", "sum to 0.99"),
        ("a go a 1.5 1\na go b rest 3", "line 2: .* the probability -0.5"),
        ("a go a rest 1\na go b rest 3", "one probability 'rest'"),
        ("a go b 1 0\nb go c 1", "line 2: This row has 4 cells, not 5"),
        ("a go b\nb go c 1 0", "line 1: This row has 3 cells, not 5"),
        ("a,go,,1,0", "column 'next' is empty"),
        ('a,go,b,1,"1,200"', "'1,200' may be"),
        ("a go b 1 (4)", "may be negative"),
        ("grid\nS (4)", "may be negative"),
        ("a go b p 0", "parameter p has no value"),
        ("state action next probability cost\na go b 1 3", "'cost' is not a known column"),
        ("gamma: 0.9\na go b 1 0\nb go c 1 1", "Write the discount as 'gamma = 0.9'"),
        ("a;go;b;0,5;1.200\na;go;c;0,5;1", "thousands separator"),
        ("grid\nS;;1\n.;;-1", "line 2: A cell is empty"),
        ("discount = 0.9\na go b 1 0", "Name it gamma"),
        ("gamma = 2\na go b 1 0", "γ must be from 0 to 1; got 2"),
        ("grid", "no rows"),
        ("grid\n. . +1\nS .", r"line 3: Row 1 of the grid, 'S \.', has 2 cells, but row 0 has 3"),
        ("grid\nS S +1", r"Cell \(0,1\), 'S', is a second start"),
        ("grid\nS ? +1", r"Cell \(0,1\), '\?', is not valid"),
        ("grid\nS - +1", r"Cell \(0,1\), '-', is not valid"),
        ("grid\nS G", "parameter G, which has no value"),
        ("grid\n# 1", "no start"),
        ("grid\nslip = 1.5\nS +1", "slip must be from 0 to 1; got 1.5"),
        ("grid\nslipp = 0.5\nS +1", "Name it slip"),
        ("grid\n" + ("." * 500 + "\n") * 500, "states exceed the limit of 200,000"),
    ],
    ids=lambda value: value[:30],
)
def test_invalid_text_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        parse_mdp(text)


def test_unknown_override_is_refused():
    with pytest.raises(
        InputError, match=r"No parameter is called 'q'\. They are: slip, step_reward, γ"
    ):
        solve_start("grid\nS +1", q=1)


def draw_rows(cells, width, prefixes):
    rows = st.lists(
        st.lists(st.sampled_from(cells), min_size=width, max_size=width + 1), max_size=4
    )
    return st.builds(
        lambda prefix, separator, rows: "\n".join([*prefix, *map(separator.join, rows)]),
        st.lists(st.sampled_from(prefixes), max_size=3, unique=True),
        st.sampled_from([" ", ",", ";", "\t"]),
        rows,
    )


DEFINITIONS = [
    "gamma = 1/2",
    "gamma = 0",
    "gamma = p",
    "p = 1",
    "p = 1/q",
    "slip = 1",
    "p = 10^400",
]
GRID_CELLS = [*"...#S01p", "", "-1>S", ">S", "1e300", "1/0", "p^9", '"', "rest"]
TABLE_CELLS = [*"ab110p", "", "1/2", "rest", "-1", "1e300", "nan", '"', "->", "#", "state", "next"]


@settings(max_examples=80, derandomize=True, deadline=None)
@given(
    draw_rows(GRID_CELLS, 2, DEFINITIONS).map("grid\n".__add__)
    | draw_rows(TABLE_CELLS, 5, [*DEFINITIONS, HEADER])
    | st.text(max_size=40),
    st.sampled_from(["auto", "float"]),
)
def test_any_text_gives_a_result_or_an_input_error(text, precision):
    with suppress(InputError):
        result = MDPAnalysis(MDPInputs(Source("x", text)), precision, KIOSK_LIMITS).build_json()
        assert result["start"] in result["states"]

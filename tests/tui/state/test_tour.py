"""Reading, migrating and extending tour files."""

import pytest

from engine.analysis.chain.inputs import ChainInputs
from engine.errors import InputError
from engine.source import Source
from tests.compatibility.test_format_1 import FIXTURES
from tui.state.tour import Stop, append_stop, evaluate_captions, load_tour
from tui.state.views.chain import ChainViewState

STOP = Stop(
    "chain",
    'A "caption" with \\ and {=classes}',
    ChainInputs(Source("a.txt", 'a b p\na """ 1-p\n'), parameters=frozendict(p="1/3")),
    ChainViewState(view="n", cursor=(0, 1)),
)
COMMENTED_TOUR = """\
# My talk
version = 1

# The opening
[[stop]]
tab = "chain"  # not the bus
view = { view = "n", column = 1 }  # visits to s1

[[stop]]
tab = "bus"
[stop.view]
# Compare the two
view = "laws"

[[stop]]
tab = "automaton"
# The end
"""


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ('tab = "rook"', "rook"),
        ('tab = "bus"\ninputs = { lambda = 2 }', "unknown field `lambda`"),
        ('tab = "bus"\ninputs = { service = 0 }', "μ must be"),
        ('tab = "bus"\nview = { view = "pie" }', "got 'pie'"),
        ('tab = "bus"\nview = { row = "top" }', "Expected `int`"),
        ('tab = "knight"\nview = { pawn = "z9" }', "'z9'"),
        ('tab = "chain"\ncaption = "{=N[s0,s9]}"', "'s9'"),
        ('tab = "chain"\ninputs = { source = { name = "secret.csv" } }', "No example"),
    ],
)
def test_invalid_stop_is_named(table, message):
    text = f'version = 1\n[[stop]]\ntab = "bus"\n[[stop]]\n{table}\n'
    with pytest.raises(InputError, match=f"Stop 2: .*{message}"):
        evaluate_captions(load_tour(Source("tour.toml", text)))


def test_later_format_is_refused():
    with pytest.raises(InputError, match="version 3"):
        load_tour(Source("tour.toml", "version = 3"))


def test_row_and_column_of_format_1_become_the_cursor():
    assert load_tour(Source("tour.toml", COMMENTED_TOUR))[0].view_state.cursor == (0, 1)


def test_new_tour_reads_back():
    assert load_tour(Source("tour.toml", append_stop(None, STOP))) == [STOP]


@pytest.mark.parametrize(
    "text",
    [
        COMMENTED_TOUR,
        COMMENTED_TOUR.replace("\n", "\r\n"),
        (FIXTURES / "tour.toml").read_text(),
        'version = 1\nstop = [{ tab = "bus" }]\n',
        'version = 1\n[[stop]]\ntab = "chain"\nview.row = 2\n',
    ],
    ids=["comments", "crlf", "released", "inline", "dotted"],
)
def test_appending_keeps_the_earlier_stops(text):
    source = Source("tour.toml", text)
    assert load_tour(Source("tour.toml", append_stop(source, STOP))) == [*load_tour(source), STOP]


def test_appending_keeps_every_comment():
    text = append_stop(Source("tour.toml", COMMENTED_TOUR), STOP)
    comments = [line[line.index("#") :] for line in COMMENTED_TOUR.splitlines() if "#" in line]
    assert [comment for comment in comments if comment not in text] == []

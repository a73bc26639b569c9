"""Changes to a chain's inputs from typed text."""

import pytest

from engine.analysis.chain.edits import parse_state_values, replace_state_values
from engine.analysis.chain.inputs import ChainInputs
from engine.analysis.chain.results import ChainAnalysis
from engine.errors import InputError
from engine.source import Source

NUMBERED = "1/2 1/2\n1/3 2/3"
TUPLES = "(i,0) -> (1-i,0) : 1 for i in 0..1"


def analyze(text):
    return ChainAnalysis(ChainInputs(Source("typed", text)), "exact")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0=1/4, 1=3/4", {"0": "1/4", "1": "3/4"}),
        ("0=1/4,1=3/4", {"0": "1/4", "1": "3/4"}),
        ("0 = 1/4 1 = 3/4", {"0": "1/4", "1": "3/4"}),
        ("0=0,25; 1=0,75", {"0": "0,25", "1": "0,75"}),
        ("1=1 - 1/4", {"1": "1 - 1/4"}),
        ("1/4, 3/4", {"0": "1/4", "1": "3/4"}),
        ("2,3", {"0": "2", "1": "3"}),
        ("uniform", {"0": "1/2", "1": "1/2"}),
        ("i", {"0": "0", "1": "1"}),
        ("", {}),
    ],
)
def test_values_are_read_by_name_or_in_order(text, expected):
    assert parse_state_values(analyze(NUMBERED), text) == expected


def test_names_may_hold_commas():
    assert parse_state_values(analyze(TUPLES), "(0,0)=1, (1,0)=2") == {"(0,0)": "1", "(1,0)": "2"}


@pytest.mark.parametrize(
    ("text", "message"), [("0=1, 0=2", "once"), ("1 2 3", "each of the 2"), ("x=1", "'x'")]
)
def test_invalid_rewards_are_refused(text, message):
    with pytest.raises(InputError, match=message):
        replace_state_values(analyze(NUMBERED), "rewards", text)

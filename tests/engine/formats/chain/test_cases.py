"""Files of the kinds that spreadsheets, statistics programs and model checkers write."""

import pytest

from engine.errors import InputError
from tests.engine.formats.samples import (
    CASES,
    build_chain,
    format_matrix,
    format_values,
    list_fixes,
)


def read_case(name, **options):
    return build_chain((CASES / "chain" / name).read_bytes(), name, **options)


STATIONARY = {
    "3/4 1/4": "from-to-labels.csv nested.json storm.tra prism-rows.tra r-output.txt "
    "latex.txt prism-ctmc.tra",
    "2/7 5/7": "r-code.txt mathematica.txt numpy-dtype.txt pandas-output.txt markdown.txt "
    "unicode-fractions.txt cover-sheet.xlsx merged-labels.xlsx hidden-sheet.xlsx",
    "2/5 3/5": "formula-on-other-sheet.xlsx",
    "1/2 1/4 1/4": "greek.txt",
}


@pytest.mark.parametrize(
    ("name", "expected"), [(name, pi) for pi, names in STATIONARY.items() for name in names.split()]
)
def test_stationary_distribution(name, expected):
    assert format_values(read_case(name).stationary) == expected


@pytest.mark.parametrize(
    ("name", "states", "matrix"),
    [
        ("column-order.csv", "a b c", "0 1 0; 0 0 1; 0 0 1"),
        ("decimal-comma.mtx", "0 1", "1/4 3/4; 1 0"),
        ("integer-header.mtx", "0 1", "1/4 3/4; 1 0"),
        ("title.txt", "0 1", "1/2 1/2; 1/5 4/5"),
        ("matlab-output.txt", "0 1", "1/2 1/2; 1/5 4/5"),
        ("expressions.txt", "0 1", "1 - p p; 0 1"),
        ("prism-ctmc.tra", "0 1", "-2 2; 6 -6"),
        (
            "percentages.csv",
            "A B D NR",
            "9/10 1/20 1/100 1/25; 3/50 4/5 2/25 3/50; 0 0 1 0; 0 0 0 1",
        ),
        (
            "missing-column.csv",
            "door hall shop exit",
            "0 7/10 3/10 0; 0 1/5 1/2 3/10; 0 2/5 1/10 1/2; 0 0 0 1",
        ),
    ],
)
def test_states_and_entries(name, states, matrix):
    chain = read_case(name)
    assert chain.states == states.split()
    assert format_matrix(chain) == matrix


def test_words_above_a_matrix_are_names():
    assert build_chain("sun rain\n0.5 0.5\n0.2 0.8").states == ["sun", "rain"]


def test_columns_without_rows_are_absorbing():
    assert format_values(read_case("missing-rows.csv").absorption_probabilities[0]) == "6/7 1/7"


@pytest.mark.parametrize(
    "text",
    [
        (CASES / "chain" / "totals.csv").read_text(),
        ",calm,storm,All\ncalm,18,2,20\nstorm,3,7,10\nAll,21,9,30\n",
        ",calm,storm,Σ\ncalm,18,2,20\nstorm,3,7,10\n",
        ",calm,storm\ncalm,18,2\nstorm,3,7\nensemble,21,9\n",
        ",calm,storm,x\ncalm,18,2,20\nstorm,3,7,10\ny,21,9,\n",
    ],
)
def test_margins_are_recognised_by_their_sums(text):
    chain = build_chain(text, normalise=True)
    assert format_values(chain.stationary) == "3/4 1/4"
    assert "totals" in chain.notes[0]


def test_stochastic_table_has_no_margin():
    assert build_chain(",a,b,Total\na,.25,.25,.5\nb,.25,.25,.5\nTotal,.5,0,.5\n").size == 3


@pytest.mark.parametrize("name", ["hidden-sheet.xlsx", "cover-sheet.xlsx"])
def test_choice_of_a_sheet_has_a_note(name):
    assert "Read the sheet" in read_case(name).notes[0]


@pytest.mark.parametrize(
    ("name", "options", "message", "fixes"),
    [
        ("thousands.csv", {"normalise": True}, "'1,200' may be 1200 or 1.2", []),
        ("error-cells.xlsx", {}, r"Cell \w3 holds the error #DIV/0!", []),
        ("almost-absorbing.txt", {}, "line 1: .*make the state absorbing", []),
        ("sequence.txt", {}, "observed data", [("fit", True)]),
        ("events.csv", {}, "event log", [("fit", True)]),
        ("events.csv", {"normalise": True}, "event log", [("fit", True)]),
    ],
)
def test_refusal_names_the_cause(name, options, message, fixes):
    with pytest.raises(InputError, match=message) as error:
        read_case(name, **options)
    assert list_fixes(error) == fixes


def test_unbalanced_phases_have_no_limit_in_floats():
    assert read_case("unbalanced-phases.txt").to_floats().limit() is None

"""Row sums: what is refused, what is rescaled, and what the notes say."""

import math
import pickle

import pytest

from engine.chain import Chain
from engine.chain.validation import RowError
from tests.engine.chain.chains import format_values


def get_error(matrix):
    with pytest.raises(RowError) as caught:
        Chain(matrix)
    return caught.value


def test_wrong_sum_offers_counts_and_rates():
    error = get_error([[0.5, 0.5], [0.33, 0.66]])
    assert "Row '1' sums to 0.99" in str(error)
    assert [fix.field for fix in error.fixes] == ["normalise", "rates"]


def test_column_sums_of_1_offer_the_transpose():
    assert [fix.field for fix in get_error([[0.9, 0.5], [0.1, 0.5]]).fixes] == ["transpose"]


def test_formulas_must_sum_to_1_identically():
    assert "sums to p+q, not 1" in str(get_error([["p", "q"], [0, 1]]))


@pytest.mark.parametrize("value", [-0.5, math.nan, math.inf, "-1/2"])
def test_invalid_entry_is_located(value):
    error = pickle.loads(pickle.dumps(get_error([[1, 0], [value, 1]])))
    assert (error.row, error.target) == (1, 0)


def test_normalise_divides_each_row_by_its_sum():
    chain = Chain([["3", "1"], [0, "7"]], normalise=True)
    assert format_values(chain.to_array()) == [["3/4", "1/4"], ["0", "1"]]
    assert chain.notes == ["Each row was divided by its sum."]


@pytest.mark.parametrize("third", [0.333333, "0.333333"])
def test_rescaled_chain_has_a_note_and_is_not_called_exact(third):
    chain = Chain([[third] * 3] * 3)
    assert chain.stationary[0].astype(float) == pytest.approx([1 / 3] * 3, rel=1e-14)
    assert "rescaled" in chain.notes[0]
    assert "exact" not in chain.accuracy


@pytest.mark.parametrize("value", [0.999995, "0.999995"])
def test_rescaling_never_makes_a_state_absorbing(value):
    error = get_error({"up": {"up": value}, "down": {"up": 1}})
    assert "0.999995" in str(error)
    assert not error.fixes


def test_empty_row_becomes_absorbing_and_stays_exact():
    chain = Chain({"a": {"end": "1"}})
    assert chain.get_names(chain.absorbing) == ["end"]
    assert chain.notes == ["States with no transitions were made absorbing: end."]
    assert chain.accuracy == "Each value is exact."

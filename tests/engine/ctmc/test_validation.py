"""Generators and tables of rates."""

import pytest

from engine.chain.validation import RowError
from engine.ctmc import ContinuousChain


@pytest.mark.parametrize(
    "matrix", [[[-2, 2], [3, -3]], [[0, 2], [3, 0]], [["rest", 2], ["1+2", "rest"]]]
)
def test_generator_and_rates_give_the_same_chain(matrix):
    chain = ContinuousChain(matrix)
    assert chain.generator.tolist() == [[-2, 2], [3, -3]]
    assert chain.notes == []


def test_generator_of_formulas_is_accepted():
    assert ContinuousChain([["-λ", "λ"], ["μ", "-μ"]]).notes == []


def test_self_loop_is_removed_with_a_note():
    chain = ContinuousChain([[5, 2], [3, 0]])
    assert chain.exit_rates.tolist() == [2, 3]
    assert "Self-loops" in chain.notes[0]


def test_rounded_diagonal_is_adjusted_with_a_note():
    assert "adjusted" in ContinuousChain([[-0.333333, 1 / 3], [3, -3]]).notes[0]


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        ([[-2, 1], [3, -3]], "Row '0' sums to -1, not 0"),
        ([[-2, 2], [3, 0]], "Row '1' sums to 3, not 0"),
        ([[-2, 3], [2, -3]], "The columns sum to 0"),
        ([["-λ", "μ"], [0, 0]], "Row '0' sums to"),
        ([[2, -2], [3, -3]], "from '0' to '1' is -2"),
    ],
)
def test_invalid_generator_is_refused(matrix, message):
    with pytest.raises(RowError, match=message):
        ContinuousChain(matrix)

"""Elimination with recorded steps."""

import numpy as np
import pytest

from engine.errors import InputError
from engine.linalg import RATIONALS, trace_elimination
from tests.engine.chain.chains import create_ruin


@pytest.mark.parametrize("up", ["1/3", "p"])
def test_last_step_holds_the_fundamental_matrix(up):
    chain = create_ruin(4, up)
    identity = chain.field.create_array(np.eye(3))
    steps = trace_elimination(
        identity - chain.get_block(chain.transient, chain.transient), identity
    )
    assert steps[-1].matrix.tolist() == np.hstack([identity, chain.fundamental]).tolist()


def test_step_records_its_row_operations():
    first, _ = trace_elimination(*map(RATIONALS.create_array, ([[2, 4], [3, 1]], [2, 8])))
    assert first[:4] == (0, None, 2, {1: 3})
    assert first.matrix.tolist() == [[1, 2, 1], [0, -5, 5]]


def test_zero_pivot_swaps_rows():
    steps = trace_elimination(np.array([[0.0, 1], [2, 0]]), np.array([3.0, 4]))
    assert steps[0].swapped_row == 1
    assert steps[-1].matrix[:, -1].tolist() == [2, 3]


def test_singular_matrix_is_refused():
    with pytest.raises(InputError, match="singular"):
        trace_elimination(np.ones((2, 2)), np.ones(2))

"""`find_unique_rows`, against `numpy.unique`."""

import numpy as np
import pytest

from engine.automaton.unique import find_unique_rows


@pytest.mark.parametrize("row_count", [1, 2, 256, 1_000])
@pytest.mark.parametrize("max_value", [2, 1_000, 2**18 - 1, 2**20, 2**30])
def test_first_indices_and_ranks_match_numpy(row_count, max_value):
    values = [0, 1, max_value // 2, max_value]
    rows = np.random.default_rng(0).choice(values, (row_count, 3)).astype(np.int32)
    _, *expected = np.unique(rows, axis=0, return_index=True, return_inverse=True)
    first_indices, ranks = find_unique_rows(*rows.T)
    assert first_indices.tolist() == expected[0].tolist()
    assert ranks.tolist() == expected[1].tolist()

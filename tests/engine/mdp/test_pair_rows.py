"""Selected and overwritten rows, against the dense transition matrices."""

import numpy as np
import pytest

from engine.mdp import MDP
from engine.mdp.pair_rows import PairRows


@pytest.mark.parametrize("outcome_counts", [[4], [4, 3], [4, 4, 1], [1, 1, 6]], ids=str)
def test_rows_match_the_dense_matrices_before_and_after_replacement(outcome_counts):
    generator, state_count, action_count = np.random.default_rng(0), 6, 3
    pair_count = state_count * action_count
    dense, rewards = np.zeros((pair_count, state_count + 1)), generator.random(pair_count)
    for row, count in zip(dense, np.resize(outcome_counts, pair_count), strict=True):
        row[generator.permutation(len(row))[:count]] = generator.dirichlet([1] * count)
    matrices = dense[:, :-1].reshape(state_count, action_count, -1).swapaxes(0, 1)
    mdp = MDP.from_matrices(matrices, rewards.reshape(state_count, action_count), 0.5)
    pairs = generator.permutation(pair_count)

    rows = PairRows(mdp, pairs)
    assert rows.matrix.toarray() == pytest.approx(dense[pairs] / 2)

    indices = np.arange(0, pair_count, 2)
    pairs[indices] = pair_count - 1 - np.arange(len(indices))
    rows.replace_rows(indices, pairs[indices])
    assert rows.pairs.tolist() == pairs.tolist()
    assert rows.matrix.toarray() == pytest.approx(dense[pairs] / 2)
    assert rows.rewards == pytest.approx(rewards[pairs])

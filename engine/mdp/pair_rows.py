"""Rows of γP and R for chosen state-action pairs, which other pairs can overwrite in place."""

import numpy as np
lazy from scipy.sparse import csr_array

from engine.arrays import Array, Floats, Indices
from engine.mdp.model import MDP

# Rows are padded to one length if that multiplies the number of entries by at most this.
_MAX_PADDING_RATIO = 1.5


def _gather_windows(values: Array, starts: Indices, width: int) -> Array:
    """Return `values[start : start + width]` for each of `starts`, as the rows of an array."""
    values = np.ascontiguousarray(values)
    # numpy gathers opaque items of `width` values faster than the rows of `sliding_window_view`.
    item_type, window_count = f"V{width * values.itemsize}", len(values) - width + 1
    windows: Array = np.ndarray(window_count, item_type, values, strides=values.itemsize)
    return windows[starts].view(values.dtype).reshape(-1, width)


class PairRows:
    """The rows of γP (`matrix`) and of R (`rewards`) for `pairs`.

    Where that is cheap, zeros pad the rows to one length, so that any pair fits into any row.
    """

    def __init__(self, mdp: MDP, pairs: Indices) -> None:
        self._mdp, self._width = mdp, mdp.max_outcome_count
        padded_size = self._width * len(mdp.pair_actions)
        self._is_padded = padded_size <= _MAX_PADDING_RATIO * len(mdp.next_states)
        self.pairs, self.rewards = pairs.copy(), mdp.expected_rewards.take(pairs)
        self.matrix = self._create_matrix()

    def _create_matrix(self) -> csr_array[np.float64]:
        if not self._is_padded:
            matrix = self._mdp.sparse_matrix[self.pairs]
            matrix.data *= float(self._mdp.gamma)
            return matrix
        data, indices = self._gather_entries(self.pairs)
        offsets = np.arange(0, data.size + 1, self._width, dtype=indices.dtype)
        shape = len(data), self._mdp.size + 1
        return csr_array((data.ravel(), indices.ravel(), offsets), shape=shape)

    def _gather_entries(self, pairs: Indices) -> tuple[Floats, Array]:
        """Return the weights and the columns of the padded rows, as arrays [pair, entry]."""
        mdp, width = self._mdp, self._width
        firsts, ends = mdp.outcome_offsets.take(pairs), mdp.outcome_offsets[1:].take(pairs)
        starts = np.minimum(firsts, len(mdp.next_states) - width)
        data = _gather_windows(mdp.probabilities, starts, width)
        data *= float(mdp.gamma)
        # The window of a short row overlaps the rows of other pairs.
        if (short := (ends - firsts < width).nonzero()[0][:, None]).size:
            outcomes = starts[short] + np.arange(width)
            data[short[:, 0]] *= (firsts[short] <= outcomes) & (outcomes < ends[short])
        return data, _gather_windows(mdp.sparse_matrix.indices, starts, width)

    def replace_rows(self, rows: Indices, pairs: Indices) -> None:
        """Overwrite `rows`, which must be distinct, with those of `pairs`."""
        self.pairs[rows], self.rewards[rows] = pairs, self._mdp.expected_rewards.take(pairs)
        if self._is_padded:
            data, indices = self._gather_entries(pairs)
            self.matrix.data.reshape(-1, self._width)[rows] = data
            self.matrix.indices.reshape(-1, self._width)[rows] = indices
        else:
            self.matrix = self._create_matrix()

from functools import reduce

import numpy as np
import pytest

from engine.bus import Bus, convolution
from engine.linalg import FLOATS


@pytest.mark.parametrize("load", [0, 1e-9, 0.3, 0.999, 1, 1.01, 40])
@pytest.mark.parametrize(("queue_count", "capacity"), [(1, 900), (2, 700), (40, 30), (300, 1)])
def test_tilted_fft_is_accurate_in_both_tails(monkeypatch, load, queue_count, capacity):
    monkeypatch.setattr(convolution, "_MAX_RECURRENCE_LENGTH", 0)
    marginal = Bus(load, 1, 1, capacity - 1).shared.stationary
    expected = reduce(np.convolve, [marginal] * queue_count)
    actual = convolution.compute_total_distribution(load, queue_count, capacity, FLOATS)
    np.testing.assert_allclose(actual, expected, rtol=1e-9, atol=1e-300)

from fractions import Fraction as F

import numpy as np
import pytest
from scipy.linalg import expm

from engine.bus import Bus
from engine.bus.curves import compute_curve, compute_transient_distributions
from engine.bus.model import ROUTINGS
from engine.bus.system import MEASURE_LABELS


@pytest.mark.parametrize("routing", ROUTINGS)
def test_transient_distribution_is_the_matrix_exponential(routing):
    for system in Bus("1.5", routing=routing).setups.values():
        totals = system.transition_table.occupancy.sum(axis=1)
        expected = np.bincount(totals, expm(2 * system.chain.generator)[0])
        assert compute_transient_distributions(system, F(2))[-1] == pytest.approx(expected)


@pytest.mark.parametrize("measure", MEASURE_LABELS)
def test_curve_scales_with_the_service_rate(measure):
    rates, values = compute_curve(Bus(1, 3).shared, measure)
    assert values[7] == pytest.approx(getattr(Bus(rates[7], 3).shared, measure))

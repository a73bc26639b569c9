import math
import pickle
from fractions import Fraction as F

import numpy as np
import pytest

from engine.bus import Bus
from engine.errors import InputError


@pytest.mark.parametrize(
    ("setup", "routing", "weights", "measures"),
    [
        ("shared", "random", (8, 8, 4, 2, 1), ("1/23", "11/23", "2/11")),
        ("separate", "random", (16, 16, 12, 4, 1), ("1/7", "3/7", "1/3")),
        ("separate", "round-robin", (246, 246, 157, 72, 23), ("1/12", "11/24", "3/11")),
        ("separate", "shortest", (7, 7, 4, 2, 1), ("1/21", "10/21", "1/4")),
    ],
)
def test_course_results(setup, routing, weights, measures):
    system = Bus(routing=routing, exact=True).setups[setup]
    assert list(system.stationary) == [F(weight, sum(weights)) for weight in weights]
    assert (system.loss_probability, system.utilisation, system.wait) == tuple(map(F, measures))


def test_matches_octave_queueing_package():
    shared = Bus(3, 2, shared_places=3).shared
    actual = shared.stationary[0], shared.loss_probability, shared.wait
    assert actual == pytest.approx((0.179334, 0.085113, 0.230857), abs=1e-6)


def compute_erlang_b(offered_load, core_count):
    loss = F(1)
    for count in range(1, core_count + 1):
        loss = offered_load * loss / (count + offered_load * loss)
    return loss


@pytest.mark.parametrize(("arrival", "cores"), [(F(3, 2), 2), (F(7), 10), (F(900), 1000)])
def test_erlang_formulas(arrival, cores):
    erlang_b = compute_erlang_b(arrival, cores)
    erlang_c = erlang_b / (1 - arrival / cores * (1 - erlang_b))
    bus = Bus(arrival, 1, cores, math.inf)
    assert Bus(arrival, 1, cores, 0).shared.loss_probability == pytest.approx(float(erlang_b))
    assert bus.shared.waiting_probability == pytest.approx(float(erlang_c))
    assert bus.shared.wait == pytest.approx(float(erlang_c / (cores - arrival)))
    assert bus.separate.wait == pytest.approx(float(arrival / (cores - arrival)))
    for system in bus.setups.values():
        assert system.loss_probability == 0
        assert system.stationary.sum() == pytest.approx(1)


@pytest.mark.parametrize(("cores", "places"), [(1, 0), (2, 3), (3, 2), (4, 0)])
@pytest.mark.parametrize("load", [F(1, 3), 1, 5])
def test_product_forms_match_the_chain(cores, places, load):
    for system in Bus(load * cores, 1, cores, places, exact=True).setups.values():
        totals, expected = system.transition_table.occupancy.sum(axis=1), system.chain.stationary[0]
        assert [*system.stationary] == [
            expected[totals == n].sum() for n in range(totals.max() + 1)
        ]


def test_waiting_probability_of_one_core():
    # M/M/1/3 at ρ = 2 has weights 1, 2, 4, 8; a message waits in states 1 and 2.
    assert Bus(2, 1, 1, 2, exact=True).shared.waiting_probability == F(6, 15)


def test_waiting_probability_of_shortest_queue():
    # In 21sts, (1,1) has 3 and (1,2) and (2,1) have 1 each.
    assert Bus(routing="shortest", exact=True).separate.waiting_probability == F(5, 21)


def test_heavy_overload_keeps_its_digits():
    for system in Bus(2000, places=1000).setups.values():
        assert system.stationary.sum() == pytest.approx(1)
        assert (system.loss_probability, system.utilisation) == pytest.approx((0.999, 1))
        assert system.wait == pytest.approx(1000, abs=0.01)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"service": "0"}, "μ must be above 0; got 0"),
        ({"arrival": "-1"}, "λ must be at least 0; got -1"),
        ({"arrival": "1e200"}, "between 1e-100 and 1e100"),
        ({"places": -1}, "places must be an integer"),
        ({"shared_places": 1.5}, "shared_places must be an integer"),
        ({"cores": 0}, "cores must be an integer of at least 1; got 0"),
        ({"routing": "best"}, "routing must be one of"),
        ({"places": 1000, "routing": "shortest"}, "limit of 200,000"),
        ({"places": "inf", "routing": "shortest"}, "random routing"),
        ({"arrival": "λ", "places": 1000}, "limit of 100"),
    ],
)
def test_invalid_parameters(parameters, message):
    with pytest.raises(InputError, match=message):
        Bus(**parameters)


def test_accepts_numpy_integers():
    assert Bus(cores=np.int64(2), places=np.int64(1), exact=True).shared.wait == F(2, 11)


def test_repr_rebuilds_the_bus():
    bus = Bus("2/3", 2, 3, 2, "shortest", shared_places="inf", per_core=True)
    rebuilt = eval(repr(bus))
    assert (rebuilt.shared.wait, rebuilt.separate.wait) == (bus.shared.wait, bus.separate.wait)


def test_pickles():
    assert pickle.loads(pickle.dumps(Bus(exact=True))).shared.wait == F(2, 11)

import math

import numpy as np
import pytest

from engine.bus import Bus
from engine.bus.model import ROUTINGS
from engine.bus.simulation.queues import Messages
from engine.bus.simulation.replay import LAST_FRAME, SINGLE_EVENT_FRAMES, Replay
from engine.bus.simulation.runner import create_queues, simulate
from engine.errors import InputError


@pytest.mark.parametrize(
    ("routing", "places"),
    [*((routing, places) for routing in ROUTINGS for places in (0, 2)), ("random", "inf")],
)
def test_vectorized_queues_match_sequential_queues(routing, places):
    generator, shape = np.random.default_rng(0), (300, 3)
    arrival_times = generator.exponential(0.35, shape).cumsum(axis=0)
    messages = Messages(arrival_times, generator.exponential(1, shape), generator.random(shape))
    for system in Bus(cores=3, places=places, routing=routing).setups.values():
        vectorized, sequential = create_queues(system, 3), create_queues(system, 1)
        actual = vectorized.serve_messages(messages)
        expected = sequential.serve_messages(Messages(*(column[:, 1:2] for column in messages)))
        np.testing.assert_array_equal(actual.start_times[:, 1], expected.start_times[:, 0])
        np.testing.assert_array_equal(actual.queue_indices[:, 1], expected.queue_indices[:, 0])


@pytest.mark.parametrize(
    ("parameters", "arrivals"),
    [
        ({"arrival": "1.6"}, 3_000),
        ({"arrival": "1.6", "places": 0, "routing": "round-robin"}, 2_000),
        ({"arrival": 2, "places": 2, "routing": "shortest"}, 3_000),
        ({"arrival": 4, "places": 1}, 3_000),
    ],
)
def test_intervals_cover_the_exact_values(parameters, arrivals):
    bus, is_covered = Bus(**parameters), []
    for seed in range(60):
        for setup, estimates in simulate(bus, arrivals, seed).items():
            is_covered += [
                estimate.low <= getattr(bus.setups[setup], measure) <= estimate.high
                for measure, estimate in estimates.items()
                if estimate.mean and estimate.low is not None
            ]
    assert 0.9 <= np.mean(is_covered) <= 0.99


@pytest.mark.parametrize(("arrival", "places"), [("1.98", "inf"), (2, 100)])
def test_short_run_near_saturation_has_no_interval(arrival, places):
    wait = simulate(Bus(arrival, places=places), 10_000)["shared"]["wait"]
    assert (wait.low, wait.high) == (None, None)
    assert 100_000 < wait.required_arrivals < 100_000_000


def test_rare_loss_has_no_interval():
    estimates = simulate(Bus(places=10), 10_000)["shared"]
    assert estimates["loss_probability"].high is None
    assert estimates["utilisation"].high is not None


def test_required_arrivals_give_an_interval():
    bus = Bus(places=3)
    required = simulate(bus, 100)["shared"]["loss_probability"].required_arrivals
    assert simulate(bus, required)["shared"]["loss_probability"].high is not None


def test_unstable_queue_never_has_an_interval():
    wait = simulate(Bus(3, places="inf"), 1000)["shared"]["wait"]
    assert wait.required_arrivals == math.inf


@pytest.mark.parametrize("routing", ROUTINGS)
def test_replications_converge(routing):
    bus = Bus("1.5", routing=routing)
    for setup, estimates in simulate(bus, 300_000).items():
        for measure, estimate in estimates.items():
            assert estimate.mean == pytest.approx(getattr(bus.setups[setup], measure), rel=0.03)


def test_seed_fixes_the_run():
    assert simulate(Bus(), 1000, 1) == simulate(Bus(), 1000, 1)
    assert simulate(Bus(), 1000, 1) != simulate(Bus(), 1000, 2)


def test_too_few_arrivals():
    with pytest.raises(InputError, match="more than 20 arrivals"):
        simulate(Bus(), 20)


def test_replay_never_overfills_a_buffer():
    replay = Replay(Bus(2), 0, is_complete=False)
    for index in range(SINGLE_EVENT_FRAMES):
        snapshots = replay.get_frame(index).snapshots
        assert max(map(len, snapshots["shared"].waiting)) <= 2
        assert max(map(len, snapshots["separate"].waiting)) <= 1


def test_replay_converges():
    bus = Bus(2)
    for setup, snapshot in Replay(bus, 0, is_complete=True).get_frame(LAST_FRAME).snapshots.items():
        for measure, estimate in snapshot.estimates.items():
            assert estimate == pytest.approx(getattr(bus.setups[setup], measure), rel=0.04)


def test_symbolic_rates_are_refused():
    with pytest.raises(InputError, match="numerical rates"):
        simulate(Bus("λ"), 1_000)

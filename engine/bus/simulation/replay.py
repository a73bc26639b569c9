"""A simulation as frames: one event at a time at first, and then ever longer intervals."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Indices
from engine.bus.model import Bus
from engine.bus.simulation.runner import Simulation

SINGLE_EVENT_FRAMES = 60
LAST_FRAME = 160
MAX_REPLAYED_ARRIVALS = 50_000
MAX_REPLAYED_QUEUES = 8
REPLAYED_MEASURES = ("utilisation", "loss_probability", "wait")
_CHARTED_ARRIVALS = np.unique(np.geomspace(1, MAX_REPLAYED_ARRIVALS, 120).round().astype(int))


class Snapshot(NamedTuple):
    """One setup at one time.

    `serving` and `waiting` list message numbers for each queue. `just_lost` is the queue and the
    number of a message that is lost at this time. The totals cover the messages whose service has
    started. `loss_history` is the fraction lost against the arrivals.
    """

    cores: int
    places: int | None
    serving: list[list[int]]
    waiting: list[list[int]]
    lost_count: int
    just_lost: tuple[int, int] | None
    started_count: int
    total_wait: float
    busy_time: float
    estimates: dict[str, float]
    loss_history: tuple[list[float], list[float]]


class Frame(NamedTuple):
    """Both setups at one time."""

    time: float
    arrival_count: int
    snapshots: dict[str, Snapshot]


class Replay:
    """A seeded run. Unless `is_complete`, only the frames of single events are simulated."""

    def __init__(self, bus: Bus, seed: int, is_complete: bool) -> None:
        self._systems = bus.setups
        count = MAX_REPLAYED_ARRIVALS if is_complete else SINGLE_EVENT_FRAMES
        messages, self._outcomes = Simulation(bus, seed).advance(count)
        self._arrival_times = messages.arrival_times[:, 0]
        self._service_times = messages.service_times[:, 0]
        event_times = [self._arrival_times] + [
            outcomes.start_times[:, 0] + self._service_times for outcomes in self._outcomes.values()
        ]
        events = np.unique(np.concatenate([[0], *(x[:SINGLE_EVENT_FRAMES] for x in event_times)]))
        later_count = LAST_FRAME - SINGLE_EVENT_FRAMES + 1
        later = np.geomspace(events[SINGLE_EVENT_FRAMES], self._arrival_times[-1], later_count)
        self._frame_times = np.concatenate([events[:SINGLE_EVENT_FRAMES], later])

    def get_frame(self, index: int) -> Frame:
        time = float(self._frame_times[index])
        count = int(self._arrival_times.searchsorted(time, "right"))
        return Frame(time, count, {n: self._take_snapshot(n, time, count) for n in self._outcomes})

    def _take_snapshot(self, name: str, time: float, count: int) -> Snapshot:
        arrival_times, service_times = self._arrival_times[:count], self._service_times[:count]
        queue_indices, start_times = (column[:count, 0] for column in self._outcomes[name])
        system = self._systems[name]
        is_started, is_lost = start_times <= time, np.isnan(start_times)

        def group_by_queue(indices: Indices) -> list[list[int]]:
            queues = range(min(system.queue_count, MAX_REPLAYED_QUEUES))
            return [(indices[queue_indices[indices] == queue] + 1).tolist() for queue in queues]

        lost_count, started_count = int(is_lost.sum()), int(is_started.sum())
        total_wait = float((start_times - arrival_times)[is_started].sum())
        busy_time = float(np.minimum(service_times, time - start_times)[is_started].sum())
        estimates = {
            "utilisation": busy_time / (time * system.cores) if time else 0.0,
            "loss_probability": lost_count / max(count, 1),
            "wait": total_wait / max(started_count, 1),
        }
        counts = _CHARTED_ARRIVALS[count >= _CHARTED_ARRIVALS]
        is_last_lost = count and is_lost[-1] and arrival_times[-1] == time
        return Snapshot(
            system.cores,
            system.places,
            group_by_queue(np.flatnonzero(is_started & (start_times + service_times > time))),
            group_by_queue(np.flatnonzero(start_times > time)),
            lost_count,
            (int(queue_indices[-1]), count) if is_last_lost else None,
            started_count,
            total_wait,
            busy_time,
            estimates,
            (counts.tolist(), (is_lost.cumsum()[counts - 1] / counts).tolist()),
        )

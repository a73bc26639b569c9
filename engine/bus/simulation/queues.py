"""First-come, first-served queues, advanced one message at a time.

A message's start of service is known when it arrives, so no event list is needed. Every class
here takes and returns arrays with one row for each message and one column for each replication.
"""

import math
from collections import deque
from heapq import heapreplace
from typing import NamedTuple, Protocol

import numpy as np

from engine.arrays import Array, Indices


class Messages(NamedTuple):
    """Arrival times, service times, and uniform random numbers for the routing."""

    arrival_times: Array
    service_times: Array
    routing_draws: Array


class MessageOutcomes(NamedTuple):
    """Each message's queue, and the time at which its service starts: NaN if it is lost."""

    queue_indices: Indices
    start_times: Array


class Queues(Protocol):
    """The state of one queueing system during a simulation."""

    def serve_messages(self, messages: Messages) -> MessageOutcomes:
        """Route and schedule the next messages."""

    def get_finish_times(self) -> Array:
        """Return the time at which each core runs out of work, one row for each core."""


def assign_queues(messages: Messages, queue_count: int, first_turn: int | None) -> Indices:
    """Route at random or, given the turn of the first message, in round-robin order."""
    draws = messages.routing_draws
    if first_turn is None:
        return (draws * queue_count).astype(np.intp)
    return np.broadcast_to((first_turn + np.arange(len(draws))[:, None]) % queue_count, draws.shape)


class _Queue:
    """One queue with `core_count` cores; `places` is None for an unlimited buffer."""

    def __init__(self, core_count: int, places: int | None) -> None:
        self.finish_times = [0.0] * core_count
        self._start_times = deque([0.0] * (places or 0), places or 0)
        # A message is lost if it arrives before `_blocked_until[0]`: the start of the message that
        # is `places` ahead of it or, with no places, the time at which a core becomes idle.
        self._blocked_until = (
            [0.0] if places is None else self._start_times if places else self.finish_times
        )

    def schedule_messages(self, arrival_times: Array, service_times: Array) -> list[float]:
        finish_times, blocked_until = self.finish_times, self._blocked_until
        record_start, start_times = self._start_times.append, list[float]()
        for arrival, service in zip(arrival_times.tolist(), service_times.tolist(), strict=True):
            if blocked_until[0] > arrival:
                start_times.append(math.nan)
            else:
                start = finish_times[0] if finish_times[0] > arrival else arrival
                heapreplace(finish_times, start + service)
                record_start(start)
                start_times.append(start)
        return start_times


class StaticQueues:
    """One replication of queues whose routing does not depend on their lengths."""

    def __init__(
        self, queue_count: int, core_count: int, places: int | None, is_round_robin: bool
    ) -> None:
        self._queues = [_Queue(core_count, places) for _ in range(queue_count)]
        self._turn = 0 if is_round_robin else None

    def serve_messages(self, messages: Messages) -> MessageOutcomes:
        queue_indices = assign_queues(messages, len(self._queues), self._turn)
        if self._turn is not None:
            self._turn += len(queue_indices)
        start_times = np.empty(queue_indices.shape)
        for index, queue in enumerate(self._queues):
            rows = np.flatnonzero(queue_indices == index)
            start_times[rows, 0] = queue.schedule_messages(
                messages.arrival_times[rows, 0], messages.service_times[rows, 0]
            )
        return MessageOutcomes(queue_indices, start_times)

    def get_finish_times(self) -> Array:
        return np.concatenate([queue.finish_times for queue in self._queues])[:, None]


class ShortestQueues:
    """One replication of single-core queues; a message joins the shortest, ties at random."""

    def __init__(self, queue_count: int, places: int) -> None:
        self._places = places
        self._departure_times = [deque[float]() for _ in range(queue_count)]

    def serve_messages(self, messages: Messages) -> MessageOutcomes:
        places, queues = self._places, self._departure_times
        numbered_queues, queue_indices, start_times = list(enumerate(queues)), [], []
        ties: list[int] | None = None
        for arrival, service, draw in zip(*(x[:, 0].tolist() for x in messages), strict=True):
            min_length = places + 2
            for index, queue in numbered_queues:
                while queue and queue[0] <= arrival:
                    queue.popleft()
                if (length := len(queue)) < min_length:
                    min_length, chosen, ties = length, index, None
                elif length == min_length:
                    ties = [*(ties or [chosen]), index]
            if ties:
                chosen = ties[int(draw * len(ties))]
            queue_indices.append(chosen)
            if min_length > places:
                start_times.append(math.nan)
            else:
                queue = queues[chosen]
                start = queue[-1] if min_length else arrival
                start_times.append(start)
                queue.append(start + service)
        return MessageOutcomes(np.array(queue_indices)[:, None], np.array(start_times)[:, None])

    def get_finish_times(self) -> Array:
        return np.array([[queue[-1] if queue else 0.0] for queue in self._departure_times])

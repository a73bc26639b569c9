"""Many independent replications of a queueing system, advanced together by numpy."""

import numpy as np

from engine.arrays import Array
from engine.bus.simulation.queues import MessageOutcomes, Messages, assign_queues
from engine.bus.transitions import Routing


class VectorizedQueues:
    """The same outcomes as `StaticQueues` and `ShortestQueues`, in every replication at once.

    A queue of capacity K is its K latest departure times, in rising order. It is full while the
    first of them is in the future, and one of its c cores is idle from the c-th last. A message
    costs O(K) for each queue, so this suits small systems only.
    """

    def __init__(
        self,
        queue_count: int,
        core_count: int,
        places: int | None,
        routing: Routing,
        replication_count: int,
    ) -> None:
        self._core_count, self._has_losses = core_count, places is not None
        self._routing = routing
        self._turn = 0 if routing == "round-robin" else None
        shape = core_count + (places or 0), queue_count, replication_count
        self._departure_times = np.zeros(shape)
        self._queue_numbers = np.arange(queue_count)[:, None]

    def serve_messages(self, messages: Messages) -> MessageOutcomes:
        departure_times, queue_count = self._departure_times, len(self._queue_numbers)
        queue_indices = assign_queues(messages, queue_count, self._turn).copy()
        if self._turn is not None:
            self._turn += len(queue_indices)
        is_shortest = self._routing == "shortest" and queue_count > 1
        # The loop's time is that of its numpy calls, so whatever can be is done outside it.
        is_chosen = queue_indices[:, None] == self._queue_numbers
        starts = np.empty(is_chosen.shape)
        earliest, next_idle = departure_times[0], departure_times[-self._core_count]
        raised = np.empty_like(departure_times)
        for arrival, service, draw, is_accepted, start, indices in zip(
            *messages, is_chosen, starts, queue_indices, strict=True
        ):
            if is_shortest:
                indices[:] = self._find_shortest(arrival, draw)
                np.equal(self._queue_numbers, indices, out=is_accepted)
            if self._has_losses:
                is_accepted &= earliest <= arrival
            np.maximum(next_idle, arrival, out=start)
            # Sorted insertion that drops the earliest time. Inserting 0 changes nothing.
            np.maximum(departure_times, (start + service) * is_accepted, out=raised)
            np.minimum(raised[:-1], departure_times[1:], out=departure_times[:-1])
            departure_times[-1] = raised[-1]
        starts *= is_chosen
        start_times = np.add.reduce(starts, axis=1)
        # 0/0 is NaN, and a masked assignment would be several times slower.
        with np.errstate(invalid="ignore"):
            start_times /= start_times > 0
        return MessageOutcomes(queue_indices, start_times)

    def _find_shortest(self, arrival: Array, draw: Array) -> Array:
        lengths = np.add.reduce((self._departure_times > arrival).view(np.uint8), dtype=np.uint8)
        tie_counts = (lengths == np.minimum.reduce(lengths)).view(np.uint8)
        for index in range(1, len(tie_counts)):
            tie_counts[index] += tie_counts[index - 1]
        is_before = tie_counts <= (draw * tie_counts[-1]).astype(np.uint8)
        queue_indices: Array = np.add.reduce(is_before.view(np.uint8), dtype=np.uint8)
        return queue_indices

    def get_finish_times(self) -> Array:
        return self._departure_times[-self._core_count :].reshape(
            -1, self._departure_times.shape[-1]
        )

"""Calls functions of an analysis: inline if that is instant, and otherwise in a worker process."""

import asyncio
import os
import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Hashable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from engine.analysis.base import Analysis
from engine.analysis.registry import TabName, get_analysis, get_analysis_type
from engine.errors import InputError
from engine.limits import Limits
from engine.progress import Progress
from engine.source import Record
from tui.services.worker import UnknownRevisionError, call_analysis
lazy from tui.services.activity import allow_input
lazy from tui.services.task_runner import TaskRunner

MAX_INLINE_SECONDS = 0.05
MAX_CACHED_RESULTS = 64
# Starting a worker process takes about this long, so a shorter task is not worth killing.
SLOW_TASK_THRESHOLD_SECONDS = 0.4
POLL_INTERVAL_SECONDS = 0.1

# A dataclass evaluates its annotations. The alias keeps multiprocessing out of the start.
type _Runner = TaskRunner


@dataclass
class _Job:
    """The computation that occupies the worker."""

    key: Hashable
    inputs: Record
    runner: _Runner
    task: asyncio.Future[Any]
    start_time: float = field(default_factory=time.monotonic)
    waiter_count: int = 0


class AnalysisClient[InputsT: Record, AnalysisT: Analysis[Any]]:
    """Computes and caches results for one tab.

    A result is cached under its inputs, function and arguments, so a stale one is never returned.
    One job runs at a time. It is killed once nothing awaits it and the inputs have changed.
    """

    def __init__(self, tab: TabName, limits: Limits, timeout_seconds: float | None) -> None:
        self._tab, self._limits, self._timeout_seconds = tab, limits, timeout_seconds
        # The inputs whose results are on screen: the latest that were valid.
        self.shown_inputs: InputsT | None = None
        self.progress: Progress | None = None
        self.on_progress: Callable[[], object] = lambda: None
        self._results: OrderedDict[Hashable, Any] = OrderedDict()
        self._latest_estimate: tuple[Record, bool] | None = None
        self._runners: dict[int, TaskRunner] = {}
        self._requested_inputs: InputsT | None = None
        self._sent_inputs: InputsT | None = None
        self._sent_revision = 0
        self._prefetched: tuple[Hashable, Future[Any]] | None = None
        self._job: _Job | None = None
        self._monitor: asyncio.Task[None] | None = None

    @property
    def is_busy(self) -> bool:
        return self._job is not None

    def is_instant(self, inputs: InputsT) -> bool:
        if self._latest_estimate is None or self._latest_estimate[0] != inputs:
            try:
                cost = get_analysis_type(self._tab).estimate_cost(inputs, self._limits)
            except InputError:
                # The analysis raises the same error at once.
                cost = 0
            self._latest_estimate = inputs, cost <= MAX_INLINE_SECONDS
        return self._latest_estimate[1]

    async def compute[*Ts, T](
        self,
        inputs: InputsT,
        function: Callable[[AnalysisT, *Ts], T],
        *arguments: *Ts,
        in_background: bool = False,
    ) -> T:
        """Return `function(analysis, *arguments)` for the analysis of `inputs`."""
        self._requested_inputs = inputs
        key = inputs, function, arguments
        if key not in self._results:
            if self.is_instant(inputs) and not in_background:
                analysis: Any = get_analysis(self._tab, inputs, self._limits)
                self._store_result(key, function(analysis, *arguments))
            else:
                start = partial(self._call_worker, inputs, function, arguments)
                await self._wait_for_job(key, inputs, 1, start)
        result: T = self._get_result(key)
        return result

    async def _call_worker(
        self,
        inputs: InputsT,
        function: Callable[..., object],
        arguments: tuple[object, ...],
        runner: TaskRunner,
    ) -> object:
        prefetched, self._prefetched = self._prefetched, None
        if prefetched and prefetched[0] == (inputs, function, arguments):
            return await runner.await_result(prefetched[1])
        call = partial(call_analysis, self._tab, self._limits, function, arguments)
        if inputs == self._sent_inputs:
            with suppress(UnknownRevisionError):
                return await runner.run(call, self._sent_revision, None)
        return await runner.await_result(self._send_inputs(runner, call, inputs))

    def _send_inputs(
        self, runner: TaskRunner, call: Callable[[int, Record], object], inputs: InputsT
    ) -> Future[object]:
        self._sent_inputs = inputs
        self._sent_revision += 1
        return runner.submit(call, self._sent_revision, inputs)

    def prefetch(self, inputs: InputsT, function: Callable[[AnalysisT], object]) -> None:
        """Start the first `compute` in the worker, before there is an event loop."""
        call = partial(call_analysis, self._tab, self._limits, function, ())
        runner = self._runners.setdefault(1, TaskRunner())
        self._prefetched = (inputs, function, ()), self._send_inputs(runner, call, inputs)

    async def run_in_background[T](self, inputs: InputsT, function: Callable[[], T]) -> T:
        """Return `function()`, computed in the worker. The result is not cached."""
        key = object()
        await self._wait_for_job(key, inputs, 1, lambda runner: runner.run(function))
        try:
            result: T = self._get_result(key)
        finally:
            del self._results[key]
        return result

    async def compute_each[ItemT, T](
        self, inputs: InputsT, function: Callable[[ItemT], T], items: Sequence[ItemT]
    ) -> list[T]:
        """Return `function(item)` for each item, computed on all cores.

        The partial result of the progress is a dict of the finished results, by item.
        """
        key = function, tuple(items)

        async def run_all(runner: TaskRunner) -> list[T]:
            finished: dict[ItemT, T] = {}

            async def run_item(item: ItemT) -> T:
                finished[item] = await runner.run(function, item)
                description = f"{len(finished)} of {len(items)} done"
                self._set_progress(Progress(description, len(finished) / len(items), {**finished}))
                return finished[item]

            return await asyncio.gather(*map(run_item, items))

        if key not in self._results:
            # A kiosk, which has a timeout, gives each guest one core.
            worker_count = 1 if self._timeout_seconds else min(os.process_cpu_count() or 1, 8)
            await self._wait_for_job(key, inputs, worker_count, run_all, relays_progress=False)
        results: list[T] = self._get_result(key)
        return results

    def _store_result(self, key: Hashable, result: object) -> None:
        self._results[key] = result
        if len(self._results) > MAX_CACHED_RESULTS:
            self._results.popitem(last=False)

    def _get_result(self, key: Hashable) -> Any:
        self._results.move_to_end(key)
        if isinstance(result := self._results[key], Exception):
            raise result.with_traceback(None)
        return result

    async def _wait_for_job(
        self,
        key: Hashable,
        inputs: InputsT,
        worker_count: int,
        start: Callable[[TaskRunner], Awaitable[object]],
        relays_progress: bool = True,
    ) -> None:
        with allow_input():
            while key not in self._results:
                if self._job is None:
                    runner = self._runners.setdefault(worker_count, TaskRunner(worker_count))
                    self._job = _Job(key, inputs, runner, asyncio.ensure_future(start(runner)))
                    self._monitor = asyncio.create_task(self._watch_job(self._job, relays_progress))
                job = self._job
                assert self._monitor
                holds_job = job.key == key
                job.waiter_count += holds_job
                try:
                    await asyncio.shield(self._monitor)
                finally:
                    job.waiter_count -= holds_job

    async def _watch_job(self, job: _Job, relays_progress: bool) -> None:
        """Relay the job's progress until it ends, is abandoned or times out."""
        while not (await asyncio.wait([job.task], timeout=POLL_INTERVAL_SECONDS))[0]:
            elapsed_seconds = time.monotonic() - job.start_time
            if (progress := job.runner.read_progress()) and relays_progress:
                self._set_progress(progress)
            if elapsed_seconds < SLOW_TASK_THRESHOLD_SECONDS:
                continue
            if self.progress is None:
                self._set_progress(Progress("Computing"))
            if not job.waiter_count and job.inputs != self._requested_inputs:
                self._abort_job(None)
            elif self._timeout_seconds and elapsed_seconds > self._timeout_seconds:
                seconds = self._timeout_seconds
                self._abort_job(InputError(f"This exceeds the kiosk's limit of {seconds:g} s."))
        if not job.task.cancelled():
            job.runner.read_progress()
            self._store_result(job.key, job.task.exception() or job.task.result())
        self._job = None
        self._set_progress(None)

    def _set_progress(self, progress: Progress | None) -> None:
        self.progress = progress
        self.on_progress()

    def _abort_job(self, error: InputError | None) -> None:
        if job := self._job:
            job.task.cancel()
            job.runner.kill_workers()
            if error:
                self._store_result(job.key, error)

    def cancel(self) -> None:
        self._abort_job(InputError("Cancelled. F5 tries again, and u goes back."))

    def clear_errors(self) -> None:
        """Forget cancellations and timeouts, so that those computations run again."""
        for key, result in list(self._results.items()):
            if isinstance(result, Exception):
                del self._results[key]

    def close(self) -> None:
        self._abort_job(None)
        for runner in self._runners.values():
            runner.kill_workers()

"""Runs functions in worker processes, since FLINT and BLAS can hold the interpreter for seconds."""

import asyncio
import multiprocessing
import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from contextlib import redirect_stderr
from multiprocessing.queues import SimpleQueue

from engine.errors import InputError
from engine.progress import Progress, progress_listeners


class TaskRunner:
    """A process pool that starts on first use, relays progress, and can be killed."""

    def __init__(self, worker_count: int = 1) -> None:
        self._worker_count = worker_count
        self._pool: ProcessPoolExecutor | None = None
        self._progress_queue: SimpleQueue[Progress] | None = None

    async def run[*Ts, T](self, function: Callable[[*Ts], T], *arguments: *Ts) -> T:
        """Return `function(*arguments)`, computed in a worker process."""
        return await self.await_result(self.submit(function, *arguments))

    def submit[*Ts, T](self, function: Callable[[*Ts], T], *arguments: *Ts) -> Future[T]:
        """Start `function(*arguments)` in a worker process. This needs no event loop."""
        # Textual's replacement for stderr has no file descriptor for the new process to inherit.
        with redirect_stderr(sys.__stderr__):
            self._pool = self._pool or self._create_pool()
            try:
                return self._pool.submit(function, *arguments)
            except BrokenProcessPool:
                self._pool = self._create_pool()
                return self._pool.submit(function, *arguments)

    async def await_result[T](self, future: Future[T]) -> T:
        """Return the result of a future from `submit`."""
        pool = self._pool
        try:
            return await asyncio.wrap_future(future)
        except BrokenProcessPool, MemoryError:
            if pool is self._pool:
                self.kill_workers()
            raise InputError("The computation ran out of memory. Try a smaller input.") from None

    def _create_pool(self) -> ProcessPoolExecutor:
        context = multiprocessing.get_context("spawn")
        self._progress_queue = context.SimpleQueue()
        return ProcessPoolExecutor(
            self._worker_count, context, _initialize_worker, (self._progress_queue,)
        )

    def read_progress(self) -> Progress | None:
        """Return the latest report since the previous call, if there is one."""
        progress = None
        while self._progress_queue and not self._progress_queue.empty():
            progress = self._progress_queue.get()
        return progress

    def kill_workers(self) -> None:
        pool, self._pool, self._progress_queue = self._pool, None, None
        if pool:
            pool.kill_workers()


def _initialize_worker(progress_queue: SimpleQueue[Progress]) -> None:
    null_device = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(null_device, descriptor)
    if hasattr(os, "nice"):
        os.nice(10)
    progress_listeners.append(progress_queue.put)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)

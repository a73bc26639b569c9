"""Asynchronous actions, and the bookkeeping that lets typed-ahead keys wait for them."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial, wraps
from typing import Concatenate

from textual.app import App
from textual.dom import DOMNode
from textual.message import Message
from textual.worker import NoActiveWorker, Worker, get_current_worker

_suspended_workers: list[Worker[object]] = []


class ActionCancelledError(Exception):
    """The user closed a dialog that an action was awaiting."""


@dataclass
class ErrorRaised(Message):
    """An action failed. The app shows the error and continues."""

    error: Exception


def async_action[NodeT: DOMNode, **P](
    method: Callable[Concatenate[NodeT, P], Awaitable[object]],
) -> Callable[Concatenate[NodeT, P], None]:
    """Run `method` in a Textual worker, so that it can await a dialog or a computation."""

    @wraps(method)
    def start_worker(node: NodeT, /, *args: P.args, **kwargs: P.kwargs) -> None:
        run_async_action(node, partial(method, node, *args, **kwargs))

    return start_worker


def run_async_action(node: DOMNode, action: Callable[[], Awaitable[object]]) -> None:
    """Await `action` in a worker of `node`, and report any exception to the app."""

    async def run_and_report() -> None:
        try:
            await action()
        except ActionCancelledError:
            pass
        except Exception as error:
            node.app.post_message(ErrorRaised(error))

    node.run_worker(run_and_report(), description="action")


@contextmanager
def allow_input() -> Iterator[None]:
    """Let keys be dispatched while the current worker awaits the user or another process."""
    try:
        worker = get_current_worker()
    except NoActiveWorker:
        yield
        return
    _suspended_workers.append(worker)
    try:
        yield
    finally:
        _suspended_workers.remove(worker)


def has_blocking_worker(app: App[None]) -> bool:
    """Return whether a worker is running that the next key must wait for."""
    return any(
        not worker.is_finished and worker not in _suspended_workers for worker in app.workers
    )

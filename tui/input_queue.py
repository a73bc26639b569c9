"""Ordered dispatch of keys, so that none is lost or misdirected when the user types ahead."""

import asyncio
import time
from collections.abc import Awaitable, Callable

from textual import events
from textual.app import App

from tui.services.activity import has_blocking_worker

MAX_WAIT_SECONDS = 3.0
# A finished future wakes its worker within this many iterations of the event loop.
QUIET_ITERATIONS = 5

type KeyboardEvent = events.Key | events.Paste


class InputQueue:
    """Holds each key until the previous one has had its whole effect.

    Textual routes a key to the widget that has the focus when the key arrives. Without this
    queue, the keys that follow `e` would reach the view before the editor has opened.
    """

    def __init__(
        self, app: App[None], dispatch: Callable[[KeyboardEvent], Awaitable[None]]
    ) -> None:
        self._app, self._dispatch = app, dispatch
        self._events = asyncio.Queue[KeyboardEvent]()

    def put_event(self, event: KeyboardEvent) -> None:
        # Some terminals send a line feed for Enter.
        is_line_feed = isinstance(event, events.Key) and event.key == "ctrl+j"
        self._events.put_nowait(events.Key("enter", None) if is_line_feed else event)

    async def dispatch_events(self) -> None:
        """Dispatch events until the task is cancelled. The start and each key are painted once."""
        app, was_text = self._app, False
        with app.batch_update():
            await self._wait_until_settled()
        while True:
            if app.screen_stack:
                app.screen.check_idle()
            event = await self._events.get()
            if not (was_text and self._is_text(event)) and (was_text or self._is_busy()):
                await self._wait_until_settled()
            was_text = self._is_text(event)
            with app.batch_update():
                await self._dispatch(event)
                if not was_text:
                    await self._wait_until_settled()
            self._events.task_done()

    async def wait_until_idle(self) -> None:
        await self._events.join()
        await self._wait_until_settled()

    def _is_text(self, event: KeyboardEvent) -> bool:
        """Return whether `event` only inserts a character into the focused field."""
        focused = self._app.focused if self._app.screen_stack else None
        if not isinstance(event, events.Key) or focused is None:
            return False
        return focused.check_consume_key(event.key, event.character)

    def _is_busy(self) -> bool:
        app = self._app
        if not app.screen_stack:
            return False
        path = (app.focused or app.screen).ancestors_with_self
        has_messages = any(node.message_queue_size for node in path)
        return has_messages or not app.screen.is_mounted or has_blocking_worker(app)

    async def _wait_until_settled(self) -> None:
        start_time, quiet_count = time.monotonic(), 0
        while quiet_count < QUIET_ITERATIONS:
            elapsed_seconds = time.monotonic() - start_time
            if elapsed_seconds > MAX_WAIT_SECONDS:
                return
            await asyncio.sleep(0.001 if elapsed_seconds > 0.05 and not quiet_count else 0)
            quiet_count = 0 if self._is_busy() else quiet_count + 1

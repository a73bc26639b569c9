"""Drives the app by what a user presses, and reads what a user sees."""

import asyncio
from contextlib import asynccontextmanager

from textual import events
from textual.keys import _character_to_key, key_to_character

from tui.app import MarkovApp
from tui.services.container import Services


class AppDriver:
    """Keys are sent all at once, as by a fast typist on a slow connection."""

    def __init__(self, app, pilot):
        self.app, self.pilot, self.services = app, pilot, app.services

    @property
    def tab(self):
        return self.app.main_screen.active_tab

    @property
    def model(self):
        return self.services.workspace.active_model

    @property
    def strips(self):
        return self.app.screen._compositor.render_strips()

    @property
    def screen(self):
        return "\n".join(strip.text.rstrip() for strip in self.strips)

    @property
    def prose(self):
        """The screen's text without line breaks and vertical borders."""
        return " ".join(self.screen.replace("│", " ").replace("┃", " ").split())

    async def wait_until_idle(self, *, waits_for_tasks=True):
        async with asyncio.timeout(120):
            while self.app.is_running and not self.app._exit:
                await self.pilot._wait_for_screen()
                await self.app.input_queue.wait_until_idle()
                if self.app._exit:
                    break
                self.app.screen._on_timer_update()
                await self.pilot._wait_for_screen()
                await self.app.input_queue.wait_until_idle()
                if waits_for_tasks and self.tab.client.is_busy:
                    await asyncio.sleep(0.03)
                elif not self.app.screen._layout_required:
                    break
        if self.app.internal_errors:
            raise self.app.internal_errors[0]
        return self.screen if self.app.screen_stack else ""

    def send_key(self, key):
        name = _character_to_key(key) if len(key) == 1 else key
        character = key if len(key) == 1 else key_to_character(name)
        self.app.post_message(events.Key(name, character))

    async def press(self, keys, *, waits_for_tasks=True):
        """Press space-separated keys, such as "2 right ? escape", and return the screen."""
        for key in keys.split():
            self.send_key(key)
        return await self.wait_until_idle(waits_for_tasks=waits_for_tasks)

    async def type(self, text):
        for character in text:
            self.send_key({"\n": "enter", " ": "space"}.get(character, character))
        return await self.wait_until_idle()

    async def paste(self, text):
        self.app.post_message(events.Paste(text))
        return await self.wait_until_idle()

    async def run_command(self, title):
        await self.press("ctrl+p")
        return await self.type(f"{title}\n")

    async def resize(self, columns, rows):
        await self.pilot.resize_terminal(columns, rows)
        return await self.wait_until_idle()


@asynccontextmanager
async def run_app(services=None, size=(80, 24), **options):
    # App.run starts tasks eagerly, and App.run_test does not.
    asyncio.get_running_loop().set_task_factory(asyncio.eager_task_factory)
    app = MarkovApp(services or Services(), **options)
    async with app.run_test(size=size) as pilot:
        driver = AppDriver(app, pilot)
        await driver.wait_until_idle()
        yield driver

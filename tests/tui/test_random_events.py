"""Random keys, pastes, clicks and resizes. MARKOV_TUI_EVENTS sets their total number."""

import os
from random import Random

import pytest
from textual import events

from engine.analysis.registry import TAB_NAMES
from engine.errors import InputError
from tests.tui.driver import run_app
from tui.services.container import Services
from tui.services.file_store import FileStore

EVENT_COUNT = int(os.environ.get("MARKOV_TUI_EVENTS", "1500"))
SEED = int(os.environ.get("MARKOV_TUI_SEED", "0"))
KEYS = [
    *["left", "right", "right", "up", "down", "enter", "escape", "tab", "v"] * 6,
    *"12345[]wfceosyzuUrtTjmnaAbxdgkphilS#!/?,.+-qQ09é",
    *["home", "end", "pageup", "pagedown", "space", "backspace", "delete", "shift+right"],
    *["shift+left", "shift+tab", "ctrl+p", "ctrl+s", "ctrl+z", "ctrl+a", "ctrl+x", "f2", "f5"],
]
PASTES = [
    *["0", "1", "1/3", "0,5", "-2", "1e9", "1e-300", "1e300", "inf", "40", "", "p", "n", "t"],
    *["abba", "棋\x1b[0m[b]", "ε\nab\nab", "1. e4 e5 2. Ke3", "{=N[", "{=score}", "x" * 300],
    *[
        "a b 1/2\na c 1/2\nb a 1",
        "[[0,1],[1,0]]",
        ".33 .33 .33\n" * 3,
        "1-p p\nq 1-q",
        "-2 2\n3 -3",
    ],
    "a -> b 1e-200\na -> a 1\nb -> a 1\nb -> c 1e-200",
    "N = 3\ni -> i+1 : 1 for i in 0..N",
    "S\nS\nR\nS\nR\nR\n",
    "grid\nS . +1\n. # -1",
    "a go b 1 2\nb go a 1/2 0\nb go c 1/2 1",
    "".join(f"{n} {n + 1} .5\n{n} {n // 2} .5\n" for n in range(130)),
]
SIZES = [(80, 24), (80, 24), (81, 25), (100, 30), (160, 48), (200, 24), (80, 60), (40, 10), (1, 1)]


class ConfinedFileStore(FileStore):
    """Refuses random names that lead out of the test's directory."""

    def read_source(self, name):
        self._check_name(name)
        return super().read_source(name)

    def write_files(self, files):
        for name in files:
            self._check_name(name)
        super().write_files(files)

    def _check_name(self, name):
        if not os.path.realpath(os.path.expanduser(name)).startswith(os.getcwd() + os.sep):
            raise InputError("The file is outside the test's directory.")


async def send_random_event(driver, random):
    """Send one event, and return a description of it."""
    app, roll = driver.app, random.random()
    if roll < 0.01:
        await driver.pilot.resize_terminal(*(size := random.choice(SIZES)))
        return size
    if roll < (0.15 if len(app.screen_stack) > 1 else 0.03):
        app.post_message(events.Paste(text := random.choice(PASTES)))
        return text[:40]
    if roll > 0.96:
        x, y = random.randrange(app.size.width), random.randrange(app.size.height)
        for event_type in (events.MouseDown, events.MouseUp):
            app.post_message(event_type(None, x, y, 0, 0, 1, False, False, False, x, y))
        return "click", x, y
    driver.send_key(key := random.choice(KEYS))
    return key


@pytest.mark.parametrize("is_kiosk", [False, True])
@pytest.mark.parametrize("tab", TAB_NAMES)
async def test_random_events_raise_no_internal_error(tab, is_kiosk, monkeypatch):
    random, services = Random(f"{SEED} {tab} {is_kiosk}"), Services(is_kiosk=is_kiosk)
    services.workspace.activate_tab(tab)
    if not is_kiosk:
        services.files = ConfinedFileStore()
    async with run_app(services) as driver:
        history = []
        with monkeypatch.context() as patch:
            patch.setattr(driver.app, "exit", lambda: None)
            for _ in range(EVENT_COUNT // (2 * len(TAB_NAMES))):
                history.append(await send_random_event(driver, random))
                if random.random() < 0.7:
                    try:
                        await driver.wait_until_idle(waits_for_tasks=False)
                    except Exception as error:
                        error.add_note(f"After {history[-12:]} in {driver.model.view_state}")
                        raise
        assert driver.app.is_running

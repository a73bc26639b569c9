"""Unsaved text is offered back, by one instance, once its run has ended."""

import shutil
from pathlib import Path

from tests.compatibility.test_format_1 import FIXTURES
from tests.tui.driver import run_app
from tui.services.state_files import create_state_directory, get_state_directory


async def type_words(driver):
    await driver.press("e ctrl+a")
    await driver.type("xyzzy")
    await driver.press("escape")


async def test_unsaved_text_is_offered_until_it_is_discarded():
    async with run_app() as driver:
        await type_words(driver)
    async with run_app() as driver:
        assert "An earlier run left" in driver.screen
        assert "Words: xyzzy" in await driver.press("enter")
        await driver.press("q y")
    async with run_app() as driver:
        assert "earlier run" not in driver.screen


async def test_discarded_text_is_in_no_state_file():
    async with run_app() as driver:
        await type_words(driver)
        driver.services.save_state()
        await driver.press("q y")
    assert not any("xyzzy" in path.read_text() for path in get_state_directory().iterdir())


async def test_second_instance_does_not_offer_live_text():
    async with run_app() as first:
        await type_words(first)
        first.services.save_state()
        async with run_app() as second:
            assert "earlier run" not in second.screen
        assert list(get_state_directory().glob("unsaved-*.json"))


async def test_format_1_recovery_file_is_restored_whole():
    shutil.copy(FIXTURES / "unsaved-1-1.toml", create_state_directory())
    async with run_app() as driver:
        assert "shop.txt, mine.txt" in driver.screen
        await driver.press("r")
        models = driver.services.workspace.models
        assert models["chain"].source.text.startswith("browse cart 1/3\n")
        assert models["automaton"].source.text == "abba\nabab\nbaab\nabba\n"


async def test_unusable_state_directory_is_named_when_quitting(monkeypatch):
    Path("file").write_text("")
    monkeypatch.setenv("XDG_STATE_HOME", str(Path("file").resolve()))
    async with run_app() as driver:
        await type_words(driver)
        await driver.press("q")
        assert "Nothing can be kept for the next start" in driver.prose
        assert "offer it back" not in driver.screen

"""Saving, and the documents that stay open meanwhile."""

from pathlib import Path

import pytest

from tests.tui.driver import run_app

TEXT = "up down 1\ndown up 1"


async def type_chain(driver, text=TEXT):
    await driver.press("2 n ctrl+a")
    await driver.type(text)
    await driver.press("escape")
    return driver.model.source.name


@pytest.mark.parametrize("keys", ["r", "o d r u n k enter", "1 c", "t pagedown t 2", "n escape"])
async def test_typed_text_stays_open(keys):
    async with run_app() as driver:
        name = await type_chain(driver)
        await driver.press(keys)
        assert "not saved" in await driver.press("o")
        assert driver.model.documents.by_name[name].source.text == TEXT


async def test_saving_asks_before_it_overwrites():
    Path("mine.txt").write_text("mine")
    async with run_app() as driver:
        await type_chain(driver)
        await driver.press("s enter")
        assert "exists already" in await driver.type("mine.txt\n")
        await driver.press("enter s enter")
        assert Path("mine.txt").read_text() == "mine"
        await driver.type("mine.txt\ny")
        assert Path("mine.txt").read_text() == TEXT
        assert not driver.model.documents.unsaved_names


async def test_invalid_text_can_be_saved():
    async with run_app() as driver:
        await driver.press("2 n ctrl+a")
        await driver.type("a -> b 1/0")
        await driver.press("ctrl+s enter")
        await driver.type("draft\n")
        assert Path("draft.txt").read_text() == "a -> b 1/0"


async def test_wrong_extension_keeps_the_dialog_open():
    async with run_app() as driver:
        await driver.press("3 s enter")
        screen = await driver.type("bus.doc\n")
        assert "got .doc" in screen
        assert "bus.doc" in screen


async def test_joined_report_covers_the_open_tabs():
    async with run_app() as driver:
        await driver.press("3 s pagedown pagedown enter")
        assert "Saved all.txt" in await driver.type("all.txt\nHomework\nGroup 7\n")
    text = Path("all.txt").read_text()
    assert text.startswith("Homework\nGroup 7")
    assert "three-games" in text
    assert "11/23" in text
    assert "knight" not in text.lower()


@pytest.mark.parametrize("key", ["q", "ctrl+q", "ctrl+c"])
async def test_quitting_asks_about_unsaved_text(key):
    async with run_app() as driver:
        name = await type_chain(driver)
        assert f"Not saved: {name}" in await driver.press(key)
        assert "Quit?" not in await driver.press("enter")
        assert driver.app.is_running


async def test_file_is_opened_by_its_path():
    Path("data").mkdir()
    Path("data/words.txt").write_text("xyzzy\n")
    async with run_app() as driver:
        await driver.press("o")
        assert "Words: xyzzy" in await driver.type("dat\nwo\n")

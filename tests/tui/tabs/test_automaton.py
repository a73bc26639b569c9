"""The Automaton tab, by keyboard. The course's sample has 28 states, then 15, then 10."""

from pathlib import Path

import pytest

from tests.tui.driver import run_app


@pytest.fixture
async def driver():
    async with run_app() as driver:
        yield driver


async def test_first_screen_shows_the_words(driver):
    assert "abbaaccad, baacdaadd, abaacdddd" in driver.screen
    assert "28 states, 27 arcs" in driver.screen


async def test_steps_reach_the_result(driver):
    assert "15 states, 20 arcs" in await driver.press("right " * 13)
    screen = await driver.press("end")
    assert "10 states, 15 arcs" in screen
    assert "11/192" in screen


async def test_merge_shows_the_counts_that_add(driver):
    screens = [await driver.press("right") for _ in range(13)]
    assert any(":1+1=2" in screen for screen in screens)


async def test_pairs_open_on_the_next_merge(driver):
    screen = await driver.press("v")
    assert "3 and 10" in screen
    assert "[100]" in screen


async def test_chosen_merge_is_saved_and_opens_again(driver):
    await driver.press("m enter")
    merges = driver.model.inputs.merges
    assert len(merges) == 1
    await driver.press("s enter")
    await driver.type("mine\n")
    assert Path("mine.toml").exists()
    await driver.press("u o")
    await driver.type("mine.toml\n")
    assert driver.model.inputs.merges == merges


async def test_editing_keeps_chosen_merges_under_their_name(driver):
    await driver.press("m enter e a")
    assert driver.model.inputs.merges is None
    assert any(inputs.merges for inputs in driver.model.documents.list_unsaved())


async def test_word_is_traced(driver):
    await driver.press("/")
    assert "1/24" in await driver.type("abbaaccad\n")


async def test_arcs_open_on_an_exit_probability(driver):
    assert "[2/3]" in await driver.press("v v")


async def test_result_opens_as_a_chain(driver):
    await driver.press("c")
    assert driver.model.name == "chain"
    assert "three-games automaton" in driver.screen


async def test_alergia_refuses_chosen_merges(driver):
    assert "ALERGIA chooses its own merges" in await driver.press("a m")


async def test_late_list_of_merges_is_not_offered_for_other_words(driver):
    await driver.paste("abcd" * 20 + "\n" + "dacb" * 20)
    screen = await driver.press("m u")
    assert "Choose a merge" not in screen
    assert "28 states" in screen

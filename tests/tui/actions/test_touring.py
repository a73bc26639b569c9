"""Presenting and recording tours."""

from pathlib import Path

from engine.source import Source
from tests.compatibility.test_format_1 import FIXTURES
from tests.tui.driver import run_app
from tui.state.tour import evaluate_captions, load_tour


async def test_shipped_tour_shows_every_caption_at_80_by_24():
    captions = evaluate_captions(load_tour())
    async with run_app() as driver:
        for number, caption in enumerate(captions, 1):
            screen = await driver.press("pagedown" if number > 1 else "t")
            assert f"{number}/{len(captions)}" in screen
            assert caption[:20] in screen
            assert caption[-12:] in driver.prose
            assert driver.tab.input_error is None


async def test_format_1_tour_opens_each_stored_view():
    async with run_app() as driver:
        await driver.run_command("Open a tour")
        await driver.type(f"{FIXTURES / 'tour.toml'}\n")
        assert len(driver.services.tour.stops) == 25
        for stop in driver.services.tour.stops:
            assert stop.view_state.view == driver.tab.active_view.NAME or not stop.view_state.view
            assert driver.tab.inputs == stop.inputs
            await driver.press("pagedown")


async def test_page_up_restores_an_interrupted_stop():
    async with run_app() as driver:
        first = await driver.press("t")
        second = await driver.press("pagedown")
        await driver.press("3 right w")
        assert await driver.press("pageup") == second
        assert await driver.press("pageup") == first
        await driver.press("e x")
        assert await driver.press("pagedown") == second
        await driver.press("j")
        await driver.type("12 \n")
        assert driver.services.tour.index == 11


async def test_caption_is_not_shown_beside_other_inputs():
    async with run_app() as driver:
        assert "PageUp restores" in await driver.press("t e x")


async def test_one_undo_returns_to_the_state_before_the_tour():
    async with run_app() as driver:
        await driver.press("3 shift+right t" + " pagedown" * 25 + " t 3 u")
        assert driver.model.inputs.arrival == "1.5"


async def test_recorded_tour_plays_back():
    async with run_app() as driver:
        await driver.press("2 T")
        await driver.type("It is {=N[s0,s1]} for {s0} [b]\n\n")
        Path("tour.toml").write_text("# My note\n" + Path("tour.toml").read_text())
        await driver.press("3 right T")
        await driver.type("Faster\n")
    text = Path("tour.toml").read_text()
    assert text.startswith("# My note\n")
    stops = load_tour(Source("tour.toml", text))
    assert evaluate_captions(stops) == ["It is 12/11 for {s0} [b]", "Faster"]
    assert stops[1].inputs.arrival == "1.05"

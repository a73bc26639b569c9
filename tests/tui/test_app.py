"""Behaviour that every tab shares: typing ahead, users' text, small terminals and the kiosk."""

import re

from textual.widgets import OptionList

from engine.examples import EXAMPLES
from engine.source import Source
from tests.tui.driver import run_app
from tui.services.container import Services


async def test_keys_typed_ahead_reach_each_dialog_and_editor():
    async with run_app() as driver:
        await driver.press("e ctrl+a q w escape w escape 3 enter 2 / 3 enter down enter 3 enter")
        assert driver.services.workspace.models["automaton"].source.text == "qw"
        assert (driver.model.inputs.arrival, driver.model.inputs.service) == ("2/3", "3")


async def test_changed_value_shows_what_it_was():
    async with run_app() as driver:
        await driver.press("3 enter")
        assert "1/23 → 2/161" in await driver.type("2/3\n")


async def test_small_terminal_is_told_the_size_needed():
    async with run_app() as driver:
        expected_screen = await driver.press("e")
        assert "needs 80 by 24" in await driver.resize(60, 10)
        assert await driver.resize(80, 24) == expected_screen


async def test_users_text_is_never_markup_or_an_escape_sequence():
    async with run_app() as driver:
        await driver.press("2")
        text = "[b]x -> \x1b[2J 1/2\n[b]x -> [@click=app.quit]棋 1/2\n"
        assert "[b]x" in await driver.paste(text)
        for keys in ("", "w", "escape v", "e", "escape o", "escape /", "escape ctrl+p"):
            assert "\x1b" not in await driver.press(keys)


async def test_file_name_is_never_markup():
    services = Services()
    model = services.workspace.active_model
    model.open_inputs(type(model.inputs)(Source("[b]x[@click=app.quit].txt", "[i]\n")))
    async with run_app(services) as driver:
        assert "Words: [i]" in driver.screen
        assert "Editing [b]x[@click=app.quit]" in await driver.press("e")
        assert "[b]x[@click=app.quit]" in await driver.press("escape o")


async def test_error_keeps_the_last_valid_results_and_offers_its_fix():
    async with run_app() as driver:
        await driver.press("2 n ctrl+a")
        await driver.paste("1 3\n2 2\n")
        assert "F2" in driver.screen
        await driver.press("f2")
        assert driver.model.inputs.normalise
        assert driver.tab.input_error is None


async def test_table_is_copied_so_that_a_spreadsheet_sees_no_dates():
    async with run_app() as driver:
        await driver.press("3 y")
        row = next(line for line in driver.app.clipboard.splitlines() if "mean wait" in line)
        assert row.split("\t")[1:] == ["=2/11", "=1/3"]


async def test_palette_runs_a_command_by_name():
    async with run_app() as driver:
        await driver.run_command("View: Arcs")
        assert driver.tab.active_view.NAME == "arcs"
        await driver.run_command("Theme: light")
        assert driver.app.theme == "light"


async def test_help_lists_the_tabs_own_keys_before_cursor_movements():
    async with run_app(size=(160, 70)) as driver:
        screen = await driver.press("?")
        assert screen.index("Choose a merge") < screen.index("Previous or next step")


async def test_click_selects_a_tab_and_a_view():
    async with run_app() as driver:
        await driver.pilot.click(offset=(25, 0))
        await driver.wait_until_idle()
        await driver.pilot.click(offset=(12, 1))
        await driver.wait_until_idle()
        assert (driver.model.name, driver.tab.active_view.NAME) == ("bus", "curves")


async def test_click_on_the_footer_presses_its_key():
    async with run_app() as driver:
        await driver.pilot.click(offset=(driver.screen.splitlines()[-1].index("w why"), 23))
        assert "Why?" in await driver.wait_until_idle()


async def test_every_example_opens_in_the_kiosk():
    async with run_app(Services(is_kiosk=True)) as driver:
        for name, example in EXAMPLES.items():
            driver.services.workspace.activate_tab(example.tab)
            await driver.wait_until_idle()
            driver.tab.open_source(Source(name))
            assert name in await driver.wait_until_idle()
            assert driver.tab.input_error is None


async def test_kiosk_touches_no_file(tmp_path):
    (tmp_path / "secret.txt").write_text("a b 1")
    async with run_app(Services(is_kiosk=True)) as driver:
        assert "secret" not in await driver.press("2 o")
        assert "Nothing matches" in await driver.type("secret.txt\n")
        assert "no access to files" in await driver.press("escape s")
        await driver.press("ctrl+p")
        palette = [option.hit.text for option in driver.app.screen.query_one(OptionList).options]
        assert "Theme: light" in palette
        assert "Screenshot" not in palette
        assert "Open a tour" not in palette
        await driver.press("escape T enter n x escape 3 down down down enter 9 enter")
        assert "limit of 8" in driver.screen
    assert [path.name for path in tmp_path.iterdir()] == ["secret.txt"]


async def test_click_selects_a_state_of_the_graph():
    async with run_app() as driver:
        lines = driver.screen.splitlines()
        row, line = next((y, line) for y, line in enumerate(lines) if re.search(r"[(<] ?5\b", line))
        await driver.pilot.click(offset=(re.search(r"[(<] ?5\b", line).start(), row))
        assert "State 5" in await driver.wait_until_idle()

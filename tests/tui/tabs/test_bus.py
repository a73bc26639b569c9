"""The Bus tab, by keyboard. In the course's model one bus loses 1/23, and two buses 1/7."""

import re

import pytest

from engine.analysis.bus.inputs import BusInputs
from engine.bus.system import MEASURE_LABELS
from tests.tui.driver import run_app
from tui.services.container import Services
from tui.state.views.bus import BusViewState


def run_bus(size=(80, 24), view="", **fields):
    services = Services()
    services.workspace.active_tab = "bus"
    services.workspace.active_model.open_inputs(BusInputs(**fields), BusViewState(view))
    return run_app(services, size)


async def test_first_screen_shows_every_control_and_result():
    async with run_bus() as driver:
        for label in ("places", "cores", "routing", "shared", "λ is", "μ = λ"):
            assert label in driver.screen
        for label in MEASURE_LABELS.values():
            assert label in driver.screen
        assert "loss = ρ⁴/(ρ⁴ + 2ρ³ + 4ρ² + 8ρ + 8) = 1/23" in driver.screen


async def test_changed_rate_shows_the_previous_value():
    async with run_bus() as driver:
        await driver.press("e")
        assert "1/23 → 2/9" in await driver.type("2\n")
        assert "2/9 → 1/23" in await driver.press("u")


async def test_selected_result_is_charted_and_derived():
    async with run_bus() as driver:
        screen = await driver.press("tab down down b")
        assert "Mean wait against λ" in screen
        assert "wait = ρ/(μ(ρ + 2)) = 1/3" in screen
        assert "Random routing splits" in await driver.press("w")


async def test_locked_rates_move_together_and_leave_lambda_alone():
    async with run_bus() as driver:
        assert "wait = 2/(11λ) = 1/11" in await driver.press(
            f"up right up up up up up up {'shift+right ' * 2} tab down down"
        )


async def test_long_fractions_turn_the_whole_table_to_decimals():
    async with run_bus(arrival="1.05") as driver:
        assert "/" not in next(line for line in driver.screen.splitlines() if "mean wait" in line)


async def test_widest_numbers_leave_both_setups_visible():
    async with run_bus(places=9) as driver:
        assert re.search(r"loss probability +\[6.358e-07\] +0.0004885", driver.screen)


async def test_one_core_shows_one_queue():
    async with run_bus(cores=1) as driver:
        assert "M/M/1/2: P(a message waits) = 1/3" in driver.screen
        assert "buses" not in driver.screen


async def test_slow_formula_arrives_and_outlasts_a_slider_step():
    async with run_bus(places=20) as driver:
        assert "loss = ρ⁴²/" in driver.screen
        assert "loss = ρ⁴²/" in await driver.press("right")


async def test_invalid_inputs_keep_the_results_and_offer_a_fix():
    async with run_bus(routing="shortest") as driver:
        await driver.press("down down enter")
        assert "Unlimited places need random routing" in await driver.type("inf\n")
        assert "1/21" in driver.screen
        await driver.press("f2")
        assert driver.model.inputs == BusInputs(places="inf")


async def test_curves_mark_and_derive_the_crossover():
    async with run_bus((100, 60), "curves") as driver:
        assert "ρ = 1+√5" in driver.screen
        await driver.press("w")
        assert "ρ² − 2ρ − 4 = 0" in driver.screen


async def test_each_table_of_distributions_explains_its_cell():
    async with run_bus(view="distributions") as driver:
        assert "π[2] = 12ρ²/(ρ² + 2ρ + 4)² = 12/49" in await driver.press("tab right")
        assert "p[2] = ρ²/(ρ² + 2ρ + 4) = 1/7" in await driver.press("right")
        assert "π[1,2] = p[1]" in await driver.press("tab right")


async def test_diagram_gives_the_balance_equation_of_the_selected_state():
    async with run_bus(view="diagram") as driver:
        assert "(λ + 2μ) π[2] = λ π[1] + 2μ π[3]" in await driver.press("tab right")
        assert "State 2 has probability 1/7" in await driver.press("b")


async def test_round_robin_diagram_draws_all_18_states():
    async with run_bus((120, 36), "diagram", routing="round-robin") as driver:
        for name in (f"{i},{j},t{turn}" for i in range(3) for j in range(3) for turn in (1, 2)):
            assert name in driver.screen


async def test_generator_is_in_rates_or_in_numbers():
    async with run_bus(view="generator", arrival=3) as driver:
        assert "[−(λ+μ)]" in driver.screen
        assert "[−4]" in await driver.press("f")


async def test_time_opens_after_the_start_and_derives_the_shown_time():
    async with run_bus(view="time") as driver:
        assert "Distribution at time 1.25" in driver.screen
        assert "Distribution at time 1.5" in await driver.press("tab right")
        assert "Forward equations" in await driver.press("w")


async def test_design_follows_its_target():
    async with run_bus(view="design") as driver:
        assert "5 places with one bus, and 10 places with two buses" in driver.screen
        await driver.press("enter")
        assert "2 places with one bus" in await driver.type("5%\n")


async def test_space_starts_the_simulation_from_any_view():
    async with run_bus() as driver:
        await driver.press("space")
        assert driver.tab.active_view.is_playing
        assert "after 50,000 arrivals" in await driver.press("end")
        assert "messages lost ÷ arrivals" in driver.screen
        assert "after 0 arrivals" in await driver.press("d")
        assert driver.model.inputs.seed == 1


async def test_simulation_opens_on_a_message_that_only_two_buses_lose():
    async with run_bus(view="simulate") as driver:
        assert "12 ×" in driver.screen
        assert "With two buses, the mean wait so far" in await driver.press("tab tab down right")
        assert "With one bus, the mean wait so far" in await driver.press("left")


async def test_chain_tab_opens_the_selected_setup():
    async with run_bus(routing="shortest") as driver:
        screen = await driver.press("b c")
        assert driver.services.workspace.active_tab == "chain"
        assert "(2,2)" in screen
        assert "1/21" in screen


@pytest.mark.parametrize(
    "fields",
    [
        {"arrival": 3, "places": "inf"},
        {"cores": 1, "shared_places": 3},
        {"cores": 12, "places": 0, "arrival": 9},
        {"symbolic": True, "locked": True},
    ],
    ids=str,
)
async def test_every_view_shows_unusual_inputs_without_an_error(fields):
    async with run_bus(**fields) as driver:
        for _ in BusViewState.VIEW_NAMES:
            await driver.press("v tab b")
            assert not driver.tab._message_bar.display


def test_format_1_fields_are_migrated():
    fields = {"view": "laws", "figure": 3, "pane": 2, "row": 4}
    BusViewState.migrate_format_1(fields)
    expected = {"view": "distributions", "measure": 3, "pane": 1, "cursor": [4, 0]}
    assert fields == expected | {"step": 0, "separate": False}

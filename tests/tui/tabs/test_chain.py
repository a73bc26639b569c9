"""The Chain tab, by keyboard. In `checkmate`, N[s0,s1] = 12/11 and s0 wins with 1/2."""

import pytest

from engine.analysis.chain.inputs import ChainInputs
from engine.source import Source
from tests.tui.driver import run_app
from tui.services.container import Services
from tui.state.views.chain import ChainViewState

EVENT_LOG = "when,who,room\n1,ann,hall\n2,ann,shop\n1,bob,hall\n3,ann,exit\n2,bob,exit\n"
LONG_WALK = "N = 600\ni -> i+1 : 1/2 for i in 1..N-1\ni -> i-1 : 1/2 for i in 1..N-1\n"


def run_chain(name="checkmate", view="", text=None, size=(80, 24), **fields):
    services = Services()
    services.workspace.active_tab = "chain"
    inputs = ChainInputs(Source(name, text), **fields)
    services.workspace.active_model.open_inputs(inputs, ChainViewState(view))
    return run_app(services, size)


def list_views(driver):
    return driver.screen.splitlines()[1].strip().split("  ")


async def test_first_screen_explains_an_entry_of_n_beside_whole_classes():
    async with run_chain() as driver:
        assert "[12/11]" in driver.screen
        assert "visits to s1 is 12/11" in driver.screen
        assert "check flee recurrent, period 2" in driver.prose


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("land-of-oz", "Graph,P,Long run,Hitting,Passage,Steps,Paths"),
        ("machine-repair", "Graph,Q,Jump,Long run,Hitting,Passage,Time,Paths"),
        ("weather-record", "Graph,Fit,P,Long run,Hitting,Passage,Steps,Paths"),
    ],
)
async def test_only_the_views_that_apply_are_listed(name, expected):
    async with run_chain(name) as driver:
        assert list_views(driver) == expected.split(",")


@pytest.mark.parametrize(
    ("fields", "view"),
    [({}, "n"), ({"steps": 2}, "steps"), ({"targets": ("win",)}, "hitting")],
)
async def test_opens_on_the_question_that_was_asked(fields, view):
    async with run_chain(**fields) as driver:
        assert view == driver.tab.active_view.NAME


async def test_each_view_keeps_its_cursor():
    async with run_chain() as driver:
        assert "[1/2]" in await driver.press("down v")
        assert "[16/11]" in await driver.press("[")


async def test_changed_entry_shows_the_previous_value():
    async with run_chain() as driver:
        await driver.press("enter")
        # N[s0,s1] = 4(p + 1)/(6 − p), where p = P[s0,s1].
        assert "12/11 → 16/17" in await driver.type("1/3\n")
        assert "[12/11]" in await driver.press("u")


async def test_invalid_entry_keeps_the_dialog_and_the_chain():
    async with run_chain() as driver:
        await driver.press("enter")
        await driver.type("3/2\n")
        assert "from 0 to 1" in driver.prose
        assert driver.model.source == Source("checkmate")


async def test_entry_becomes_a_parameter_with_a_slider_and_a_curve():
    async with run_chain() as driver:
        screen = await driver.press("enter p enter")
        assert "[4(p+1)/(6−p)]" in screen
        assert "N[s0,s1] against p" in screen
        assert "12/11 → 124/109" in await driver.press(">")
        assert "N[s0,s1] = 4(p + 1)/(6 − p) From s0" in driver.prose
        assert "to loss" in await driver.press("v")


async def test_transition_of_the_graph_becomes_a_parameter():
    async with run_chain(view="graph") as driver:
        assert "1−q" in await driver.press("down enter q enter")
        assert "P[s0,s2] = q" in driver.screen


async def test_format_cycles_through_decimals_and_formulas():
    async with run_chain("ruin", "absorption") as driver:
        assert "[4/13]" in driver.screen
        assert "[0.3077]" in await driver.press("f")
        assert "[p²/(2p²−2p+1)]" in await driver.press("f")
        assert "[4/13]" in await driver.press("f")


async def test_derivation_follows_the_format():
    async with run_chain("two-states", size=(80, 70)) as driver:
        assert "As a formula" in await driver.press("w")
        assert "At a = " in await driver.press("escape f f w")


async def test_slider_stops_where_an_entry_would_be_negative():
    async with run_chain("game", "absorption", "p = 0.4\ns win p\ns lose p\ns s rest") as driver:
        await driver.press("tab shift+right shift+right")
        assert driver.model.inputs.parameters == {"p": "0.5"}


async def test_chain_is_solved_again_where_a_transition_vanishes():
    text = "s win p\ns lose p\ns s rest"
    async with run_chain("game", "hitting", text, targets=("win",)) as driver:
        assert "[1/2]" in driver.screen
        assert "[0]" in await driver.press("tab shift+left shift+left shift+tab")
        assert "A transition vanishes" in driver.screen


async def test_absorbing_default_start_gives_way_to_a_transient_one():
    async with run_chain("ruin", "long run") as driver:
        assert "from state 2" in driver.screen
        assert driver.model.inputs.start is None


async def test_size_slider_grows_the_graph():
    async with run_chain("ruin", "graph") as driver:
        assert "[5]" in await driver.press("tab down right")


async def test_editor_holds_the_values_of_the_sliders():
    async with run_chain("ruin", "n") as driver:
        assert "p = 0.45" in await driver.press("> e")


async def test_one_key_gives_the_closed_form():
    async with run_chain("two-states") as driver:
        assert "[4/7−4/7·(5/12)ⁿ]" in await driver.press("=")
        assert "Eigenvalues: 1, 1 − a − b." in driver.screen


async def test_cubic_factor_gives_a_closed_form_with_numerical_roots():
    async with run_chain() as driver:
        # det(xI − Q) by cofactors, and its real root by bisection.
        assert "(x³ − x/4 − 1/16)" in await driver.press("=")
        assert "· 0.5957ⁿ" in driver.screen
        assert "Pⁿ[check,check] = 1/2 + 1/2 · (−1)ⁿ" in await driver.press(
            "down down down right right"
        )


async def test_closed_form_of_a_large_chain_is_refused_with_a_way_back():
    async with run_chain("walk", "steps", LONG_WALK) as driver:
        await driver.press("=")
        assert "closed form" in driver.prose
        assert "at step 3" in await driver.press("=")


async def test_steps_take_any_number_and_show_the_power():
    async with run_chain("land-of-oz", "steps") as driver:
        assert "[3/16]" in await driver.press("left")
        assert "P²[rain,snow]" in await driver.press("p .")
        await driver.press("enter")
        assert "[0.4]" in await driver.type("1e9\n")


async def test_time_moves_with_the_arrows():
    async with run_chain("switch", "time", "ctmc\na -> b 1\nb -> a 1", time="1") as driver:
        # (1 − e⁻²)/2
        assert "[0.4323]" in driver.screen
        assert "at time 0," in await driver.press("home")


async def test_hitting_opens_on_an_example_without_changing_the_inputs():
    async with run_chain(view="hitting") as driver:
        assert "Reaching win" in driver.screen
        assert driver.model.inputs.targets == ()
        await driver.press("down x")
        assert driver.model.inputs.targets == ("s1",)


async def test_state_is_found_by_name_and_becomes_the_start():
    async with run_chain(view="long run") as driver:
        await driver.type("/s2\na")
        assert "7/22" in driver.screen


async def test_class_is_explained_from_the_list():
    async with run_chain() as driver:
        assert "The class of check is" in await driver.press("tab down")
        assert "Why these states are one class" in await driver.press("w")


async def test_canonical_form_puts_absorbing_states_first():
    async with run_chain(view="canonical") as driver:
        header = (await driver.press("b")).splitlines()[3]
        assert header.index("win") < header.index("s0")


async def test_summary_value_is_derived():
    async with run_chain("land-of-oz", "passage") as driver:
        assert "Kemeny's constant is 32/15" in await driver.press("shift+tab")


async def test_rewards_give_the_average_and_the_discounted_sum():
    async with run_chain("land-of-oz") as driver:
        await driver.type("$nice=10\n")
        assert "long-run average [2]" in driver.prose
        assert "1300/49" in await driver.press("tab tab left left")


async def test_initial_distribution_must_sum_to_one():
    async with run_chain("land-of-oz") as driver:
        await driver.type("Arain=1/2\n")
        assert "Initial distribution" in driver.screen
        assert not driver.model.inputs.initial


async def test_new_chain_opens_with_the_syntax_and_follows_typing():
    async with run_chain() as driver:
        assert "1 minus the rest of the row" in await driver.press("n")
        assert "[b]" in (await driver.type("a b 1")).replace(" ", "")
        assert "N = (I − Q)⁻¹" in await driver.press("escape")


async def test_certain_target_opens_on_its_mean_time():
    async with run_chain("coin", "hitting", "a a 2/3\na b 1/3\nb a 1") as driver:
        assert "[3]" in driver.screen


async def test_fix_survives_further_typing():
    async with run_chain() as driver:
        await driver.type("nsun sun rain sun rain sun sun")
        await driver.press("f2")
        assert "2 ÷ 5" in await driver.type(" rain")


async def test_event_log_is_fitted_from_the_picked_columns():
    async with run_chain("log.csv", text=EVENT_LOG) as driver:
        await driver.press("c down down down enter down down enter down enter")
        assert driver.model.inputs.state_column == "room"
        assert "hall is followed by shop in 1 of its 2" in driver.screen


async def test_sampled_values_approach_the_exact_ones():
    async with run_chain(view="paths") as driver:
        row = next(line for line in (await driver.press("end")).splitlines() if "to win" in line)
        assert float(row.split()[3]) == pytest.approx(1 / 2, abs=0.04)


async def test_large_chain_is_shown_by_pages():
    async with run_chain("walk", "absorption", LONG_WALK) as driver:
        await driver.type("/450\n")
        assert "[0.75]" in driver.screen
        assert "accurate to" in driver.screen


async def test_copied_table_holds_whole_formulas():
    async with run_chain("two-states") as driver:
        await driver.press("f f y")
        assert "b/(a+b)" in driver.app.clipboard.replace(" ", "")


async def test_graph_copies_the_transition_matrix():
    async with run_chain("land-of-oz", "graph") as driver:
        assert "Copied 3 rows and 3 columns" in await driver.press("y")


def test_format_1_selection_is_migrated():
    fields = {"view": "steps", "state": 2, "row": 5, "column": 1, "powers": True}
    ChainViewState.migrate_format_1(fields)
    assert fields == {"view": "steps", "cursor": [2, 1], "step": 0, "table": 1}

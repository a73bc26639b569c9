"""The MDP tab, by keys. Expected values are Russell and Norvig's, or derived in the comments."""

from copy import replace

from engine.analysis.mdp.inputs import DEFAULT_TRAINING, MDPInputs
from engine.source import Source
from tests.tui.driver import run_app
from tui.services.container import Services


def open_mdp(source=None, horizon=None, **view_fields):
    services = Services()
    model = services.workspace.activate_tab("mdp")
    model.open_inputs(MDPInputs(source or Source("grid-4x3"), horizon=horizon))
    model.update_view_state(**view_fields)
    return services


async def test_the_tab_opens_on_the_published_values():
    async with run_app() as driver:
        await driver.press("5")
        assert "0.812 ► 0.868 ► 0.918 ► +1" in driver.prose
        assert "0.705 ◄ 0.655 ◄ 0.611 ◄ 0.388" in driver.prose
        assert "right 0.9178 ◂ best" in driver.prose


async def test_the_right_key_makes_one_sweep():
    async with run_app(open_mdp()) as driver:
        # −0.04 + 0.8 · 1, and then −0.04 + 0.8 · 1 + 0.1 · 0.76 + 0.1 · (−0.04).
        assert "Sweep 1: V(0,2) = 0.76" in await driver.press("right")
        assert "Sweep 2: V(0,2) = 0.832" in await driver.press("right")
        assert "…" not in driver.screen


async def test_values_are_exact_in_fractions():
    async with run_app(open_mdp()) as driver:
        assert "V(0,2) = 67/73" in await driver.press("f")


async def test_the_step_reward_turns_an_arrow():
    async with run_app(open_mdp(cursor=(2, 2))) as driver:
        assert "the best action is left" in driver.screen
        assert "the best action is up" in await driver.press("tab down down left left")


async def test_unbounded_values_are_refused_and_the_slider_goes_back():
    async with run_app(open_mdp()) as driver:
        assert "cycle" in await driver.press("tab down down shift+right")
        assert "cycle" not in await driver.press("shift+left")


async def test_policy_iteration_separates_evaluation_from_improvement():
    async with run_app(open_mdp()) as driver:
        assert "Evaluation 1" in await driver.press("tab up up right shift+tab right")
        assert "Improvement 1" in await driver.press("right")


async def test_ties_list_every_best_action():
    async with run_app(open_mdp(Source("open", "grid\nstep_reward = -1\nS .\n. 0\n"))) as driver:
        assert driver.screen.count("◂ best") == 2


async def test_a_wall_is_added_and_removed():
    async with run_app(open_mdp(cursor=(1, 2))) as driver:
        assert "never in this cell" in await driver.press("x")
        assert "V(1,2) = 0.6603" in await driver.press("x")


async def test_a_terminal_and_the_start_are_edited_with_the_cursor():
    async with run_app(open_mdp()) as driver:
        await driver.press("tab tab left left S down down enter")
        await driver.type("5\n")
        rows = [line.split() for line in driver.model.source.text.splitlines()[-3:]]
        assert rows[0][0] == "S"
        assert float(rows[2][0]) == 5


async def test_the_editor_holds_the_sliders_values():
    async with run_app(open_mdp()) as driver:
        assert "slip = 0.25" in await driver.press("tab down right e")


async def test_a_horizon_shows_the_policy_for_each_number_of_steps_left():
    async with run_app(open_mdp(Source("forest"), horizon=3)) as driver:
        assert "9.937" in driver.screen
        await driver.press("v v")
        # With one step left, only the rewards count: cutting pays 1 in the middle age.
        assert "middle cut wait wait" in driver.prose


async def test_a_table_is_shown_as_a_graph_and_as_q_values():
    async with run_app(open_mdp(Source("forest"))) as driver:
        assert "wait 0.9 +4" in driver.screen
        await driver.press("v")
        assert "young 26.24 26.24 23.62" in driver.prose


async def test_the_q_values_of_a_large_grid_are_fetched_by_page():
    text = "grid\nstep_reward = -1\nS" + " ." * 398 + " 0\n"
    async with run_app(open_mdp(Source("line", text), view="q", cursor=(390, 0))) as driver:
        assert "V(0,390) = −9" in driver.screen
        assert "Copied the first 200 rows" in await driver.press("y")


async def test_learning_makes_one_update_at_a_time():
    async with run_app(open_mdp(view="learn")) as driver:
        assert "Before the first move" in await driver.press("home")
        # Every Q starts at 1, so δ is the step reward.
        assert "Q ← Q + α δ = 1 + 0.1 · (−0.04) = 0.996" in await driver.press("right")


async def test_learning_at_speed_makes_many_updates_in_a_frame():
    async with run_app(open_mdp(view="learn", step=0)) as driver:
        await driver.press("+ + +")
        driver.tab.active_view.advance_frame()
        assert "Update 100," in await driver.wait_until_idle()


async def test_a_run_is_kept():
    training = replace(DEFAULT_TRAINING, moves=5_000)
    async with run_app(open_mdp(view="learn", training=training)) as driver:
        assert "Q α=0.1 ε=0.1" in await driver.press("tab space")
        assert driver.model.inputs.runs == (training,)


async def test_sarsa_earns_more_than_q_learning_while_exploring_on_the_cliff():
    async with run_app(open_mdp(Source("cliff-walking"), view="compare", seed_count=1)) as driver:
        _, q_learning, sarsa = driver.tab.active_view.groups
        assert q_learning.mean_score == -13
        assert sarsa.mean_exploring_score > q_learning.mean_exploring_score
        assert "exploring" in driver.screen
        assert "Greedy paths" in driver.screen


async def test_the_policys_chain_opens_with_its_rewards():
    async with run_app(open_mdp()) as driver:
        await driver.press("c")
        assert driver.model.name == "chain"
        assert "0.7053" in driver.screen


async def test_a_click_selects_a_cell():
    async with run_app(open_mdp()) as driver:
        await driver.pilot.click("GridWorldView", offset=(4, 11))
        assert "V(2,0) = 0.7053" in await driver.wait_until_idle()


async def test_a_large_process_is_compared_only_on_request():
    text = "grid\ngamma = 0.5\n" + ("." + " ." * 71 + "\n") * 70 + "S" + " ." * 70 + " 1\n"
    async with run_app(open_mdp(Source("large", text), view="compare")) as driver:
        assert "Space runs the comparison." in driver.screen

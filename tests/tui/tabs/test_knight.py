"""The Knight tab, by keys."""

import numpy as np
import pytest

from engine.analysis.decision.inputs import Training
from engine.knight import Game
from tests.tui.driver import run_app
from tests.tui.terminal import COMMAND, RIGHT, Terminal
from tui.services.container import Services

SHORT_TRAINING = Training(moves=20_000)


def open_knight(**view_fields):
    services = Services()
    services.workspace.activate_tab("knight").update_view_state(**view_fields)
    return services


async def test_watch_opens_with_both_pieces_and_the_best_move():
    async with run_app(open_knight()) as driver:
        assert "♞" in driver.screen
        assert "♙" in driver.screen
        assert "Move 1: the knight goes to a3" in driver.screen
        assert "a3 5.54 0.995455 ◂ best" in driver.prose


async def test_one_key_says_why_the_knight_goes_there():
    async with run_app(open_knight()) as driver:
        await driver.press("right right w")
        assert "From b5 the knight goes to c7" in driver.prose
        assert "Bellman's equation" in driver.prose


async def test_the_episode_ends_with_the_catch_and_its_score():
    async with run_app(open_knight()) as driver:
        screen = await driver.press("end")
        assert "Caught on move 5: the score is 96" in screen
        assert screen.splitlines()[6].count("catch") == 1


def test_the_knight_travels_along_its_move():
    with Terminal(COMMAND, "knight") as terminal:
        terminal.wait_for_text("♞")
        terminal.send_keys(RIGHT)
        terminal.wait_for_text("3   ♞  ━━┓")
        # A jump would draw the knight twice: on b1 and on a3.
        assert terminal.output.count("♞".encode()) > 4


async def test_a_new_start_restarts_the_episode():
    async with run_app(open_knight()) as driver:
        assert "Move 1:" in await driver.press("right d")
        assert driver.model.view_state.knight != "b1"


async def test_the_heat_map_is_the_default_only_in_solve():
    async with run_app(open_knight()) as driver:
        assert not driver.tab.active_view.has_heat_map
        assert "heat map: V" in await driver.press("v")
        assert "heat map: V" not in await driver.press("h")


async def test_solve_replays_the_sweeps_from_its_solution():
    async with run_app(open_knight(view="solve")) as driver:
        assert "V(b1,g7) = 0.995455" in driver.screen
        # No catch is within two moves of b1, so each sweep adds one step reward.
        assert "Sweep 2: V(b1,g7) = −0.002" in await driver.press("right right")
        assert "Optimal, after 18 sweeps" in await driver.press("end")


async def test_a_slider_shows_the_previous_value_and_keeps_the_solution():
    async with run_app(open_knight(view="solve")) as driver:
        screen = await driver.press("tab right")
        assert driver.model.inputs.rules.pawn_probability == "0.25"
        assert "0.995455 → " in screen
        assert "Optimal" in screen


async def test_the_cursor_sets_up_the_board():
    async with run_app(open_knight()) as driver:
        assert "c3 is an obstacle" in await driver.press("e up k up right p")
        await driver.press("up p up x escape")
        state = driver.model.view_state
        assert state.knight == "b2"
        assert state.pawn == "c4"
        assert "c5" in driver.model.inputs.rules.obstacles
        assert "Caught on move 1" in await driver.press("right")


async def test_an_enclosed_knight_is_reported():
    async with run_app(open_knight()) as driver:
        assert "no sure catch from" in await driver.press("e up up x down right x")
        await driver.run_command("View: Score")
        assert "no policy is" in driver.screen


async def test_a_users_table_is_scored_and_diagnosed(tmp_path):
    np.save(tmp_path / "mine.npy", Game().solve().round(2))
    async with run_app(open_knight()) as driver:
        await driver.press("o")
        screen = await driver.type("mine.npy\n")
        assert "rounded" in screen
        assert "Where it loses most" in screen
        assert "this table 97.6742" in " ".join((await driver.press("g enter")).split())


async def test_learn_previews_the_next_run_without_changing_the_inputs():
    async with run_app(open_knight(view="learn", training=SHORT_TRAINING)) as driver:
        assert "preview, 20,000 moves" in driver.screen
        assert driver.model.inputs.runs == ()
        assert "preview, 20,000 moves) scores" in await driver.press("w")
        await driver.press("escape")
        assert "Update 2, in episode 1" in await driver.press("tab right")
        assert "W ← W + τ δ = 1 + 0.2 · (−0.001) = 0.9998" in driver.screen


async def test_trained_runs_stay_and_the_last_is_in_play():
    async with run_app(open_knight(view="learn", training=SHORT_TRAINING)) as driver:
        await driver.press("space")
        screen = await driver.press("right space")
        assert "TD τ=0.2 ε=0.1" in screen
        assert "Q α=0.2 ε=0.1" in screen
        assert driver.model.inputs.policy == "learned"


async def test_space_stops_a_training():
    async with run_app(open_knight(view="learn", training=Training(moves=10**9))) as driver:
        await driver.press("space", waits_for_tasks=False)
        await driver.press("space")
        assert driver.model.inputs.runs == ()


async def test_solve_and_learn_keep_their_own_steps():
    async with run_app(open_knight(view="solve", training=SHORT_TRAINING)) as driver:
        assert "Update 1," in await driver.press("right right right v tab")
        assert "Sweep 3 of" in await driver.press("right [")


async def test_a_comparison_is_kept_for_the_report():
    services = open_knight(view="compare", training=SHORT_TRAINING, seed_count=2)
    async with run_app(services) as driver:
        assert "Preview after 20,000 moves" in driver.screen
        assert "Scores after 20,000 moves" in await driver.press("space")
        trainings = driver.model.inputs.comparison.trainings
        assert [training.explore for training in trainings] == ["epsilon", "ucb"]


async def test_a_comparison_is_cancelled():
    services = open_knight(view="compare", training=Training(moves=10**9), seed_count=1)
    async with run_app(services) as driver:
        await driver.press("space", waits_for_tasks=False)
        assert "Cancelled" in await driver.press("escape")


async def test_a_played_move_shows_its_cost_and_is_taken_back():
    async with run_app(open_knight(view="play")) as driver:
        await driver.press("right enter")
        # V differs by 0.0000104 between a3 and d2, at 0.001 for each point.
        assert "1 d2 a3 0.01" in driver.prose
        assert "Move 1:" in await driver.press("u")


async def test_play_hides_the_values_until_they_are_requested():
    async with run_app(open_knight(view="play")) as driver:
        assert "5.5" not in driver.screen
        assert "5.5" in await driver.press("h")


async def test_the_policys_chain_opens_from_the_position():
    async with run_app(open_knight()) as driver:
        await driver.press("right c")
        assert driver.model.name == "chain"
        assert driver.model.source.name == "policy Na3pg7"


@pytest.mark.parametrize(("size", "has_sprites"), [((120, 36), False), ((160, 48), True)])
async def test_pieces_are_sprites_from_four_rows(size, has_sprites):
    async with run_app(open_knight(), size=size) as driver:
        assert ("♞" not in driver.screen) == has_sprites

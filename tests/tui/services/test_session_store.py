"""Every tab's state is saved, and comes back on request."""

from copy import replace

import pytest

from engine.analysis.decision.inputs import Training
from engine.analysis.knight.inputs import KnightInputs, Rules, Run
from engine.errors import InputError
from engine.source import Source
from tests.tui.driver import run_app
from tui.services.container import Services
from tui.state.tour import load_tour

TRAINED = KnightInputs(
    rules=Rules(obstacles=("d4",)),
    runs=(Run(training=Training(moves=100)),),
    table=Source("table.npy", data=b"\x93NUMPY\xff"),
)


def save_trained_knight():
    services = Services()
    services.workspace.activate_tab("knight").set_inputs(TRAINED)
    services.close()


def resume_workspace():
    services = Services()
    services.session.resume_session()
    return services.workspace


def test_inputs_and_active_tab_are_resumed():
    save_trained_knight()
    workspace = resume_workspace()
    assert workspace.active_tab == "knight"
    assert workspace.active_model.inputs == TRAINED


def change_nothing(services):
    services.workspace.get_model("knight")


def move_cursor(services):
    services.workspace.activate_tab("knight").update_view_state(step=3)


def change_another_tab(services):
    model = services.workspace.activate_tab("bus")
    model.set_inputs(replace(model.inputs, arrival="2"))


def change_and_undo(services):
    model = services.workspace.activate_tab("knight")
    model.set_inputs(KnightInputs(marker_seed=1))
    services.save_state()
    model.undo()


def walk_the_tour(services):
    services.tour.start_tour(load_tour())
    for index in range(len(services.tour.stops)):
        services.tour.go_to_stop(index)


@pytest.mark.parametrize(
    "use_app", [change_nothing, move_cursor, change_another_tab, change_and_undo, walk_the_tour]
)
def test_later_run_does_not_erase_a_tab_that_it_leaves_unchanged(use_app):
    save_trained_knight()
    services = Services()
    use_app(services)
    services.close()
    assert resume_workspace().get_model("knight").inputs == TRAINED


def test_two_instances_keep_each_others_tabs():
    services = Services()
    change_another_tab(services)
    services.save_state()
    save_trained_knight()
    services.workspace.active_model.update_view_state(control=1)
    services.close()
    workspace = resume_workspace()
    assert workspace.get_model("knight").inputs == TRAINED
    assert workspace.get_model("bus").inputs.arrival == "2"


def test_resume_without_a_session_is_refused():
    with pytest.raises(InputError, match="no saved session"):
        resume_workspace()


async def test_plain_start_shows_the_defaults_and_offers_the_last_session():
    async with run_app() as driver:
        await driver.press("3 enter")
        await driver.type("2/3\n")
    async with run_app() as driver:
        assert "11/23" in await driver.press("3")
        await driver.press("right")
        driver.services.save_state()
        await driver.press("1 o")
        assert "2/161" in await driver.type("last session\n")

"""The text of every view at 80×24. `pytest --snapshot-update` records it again."""

import pytest

from engine.analysis.registry import TAB_NAMES
from tests.tui.driver import run_app


@pytest.mark.parametrize("tab", TAB_NAMES)
async def test_views_match_their_snapshots(tab, snapshot):
    async with run_app() as driver:
        await driver.press(str(TAB_NAMES.index(tab) + 1))
        for _ in await driver.tab.list_view_names():
            assert driver.screen == snapshot(name=driver.tab.active_view.NAME)
            await driver.press("v")

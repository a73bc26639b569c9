"""The Time view."""

from collections.abc import Iterable
from typing import override

from textual.containers import Horizontal
from textual.widget import Widget

from engine.analysis.bus.charts import build_time_charts
from engine.analysis.bus.inputs import BusInputs
from engine.analysis.bus.results import BusAnalysis
from engine.bus.curves import TIME_STEP_COUNT
from tui.state.views.bus import BusViewState
from tui.tabs.bus.base import BusView, create_pane
from tui.tabs.player import PlayerView
from tui.widgets.chart import ChartView
from tui.widgets.text import Explanation


class TimeView(BusView, PlayerView[BusInputs, BusViewState, BusAnalysis]):
    """The distribution over time, from an empty system.

    Space plays it. Tab goes to the charts, where the arrows move the time.
    """

    NAME = "time"
    TITLE = "Time"
    FRAME_SECONDS = 0.15

    last_step = TIME_STEP_COUNT
    default_step = TIME_STEP_COUNT // 8

    @override
    def compose_panes(self) -> Iterable[Widget]:
        means = create_pane(ChartView, "means", can_focus=True)
        yield Horizontal(create_pane(ChartView, "distribution"), means)
        yield Explanation()

    @override
    async def update_content(self) -> None:
        charts = await self.compute(build_time_charts, self.step)
        for view, chart in zip(self.query(ChartView), charts, strict=True):
            view.show(chart)
        await self.explain_quantity(("mean_messages", self.setup, str(self.step)))

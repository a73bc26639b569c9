"""The view of the long run."""

from copy import replace
from typing import override

from engine.analysis.chain import charts
from engine.document.figures import Chart
from tui.bindings import bind_key
from tui.tabs.chain.table_view import FigureSource, TableView


class LongRunView(TableView):
    """The stationary distribution π of each recurrent class and its mean return times. From the
    start: the long-run fraction of time in each state, and its limit where there is one.
    """

    NAME, TITLE, TABLES = "long run", "Long run", ("long_run",)

    BINDINGS = [bind_key("a", "set_start", "Start at the selected state", "a start")]

    @override
    def list_figures(self) -> list[FigureSource]:
        own_figures = self._build_bar_chart, self._build_distance_chart
        return self.add_parameter_charts(*own_figures, self.build_graph)

    async def _build_bar_chart(self) -> Chart:
        letter = "t" if self.overview.is_continuous else "n"
        chart = await self.compute(charts.build_distribution_chart, letter)
        return replace(chart, title="Long-run fraction of time")

    async def _build_distance_chart(self) -> Chart:
        return await self.compute(charts.build_distance_chart)

"""The view of a chain that is fitted to data."""

from typing import override

from engine.analysis.chain.view_charts import build_interval_chart
from engine.document.figures import Chart
from tui.bindings import bind_key
from tui.tabs.chain.table_view import FigureSource, TableView


class FitView(TableView):
    """The observed transitions, and the estimates of the selected row with their 95% intervals.
    The summary tests whether the next state depends on the present one at all.
    """

    NAME, TITLE, TABLES = "fit", "Fit", ("counts", "P")

    BINDINGS = [bind_key("p", "cycle_table", "Show the estimates, or the counts", "p estimates")]

    @override
    def list_figures(self) -> list[FigureSource]:
        return [self._build_interval_chart, self.build_graph]

    async def _build_interval_chart(self) -> Chart:
        return await self.compute(build_interval_chart, self.selected_state)

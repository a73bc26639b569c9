"""The Compare view."""

from collections.abc import Iterable
from copy import replace
from typing import override

from textual.containers import Horizontal
from textual.widget import Widget

from engine.analysis.bus.charts import build_curve_chart, build_distribution_chart
from engine.analysis.bus.comparison import build_summary
from engine.analysis.bus.derivations.common import define_rho
from engine.analysis.bus.derivations.measures import summarize_measure
from engine.analysis.bus.tables import tabulate_results
from engine.bus.system import MEASURE_LABELS
from tui.state.view_state import Cursor
from tui.tabs.bus.base import BusView, color_setups, create_pane
from tui.widgets.chart import ChartView
from tui.widgets.matrix import MatrixView
from tui.widgets.text import DocumentView, Explanation, set_title


class BusCompareView(BusView):
    """One bus that all cores share, against a bus for each core.

    Move λ and μ. Tab goes to the results: the selected one is charted, with its formula in
    ρ = λ/μ. "places" counts the waiting places of each core, and "shared" those of the one bus.
    """

    NAME = "compare"
    TITLE = "Compare"

    DEFAULT_CSS = """
    BusCompareView #results { width: 47; }
    .-wide BusCompareView #results { width: 59; }
    BusCompareView.-symbolic #selection #results { width: 1fr; }
    BusCompareView.-symbolic #curve { display: none; }
    .-tall BusCompareView #selection { min-height: 11; }
    """
    SCOPED_CSS = False

    @override
    def compose_panes(self) -> Iterable[Widget]:
        yield DocumentView(id="summary")
        yield Horizontal(
            create_pane(MatrixView, "results"), create_pane(ChartView, "curve"), id="selection"
        )
        yield Explanation()
        charts = create_pane(ChartView, "distribution"), create_pane(ChartView, "other-curve")
        yield Horizontal(*charts, classes="tall-only")

    @override
    async def update_content(self) -> None:
        table, results = await self.compute(tabulate_results), self.query_one(MatrixView)
        cursor = list(MEASURE_LABELS).index(self.measure), self.setup_index
        self.set_class(self.shown_inputs.symbolic, "-symbolic")
        set_title(results, "Results", await self.compute(define_rho))
        results.show(color_setups(table), cursor, self.choose_table_format(table))
        summary = await self.compute(build_summary)
        self.query_one("#summary", DocumentView).show([summary], self.number_format, "bold")
        if self.is_tall:
            chart = await self.compute(build_distribution_chart)
            self.query_one("#distribution", ChartView).show(chart)
        await self.show_with_formulas(self._show_selection)

    async def _show_selection(self, is_interactive: bool) -> None:
        measure, setup, is_slow = self.measure, self.setup, not is_interactive
        if is_interactive:
            await self.explain_quantity((measure, setup))
        else:
            blocks = await self.compute(
                summarize_measure, setup, measure, False, in_background=True
            )
            # The summary without the formula is replaced before it is painted.
            await self.explain_quantity((measure, setup))
            self.query_one(Explanation).show(blocks, replace(self.number_format, max_length=24))
        curves = {"#curve": measure}
        if self.is_tall:
            curves["#other-curve"] = "loss_probability" if measure == "wait" else "wait"
        for selector, charted in curves.items():
            chart = await self.compute(
                build_curve_chart, charted, is_interactive, in_background=is_slow
            )
            self.query_one(selector, ChartView).show(chart)

    @override
    def select_cell(self, matrix: MatrixView, cursor: Cursor) -> None:
        self.update_state(measure=cursor[0], separate=bool(cursor[1]))

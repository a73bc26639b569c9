"""The Curves view."""

from collections.abc import Iterable, Sequence
from typing import override

from textual.containers import Horizontal
from textual.widget import Widget

from engine.analysis.bus.charts import build_curve_chart
from engine.analysis.bus.comparison import build_load_summary
from engine.document.blocks import Block
from tui.tabs.bus.base import BusView, create_pane
from tui.widgets.chart import ChartView
from tui.widgets.text import DocumentView
lazy from engine.analysis.bus.derivations.measures import derive_load_comparison

_MEASURES = "loss_probability", "wait", "utilisation", "waiting_probability"


class CurvesView(BusView):
    """Loss and wait against λ, and which setup is better at every load.

    The dotted line marks the current λ, and ◆ a load at which the better setup changes. w
    derives those loads from the sign of the difference.
    """

    NAME = "curves"
    TITLE = "Curves"

    DEFAULT_CSS = "CurvesView > DocumentView#summary { height: 2; }"

    @override
    def compose_panes(self) -> Iterable[Widget]:
        yield DocumentView(id="summary")
        charts = [create_pane(ChartView, measure) for measure in _MEASURES]
        yield Horizontal(*charts[:2])
        yield Horizontal(*charts[2:], classes="tall-only")

    @override
    async def update_content(self) -> None:
        await self.show_with_formulas(self._show_curves)

    async def _show_curves(self, is_interactive: bool) -> None:
        is_slow = not is_interactive
        for measure in _MEASURES if self.is_tall else _MEASURES[:2]:
            chart = await self.compute(
                build_curve_chart, measure, is_interactive, in_background=is_slow
            )
            self.query_one(f"#{measure}", ChartView).show(chart)
        summary = await self.compute(build_load_summary, is_interactive, in_background=is_slow)
        self.query_one(DocumentView).show(summary, self.number_format, "bold")

    @override
    async def get_derivation(self) -> Sequence[Block]:
        return await self.compute(derive_load_comparison)

"""The Design view."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import override

from textual.widget import Widget

from engine.analysis.bus.charts import build_design_chart
from engine.analysis.bus.comparison import build_design_summary
from engine.analysis.bus.inputs import DEFAULT_MAX_LOSS
from tui.state.controls import Control, Slider
from tui.tabs.bus.base import SWITCH_SETUP, BusView, create_pane
from tui.widgets.chart import ChartView
from tui.widgets.text import DocumentView, Explanation

_LOSS_STEP, _MAX_LOSS = Fraction(1, 1000), Fraction(1, 10)


class DesignView(BusView):
    """The fewest waiting places that keep the loss under a target, which is the first control."""

    NAME = "design"
    TITLE = "Design"

    BINDINGS = [SWITCH_SETUP]

    @override
    def compose_panes(self) -> Iterable[Widget]:
        yield DocumentView(id="summary")
        yield create_pane(ChartView, "losses")
        yield Explanation()

    @override
    def build_controls(self) -> Sequence[Control]:
        max_loss = DEFAULT_MAX_LOSS if self.inputs.max_loss is None else self.inputs.max_loss
        target = Slider("max_loss", "loss <", max_loss, _LOSS_STEP, _LOSS_STEP, _MAX_LOSS)
        return [target, *super().build_controls()]

    @override
    async def update_content(self) -> None:
        # Each number of places that is tried solves the whole chain of routed buses.
        is_slow = self.shown_inputs.routing != "random"
        summary = await self.compute(build_design_summary, in_background=is_slow)
        self.query_one("#summary", DocumentView).show([summary], self.number_format, "bold")
        await self.explain_quantity(("fewest_places", self.setup), in_background=is_slow)
        chart = await self.compute(build_design_chart, in_background=is_slow)
        self.query_one(ChartView).show(chart)

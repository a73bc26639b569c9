"""The Simulate view."""

from collections.abc import Iterable
from typing import override

from textual.containers import Horizontal
from textual.widget import Widget

from engine.analysis.bus.base import SETUPS
from engine.analysis.bus.charts import build_loss_history_chart
from engine.analysis.bus.inputs import BusInputs
from engine.analysis.bus.results import BusAnalysis
from engine.analysis.bus.tables import tabulate_estimates
from engine.bus.simulation.replay import LAST_FRAME, REPLAYED_MEASURES
from engine.bus.system import MEASURE_LABELS
from engine.document.phrases import pluralize
from tui.bindings import bind_key
from tui.state.view_state import Cursor
from tui.state.views.bus import BusViewState
from tui.tabs.bus.base import BusView, color_setups, create_pane
from tui.tabs.bus.queues import QueueView
from tui.tabs.player import PlayerView
from tui.widgets.chart import ChartView
from tui.widgets.controls import ControlPanel
from tui.widgets.matrix import MatrixView
from tui.widgets.text import Explanation, set_title


class SimulateView(BusView, PlayerView[BusInputs, BusViewState, BusAnalysis]):
    """Both setups on the same messages, which are shown by their numbers.

    Space plays the run: one event at a time at first, and then ever faster, while the estimates
    converge. Tab goes to the queues, where the arrows step, and then to the estimates.
    """

    NAME = "simulate"
    TITLE = "Simulate"
    FRAME_SECONDS = 0.3

    DEFAULT_CSS = """
    SimulateView {
        & > Horizontal#queues { max-height: 14; }
        & > #estimates { height: 6; }
        & > Explanation#explanation { height: 2; }
    }
    """

    BINDINGS = [bind_key("d", "draw_arrivals", "Draw other arrivals", "d draw")]

    last_step = LAST_FRAME
    # With the default inputs, a full bus loses a message here while the other core is idle.
    default_step = 25

    @property
    @override
    def prefers_separate(self) -> bool:
        return True

    @override
    def compose_panes(self) -> Iterable[Widget]:
        yield Horizontal(
            *(create_pane(QueueView, setup, can_focus=True) for setup in SETUPS), id="queues"
        )
        yield create_pane(MatrixView, "estimates")
        yield Explanation(id="explanation")
        yield create_pane(ChartView, "history").add_class("tall-only")

    @override
    def list_panes(self) -> list[Widget]:
        queues = self.query_one(f"#{self.setup}")
        return [self.query_one(ControlPanel), queues, self.query_one(MatrixView)]

    @override
    async def update_content(self) -> None:
        frame = await self.compute(BusAnalysis.get_frame, self.step)
        labels = await self.compute(BusAnalysis.get_shown_labels)
        for index, (setup, view) in enumerate(zip(SETUPS, self.query(QueueView), strict=True)):
            view.display = setup in labels
            if view.display:
                view.show(labels[setup], frame.snapshots[setup], index)
        measure = self.measure if self.measure in REPLAYED_MEASURES else "loss_probability"
        table, matrix = (
            await self.compute(tabulate_estimates, self.step),
            self.query_one(MatrixView),
        )
        set_title(
            matrix, t"At time {frame.time:,.5g}, after {pluralize(frame.arrival_count, 'arrival')}"
        )
        cursor = REPLAYED_MEASURES.index(measure), 2 * self.setup_index
        matrix.show(color_setups(table, columns_per_setup=2), cursor, self.number_format)
        await self.explain_quantity(("simulated", self.setup, measure, str(self.step)))
        if self.is_tall:
            self.query_one(ChartView).show(await self.compute(build_loss_history_chart, self.step))

    @override
    def select_cell(self, matrix: MatrixView, cursor: Cursor) -> None:
        """The cursor skips the columns of exact values."""
        row, column = cursor
        measure = list(MEASURE_LABELS).index(REPLAYED_MEASURES[row])
        self.update_state(measure=measure, separate=column > self.setup_index)

    def action_draw_arrivals(self) -> None:
        self.update_inputs(seed=self.inputs.seed + 1)
        self.update_state(step=0)

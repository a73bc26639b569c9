"""The Distributions view."""

from collections.abc import Iterable
from typing import override

from textual.containers import Horizontal, Vertical
from textual.widget import Widget

from engine.analysis.bus.base import SETUPS
from engine.analysis.bus.charts import build_distribution_chart
from engine.analysis.bus.comparison import build_summary
from engine.analysis.bus.tables import tabulate_distributions, tabulate_joint_distribution
from tui.state.view_state import Cursor
from tui.tabs.bus.base import BusView, color_setups, create_pane
from tui.widgets.chart import ChartView
from tui.widgets.matrix import MatrixView, VirtualTable
from tui.widgets.text import Explanation, set_title

_DEFAULT_CURSOR = 2, 0


class DistributionsView(BusView):
    """The stationary distribution of the number of messages.

    The first table has each setup's, and that of one of the separate buses. The second has the
    joint distribution of the first two buses.
    """

    NAME = "distributions"
    TITLE = "Distributions"

    DEFAULT_CSS = """
    DistributionsView {
        & Vertical { width: 43; }
        & #totals { height: 4fr; min-height: 8; }
        & #joint { height: 3fr; }
    }
    .-wide DistributionsView Vertical { width: 62; }
    """
    SCOPED_CSS = False

    @override
    def compose_panes(self) -> Iterable[Widget]:
        tables = Vertical(create_pane(MatrixView, "totals"), create_pane(MatrixView, "joint"))
        yield Horizontal(tables, create_pane(ChartView, "chart"))
        yield Explanation()

    @override
    async def update_content(self) -> None:
        totals, joint = self.query(MatrixView)
        table = await self.compute(tabulate_distributions)
        set_title(totals, "Probability of n messages")
        set_title(joint, "Joint distribution of two buses")
        joint.display = self.shown_inputs.cores > 1
        joint_table = await self.compute(tabulate_joint_distribution)
        is_joint = self.get_focused_pane() is joint and bool(joint_table.rows)
        cursor = None if is_joint else self.state.cursor or _DEFAULT_CURSOR
        totals.show(color_setups(table), cursor, self.choose_table_format(table))
        cursor = self.state.joint_cursor if is_joint else None
        joint.show(VirtualTable.from_table(joint_table), cursor, self.choose_table_format(table))
        self.query_one(ChartView).show(await self.compute(build_distribution_chart))
        row, column = joint.cursor or totals.cursor or (0, 0)
        if not table.rows:
            self.selected_key = self.measure, self.setup
            self.query_one(Explanation).show([await self.compute(build_summary)])
        elif is_joint:
            await self.explain_quantity(("joint", str(row), str(column)))
        elif column < len(SETUPS):
            await self.explain_quantity(("stationary", SETUPS[column], str(row)))
        else:
            await self.explain_quantity(("one_bus", str(row)))

    @override
    def select_cell(self, matrix: MatrixView, cursor: Cursor) -> None:
        if matrix.id == "joint":
            self.update_state(joint_cursor=cursor)
        else:
            self.update_state(cursor=cursor, separate=cursor[1] > 0)

    @override
    def action_switch_setup(self) -> None:
        row, column = self.state.cursor or _DEFAULT_CURSOR
        self.update_state(cursor=(row, int(not column)), separate=not column)

"""The views of the transient states: N, and absorption."""

from typing import override

from tui.bindings import bind_key
from tui.tabs.chain.table_view import FigureSource, TableView


class FundamentalView(TableView):
    """N = (I − Q)⁻¹ holds the expected visits to each transient state, from each. A row's sum, t,
    is the mean time to absorption. Press w for the row operations.
    """

    NAME, TITLE, TABLES = "n", "N", ("N",)

    BINDINGS = [
        bind_key(
            "enter", "edit_cell", "Change the transition between these two states", "Enter change"
        )
    ]


class AbsorptionView(TableView):
    """From each transient state: the mean and the variance of the time to absorption, and the
    probability of ending in each recurrent class.
    """

    NAME, TITLE, TABLES = "absorption", "Absorption", ("absorption",)

    @override
    def list_figures(self) -> list[FigureSource]:
        # With one recurrent class, the chart would be one bar of height 1.
        charts = [self.build_row_chart] if self.overview.recurrent_class_count > 1 else []
        return self.add_parameter_charts(*charts, self.build_graph)

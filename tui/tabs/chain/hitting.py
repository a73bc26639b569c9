"""The views of first passages: to a target, and between all pairs of states."""

from copy import replace
from typing import override

from engine.analysis.chain import charts, overview
from engine.analysis.chain.inputs import ChainInputs
from engine.document.blocks import Inline
from engine.document.figures import Chart
from tui.bindings import bind_key
from tui.tabs.chain.table_view import FigureSource, TableView


class HittingView(TableView):
    """The probability of ever reaching the target, and the mean time to it. Press x to put the
    selected state in the target or take it out, and a to start from it. Until you choose a target,
    the view shows an example.
    """

    NAME, TITLE, TABLES = "hitting", "Hitting", ("hitting",)

    BINDINGS = [
        bind_key(
            "x", "toggle_target", "Put the selected state in the target, or take it out", "x target"
        ),
        bind_key("a", "set_start", "Start at the selected state", "a start"),
    ]

    @override
    async def complete_inputs(self, inputs: ChainInputs) -> ChainInputs:
        targets = inputs.targets or await self.client.compute(inputs, overview.get_default_targets)
        return replace(await super().complete_inputs(inputs), targets=targets)

    @override
    def format_row_name(self, name: Inline) -> Inline:
        return f"{name} ✓" if name in self.shown_inputs.targets else name

    @override
    def list_figures(self) -> list[FigureSource]:
        return self.add_parameter_charts(self._build_passage_chart, self.build_graph)

    async def _build_passage_chart(self) -> Chart:
        return await self.compute(charts.build_first_passage_chart)


class PassageView(TableView):
    """The mean first-passage time from each state to each other, and Kemeny's constant. Press p
    for the fundamental matrix Z that gives them.
    """

    NAME, TITLE, TABLES = "passage", "Passage", ("passage", "Z")

    BINDINGS = [bind_key("p", "cycle_table", "Show Z, or the first-passage times", "p Z")]

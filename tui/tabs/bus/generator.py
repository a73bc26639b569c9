"""The Generator view."""

from collections.abc import Iterable
from typing import override

from textual.containers import Vertical
from textual.widget import Widget

from engine.analysis.bus.model_views import build_diagram, describe_model, tabulate_generator
from tui.tabs.bus.base import create_pane
from tui.tabs.bus.model import ModelView
from tui.widgets.graph import GraphHighlights, GraphView
from tui.widgets.matrix import MatrixView, VirtualTable
from tui.widgets.text import Explanation, set_title

_DEFAULT_CURSOR = 1, 1
_BORDER_SIZE = 2


class GeneratorView(ModelView):
    """The generator G: the rate of each transition, and minus the row's total on the diagonal.

    The stationary distribution solves πG = 0. f shows numbers instead of λ and μ, and b the
    other setup.
    """

    NAME = "generator"
    TITLE = "Generator"

    DEFAULT_CSS = "GeneratorView > Vertical { height: 1fr; }"

    @override
    def compose_panes(self) -> Iterable[Widget]:
        yield Vertical(create_pane(MatrixView, "generator"), GraphView())
        yield Explanation()

    @override
    async def update_content(self) -> None:
        matrix, view = self.query_one(MatrixView), self.query_one(GraphView)
        set_title(matrix, await self.compute(describe_model, self.setup))
        matrix.show(None)
        table = await self.compute(tabulate_generator, self.setup, self.state.fractions)
        cells = VirtualTable.from_table(table)
        matrix.show(cells, self.state.cursor or _DEFAULT_CURSOR, self.number_format)
        cursor = source, target = matrix.cursor or _DEFAULT_CURSOR
        graph = await self.compute(build_diagram, self.setup)
        edges = list(zip(graph.sources, graph.targets, strict=True))
        view.show(graph, GraphHighlights(source, edges.index(cursor) if cursor in edges else None))
        width, height = self.query_one(Vertical).size
        matrix_height = cells.height + _BORDER_SIZE
        view.display = view.can_fit(graph, width, height - matrix_height)
        matrix.styles.height = matrix_height if view.display else None
        names = graph.names[source], graph.names[target]
        await self.explain_quantity(("generator", self.setup, *names))

    def on_resize(self) -> None:
        self.model.notify_listeners()

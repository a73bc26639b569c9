"""The panes that show a formula, and a figure of any kind."""

from functools import partial
from typing import override

from textual.containers import Container
from textual.widget import Widget

from engine.document.blocks import Block
from engine.document.figures import Chart, Graph
from engine.document.spans import Span
from engine.document.text import Line, render_lines
from engine.numbers import NumberFormat
from tui.drawing.canvas import Canvas
from tui.terminal import get_display_mode
from tui.widgets.chart import ChartView
from tui.widgets.graph import GraphHighlights, GraphView
from tui.widgets.text import DocumentView, set_title


class FormulaView(DocumentView):
    """Whole formulas, with stacked fractions. A later one that does not fit gets one row."""

    DEFAULT_CSS = "FormulaView { padding: 0 1; }"

    @override
    def paint(self, canvas: Canvas) -> None:
        width, height = canvas.size
        is_ascii = get_display_mode(self).is_ascii
        lines: list[Line] = []
        for index, block in enumerate(self._blocks):
            render = partial(render_lines, [block], self._number_format, width, is_ascii=is_ascii)
            whole, free_height = render(), height - len(lines) - len(self._blocks[index + 1 :])
            lines += whole if not index or len(whole) <= free_height else render(is_compact=True)
        if len(lines) > height:
            lines = [*lines[: height - 1], (Span("… w shows the rest", "muted"),)]
        for y, line in enumerate(lines[:height]):
            self.write_spans(canvas, 0, y, line)


class FigurePane(Container):
    """A chart, the graph or a closed form. The widget for each kind is mounted on first use."""

    DEFAULT_CLASSES = "pane"

    graph_title = "Graph"
    _figure: object = None
    _options: object = None

    async def show(
        self,
        figure: Chart | Graph | list[Block],
        highlights: GraphHighlights,
        number_format: NumberFormat,
        hint: str,
    ) -> None:
        options = highlights if isinstance(figure, Graph) else None, number_format, hint
        if figure is self._figure and options == self._options:
            return
        match figure:
            case Chart():
                set_title(self, figure.title, hint)
                (await self._switch_to(ChartView)).show(figure)
            case Graph():
                set_title(self, self.graph_title, hint)
                (await self._switch_to(GraphView)).show(figure, highlights, number_format)
            case _:
                set_title(self, "Closed form", hint)
                (await self._switch_to(FormulaView)).show(figure, number_format)
        self._figure, self._options = figure, options

    async def _switch_to[WidgetT: Widget](self, widget_type: type[WidgetT]) -> WidgetT:
        widget = next((child for child in self.children if isinstance(child, widget_type)), None)
        if widget is None:
            await self.mount(widget := widget_type())
        for child in self.children:
            if child.display != (child is widget):
                child.display = child is widget
        return widget

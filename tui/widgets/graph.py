"""The graph of an automaton, a chain, a queue or a decision process."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import partial
from typing import NamedTuple, override

from rich.cells import cell_len
from rich.style import Style
from textual import events
from textual.geometry import Offset, Region, Size, clamp
from textual.message import Message

from engine.document.figures import Graph
from engine.document.inline import Inline
from engine.numbers import NumberFormat
from tui.drawing.canvas import Canvas
from tui.drawing.diagram import Diagram, DiagramBuilder
from tui.terminal import format_text, get_display_mode
from tui.themes import SERIES_COUNT
from tui.widgets.canvas import CanvasWidget

_HEAVY_LINES = str.maketrans("─│╭╮╰╯", "━┃┏┓┗┛")
_DEFAULT_FORMAT = NumberFormat(digits=4, max_length=11)

type _ClickTarget = tuple[Region, Callable[[], Message]]


class Emphasis(StrEnum):
    """How a state or an edge stands out."""

    PRIMARY = auto()
    SUCCESS = auto()
    WARNING = auto()


@dataclass(frozen=True)
class GraphHighlights:
    """What stands out in a graph. The keys are state identifiers and edge indices.

    The selection is kept in sight. `labels` replace the labels of edges, and `annotations` stand
    next to states. With `has_badges`, the label of an emphasized edge is reversed.
    """

    selected_state: int | None = None
    selected_edge: int | None = None
    states: Mapping[int, Emphasis] = frozendict()
    edges: Mapping[int, Emphasis] = frozendict()
    labels: Mapping[int, Inline] = frozendict()
    annotations: Mapping[int, Inline] = frozendict()
    has_badges: bool = True


_NO_HIGHLIGHTS = GraphHighlights()


class _CachedDiagram(NamedTuple):
    graph: Graph
    options: tuple[object, ...]
    diagram: Diagram | None


class GraphView(CanvasWidget):
    """Draws a graph. One that is too large or dense gives way to a state's neighbourhood."""

    COMPONENT_CLASSES = {
        "graph--edge",
        "graph--label",
        "graph--badge",
        "graph--muted",
        *(f"graph--{emphasis}" for emphasis in Emphasis),
        *(f"graph--class-{index}" for index in range(SERIES_COUNT)),
    }
    DEFAULT_CSS = """
    GraphView {
        & > .graph--edge, & > .graph--muted { color: $muted; }
        & > .graph--label { color: $foreground; }
        & > .graph--badge { text-style: bold reverse; }
        & > .graph--primary { color: $primary; text-style: bold; }
        & > .graph--success { color: $success; text-style: bold; }
        & > .graph--warning { color: $warning; text-style: bold; }
        & > .graph--class-0 { color: $series-0; text-style: bold; }
        & > .graph--class-1 { color: $series-1; text-style: bold; }
        & > .graph--class-2 { color: $series-2; text-style: bold; }
        & > .graph--class-3 { color: $series-3; text-style: bold; }
        & > .graph--class-4 { color: $series-4; text-style: bold; }
        & > .graph--class-5 { color: $series-5; text-style: bold; }
    }
    """

    @dataclass
    class StateClicked(Message):
        """The user clicked a state."""

        state: int

    @dataclass
    class EdgeClicked(Message):
        """The user clicked an edge or its label."""

        edge: int

    _graph: Graph | None = None
    _highlights = _NO_HIGHLIGHTS
    _number_format = _DEFAULT_FORMAT
    _last_diagram: _CachedDiagram | None = None
    # The diagram on screen, and the drawing coordinate of the top left cell.
    _painted: tuple[Diagram, Offset] | None = None
    _list_targets: tuple[_ClickTarget, ...] = ()

    def show(
        self,
        graph: Graph | None,
        highlights: GraphHighlights = _NO_HIGHLIGHTS,
        number_format: NumberFormat = _DEFAULT_FORMAT,
    ) -> None:
        has_same_style = (highlights, number_format) == (self._highlights, self._number_format)
        if graph is not self._graph or not has_same_style:
            self._graph, self._highlights, self._number_format = graph, highlights, number_format
            self.repaint()

    def prefetch(self, graph: Graph, highlights: GraphHighlights = _NO_HIGHLIGHTS) -> None:
        """Compute and cache the layout of a graph that may be shown next."""
        self._get_diagram(graph, highlights.labels, self.size)

    def _get_diagram(
        self, graph: Graph, labels: Mapping[int, Inline], size: Size
    ) -> Diagram | None:
        """Return the diagram of the whole graph. The last one is kept."""
        options = labels, size, self._number_format, get_display_mode(self)
        last = self._last_diagram
        if last is None or last.graph is not graph or last.options != options:
            diagram = DiagramBuilder(graph, self._format, labels).build_whole(size, may_scroll=True)
            self._last_diagram = last = _CachedDiagram(graph, options, diagram)
        return last.diagram

    def can_fit(self, graph: Graph, width: int, height: int) -> bool:
        """Whether all of `graph` can be drawn in `width` by `height` cells."""
        builder = DiagramBuilder(graph, self._format, {})
        return height >= 5 and builder.build_whole(Size(width, height), False) is not None

    def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) is None:
            return
        for region, create_message in reversed(
            [*self._find_diagram_targets(), *self._list_targets]
        ):
            if region.contains_point(offset):
                self.post_message(create_message())
                return

    def _find_diagram_targets(self) -> list[_ClickTarget]:
        if self._painted is None:
            return []
        diagram, origin = self._painted
        targets: list[_ClickTarget] = []
        for (edge, label), route in zip(diagram.labels.items(), diagram.layout.routes, strict=True):
            message = partial(self.EdgeClicked, edge)
            targets += [(Region(x, y, 1, 1), message) for x, y, _ in route.cells]
            targets.append((Region(*route.label_offset, cell_len(label), 1), message))
        for state, box in diagram.layout.boxes.items():
            targets.append((box, partial(self.StateClicked, state)))
        return [(region.translate(-origin), message) for region, message in targets]

    @override
    def paint(self, canvas: Canvas) -> None:
        self._painted, self._list_targets = None, ()
        if self._graph is None or not len(self._graph.states):
            return
        builder = DiagramBuilder(self._graph, self._format, self._highlights.labels)
        state, edge = self._highlights.selected_state, self._highlights.selected_edge
        if state is None:
            start = self._graph.start or self._graph.states[0]
            state = int(start if edge is None else builder.sources[edge])
        if diagram := self._get_diagram(self._graph, self._highlights.labels, canvas.size):
            self._paint_scrolled(canvas, self._graph, diagram, state)
        else:
            self._paint_neighborhood(canvas, builder, state)

    def _format(self, value: Inline) -> str:
        return format_text(self, value, self._number_format)

    def _get_edge_emphasis(self, edge: int) -> Emphasis | None:
        is_selected = edge == self._highlights.selected_edge
        return self._highlights.edges.get(edge, Emphasis.PRIMARY if is_selected else None)

    def _get_label_style(self, edge: int) -> Style:
        """A label is a badge if its edge is selected or, with no selection, emphasized."""
        emphasis = self._get_edge_emphasis(edge)
        style = self.get_style(f"graph--{emphasis or 'label'}")
        is_badge = self._highlights.has_badges and self._highlights.selected_edge in (edge, None)
        if is_badge and emphasis:
            return self.get_style(f"graph--{emphasis}", "graph--badge")
        return style

    def _paint_scrolled(self, canvas: Canvas, graph: Graph, diagram: Diagram, state: int) -> None:
        width, height = canvas.size
        box = diagram.layout.boxes.get(state, Region())
        max_x, max_y = diagram.layout.size.width - width, diagram.layout.size.height - height
        x, y = clamp(box.x - width // 2, 0, max_x), clamp(box.y - height // 2, 0, max_y)
        canvas.origin = Offset(x, y)
        self._paint_diagram(canvas, graph, diagram)
        has_more = {"←": x > 0, "↑": y > 0, "↓": y < max_y, "→": x < max_x}
        if arrows := "".join(filter(has_more.__getitem__, has_more)):
            hint, style = f" more {arrows} ", self.get_style("graph--primary")
            canvas.write(x + width - len(hint), y + height - 1, hint, style)

    def _paint_diagram(self, canvas: Canvas, graph: Graph, diagram: Diagram) -> None:
        self._painted = diagram, canvas.origin
        for (edge, label), route in zip(diagram.labels.items(), diagram.layout.routes, strict=True):
            emphasis = self._get_edge_emphasis(edge)
            style = self.get_style(f"graph--{emphasis or 'edge'}")
            for x, y, glyph in route.cells:
                canvas.put(x, y, glyph.translate(_HEAVY_LINES) if emphasis else glyph, style)
            canvas.write(*route.label_offset, label, self._get_label_style(edge))
        for state, box in diagram.layout.boxes.items():
            self._paint_state(canvas, graph, state, box, diagram.names[state])
        for state, box in diagram.layout.boxes.items():
            if state in self._highlights.annotations:
                self._annotate(canvas, box, self._format(self._highlights.annotations[state]))

    def _paint_state(
        self, canvas: Canvas, graph: Graph, state: int, box: Region, name: str
    ) -> None:
        emphasis = self._highlights.states.get(state)
        class_index = 0 if graph.class_indices is None else graph.class_indices[state]
        color = f"graph--{emphasis or f'class-{class_index % SERIES_COUNT}'}"
        if emphasis:
            brackets, frame = "<>", "┏┓┗┛━┃"
        else:
            brackets, frame = ("[]", "╔╗╚╝═║") if state in graph.finals else ("()", "╭╮╰╯─│")
        is_selected = state == self._highlights.selected_state
        style = self.get_style(color, "graph--badge") if is_selected else self.get_style(color)
        if box.height == 1:
            canvas.write(box.x, box.y, brackets[0] + brackets[1].rjust(box.width - 1), style)
        else:
            canvas.draw_frame(box, frame, self.get_style(color))
            canvas.fill(box.shrink((1, 1, 1, 1)), style)
        canvas.write_centered(box, box.height // 2, name, style)

    def _annotate(self, canvas: Canvas, box: Region, text: str) -> None:
        """Write `text` in the first free position around `box`, if there is one."""
        width, middle = cell_len(text), box.y + box.height // 2
        centered = box.x + (box.width - width) // 2
        candidates = [(centered, box.bottom), (centered, box.y - 1)]
        candidates += [(box.right + 1, middle), (box.x - width - 1, middle)]
        for shift in range(1, width + box.width // 2 + 1):
            candidates += [
                (centered + s, y) for s in (shift, -shift) for y in (box.bottom, box.y - 1)
            ]
        for x, y in candidates:
            if canvas.is_blank(x - 1, y, width + 2):
                canvas.write(x, y, text, self.get_style("graph--success"))
                return

    def _paint_neighborhood(self, canvas: Canvas, builder: DiagramBuilder, state: int) -> None:
        graph, (width, height) = builder.graph, canvas.size
        list_x = width - max(26, width // 3)
        canvas.origin = Offset(0, -1)
        if diagram := builder.build_neighborhood(state, Size(max(0, list_x - 1), height - 1)):
            self._paint_diagram(canvas, graph, diagram)
        canvas.origin = Offset()
        muted = self.get_style("graph--muted")
        heading = f"Around {builder.format_name(state)}, of {len(graph.states):,} states"
        canvas.write(1, 0, heading, muted)
        outgoing, incoming = builder.find_incident_edges(state)
        canvas.write(list_x, 0, f"{len(outgoing):,} out, {len(incoming):,} in", muted)
        edges = [*outgoing.tolist(), *incoming.tolist()]
        selected = self._highlights.selected_edge
        index = edges.index(selected) if selected in edges else 0
        start = clamp(index - height // 2, 0, max(0, len(edges) - height + 1))
        for y, edge in enumerate(edges[start : start + height - 1], 1):
            source, target = int(builder.sources[edge]), int(builder.targets[edge])
            arrow, other = ("→", target) if source == state else ("←", source)
            name, label = f"{arrow} {builder.format_name(other)}", builder.format_label(edge)
            label_x = max(list_x + cell_len(name) + 1, width - 1 - cell_len(label))
            canvas.write(list_x, y, name, self.get_style("graph--class-0"))
            canvas.write(label_x, y, label, self._get_label_style(edge))
            self._list_targets += (
                (Region(list_x, y, label_x - list_x, 1), partial(self.StateClicked, other)),
                (Region(label_x, y, width, 1), partial(self.EdgeClicked, edge)),
            )

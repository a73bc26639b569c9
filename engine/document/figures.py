"""Charts, graphs and boards as data. The screen's widgets and the documents draw the same types."""

from collections.abc import Callable, Collection, Container, Iterator, Mapping, Sequence
from math import ceil
from typing import Literal, Protocol

from msgspec import Struct

from engine.document.inline import Inline
from engine.document.math_tree import shorten_text
from engine.numbers import Number

type Cell = tuple[int, int]

_MAX_TICKS = 20


class Lookup[T](Protocol):
    """Anything indexed by an integer: a list, a dictionary, an array or a `LazyLookup`."""

    def __getitem__(self, index: int, /) -> T: ...


class LazyLookup[T]:
    """A lookup that calls `function` for each item. It pickles if `function` does."""

    def __init__(self, function: Callable[[int], T]) -> None:
        self.function = function

    def __getitem__(self, index: int, /) -> T:
        return self.function(index)


class Series(Struct, frozen=True):
    """Points of a chart. `lows` and `highs` give a line a band, and other kinds error bars."""

    name: str
    xs: Sequence[float]
    ys: Sequence[float]
    kind: Literal["line", "bar", "points", "step"] = "line"
    lows: Sequence[float] | None = None
    highs: Sequence[float] | None = None
    color_index: int | None = None


class Level(Struct, frozen=True):
    """A named horizontal line, such as a baseline."""

    name: str
    y: float


class MarkedPoint(Struct, frozen=True):
    """A named point of a chart, such as a crossover."""

    name: str
    x: float
    y: float


class Chart(Struct, frozen=True):
    """Series on one pair of axes.

    `marked_x` is the current value of the x variable. Charts that are compared share a `y_range`.
    `x_tick_labels[i]` names x = i.
    """

    x_label: str
    y_label: str
    series: Sequence[Series]
    caption: Inline | None = None
    title: str = ""
    levels: Sequence[Level] = ()
    marked_x: float | None = None
    marked_points: Sequence[MarkedPoint] = ()
    y_range: tuple[float, float] | None = None
    x_tick_labels: Sequence[str] | None = None
    log_x: bool = False
    log_y: bool = False

    def select_x_ticks(self) -> dict[int, str]:
        """Return at most _MAX_TICKS evenly spaced `x_tick_labels`, cut to 16 characters, by x."""
        labels = self.x_tick_labels or ()
        step = max(1, ceil(len(labels) / _MAX_TICKS))
        return {x: shorten_text(labels[x], 16) for x in range(0, len(labels), step)}


class Graph(Struct, frozen=True, eq=False):
    """A directed graph with an edge from `sources[k]` to `targets[k]`, labelled `labels[k]`.

    Names and labels are looked up on demand, so a huge graph costs nothing until it is drawn.
    States with the same entry in `class_indices` share a colour. `positions` fixes each state's
    column and row, with row 0 on top.
    """

    states: Sequence[int]
    names: Lookup[str]
    sources: Collection[int]
    targets: Collection[int]
    labels: Lookup[Inline]
    caption: Inline | None = None
    start: int | None = None
    finals: Container[int] = ()
    class_indices: Lookup[int] | None = None
    positions: Mapping[int, tuple[int, int]] | None = None

    def iterate_edges(self) -> Iterator[tuple[int, int, Inline]]:
        """Yield the source, target and label of each edge."""
        for edge, (source, target) in enumerate(zip(self.sources, self.targets, strict=True)):
            yield int(source), int(target), self.labels[edge]


class ChessBoard(Struct, frozen=True):
    """A position. Squares are numbered from a1 = 0, and pieces are FEN letters such as `N`."""

    pieces: Mapping[int, str] = {}
    obstacles: Collection[int] = ()
    values: Mapping[int, Number] = {}
    arrows: Sequence[tuple[int, int]] = ()
    caption: Inline | None = None


class GridWorld(Struct, frozen=True):
    """A grid of cells `(row, column)`, with each cell's value and its best directions."""

    row_count: int
    column_count: int
    walls: Collection[Cell] = ()
    terminals: Mapping[Cell, Number] = {}
    start: Cell | None = None
    values: Mapping[Cell, Number] = {}
    policy: Mapping[Cell, Sequence[str]] = {}
    caption: Inline | None = None


type SingleFigure = Chart | Graph | ChessBoard | GridWorld


class FigureRow(Struct, frozen=True):
    """Figures side by side under one caption."""

    figures: Sequence[SingleFigure]
    caption: Inline | None = None


type Figure = SingleFigure | FigureRow

"""Figures in TikZ and pgfplots, so that a LaTeX report is one file that can be edited."""

import re
from collections.abc import Iterator, Sequence
from itertools import batched
from math import ceil, floor, isfinite, log10
from xml.etree import ElementTree

lazy import chess.svg

from engine.document.boards import Arrow, Label, Piece, Shape, Square, build_drawing
from engine.document.diagrams import lay_out_graph, merge_parallel_edges, shorten_label, wrap_name
from engine.document.figure_style import ACCENT_COLOR, get_chart_height, select_series_color
from engine.document.figures import Chart, ChessBoard, Graph, GridWorld, Series, SingleFigure
from engine.document.latex_text import escape_text
from engine.document.typesetting import replace_control_characters

_MAX_PLOTTED_POINTS = 300
_LINE_STYLES = ("solid", "dashed", "dashdotted", "dotted")
_SERIES_OPTIONS = {"line": "thick", "step": "thick, const plot", "points": "only marks, mark=*"}


def draw_tikz(figure: SingleFigure, chart_width: float) -> str:
    """Return a `tikzpicture`. A chart is `chart_width` points wide."""
    match figure:
        case Graph():
            lines = _draw_graph(figure)
        case Chart():
            lines = _draw_chart(figure, chart_width)
        case _:
            lines = _draw_board(figure)
    options = r"baseline=(current bounding box.center), >={Stealth[length=5pt]}, font=\small"
    return "\n".join([rf"\begin{{tikzpicture}}[{options}]", *lines, r"\end{tikzpicture}"])


def _format_color(hex_color: str) -> str:
    red, green, blue = bytes.fromhex(hex_color[1:])
    return f"{{rgb,255:red,{red};green,{green};blue,{blue}}}"


def _format_text(text: str) -> str:
    return f"{{{escape_text(replace_control_characters(text))}}}"


def _format_lines(text: str) -> str:
    return f"{{{r'\\'.join(map(_format_text, text.split('\n')))}}}"


def _draw_graph(graph: Graph) -> Iterator[str]:
    layout = lay_out_graph(graph)
    yield r"\begin{scope}[x=1pt, y=1pt, align=center]"
    for state in graph.states:
        attributes = layout.get_node(f"n{state}").attr
        options = [f"fill={_format_color(attributes['fillcolor'])}"]
        options.append(f"line width={attributes['penwidth']}pt")
        if state in graph.finals:
            options.append("double, double distance=2pt")
        radii = " and ".join(f"{36 * float(attributes[side]):g}" for side in ("width", "height"))
        name = _format_lines(wrap_name(graph.names[state]))
        yield rf"\draw[{', '.join(options)}] ({attributes['pos']}) ellipse ({radii}) node {name};"
    for (source, target), label in merge_parallel_edges(graph).items():
        attributes = layout.get_edge(f"n{source}", f"n{target}").attr
        tip, start, *points = attributes["pos"].removeprefix("e,").split()
        curves = "".join(
            f" .. controls ({first}) and ({second}) .. ({end})"
            for first, second, end in batched(points, 3, strict=True)
        )
        yield rf"\draw[->] ({start}){curves} -- ({tip});"
        if label:
            yield rf"\node at ({attributes['lp']}) {_format_lines(label)};"
    yield r"\end{scope}"


def _draw_chart(chart: Chart, width: float) -> Iterator[str]:
    options = [
        f"width={width:.0f}pt, height={get_chart_height(width):.0f}pt, axis lines*=left",
        "ymajorgrids, grid style=black!10, unbounded coords=jump, clip mode=individual",
        "scaled ticks=false, tick label style={/pgf/number format/std=-4:6}",
        "legend style={draw=none, at={(xticklabel cs:0.5,14pt)}, anchor=north, column sep=4pt}",
        "legend columns=2, legend cell align=left",
        f"title={_format_text(chart.title)}",
        f"xlabel={_format_text(chart.x_label)}, ylabel={_format_text(chart.y_label)}",
    ]
    options += [
        f"{axis}mode=log" for axis, is_log in (("x", chart.log_x), ("y", chart.log_y)) if is_log
    ]
    bars = [series for series in chart.series if series.kind == "bar"]
    lowest_y = min((y for series in chart.series for y in series.ys), default=0)
    if chart.y_range is not None:
        options.append(f"ymin={chart.y_range[0]:g}, ymax={chart.y_range[1]:g}")
    elif not chart.log_y and (lowest_y == 0 or (bars and lowest_y > 0)):
        options.append("ymin=0")
    xs = [x for series in chart.series for x in series.xs] or [0]
    if chart.log_x and 0 < max(xs) < 100 * min(xs):
        decades = range(floor(log10(min(xs))), ceil(log10(max(xs))) + 1)
        values = (f"{digit}e{decade}" for decade in decades for digit in (1, 2, 5))
        options.append(f"xtick={{{','.join(values)}}}, log ticks with fixed point")
    if bars:
        margin = 0.6 * (max(xs) - min(xs) or 1) / max(len(bars[0].xs) - 1, 1)
        options.append(f"xmin={min(xs) - margin:g}, xmax={max(xs) + margin:g}")
        options.append("xtick=data" if len(bars[0].xs) <= 10 else "")
    elif all(series.kind != "points" for series in chart.series):
        options.append("enlarge x limits=false")
    if ticks := chart.select_x_ticks():
        options.append(f"xtick={{{','.join(map(str, ticks))}}}")
        if sum(map(len, ticks.values())) > 40:
            options.append("x tick label style={rotate=60, anchor=east}")
        options.append(f"xticklabels={{{','.join(map(_format_text, ticks.values()))}}}")
    yield rf"\begin{{axis}}[{',\n  '.join(options)}]"
    for index, series in enumerate(chart.series):
        color_index = index if series.color_index is None else series.color_index
        color = _format_color(select_series_color(color_index))
        if series.kind == "bar":
            bar_width = 0.6 * width / max(len(series.xs) + 1, 3) / len(bars)
            shift = bar_width * (bars.index(series) - (len(bars) - 1) / 2)
            style = f"ybar, area legend, fill, bar width={bar_width:.2f}pt, bar shift={shift:.2f}pt"
        else:
            line_style = _LINE_STYLES[color_index % len(_LINE_STYLES)]
            style = f"{_SERIES_OPTIONS[series.kind]}, {line_style}"
        yield _format_plot(f"color={color}, {style}", series.xs, series.ys)
        if len(chart.series) > 1:
            yield rf"\addlegendentry{{{_format_text(shorten_label(series.name))}}}"
        yield from _draw_interval(series, color)
    yield from _draw_annotations(chart)
    yield r"\end{axis}"


def _format_plot(options: str, xs: Sequence[float], ys: Sequence[float], label: str = "") -> str:
    step = max(1, ceil(len(xs) / _MAX_PLOTTED_POINTS))
    points = list(zip(xs, ys, strict=True))[::step]
    coordinates = " ".join(f"({x:.6g},{f'{y:.5g}' if isfinite(y) else 'nan'})" for x, y in points)
    return rf"\addplot[{options}] coordinates {{{coordinates}}}{label};"


def _draw_interval(series: Series, color: str) -> Iterator[str]:
    if series.lows is None or series.highs is None:
        return
    if series.kind in ("bar", "points"):
        for x, low, high in zip(series.xs, series.lows, series.highs, strict=True):
            yield _format_plot("forget plot", [x, x], [low, high])
    else:
        xs, ys = [*series.xs, *series.xs[::-1]], [*series.lows, *series.highs[::-1]]
        yield _format_plot(f"forget plot, draw=none, fill={color}, opacity=0.18", xs, ys)


def _draw_annotations(chart: Chart) -> Iterator[str]:
    xs = [x for series in chart.series for x in series.xs] or [0, 1]
    for level in chart.levels:
        yield _format_plot("forget plot, dashed", [min(xs), max(xs)], [level.y] * 2)
        label = _format_text(shorten_label(level.name))
        yield rf"\node[right] at (axis cs:{max(xs):g},{level.y:g}) {label};"
    if chart.marked_x is not None and min(xs) <= chart.marked_x <= max(xs):
        x = f"{{axis cs:{chart.marked_x:g},\\pgfkeysvalueof{{/pgfplots/ymax}}}}"
        yield rf"\draw[dotted] ({x}|-{{rel axis cs:0,0}}) -- ({x}|-{{rel axis cs:0,1}});"
    for point in chart.marked_points:
        side = "above left" if point.x > (min(xs) + max(xs)) / 2 else "below right"
        label = f" node[{side}] {_format_text(point.name)}"
        yield _format_plot("forget plot, mark=*", [point.x], [point.y], label)


def _draw_board(board: ChessBoard | GridWorld) -> Iterator[str]:
    drawing = build_drawing(board)
    yield rf"\begin{{scope}}[x={drawing.cell_size}pt, y=-{drawing.cell_size}pt]"
    yield from (_draw_shape(shape, drawing.cell_size) for shape in drawing.shapes)
    yield r"\end{scope}"


def _draw_shape(shape: Shape, size: float) -> str:
    point = "({:g},{:g})".format(*shape[0])
    match shape:
        case Square(color=color):
            return rf"\draw[black!40, fill={_format_color(color)}] {point} rectangle +(1,1);"
        case Label(text=text):
            return rf"\node at {point} {_format_text(text)};"
        case Arrow(head=(x, y)):
            color = _format_color(ACCENT_COLOR)
            return rf"\draw[->, thick, color={color}] {point} -- ({x:g},{y:g});"
        case Piece(symbol=symbol):
            scale = size / chess.svg.SQUARE_SIZE
            fill = "white" if symbol.isupper() else "black"
            style = f"fill={fill}, shift={{{point}}}, xscale={scale:g}, yscale=-{scale:g}"
            paths = ElementTree.fromstring(chess.svg.PIECES[symbol]).findall("path")[:2]
            # TikZ needs a space between numbers that SVG lets touch.
            outlines = (
                " ".join(re.findall(r"[A-Za-z]|-?\d*\.?\d+", path.attrib["d"])) for path in paths
            )
            return "\n".join(rf"\draw[{style}] svg {{{outline}}};" for outline in outlines)

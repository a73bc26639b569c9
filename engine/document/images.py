"""Any figure as an SVG or PNG image, and the limits on what is drawn."""

import re
from base64 import b64encode
from collections.abc import Iterable, Iterator
from copy import replace

lazy import typst

from engine.document.blocks import Block, Inline, Paragraph
from engine.document.boards import draw_board
from engine.document.diagrams import draw_graph
from engine.document.figure_style import POINTS_PER_INCH
from engine.document.figures import Chart, Figure, FigureRow, Graph, GridWorld, SingleFigure
from engine.document.phrases import join_values
from engine.errors import InputError
lazy from engine.document.charts import draw_chart

# The width of a page's text, in points.
TEXT_WIDTH = 470
MAX_GRAPH_STATES = 60
MAX_GRAPH_EDGES = 200
MAX_GRID_CELLS = 900
# An image file is not confined to a page, so its limits are this many times as high.
_IMAGE_LIMIT_FACTOR = 3
_CHART_WIDTH = 340
_PANEL_GAP = 12
_SVG_ROOT = re.compile(r'<svg\b[^>]*?\bwidth="([\d.]+)pt"\s+height="([\d.]+)pt"')


def get_panels(figure: Figure) -> list[SingleFigure]:
    """Return the figures of a row, or any other figure alone."""
    return list(figure.figures) if isinstance(figure, FigureRow) else [figure]


def get_panel_width(figure: Figure) -> float:
    """Return the width in points at which each chart of the figure is drawn."""
    count = len(get_panels(figure))
    return min(_CHART_WIDTH, (TEXT_WIDTH + _PANEL_GAP) / count - _PANEL_GAP)


def build_caption(figure: Figure) -> Inline | None:
    """Return the figure's caption, followed by those of its panels, from left to right."""
    captions = [] if figure.caption is None else [figure.caption]
    if isinstance(figure, FigureRow):
        labels = ["Left", *["Centre"] * (len(figure.figures) - 2), "Right"]
        captions += [
            t"{label}: {panel.caption}"
            for label, panel in zip(labels, figure.figures, strict=False)
            if panel.caption is not None
        ]
    return join_values(captions, " ") if captions else None


def _describe_excess(figure: Figure, factor: int = 1) -> str | None:
    """Say why the figure is too large to draw, if it is."""
    for panel in get_panels(figure):
        if isinstance(panel, Graph):
            sizes = [
                ("graph", len(panel.states), MAX_GRAPH_STATES, "states"),
                ("graph", len(panel.sources), MAX_GRAPH_EDGES, "edges"),
            ]
        elif isinstance(panel, GridWorld):
            sizes = [("grid", panel.row_count * panel.column_count, MAX_GRID_CELLS, "cells")]
        else:
            continue
        for kind, count, limit, unit in sizes:
            if count > factor * limit:
                return f"The {kind} has {count:,} {unit}; at most {factor * limit:,} are drawn."
    return None


def adapt_to_pages(blocks: Iterable[Block]) -> Iterator[Block]:
    """Yield the blocks as a page shows them.

    A figure that is too large becomes a note, and a chart with a caption loses its title.
    """
    for block in blocks:
        match block:
            case Graph() | GridWorld() | FigureRow() if excess := _describe_excess(block):
                yield Paragraph(excess, "note")
            case FigureRow(panels):
                yield replace(block, figures=list(map(_drop_title, panels)))
            case Chart():
                yield _drop_title(block)
            case _:
                yield block


def _drop_title(panel: SingleFigure) -> SingleFigure:
    if isinstance(panel, Chart) and panel.caption is not None:
        return replace(panel, title="")
    return panel


def draw_svg(figure: Figure) -> str:
    """Draw a figure as SVG, without its caption. Raise InputError if it is too large."""
    if excess := _describe_excess(figure, _IMAGE_LIMIT_FACTOR):
        raise InputError(excess)
    panels = [_draw_panel(panel, get_panel_width(figure)) for panel in get_panels(figure)]
    return panels[0] if len(panels) == 1 else _join_panels(panels)


def encode_data_uri(figure: Figure) -> str:
    """Return a URI that holds the figure as SVG."""
    return f"data:image/svg+xml;base64,{b64encode(draw_svg(figure).encode()).decode()}"


def _draw_panel(panel: SingleFigure, chart_width: float) -> str:
    match panel:
        case Chart():
            return draw_chart(panel, chart_width)
        case Graph():
            return draw_graph(panel)
    return draw_board(panel)


def _join_panels(panels: list[str]) -> str:
    roots = [root for panel in panels if (root := _SVG_ROOT.search(panel))]
    total_height = max(float(root[2]) for root in roots)
    elements, x = [], 0.0
    for root in roots:
        width, height = float(root[1]), float(root[2])
        tag = (
            root[0].replace(f'{root[1]}pt"', f'{root[1]}"').replace(f'{root[2]}pt"', f'{root[2]}"')
        )
        position = f' x="{x:g}" y="{(total_height - height) / 2:g}"'
        elements.append(tag + position + root.string[root.end() :])
        x += width + _PANEL_GAP
    total_width = x - _PANEL_GAP
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{total_width:g}pt" '
        f'height="{total_height:g}pt" viewBox="0 0 {total_width:g} {total_height:g}">\n'
        f"{''.join(elements)}</svg>\n"
    )


def measure_svg(svg: str) -> tuple[float, float]:
    """Return the width and the height in points of an image from `draw_svg`."""
    root = _SVG_ROOT.search(svg)
    assert root is not None
    return float(root[1]), float(root[2])


def draw_png(figure: Figure, pixel_width: int = 1920) -> bytes:
    """Draw a figure as PNG, on white, with `pixel_width` pixels along its longer side."""
    svg = draw_svg(figure)
    source = b"#set page(width: auto, height: auto, margin: 4pt)\n#image(bytes(sys.inputs.svg))"
    ppi = POINTS_PER_INCH * pixel_width / max(measure_svg(svg))
    image = typst.compile(source, format="png", ppi=ppi, sys_inputs={"svg": svg})
    assert isinstance(image, bytes)
    return image

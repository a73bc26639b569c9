"""The colours, the font and the proportions of figures."""

from colorsys import hls_to_rgb

POINTS_PER_INCH = 72
ACCENT_COLOR = "#1F4E79"
LINE_COLOR = "#404040"
SERIES_COLORS = ("#1F6FB2", "#D9730D", "#2A8C5A", "#A8446E", "#6B5BB5", "#7A6A4F")
CLASS_COLORS = ("#DCEAF7", "#FBE5CC", "#D9EFE1", "#F4DCE7", "#E5E1F5", "#F3EDC8")
# Typst has the first font built in. The others serve programs that show an SVG file.
FONT_FAMILY = "'New Computer Modern', 'Times New Roman', serif"


def select_series_color(index: int) -> str:
    """Return the colour at `index`, cycling through SERIES_COLORS."""
    return SERIES_COLORS[index % len(SERIES_COLORS)]


def select_class_color(index: int) -> str:
    """Return a light colour of its own for each class. Later hues are a golden angle apart."""
    if index < len(CLASS_COLORS):
        return CLASS_COLORS[index]
    channels = hls_to_rgb(0.382 * index % 1, 0.78, 0.45)
    return f"#{bytes(round(255 * channel) for channel in channels).hex()}"


def get_chart_height(width: float) -> float:
    """Return the height in points of a chart that is `width` points wide."""
    return min(0.7 * width, 160)

"""The colour themes, and the text styles that derive from them."""

from functools import cache

from rich.style import Style
from textual.theme import Theme

SERIES_COUNT = 6

# Each colour stays distinct from its background when it is reduced to 16 colours.
_PALETTES = {
    "dark": {
        "background": "#12151c",
        "surface": "#1d222d",
        "foreground": "#e4e7ee",
        "muted": "#a3abba",
        "grid": "#7a8494",
        "success": "#6fe08a",
        "warning": "#ffd75f",
        "error": "#ff7b7b",
        "series": "#5fd7ff #ffc050 #6fe08a #ff8fd8 #b9a8ff #ff8060",
    },
    "light": {
        "background": "#ffffff",
        "surface": "#e6eaf0",
        "foreground": "#1b1f27",
        "muted": "#555d6b",
        "grid": "#6b7280",
        "success": "#00701e",
        "warning": "#975400",
        "error": "#c01010",
        "series": "#0050c0 #a85400 #00701e #a0108c #6030c0 #00707c",
    },
    "projector": {
        "background": "#000000",
        "surface": "#000000",
        "foreground": "#ffffff",
        "muted": "#e0e0e0",
        "grid": "#b0b0b0",
        "success": "#00ff00",
        "warning": "#ffff00",
        "error": "#ff6060",
        "series": "#00ffff #ffff00 #00ff00 #ff80ff #ffffff #ffaf00",
    },
}


def _create_theme(name: str, palette: dict[str, str]) -> Theme:
    series = palette["series"].split()
    return Theme(
        name,
        primary=series[0],
        secondary=series[1],
        accent=series[0],
        success=palette["success"],
        warning=palette["warning"],
        error=palette["error"],
        foreground=palette["foreground"],
        background=palette["background"],
        surface=palette["surface"],
        panel=palette["surface"],
        dark=name != "light",
        variables={
            "muted": palette["muted"],
            "grid": palette["grid"],
            **{f"series-{index}": color for index, color in enumerate(series)},
        },
    )


THEMES = {name: _create_theme(name, palette) for name, palette in _PALETTES.items()}


@cache
def get_role_styles(theme_name: str) -> dict[str, Style]:
    """Return the style of each role. A role that carries meaning also shows without colour."""
    theme = THEMES[theme_name]
    colors = {
        "primary": theme.primary,
        "secondary": theme.secondary,
        "success": theme.success,
        "warning": theme.warning,
        "equation": theme.success,
        **theme.variables,
    }
    return {role: Style(color=color) for role, color in colors.items()} | {
        "body": Style(),
        "bold": Style(bold=True),
        "answer": Style(color=theme.foreground, bold=True),
        "heading": Style(color=theme.primary, bold=True),
        "error": Style(color=theme.error, bold=True),
        "cursor": Style(bold=True, reverse=True),
        "highlight": Style(bold=True, underline=True),
    }


@cache
def get_role_style(theme_name: str, roles: str) -> Style:
    """Return the combined style of `roles`, which are separated by spaces."""
    return Style.combine(get_role_styles(theme_name)[role] for role in ("body", *roles.split()))


def get_series_role(index: int) -> str:
    """Return the role for a series of a chart, or for a communicating class."""
    return f"series-{index % SERIES_COUNT}"

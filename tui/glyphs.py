"""ASCII replacements for the glyphs that the app draws."""

_GLYPHS_BY_REPLACEMENT = {
    "-": "─−–—╌┄╴╶",
    "=": "━═╸╺",
    "|": "│┃║▌▐▏▕▎▊⎡⎢⎣⎤⎥⎦⎛⎜⎝⎞⎟⎠",
    "+": "╭╮╰╯┌┐└┘┤├┬┴┼┏┓┗┛╔╗╚╝",
    ">": "▸▶►→",
    "<": "◂◀◄←",
    "^": "▲↑",
    "v": "▼↓",
    "/": "÷╱",
    "\\": "╲",
    "*": "●·×•◆",
    "@": "★",
    "o": "○",
    "#": "█▇▆▅",
    "_": "▁▂▃▄",
    ":": "┊┆╎▚▞▙▟▛▜",
    "%": "▒░",
    ".": "┈▖▗…",
    "'": "′▀▔▘▝",
    "x": "✓",
    "N": "♞♘",
    "P": "♙♟",
    "~": "≈",
    "?": "�",
}
_REPLACEMENTS = {
    ord(glyph): replacement
    for replacement, glyphs in _GLYPHS_BY_REPLACEMENT.items()
    for glyph in glyphs
}


def replace_glyphs(text: str) -> str:
    """Replace each drawing glyph by one ASCII character. Users' letters, such as É, remain."""
    return text if text.isascii() else text.translate(_REPLACEMENTS)

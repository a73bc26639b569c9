"""Rasterise python-chess's knight and pawn into assets/sprites.toml, in quadrant blocks.

Run it from the repository's root: python docs/make_sprites.py
"""

import io
from pathlib import Path

import chess.svg
import numpy as np
import typst
from PIL import Image

ROW_COUNTS = range(4, 9)
# Indexed by the bits 1 (top left), 2 (top right), 4 (bottom left) and 8 (bottom right).
QUADRANTS = " ▘▝▀▖▌▞▛▗▚▐▜▄▙▟█"
# The part of the 45 by 45 drawing that a square shows, as fractions: left, top, right, bottom.
CROP = (0.06, 0.08, 0.94, 0.95)
HEADER = """\
# Made by docs/make_sprites.py from the piece drawings in python-chess, which are by
# Colin M. L. Burnett and licensed under the GFDL, BSD and GPL. They are used here under \
the BSD licence.
# Each table is a piece, and each key the number of rows in a square.
"""


def render_piece(symbol: str) -> Image.Image:
    """Return the silhouette of the piece `symbol`, in white on black."""
    source = (
        b"#set page(width: auto, height: auto, margin: 0pt, fill: none)\n"
        b"#image(bytes(sys.inputs.svg))"
    )
    svg = chess.svg.piece(chess.Piece.from_symbol(symbol), size=45)
    png = typst.compile(source, format="png", ppi=900, sys_inputs={"svg": svg})
    return Image.open(io.BytesIO(png)).getchannel("A")


def rasterize(mask: Image.Image, row_count: int) -> list[str]:
    """Return `mask` as `row_count` lines of 2 · `row_count` + 1 characters."""
    box = tuple(fraction * mask.width for fraction in CROP)
    size = (2 * (2 * row_count + 1), 2 * row_count)
    pixels = np.asarray(mask.resize(size, Image.Resampling.BOX, box)) > 127
    codes = (
        pixels[::2, ::2] + 2 * pixels[::2, 1::2] + 4 * pixels[1::2, ::2] + 8 * pixels[1::2, 1::2]
    )
    return ["".join(QUADRANTS[code] for code in row) for row in codes]


def main() -> None:
    lines = [HEADER]
    for piece_type in (chess.KNIGHT, chess.PAWN):
        mask = render_piece(chess.piece_symbol(piece_type))
        lines.append(f"[{chess.piece_name(piece_type)}]")
        for row_count in ROW_COUNTS:
            lines += [
                f"{row_count} = [",
                *(f'  "{row}",' for row in rasterize(mask, row_count)),
                "]",
            ]
    Path("assets/sprites.toml").write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()

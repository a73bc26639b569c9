"""Chess pieces in quadrant blocks, as rasterised by docs/make_sprites.py."""

from functools import cache
lazy import tomllib

from assets import ASSET_DIRECTORY

MIN_SPRITE_ROWS = 4
MAX_SPRITE_ROWS = 8


@cache
def load_sprite(piece_name: str, row_count: int) -> list[str]:
    """Return the "knight" or "pawn" as `row_count` lines of 2 · `row_count` + 1 cells."""
    sprites = tomllib.loads((ASSET_DIRECTORY / "sprites.toml").read_text("utf-8"))
    lines: list[str] = sprites[piece_name][str(row_count)]
    return lines

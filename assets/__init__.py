"""Examples, the tour, the sprites and the stylesheet."""

from pathlib import Path

ASSET_DIRECTORY = Path(__file__).parent

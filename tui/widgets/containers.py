"""Containers that arrange their children and draw nothing themselves."""

from typing import override

from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget
from textual.widgets import ContentSwitcher


class TransparentContainer(Widget):
    """Lets the screen's background show. Textual would render its covered lines in each frame."""

    @override
    def render_lines(self, crop: Region) -> list[Strip]:
        return []


class TransparentSwitcher(ContentSwitcher, TransparentContainer):
    """Shows one of its children."""

"""A cache for the lines of widgets that seldom change."""

from typing import Self, override

from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget


class RenderCache(Widget):
    """Keeps its lines until it is refreshed. Textual resolves their colours in every frame."""

    _rendered: tuple[Region, list[Strip]] | None = None

    @override
    def notify_style_update(self) -> None:
        self._rendered = None
        super().notify_style_update()

    @override
    def refresh(self, *regions: Region, **options: bool) -> Self:
        self._rendered = None
        return super().refresh(*regions, **options)

    @override
    def render_lines(self, crop: Region) -> list[Strip]:
        if self._rendered is None or self._rendered[0] != crop:
            self._rendered = crop, super().render_lines(crop)
        return self._rendered[1]

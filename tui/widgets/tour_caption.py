"""The caption of a tour's current stop."""

from typing import override

from engine.document.blocks import Inline, Paragraph
from tui.drawing.canvas import Canvas
from tui.state.tour import CAPTION_FORMAT
from tui.widgets.text import DocumentView

_COUNTER_WIDTH = 7
MAX_CAPTION_LINES = 5


class TourCaption(DocumentView):
    """The stop's number, and its caption on as many lines as it needs."""

    DEFAULT_CSS = "TourCaption { display: none; height: 2; background: $surface; }"

    _counter = ""

    def show_caption(self, counter: str, caption: Inline, roles: str) -> None:
        self._counter = counter
        self.show([Paragraph(caption)], CAPTION_FORMAT, roles)
        line_count = len(self.render_blocks(self.app.size.width - _COUNTER_WIDTH - 2))
        self.styles.height = max(2, min(line_count, MAX_CAPTION_LINES))

    @override
    def paint(self, canvas: Canvas) -> None:
        self.write_text(canvas, 0, 0, self._counter.center(_COUNTER_WIDTH), "primary cursor")
        for y, line in enumerate(self.render_blocks(canvas.size.width - _COUNTER_WIDTH - 2)):
            self.write_spans(canvas, _COUNTER_WIDTH + 1, y, line, self._roles)

"""The reminder of the syntax that a new chain opens with."""

from typing import override

from tui.drawing.canvas import Canvas
from tui.widgets.text import TextWidget, set_title

SYNTAX_EXAMPLES = (
    ("rain sun 1/3", "a transition; a state with none is absorbing"),
    ("rain rain rest", "1 minus the rest of the row"),
    ("1/2 1/2", "or a matrix, one row a line"),
    ("p = 2/5", "a parameter, for entries such as 1-p"),
    ("i -> i+1 : p  for i in 0..N-1", "a rule; N = 4 gives the size a slider"),
    ("ctmc", "as the first line: the numbers are rates"),
    ("sun sun rain sun rain", "observed data; F2 then fits a chain"),
)


class SyntaxReminder(TextWidget):
    """One example of each kind of line, and what it means."""

    DEFAULT_CSS = "SyntaxReminder { padding: 0 1; }"

    def on_mount(self) -> None:
        set_title(self, "Type a chain")

    @override
    def paint(self, canvas: Canvas) -> None:
        x = max(len(example) for example, _ in SYNTAX_EXAMPLES) + 3
        for y, (example, meaning) in enumerate(SYNTAX_EXAMPLES):
            self.write_text(canvas, 0, y, example, "success")
            self.write_text(canvas, x, y, meaning)

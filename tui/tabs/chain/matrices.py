"""The views of the transitions themselves: P, the generator, the jump chain and the blocks."""

from typing import ClassVar, override

from engine.analysis.chain.pages import TableOutline
from engine.analysis.chain.tables import TableName
from tui.bindings import bind_key
from tui.tabs.chain.table_view import FigureSource, TableView


class TransitionView(TableView):
    """The probability of each step, from the row to the column. Enter changes an entry to a number
    or to a parameter such as p, and the rest of its row follows.
    """

    NAME, TITLE = "p", "P"
    TABLES: ClassVar[tuple[TableName, ...]] = ("P",)

    BINDINGS = [bind_key("enter", "edit_cell", "Change this transition", "Enter change")]

    @override
    def list_figures(self) -> list[FigureSource]:
        first, *others = self.list_graph_and_row_chart()
        return [first, *self.list_parameter_charts(), *others]


class GeneratorView(TransitionView):
    """The generator: the rate of each jump, from the row to the column. A diagonal entry is minus
    the state's exit rate. Enter changes a rate.
    """

    NAME, TITLE = "generator", "Q"


class JumpView(TransitionView):
    """The jump chain: where each state leads next, and how long the chain stays there first."""

    NAME, TITLE, TABLES = "jump", "Jump", ("jump",)


class CanonicalView(TransitionView):
    """The transitions in blocks: Q is among the transient states, and R leads out of them."""

    NAME, TITLE, TABLES = "canonical", "Canonical", ("canonical", "canonical_recurrent_first")

    BINDINGS = [bind_key("b", "cycle_table", "Put the absorbing states first, or last", "b order")]

    @override
    def get_cell_roles(self, outline: TableOutline, row: int, column: int) -> str:
        def is_transient(index: int) -> bool:
            return (index < outline.row_split) == (self.table_name == "canonical")

        if not outline.row_split or not is_transient(row):
            return ""
        return "primary bold" if is_transient(column) else "warning"

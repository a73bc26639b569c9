"""The view of rewards."""

from collections.abc import Sequence
from fractions import Fraction
from typing import override

from textual.widget import Widget

from engine.analysis.chain.inputs import ChainInputs
from tui.bindings import bind_key
from tui.state.controls import Control, NamedValue, Slider
from tui.tabs.chain.table_view import FigureSource, TableView
lazy from engine.analysis.chain import edits


class RewardsView(TableView):
    """A reward is paid for each step, or unit of time, in a state. The view gives the total before
    absorption, the long-run average and, with a discount, the discounted sum. Enter changes the
    selected state's reward, and $ all of them.
    """

    NAME, TITLE, TABLES = "rewards", "Rewards", ("rewards",)

    BINDINGS = [bind_key("enter", "edit_cell", "Change this state's reward", "Enter reward")]

    @override
    def list_panes(self) -> list[Widget]:
        """Without absorption, the answer is the long-run average, so the summary comes first."""
        *others, last = panes = super().list_panes()
        return panes if "absorption" in self.overview.tables else [last, *others]

    @override
    def list_figures(self) -> list[FigureSource]:
        return self.add_parameter_charts(self.build_graph)

    @override
    def build_controls(self) -> Sequence[Control]:
        is_continuous = self.overview.is_continuous
        step = Fraction(1, 20)
        discount = Slider(
            "discount",
            "discount rate" if is_continuous else "discount",
            self.inputs.discount,
            step,
            step if is_continuous else 0,
            Fraction(99, 100),
            is_bounded=not is_continuous,
            named_values=(NamedValue(None, "none", 0 if is_continuous else 1),),
        )
        return [*super().build_controls(), discount]

    @override
    async def edit_cell(self) -> None:
        name = await self.get_selected_name()

        async def parse_reward(text: str) -> ChainInputs:
            listed = edits.format_state_values(self.inputs.rewards | {name: text.strip() or 0})
            return await self.compute_for_edit(edits.replace_state_values, "rewards", listed)

        text = str(self.inputs.rewards.get(name, 0))
        hint = "A number such as 10 or -1/2."
        self.model.set_inputs(await self.prompt(f"Reward in {name}", hint, text, parse_reward))

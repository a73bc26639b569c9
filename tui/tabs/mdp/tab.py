"""The MDP tab."""

from collections.abc import Sequence
from typing import override

from engine.analysis.mdp.inputs import MDPInputs
from engine.analysis.mdp.results import MDPAnalysis
from engine.errors import InputError
from tui.bindings import bind_key
from tui.services.activity import async_action
from tui.state.views.mdp import MDPViewState
from tui.tabs.component import OpenInTab
from tui.tabs.mdp.learning import MDPCompareView, MDPLearnView
from tui.tabs.mdp.solve import MDPSolveView
from tui.tabs.mdp.tables import HorizonView, QValuesView
from tui.tabs.text_tab import TextTab


class MDPTab(TextTab[MDPInputs, MDPViewState, MDPAnalysis]):
    """A Markov decision process of your own: a grid world, or a table of outcomes."""

    VIEWS = (MDPSolveView, QValuesView, HorizonView, MDPLearnView, MDPCompareView)
    EDITOR_HINT = "grid, then rows of . S # +1; or: state action next probability reward"

    BINDINGS = [bind_key("c", "open_chain", "Open the optimal policy's chain", "c chain")]

    @override
    async def list_view_names(self) -> Sequence[str]:
        has_horizon = self.shown_inputs.horizon is not None
        return [view.NAME for view in self.VIEWS if has_horizon or view is not HorizonView]

    @override
    async def choose_default_view(self) -> str:
        inputs = self.model.opened_inputs
        if inputs.comparison:
            return MDPCompareView.NAME
        return MDPLearnView.NAME if inputs.runs else MDPSolveView.NAME

    @override
    async def get_editable_text(self) -> str:
        """The text holds the sliders' values, unless the input has an error."""
        try:
            return await self.client.compute(self.inputs, MDPAnalysis.get_editable_text)
        except InputError:
            return await super().get_editable_text()

    @override
    def apply_text(self, text: str) -> MDPInputs:
        return self.inputs.replace_text(text)

    @async_action
    async def action_open_chain(self) -> None:
        inputs = await self.compute_for_edit(MDPAnalysis.build_policy_chain)
        self.post_message(OpenInTab("chain", inputs, "rewards"))

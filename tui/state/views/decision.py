"""The view state that the Knight tab and the MDP tab share."""

from typing import Annotated

from msgspec import Meta

from engine.analysis.decision.inputs import ComparedSetting, Training
from tui.state.view_state import ViewState


class DecisionViewState(ViewState, frozen=True):
    """The settings of the next learning run, and of the next comparison.

    Where `training` or `compared_setting` is None, the tab chooses it.
    """

    training: Training | None = None
    compared_setting: ComparedSetting | None = None
    seed_count: Annotated[int, Meta(ge=1)] = 3

"""The models of all tabs, and which tab is active."""

from collections.abc import Callable

from engine.analysis.registry import TAB_NAMES, TabName, get_inputs_type
from engine.limits import STANDARD_LIMITS, Limits
from tui.state.tab_model import AnyTabModel, TabModel
from tui.state.view_state import ViewState
lazy from tui.state.views.automaton import AutomatonViewState
lazy from tui.state.views.bus import BusViewState
lazy from tui.state.views.chain import ChainViewState
lazy from tui.state.views.knight import KnightViewState
lazy from tui.state.views.mdp import MDPViewState


def get_view_state_type(tab: TabName) -> type[ViewState]:
    match tab:
        case "automaton":
            return AutomatonViewState
        case "chain":
            return ChainViewState
        case "bus":
            return BusViewState
        case "knight":
            return KnightViewState
        case "mdp":
            return MDPViewState


class Workspace:
    """Creates each tab's model on first use, and calls `listeners` after every change."""

    def __init__(self, limits: Limits = STANDARD_LIMITS) -> None:
        self.limits = limits
        self.active_tab: TabName = TAB_NAMES[0]
        self.models: dict[TabName, AnyTabModel] = {}
        self.listeners: list[Callable[[], object]] = []

    @property
    def active_model(self) -> AnyTabModel:
        return self.get_model(self.active_tab)

    def get_model(self, tab: TabName) -> AnyTabModel:
        if tab not in self.models:
            model = TabModel(tab, get_inputs_type(tab)(), get_view_state_type(tab)(), self.limits)
            model.listeners.append(self.notify_listeners)
            self.models[tab] = model
        return self.models[tab]

    def activate_tab(self, tab: TabName) -> AnyTabModel:
        self.active_tab = tab
        self.notify_listeners()
        return self.active_model

    def notify_listeners(self) -> None:
        for listener in self.listeners:
            listener()

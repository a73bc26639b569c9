"""The tab class of each model. A tab's modules are imported when it is first shown."""

from engine.analysis.registry import TabName
from tui.tabs.tab import AnyTab
lazy from tui.tabs.automaton.tab import AutomatonTab
lazy from tui.tabs.bus.tab import BusTab
lazy from tui.tabs.chain.tab import ChainTab
lazy from tui.tabs.knight.tab import KnightTab
lazy from tui.tabs.mdp.tab import MDPTab

TAB_TITLES: dict[TabName, str] = {
    "automaton": "Automaton",
    "chain": "Chain",
    "bus": "Bus",
    "knight": "Knight",
    "mdp": "MDP",
}


def get_tab_type(tab: TabName) -> type[AnyTab]:
    match tab:
        case "automaton":
            return AutomatonTab
        case "chain":
            return ChainTab
        case "bus":
            return BusTab
        case "knight":
            return KnightTab
        case "mdp":
            return MDPTab

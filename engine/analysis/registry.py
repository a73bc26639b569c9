"""The analysis and the inputs of each tab. Only the ones that are requested are imported."""

from functools import lru_cache
from typing import Any, Literal, get_args

from engine.limits import Limits
from engine.source import Record
lazy from engine.analysis.automaton.inputs import AutomatonInputs
lazy from engine.analysis.automaton.results import AutomatonAnalysis
lazy from engine.analysis.base import Analysis
lazy from engine.analysis.bus.inputs import BusInputs
lazy from engine.analysis.bus.results import BusAnalysis
lazy from engine.analysis.chain.inputs import ChainInputs
lazy from engine.analysis.chain.results import ChainAnalysis
lazy from engine.analysis.knight.inputs import KnightInputs
lazy from engine.analysis.knight.results import KnightAnalysis
lazy from engine.analysis.mdp.inputs import MDPInputs
lazy from engine.analysis.mdp.results import MDPAnalysis

type TabName = Literal["automaton", "chain", "bus", "knight", "mdp"]
TAB_NAMES: tuple[TabName, ...] = get_args(TabName.__value__)


def get_inputs_type(tab: TabName) -> type[Record]:
    match tab:
        case "automaton":
            return AutomatonInputs
        case "chain":
            return ChainInputs
        case "bus":
            return BusInputs
        case "knight":
            return KnightInputs
        case "mdp":
            return MDPInputs


def get_analysis_type(tab: TabName) -> type[Analysis[Any]]:
    match tab:
        case "automaton":
            return AutomatonAnalysis
        case "chain":
            return ChainAnalysis
        case "bus":
            return BusAnalysis
        case "knight":
            return KnightAnalysis
        case "mdp":
            return MDPAnalysis


@lru_cache(maxsize=8)
def get_analysis(tab: TabName, inputs: Record, limits: Limits) -> Analysis[Any]:
    """Return the analysis that the app shows for `inputs`, with the results it already has."""
    return get_analysis_type(tab)(inputs, "auto", limits)

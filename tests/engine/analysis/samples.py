"""One analysis of each tab, and a chain whose names are long, foreign or full of markup."""

from functools import cache

from engine.analysis.chain.inputs import ChainInputs
from engine.analysis.chain.results import ChainAnalysis
from engine.analysis.registry import TAB_NAMES, get_analysis_type, get_inputs_type
from engine.source import Source

AWKWARD_NAMES = [
    "ήλιος",
    "Очень длинное название состояния номер один",
    "Donaudampfschifffahrtsgesellschaftskapitänswitwenrente",
    r"a_1 $x$ 50% \b",
    "'''); 1/0 <b>",
]
SAMPLE_NAMES = [*TAB_NAMES, "awkward"]


@cache
def get_sample(name):
    if name != "awkward":
        return get_analysis_type(name)(get_inputs_type(name)(), "auto")
    *transient, last = (f'"{name}"' for name in AWKWARD_NAMES)
    lines = [f"{source} -> {target} 1/2" for source in transient for target in (transient[0], last)]
    source = Source("names.txt", "\n".join([*lines, f"{last} -> {last} 1"]))
    return ChainAnalysis(ChainInputs(source, steps=2), "auto")

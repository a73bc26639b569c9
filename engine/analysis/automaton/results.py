"""The analysis of a sample of words, with its JSON, report and exports."""

from msgspec.structs import replace

from engine.analysis.automaton.base import ARC_COLUMNS, BaseAutomatonAnalysis
from engine.analysis.automaton.quantities import QUANTITIES
from engine.analysis.base import DataExport
from engine.document.blocks import Blocks
from engine.document.figures import Graph
from engine.source import Source
lazy from engine.analysis.automaton.notebook import build_cells
lazy from engine.analysis.automaton.report import build_report
lazy from engine.analysis.export import list_graph_exports
lazy from engine.formats.chain.writers import write_transitions
lazy from engine.formats.versioned import write_toml


class AutomatonAnalysis(BaseAutomatonAnalysis):
    """Everything that the Automaton tab and the `automaton` command show."""

    quantities = QUANTITIES

    def build_chain_source(self) -> Source:
        name = f"{self.inputs.source.title} automaton"
        return Source(name, write_transitions(self.automaton.chain()))

    def build_json(self) -> dict[str, object]:
        automaton, is_exact = self.automaton, self.precision == "exact"
        columns = (
            automaton.sources.tolist(),
            [automaton.alphabet[code] for code in automaton.codes.tolist()],
            automaton.targets.tolist(),
            automaton.counts.tolist(),
            automaton.divide_counts(automaton.outflow[automaton.sources], is_exact).tolist(),
            automaton.divide_counts(automaton.inflow[automaton.targets], is_exact).tolist(),
        )
        arcs = [dict(zip(ARC_COLUMNS, row, strict=True)) for row in zip(*columns, strict=True)]
        result: dict[str, object] = {
            "source": self.inputs.source.name,
            "stages": [{"states": states, "arcs": size} for states, size in self.learning.stages],
            "automaton": {"start": 0, "final": automaton.finals, "arcs": arcs},
        }
        if self.inputs.method == "compatibility":
            result["merges"] = self.get_chosen_merges(len(self.history))
        if self.inputs.score is not None:
            result["scores"] = [score for _, score in self.score_words(self.scored_words)]
        return result | {"notes": self.notes}

    def build_report(self) -> Blocks:
        return build_report(self)

    def build_figure(self) -> Graph:
        return self.build_graph(show_probabilities=True)

    def build_notebook(self) -> Blocks:
        return build_cells(self)

    def list_data_exports(self) -> list[DataExport]:
        def write_merges(_suffix: str) -> str:
            return write_toml({"automaton": replace(self.inputs, score=None)})

        return [
            DataExport("The words and your merges", (".toml",), write_merges, True),
            *list_graph_exports(self.build_figure),
        ]

"""The analysis of a chain, with its JSON, report and exports."""

import sys

from engine.analysis.base import DataExport
from engine.analysis.chain.base import BaseChainAnalysis
from engine.analysis.chain.json_result import build_json
from engine.analysis.chain.quantities import QUANTITIES
from engine.analysis.json_output import format_json
from engine.document.blocks import Blocks
from engine.document.figures import Graph
from engine.errors import InputError
from engine.limits import check_limit
lazy from engine.analysis.chain.edits import get_editable_text
lazy from engine.analysis.chain.notebook import build_cells
lazy from engine.analysis.chain.report import build_figure, build_report
lazy from engine.analysis.export import list_graph_exports
lazy from engine.formats.binary import write_npy
lazy from engine.formats.chain.writers import write_matrix_csv


class ChainAnalysis(BaseChainAnalysis):
    """Everything that the Chain tab and the `chain` command show."""

    quantities = QUANTITIES

    def build_json(self) -> dict[str, object]:
        return build_json(self)

    def build_report(self) -> Blocks:
        return build_report(self)

    def build_figure(self) -> Graph:
        return build_figure(self)

    def build_notebook(self) -> Blocks:
        return build_cells(self)

    def list_data_exports(self) -> list[DataExport]:
        return [
            DataExport("Results as JSON", (".json",), self._write_json),
            DataExport("N, as CSV or .npy", (".csv", ".npy"), self._write_fundamental),
            *list_graph_exports(self.build_graph),
            DataExport("The chain", (".chain", ".txt", ".csv"), self._write_chain, True),
        ]

    def _write_json(self, _suffix: str) -> str:
        """A file holds a larger N than is printed."""
        return format_json(build_json(self, self.limits.dense_states))

    def _write_fundamental(self, suffix: str) -> str | bytes:
        chain = self.chain
        if not chain.transient.size:
            raise InputError("This chain has no transient states, so it has no N.")
        if chain.parameters and suffix == ".npy":
            raise InputError(f"A .npy file holds numbers, but {chain.parameters[0]} has no value.")
        if not chain.parameters and not chain.fundamental.max() < sys.float_info.max:
            raise InputError("N is finite, but too large for a float. The JSON can hold it.")
        if suffix == ".npy":
            return write_npy(chain.fundamental)
        return write_matrix_csv(chain.get_names(chain.transient), chain.fundamental)

    def _write_chain(self, suffix: str) -> str:
        if suffix == ".csv":
            check_limit(self.chain.size, self.limits.dense_states, "states in a matrix")
            return write_matrix_csv(self.chain.states, self.chain.to_array())
        return get_editable_text(self)

"""The analysis of a decision process, as the app, the command line and the reports use it."""

from engine.analysis.base import DataExport
from engine.analysis.mdp.base import BaseMDPAnalysis
from engine.analysis.mdp.inputs import MDPInputs
from engine.analysis.mdp.quantities import QUANTITIES
from engine.analysis.quantity import LabeledArray
from engine.document.blocks import Blocks
from engine.document.figures import Figure
from engine.formats.spreadsheet import write_csv
from engine.limits import Limits
from engine.mdp.model import NO_ACTION, Scalar
from engine.numbers import parse_number
lazy from engine.analysis.mdp import report
lazy from engine.analysis.mdp.notebook import build_cells

_BASE_SECONDS = 0.02
_SECONDS_PER_BYTE = 1e-4
_SECONDS_PER_SWEEP = 3e-4


class MDPAnalysis(BaseMDPAnalysis):
    """A grid or a table, with its quantities, figures, report and exports."""

    quantities = QUANTITIES

    @classmethod
    def estimate_cost(cls, inputs: MDPInputs, limits: Limits) -> float:
        """Only a grid is dense enough for its bytes to count in full."""
        source = inputs.source
        size = source.size if (source.text or "").lstrip().startswith("grid") else source.size / 10
        sweep_count = inputs.horizon or (0 if parse_number(inputs.tau) == 1 else 100)
        return _BASE_SECONDS + _SECONDS_PER_BYTE * size + _SECONDS_PER_SWEEP * sweep_count

    def _list_action_values(self) -> list[tuple[str, str, Scalar, bool]]:
        """Return the state, the action, Q* and whether it is optimal, for each pair."""
        mdp, solution = self.mdp, self.solution
        columns = mdp.pair_states, mdp.pair_actions, solution.action_values, solution.is_best
        return [
            (mdp.states[state], mdp.actions[action], value, is_best)
            for state, action, value, is_best in zip(*(x.tolist() for x in columns), strict=True)
            if action != NO_ACTION
        ]

    def build_json(self) -> dict[str, object]:
        mdp, scope = self.mdp, self.definition.resolve_parameters(self.inputs.parameters)
        action_values: dict[str, dict[str, Scalar]] = {name: {} for name in mdp.states}
        policy: dict[str, list[str]] = {name: [] for name in mdp.states}
        for state, action, value, is_best in self._list_action_values():
            action_values[state][action] = value
            if is_best:
                policy[state].append(action)
        return {
            "source": self.inputs.source.name,
            "states": mdp.states,
            "start": mdp.states[mdp.start],
            "parameters": {
                name.replace("γ", "gamma"): mdp.field.convert(x) for name, x in scope.items()
            },
            "horizon": self.inputs.horizon,
            "values": LabeledArray(self.solution.values, (mdp.states,)),
            "q": action_values,
            "policy": policy,
            "error_bound": self.solution.error_bound,
            "runs": self.build_runs_json(),
            "notes": list(self.notes),
        }

    def build_report(self) -> Blocks:
        return report.build_report(self)

    def build_figure(self) -> Figure:
        return report.build_figure(self)

    def build_notebook(self) -> Blocks:
        return build_cells(self)

    def list_data_exports(self) -> list[DataExport]:
        def write_action_values(suffix: str) -> str:
            rows = ((*row, int(is_best)) for *row, is_best in self._list_action_values())
            return write_csv([("state", "action", "Q", "optimal"), *rows])

        return [
            DataExport("The optimal Q of each state and action", (".csv",), write_action_values),
            DataExport(
                "The process, to open again",
                (".mdp",),
                lambda _: self.get_editable_text(),
                saves_inputs=True,
            ),
        ]

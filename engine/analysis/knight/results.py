"""The knight's analysis, as the app, the command line and the reports use it."""

from functools import partial

from engine.analysis.base import DataExport
from engine.analysis.knight.base import BaseKnightAnalysis
from engine.analysis.knight.inputs import KnightInputs, Rules
from engine.analysis.knight.quantities import QUANTITIES
from engine.document.blocks import Blocks
from engine.document.figures import Figure
from engine.knight.diagnosis import diagnose_value_table
from engine.limits import Limits
from engine.numbers import NumberFormat, parse_number
lazy from engine.analysis.knight import report
lazy from engine.analysis.knight.notebook import build_cells
lazy from engine.document.text import format_inline
lazy from engine.formats.knight import write_table

_SECONDS_PER_MOVE = 1e-6


class KnightAnalysis(BaseKnightAnalysis):
    """A table for the knight-and-pawn game, with its quantities, report and exports."""

    quantities = QUANTITIES

    @classmethod
    def estimate_cost(cls, inputs: KnightInputs, limits: Limits) -> float:
        rules = inputs.rules
        if inputs.policy == "learned":
            trainings = [run.training for run in inputs.runs[-1:]]
            return 0.1 + _SECONDS_PER_MOVE * sum(training.moves for training in trainings)
        # On other boards and with other signs, the solver may need hundreds of sweeps.
        is_usual = parse_number(rules.step_reward) < 0 < parse_number(rules.catch_reward)
        is_usual &= rules.obstacles == Rules().obstacles and inputs.policy == "solved"
        is_usual &= inputs.solver == "value" and parse_number(inputs.tau) == 1
        return 0.02 if is_usual and not inputs.cases else 0.2

    def build_json(self) -> dict[str, object]:
        inputs = self.inputs
        result: dict[str, object] = {"score": self.score, "optimum": self.optimum}
        if self.cases is not None:
            result["cases_score"] = self.cases_score
        result |= {"table": inputs.policy, "uncatchable_starts": len(self.uncatchable_starts)}
        if inputs.policy == "solved":
            result["rounds"] = self.round_count
        elif inputs.policy == "given" and inputs.table:
            result["source"] = inputs.table.name
        warnings = (*self.collect_warnings(), *diagnose_value_table(self.game, self.table))
        notes = [
            *self.notes,
            *(format_inline(warning.text, NumberFormat()) for warning in warnings),
        ]
        return result | {"runs": self.build_runs_json(), "notes": notes}

    def build_report(self) -> Blocks:
        return report.build_report(self)

    def build_figure(self) -> Figure:
        if groups := self.group_all_results():
            return self.build_curves(groups)
        return report.build_boards(self)

    def build_notebook(self) -> Blocks:
        return build_cells(self)

    def list_data_exports(self) -> list[DataExport]:
        """The table in play comes first. Each table is named, with its score."""
        tables = {self.table_name: self.table}
        if self.inputs.policy != "solved" and self.has_solution:
            tables["solved table"] = self.game.compute_table(self.solution.values)
        return [
            DataExport(
                f"W of the {name}, which scores {float(self.game.score(table)):.4f}",
                (".npy", ".csv"),
                partial(write_table, table),
            )
            for name, table in tables.items()
        ]

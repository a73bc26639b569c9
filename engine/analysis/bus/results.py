"""The analysis of one bus against a bus for each core."""

from engine.analysis.bus.base import COMPARED_MEASURES, BaseBusAnalysis, create_bus
from engine.analysis.bus.inputs import BusInputs
from engine.analysis.bus.quantities import QUANTITIES
from engine.bus.routed import RoutedBuses
from engine.bus.system import MEASURE_LABELS
from engine.document.blocks import Blocks
from engine.document.figures import Figure, FigureRow
from engine.limits import Limits
lazy from engine.analysis.bus import report
lazy from engine.analysis.bus.charts import build_curve_chart
lazy from engine.analysis.bus.notebook import build_cells


class BusAnalysis(BaseBusAnalysis):
    """The bus's quantities, JSON and documents."""

    quantities = QUANTITIES

    @classmethod
    def estimate_cost(cls, inputs: BusInputs, limits: Limits) -> float:
        """A view solves the setups at some 20 loads, for its curves."""
        bus = create_bus(inputs, False, limits)
        state_count = bus.separate.state_count if isinstance(bus.separate, RoutedBuses) else 0
        return 0.005 + (1e-3 if inputs.symbolic else 2e-4) * bus.capacity + 1.2e-3 * state_count

    def build_json(self) -> dict[str, object]:
        result: dict[str, object] = {name: self._build_setup_json(name) for name in self.labels}
        if self.inputs.symbolic:
            result["crossovers"] = {
                measure: [
                    part.low.value for part in (self.compare_for_all_loads(measure) or [])[1:]
                ]
                for measure in COMPARED_MEASURES
            }
        return result

    def _build_setup_json(self, setup: str) -> dict[str, object]:
        system = self.get_system(setup)
        result = {"stationary": self._list_distribution(setup, "stationary")}
        result |= {measure: self.get_result(setup, measure) for measure in MEASURE_LABELS}
        depends_on_rates = self.inputs.symbolic and system.places is None and not self.inputs.locked
        result |= {
            "stable": None if depends_on_rates else system.is_stable,
            "kendall": system.kendall,
        }
        if self.simulation:
            result["simulation"] = {
                measure: estimate._asdict() for measure, estimate in self.simulation[setup].items()
            }
        if setup == "separate":
            result["one_bus"] = self._list_distribution(setup, "marginal_distribution")
        if self.inputs.max_loss is not None:
            result["fewest_places"] = self.find_fewest_places(setup)
        return result

    def _list_distribution(self, setup: str, attribute: str) -> object:
        if not self.inputs.symbolic:
            return getattr(self.get_system(setup), attribute)
        return list(map(self.express_in_rates, getattr(self.get_symbolic_system(setup), attribute)))

    def build_report(self) -> Blocks:
        return report.build_report(self)

    def build_figure(self) -> Figure:
        return FigureRow([build_curve_chart(self, measure, True) for measure in COMPARED_MEASURES])

    def build_notebook(self) -> Blocks:
        return build_cells(self)

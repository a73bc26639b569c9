"""The Bus tab."""

from typing import override

from engine.analysis.bus.inputs import BusInputs
from engine.analysis.bus.results import BusAnalysis
from engine.errors import InputError
from engine.source import Source
from tui.bindings import bind_key
from tui.services.activity import async_action
from tui.state.views.bus import BusViewState
from tui.tabs.bus.compare import BusCompareView
from tui.tabs.bus.curves import CurvesView
from tui.tabs.bus.design import DesignView
from tui.tabs.bus.diagram import DiagramView
from tui.tabs.bus.distributions import DistributionsView
from tui.tabs.bus.generator import GeneratorView
from tui.tabs.bus.simulate import SimulateView
from tui.tabs.bus.time import TimeView
from tui.tabs.tab import ModelTab
lazy from tui.screens.picker import Item


class BusTab(ModelTab[BusInputs, BusViewState, BusAnalysis]):
    """Messages arrive at rate λ, each core serves at rate μ, and a full buffer loses them."""

    VIEWS = (
        BusCompareView,
        CurvesView,
        DistributionsView,
        DiagramView,
        GeneratorView,
        TimeView,
        DesignView,
        SimulateView,
    )
    OPENS_FILES = False

    BINDINGS = [bind_key("space", "run_simulation", "Run the simulation")]

    @override
    def list_presets(self) -> list[Item[BusInputs]]:
        return [
            Item("The course", BusInputs(), "λ = μ, two cores, one place each"),
            Item("Overload", BusInputs(arrival="4"), "loss and wait disagree"),
            Item("Erlang B", BusInputs(places=0), "no waiting places"),
            Item("Erlang C", BusInputs(places="inf"), "unlimited places"),
            Item("Shortest queue", BusInputs(routing="shortest"), "the best routing of two buses"),
            Item("Round-robin", BusInputs(routing="round-robin"), "the buses take turns"),
            Item("M/M/1/K", BusInputs(arrival="0.8", cores=1, places=4), "one core, one queue"),
        ]

    @override
    def open_source(self, source: Source) -> None:
        raise InputError("The bus has no file to open.")

    @async_action
    async def action_run_simulation(self) -> None:
        self.show_view(SimulateView.NAME)
        view = await self._activate_view(SimulateView.NAME)
        assert isinstance(view, SimulateView)
        view.go_to_step(0)
        view.start_playing()

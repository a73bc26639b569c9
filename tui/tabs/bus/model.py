"""The base class of the views that show one setup's chain."""

from typing import override

from engine.analysis.bus.model_views import build_diagram
from engine.document.figures import Graph
from tui.tabs.bus.base import SWITCH_SETUP, BusView


class ModelView(BusView):
    """Until the user picks a setup, it shows the one that depends on the routing, if any."""

    BINDINGS = [SWITCH_SETUP]

    @property
    def is_routed(self) -> bool:
        return self.shown_inputs.routing != "random" and self.shown_inputs.cores > 1

    @property
    @override
    def prefers_separate(self) -> bool:
        return self.is_routed

    @override
    async def get_figure(self) -> Graph:
        return await self.compute(build_diagram, self.setup)

"""Notebook cells that repeat the bus's analysis through the public API."""

from engine.analysis.bus.base import INSTANT_SIZE, BaseBusAnalysis
from engine.analysis.bus.comparison import (
    describe_assumptions,
)
from engine.document.blocks import Blocks, Code, Heading, Paragraph


def build_cells(analysis: BaseBusAnalysis) -> Blocks:
    inputs, shared = analysis.inputs, analysis.bus.shared
    arrival, service = str(analysis.rho * shared.service), str(shared.service)
    sizes = t"cores={inputs.cores}, places={inputs.places}, routing={inputs.routing}"
    if inputs.shared_places is not None:
        sizes += t", shared_places={inputs.shared_places}"
    if inputs.per_core:
        sizes += t", per_core=True"
    is_exact = analysis.bus.separate.is_within(*INSTANT_SIZE) and shared.is_within(*INSTANT_SIZE)
    yield Paragraph(describe_assumptions(analysis))
    yield Code(
        t"from engine.bus import Bus\n\nsizes = dict({sizes})\n"
        t"bus = Bus({arrival}, {service}, **sizes, exact={is_exact})\nbus"
    )
    yield Heading("Stationary distributions")
    yield Code(t"{{name: system.stationary[:20] for name, system in bus.setups.items()}}")
    if is_exact and shared.places is not None:
        yield Heading("The chain of the shared bus")
        yield Code(t"bus.shared.chain")
    if is_exact:
        yield Heading("Formulas")
        yield Paragraph(t"With $ρ = λ/μ$, and times in units of $1/μ$:")
        yield Code(t'Bus("ρ", 1, **sizes)')
    yield Heading("Loss and wait against the total arrival rate")
    yield Code(
        t"import matplotlib.pyplot as plt\n\nfrom engine.bus.curves import compute_curve\n\n"
        t'figure, panels = plt.subplots(1, 2, figsize=(9, 3.5), layout="constrained")\n'
        t'for axes, measure in zip(panels, ["loss_probability", "wait"]):\n'
        t"    for name, system in bus.setups.items():\n"
        t"        axes.plot(*compute_curve(system, measure), label=name)\n"
        t'    axes.set(xlabel="arrival rate", ylabel=measure)\n'
        t"    axes.legend()"
    )
    yield Heading("Simulation")
    yield Code(
        t"from engine.bus.simulation.runner import simulate\n\n"
        t"simulate(bus, {inputs.simulate or 100_000}, seed={inputs.seed})"
    )

"""The numbers and the formulas of both setups, on which derivations and reports build."""

from abc import ABC
from copy import replace
from fractions import Fraction
from functools import cached_property

from engine.analysis.base import Analysis, Precision
from engine.analysis.bus.inputs import DEFAULT_MAX_LOSS, BusInputs
from engine.arrays import Floats
from engine.bus.birth_death import RandomBuses
from engine.bus.curves import (
    TIME_STEP_COUNT,
    choose_time_horizon,
    compute_transient_distributions,
)
from engine.bus.design import find_fewest_places
from engine.bus.model import Bus, check_symbolic_size, is_within_symbolic_limits, parse_rate
from engine.bus.system import FieldValue, QueueingSystem
from engine.errors import InputError, SuggestedFix, quote_text
from engine.limits import STANDARD_LIMITS, Limits, check_limit
from engine.numbers import parse_number
from engine.progress import report_progress
lazy from engine.bus import formulas
lazy from engine.bus.simulation.replay import SINGLE_EVENT_FRAMES, Frame, Replay
lazy from engine.bus.simulation.runner import Estimate, simulate
lazy from engine.symbolic.rational import Exact, substitute
lazy from engine.symbolic.roots import SignInterval

SETUPS = ("shared", "separate")
COMPARED_MEASURES = ("loss_probability", "wait")
# With unlimited places, this many stand for them in diagrams and generators.
DRAWN_PLACES = 3
# The states and the capacity up to which fractions and formulas take milliseconds.
INSTANT_SIZE = 32, 30
_TITLE_SUFFIXES = {"random": "", "round-robin": " Round-robin", "shortest": " Shortest queue"}


def create_bus(inputs: BusInputs, is_exact: bool, limits: Limits) -> Bus:
    """Return the setups at the numerical rates of `inputs`."""
    rates = inputs.arrival, inputs.arrival if inputs.locked else inputs.service
    for symbol, rate in zip("λμ", rates, strict=True):
        if not isinstance(parse_rate(rate), Fraction):
            raise InputError(
                f"Rate {symbol} must be a number; got {quote_text(str(rate))}.",
                fixes=[SuggestedFix("leave the rates out and ask for formulas", "symbolic")],
            )
    return Bus(
        *rates,
        inputs.cores,
        inputs.places,
        inputs.routing,
        shared_places=inputs.shared_places,
        per_core=inputs.per_core,
        exact=is_exact,
        limits=limits,
    )


class BaseBusAnalysis(Analysis[BusInputs], ABC):
    """Both setups for one set of inputs. A setup's name is "shared" or "separate"."""

    def __init__(
        self, inputs: BusInputs, precision: Precision = "float", limits: Limits = STANDARD_LIMITS
    ) -> None:
        super().__init__(inputs, precision, limits)
        self.bus = bus = create_bus(inputs, precision == "exact", limits)
        is_instant = all(system.is_within(*INSTANT_SIZE) for system in bus.setups.values())
        if precision == "auto" and is_instant and bus.estimate_bit_count() <= 300:
            self.bus = create_bus(inputs, True, limits)
        max_loss = DEFAULT_MAX_LOSS if inputs.max_loss is None else inputs.max_loss
        self.max_loss = parse_number(max_loss)
        if not 0 < self.max_loss <= 1:
            raise InputError(f"max_loss must be above 0 and at most 1, such as 1%; got {max_loss}.")
        check_limit(inputs.simulate or 0, limits.arrivals, "arrivals")
        if inputs.symbolic:
            for system in bus.setups.values():
                check_symbolic_size(system)
        self.stream_count = inputs.cores if inputs.per_core else 1
        self.is_single_queue = inputs.is_single_queue
        count = "two" if inputs.cores == 2 else str(inputs.cores)
        self.labels = {"shared": "one bus", "separate": f"{count} buses"}
        self.title = f"One bus or {count}?{_TITLE_SUFFIXES[inputs.routing]}"
        if inputs.cores == 1:
            self.labels = {
                name: str(system.kendall).removeprefix("1 × ")
                for name, system in bus.setups.items()
            }
            self.title = " or ".join(dict.fromkeys(self.labels.values()))
        self.shown_setups = SETUPS[:1] if self.is_single_queue else SETUPS
        self._replays: dict[bool, Replay] = {}
        self._fewest_places: dict[str, int | float | None] = {}

    def get_system(self, setup: str) -> QueueingSystem:
        if setup not in SETUPS:
            raise InputError(f"A setup is 'shared' or 'separate'; got {quote_text(setup)}.")
        return self.bus.setups[setup]

    def get_shown_labels(self) -> dict[str, str]:
        return {setup: self.labels[setup] for setup in self.shown_setups}

    def get_drawn_system(self, setup: str) -> QueueingSystem:
        """Return the finite chain that stands for a setup: one bus of independent ones."""
        system = self.get_system(setup)
        system = replace(system, places=DRAWN_PLACES) if system.places is None else system
        return system.single_bus if isinstance(system, RandomBuses) else system

    @property
    def rho(self) -> Fraction:
        """λ/μ, with λ as it was entered."""
        return Fraction(self.bus.shared.arrival, self.bus.shared.service * self.stream_count)

    def get_symbolic_system(
        self, setup: str, is_interactive: bool = False
    ) -> QueueingSystem | None:
        """Return a setup in ρ with μ = 1, or None if it is too large.

        With `is_interactive`, the limit is the size that is solved in milliseconds.
        """
        system = self.get_system(setup)
        is_interactive = is_interactive and not self.inputs.symbolic
        if not is_within_symbolic_limits(system) or (
            is_interactive and not system.is_within(*INSTANT_SIZE)
        ):
            return None
        return formulas.create_symbolic_system(system, self.stream_count)

    def has_slow_formulas(self) -> bool:
        """Return whether a setup has formulas that `is_interactive` leaves out."""
        return any(
            self.get_symbolic_system(setup)
            and not self.get_symbolic_system(setup, is_interactive=True)
            for setup in SETUPS
        )

    def get_formula(self, setup: str, measure: str, is_interactive: bool = False) -> Exact | None:
        """Return a measure in ρ and λ or μ."""
        system = self.get_symbolic_system(setup, is_interactive)
        return formulas.get_formula(system, measure) if system else None

    def express_in_rates(self, formula: Exact, is_locked: bool | None = None) -> Exact:
        """Rewrite a formula in ρ in terms of λ and μ or, where μ = λ, of λ alone."""
        is_locked = self.inputs.locked if is_locked is None else is_locked
        service = formulas.LAMBDA if is_locked else formulas.MU
        return substitute(formula, {"ρ": formulas.LAMBDA / service, "μ": service})

    def get_result(self, setup: str, measure: str) -> FieldValue:
        """Return a measure as a number or, for symbolic inputs, as a formula in the rates."""
        formula = self.get_formula(setup, measure) if self.inputs.symbolic else None
        if formula is None:
            return getattr(self.get_system(setup), measure)
        return self.express_in_rates(formula)

    def compare_for_all_loads(
        self, measure: str, is_interactive: bool = False
    ) -> list[SignInterval] | None:
        """Return the intervals of ρ on which the shared (sign −1) or separate setup is smaller."""
        if measure not in COMPARED_MEASURES:
            known = " or ".join(COMPARED_MEASURES)
            raise InputError(f"MEASURE must be {known}; got {quote_text(measure)}.")
        shared, separate = (self.get_symbolic_system(setup, is_interactive) for setup in SETUPS)
        if shared is None or separate is None:
            return None
        return formulas.compare_for_all_loads(shared, separate, measure)

    @cached_property
    def times(self) -> list[Fraction]:
        """The times at which the transient distributions are computed."""
        horizon = choose_time_horizon(self.bus.shared)
        return [horizon * step / TIME_STEP_COUNT for step in range(TIME_STEP_COUNT + 1)]

    @cached_property
    def transient_distributions(self) -> dict[str, Floats]:
        report_progress("Solving the forward equations")
        return {
            setup: compute_transient_distributions(system, self.times[-1])
            for setup, system in self.bus.setups.items()
        }

    def find_fewest_places(self, setup: str) -> int | float | None:
        if setup not in self._fewest_places:
            report_progress("Searching for the fewest places")
            system = self.get_system(setup)
            self._fewest_places[setup] = find_fewest_places(system, self.max_loss, self.limits)
        return self._fewest_places[setup]

    @cached_property
    def simulation(self) -> dict[str, dict[str, Estimate]] | None:
        arrivals = self.inputs.simulate
        return None if arrivals is None else simulate(self.bus, arrivals, self.inputs.seed)

    def get_frame(self, index: int) -> Frame:
        """Return one frame of the animated simulation."""
        if not self.bus.shared.arrival:
            raise InputError("A simulation needs an arrival rate λ above 0; got 0.")
        is_complete = index >= SINGLE_EVENT_FRAMES
        if is_complete not in self._replays:
            self._replays[is_complete] = Replay(self.bus, self.inputs.seed, is_complete)
        return self._replays[is_complete].get_frame(index)

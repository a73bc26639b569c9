"""One shared bus and a bus for each core, at the same rates."""

import math
from fractions import Fraction
from numbers import Integral
from typing import get_args

from engine.bus.birth_death import RandomBuses, SharedBus
from engine.bus.routed import RoutedBuses
from engine.bus.system import QueueingSystem, tabulate_measures
from engine.bus.transitions import Routing
from engine.document.blocks import Blocks, Paragraph
from engine.document.display import Displayable
from engine.errors import InputError, SuggestedFix
from engine.limits import STANDARD_LIMITS, Limits, check_limit
from engine.linalg import FLOATS, RATIONAL_FUNCTIONS, RATIONALS
from engine.numbers import NumberInput, check_exact_size, is_number, parse_number
lazy from engine.symbolic.evaluation import parse_value
lazy from engine.symbolic.rational import Exact

type Places = int | float | str

ROUTINGS: tuple[Routing, ...] = get_args(Routing.__value__)
MAX_EXACT_ROUTED_STATES = 200
MAX_SYMBOLIC_ROUTED_STATES = 200
MAX_SYMBOLIC_CAPACITY = 100


class Bus(Displayable):
    """Two ways to feed cores from a Poisson stream of messages.

    In `shared`, all cores take messages from one buffer. In `separate`, each core has a bus and
    a buffer of its own. A message that finds no waiting place is lost.

    Parameters
    ----------
    arrival, service : number or str
        The total arrival rate λ, and each core's service rate μ. With a parameter in either,
        such as "λ", the results are formulas.
    cores : int
        The number of cores.
    places : int, math.inf or "inf"
        The waiting places for each core. A message in service takes none.
    routing : {"random", "round-robin", "shortest"}
        How a message chooses among the separate buses.
    shared_places : int, math.inf or "inf", optional
        The places of the shared bus; by default `cores * places`.
    per_core : bool
        Read `arrival` as the rate for each core.
    exact : bool
        Compute in fractions instead of floats.

    Attributes
    ----------
    shared, separate : QueueingSystem
        Each has `stationary`, `utilisation`, `loss_probability`, `lost_rate`, `wait`,
        `waiting_probability`, `queue_length`, `time_in_system`, `throughput` and `chain`.

    Raises
    ------
    InputError
        If a parameter is out of range, or a setup exceeds `limits`.

    Examples
    --------
    >>> Bus(arrival=1, service=1, exact=True).shared.wait
    Fraction(2, 11)
    >>> Bus("ρ", 1).separate.wait.format_text()
    'ρ/(ρ+2)'
    """

    def __init__(
        self,
        arrival: NumberInput | Exact = 1,
        service: NumberInput | Exact = 1,
        cores: int = 2,
        places: Places = 1,
        routing: Routing = "random",
        *,
        shared_places: Places | None = None,
        per_core: bool = False,
        exact: bool = False,
        limits: Limits = STANDARD_LIMITS,
    ) -> None:
        if isinstance(cores, str) or not cores >= 1 or cores % 1:
            raise InputError(f"cores must be an integer of at least 1; got {cores}.")
        check_limit(cores := int(cores), limits.cores, "cores")
        if routing not in ROUTINGS:
            raise InputError(f"routing must be one of {', '.join(ROUTINGS)}; got {routing!r}.")
        rates = _parse_rates(arrival, service, cores if per_core else 1)
        is_symbolic = not all(isinstance(rate, Fraction) for rate in rates)
        field = RATIONAL_FUNCTIONS if is_symbolic else RATIONALS if exact else FLOATS
        own_places = _parse_places(places, "places")
        if shared_places is None:
            pooled_places = own_places and own_places * cores
        else:
            pooled_places = _parse_places(shared_places, "shared_places")
        # Routing makes no difference to a single bus.
        is_routed = routing != "random" and cores > 1
        if is_routed and own_places is None:
            raise InputError(
                f"Unlimited places need random routing; got {routing}.",
                fixes=[SuggestedFix("route at random", "routing", "random")],
            )
        self.routing = routing
        self.shared = SharedBus(*rates, cores, pooled_places, field)
        self.separate = (
            RoutedBuses(*rates, cores, own_places, field, routing)
            if is_routed
            else RandomBuses(*rates, cores, own_places, field)
        )
        self.capacity = max(self.shared.capacity, self.separate.capacity)
        if is_routed:
            unit = f"states for {routing} routing"
            check_limit(self.separate.state_count, limits.sparse_states, unit)
        check_limit(self.capacity, limits.transitions, "messages in the system")
        if is_symbolic:
            for system in self.setups.values():
                check_symbolic_size(system)
        elif exact:
            if is_routed:
                unit = f"states for {routing} routing in fractions"
                check_limit(self.separate.state_count, MAX_EXACT_ROUTED_STATES, unit)
            check_exact_size(self.estimate_bit_count() // 2)

    @property
    def setups(self) -> dict[str, QueueingSystem]:
        """Both systems, by the names "shared" and "separate"."""
        return {"shared": self.shared, "separate": self.separate}

    def estimate_bit_count(self) -> int:
        """Return about how many bits the denominator of an exact probability has."""
        return self.capacity * max(map(int.bit_length, self.shared.load.as_integer_ratio()))

    def __repr__(self) -> str:
        shared, separate = self.shared, self.separate
        return (
            f"Bus(arrival='{shared.arrival}', service='{shared.service}', cores={shared.cores}, "
            f"places={_format_places(separate)}, routing={self.routing!r}, "
            f"shared_places={_format_places(shared)})"
        )

    def to_blocks(self) -> Blocks:
        shared = self.shared
        yield Paragraph(
            t"One bus ({shared.kendall}) and a bus for each core ({self.routing} routing), at "
            t"arrival rate {shared.arrival} and service rate {shared.service}."
        )
        yield tabulate_measures(self.setups)


def check_symbolic_size(system: QueueingSystem) -> None:
    """Raise InputError if `system` is too large for its results to be given as formulas."""
    check_limit(system.capacity, MAX_SYMBOLIC_CAPACITY, "messages in a formula's system")
    if isinstance(system, RoutedBuses):
        check_limit(system.state_count, MAX_SYMBOLIC_ROUTED_STATES, "states in a formula's chain")


def is_within_symbolic_limits(system: QueueingSystem) -> bool:
    return system.is_within(MAX_SYMBOLIC_ROUTED_STATES, MAX_SYMBOLIC_CAPACITY)


def parse_rate(rate: NumberInput | Exact) -> Exact:
    """Parse a number, or an expression such as `1-0.4` or `2λ`."""
    return parse_number(str(rate)) if is_number(str(rate)) else parse_value(str(rate))


def _parse_rates(
    arrival: NumberInput | Exact, service: NumberInput | Exact, stream_count: int
) -> tuple[Exact, Exact]:
    arrival_rate, service_rate = parse_rate(arrival), parse_rate(service)
    if isinstance(arrival_rate, Fraction) and arrival_rate < 0:
        raise InputError(f"Arrival rate λ must be at least 0; got {arrival}.")
    if isinstance(service_rate, Fraction) and service_rate <= 0:
        raise InputError(f"Service rate μ must be above 0; got {service}.")
    for symbol, rate, text in (("λ", arrival_rate, arrival), ("μ", service_rate, service)):
        if isinstance(rate, Fraction) and rate and not 1e-100 <= float(rate) <= 1e100:
            raise InputError(
                f"Rate {symbol} must be between 1e-100 and 1e100; got {text}. "
                "Use another unit of time."
            )
    return arrival_rate * stream_count, service_rate


def _parse_places(places: Places, name: str) -> int | None:
    if places in ("inf", math.inf):
        return None
    if not isinstance(places, Integral) or int(places) < 0:
        raise InputError(f"{name} must be an integer of at least 0, or inf; got {places}.")
    return int(places)


def _format_places(system: QueueingSystem) -> str:
    return "'inf'" if system.places is None else str(system.places)

"""A queueing system's measures as rational functions of ρ = λ/μ, and comparisons for all ρ."""

from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache

from engine.bus.curves import RATE_DIMENSIONS
from engine.bus.model import check_symbolic_size
from engine.bus.system import QueueingSystem
from engine.bus.transitions import Routing
from engine.linalg import RATIONAL_FUNCTIONS
from engine.symbolic.rational import Exact, RationalFunction
from engine.symbolic.roots import SignInterval, find_sign_intervals

RHO = RationalFunction.from_parameter("ρ")
LAMBDA = RationalFunction.from_parameter("λ")
MU = RationalFunction.from_parameter("μ")


def create_symbolic_system(system: QueueingSystem, stream_count: int = 1) -> QueueingSystem:
    """Return `system` with arrival rate `stream_count`·ρ and service rate 1.

    Systems that differ only in their rates share one result, so it is solved once.

    Raises
    ------
    InputError
        If the system is too large for formulas.
    """
    check_symbolic_size(system)
    return _create_cached(type(system), system.cores, system.places, system.routing, stream_count)


@lru_cache(maxsize=32)
def _create_cached(
    kind: type[QueueingSystem], cores: int, places: int | None, routing: Routing, stream_count: int
) -> QueueingSystem:
    return kind(stream_count * RHO, Fraction(1), cores, places, RATIONAL_FUNCTIONS, routing)


@lru_cache(maxsize=256)
def get_formula(system: QueueingSystem, measure: str) -> Exact:
    """Return a measure of a system from `create_symbolic_system`, in ρ and λ or μ."""
    units = {1: LAMBDA / RHO, 0: Fraction(1), -1: 1 / MU}
    formula: Exact = getattr(system, measure) * units[RATE_DIMENSIONS[measure]]
    return formula


def clear_denominators(formulas: Iterable[Exact]) -> tuple[list[Exact], Exact]:
    """Return the numerators of formulas in ρ over their least common denominator, and that."""
    numerators, denominator = RHO.ring.clear_denominators(formulas)
    *polynomials, multiple = (RHO.ring.divide(p, RHO.ring.one) for p in (*numerators, denominator))
    return polynomials, multiple


@lru_cache(maxsize=32)
def compare_for_all_loads(
    first: QueueingSystem, second: QueueingSystem, measure: str
) -> list[SignInterval]:
    """Return the intervals of ρ on which `measure` is smaller in `first` (sign −1) or in `second`.

    Both come from `create_symbolic_system`. With unlimited places, ρ ends where the system
    becomes unstable.
    """
    is_bounded = first.places is not None and second.places is not None
    max_rho = None if is_bounded else RHO / first.load
    return find_sign_intervals(getattr(first, measure) - getattr(second, measure), 0, max_rho)

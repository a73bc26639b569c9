"""Searching for parameter values at which all the weights are valid."""

import math
from collections.abc import Callable
from fractions import Fraction

_BISECTION_COUNT = 24
_MAX_DENOMINATOR = 1_000
_EPSILON = Fraction(1, 10**9)
_SCALES = tuple(map(Fraction, ("1", "1/2", "1/5", "1/20", "1/500", "3/2", "19/10", "4", "20")))


def choose_valid_values(
    names: list[str], are_rates: bool, is_valid: Callable[[dict[str, Fraction]], bool]
) -> dict[str, Fraction]:
    """Return simple, distinct values for `names`, which are valid if any that were tried are."""
    values = [Fraction(k + 1) if are_rates else Fraction(1, k + 2) for k in range(len(names))]
    candidates = [
        {name: scale * value for name, value in zip(names, order, strict=True)}
        for scale in _SCALES
        for order in (values, values[::-1])
    ]

    def is_interior(candidate: dict[str, Fraction]) -> bool:
        larger = {name: value + _EPSILON for name, value in candidate.items()}
        return is_valid(candidate) and is_valid(larger)

    return next(filter(is_interior, candidates), candidates[0])


def find_valid_range(
    value: Fraction, typical: Fraction, is_valid: Callable[[Fraction], bool]
) -> tuple[Fraction, Fraction]:
    """Return the valid interval around `value`, cut off at 0 and at a few times `typical`."""
    low = min(Fraction(0), 4 * typical, value)
    high = max(Fraction(math.ceil(4 * abs(typical)) or 1), value)
    anchor = next(filter(is_valid, (value, typical, typical / 8)), None)
    if anchor is None:
        return low, high
    return _find_boundary(anchor, low, is_valid), _find_boundary(anchor, high, is_valid)


def _find_boundary(
    inside: Fraction, outside: Fraction, is_valid: Callable[[Fraction], bool]
) -> Fraction:
    if is_valid(outside):
        return outside
    if inside <= 1 < outside and is_valid(Fraction(1)) and not is_valid(1 + _EPSILON):
        return Fraction(1)
    start = inside
    for _ in range(_BISECTION_COUNT):
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if is_valid(middle) else (inside, middle)
    simple = inside.limit_denominator(_MAX_DENOMINATOR)
    if is_valid(simple) and abs(simple - inside) <= 2 * abs(outside - inside):
        return simple
    # The boundary is a pole or no simple fraction, so the range stops just short of it.
    step = Fraction(10) ** (math.floor(math.log10(abs(outside - start))) - 2)
    return start + math.trunc((inside - start) / step) * step

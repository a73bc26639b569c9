"""Checks of a decision process's names, discount and outcomes."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from engine.arrays import Array, Indices
from engine.chain.validation import ROW_SUM_TOLERANCE
from engine.errors import InputError, quote_text
from engine.mdp.outcomes import Outcomes
from engine.numbers import NumberFormat, NumberInput, approximate_number, parse_number

MAX_REWARD = 1e100


class ActionError(InputError):
    """An invalid action. `outcome` is the index of the offending outcome in the input."""

    outcome = 0


def parse_discount(gamma: NumberInput | Fraction) -> Fraction:
    if not 0 <= (discount := parse_number(gamma)) <= 1:
        raise InputError(f"The discount γ must be from 0 to 1; got {_format_number(discount)}.")
    return discount


def _format_number(value: float | Fraction) -> str:
    return NumberFormat(digits=12)(approximate_number(value)) if value == value else "NaN"


def resolve_names(names: Sequence[str] | None, count: int, parameter: str) -> list[str]:
    resolved = list(map(str, range(count) if names is None else names))
    if len(resolved) != count:
        raise InputError(f"{parameter} must contain {count} names; got {len(resolved)}.")
    if names is not None and (repeated := Counter(resolved).most_common(1)[0])[1] > 1:
        raise InputError(
            f"{parameter} must contain unique names; {quote_text(repeated[0])} appears "
            f"{repeated[1]} times."
        )
    return resolved


def find_invalid_outcome(outcomes: Outcomes, pairs: Indices, sums: Array) -> tuple[int, str] | None:
    """Return the first invalid outcome, and the predicate of the sentence that describes it."""
    checks = (
        (outcomes.probabilities, outcomes.probabilities >= 0, "the probability", "be at least 0"),
        (outcomes.rewards, abs(outcomes.rewards) <= MAX_REWARD, "the reward", "be within ±1e100"),
        (sums, abs(sums - 1) <= ROW_SUM_TOLERANCE, "probabilities that sum to", "sum to 1"),
    )
    for values, is_valid, noun, requirement in checks:
        if not is_valid.all():
            index = int(is_valid.argmin())
            subject, outcome = "it", index
            if values is sums:
                subject, outcome = "they", int(np.searchsorted(pairs, index))
            return (
                outcome,
                f"has {noun} {_format_number(values[index])}; {subject} must {requirement}.",
            )
    return None

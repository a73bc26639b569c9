"""What the row sums say: probabilities, percentages, rounded values, rates, or a mistake."""

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Mask
from engine.chain.validation import ROW_SUM_TOLERANCE, format_value
from engine.errors import InputError, SuggestedFix, quote_text
from engine.formats.chain.options import ReadOptions
from engine.formats.chain.transitions import Scope, Transitions
from engine.symbolic.expression import Formula
from engine.symbolic.rational import Exact
lazy from engine.symbolic.rational import RationalFunction

MAX_ROUNDING_DIFFERENCE = 1.0000001e-3
SELF_LOOP_NOTE = "Rates from a state to itself have no effect, and were left out."
_NORMALISE = SuggestedFix(
    "divide each row by its sum, if the entries are counts or rounded", "normalise"
)
_USE_RATES = SuggestedFix("read the entries as rates in continuous time", "rates")


class Interpretation(NamedTuple):
    """How to turn a file's weights into probabilities or rates."""

    is_continuous: bool = False
    divisor: int = 1
    normalise: bool = False
    is_rounded: bool = False
    notes: tuple[str, ...] = ()


class RowSums:
    """The row sums of transitions.

    `sample` gives the parameters unrelated values, so a sum that is right there is right
    identically. `get_scope` leaves them free, and is used only to word an error.
    """

    def __init__(
        self,
        transitions: Transitions,
        sample: Scope,
        get_scope: Callable[[], Scope],
        options: ReadOptions,
    ) -> None:
        self._transitions, self._get_scope, self._options = transitions, get_scope, options
        evaluate_rest = not options.rates and transitions.is_rest is not None
        self._weights = (
            transitions.evaluate(sample, exact=False)
            if evaluate_rest
            else transitions.evaluate_floats(sample)
        )
        self._sums = transitions.sum_rows(self._weights)

    def interpret(self, *, is_numeric: bool) -> Interpretation:
        """Return how to read the weights, or raise InputError naming the first faulty row."""
        self._check_rest()
        is_signed = bool(self._weights.min(initial=0) < 0)
        if self._options.rates or (is_signed and self._is_generator()):
            return self._interpret_rates(is_numeric)
        if is_signed and is_numeric:
            self._check_signs(self._weights < 0)
        is_empty = (
            self._transitions.sum_rows(abs(self._weights)) == 0 if is_signed else self._sums == 0
        )
        is_wrong = ~is_empty & (abs(self._sums - 1) > ROW_SUM_TOLERANCE)
        if self._options.damping is not None:
            return Interpretation()
        if not is_wrong.any():
            return Interpretation(normalise=self._options.normalise)
        if not self._options.normalise and (interpretation := self._explain_sums(~is_empty)):
            return interpretation
        self._transitions.check_decimal_marks()
        if self._options.normalise:
            return Interpretation(normalise=True)
        is_unexplained = is_wrong & ~self._find_rounded_rows(1)
        raise self._create_sum_error(int(is_unexplained.argmax()), 1)

    def _check_rest(self) -> None:
        transitions = self._transitions
        if transitions.is_rest is None:
            return
        counts = np.bincount(transitions.select_sources(transitions.is_rest))
        if counts.max(initial=0) > 1:
            name = quote_text(transitions.states[state := int(counts.argmax())])
            message = f"Row {name} has {counts[state]} entries 'rest'; a row may have one."
            raise transitions.create_row_error(message, state)
        if (
            self._options.rates
            and (is_rate := transitions.is_rest & ~transitions.is_diagonal).any()
        ):
            message = "Among rates, 'rest' may stand only on the diagonal."
            raise transitions.create_error(message, int(is_rate.argmax()))

    def _check_signs(self, is_negative: Mask) -> None:
        if is_negative.any():
            entry = int(is_negative.argmax())
            raise create_negative_error(self._transitions, entry, self._weights.flat[entry].item())

    def _is_generator(self) -> bool:
        """Return whether the diagonal is negative, in rows that are not meant to sum to 1."""
        transitions = self._transitions
        diagonal = transitions.sum_rows(np.where(transitions.is_diagonal, self._weights, 0))
        is_stochastic = abs(self._sums[diagonal < 0] - 1) <= ROW_SUM_TOLERANCE
        return bool(diagonal.max() <= 0 and not is_stochastic.all())

    def _interpret_rates(self, is_numeric: bool) -> Interpretation:
        transitions, weights = self._transitions, self._weights
        if self._options.normalise or self._options.damping is not None:
            field = "normalise" if self._options.normalise else "damping"
            raise InputError(
                f"The entries are rates in continuous time, to which {field} does not apply.",
                fixes=[SuggestedFix("keep the rates", field, False)]
                if field == "normalise"
                else [],
            )
        if is_numeric:
            self._check_signs((weights < 0) & ~transitions.is_diagonal)
        diagonal = transitions.sum_rows(np.where(transitions.is_diagonal, weights, 0))
        differences = np.divide(self._sums, diagonal, np.zeros(len(diagonal)), where=diagonal < 0)
        notes = []
        if (is_wrong := abs(differences) > ROW_SUM_TOLERANCE).any():
            is_rounded = (abs(differences) <= MAX_ROUNDING_DIFFERENCE) & self._is_within_rounding(0)
            if (is_wrong & ~is_rounded).any():
                raise self._create_sum_error(int((is_wrong & ~is_rounded).argmax()), 0)
        if is_inexact := bool((abs(differences) > 1e-14).any()):
            notes.append("The diagonal was rounded, and was recomputed from the other rates.")
        if diagonal.max() > 0:
            notes.append(SELF_LOOP_NOTE)
        if diagonal.min() == 0:
            transitions.check_decimal_marks()
        return Interpretation(is_continuous=True, is_rounded=is_inexact, notes=tuple(notes))

    def _explain_sums(self, is_filled: Mask) -> Interpretation | None:
        """Return an interpretation if all rows sum to 1, or all to 100, up to rounding."""
        for total in (1, 100):
            differences = abs(self._sums[is_filled] / total - 1)
            is_explained = (differences <= ROW_SUM_TOLERANCE) | self._find_rounded_rows(total)[
                is_filled
            ]
            if not is_explained.all():
                continue
            notes = (
                ["Each row sums to 100, so the entries were read as percentages."]
                if total == 100
                else []
            )
            if is_rounded := bool(differences.max() > ROW_SUM_TOLERANCE):
                difference = total * differences.max()
                notes.append(
                    f"Rounding left row sums up to {difference:.2g} from {total}, "
                    "so the rows were rescaled."
                )
            return Interpretation(False, total, is_rounded, is_rounded, tuple(notes))
        return None

    def _find_rounded_rows(self, total: int) -> Mask:
        is_close = abs(self._sums / total - 1) <= MAX_ROUNDING_DIFFERENCE
        if not is_close.any():
            return is_close
        return is_close & self._is_within_rounding(total) & ~self._find_self_loop_rows()

    def _is_within_rounding(self, total: int) -> Mask:
        errors = self._transitions.compute_rounding_errors()
        bounds = 0 if errors is None else self._transitions.sum_rows(errors)
        return abs(self._sums - total) <= bounds * (1 + 1e-9)

    def _find_self_loop_rows(self) -> Mask:
        """Return which rows rescaling would make absorbing."""
        transitions = self._transitions
        return transitions.sum_rows(np.where(transitions.is_diagonal, 0, abs(self._weights))) == 0

    def _create_sum_error(self, state: int, total: int) -> InputError:
        transitions = self._transitions
        row_sum = transitions.evaluate_exact(self._get_scope(), transitions.select_row(state)).sum()
        name = quote_text(transitions.states[state])
        message = f"Row {name} sums to {format_value(row_sum)}, not {total}."
        fixes: list[SuggestedFix] = []
        if self._do_columns_sum_to(total):
            message += f" The columns sum to {total}."
            fixes = [
                SuggestedFix("swap rows and columns", "transpose", not self._options.transpose)
            ]
        elif total == 0:
            message += " In a generator, the diagonal is minus the sum of the other rates."
        elif self._find_self_loop_rows()[state] and 0 < self._sums[state] < 1:
            message += " Its only transition is to itself. Add the missing one, or write 1."
        else:
            fixes = [_NORMALISE, _USE_RATES]
            if isinstance(row_sum, RationalFunction):
                message += _suggest_definition(row_sum)
                fixes = [_USE_RATES]
        error = transitions.create_row_error(message, state)
        return InputError(
            error.message, None if self._options.transpose else error.line, fixes=fixes
        )

    def _do_columns_sum_to(self, total: int) -> bool:
        sums: Floats = self._transitions.sum_columns(self._weights)
        magnitudes = self._transitions.sum_columns(abs(self._weights))
        return any(
            (abs(sums - scale * total) <= MAX_ROUNDING_DIFFERENCE * magnitudes)[
                magnitudes > 0
            ].all()
            for scale in (1, 100)
        )


def solve_linear_equation(value: Exact, name: str) -> Exact | None:
    """Return the value of the parameter `name` at which `value` is 0, if it is linear in it."""
    if isinstance(value, Fraction) or name not in value.parameters:
        return None
    slope = value.differentiate(name)
    if isinstance(slope, Fraction) or name not in slope.parameters:
        return -value.substitute({name: Fraction(0)}) / slope
    return None


def _suggest_definition(row_sum: RationalFunction) -> str:
    """Return advice that makes `row_sum` equal 1 identically, by a definition if there is one."""
    for name in reversed(row_sum.parameters):
        if isinstance(solution := solve_linear_equation(row_sum - 1, name), Formula):
            return f" Define {name} = {solution.format_text()}, or write one entry as 'rest'."
    return " It must be 1 for all values of the parameters: write one entry as 'rest'."


def create_negative_error(
    transitions: Transitions, entry: int, weight: Fraction | float, context: str = ""
) -> InputError:
    """Return the error for a negative `weight`. `context` gives the parameters' values."""
    statement = f"{transitions.describe_entry(entry)} is {format_value(weight)}{context}"
    return transitions.create_error(f"{statement}; it must not be negative.", entry)

"""Sliders and choices, as values. A slider's positions are exact decimals."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from engine.errors import InputError, quote_text
from engine.numbers import (
    NumberInput,
    choose_round_step,
    format_number_input,
    is_number,
    parse_number,
)

MAX_SLIDER_INTEGER = 10**15
# Starts the key of a control that sets a model's own parameter, and not a field of the inputs.
PARAMETER_PREFIX = "parameters."


@dataclass(frozen=True)
class Choice:
    """One of several values. `key` identifies the control, and is usually a field's name."""

    key: str
    label: str
    value: Any
    options: Mapping[Any, str]

    @property
    def text(self) -> str:
        return self.options[self.value]

    def step_value(self, step_count: int) -> Any:
        values = list(self.options)
        return values[(values.index(self.value) + (1 if step_count > 0 else -1)) % len(values)]


class NamedValue(NamedTuple):
    """A slider value that is no number, such as "inf", with its position on the track."""

    value: str | None
    label: str
    position: int


@dataclass(frozen=True)
class Slider:
    """A number. With an int `step` its values are ints, and otherwise texts such as "0.25".

    The value may exceed `maximum` unless `is_bounded`.
    """

    key: str
    label: str
    value: NumberInput | None
    step: Fraction | int
    minimum: Fraction | int
    maximum: Fraction | int
    is_bounded: bool = False
    named_values: tuple[NamedValue, ...] = ()

    @property
    def text(self) -> str:
        labels = (named.label for named in self.named_values if named.value == self.value)
        return next(labels, str(self.value))

    @property
    def number(self) -> Fraction:
        positions = (named.position for named in self.named_values if named.value == self.value)
        text = str(next(positions, self.value)).strip()
        return parse_number(text) if is_number(text) else Fraction(self.minimum)

    @property
    def track_maximum(self) -> Fraction:
        is_beyond = self.number > max(0, self.maximum) and not self.is_bounded
        return choose_round_step(float(self.number)) if is_beyond else Fraction(self.maximum)

    @property
    def track_fraction(self) -> float:
        length = self.track_maximum - self.minimum
        return max(0.0, min(float((self.number - self.minimum) / length), 1.0)) if length else 0.0

    def _clamp_value(self, number: Fraction | int) -> NumberInput:
        number = max(self.minimum, min(number, self.maximum if self.is_bounded else 10**100))
        return int(number) if isinstance(self.step, int) else format_number_input(Fraction(number))

    def step_value(self, step_count: int) -> NumberInput:
        """Steps grow with a large value, and a typed value such as 2/3 returns to the grid."""
        step = self.step
        while abs(self.number) >= 1000 * step:
            step *= 10
        index = (math.floor if step_count > 0 else math.ceil)(self.number / step)
        return self._clamp_value((index + step_count) * step)

    def interpolate_value(self, track_fraction: float) -> NumberInput:
        offset = Fraction(max(0.0, min(track_fraction, 1.0))) * (self.track_maximum - self.minimum)
        return self._clamp_value(round((self.minimum + offset) / self.step) * self.step)

    @property
    def input_hint(self) -> str:
        forms = "A whole number" if isinstance(self.step, int) else "A number such as 0.5 or 2/3"
        names = "".join(f", or {named.value or named.label}" for named in self.named_values)
        return f"{forms}{names}."

    def parse_value(self, text: str) -> NumberInput | None:
        for named in self.named_values:
            if text.strip().lower() in (named.label, named.value):
                return named.value
        number = parse_number(text)
        if not isinstance(self.step, int):
            is_fraction = "/" in text and number.denominator > 1
            return str(number) if is_fraction else format_number_input(number)
        if number.denominator != 1 or not 0 <= number < MAX_SLIDER_INTEGER:
            raise InputError(f"{self.label} must be a whole number ≥ 0; got {quote_text(text)}.")
        return int(number)


type Control = Slider | Choice

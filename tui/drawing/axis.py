"""Chart axes whose ticks are round numbers, a whole number of cells apart."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size

from engine.numbers import choose_round_step

_ROUNDING_TOLERANCE = 1e-9
_TWO_TICK_PENALTY = 0.2
_MIN_NAMED_PITCH = 3


class Axis(NamedTuple):
    """A map from values to cells. Cell 0 holds the other axis, and `low` is at its centre.

    On a logarithmic axis, `low` and `scale` refer to the base-10 logarithm.
    """

    low: float
    scale: float
    ticks: dict[int, str]
    is_logarithmic: bool = False
    # The labels of the ticks alternate between this many rows.
    label_row_count: int = 1

    def locate(self, value: float) -> float:
        """Return the position of `value` in cells, which is NaN if the axis cannot show it."""
        if self.is_logarithmic:
            value = math.log10(value) if value > 0 else math.nan
        return (value - self.low) * self.scale if math.isfinite(value) else math.nan


def format_tick(value: float) -> str:
    for size, suffix in ((1e6, "M"), (1e3, "k")):
        if size <= abs(value) < 1e3 * size and not value % (size / 10):
            return f"{value / size:g}{suffix}"
    return f"{value + 0.0:.10g}".replace("e-0", "e-").replace("e+", "e")


@lru_cache(maxsize=64)
def fit_axis(
    low: float,
    high: float,
    length: int,
    *,
    is_vertical: bool,
    is_logarithmic: bool = False,
    is_integral: bool = False,
) -> Axis:
    """Return the axis from `low` to `high` that makes the best use of `length` cells."""
    if is_logarithmic:
        low, high = math.log10(low), math.log10(high)
    if high - low <= 1e-300 + 1e-9 * abs(low):
        high = low + (abs(low) or 1)
    ideal_count = max(2.5, length / (3.5 if is_vertical else 10))
    candidates = []
    for step in _list_steps((high - low) / length, is_logarithmic or is_integral):
        first = math.floor(low / step + _ROUNDING_TOLERANCE)
        spacing = int(length / (high / step - first) + _ROUNDING_TOLERANCE)
        values = [(first + index) * step for index in range(length // max(spacing, 1) + 1)]
        labels = [format_tick(10**value if is_logarithmic else value) for value in values]
        min_spacing = 2 if is_vertical else max(map(len, labels)) + 2
        coverage = (high - low) / step * spacing / length
        score = coverage - 0.2 * abs(math.log(length / max(spacing, 1) / ideal_count))
        ticks = {index * spacing: label for index, label in enumerate(labels)}
        score -= _TWO_TICK_PENALTY if len(ticks) == 2 else 0
        axis = Axis(first * step, spacing / step, ticks, is_logarithmic)
        candidates.append(((spacing >= min_spacing and len(ticks) > 1, score), axis))
    return max(candidates, key=lambda candidate: candidate[0])[1]


def _list_steps(smallest: float, is_integral: bool) -> Iterator[float]:
    step = max(smallest, float(is_integral))
    for _ in range(7):
        yield (step := float(choose_round_step(step)))
        step *= 1.5


def locate_label(column: int, label: str, length: int) -> range:
    """Return the columns of a tick's label, which is centred unless that would pass `length`."""
    width = cell_len(label)
    start = min(column - (width - 1) // 2, length + 1 - width)
    return range(start, start + width)


def _are_labels_apart(ticks: dict[int, str], length: int) -> bool:
    extents = [range(-3, -2), *(locate_label(*tick, length) for tick in ticks.items())]
    return all(left.stop < right.start for left, right in pairwise(extents))


def fit_category_axis(first: int, count: int, length: int, names: Sequence[str] | None) -> Axis:
    """Return an axis with an equal share of `length` cells for each of `count` integers."""
    pitch = length // count
    low = first - (1 + (pitch - 1) // 2 + (length - pitch * count) // 2) / pitch
    labels = {
        x: names[x] if names and 0 <= x < len(names) else str(x)
        for x in range(first, first + count)
    }
    if names and pitch >= _MIN_NAMED_PITCH:
        ticks = {round((x - low) * pitch): text for x, text in labels.items()}
        if _are_labels_apart(ticks, length):
            return Axis(low, pitch, ticks)
        width = 2 * pitch - 1
        ticks = {
            column: text if cell_len(text) <= width else f"{set_cell_size(text, width - 1)}…"
            for column, text in ticks.items()
        }
        return Axis(low, pitch, ticks, label_row_count=2)
    stride = int(choose_round_step(max(1, (max(map(cell_len, labels.values())) + 1) / pitch)))
    ticks = {round((x - low) * pitch): text for x, text in labels.items() if not x % stride}
    return Axis(low, pitch, ticks)

"""A quantity as a function of the parameters: its formula and its curve."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Hashable
from fractions import Fraction
from functools import lru_cache
from numbers import Real

import numpy as np
from msgspec.structs import replace

from engine.analysis.chain.base import BaseChainAnalysis
from engine.analysis.chain.cost import estimate_formula_seconds
from engine.analysis.quantity import QuantityKey, format_quantity_key
from engine.document.figures import Chart, Series
from engine.errors import InputError
from engine.linalg import FormulaSizeError
from engine.symbolic.expression import Formula
lazy from engine.symbolic.rational import RationalFunction, substitute

_FORMULA_INTERVAL_COUNT = 60
_SOLVED_INTERVAL_COUNT = 20
MAX_CURVE_STATES = 2_000
_MAX_RISE = 20
_MAX_CACHED_CURVES = 64

_curves: dict[Hashable, Series] = {}


def estimate_formula_cost(analysis: BaseChainAnalysis) -> float:
    """Estimate the seconds to compute one formula, or one closed form."""
    parameters = analysis.definition.parameters.values() if analysis.has_formulas else ()
    return estimate_formula_seconds(
        analysis.chain.size,
        len(analysis.chain.transitions.entries.sources),
        sum(not parameter.is_size for parameter in parameters),
    )


def compute_formula(analysis: BaseChainAnalysis, key: QuantityKey) -> Formula | Fraction | None:
    """Return a quantity in terms of the parameters; None if it has no formula, or too large a one.

    The formula holds where every transition is positive; see `is_formula_valid`.
    """
    if not analysis.has_formulas:
        return None
    try:
        return _evaluate_formula(analysis.symbolic, key)
    except InputError:
        return None


@lru_cache(maxsize=256)
def _evaluate_formula(symbolic: BaseChainAnalysis, key: QuantityKey) -> Formula | Fraction | None:
    name, *arguments = key
    table = format_quantity_key((name, *arguments[: len(symbolic.quantities[name].parameters)]))
    if table in symbolic.oversized_quantities:
        return None
    try:
        value = symbolic.evaluate_quantity(key)
    except FormulaSizeError:
        symbolic.oversized_quantities.add(table)
        return None
    except InputError:
        return None
    return value if isinstance(value, Formula | Fraction) else None


def is_formula_valid(analysis: BaseChainAnalysis) -> bool:
    """Return whether the parameters' values leave every transition positive."""
    symbolic, numeric = analysis.symbolic.chain, analysis.numeric.chain
    if symbolic.states != numeric.states:
        return False
    first, second = (chain.transitions.entries for chain in (symbolic, numeric))
    return np.array_equal(first.sources, second.sources) and np.array_equal(
        first.targets, second.targets
    )


def build_parameter_chart(analysis: BaseChainAnalysis, key: QuantityKey, parameter: str) -> Chart:
    """Chart a quantity against one parameter, with the others at their values."""
    definition, inputs = analysis.definition, analysis.inputs
    values = definition.complete_values(inputs.parameters)
    bounds = definition.get_range(parameter, inputs.parameters)
    fixed_values = frozendict({name: x for name, x in values.items() if name != parameter})
    questions = replace(inputs, parameters=frozendict(), symbolic=False, seed=0)
    cache_key = questions, analysis.limits, key, parameter, bounds, fixed_values
    if cache_key not in _curves:
        if len(_curves) >= _MAX_CACHED_CURVES:
            _curves.clear()
        _curves[cache_key] = _compute_curve(analysis, key, parameter, bounds, fixed_values)
    series = _curves[cache_key]
    if not definition.parameters[parameter].is_size:
        series = _trim_poles(series, float(values[parameter]))
    caption = t"{series.name} against {parameter}."
    return Chart(parameter, series.name, [series], caption, marked_x=float(values[parameter]))


def _trim_poles(series: Series, marked_x: float) -> Series:
    """Drop the ends of a curve where they rise so far that the rest would look flat."""
    if len(series.ys) < 2:
        return series
    sizes = np.abs(series.ys)
    limit = max(1.0, _MAX_RISE * np.median(sizes), 2 * np.interp(marked_x, series.xs, sizes))
    first, last = map(int, np.flatnonzero(sizes <= limit)[[0, -1]])
    # The points around the marker stay, so that it is on the curve.
    first = min(first, max(0, bisect_right(series.xs, marked_x) - 1))
    last = max(last, bisect_left(series.xs, marked_x))
    return Series(series.name, series.xs[first : last + 1], series.ys[first : last + 1])


def _compute_curve(
    analysis: BaseChainAnalysis,
    key: QuantityKey,
    parameter: str,
    bounds: tuple[Fraction, Fraction],
    fixed_values: frozendict[str, Fraction],
) -> Series:
    """Evaluate the formula where it holds, and elsewhere solve the chain again."""

    def divide_range(interval_count: int) -> list[Fraction]:
        low, high = bounds
        return [low + (high - low) * k / interval_count for k in range(interval_count + 1)]

    def solve(point: Fraction) -> float:
        values = fixed_values | {parameter: point}
        try:
            if analysis.definition.estimate_state_count(values) > MAX_CURVE_STATES:
                return math.nan
            value = analysis.substitute_parameters(values, "float").evaluate_quantity(key)
        except InputError:
            return math.nan
        return float(value) if isinstance(value, Real) else math.nan

    is_size = analysis.definition.parameters[parameter].is_size
    points = divide_range(_FORMULA_INTERVAL_COUNT)
    formula = None if is_size else _restrict_formula(analysis, key, fixed_values)
    if formula is None:
        points = divide_range(_SOLVED_INTERVAL_COUNT)
        if is_size:
            points = sorted({Fraction(round(point)) for point in points})
        values = list(map(solve, points))
    else:
        inner = points[1:-1]
        if isinstance(formula, Fraction):
            inner_values = [float(formula)] * len(inner)
        else:
            inner_values = formula.evaluate_many(parameter, inner)
        values = [solve(points[0]), *inner_values, solve(points[-1])]
    pairs = [(float(x), y) for x, y in zip(points, values, strict=True) if math.isfinite(y)]
    return Series(format_quantity_key(key), [x for x, _ in pairs], [y for _, y in pairs])


def _restrict_formula(
    analysis: BaseChainAnalysis,
    key: QuantityKey,
    fixed_values: frozendict[str, Fraction],
) -> RationalFunction | Fraction | None:
    """Return the formula at `fixed_values`, unless a fixed value makes a transition vanish."""
    formula = compute_formula(analysis, key)
    if not isinstance(formula, RationalFunction | Fraction):
        return None
    weights = set(analysis.symbolic.chain.transitions.entries.weights)
    try:
        if all(substitute(weight, fixed_values) for weight in weights):
            return substitute(formula, fixed_values)
    except ZeroDivisionError:
        pass
    return None

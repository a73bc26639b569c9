"""Exact evaluation of a rule's expressions for all values of its indices at once."""

import math
from collections.abc import Mapping
from fractions import Fraction
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Array
from engine.errors import InputError
from engine.symbolic.evaluation import MAX_VALUE_BITS, describe, evaluate_expression
from engine.symbolic.expression import (
    COMPARISONS,
    Call,
    Comparison,
    Expression,
    Formula,
    Logical,
    Negation,
    Power,
    Product,
    Quotient,
    Sum,
    Symbol,
    collect_names,
    get_children,
)
from engine.symbolic.rational import Exact

# An array is int64 while its entries are below this bound, and of Python integers past it.
_INT64_BOUND = 2**62

type IndexArrays = Mapping[str, NDArray[np.int64]]
type Ratios = tuple[Array, Array]


class ElementError(InputError):
    """An expression has no valid value at position `index` of the index arrays."""

    index = 0


def evaluate_ratios(tree: Expression, values: Mapping[str, Exact], indices: IndexArrays) -> Ratios:
    """Return the unreduced numerators and positive denominators of `tree` at each position."""
    numerators, denominators = _evaluate(tree, values, indices)
    count = _count_positions(indices)
    return np.broadcast_to(numerators, count), np.broadcast_to(denominators, count)


def evaluate_integers(
    tree: Expression, values: Mapping[str, Exact], indices: IndexArrays
) -> NDArray[np.int64]:
    """Return the value of `tree` at each position, where it must be an integer."""
    numerators, denominators = evaluate_ratios(tree, values, indices)
    _reject(numerators % denominators != 0, tree, "is not an integer")
    integers = numerators // denominators
    _reject(abs(integers) >= _INT64_BOUND, tree, "exceeds the limit of 2^62")
    return integers.astype(np.int64)


def evaluate_condition(
    tree: Expression, values: Mapping[str, Exact], indices: IndexArrays
) -> NDArray[np.bool_]:
    """Return whether `tree` holds at each position."""
    return evaluate_ratios(tree, values, indices)[0].astype(bool)


def evaluate_elements(
    tree: Expression, values: Mapping[str, Exact], indices: IndexArrays
) -> NDArray[np.object_]:
    """Return the `Exact` value of `tree` at each position. Parameters may be free."""
    names = sorted(collect_names(tree) & indices.keys())
    elements = np.empty(_count_positions(indices), dtype=object)
    if not names:
        elements.fill(evaluate_expression(tree, values))
        return elements
    cache: dict[tuple[int, ...], Exact] = {}
    for position, key in enumerate(zip(*(indices[name].tolist() for name in names), strict=True)):
        if key not in cache:
            bindings = {**values, **dict(zip(names, map(Fraction, key), strict=True))}
            try:
                cache[key] = evaluate_expression(tree, bindings)
            except InputError as error:
                raise _create_element_error(error.message, position) from None
        elements[position] = cache[key]
    return elements


def _count_positions(indices: IndexArrays) -> int:
    return max(map(len, indices.values()), default=1)


def _create_element_error(message: str, index: int) -> ElementError:
    error = ElementError(message)
    error.index = index
    return error


def _reject(is_invalid: NDArray[np.bool_], tree: Expression, reason: str) -> None:
    if is_invalid.any():
        raise _create_element_error(f"{describe(tree)} {reason}.", int(is_invalid.argmax()))


def _evaluate(tree: Expression, values: Mapping[str, Exact], indices: IndexArrays) -> Ratios:
    ones = np.ones(1, dtype=np.int64)
    if isinstance(tree, Symbol) and tree.name in indices:
        return indices[tree.name], ones
    if collect_names(tree).isdisjoint(indices):
        return _split_fractions([evaluate_expression(tree, values)], tree)

    def evaluate_children() -> list[Ratios]:
        return [_evaluate(child, values, indices) for child in get_children(tree)]

    match tree:
        case Negation():
            [(numerators, denominators)] = evaluate_children()
            return -numerators, denominators
        case Sum():
            return reduce(lambda a, b: _combine(np.add, a, b), evaluate_children())
        case Product():
            return reduce(_multiply_ratios, evaluate_children())
        case Quotient():
            dividend, (numerators, denominators) = evaluate_children()
            _reject(numerators == 0, tree, "divides by zero")
            inverse = np.where(numerators < 0, -denominators, denominators), abs(numerators)
            return _multiply_ratios(dividend, inverse)
        case Power(base, exponent):
            exponents = evaluate_integers(exponent, values, indices)
            return _compute_powers(_evaluate(base, values, indices), exponents, tree)
        case Call("mod"):
            dividend, divisor = evaluate_children()
            _reject(divisor[0] == 0, tree, "divides by zero")
            return _combine(np.mod, dividend, divisor)
        case Call("min" | "max" as name):
            select = np.minimum if name == "min" else np.maximum
            return reduce(lambda a, b: _combine(select, a, b), evaluate_children())
        case Comparison(symbol):
            left, right, _ = _align(*evaluate_children())
            return COMPARISONS[symbol](left, right).astype(np.int64), ones
        case Logical("not"):
            return (evaluate_children()[0][0] == 0).astype(np.int64), ones
        case Logical(symbol, operands):
            # An operand is evaluated only where the earlier ones leave the result open.
            is_open = np.ones(_count_positions(indices), dtype=bool)
            for operand in operands:
                positions = np.flatnonzero(is_open)
                subset = {name: array[positions] for name, array in indices.items()}
                try:
                    holds = evaluate_condition(operand, values, subset)
                except ElementError as error:
                    raise _create_element_error(
                        error.message, int(positions[error.index])
                    ) from None
                is_open[positions] = holds == (symbol == "and")
            return (is_open == (symbol == "and")).astype(np.int64), ones
    return _split_fractions(evaluate_elements(tree, values, indices).tolist(), tree)


def _split_fractions(elements: list[Exact], tree: Expression) -> Ratios:
    pairs = []
    for element in elements:
        if isinstance(element, Formula):
            raise InputError(f"{describe(tree)} needs a value for {element.parameters[0]}.")
        pairs.append(element.as_integer_ratio())
    table = np.array(pairs, dtype=object).reshape(-1, 2)
    if _compute_magnitude(table) < _INT64_BOUND:
        table = table.astype(np.int64)
    return table[:, 0], table[:, 1]


def _compute_magnitude(array: Array) -> int:
    return int(abs(array).max(initial=0))


def _check_bit_count(bit_count: float) -> None:
    if bit_count > MAX_VALUE_BITS:
        raise InputError(
            f"The value of an expression exceeds the limit of {MAX_VALUE_BITS:,} bits."
        )


def _multiply(left: Array, right: Array) -> Array:
    bound = math.prod(map(_compute_magnitude, (left, right)))
    _check_bit_count(bound.bit_length())
    return np.multiply(left, right, dtype=None if bound < _INT64_BOUND else object)


def _multiply_ratios(left: Ratios, right: Ratios) -> Ratios:
    return _multiply(left[0], right[0]), _multiply(left[1], right[1])


def _compute_powers(bases: Ratios, exponents: NDArray[np.int64], tree: Expression) -> Ratios:
    _reject((bases[0] == 0) & (exponents < 0), tree, "divides by zero")
    divisors = np.gcd(*bases)
    numerators, denominators = (part // divisors for part in bases)
    magnitude = max(map(_compute_magnitude, (numerators, denominators)))
    bit_count = math.log2(magnitude or 1) * _compute_magnitude(exponents)
    _check_bit_count(bit_count)
    dtype = None if bit_count < math.log2(_INT64_BOUND) else object
    top, bottom = (np.power(x, abs(exponents), dtype=dtype) for x in (numerators, denominators))
    is_inverted = exponents < 0
    return np.where(is_inverted, np.sign(top) * bottom, top), np.where(
        is_inverted, abs(top), bottom
    )


def _align(left: Ratios, right: Ratios) -> tuple[Array, Array, Array]:
    """Return both numerators over a common denominator, and that denominator."""
    return _multiply(left[0], right[1]), _multiply(right[0], left[1]), _multiply(left[1], right[1])


def _combine(operation: np.ufunc, left: Ratios, right: Ratios) -> Ratios:
    first, second, denominators = _align(left, right)
    return operation(first, second), denominators

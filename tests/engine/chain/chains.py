"""Chains with known answers, and seeded random ones."""

import math
from fractions import Fraction
from random import Random

import numpy as np
from scipy import sparse

from engine.chain import Chain


def create_land_of_oz():
    """Grinstead and Snell, example 11.1."""
    rows = [["1/2", "1/4", "1/4"], ["1/2", 0, "1/2"], ["1/4", "1/4", "1/2"]]
    return Chain(rows, ["rain", "nice", "snow"])


def create_ruin(goal, up="1/2"):
    """Gambler's ruin on 0 to `goal`."""
    rows = {stake: {stake - 1: "rest", stake + 1: up} for stake in range(1, goal)}
    return Chain({0: {0: 1}, **rows, goal: {goal: 1}})


def create_birth_death_matrix(size, up, down, is_absorbing=False):
    ups, downs = np.full(size - 1, up), np.full(size - 1, down)
    if is_absorbing:
        ups[0] = downs[-1] = 0
    self_loops = np.maximum(1 - np.append(ups, 0) - np.insert(downs, 0, 0), 0)
    return sparse.diags_array([downs, self_loops, ups], offsets=[-1, 0, 1]).tocsr()


def create_random_rows(seed, order_count=0, max_size=9):
    """Sparse rows with varied classes and periods. Weights span `order_count` powers of ten."""
    random = Random(seed)
    size, period = random.randint(2, max_size), random.choice([1, 1, 2, 3])
    rows = []
    for state in range(size):
        choices = [other for other in range(size) if (other - state - 1) % period == 0] or [state]
        weights = [Fraction(0)] * size
        for target in random.choices(choices, k=random.randint(1, 3)):
            weights[target] += Fraction(random.randint(1, 9), 10 ** random.randint(0, order_count))
        rows.append([weight / sum(weights) for weight in weights])
    return rows


def format_values(values):
    """Return an array as nested lists of strings, such as "3/2"."""
    return np.asarray(values, object).astype(str).tolist()


def assert_close(actual, expected, tolerance=1e-12):
    """Compare floats or Decimals with exact values, entry by entry."""
    for value, exact in zip(np.ravel(actual), np.ravel(expected), strict=True):
        if isinstance(exact, float):
            assert math.isnan(value) if math.isnan(exact) else value == exact
        else:
            assert abs(Fraction(value) - exact) <= Fraction(tolerance) * exact + Fraction(
                1, 10**300
            )

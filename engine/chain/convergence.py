"""Whether the distribution of a chain converges, and how fast."""

import numpy as np

from engine.arrays import Array, Floats, Mask
from engine.chain.states import StateSpace
from engine.linalg.dense import square_stochastic
from engine.linalg.oscillation import Phases, find_oscillating_groups

MIXING_DISTANCE = 1 / 4
MAX_MIXING_EXPONENT = 60


def find_oscillating_states(chain: StateSpace, distribution: Array) -> Mask:
    """Mark the states whose probability has no limit, from the initial `distribution`."""
    structure = chain.structure
    periods = np.where(structure.is_closed, structure.periods, 0)
    oscillates = np.zeros(structure.class_count, bool)
    for period in np.unique(periods[periods > 1]).tolist():
        has_period = periods == period
        groups = np.where(has_period, has_period.cumsum() - 1, -1)[structure.class_index]
        oscillates[has_period] = find_oscillating_groups(
            chain.transitions,
            distribution,
            structure.recurrent_class_index < 0,
            Phases(period, groups, structure.depths),
        )
    return oscillates[structure.class_index]


def compute_total_variation(first: Array, second: Array) -> float:
    """Return the total variation distance; for a matrix `first`, the largest over its rows."""
    return float(np.abs(first.astype(float) - second.astype(float)).sum(axis=-1).max() / 2)


def compute_mixing_time(matrix: Floats, stationary: Floats) -> int | None:
    """Return the least n at which every row of Pⁿ is within MIXING_DISTANCE of π.

    The distance never increases, so n is found by doubling and bisection. The result is None if
    it exceeds 2^MAX_MIXING_EXPONENT.
    """

    def is_mixed(power: Floats) -> bool:
        return compute_total_variation(power, stationary) <= MIXING_DISTANCE + 1e-14

    power, squares = np.eye(len(matrix)), [matrix]
    if is_mixed(power):
        return 0
    while not is_mixed(squares[-1]):
        if len(squares) > MAX_MIXING_EXPONENT:
            return None
        squares.append(square_stochastic(squares[-1]))
    step_count = 0
    for exponent in reversed(range(len(squares) - 1)):
        if not is_mixed(candidate := power @ squares[exponent]):
            power, step_count = candidate, step_count + 2**exponent
    return step_count + 1


def compute_second_eigenvalue_modulus(matrix: Floats) -> float:
    """Return the second largest modulus of an eigenvalue of a stochastic matrix."""
    # A reversible chain is similar to this symmetric matrix, with well-conditioned eigenvalues.
    symmetric = np.sqrt(matrix) * np.sqrt(matrix.T)
    moduli = np.abs(np.linalg.eigvalsh(symmetric))
    if abs(moduli.max() - 1) > 1e-13:
        moduli = np.abs(np.linalg.eigvals(matrix))
    return round(min(float(np.sort(moduli)[:-1].max(initial=0)), 1.0), 14)

"""Mean first-passage times between all pairs of states of an irreducible chain."""

from functools import cached_property

import numpy as np

from engine.arrays import Array, cached_array
from engine.linalg import Scalar, TransitionMatrix


class Passage:
    """First-passage times, and the quantities that follow from them.

    Attributes
    ----------
    times : array
        m[i, j], the mean time to reach j from i. The diagonal is 0.
    """

    def __init__(self, transitions: TransitionMatrix, stationary: Array) -> None:
        self._stationary = stationary
        self.times = transitions.compute_passage_times(stationary)
        self.times.setflags(write=False)

    @cached_array
    def z(self) -> Array:
        """The fundamental matrix Z = (I − P + 1π)⁻¹; in continuous time, (1π − Q)⁻¹.

        It follows from m[i, j] = (Z[j, j] − Z[i, j])/π[j] and πZ = π.
        """
        return np.asarray((1 + self._stationary @ self.times - self.times) * self._stationary)

    @cached_property
    def kemeny(self) -> Scalar:
        """Kemeny's constant tr Z − 1: the mean time from any state to a state drawn from π."""
        constants: list[Scalar] = (self.times[:1] @ self._stationary).tolist()
        return constants[0]

"""Sample paths with running totals, to compare with the exact results."""

from collections import defaultdict
from collections.abc import Container
from itertools import pairwise
from random import Random
from typing import NamedTuple

from engine.chain.base import MarkovChain
from engine.chain.states import Start


class SamplePaths(NamedTuple):
    """The current path, and the totals of a run.

    From a transient start, the run `restarts` whenever a path enters a recurrent class. The
    `occupancy` then holds the time that the completed paths spent in each transient state, and
    the number that ended in each recurrent state. Otherwise it holds the time of the only path.
    """

    path: list[int]
    times: list[float]
    completed_count: int
    occupancy: dict[int, float]
    restarts: bool

    def estimate(self, states: Container[int]) -> float | None:
        """Return the occupancy of `states` for each completed path, or their fraction of time."""
        total = self.completed_count if self.restarts else sum(self.occupancy.values())
        if not total:
            return None
        return sum(time for state, time in self.occupancy.items() if state in states) / total


def run_sample_paths(chain: MarkovChain, start: Start, seed: int, step_count: int) -> SamplePaths:
    """Run `step_count` transitions and restarts. With one seed, a longer run extends a shorter."""
    random, rates = Random(seed), chain.field.approximate(chain.step_rates)
    distribution = chain.field.approximate(chain.create_distribution(start))
    support, is_recurrent = distribution.nonzero()[0], chain.structure.recurrent_class_index >= 0
    first_states, cumulative = support.tolist(), distribution[support].cumsum().tolist()
    restarts = not is_recurrent[support].all()
    occupancy = defaultdict[int, float](float)

    def begin_path() -> list[int]:
        is_certain = len(first_states) == 1
        return (
            [*first_states] if is_certain else random.choices(first_states, cum_weights=cumulative)
        )

    def sample_holding_time(state: int) -> float:
        return random.expovariate(rates[state]) if chain.is_continuous and rates[state] else 1

    def record_path(final_time: float) -> None:
        for state, (entered, left) in zip(path, pairwise([*times, final_time]), strict=True):
            occupancy[state] += left - entered

    path, times, completed_count = begin_path(), [0.0], 0
    for _ in range(step_count):
        if restarts and is_recurrent[path[-1]]:
            record_path(times[-1] + 1)
            path, times = begin_path(), [0.0]
            completed_count += 1
        else:
            times.append(times[-1] + float(sample_holding_time(path[-1])))
            path.append(chain.sampler.sample_next(path[-1], random.random()))
    if not restarts:
        record_path(times[-1] + float(sample_holding_time(path[-1])))
    return SamplePaths(path, times, completed_count, dict(occupancy), restarts)

"""A learner's table, as linked objects: attributes are the fastest look-up in a Python loop."""

from functools import cache
from itertools import accumulate, pairwise, starmap
from math import inf, log, nextafter, sqrt

from engine.arrays import Indices
from engine.mdp.model import MDP

_LOWEST = -inf
_TABULATED_COUNT = 4_096
_SQRT_LOGS = [0.0, *(sqrt(log(count)) for count in range(1, _TABULATED_COUNT))]
_INVERSE_SQRTS = [0.0, *(count**-0.5 for count in range(1, _TABULATED_COUNT))]


class Action:
    """An entry of the table, and its outcomes as (reward, next state).

    `thresholds` are the cumulative probabilities of all outcomes but the last. `reward`,
    `next_state` and `threshold` repeat the first outcome's, which spares most draws a search.
    `states` are those that have this action.
    """

    __slots__ = ("next_state", "outcomes", "reward", "states", "threshold", "thresholds", "value")

    def __init__(
        self, value: float, outcomes: tuple[tuple[float, State], ...], thresholds: tuple[float, ...]
    ) -> None:
        self.value, self.outcomes, self.thresholds = value, outcomes, thresholds
        self.reward, self.next_state = outcomes[0]
        self.threshold = thresholds[0] if outcomes.count(outcomes[0]) < len(outcomes) else inf
        self.states: tuple[State, ...] = ()


class _Arm:
    """An action in one state, as UCB sees it. `bonus` is 1/√`try_count`."""

    __slots__ = ("action", "bonus", "try_count")

    def __init__(self, action: Action) -> None:
        self.action, self.bonus, self.try_count = action, 0.0, 0


class State:
    """A state, its actions, and a cache of the first action with the largest value.

    `greedy` is valid while its value is at least `min_greedy_value`. So whoever increases an
    action's value must keep that bound above it, in each state where it is not `greedy`.
    """

    __slots__ = (
        "actions",
        "arms",
        "greedy",
        "index",
        "is_terminal",
        "min_greedy_value",
        "visit_count",
    )
    actions: tuple[Action, ...]
    arms: tuple[_Arm, ...]
    greedy: Action

    def __init__(self, index: int, is_terminal: bool) -> None:
        self.index, self.is_terminal = index, is_terminal
        self.min_greedy_value, self.visit_count = inf, 0

    def create_arms(self) -> None:
        self.arms = tuple(map(_Arm, self.actions))

    def refresh_greedy(self) -> Action:
        best = earlier = later = _LOWEST
        for action in self.actions:
            if (value := action.value) > later:
                if value > best:
                    earlier = later = best
                    best, greedy = value, action
                else:
                    later = value
        # An earlier action wins a tie, and a later one loses it.
        self.min_greedy_value = later if later > earlier else nextafter(earlier, inf)
        self.greedy = greedy
        return greedy

    def choose_uniformly(self, epsilon: float, draw: float) -> Action:
        """Choose by a `draw` that is uniform below `epsilon`."""
        return self.actions[int(draw / epsilon * len(self.actions))]

    def choose_by_ucb(self, ucb_c: float, draw: float) -> Action:
        """Choose and count an action; `draw` is unused."""
        arms, count = self.arms, self.visit_count
        self.visit_count = count + 1
        if count < len(arms):
            chosen = arms[count]
        else:
            weight = ucb_c * (_SQRT_LOGS[count] if count < _TABULATED_COUNT else sqrt(log(count)))
            highest = _LOWEST
            for arm in arms:
                if (score := arm.action.value + weight * arm.bonus) > highest:
                    highest, chosen = score, arm
        chosen.try_count = count = chosen.try_count + 1
        chosen.bonus = _INVERSE_SQRTS[count] if count < _TABULATED_COUNT else count**-0.5
        return chosen.action


def create_table(
    mdp: MDP, entries: Indices, initial: float
) -> tuple[list[State], dict[int, Action]]:
    """Return the states, with a last one for the end of the episode, and each entry's action."""
    states = list(starmap(State, enumerate([*mdp.is_terminal.tolist(), True])))
    # Equal tuples become one object, since the loops mostly wait for memory.
    create_outcome = cache(lambda reward, index: (reward, states[index]))
    compute_thresholds = cache(lambda row: tuple(accumulate(row[:-1])))
    outcomes = tuple(
        map(create_outcome, mdp.rewards.tolist(), mdp.next_states.tolist(), strict=True)
    )
    probabilities, pair_entries = tuple(mdp.probabilities.tolist()), entries.tolist()
    spans = dict(zip(pair_entries, pairwise(mdp.outcome_offsets.tolist()), strict=True))
    table = {
        entry: Action(initial, outcomes[first:last], compute_thresholds(probabilities[first:last]))
        for entry, (first, last) in spans.items()
    }
    actions = tuple(table[entry] for entry in pair_entries)
    for state, (first, last) in zip(states, pairwise(mdp.pair_offsets.tolist()), strict=False):
        state.actions, state.greedy = actions[first:last], actions[first]
        if state.is_terminal:
            state.greedy.value = 0.0
        for action in state.actions:
            action.states += (state,)
    return states, table

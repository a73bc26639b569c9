"""Learning from sampled moves: Q-learning, SARSA and TD, with ε-greedy or UCB exploration."""

from bisect import bisect
from collections.abc import Callable, Sequence
from math import inf, nextafter
from operator import attrgetter, index
from typing import Literal, NamedTuple

import numpy as np

from engine.arrays import Floats, Indices
from engine.errors import InputError
from engine.mdp.model import MDP
from engine.mdp.table import Action, State, create_table
from engine.mdp.validation import MAX_REWARD

type Method = Literal["q", "sarsa", "td"]
type Exploration = Literal["epsilon", "ucb"]

_get_value = attrgetter("value")
_CHUNK_SIZE = 4_096


class Update(NamedTuple):
    """One move, and the update new_value = old_value + rate · td_error that it causes.

    td_error = reward + γ · next_value − old_value. `next_state` is None if the move ends the
    episode outside the states, and `next_action` is SARSA's choice there.
    """

    state: int
    action: int
    reward: float
    next_state: int | None
    next_action: int | None
    next_value: float
    old_value: float
    td_error: float
    new_value: float
    is_exploratory: bool


class _Move(NamedTuple):
    """The last move of a loop, from which `Learner.step` builds an Update."""

    state: State
    action: Action
    reward: float
    next_state: State
    next_value: float
    old_value: float


class Learner:
    """A tabular learner, which uses `mdp` as a simulator.

    Each update moves one entry of a table towards r + γ · (the estimate at the next state):

    - "q": Q(s, a), towards the best action's value there.
    - "sarsa": Q(s, a), towards the value of the action that it takes there.
    - "td": V(s), towards V(s′). Actions are ranked by looking one step ahead in the model.

    Parameters
    ----------
    mdp : MDP
    starts : array of int, optional
        The states from which episodes start, uniformly; by default `mdp.start`.
    entries : array of int, optional
        The table entry of each state-action pair. Pairs that lead to one afterstate, and so have
        the same outcomes, may share an entry: "q" is then TD learning of afterstate values.
    method : {"q", "sarsa", "td"}
    rate : float
        The step size, above 0 and at most 1.
    explore : {"epsilon", "ucb"}
        A uniform action with probability `epsilon`; or each action once, and then the largest
        value + `ucb_c` · √(ln N(s) / N(s, a)). Ties go to the first action.
    initial : float
        The value of every entry at the start.
    horizon : int
        The number of moves after which an episode is cut off.
    seed : int

    Raises
    ------
    InputError
        If a setting is out of range, or an episode would start in a terminal state.

    Examples
    --------
    >>> learner = Learner(MDP.from_matrices([[[0]], [[0]]], [[1, 2]], 1), rate=0.5)
    >>> learner.run(2_000)
    >>> learner.table.round(6).tolist()
    [[1.0], [2.0]]
    """

    def __init__(
        self,
        mdp: MDP,
        starts: Sequence[int] | Indices | None = None,
        entries: Indices | None = None,
        *,
        method: Method = "q",
        rate: float = 0.2,
        explore: Exploration = "epsilon",
        epsilon: float = 0.1,
        ucb_c: float = 0.03,
        initial: float = 1.0,
        horizon: int = 50,
        seed: int = 0,
    ) -> None:
        check_settings(rate, epsilon, ucb_c, initial)
        if method not in ("q", "sarsa", "td") or explore not in ("epsilon", "ucb"):
            raise InputError(
                "method must be 'q', 'sarsa' or 'td', and explore 'epsilon' or 'ucb'; "
                f"got {method!r} and {explore!r}."
            )
        self.mdp = mdp = mdp.to_floats()
        self.method = method
        self.episode_count = 0
        self._starts = np.array([mdp.start] if starts is None else starts)
        if not (
            len(self._starts) and np.isin(self._starts, np.flatnonzero(~mdp.is_terminal)).all()
        ):
            raise InputError(f"starts must be states that have an action; got {self._starts[:8]}.")
        if index(horizon) < 1:
            raise InputError(f"horizon must be at least 1; got {horizon}.")
        if seed < 0:
            raise InputError(f"seed must be at least 0; got {seed}.")
        self._rate, self._horizon = rate, horizon
        # A draw below the threshold calls `_explore`; UCB makes every choice.
        is_ucb = explore == "ucb"
        self._threshold = inf if is_ucb else float(epsilon)
        self._explore: Callable[[State, float, float], Action] = (
            State.choose_by_ucb if is_ucb else State.choose_uniformly
        )
        self._exploration_constant = float(ucb_c if is_ucb else epsilon)
        self._random = np.random.default_rng(seed)
        self.entries = np.arange(len(mdp.pair_actions)) if entries is None else entries
        self._states, table = create_table(mdp, self.entries, float(initial))
        if is_ucb:
            for state in self._states[:-1]:
                state.create_arms()
        unused = Action(float(initial), ((0.0, self._states[-1]),), ())
        self._table = [table.get(entry, unused) for entry in range(self.entries.max() + 1)]
        # TD's table, and each action's outcomes with their probabilities.
        self._state_values: list[float] = np.append(
            np.where(mdp.is_terminal, 0.0, initial), 0
        ).tolist()
        self._models = (
            {table[entry]: mdp.list_outcomes(k) for k, entry in enumerate(self.entries.tolist())}
            if method == "td"
            else {}
        )
        self._state, self._action, self._moves_left = self._states[0], unused, 0

    @property
    def entry_values(self) -> Floats:
        """The learned value of each table entry; for "td", of each state."""
        if self.method == "td":
            return np.array(self._state_values[:-1])
        return np.fromiter(map(_get_value, self._table), float, len(self._table))

    @property
    def action_values(self) -> Floats:
        """The value that the learner gives each state-action pair."""
        if self.method == "td":
            return self.mdp.compute_action_values(self.entry_values)
        return self.entry_values[self.entries]

    @property
    def values(self) -> Floats:
        """The learner's estimate of each state's value."""
        if self.method == "td":
            return self.entry_values
        return self.mdp.maximize_by_state(self.action_values)

    @property
    def table(self) -> Floats:
        """Q[action, state], with −inf where a state lacks the action."""
        mdp = self.mdp
        table = np.full((len(mdp.actions) + 1, mdp.size), -np.inf)
        table[mdp.pair_actions, mdp.pair_states] = self.action_values
        return table[:-1]

    def run(self, moves: int) -> None:
        """Make more moves. The result does not depend on how a run is divided into calls."""
        for done in range(0, moves, _CHUNK_SIZE):
            self._run_chunk(min(_CHUNK_SIZE, moves - done))

    def step(self) -> Update:
        """Make one move, and return its update."""
        state, action, reward, next_state, next_value, old_value = self._run_chunk(1)
        is_td = self.method == "td"
        has_next_action = self.method == "sarsa" and not next_state.is_terminal
        chosen_value = action.value if is_td else old_value
        return Update(
            state.index,
            self._get_action_index(state, action),
            reward,
            next_state.index if next_state.index < self.mdp.size else None,
            self._get_action_index(next_state, self._action) if has_next_action else None,
            next_value,
            old_value,
            reward + float(self.mdp.gamma) * next_value - old_value,
            self._state_values[state.index] if is_td else action.value,
            any(x.value > chosen_value for x in state.actions if x is not action),
        )

    def _get_action_index(self, state: State, action: Action) -> int:
        pair = self.mdp.pair_offsets[state.index] + state.actions.index(action)
        return int(self.mdp.pair_actions[pair])

    def _run_chunk(self, move_count: int) -> _Move:
        # A saved run is its seed, so these columns and their uses are part of the file format.
        draws = self._random.random((move_count, 3 if self.method == "q" else 4)).T
        starts = self._starts[(draws[0] * len(self._starts)).astype(np.intp)].data
        run_loop = self._run_off_policy if self.method == "q" else self._run_on_policy
        return run_loop(starts, *(column.data for column in draws[1:]))

    def _run_off_policy(self, starts: memoryview, *draws: memoryview) -> _Move:
        """Q-learning."""
        states, gamma, rate = self._states, float(self.mdp.gamma), self._rate
        threshold, explore, constant = self._threshold, self._explore, self._exploration_constant
        next_state, moves_left, episode_count = self._state, self._moves_left, self.episode_count
        for start, action_draw, draw in zip(starts, *draws, strict=True):
            state = next_state
            if not moves_left:
                state, moves_left = states[start], self._horizon
                episode_count += 1
            if action_draw < threshold:
                action = explore(state, constant, action_draw)
            elif (action := state.greedy).value < state.min_greedy_value:
                action = state.refresh_greedy()
            if draw < action.threshold:
                reward, next_state = action.reward, action.next_state
            else:
                reward, next_state = action.outcomes[bisect(action.thresholds, draw)]
            if next_state.is_terminal:
                best, moves_left = 0.0, 0
            else:
                moves_left -= 1
                if (best := next_state.greedy.value) < next_state.min_greedy_value:
                    best = next_state.refresh_greedy().value
            old = action.value
            action.value = new = old + rate * (reward + gamma * best - old)
            if new > old:
                for reader in action.states:
                    if new >= reader.min_greedy_value and reader.greedy is not action:
                        reader.min_greedy_value = nextafter(new, inf)
        self._state, self._moves_left, self.episode_count = next_state, moves_left, episode_count
        return _Move(state, action, reward, next_state, best, old)

    def _choose_action(self, state: State, draw: float) -> Action:
        if self._models:
            values, gamma = self._state_values, float(self.mdp.gamma)
            for action in state.actions:
                action.value = 0.0
                for probability, next_state, reward in self._models[action]:
                    action.value += probability * (reward + gamma * values[next_state])
        if draw < self._threshold:
            return self._explore(state, self._exploration_constant, draw)
        return max(state.actions, key=_get_value)

    def _run_on_policy(self, starts: memoryview, *draws: memoryview) -> _Move:
        """SARSA and TD."""
        values, gamma, rate = self._state_values, float(self.mdp.gamma), self._rate
        next_state, next_action, moves_left = self._state, self._action, self._moves_left
        is_td = self.method == "td"
        for start, action_draw, draw, first_action_draw in zip(starts, *draws, strict=True):
            state, action = next_state, next_action
            if not moves_left:
                state, moves_left = self._states[start], self._horizon
                action = self._choose_action(state, first_action_draw)
                self.episode_count += 1
            reward, next_state = action.outcomes[bisect(action.thresholds, draw)]
            if next_state.is_terminal:
                next_value, moves_left = 0.0, 0
            else:
                next_action = self._choose_action(next_state, action_draw)
                next_value = values[next_state.index] if is_td else next_action.value
                moves_left -= 1
            old = values[state.index] if is_td else action.value
            new = old + rate * (reward + gamma * next_value - old)
            if is_td:
                values[state.index] = new
            else:
                action.value = new
        self._state, self._action, self._moves_left = next_state, next_action, moves_left
        return _Move(state, action, reward, next_state, next_value, old)


def check_settings(rate: float, epsilon: float, ucb_c: float, initial: float) -> None:
    """Raise InputError if a setting of `Learner` is out of range."""
    if not 0 < rate <= 1:
        raise InputError(f"The step size, τ or α, must be above 0 and at most 1; got {rate:g}.")
    if not 0 <= epsilon <= 1:
        raise InputError(f"The exploration rate ε must be from 0 to 1; got {epsilon:g}.")
    if not 0 <= ucb_c <= MAX_REWARD:
        raise InputError(f"UCB's constant c must be from 0 to 1e100; got {ucb_c:g}.")
    if not abs(initial) <= MAX_REWARD:
        raise InputError(f"The initial value must be within ±1e100; got {initial:g}.")

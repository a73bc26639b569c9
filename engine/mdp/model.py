"""A finite Markov decision process, stored by state-action pair."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, Self

import numpy as np
lazy from scipy.sparse import csr_array

from engine.arrays import Array, Indices, Mask, concatenate_ranges, sum_by_group
from engine.document.blocks import Blocks, Paragraph
from engine.document.display import Displayable
from engine.document.phrases import pluralize, truncate_table
from engine.errors import InputError, quote_text
from engine.linalg import FLOATS, NumberField, get_field
from engine.mdp.outcomes import Outcomes, convert_gymnasium, convert_matrices
from engine.mdp.validation import ActionError, find_invalid_outcome, parse_discount, resolve_names
from engine.numbers import NumberFormat, NumberInput

NO_ACTION = -1
# Below this count, importing scipy takes longer than its sparse product saves.
_MIN_SPARSE_OUTCOMES = 40_000
# Up to this many pairs for each state, reductions over columns are faster than `argmax` by row.
_MAX_TRANSPOSED_WIDTH = 10
# Floats that differ by less than this fraction of their magnitude are tied.
_TIE_TOLERANCE = 1e-11

type Scalar = float | Fraction


@dataclass(frozen=True, eq=False, repr=False)
class MDP(Displayable):
    """A finite Markov decision process.

    In each state the agent chooses an action, which draws a next state and a reward. The agent
    maximises the expected sum of rewards, discounted by `gamma` at each step. Create a process with
    `from_matrices`, `from_gymnasium` or `from_outcomes`.

    Attributes
    ----------
    states, actions : sequence of str
        The names.
    gamma : float or Fraction
        The discount.
    pair_offsets, pair_actions : arrays
        State s has the state-action pairs from `pair_offsets[s]` up to `pair_offsets[s + 1]`. A
        terminal state has a single pair, with the action NO_ACTION, which ends the episode.
    outcome_offsets, next_states, probabilities, rewards : arrays
        Pair k has the outcomes from `outcome_offsets[k]` up to `outcome_offsets[k + 1]`. The next
        state `size` ends the episode.
    start : int
        The initial state.
    """

    states: Sequence[str]
    actions: Sequence[str]
    gamma: Scalar
    pair_offsets: Indices
    pair_actions: Indices
    outcome_offsets: Indices
    next_states: Indices
    probabilities: Array
    rewards: Array
    start: int = 0

    @classmethod
    def from_matrices(
        cls,
        transitions: Any,
        rewards: Any,
        gamma: NumberInput | Fraction,
        states: Sequence[str] | None = None,
        actions: Sequence[str] | None = None,
    ) -> Self:
        """Create a process from a transition matrix for each action.

        Parameters
        ----------
        transitions : array or list of sparse matrices
            P[action, state, next]. What a row lacks of 1 is the probability that the episode ends.
            Fractions make the process exact.
        rewards : array or list of sparse matrices
            r[state], r[state, action] or R[action, state, next]. −inf forbids an action.
        gamma : number
            The discount, from 0 to 1.
        states, actions : sequence of str, optional
            The names; by default the indices.

        Raises
        ------
        InputError
            If a shape is wrong, an entry is negative, a row sums to more than 1, or all the
            actions of a state are forbidden.

        Examples
        --------
        >>> MDP.from_matrices([[[0.5]], [[0]]], [[-1, -3]], 1, actions=["retry", "give up"])
        <MDP: 1 state, 2 actions, γ = 1>
        """
        outcomes, state_count, action_count = convert_matrices(transitions, rewards)
        state_names = resolve_names(states, state_count, "states")
        action_names = resolve_names(actions, action_count, "actions")
        if not (outcome_counts := np.bincount(outcomes.states, minlength=state_count)).all():
            raise InputError(
                f"rewards must allow an action in each state; all those of state "
                f"{quote_text(state_names[outcome_counts.argmin()])} are −inf."
            )
        return cls.from_outcomes(outcomes, state_names, action_names, gamma)

    @classmethod
    def from_gymnasium(cls, env: Any, gamma: NumberInput | Fraction) -> Self:
        """Create a process from a Gymnasium environment that publishes its transitions.

        Parameters
        ----------
        env : environment or dict
            An environment with `env.unwrapped.P`, such as FrozenLake or Taxi, or that table itself.
            A transition marked `terminated` pays its reward and ends the episode.
        gamma : number
            The discount, from 0 to 1.

        Raises
        ------
        InputError
            If there is no such table, or an action's probabilities do not sum to 1.

        Examples
        --------
        >>> MDP.from_gymnasium({0: {0: [(0.5, 0, 0, False), (0.5, 0, 1, True)]}}, 0.9)
        <MDP: 1 state, 1 action, γ = 0.9>
        """
        initial = getattr(getattr(env, "unwrapped", env), "initial_state_distrib", [1])
        return cls.from_outcomes(*convert_gymnasium(env), gamma, int(np.argmax(initial)))

    @classmethod
    def from_outcomes(
        cls,
        outcomes: Outcomes,
        states: Sequence[str],
        actions: Sequence[str],
        gamma: NumberInput | Fraction,
        start: int = 0,
    ) -> Self:
        """Create a process from outcomes in any order. A state without any is terminal.

        Raises
        ------
        ActionError
            If a probability or a reward is out of range, or an action's probabilities do not sum
            to 1 within ROW_SUM_TOLERANCE. Sums within it are rescaled.
        """
        if not len(states):
            raise InputError("A decision process needs at least 1 state; got 0.")
        field, discount = get_field(outcomes.probabilities), parse_discount(gamma)
        terminal = np.flatnonzero(np.bincount(outcomes.states, minlength=len(states)) == 0)
        count = len(terminal)
        no_actions, ends = np.full(count, NO_ACTION), np.full(count, len(states))
        exits = Outcomes(terminal, no_actions, ends, field.full(count, 1), field.full(count, 0))
        outcomes = outcomes.concatenate(exits)
        keys = outcomes.states * (len(actions) + 1) + outcomes.actions
        order = np.argsort(keys, kind="stable")
        outcomes = outcomes.select(order)
        is_first = np.diff(keys[order], prepend=NO_ACTION - 1) > 0
        pairs = np.cumsum(is_first) - 1
        sums = sum_by_group(pairs, outcomes.probabilities, int(pairs[-1]) + 1)
        if invalid_outcome := find_invalid_outcome(outcomes, pairs, sums):
            index, message = invalid_outcome
            state, action = states[outcomes.states[index]], actions[outcomes.actions[index]]
            error = ActionError(
                f"Action {quote_text(action)} in state {quote_text(state)} {message}"
            )
            error.outcome = int(order[index])
            raise error
        if not field.are_equal(sums, field.full(len(sums), 1)):
            outcomes = outcomes._replace(probabilities=outcomes.probabilities / sums[pairs])
        nonzero_indices = np.flatnonzero(outcomes.probabilities)
        return cls(
            states,
            actions,
            float(discount) if field is FLOATS else discount,
            _compute_offsets(np.bincount(outcomes.states[is_first])),
            outcomes.actions[is_first],
            _compute_offsets(np.bincount(pairs[nonzero_indices])),
            outcomes.next_states[nonzero_indices],
            outcomes.probabilities[nonzero_indices],
            outcomes.rewards[nonzero_indices],
            start,
        )

    def __repr__(self) -> str:
        counts = (len(self.states), "state"), (len(self.actions), "action")
        sizes = (f"{count:,} {noun if count == 1 else f'{noun}s'}" for count, noun in counts)
        return f"<MDP: {', '.join(sizes)}, γ = {NumberFormat()(self.gamma)}>"

    def to_blocks(self) -> Blocks:
        yield Paragraph(
            t"A decision process with {pluralize(self.size, 'state')}, "
            t"{pluralize(len(self.actions), 'action')} and $γ = {self.gamma}$."
        )
        action_outcomes = np.flatnonzero(self.pair_actions[self.outcome_pairs] != NO_ACTION)
        rows = (
            [
                self.states[self.pair_states[pair]],
                self.actions[self.pair_actions[pair]],
                self.get_state_name(self.next_states[outcome]),
                self.probabilities[outcome],
                self.rewards[outcome],
            ]
            for outcome, pair in zip(
                action_outcomes, self.outcome_pairs[action_outcomes], strict=True
            )
        )
        header = ["state", "action", "next", "probability", "reward"]
        yield from truncate_table(
            header, rows, len(action_outcomes), "The transitions.", max_rows=24
        )

    @property
    def size(self) -> int:
        """The number of states."""
        return len(self.pair_offsets) - 1

    @cached_property
    def field(self) -> NumberField:
        """The number field of the probabilities."""
        return get_field(self.probabilities)

    @cached_property
    def pair_states(self) -> Indices:
        """The state of each pair."""
        return np.repeat(np.arange(self.size), np.diff(self.pair_offsets))

    @cached_property
    def outcome_pairs(self) -> Indices:
        """The pair of each outcome."""
        return np.repeat(np.arange(len(self.pair_actions)), np.diff(self.outcome_offsets))

    @cached_property
    def is_terminal(self) -> Mask:
        """Whether each state has no action."""
        is_terminal: Mask = self.pair_actions[self.pair_offsets[:-1]] == NO_ACTION
        return is_terminal

    @cached_property
    def can_end(self) -> bool:
        """Whether any outcome leads to the end state, whose index is `size`."""
        return bool(self.next_states.max() == self.size)

    @cached_property
    def expected_rewards(self) -> Array:
        """R(s, a) for each pair."""
        # Summing differences leaves a reward that all outcomes share free of rounding.
        rewards = self.rewards[self.outcome_offsets[:-1]]
        differs = self.rewards[1:] != self.rewards[:-1]
        differs[self.outcome_offsets[1:-1] - 1] = False
        if differs.any():
            pairs = np.unique(
                self.outcome_offsets.searchsorted(np.flatnonzero(differs), "right") - 1
            )
            firsts = self.outcome_offsets[pairs]
            counts = self.outcome_offsets[pairs + 1] - firsts
            outcomes = concatenate_ranges(firsts, counts)
            differences = self.rewards[outcomes] - np.repeat(rewards[pairs], counts)
            rewards[pairs] += np.add.reduceat(
                self.probabilities[outcomes] * differences, counts.cumsum() - counts
            )
        return rewards

    @cached_property
    def sparse_matrix(self) -> csr_array[np.float64]:
        """P[pair, next state], with a last column for the end of the episode."""
        indices = self.next_states.astype(np.int32), self.outcome_offsets.astype(np.int32)
        shape = len(self.pair_actions), self.size + 1
        return csr_array((self.probabilities, *indices), shape=shape)

    def get_state_name(self, state: int) -> str:
        """Return the name of `state`, or "end" for the end state."""
        return self.states[state] if state < self.size else "end"

    def get_pairs(self, state: int) -> range:
        """Return the pairs of `state`; none if it is terminal."""
        first, last = self.pair_offsets[state : state + 2]
        return range(first, first if self.pair_actions[first] == NO_ACTION else last)

    def list_outcomes(self, pair: int) -> list[tuple[Scalar, int, Scalar]]:
        """Return each (probability, next state, reward) of `pair`, with equal outcomes merged."""
        span = slice(*self.outcome_offsets[pair : pair + 2])
        columns = self.probabilities, self.next_states, self.rewards
        merged: dict[tuple[int, Scalar], Scalar] = {}
        for probability, state, reward in zip(*(x[span].tolist() for x in columns), strict=True):
            merged[state, reward] = merged.get((state, reward), 0) + probability
        return [(probability, *outcome) for outcome, probability in merged.items()]

    def average_outcomes(self, values: Array) -> Array:
        """Return the expectation, for each pair, of a value for each outcome."""
        terms, pair_count = self.probabilities * values, len(self.pair_actions)
        if self.field is not FLOATS:
            return np.add.reduceat(terms, self.outcome_offsets[:-1])
        if self.max_outcome_count == 2 and len(terms) == 2 * pair_count:
            return np.asarray(terms[::2] + terms[1::2])
        return sum_by_group(self.outcome_pairs, terms, pair_count)

    def average_next_values(self, values: Array) -> Array:
        """Return Σ p(s′ | s, a) V(s′) for each pair. The end of the episode has the value 0."""
        extended = np.concatenate([values, np.array([self.field.zero])])
        if self.field is FLOATS and len(self.next_states) >= _MIN_SPARSE_OUTCOMES:
            return np.asarray(self.sparse_matrix @ extended)
        return self.average_outcomes(extended.take(self.next_states))

    def compute_action_values(self, values: Array) -> Array:
        """Return Q(s, a) = R(s, a) + γ Σ p(s′ | s, a) V(s′) for each pair."""
        action_values = self.average_next_values(self.gamma * values)
        action_values += self.expected_rewards
        return action_values

    @cached_property
    def pairs_by_rank(self) -> Indices | None:
        """[k, state]: the state's k-th pair, or else its last. None if that is mostly padding."""
        width = np.diff(self.pair_offsets).max()
        if width * self.size > 3 * len(self.pair_actions):
            return None
        ranks = np.arange(width)[:, None]
        return np.minimum(self.pair_offsets[:-1] + ranks, self.pair_offsets[1:] - 1)

    @cached_property
    def _common_pair_count(self) -> int | None:
        counts = np.diff(self.pair_offsets)
        return None if np.ptp(counts) else int(counts[0])

    @cached_property
    def max_outcome_count(self) -> int:
        """The largest number of outcomes of a pair."""
        return int(np.diff(self.outcome_offsets).max())

    def bound_rounding(self, values: Array) -> float:
        """Bound the rounding error of one sweep that starts near the fixed point `values`."""
        if self.field is not FLOATS:
            return 0.0
        return (self.max_outcome_count + 3) * 2.0**-53 * float(np.abs(values).max(initial=0))

    def maximize_by_state(self, pair_values: Array) -> Array:
        """Return the largest of each state's `pair_values`."""
        if self.pairs_by_rank is None:
            return np.maximum.reduceat(pair_values, self.pair_offsets[:-1])
        maxima: Array = pair_values.take(self.pairs_by_rank).max(axis=0)
        return maxima

    def choose_best_pairs(self, pair_values: Array) -> Indices:
        """Return each state's first pair with the largest of `pair_values`."""
        if width := self._common_pair_count:
            table = pair_values.reshape(-1, width)
            if width > _MAX_TRANSPOSED_WIDTH:
                return table.argmax(axis=1) + self.pair_offsets[:-1]
            # The first best pair is the one furthest from the next state's offset.
            columns, distances = table.T.copy(), np.arange(width, 0, -1, dtype=np.uint8)[:, None]
            is_best = columns == columns.max(axis=0)
            first_distances: Indices = (is_best.view(np.uint8) * distances).max(axis=0)
            return self.pair_offsets[1:] - first_distances
        best = np.flatnonzero(pair_values == self.maximize_by_state(pair_values)[self.pair_states])
        return best[np.diff(self.pair_states[best], prepend=-1) > 0]

    def find_best_pairs(self, action_values: Array) -> Mask:
        """Return which pairs have their state's best value. Floats tie up to rounding."""
        best = self.maximize_by_state(action_values)[self.pair_states]
        if self.field is FLOATS:
            best = best - _TIE_TOLERANCE * (np.abs(best) + np.abs(self.expected_rewards))
        is_best: Mask = action_values >= best
        return is_best

    def restrict_to_policy(self, policy: Indices) -> Self:
        """Return the process in which each state has only its pair in `policy`."""
        firsts = self.outcome_offsets[policy]
        counts = self.outcome_offsets[policy + 1] - firsts
        outcomes = concatenate_ranges(firsts, counts)
        return replace(
            self,
            pair_offsets=np.arange(self.size + 1),
            pair_actions=self.pair_actions[policy],
            outcome_offsets=_compute_offsets(counts),
            next_states=self.next_states[outcomes],
            probabilities=self.probabilities[outcomes],
            rewards=self.rewards[outcomes],
        )

    def end_on_entry(self, is_target: Mask) -> Self:
        """Return the process in which a move to a target state ends the episode."""
        is_ending = np.append(is_target, True)[self.next_states]
        return replace(self, next_states=np.where(is_ending, self.size, self.next_states))

    def to_floats(self) -> Self:
        """Return this process in floating point."""
        if self.field is FLOATS:
            return self
        probabilities, rewards = self.probabilities.astype(float), self.rewards.astype(float)
        return replace(self, gamma=float(self.gamma), probabilities=probabilities, rewards=rewards)


def _compute_offsets(counts: Indices) -> Indices:
    return np.concatenate([[0], np.cumsum(counts)])

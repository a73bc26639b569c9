"""The result of solving a decision process."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from engine.arrays import Array, Indices, Mask
from engine.document.blocks import Answer, Blocks, Paragraph
from engine.document.display import Displayable
from engine.document.phrases import join_values, truncate_table
from engine.mdp.model import MDP
from engine.numbers import NumberFormat


@dataclass(frozen=True, eq=False, repr=False)
class Solution(Displayable):
    """Optimal values, and a policy that attains them.

    Attributes
    ----------
    values : array
        V* for each state.
    policy_pairs : array
        The chosen state-action pair of each state. At γ = 1 it is one that makes progress, which
        not every tied action does.
    residuals : sequence of float
        The largest |max Q − V| in each round of the solver.
    error_bound : float
        A bound on the error of each value. At γ = 1 it is the Bellman residual times the longest
        expected episode of the policy.
    finished_exactly : bool
        Whether sweeps converged too slowly, so that another method finished.
    previous_values : array or None
        With a finite horizon, the values with one step fewer left.
    """

    mdp: MDP
    values: Array
    policy_pairs: Indices
    residuals: Sequence[float]
    error_bound: float = 0.0
    finished_exactly: bool = False
    previous_values: Array | None = None

    @property
    def policy(self) -> Indices:
        """The index of the chosen action in each state; −1 in a terminal state."""
        return self.mdp.pair_actions[self.policy_pairs]

    @cached_property
    def action_values(self) -> Array:
        """Q* for each state-action pair."""
        next_values = self.values if self.previous_values is None else self.previous_values
        return self.mdp.compute_action_values(next_values)

    @cached_property
    def is_best(self) -> Mask:
        """Whether each state-action pair is optimal."""
        return self.mdp.find_best_pairs(self.action_values)

    def get_best_actions(self, state: int) -> list[str]:
        """Return the names of all optimal actions in the state of that index."""
        mdp = self.mdp
        return [mdp.actions[mdp.pair_actions[k]] for k in mdp.get_pairs(state) if self.is_best[k]]

    def __repr__(self) -> str:
        value = NumberFormat(max_length=24)(self.values[self.mdp.start])
        return f"<Solution: V[{self.mdp.states[self.mdp.start]}] = {value}>"

    def to_blocks(self) -> Blocks:
        states, start = self.mdp.states, self.mdp.start
        yield Paragraph(t"The optimal value of {states[start]} is {Answer(self.values[start])}.")
        rows = (
            [states[state], value, join_values(self.get_best_actions(state), empty="terminal")]
            for state, value in enumerate(self.values)
        )
        caption = "The optimal value and the best actions of each state."
        yield from truncate_table(["state", t"$V^*$", "best actions"], rows, len(states), caption)

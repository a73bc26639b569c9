"""Which policies end the episode, and which undiscounted values are finite, from the graph."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Indices, Mask
from engine.errors import InputError
from engine.linalg import create_digraph
from engine.mdp.model import MDP
from engine.numbers import NumberFormat

_MAX_SHOWN_CYCLE_LENGTH = 8


class UnboundedError(InputError):
    """The undiscounted total reward has no finite optimum. `cycle` names the states at fault."""

    cycle: tuple[str, ...] = ()


class Termination(NamedTuple):
    """The states of finite value, those that can go on for ever at no reward, and a policy.

    From a state of finite value, `policy` surely ends the episode or reaches an idle state.
    """

    is_finite: Mask
    is_idle: Mask
    policy: Indices


def _compute_depths(
    mdp: MDP, is_target: Mask, is_usable: Mask, required_counts: Indices
) -> Indices:
    """Search backwards from the targets, and return each state's depth, or −1.

    A state is reached once `required_counts[state]` of its usable pairs have an outcome that is
    reached. `is_target` and the result have a last entry for the end of the episode.
    """
    outcomes = np.flatnonzero(is_usable[mdp.outcome_pairs])
    # numpy sorts narrow integers by radix.
    next_states = mdp.next_states[outcomes].astype(np.min_scalar_type(mdp.size))
    incoming = mdp.outcome_pairs[outcomes[np.argsort(next_states, kind="stable")]].data
    offsets = [0, *np.bincount(next_states, minlength=mdp.size + 1).cumsum().tolist()]
    queue, depths = np.flatnonzero(is_target).tolist(), np.where(is_target, 0, -1).tolist()
    remaining = np.where(is_target[:-1], 0, required_counts).tolist()
    pair_states, is_counted = mdp.pair_states.data, bytearray(len(is_usable))
    for state in queue:
        for pair in incoming[offsets[state] : offsets[state + 1]]:
            if not is_counted[pair]:
                is_counted[pair] = True
                source = pair_states[pair]
                remaining[source] -= 1
                if not remaining[source]:
                    depths[source] = depths[state] + 1
                    queue.append(source)
    return np.array(depths)


def _find_pairs_into(mdp: MDP, is_target: Mask) -> Mask:
    """Return which pairs have an outcome among the targets."""
    has_target = np.zeros(len(mdp.pair_actions), bool)
    has_target[mdp.outcome_pairs[is_target[mdp.next_states]]] = True
    return has_target


def _find_unable_to_avoid(mdp: MDP, is_target: Mask, is_usable: Mask) -> Mask:
    """Return the states from which every choice of usable pairs risks reaching a target."""
    is_usable = is_usable & ~_find_pairs_into(mdp, is_target)
    counts = np.bincount(mdp.pair_states[is_usable], minlength=mdp.size)
    is_target = is_target | np.append(counts == 0, False)
    if is_target.all():
        return is_target
    return _compute_depths(mdp, is_target, is_usable, counts) >= 0


def find_nonterminating_states(mdp: MDP, is_usable: Mask) -> Mask:
    """Return the states from which the usable pairs alone can surely go on for ever."""
    return ~_find_unable_to_avoid(mdp, np.arange(mdp.size + 1) == mdp.size, is_usable)[:-1]


def find_proper_policy(mdp: MDP, is_goal: Mask | None = None) -> tuple[Mask, Indices]:
    """Return the states from which a policy surely ends or reaches a goal, and such a policy."""
    is_target = np.append(np.zeros(mdp.size, bool) if is_goal is None else is_goal, True)
    is_lost, is_safe = np.zeros(mdp.size + 1, bool), np.ones(len(mdp.pair_actions), bool)
    while True:
        depths = _compute_depths(mdp, is_target, is_safe, np.ones(mdp.size, np.intp))
        if np.array_equal(depths < 0, is_lost):
            break
        is_lost = _find_unable_to_avoid(mdp, depths < 0, is_safe)
        is_safe = ~_find_pairs_into(mdp, is_lost)
    is_closer = depths[mdp.next_states] < depths[mdp.pair_states[mdp.outcome_pairs]]
    progress = mdp.average_outcomes(is_closer).astype(float)
    return ~is_lost[:-1], mdp.choose_best_pairs(np.where(is_safe, progress, -1))


def has_only_costly_cycles(mdp: MDP) -> bool:
    """Return whether every action that does not surely end the episode has a negative reward."""
    is_ending = np.append(mdp.is_terminal, True).take(mdp.next_states)
    return not mdp.average_outcomes(~is_ending)[mdp.expected_rewards >= 0].any()


def analyze_termination(mdp: MDP) -> Termination:
    """Find the states whose optimal value is not −∞, and a policy to start improving.

    Raises
    ------
    UnboundedError
        If γ = 1 and the graph shows that a positive reward can be collected for ever.
    """
    rewards = mdp.expected_rewards
    if mdp.gamma < 1:
        is_finite = np.ones(mdp.size, bool)
        return Termination(is_finite, ~is_finite, mdp.choose_best_pairs(rewards))
    if (is_gaining := find_nonterminating_states(mdp, rewards > 0)).any():
        raise create_unbounded_error(mdp, _choose_staying_pairs(mdp, is_gaining), is_gaining)
    is_idle = find_nonterminating_states(mdp, rewards == 0)
    is_finite, policy = find_proper_policy(mdp, is_idle)
    if is_idle.any():
        is_leaving = _find_pairs_into(mdp, np.append(~is_idle, True))
        policy[is_idle] = mdp.choose_best_pairs((rewards == 0) & ~is_leaving)[is_idle]
    termination = Termination(is_finite, is_idle, policy)
    if ((rewards > 0) & ~_find_pairs_into(mdp, np.append(is_finite, True))).any():
        check_finite(mdp, termination)
    return termination


def check_finite(mdp: MDP, termination: Termination) -> None:
    """Raise UnboundedError unless every state has a finite value."""
    if (is_infinite := ~termination.is_finite).any():
        policy = _choose_staying_pairs(mdp, is_infinite)
        raise create_unbounded_error(mdp, policy, is_infinite, is_gaining=False)


def _choose_staying_pairs(mdp: MDP, is_inside: Mask) -> Indices:
    """Return each state's best-paid pair among those that surely stay inside."""
    is_leaving = _find_pairs_into(mdp, np.append(~is_inside, True))
    return mdp.choose_best_pairs(np.where(is_leaving, -np.inf, mdp.expected_rewards))


def find_recurrent_states(chain: MDP) -> Mask:
    """Return the states in the closed classes of a one-action process."""
    sources, targets = chain.outcome_pairs, chain.next_states
    components = create_digraph(chain.size + 1, sources, targets).find_components()
    is_open = np.isin(components, components[sources[components[sources] != components[targets]]])
    return ~is_open[:-1]


def _find_cycle(chain: MDP, is_candidate: Mask) -> list[int]:
    """Return a shortest cycle through the best-paid recurrent candidate of a one-action process."""
    targets = chain.next_states
    reverse = create_digraph(chain.size + 1, targets, chain.outcome_pairs)
    candidates = np.flatnonzero(is_candidate & find_recurrent_states(chain))
    rewards = chain.expected_rewards[candidates].astype(float)
    cycle = [int(candidates[np.where(rewards == 0, -np.inf, rewards).argmax()])]
    distances = reverse.compute_distances(np.array(cycle))
    while True:
        successors = targets[slice(*chain.outcome_offsets[cycle[-1] : cycle[-1] + 2])]
        if (state := int(successors[distances[successors].argmin()])) == cycle[0]:
            return cycle
        cycle.append(state)


def create_unbounded_error(
    mdp: MDP, policy: Indices, is_candidate: Mask, is_gaining: bool = True
) -> UnboundedError:
    """Describe a cycle that `policy` repeats for ever among the candidate states.

    If it is not known that the policy `is_gaining`, the cycle's rewards decide the advice.
    """
    chain = mdp.restrict_to_policy(policy).to_floats()
    cycle = _find_cycle(chain, is_candidate)
    steps = [
        f"{mdp.states[state]} [{mdp.actions[chain.pair_actions[state]]}, "
        f"reward {NumberFormat()(chain.expected_rewards[state])}]"
        for state in cycle[:_MAX_SHOWN_CYCLE_LENGTH]
    ]
    if len(cycle) > len(steps):
        steps.append("…")
    path = " → ".join([*steps, mdp.states[cycle[0]]])
    if is_gaining or chain.expected_rewards[cycle].sum() > 0:
        cause = f"the cycle {path} can repeat for ever. Make γ less than 1, or lower that reward."
    else:
        cause = f"the cycle {path} has no sure exit. Make γ less than 1, or add an exit."
    error = UnboundedError(f"There is no finite answer at γ = 1: {cause}")
    error.cycle = tuple(mdp.states[state] for state in cycle)
    return error

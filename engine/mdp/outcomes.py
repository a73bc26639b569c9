"""Lists of outcomes, and their conversion from matrices and from Gymnasium's tables."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from engine.arrays import Array, Indices, sum_by_group
from engine.errors import InputError
from engine.linalg import FLOATS, RATIONALS, NumberField

# A row's deficit below this, or below a few units of its dtype's precision, is rounding.
_MIN_ROW_DEFICIT = 1e-12

type GymnasiumTable = Mapping[int, Mapping[int, Sequence[tuple[float, int, float, bool]]]]


class Outcomes(NamedTuple):
    """Parallel arrays: `actions[k]` in `states[k]` leads to `next_states[k]` and pays `rewards[k]`.

    The next state that equals the number of states ends the episode.
    """

    states: Indices
    actions: Indices
    next_states: Indices
    probabilities: Array
    rewards: Array

    def select(self, indices: Array) -> Outcomes:
        return Outcomes(*(column[indices] for column in self))

    def concatenate(self, *others: Outcomes) -> Outcomes:
        return Outcomes(*map(np.concatenate, zip(self, *others, strict=True)))


def convert_matrices(transitions: Any, rewards: Any) -> tuple[Outcomes, int, int]:
    """Return the outcomes, state count and action count of `MDP.from_matrices`."""
    matrices = _list_matrices(transitions, "transitions")
    field = RATIONALS if any(map(_contains_fractions, matrices)) else FLOATS
    state_count = matrices[0].shape[0]
    reward_tables = _list_reward_tables(rewards, state_count, len(matrices))
    first, *others = (
        _convert_action(action, matrix, reward_table, field)
        for action, (matrix, reward_table) in enumerate(zip(matrices, reward_tables, strict=True))
    )
    return first.concatenate(*others), state_count, len(matrices)


def _is_sparse(matrix: object) -> bool:
    return hasattr(matrix, "tocsr")


def _contains_fractions(matrix: Any) -> bool:
    return not _is_sparse(matrix) and any(isinstance(x, Fraction) for x in matrix.flat[:])


def _convert_array(values: Any, name: str) -> Array:
    message = f"{name} must be a rectangular array of real numbers, within a float's range."
    try:
        array = np.asarray(values)
        array.astype(float, casting="unsafe" if array.dtype.kind == "O" else "same_kind")
    except TypeError, ValueError, OverflowError:
        raise InputError(message) from None
    if array.dtype.kind == "O" and None in array:
        raise InputError(message)
    return array


def _contains_sparse(values: Any) -> bool:
    if isinstance(values, np.ndarray) and values.dtype.kind == "O":
        values = values.tolist()
    return _is_sparse(values) or (isinstance(values, list | tuple) and any(map(_is_sparse, values)))


def _list_matrices(values: Any, name: str) -> list[Any]:
    """Return one square matrix for each action: a numpy array or a sparse matrix in CSR format."""
    if _contains_sparse(values):
        items = [values] if _is_sparse(values) and values.ndim == 2 else list(values)
        matrices = [
            item.tocsr() if _is_sparse(item) else _convert_array(item, name) for item in items
        ]
    else:
        array = _convert_array(values, name)
        matrices = list(array) if array.ndim == 3 and len(array) else [array]
    for action, matrix in enumerate(matrices):
        if not matrix.ndim or matrix.shape != matrices[0].shape[:1] * 2 or not matrix.shape[0]:
            raise InputError(
                f"{name} must hold one square matrix for each action, all of one size; "
                f"{name}[{action}] has shape {matrix.shape}."
            )
    return matrices


def _list_reward_tables(rewards: Any, state_count: int, action_count: int) -> list[Any]:
    """Return, for each action, the rewards by state or by state and next state."""
    if _is_sparse(rewards) and rewards.shape in ((state_count,), (state_count, action_count)):
        rewards = rewards.toarray()
    if _contains_sparse(rewards):
        tables = _list_matrices(rewards, "rewards")
        shape = (len(tables), *tables[0].shape)
    else:
        array = _convert_array(rewards, "rewards")
        shape, tables = array.shape, list(np.atleast_1d(array))
        if shape in ((), (state_count,), (state_count, 1), (state_count, action_count)):
            return list(np.broadcast_to(array.T, (action_count, state_count)))
    if shape != (action_count, state_count, state_count):
        raise InputError(
            f"rewards must have shape ({state_count},), ({state_count}, {action_count}) or "
            f"({action_count}, {state_count}, {state_count}); got {shape}."
        )
    return tables


def _convert_action(action: int, matrix: Any, rewards: Any, field: NumberField) -> Outcomes:
    state_count = matrix.shape[0]
    if _is_sparse(matrix):
        entries = matrix.tocoo()
        states, next_states, weights = entries.row, entries.col, entries.data
    else:
        states, next_states = matrix.nonzero()
        weights = matrix[states, next_states]
    probabilities = field.create_array(weights)
    precision = np.finfo(weights.dtype).eps if weights.dtype.kind == "f" else 0
    deficits = 1 - sum_by_group(states, probabilities, state_count)
    is_exact = field is RATIONALS and not any(isinstance(x, float) for x in weights)
    ending = np.flatnonzero(deficits > (0 if is_exact else max(_MIN_ROW_DEFICIT, 4 * precision)))
    if rewards.ndim == 1:
        outcome_rewards = rewards[np.concatenate([states, ending])]
    else:
        if not _is_sparse(rewards):
            ending = ending[(rewards[ending] != -np.inf).any(axis=1)]
        outcome_rewards = np.append(
            np.asarray(rewards[states, next_states]), np.zeros(len(ending), int)
        )
    outcomes = Outcomes(
        np.concatenate([states, ending]),
        np.full(len(outcome_rewards), action),
        np.concatenate([next_states, np.full(len(ending), state_count)]),
        np.concatenate([probabilities, deficits[ending]]),
        outcome_rewards,
    ).select(outcome_rewards != -np.inf)
    return outcomes._replace(rewards=field.create_array(outcomes.rewards))


def _index_labels[Label](labels: Iterable[Label]) -> dict[Label, int]:
    """Integers are sorted, so that an observation indexes the values and the policy."""
    unique: list[Any] = list(dict.fromkeys(labels))
    if all(isinstance(label, Integral) for label in unique):
        unique.sort()
    return {label: index for index, label in enumerate(unique)}


def convert_gymnasium(environment: Any) -> tuple[Outcomes, list[str], list[str]]:
    """Return the outcomes, state names and action names of `MDP.from_gymnasium`."""
    table: GymnasiumTable = getattr(
        getattr(environment, "unwrapped", environment), "P", environment
    )
    try:
        states = _index_labels(table.keys())
        actions = _index_labels(action for options in table.values() for action in options)
        rows = [
            (
                states[state],
                actions[action],
                len(states) if is_done else states[target],
                probability,
                reward,
            )
            for state, options in table.items()
            for action, results in options.items()
            for probability, target, reward, is_done in results
        ]
        columns = np.array(rows, float).reshape(-1, 5).T
    except KeyError as error:
        raise InputError(f"env.unwrapped.P leads to the state {error}, which it lacks.") from None
    except AttributeError, TypeError, ValueError:
        raise InputError(
            "env.unwrapped.P must map each state and action to a list of (probability, next state, "
            f"reward, terminated); got {type(table).__name__}."
        ) from None
    indices = columns[:3].astype(np.intp)
    outcomes = Outcomes(indices[0], indices[1], indices[2], columns[3], columns[4])
    return outcomes, list(map(str, states)), list(map(str, actions))

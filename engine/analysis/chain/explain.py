"""Derivations for a chain that was built in Python."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from engine.analysis.chain.inputs import ChainInputs
from engine.analysis.chain.loading import ChainModel
from engine.analysis.chain.results import ChainAnalysis
from engine.analysis.quantity import parse_quantity_key
from engine.chain import MarkovChain
from engine.chain.states import State
from engine.document.display import Document
from engine.errors import InputError
from engine.numbers import NumberInput
from engine.source import Source


def explain(
    chain: MarkovChain,
    quantity: str,
    *,
    start: State | Mapping[str, NumberInput | Fraction] | None = None,
    targets: State | Sequence[State] = (),
    rewards: Mapping[str, NumberInput | Fraction] | None = None,
    discount: NumberInput | Fraction | None = None,
) -> Document:
    """Derive one value of a chain from its transitions, as on a blackboard.

    Parameters
    ----------
    chain : Chain or ContinuousChain
    quantity : str
        A quantity and its arguments, such as "N[s0,s1]", "stationary[rain]" or "power[n,a,b]".
    start : name, index or {name: probability}, optional
        The start, for "long_run", "limit" and "law". By default it is the chain's own.
    targets : name, index or sequence of them
        The target, for "hit", "hit_time" and "conditional_time".
    rewards : {name: reward}, optional
        The reward for each step in a state, for "total_reward" and "average_reward".
    discount : number, optional
        The discount factor, or in continuous time the discount rate, for "discounted_reward".

    Returns
    -------
    Document
        The derivation. It prints as text, and is typeset in a notebook.

    Raises
    ------
    InputError
        If the quantity or a state is unknown, or the quantity does not apply to the chain.

    Examples
    --------
    >>> from engine.chain import Chain
    >>> chain = Chain([["2/3", "1/3"], [0, 1]], ["play", "mate"])
    >>> str(explain(chain, "time[play]")).splitlines()[0]
    'From play, absorption takes 3 steps on average.'
    """
    if not isinstance(chain, MarkovChain):
        raise InputError(f"chain must be a Chain or a ContinuousChain; got {type(chain).__name__}.")

    def get_name(state: State) -> str:
        return chain.states[chain.get_index(state)]

    def convert_values(
        values: Mapping[str, NumberInput | Fraction],
    ) -> frozendict[str, NumberInput]:
        return frozendict({get_name(state): str(value) for state, value in values.items()})

    inputs = ChainInputs(
        Source("", ""),
        start=None if start is None or isinstance(start, Mapping) else get_name(start),
        targets=tuple(map(get_name, [targets] if isinstance(targets, str | int) else targets)),
        initial=convert_values(start if isinstance(start, Mapping) else {}),
        rewards=convert_values(rewards or {}),
        discount=None if discount is None else str(discount),
    )
    analysis = ChainAnalysis(inputs, "exact", model=ChainModel(chain))
    return Document(analysis.derive_quantity(parse_quantity_key(quantity)))

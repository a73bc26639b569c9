"""The public functions that read a decision process."""

from collections.abc import Mapping
from os import PathLike

from engine.formats.files import read_source
from engine.formats.mdp.definition import MDPDefinition
from engine.linalg import FLOATS, RATIONALS
from engine.mdp import MDP
from engine.numbers import NumberInput
from engine.source import Source


def parse_mdp(
    text: str, *, parameters: Mapping[str, NumberInput] = frozendict(), exact: bool = False
) -> MDP:
    """Read a decision process from a text: a grid, or a table of transitions.

    Parameters
    ----------
    text : str
        The model, in the syntax of the app's editor.
    parameters : mapping, optional
        Values that replace those in `text`, such as `{"gamma": 0.9}`.
    exact : bool
        Whether to use fractions.

    Raises
    ------
    InputError
        If `text` is not a decision process, or a parameter is unknown or out of range.

    Examples
    --------
    >>> parse_mdp("grid\\nS . +1", parameters={"gamma": 0.9})
    <MDP: 3 states, 4 actions, γ = 0.9>
    """
    return MDPDefinition(Source("", text)).build_mdp(parameters, RATIONALS if exact else FLOATS)


def load_mdp(
    path: str | PathLike[str],
    *,
    parameters: Mapping[str, NumberInput] = frozendict(),
    exact: bool = False,
) -> MDP:
    """Read a decision process from a file or, if there is none of that name, a shipped example.

    The other parameters and the errors are those of `parse_mdp`.

    Examples
    --------
    >>> load_mdp("forest", exact=True)
    <MDP: 3 states, 2 actions, γ = 9/10>
    """
    return MDPDefinition(read_source(path)).build_mdp(parameters, RATIONALS if exact else FLOATS)

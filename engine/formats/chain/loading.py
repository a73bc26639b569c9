"""The functions with which a Python program reads a chain."""

from os import PathLike
from typing import Unpack

from engine.chain import MarkovChain
from engine.errors import InputError, attach_filename
from engine.formats.chain.definition import Values
from engine.formats.chain.options import ReadKeywords, ReadOptions
from engine.formats.chain.reader import read_chain
from engine.formats.files import read_source
from engine.source import Source

MAX_AUTO_EXACT_STATES = 200


def load_chain(
    path: str | PathLike[str],
    *,
    parameters: Values = frozendict(),
    exact: bool | None = None,
    symbolic: bool = False,
    **options: Unpack[ReadKeywords],
) -> MarkovChain:
    """Read a chain from a file, in any form that the app reads.

    Parameters
    ----------
    path : str or path
        A file or, if there is none of that name, a shipped example.
    parameters, exact, symbolic, **options
        As for `parse_chain`.

    Returns
    -------
    Chain or ContinuousChain

    Raises
    ------
    InputError
        If the file cannot be read, or does not hold a chain.

    Examples
    --------
    >>> print(*load_chain("land-of-oz").stationary[0])
    2/5 1/5 2/5
    """
    return _build_chain(read_source(path), ReadOptions(**options), parameters, exact, symbolic)


def parse_chain(
    text: str,
    *,
    parameters: Values = frozendict(),
    exact: bool | None = None,
    symbolic: bool = False,
    **options: Unpack[ReadKeywords],
) -> MarkovChain:
    """Read a chain from a text: a matrix, transitions, rules, links or data.

    Parameters
    ----------
    text : str
        The model, in the syntax of the app's editor.
    parameters : mapping, optional
        Values that replace those in `text`. A parameter that has no value is free.
    exact : bool, optional
        Whether to use fractions. The default is to do so for at most 200 states.
    symbolic : bool
        Make every parameter free, except the sizes.
    **options
        The fields of `ReadOptions`, such as `normalise`, `transpose`, `rates` and `fit`.

    Returns
    -------
    Chain or ContinuousChain
        Its `notes` list each adjustment that was made to the input.

    Raises
    ------
    InputError
        If `text` is not a chain. The error has the line, and the options that would resolve it.

    Examples
    --------
    >>> chain = parse_chain("i -> i+1 : p for i in 0..2 \\n i -> i : rest for i in 0..2")
    >>> print(chain.absorption_times[0])
    3/p
    """
    if not isinstance(text, str):
        raise InputError(f"text must be a string; got {type(text).__name__}.")
    return _build_chain(Source("", text), ReadOptions(**options), parameters, exact, symbolic)


def _build_chain(
    source: Source, options: ReadOptions, values: Values, exact: bool | None, symbolic: bool
) -> MarkovChain:
    definition = read_chain(source, options)
    with attach_filename(source.name):
        if exact is None:
            exact = definition.estimate_state_count(values) <= MAX_AUTO_EXACT_STATES
        return definition.build(values, exact=exact, symbolic=symbolic)

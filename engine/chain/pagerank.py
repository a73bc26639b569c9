"""The random surfer's chain, whose stationary distribution is PageRank."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from engine.chain.construction import ChainLike, read_matrix
from engine.chain.model import Chain
from engine.chain.validation import check_entries, format_value
from engine.errors import InputError
from engine.limits import STANDARD_LIMITS, check_limit
from engine.linalg import FLOATS, RATIONAL_FUNCTIONS

DEFAULT_DAMPING = Fraction(17, 20)
MAX_EXACT_PAGES = 200


def create_pagerank_chain(
    links: ChainLike | Mapping[Any, Any],
    states: Iterable[object] | None = None,
    damping: object = DEFAULT_DAMPING,
) -> Chain:
    """Return the chain that follows a link with probability `damping`, and otherwise jumps.

    A jump goes to a uniformly random page, and so does every step from a page with no links.

    Parameters
    ----------
    links : dictionary of lists, or matrix
        The pages that each page links to; or the weight of each link, in any form that `Chain`
        takes. Rows may have any sum.
    states : iterable of str, optional
        The names of the pages.
    damping : number or expression
        From 0 to 1.

    Examples
    --------
    >>> chain = create_pagerank_chain({"a": ["b", "c"], "b": ["c"]})
    >>> [str(rank) for rank in chain.stationary[0]]
    ['800/4049', '1140/4049', '2109/4049']
    """
    if isinstance(links, Mapping):
        links = {
            page: dict.fromkeys(row, Fraction(1)) if isinstance(row, list | tuple | set) else row
            for page, row in links.items()
        }
    weights, names = read_matrix(links, states, row_total=1)
    check_limit(weights.size, STANDARD_LIMITS.dense_states, "pages")
    check_entries(weights, names, "the weight of a link must be at least 0.")
    factor = RATIONAL_FUNCTIONS.convert(damping)
    if isinstance(factor, Fraction) and not 0 <= factor <= 1:
        raise InputError(f"damping must be from 0 to 1; got {format_value(factor)}.")
    if weights.size > MAX_EXACT_PAGES:
        weights = weights.to_floats()
    field = (
        FLOATS if weights.field is FLOATS and isinstance(factor, Fraction) else RATIONAL_FUNCTIONS
    )
    matrix, factors = field.create_array(weights.to_array()), field.create_array([factor])
    matrix[weights.row_sums == 0] = field.one
    matrix *= factors / np.sum(matrix, axis=1, keepdims=True)
    matrix += (1 - factors) / weights.size
    return Chain(matrix, names)

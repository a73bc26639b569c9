"""How a chain describes itself, as text and in a notebook."""

from collections.abc import Callable

import numpy as np

from engine.arrays import Array, Indices
from engine.chain.states import StateSpace
from engine.document.blocks import Blocks, Paragraph
from engine.document.figures import Graph, LazyLookup
from engine.document.phrases import pluralize, tabulate_matrix

MAX_TABLE_STATES = 12


def describe_chain(chain: StateSpace, get_block: Callable[[Indices, Indices], Array]) -> Blocks:
    """Yield a summary, the transition graph and, if it is small, the matrix."""
    structure, time = chain.structure, "continuous" if chain.is_continuous else "discrete"
    states = pluralize(chain.size, "state")
    classes = pluralize(structure.class_count, "communicating class", "communicating classes")
    yield Paragraph(t"A {time}-time Markov chain with {states} in {classes}.")
    yield create_graph(chain)
    if chain.size <= MAX_TABLE_STATES:
        indices = np.arange(chain.size)
        corner = "Q" if chain.is_continuous else "P"
        yield tabulate_matrix(
            chain.states, chain.states, get_block(indices, indices), corner=corner
        )


def create_graph(chain: StateSpace, start: int | None = None) -> Graph:
    """Return the transition graph, in which the absorbing states are final."""
    sources, targets, weights = chain.transitions.entries
    return Graph(
        range(chain.size),
        chain.states,
        sources,
        targets,
        LazyLookup(weights.item),
        start=start,
        finals=frozenset(chain.absorbing.tolist()),
        class_indices=chain.structure.class_index,
    )

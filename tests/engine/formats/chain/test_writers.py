"""A chain that is written reads back exactly."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.chain import Chain
from engine.ctmc import ContinuousChain
from engine.formats.chain.writers import (
    format_entries,
    write_aligned_matrix,
    write_matrix_csv,
    write_transitions,
)
from tests.engine.formats.samples import build_chain, format_matrix, seeded

PIECES = ["a", "p", "É", "50%", "1", "0", "for", "rest", "ctmc", "->", *"# ,;\"'=-()[]/|:"]
NAMES = st.lists(st.sampled_from(PIECES), min_size=1, max_size=3).map("".join).map(str.strip)
MATRICES = [
    [["4/11", "7/11", 0], [0, "1/2", "1/2"], [0, 0, 1]],
    [["1-p", "p/3", "2p/3"], [0, "p^2", "1-p^2"], [1, 0, 0]],
    [["1/3", "2/3"], [1, 0]],
]


def list_texts(chain):
    return [
        write_transitions(chain),
        write_matrix_csv(chain.states, chain.to_array()),
        write_aligned_matrix(chain.states, format_entries(chain)),
    ]


@seeded
@given(st.lists(NAMES.filter(bool), min_size=3, max_size=3, unique=True), st.sampled_from(MATRICES))
def test_any_names_read_back(names, matrix):
    chain = Chain(matrix, names[: len(matrix)])
    for text in list_texts(chain):
        copy = build_chain(text)
        assert copy.states == chain.states
        assert format_matrix(copy) == format_matrix(chain)


@pytest.mark.parametrize("rate", ["1", "4/11", "λ+μ"])
def test_continuous_chain_reads_back(rate):
    chain = ContinuousChain({"end": {}, "a": {"b": rate}, "b": {"end": "1"}})
    for text in list_texts(chain)[:2]:
        copy = build_chain(text)
        assert copy.states == chain.states
        assert format_matrix(copy) == format_matrix(chain)

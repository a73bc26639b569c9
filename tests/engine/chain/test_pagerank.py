"""PageRank."""

import pytest

from engine.chain import create_pagerank_chain
from engine.errors import InputError

LINKS = {"a": ["b", "c"], "b": ["c"]}


def test_page_without_links_goes_anywhere():
    assert (4049 * create_pagerank_chain(LINKS).stationary[0]).tolist() == [800, 1140, 2109]


def test_float_links_give_float_ranks():
    ranks = create_pagerank_chain([[0, 1, 1], [0, 0, 1], [0, 0, 0]], damping=0.85).stationary[0]
    assert 4049 * ranks == pytest.approx([800, 1140, 2109], rel=1e-12)


def test_damping_may_be_a_parameter():
    rank = create_pagerank_chain(LINKS, damping="d").stationary[0, 0]
    assert 3 * rank.substitute({"d": 0}) == 1


def test_damping_out_of_range_is_refused():
    with pytest.raises(InputError, match="damping must be from 0 to 1; got 85"):
        create_pagerank_chain(LINKS, damping=85)

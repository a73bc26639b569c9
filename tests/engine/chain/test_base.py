"""Absorption and long-run results, against Grinstead and Snell, chapter 11, and derivations."""

import pickle
from fractions import Fraction

import numpy as np
import pytest

from engine.chain import Chain
from engine.errors import InputError
from tests.engine.chain.chains import (
    create_land_of_oz,
    create_random_rows,
    create_ruin,
    format_values,
)


def test_drunkards_walk_has_the_published_fundamental_matrix():
    expected = [["3/2", "1", "1/2"], ["1", "2", "1"], ["1/2", "1", "3/2"]]
    assert format_values(create_ruin(4).fundamental) == expected


def test_drunkards_walk_has_the_published_absorption_results():
    chain = create_ruin(4)
    assert chain.absorption_times.tolist() == [3, 4, 3]
    assert format_values(chain.absorption_probabilities[:, 1]) == ["1/4", "1/2", "3/4"]
    # From the middle, the time is twice a geometric variable with p = 1/2.
    assert chain.absorption_variances[1] == 8


def test_land_of_oz_has_the_published_long_run_results():
    chain = create_land_of_oz()
    assert format_values(chain.limit()) == ["2/5", "1/5", "2/5"]
    assert format_values(chain.return_times) == ["5/2", "5", "5/2"]
    assert chain.is_reversible


def test_biased_cycle_is_not_reversible():
    assert not Chain([[0, 0.9, 0.1], [0.1, 0, 0.9], [0.9, 0.1, 0]]).is_reversible


def test_two_absorbing_states_give_two_stationary_distributions():
    chain = Chain(np.array([[1, 0, 0], [0.5, 0, 0.5], [0, 0, 1]]))
    assert chain.stationary.tolist() == [[1, 0, 0], [0, 0, 1]]


def test_absorption_into_periodic_class():
    chain = Chain({0: {1: "1/4", 3: "3/4"}, 1: {2: 1}, 2: {1: 1}})
    assert format_values(chain.absorption_probabilities) == [["1/4", "3/4"]]
    assert not chain.is_absorbing


@pytest.mark.parametrize("seed", range(40))
def test_exact_results_satisfy_their_equations(seed):
    chain = Chain(rows := create_random_rows(seed))
    matrix, inner = np.array(rows), np.ix_(chain.transient, chain.transient)
    identity = np.eye(len(chain.transient), dtype=int)
    assert (chain.stationary @ matrix == chain.stationary).all()
    assert (chain.fundamental == identity + matrix[inner] @ chain.fundamental).all()
    assert (chain.absorption_probabilities.sum(axis=1) == 1).all()


def test_long_run_averages_over_the_initial_distribution():
    long_run = create_ruin(4).long_run({"1": "1/2", "4": "1/2"})
    assert format_values(long_run) == ["3/8", "0", "0", "0", "5/8"]


def test_chain_copies_its_matrix():
    matrix = np.array([[0.5, 0.5], [0, 1]])
    chain = Chain(matrix)
    matrix[0] = 0.9, 0.1
    assert chain.absorption_times[0] == 2


def test_cached_results_are_read_only():
    with pytest.raises(ValueError, match="read-only"):
        Chain([[0.5, 0.5], [0, 1]]).fundamental[0, 0] *= 2


@pytest.mark.parametrize(
    "chain", [create_ruin(4), create_ruin(4, "p"), create_ruin(600).to_floats()]
)
def test_solved_chain_can_be_pickled(chain):
    times, hitting = chain.absorption_times, chain.hitting(0)
    if not chain.parameters:
        chain.simulate(5)
    restored, restored_hitting = pickle.loads(pickle.dumps((chain, hitting)))
    assert restored.field is chain.field
    assert restored.absorption_times.tolist() == times.tolist()
    assert restored_hitting.probability.tolist() == hitting.probability.tolist()


def test_substitution_solves_again_where_a_transition_vanishes():
    chain = Chain({"s": {"win": "p", "lose": "p", "s": "rest"}})
    assert chain.hitting("win").probability[0] == Fraction(1, 2)
    assert chain.substitute({"p": 0}).hitting("win").probability[0] == 0


def test_substitution_names_a_negative_entry():
    with pytest.raises(InputError, match="from '1' to '0' is -1/2"):
        create_ruin(4, "p").substitute({"p": 1.5})


def test_substitution_names_an_undefined_entry():
    with pytest.raises(InputError, match=r"from '1' to '0'.*divides by zero"):
        create_ruin(4, "a/(a+b)").substitute({"a": 0, "b": 0})


def test_floats_of_a_chain_with_parameters_are_refused():
    with pytest.raises(InputError, match="Give a value to p"):
        create_ruin(4, "p").to_floats()


def test_repr_names_the_states_and_the_arithmetic():
    assert repr(create_land_of_oz()) == "<Chain with 3 states (rain, nice, snow), rational>"
    assert repr(create_ruin(9, "p")).endswith("(0, 1, 2, 3, 4, 5, …), symbolic in p>")


def test_notebook_display_has_the_graph_and_the_matrix():
    markdown = create_land_of_oz()._repr_markdown_()
    assert "image/svg+xml" in markdown
    assert "| nice" in markdown

"""The Python names that the reference of release 0.1.0 shows."""

from fractions import Fraction as F
from itertools import islice

import numpy as np
import pytest
from scipy import sparse

from engine.automaton import learn
from engine.bus import Bus
from engine.chain import Chain
from engine.errors import InputError
from engine.knight import Game
from engine.mdp import MDP, Learner, policy_iteration, value_iteration

WORDS = ["abbaaccad", "baacdaadd", "abaacdddd"]


@pytest.fixture
def chain():
    return Chain([[F(2, 3), F(1, 3)], [0, 1]], ["play", "mate"])


def test_bad_input_raises_a_value_error():
    with pytest.raises(InputError) as raised:
        Chain([[0.5, 0.4], [0, 1]])
    assert isinstance(raised.value, ValueError)


def test_game_solves_and_scores():
    game = Game(pawn_probability=0.2)
    table = game.solve()
    assert table.shape == (8, 8, 8, 8)
    assert round(game.score(table), 6) == 97.674187


def test_chain_classes(chain):
    expected = "CommunicatingClass(states=['play'], recurrent=False, period=1)"
    assert repr(chain.classes[0]) == expected


def test_chain_absorption_is_geometric(chain):
    assert chain.fundamental[0, 0] == 3
    assert chain.absorption_times[0] == 3
    assert chain.absorption_variances[0] == 6
    assert chain.absorption_probabilities[0, 0] == 1
    assert chain.hitting(["mate"]).time[0] == 3


def test_chain_steps(chain):
    assert chain.distribution(2)[1] == F(5, 9)
    assert chain.power(2)[0, 0] == F(4, 9)
    assert chain.distribution(steps=2, start="mate")[1] == 1
    assert list(islice(chain.sample_path(start="mate", seed=1), 3)) == [1, 1, 1]


@pytest.mark.parametrize("start", ["play", 0, [F(1, 2), F(1, 2)]])
def test_chain_long_run_takes_a_name_an_index_or_a_distribution(chain, start):
    assert chain.long_run(start=start).tolist() == [0, 1]
    assert chain.limit(start=start).tolist() == [0, 1]


@pytest.mark.parametrize("convert", [np.array, sparse.csr_array, sparse.csr_matrix])
def test_chain_takes_arrays(convert):
    chain = Chain(convert(np.array([[0.5, 0.5], [0.25, 0.75]])))
    assert chain.stationary[0] == pytest.approx([1 / 3, 2 / 3])
    assert chain.return_times == pytest.approx([3, 1.5])


def test_chain_copies_its_matrix_and_results_are_read_only():
    matrix = np.array([[0.5, 0.5], [0, 1]])
    chain = Chain(matrix)
    matrix[0] = 0, 1
    assert chain.absorption_times[0] == pytest.approx(2)
    assert not chain.absorption_times.flags.writeable


def test_learn():
    automaton = learn(WORDS).automaton
    assert automaton.probability("abbaaccad") == F(1, 24)
    assert automaton.chain().absorption_times[0] == 9


@pytest.mark.parametrize(
    "options", [{"method": "alergia", "significance": 0.01}, {"merges": [(3, 14)]}]
)
def test_learn_options(options):
    assert learn(WORDS, **options).automaton.probability(WORDS[0]) > 0


def test_bus():
    bus = Bus(arrival=1, service=1, routing="shortest", exact=True)
    assert bus.shared.loss_probability == F(1, 23)
    assert bus.separate.loss_probability == F(1, 21)


@pytest.mark.parametrize("solve", [value_iteration, policy_iteration])
def test_decision_process(solve):
    mdp = MDP.from_matrices([[[0.75, 0.25], [0.25, 0.75]]], rewards=[0, 2], gamma=0.9)
    assert 11 * solve(mdp).values == pytest.approx([90, 130])


def test_learner_is_exported():
    assert Learner.__module__.startswith("engine.mdp")

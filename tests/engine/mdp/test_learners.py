"""Q-learning, SARSA and TD."""

from math import log, sqrt

import numpy as np
import pytest

from engine.errors import InputError
from engine.formats.mdp.reader import load_mdp
from engine.mdp import MDP, Learner, evaluate_policy, solve_mdp

METHODS = ["q", "sarsa", "td"]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("explore", ["epsilon", "ucb"])
def test_values_approach_the_solution(method, explore):
    mdp = MDP.from_matrices([[[0, 0.9], [0, 0]], [[0.5, 0], [0.5, 0]]], [[0, 0.2], [1, 0.1]], 0.9)
    learner = Learner(mdp, [0, 1], method=method, rate=0.01, explore=explore, epsilon=0.02)
    learner.run(20_000)
    assert learner.values == pytest.approx(solve_mdp(mdp).values, abs=0.08)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("explore", ["epsilon", "ucb"])
def test_single_steps_repeat_a_run(method, explore):
    mdp = load_mdp("grid-4x3")
    stepped, whole = (Learner(mdp, method=method, explore=explore, seed=4) for _ in range(2))
    for _ in range(300):
        stepped.step()
    whole.run(300)
    assert stepped.entry_values.tolist() == whole.entry_values.tolist()


@pytest.mark.parametrize("method", METHODS)
def test_update_uses_the_target_of_its_method(method):
    mdp = load_mdp("grid-4x3", parameters={"gamma": 0.9})
    learner = Learner(mdp, method=method, epsilon=0.5, rate=0.2)
    for _ in range(200):
        table, values, update = learner.table, learner.values, learner.step()
        old = values[update.state] if method == "td" else table[update.action, update.state]
        next_value = values[update.next_state]
        if update.next_action is not None:
            next_value = table[update.next_action, update.next_state]
        assert update.new_value == pytest.approx(
            old + 0.2 * (update.reward + 0.9 * next_value - old)
        )


def run_textbook_q_learning(mdp, entries, explore, rate, seed, move_count):
    """Return the table of a learner with the default settings that caches nothing."""
    table, try_counts = [1.0] * (entries.max() + 1), [0] * len(entries)
    moves_left = 0
    for _, action_draw, draw in np.random.default_rng(seed).random((move_count, 3)).tolist():
        if not moves_left:
            state, moves_left = mdp.start, 50
        pairs = mdp.get_pairs(state)
        scores = [table[entries[pair]] for pair in pairs]
        if explore == "ucb":
            counts = [try_counts[pair] for pair in pairs]
            scores = [
                value + 0.03 * sqrt(log(sum(counts))) * count**-0.5 if count else np.inf
                for value, count in zip(scores, counts, strict=True)
            ]
        pair = pairs[scores.index(max(scores))]
        if explore == "epsilon" and action_draw < 0.1:
            pair = pairs[int(action_draw / 0.1 * len(pairs))]
        try_counts[pair] += 1
        first, last = mdp.outcome_offsets[pair : pair + 2]
        outcome = first + (mdp.probabilities[first : last - 1].cumsum() <= draw).sum()
        state, best, moves_left = mdp.next_states[outcome], 0.0, moves_left - 1
        if state == mdp.size:
            moves_left = 0
        else:
            best = max(table[entries[next_pair]] for next_pair in mdp.get_pairs(state))
        old = table[entries[pair]]
        table[entries[pair]] = old + rate * (mdp.rewards[outcome] + mdp.gamma * best - old)
    return table


@pytest.mark.parametrize("explore", ["epsilon", "ucb"])
@pytest.mark.parametrize("rate", [0.2, 1], ids=["few ties", "many ties"])
@pytest.mark.parametrize("is_shared", [False, True], ids=["pairs", "afterstates"])
def test_q_learning_equals_the_textbook_loop_bit_for_bit(explore, rate, is_shared):
    generator = np.random.default_rng(5)
    afterstates = np.array([generator.permutation(5)[:3] for _ in range(3)])
    transitions = 0.9 * generator.dirichlet(np.ones(3), 5)[afterstates.T]
    rewards = generator.integers(-1, 2, (5, 3))[afterstates.T]
    mdp = MDP.from_matrices(transitions, rewards, 0.5 if rate < 1 else 0)
    entries = afterstates.ravel() if is_shared else np.arange(9)
    learner = Learner(mdp, entries=entries, explore=explore, rate=rate, seed=2)
    learner.run(15_000)
    expected = run_textbook_q_learning(mdp, entries, explore, rate, 2, 15_000)
    assert learner.entry_values.tolist() == expected


def test_greedy_learner_never_explores():
    learner = Learner(load_mdp("forest"), epsilon=0)
    assert not any(learner.step().is_exploratory for _ in range(100))


def test_ucb_tries_each_action_first():
    learner = Learner(MDP.from_matrices(np.zeros((3, 1, 1)), [[9, 0, 0]], 1), explore="ucb")
    assert [learner.step().action for _ in range(4)] == [0, 1, 2, 0]


@pytest.mark.parametrize("seed", range(3))
def test_sarsa_keeps_further_from_the_cliff_than_q_learning(seed):
    mdp, scores = load_mdp("cliff-walking"), {}
    for method in ("q", "sarsa"):
        learner = Learner(mdp, method=method, rate=0.1, horizon=400, seed=seed)
        learner.run(30_000)
        scores[method] = evaluate_policy(mdp, mdp.choose_best_pairs(learner.action_values))[
            mdp.start
        ]
    assert scores["q"] == pytest.approx(-13)
    assert round(scores["sarsa"]) in (-15, -17)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"rate": 0}, "step size"),
        ({"epsilon": 2}, "ε must be from 0 to 1; got 2"),
        ({"method": "monte-carlo"}, "got 'monte-carlo'"),
        ({"horizon": 0}, "horizon must be at least 1; got 0"),
        ({"seed": -1}, "seed must be at least 0; got -1"),
        ({"starts": [3]}, "starts must be states that have an action"),
        ({"starts": [99]}, "starts must be states that have an action"),
    ],
)
def test_invalid_setting_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        Learner(load_mdp("grid-4x3"), **settings)

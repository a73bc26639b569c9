"""Iterations, single updates and comparisons, on the MDP tab's analysis."""

import math
import pickle
from copy import replace

import pytest

from engine.analysis.decision import iterations, results
from engine.analysis.decision.curves import RunGroup, build_curves, tabulate_scores
from engine.analysis.decision.inputs import Comparison, plan_comparison
from engine.analysis.decision.learning import LearningResult, train_agent
from engine.analysis.mdp.inputs import DEFAULT_TRAINING, MDPInputs
from engine.analysis.mdp.results import MDPAnalysis
from engine.document.figures import Level
from engine.errors import InputError
from engine.source import Source

TRAINING = replace(DEFAULT_TRAINING, moves=2_000)


def create_group(*curves):
    return RunGroup("a", [LearningResult(None, [1, 10, 100], scores, None) for scores in curves])


def test_curve_is_the_mean_in_a_band():
    series = build_curves([create_group([1, 2, 3], [1, 4, 5])], [Level("optimum", 6)]).series[0]
    assert (series.ys, series.lows, series.highs) == ([1, 3, 4], [1, 2, 3], [1, 4, 5])


def test_endless_policy_is_drawn_at_the_bottom():
    chart = build_curves([create_group([-math.inf, -math.inf, 3])], [Level("optimum", 6)])
    assert chart.series[0].ys[0] == chart.y_range[0]


def test_table_has_the_final_scores():
    assert tabulate_scores([create_group([1, 2, 3], [1, 4, 5])]).rows == [["a", 4, 3, 5]]


def test_json_has_each_method_and_seed():
    analysis = MDPAnalysis(MDPInputs(comparison=plan_comparison(TRAINING, "explore", 2)))
    runs = [(run["explore"], run["seed"]) for run in analysis.build_json()["runs"]]
    assert runs == [("epsilon", 0), ("epsilon", 1), ("ucb", 0), ("ucb", 1)]


def test_parallel_runs_equal_serial_runs(monkeypatch):
    monkeypatch.setattr(results, "_MIN_PARALLEL_MOVES", 0)
    inputs = MDPInputs(comparison=Comparison((TRAINING,), 2))
    (parallel := MDPAnalysis(inputs)).precompute_in_parallel()
    assert parallel.build_runs_json() == MDPAnalysis(inputs).build_runs_json()


def test_run_and_result_pickle():
    run = MDPAnalysis(MDPInputs()).create_run(TRAINING)
    assert pickle.loads(pickle.dumps(train_agent(run))).run == run


def test_too_many_runs_are_refused():
    with pytest.raises(InputError, match="runs exceed the limit"):
        MDPAnalysis(MDPInputs(comparison=Comparison((TRAINING,), 10**9)))


def test_replay_reaches_the_trained_table_from_any_position():
    analysis = MDPAnalysis(MDPInputs())
    for update_count in (500, 20, 2_000):
        replay = analysis.replay_learning(TRAINING, update_count)
    assert (
        replay.snapshot.action_values.tolist()
        == train_agent(analysis.create_run(TRAINING)).table.tolist()
    )


def test_q_learning_earns_less_than_sarsa_while_exploring_the_cliff():
    analysis = MDPAnalysis(MDPInputs(Source("cliff-walking")))
    runs = (analysis.create_run(replace(DEFAULT_TRAINING, learn=x)) for x in ("q", "sarsa"))
    q_learning, sarsa = map(analysis.get_result, runs)
    assert q_learning.score > sarsa.score
    assert q_learning.exploring_score < sarsa.exploring_score


def test_policy_iteration_alternates_evaluation_and_improvement():
    analysis = MDPAnalysis(MDPInputs(solver="policy"), "exact")
    initial, evaluation, improvement = map(analysis.get_iteration, range(3))
    assert evaluation.policy.tolist() == initial.policy.tolist() != improvement.policy.tolist()
    assert improvement.values.tolist() == evaluation.values.tolist()


def test_sweeps_that_are_not_kept_are_recomputed(monkeypatch):
    expected = MDPAnalysis(MDPInputs()).get_iteration(17).values.tolist()
    monkeypatch.setattr(iterations, "MAX_CACHED_VALUES", 100)
    analysis = MDPAnalysis(MDPInputs())
    analysis.get_iteration(40)
    assert analysis.get_iteration(17).values.tolist() == expected

"""The knight's analysis: its quantities, diagnoses, exports and reports."""

from fractions import Fraction

import numpy as np
import pytest

from engine.analysis.decision.inputs import Comparison, Training
from engine.analysis.export import format_report
from engine.analysis.knight.inputs import KnightInputs, Rules, Run
from engine.analysis.knight.results import KnightAnalysis
from engine.errors import InputError
from engine.formats.binary import write_npy
from engine.formats.chain.loading import parse_chain
from engine.knight.board import parse_square
from engine.source import Source
from tests.engine.analysis.decision.rendering import render_blocks, run_notebook

SOLVED = KnightAnalysis(KnightInputs())
SHORT_RUN = Run(training=Training(moves=20_000))


def analyze_table(table):
    return KnightAnalysis(
        KnightInputs(policy="given", table=Source("t.npy", data=write_npy(table)))
    )


def test_default_value_iteration():
    assert SOLVED.evaluate_quantity(("rounds",)) == 18
    assert SOLVED.evaluate_quantity(("V", "b1", "g7")) == pytest.approx(0.995455, abs=1e-6)


@pytest.mark.parametrize("options", [{"solver": "policy"}, {"tau": "0.5"}])
def test_every_solver_gives_the_same_table(options):
    assert KnightAnalysis(KnightInputs(**options)).table == pytest.approx(SOLVED.table, abs=1e-9)


def test_exact_score_equals_the_exact_optimum():
    result = KnightAnalysis(KnightInputs(), "exact").build_json()
    assert isinstance(result["score"], Fraction)
    assert result["score"] == result["optimum"]


@pytest.mark.parametrize(
    ("table", "score", "warning"),
    [
        (SOLVED.values * ~np.eye(64, dtype=bool), 0, "left at zero"),
        (SOLVED.table.round(2), 14, "ties"),
        (SOLVED.table.T, None, "swapped"),
        (-SOLVED.table, None, "costs"),
    ],
)
def test_common_fault_is_diagnosed(table, score, warning):
    result = analyze_table(table).build_json()
    assert warning in " ".join(result["notes"])
    assert score in (None, round(result["score"]))


def test_solved_table_has_no_faults():
    assert SOLVED.diagnose() == ([], [], None)


def test_scaled_table_is_not_called_consistent():
    text = render_blocks(analyze_table(10 * SOLVED.table).derive_quantity(("V", "b1", "g7")))
    assert "does not satisfy Bellman's equation" in text
    assert "is the Q of this move" not in text


def test_positive_step_reward_is_refused():
    with pytest.raises(InputError, match="no finite answer"):
        KnightAnalysis(KnightInputs(rules=Rules(step_reward="0.001")))


def test_uncatchable_starts_keep_the_table_finite():
    # With b3 and c2 blocked, no knight reaches a1, and one on a1 cannot move.
    analysis = KnightAnalysis(KnightInputs(rules=Rules(obstacles=("b3", "c2"))))
    assert (parse_square("h8"), parse_square("a1")) in analysis.uncatchable_starts
    assert "no policy is sure" in analysis.build_json()["notes"][0]
    assert np.isfinite(analysis.table).all()


def test_policy_chain_is_absorbed_in_the_expected_moves():
    start = parse_square("b1"), parse_square("g7")
    time = float(parse_chain(SOLVED.build_policy_chain(*start).text).absorption_times[0])
    distribution = SOLVED.compute_catch_distribution(*start)
    assert time == pytest.approx(SOLVED.mean_moves[start])
    assert time == pytest.approx(sum(n * p for n, p in enumerate(distribution, 1)))


@pytest.mark.parametrize(
    ("learn", "explore", "expected"),
    [
        ("td", "epsilon", 94.2323974682),
        ("td", "ucb", 93.814813888),
        ("q", "epsilon", 96.221694734),
        ("q", "ucb", 92.2396942908),
    ],
)
def test_learning_keeps_the_random_stream_of_format_1(learn, explore, expected):
    run = Run(training=Training(learn, explore, moves=50_000, seed=3))
    assert KnightAnalysis(KnightInputs(policy="learned", runs=(run,))).score == pytest.approx(
        expected, abs=1e-9
    )


def test_learner_comes_within_a_tenth_of_the_optimum():
    assert KnightAnalysis(KnightInputs(policy="learned", runs=(Run(),))).score > 97.674187 - 0.1


def test_exports_name_each_table_and_its_score():
    analysis = KnightAnalysis(KnightInputs(policy="learned", runs=(SHORT_RUN,)))
    learned, solved = (export.description for export in analysis.list_data_exports())
    assert learned == f"W of the table learned by TD τ=0.2 ε=0.1, which scores {analysis.score:.4f}"
    assert solved == "W of the solved table, which scores 97.6742"


def test_report_compares_every_run():
    comparison = Comparison((Training(moves=2_000), Training(explore="ucb", moves=2_000)), 2)
    analysis = KnightAnalysis(KnightInputs(runs=(SHORT_RUN,), comparison=comparison))
    assert "Of 3 methods" in format_report(analysis, "text")
    assert len(analysis.build_json()["runs"]) == 5


@pytest.mark.parametrize("name", KnightAnalysis.quantities)
def test_every_quantity_has_a_derivation(name):
    arguments = {"KNIGHT": "b1", "PAWN": "g7", "ROUND": "5", "INDEX": "5"}
    key = name, *map(arguments.get, KnightAnalysis.quantities[name].parameters)
    assert "=" in render_blocks(SOLVED.derive_quantity(key))


@pytest.mark.parametrize(
    "inputs", [KnightInputs(), KnightInputs(policy="learned", runs=(SHORT_RUN,))]
)
def test_notebook_writes_the_table(inputs):
    run_notebook(analysis := KnightAnalysis(inputs))
    assert analyze_table(np.load("value_table.npy")).score == analysis.score

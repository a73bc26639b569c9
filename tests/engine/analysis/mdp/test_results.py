"""The analysis of a user's process: its quantities, edits, JSON and reports."""

import json
from copy import replace
from fractions import Fraction

import pytest

from engine.analysis.chain.results import ChainAnalysis
from engine.analysis.export import export_analysis, format_report
from engine.analysis.mdp.inputs import DEFAULT_TRAINING, MDPInputs
from engine.analysis.mdp.results import MDPAnalysis
from engine.errors import InputError
from engine.examples import EXAMPLES
from engine.limits import KIOSK_LIMITS
from engine.source import Source
from tests.engine.analysis.decision.rendering import render_blocks, run_notebook

NAMES = [name for name, example in EXAMPLES.items() if example.tab == "mdp"]
RUNS = (replace(DEFAULT_TRAINING, moves=1_000),)
VARIANTS = [{}, {"solver": "policy"}, {"horizon": 4}, {"tau": "0.5"}]


def analyze_text(text, precision="auto", **options):
    return MDPAnalysis(MDPInputs(Source("model.txt", text), **options), precision)


def test_json_of_the_forest():
    result = json.loads(format_report(MDPAnalysis(MDPInputs(Source("forest")), "exact"), "json"))
    assert (result["source"], result["start"]) == ("forest", "young")
    assert result["values"]["young"] == "6561/250"
    assert Fraction(result["q"]["old"]["cut"]) == 2 + Fraction("0.9") * Fraction("26.244")
    assert result["policy"] == {"young": ["wait"], "middle": ["wait"], "old": ["wait"]}


def test_terminal_state_has_no_action():
    result = MDPAnalysis(MDPInputs()).build_json()
    assert (result["q"]["(0,3)"], result["policy"]["(0,3)"]) == ({}, [])


def test_exact_score_of_a_run_is_a_fraction():
    analysis = MDPAnalysis(MDPInputs(runs=(DEFAULT_TRAINING,)), "exact")
    assert analysis.build_json()["runs"][0]["score"] == Fraction(4119, 5840)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("grid\nstep_reward = 0.1\nS +1", r"cycle \(0,0\) \[.*reward 0.1\] → \(0,0\) can repeat"),
        ("grid\nstep_reward = -1\n. # S +1", r"cycle \(0,0\) .* has no sure exit"),
        (
            "a go b 1 3\nb go a 1 -1\nb stop c 1 0",
            r"cycle a \[go, reward 3\] → b \[go, reward -1\] → a",
        ),
        ("a go b 1 1\nb go a 1 -1", "cycle a"),
    ],
)
def test_unbounded_values_are_refused_with_their_cycle(text, message):
    with pytest.raises(InputError, match=message):
        analyze_text(text)


def test_horizon_bounds_a_gaining_cycle():
    assert analyze_text("a go a 1 2", horizon=5).optimum == 10


def test_horizon_of_zero_is_refused():
    with pytest.raises(InputError, match="horizon must be at least 1; got 0"):
        MDPAnalysis(MDPInputs(horizon=0))


def test_second_sweep_by_hand():
    # −0.04 + 0.8 · 0.76 + 0.2 · (−0.04), where 0.76 = −0.04 + 0.8 is the first sweep of (0,2).
    analysis = MDPAnalysis(MDPInputs(), "auto")
    assert analysis.evaluate_quantity(("sweep", "2", "(0,1)")) == Fraction("0.56")


def test_bellman_equation_shows_the_common_reward_once():
    text = render_blocks(MDPAnalysis(MDPInputs()).summarize_quantity(("sweep", "2", "(0,2)")))
    assert "Q(right) = −0.04 + 0.8 · 1 + 0.1 · 0.76 + 0.1 · (−0.04) = 0.832" in text


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("options", VARIANTS)
def test_every_derivation_opens_with_its_value(name, options):
    analysis = MDPAnalysis(MDPInputs(Source(name), **options), "auto")
    state, action = analysis.mdp.states[analysis.mdp.start], analysis.mdp.actions[0]
    for key in [
        ("V", state),
        ("Q", state, action),
        ("iteration", "1", state),
        ("optimum",),
        ("rounds",),
    ]:
        value = str(analysis.evaluate_quantity(key)).removeprefix("-")
        assert value in render_blocks(analysis.derive_quantity(key))


@pytest.mark.parametrize(
    ("key", "message"),
    [
        (("V", "x"), "No state is called 'x'"),
        (("Q", "(0,3)", "up"), "has no action"),
        (("sweep", "999", "(0,0)"), "ROUND must be an integer from 0 to"),
    ],
)
def test_unknown_argument_is_refused(key, message):
    with pytest.raises(InputError, match=message):
        MDPAnalysis(MDPInputs()).evaluate_quantity(key)


def test_edits_keep_the_sliders():
    analysis = MDPAnalysis(MDPInputs(parameters=frozendict({"slip": "0", "γ": "0.5"})))
    for cell, content in (((1, 1), "."), ((0, 0), "S"), ((0, 1), "8"), ((2, 3), "#")):
        analysis = MDPAnalysis(analysis.edit_cell(cell, content))
    assert analysis.optimum == pytest.approx(7.96)
    assert analysis.get_editable_text().splitlines() == [
        "grid",
        "slip = 0",
        "step_reward = -0.04",
        "gamma = 0.5",
        "S  8  .  +1",
        ".  .  .  -1",
        ".  .  .  #",
    ]


def test_start_cannot_be_replaced():
    with pytest.raises(InputError, match="start cannot be replaced"):
        MDPAnalysis(MDPInputs()).edit_cell((2, 0), "#")


@pytest.mark.parametrize("name", NAMES)
def test_saved_process_reads_back(name):
    analysis = MDPAnalysis(MDPInputs(Source(name), frozendict({"gamma": "2/3"})), "exact")
    content = export_analysis(analysis, "saved.mdp")["saved.mdp"]
    text = content if isinstance(content, str) else content.decode()
    assert analyze_text(text, "exact").optimum == analysis.optimum


@pytest.mark.parametrize("name", NAMES)
def test_policy_chain_earns_the_optimal_value(name):
    analysis = MDPAnalysis(MDPInputs(Source(name)), "exact")
    chain_analysis = ChainAnalysis(analysis.build_policy_chain(), "exact")
    rewards = json.loads(format_report(chain_analysis, "json"))["reward"]
    values = rewards["total" if analysis.mdp.gamma == 1 else "discounted"]
    assert Fraction(values[analysis.mdp.states[analysis.mdp.start]]) == analysis.optimum


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("options", VARIANTS[:3])
def test_report_leads_with_the_optimum(name, options):
    analysis = MDPAnalysis(MDPInputs(Source(name), runs=RUNS, **options), "auto", KIOSK_LIMITS)
    assert str(abs(analysis.optimum)) in render_blocks(list(analysis.build_report())[:1])
    assert "Learning" in format_report(analysis, "text")


@pytest.mark.parametrize("horizon", [None, 6])
def test_notebook_reproduces_the_analysis(horizon):
    analysis = MDPAnalysis(
        MDPInputs(parameters=frozendict({"γ": "0.9"}), horizon=horizon, runs=RUNS)
    )
    variables = run_notebook(analysis)
    assert variables["solution"].values == pytest.approx(analysis.solution.values)
    assert variables["scores"] == [run["score"] for run in analysis.build_json()["runs"]]

"""The JSON result, against published answers."""

import math

import pytest
import sympy

from engine.errors import InputError
from tests.engine.analysis.chain import models
from tests.engine.analysis.chain.models import load_json


def is_same_formula(text, expected):
    return sympy.simplify(sympy.sympify(text) - sympy.sympify(expected)) == 0


def test_gamblers_ruin_has_the_textbook_formulas():
    result = load_json(models.RUIN, symbolic=True)
    assert result["parameters"] == {"N": "4", "p": None}
    assert is_same_formula(result["absorption"]["2"][1], "p**2/(2*p**2 - 2*p + 1)")
    assert is_same_formula(result["absorption_time"]["2"], "2/(2*p**2 - 2*p + 1)")


def test_size_parameter_changes_the_states():
    result = load_json(models.RUIN, parameters={"N": 6})
    assert result["absorption_time"] == {str(k): str(k * (6 - k)) for k in range(1, 6)}


@pytest.mark.parametrize(("value", "expected"), [("1/4", "1/2"), ("0", "0")])
def test_chain_is_solved_again_where_a_transition_vanishes(value, expected):
    assert load_json(models.VANISHING, parameters={"p": value})["long_run"]["win"] == expected


@pytest.mark.parametrize(
    ("text", "options", "state", "expected"),
    [
        (models.TWO_STATES, {"steps": "n"}, "x", "b/(a + b) + a*(1 - a - b)**n/(a + b)"),
        (models.NORRIS_STEPS, {"steps": "n"}, "0", "1/5 + (4*cos(n*pi/2) - 2*sin(n*pi/2))/5/2**n"),
        (models.NORRIS_GENERATOR, {"time": "t"}, "0", "3/8 + exp(-2*t)/4 + 3*exp(-4*t)/8"),
    ],
)
@pytest.mark.parametrize("precision", ["exact", "float"])
def test_closed_forms_match_the_textbooks(text, options, state, expected, precision):
    assert is_same_formula(load_json(text, precision, **options)["distribution"][state], expected)


def test_zero_eigenvalue_restricts_the_closed_form():
    result = load_json("a -> b 1\nb -> c 1\n", steps="n")
    assert "The closed form holds for n ≥ 2." in result["notes"]


def test_cubic_factor_gives_numerical_roots():
    result = load_json("a -> b 1\nb -> c 1\nc -> d 1\nd -> a 1/2\nd -> d 1/2\n", steps="n")
    assert result["distribution"] is None
    roots = [complex(*root["approximation"]) for root in result["closed_form"]["eigenvalues"]]
    assert sum(roots) == pytest.approx(1 / 2)


def test_continuous_chain_differs_from_its_jump_chain():
    result = load_json(models.BIRTH_DEATH_RATES)
    assert result["continuous"]
    assert result["long_run"] == {"0": "9/17", "1": "6/17", "2": "2/17"}
    assert result["jump_chain"]["1"] == {"0": "3/4", "2": "1/4"}
    assert result["classes"][0]["period"] is None


def test_distribution_at_a_time_matches_norris():
    expected = 3 / 8 + math.exp(-1) / 4 + 3 * math.exp(-2) / 8
    result = load_json(models.NORRIS_GENERATOR, time="1/2")
    assert result["distribution"]["0"] == pytest.approx(expected, rel=1e-12)


def test_conditional_hitting_time_of_fair_ruin():
    hitting = load_json(models.RUIN, targets=("4",))["hitting"]
    assert hitting["conditional_time"] == {"0": None, "1": "5", "2": "4", "3": "7/3", "4": "0"}
    assert hitting["time"]["2"] == "inf"


def test_land_of_oz_matches_grinstead_and_snell():
    result = load_json(models.OZ, passage=True, rewards={"nice": 10}, discount="0.9")
    assert result["passage"] == {
        "times": [["0", "4", "10/3"], ["8/3", "0", "8/3"], ["10/3", "4", "0"]],
        "z": [["86/75", "1/25", "-14/75"], ["2/25", "21/25", "2/25"], ["-14/75", "1/25", "86/75"]],
        "kemeny": "32/15",
    }
    assert result["mixing_time"] == 1
    assert result["reward"] == {
        "total": {},
        "average": "2",
        "discounted": {"rain": "900/49", "nice": "1300/49", "snow": "900/49"},
    }


def test_initial_distribution_averages_the_starts():
    result = load_json(models.RUIN, initial={"1": "1/2", "2": "1/2"}, steps=1)
    assert result["initial"]["absorption_time"] == "7/2"
    assert result["long_run"]["4"] == "3/8"
    assert result["distribution"] == {"0": "1/4", "1": "1/4", "2": "1/4", "3": "1/4", "4": "0"}


def test_pagerank_of_plain_links():
    result = load_json(models.LINKS, damping="0.85")
    assert result["long_run"] == {"a": "800/4049", "b": "1140/4049", "c": "2109/4049"}


def test_only_states_of_a_periodic_class_lack_a_limit():
    result = load_json()
    assert result["limit"] is None
    limits = result["limit_by_state"]
    assert [limits["s0"], limits["win"], limits["loss"]] == ["0", "1/2", "5/22"]
    assert [name for name, limit in limits.items() if limit is None] == ["check", "flee"]


def test_fit_reports_counts_and_estimates():
    result = load_json(models.SEQUENCE, fit=True)
    assert result["fit"]["counts"] == {"S": {"S": 2, "R": 2}, "R": {"S": 2, "R": 1}}
    assert result["transitions"]["R"] == {"S": "2/3", "R": "1/3"}
    assert result["fit"]["log_likelihood"] == pytest.approx(math.log(1 / 16 * 4 / 27))
    assert result["fit"]["intervals"]["S"]["R"] == pytest.approx([0.15004, 0.84996], abs=1e-5)


@pytest.mark.parametrize("precision", ["exact", "float"])
def test_rescaled_chain_is_not_called_exact(precision):
    result = load_json("0.3333 0.6666\n0.5 0.5\n", precision)
    assert "exact" not in result["accuracy"].lower()
    assert "rescaled" in " ".join(result["notes"]).lower()


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (models.OZ, {"start": "hail"}, "No state is called 'hail'"),
        (models.OZ, {"start": "rain", "initial": {"nice": 1}}, "got both"),
        (models.OZ, {"initial": {"nice": "1/2"}}, "got sum 1/2"),
        (models.OZ, {"time": 1}, "takes a number of steps"),
        (models.OZ, {"discount": "0.9"}, "needs rewards"),
        (models.OZ, {"rewards": {"nice": 1}, "discount": 1}, "less than 1; got 1"),
        (models.NORRIS_GENERATOR, {"steps": 2}, "takes a time"),
        (models.NORRIS_GENERATOR, {"time": -1}, "at least 0"),
        (models.RUIN, {"passage": True}, "irreducible"),
    ],
)
def test_invalid_question_is_refused(text, options, message):
    with pytest.raises(InputError, match=message):
        load_json(text, **options)

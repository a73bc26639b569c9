"""The bus's JSON, quantities and verdicts."""

import json
import math
from fractions import Fraction

import pytest
import sympy

from engine.analysis.bus.comparison import summarize_all_loads, summarize_comparison
from engine.analysis.bus.inputs import BusInputs
from engine.analysis.bus.results import BusAnalysis
from engine.analysis.export import format_report
from engine.analysis.quantity import parse_quantity_key
from engine.bus.model import ROUTINGS
from engine.bus.system import MEASURE_LABELS
from engine.document.text import format_inline
from engine.errors import InputError
from engine.numbers import NumberFormat


def analyze(precision="exact", **fields):
    return BusAnalysis(BusInputs(**fields), precision)


def load_json(**fields):
    return json.loads(format_report(analyze(**fields), "json"))


def test_json_has_the_course_values():
    result = load_json(max_loss="1%")
    assert result["shared"]["stationary"] == ["8/23", "8/23", "4/23", "2/23", "1/23"]
    assert result["separate"]["one_bus"] == ["4/7", "2/7", "1/7"]
    assert [result[setup]["wait"] for setup in result] == ["2/11", "1/3"]
    assert [result[setup]["fewest_places"] for setup in result] == [5, 5]
    assert [result[setup]["kendall"] for setup in result] == ["M/M/2/4", "2 × M/M/1/2"]


def test_unstable_setup_has_no_distribution():
    shared = load_json(arrival=2, places="inf")["shared"]
    assert (shared["stable"], shared["stationary"], shared["wait"]) == (False, [], "inf")


def test_short_simulation_has_null_bounds_and_the_required_arrivals():
    result = load_json(precision="float", arrival="1.98", places="inf", simulate=10_000)
    wait = result["shared"]["simulation"]["wait"]
    assert (wait["low"], wait["high"]) == (None, None)
    assert wait["required_arrivals"] > 10_000


@pytest.mark.parametrize(
    ("routing", "setup", "measure", "expected"),
    [
        ("random", "shared", "loss_probability", "ρ**4/(ρ**4 + 2*ρ**3 + 4*ρ**2 + 8*ρ + 8)"),
        ("random", "shared", "wait", "ρ**2*(ρ + 1)/(ρ**3 + 2*ρ**2 + 4*ρ + 4)/μ"),
        ("random", "separate", "wait", "ρ/(ρ + 2)/μ"),
        ("shortest", "separate", "loss_probability", "ρ**4/(ρ**4 + 2*ρ**3 + 4*ρ**2 + 6*ρ + 8)"),
    ],
)
def test_formulas_match_the_derived_ones(routing, setup, measure, expected):
    formula = load_json(symbolic=True, routing=routing)[setup][measure]
    assert sympy.cancel(f"{formula} - {expected.replace('ρ', '(λ/μ)')}") == 0


@pytest.mark.parametrize(
    "sizes",
    [
        *({"routing": routing, "places": 2} for routing in ROUTINGS),
        {"cores": 3, "routing": "shortest", "per_core": True},
        {"cores": 3, "places": "inf"},
        {"cores": 1, "shared_places": 3},
    ],
)
def test_formulas_evaluate_to_the_exact_numbers(sizes):
    rates = {"λ": Fraction(7, 5), "μ": Fraction(11, 13)}
    formulas, numbers = (
        load_json(symbolic=True, **sizes),
        load_json(arrival="7/5", service="11/13", **sizes),
    )
    for setup, values in numbers.items():
        pairs = [(formulas[setup][measure], values[measure]) for measure in MEASURE_LABELS]
        for formula, value in [
            *pairs,
            *zip(formulas[setup]["stationary"], values["stationary"], strict=False),
        ]:
            assert eval(formula, {}, rates) == Fraction(value)


def test_locked_rates_give_formulas_in_lambda_alone():
    shared = load_json(symbolic=True, locked=True)["shared"]
    assert (shared["loss_probability"], shared["lost_rate"], shared["wait"]) == (
        "1/23",
        "λ/23",
        "2/(11*λ)",
    )


def test_crossover_of_the_wait_is_one_plus_root_five():
    crossovers = load_json(symbolic=True)["crossovers"]
    assert crossovers == {"loss_probability": [], "wait": [pytest.approx(1 + math.sqrt(5))]}


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, "One bus is better here: 70% fewer messages lost and 45% less waiting."),
        ({"arrival": 6}, "Loss and wait disagree"),
        ({"arrival": 0}, "No message arrives"),
        ({"arrival": 3, "places": "inf"}, "Both are unstable"),
        ({"places": 0, "routing": "shortest"}, "equally well"),
        ({"shared_places": 0}, "fewer messages lost with two buses"),
        ({"cores": 1}, "P(a message waits) = 1/3"),
    ],
)
def test_verdict_at_the_current_load(fields, expected):
    assert expected in format_inline(summarize_comparison(analyze(**fields)), NumberFormat())


def test_verdict_for_all_loads_names_the_exact_crossover():
    text = format_inline(summarize_all_loads(analyze()), NumberFormat())
    assert "loses fewer messages at every load, and waits less exactly when ρ < 1 + √5" in text


@pytest.mark.parametrize(
    ("key", "expected"),
    [
        ("stationary[separate,0]", Fraction(16, 49)),
        ("utilisation[shared]", Fraction(11, 23)),
        ("waiting_probability[shared]", Fraction(6, 23)),
        ("fewest_places[shared]", 5),
        ("joint[1,2]", Fraction(2, 49)),
        ("generator[shared,2,2]", -3),
    ],
)
def test_quantity_has_its_value(key, expected):
    assert analyze().evaluate_quantity(parse_quantity_key(key)) == expected


@pytest.mark.parametrize(
    ("key", "message"),
    [
        ("wait[both]", "'shared' or 'separate'"),
        ("stationary[shared,5]", "from 0 to 4"),
        ("state[shared,x]", "not a state"),
        ("crossover[utilisation]", "loss_probability or wait"),
        ("simulated[shared,throughput,3]", "MEASURE must be one of"),
    ],
)
def test_bad_argument_is_named(key, message):
    with pytest.raises(InputError, match=message):
        analyze().evaluate_quantity(parse_quantity_key(key))


def test_oversized_formulas_are_refused_and_leave_the_numbers():
    sizes = {"places": 30, "routing": "shortest"}
    with pytest.raises(InputError, match="exceed the limit"):
        analyze("float", symbolic=True, **sizes)
    assert analyze("float", **sizes).get_formula("separate", "wait") is None

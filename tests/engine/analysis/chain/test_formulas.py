"""Formulas and their curves, against the exact solver and against sympy."""

import math
from fractions import Fraction
from random import Random

import pytest
import sympy

from engine.analysis.chain.formulas import build_parameter_chart, compute_formula, is_formula_valid
from engine.symbolic.rational import RationalFunction, substitute
from tests.engine.analysis.chain import models
from tests.engine.analysis.chain.models import analyze, list_keys, load_json, render

WEIGHTS = "1", "2", "a", "b"
TOO_LARGE = "\n".join(
    [
        *(f"{name} = 1/2" for name in "abcdefgh"),
        *(
            f"s{i} -> s{j} : ({'abcdefgh'[(i * j + i) % 8]} + {(i + j) % 5})/100"
            for i in range(14)
            for j in range(15)
            if i != j
        ),
        *(f"s{i} -> s{i} : rest" for i in range(14)),
    ]
)


@pytest.mark.parametrize("prefix", ["", "ctmc\n"])
@pytest.mark.parametrize("absorbing_count", [0, 2])
@pytest.mark.parametrize("seed", range(2))
def test_formulas_agree_with_the_exact_solver_at_random_rationals(seed, absorbing_count, prefix):
    random = Random(seed)
    values = {name: Fraction(random.randint(1, 96), 97) for name in "ab"}
    lines = models.write_random_chain(seed, 5, WEIGHTS, absorbing_count).splitlines()
    if prefix:
        lines = [line for line in lines if line.split()[0] != line.split()[2]]
    definitions = [f"{name} = {value}" for name, value in values.items()]
    text = prefix + "\n".join([*definitions, *lines])
    analysis = analyze(text, targets=("s3",), rewards={"s1": "a"}, discount="1/2")
    formulas = {key: compute_formula(analysis, key) for key in list_keys(analysis)}
    formulas = {key: x for key, x in formulas.items() if isinstance(x, RationalFunction)}
    assert len(formulas) > 20
    for key, formula in formulas.items():
        assert substitute(formula, values) == analysis.evaluate_quantity(key), key


@pytest.mark.parametrize("seed", range(3))
def test_fundamental_matrix_inverts_in_sympy(seed):
    result = load_json(models.write_random_chain(seed, 4, WEIGHTS, absorbing_count=1))
    names, transitions = result["transient"], result["transitions"]
    block = sympy.Matrix([[transitions[i].get(j, 0) for j in names] for i in names])
    product = (sympy.eye(len(names)) - block) * sympy.Matrix(result["fundamental"])
    assert product.applyfunc(sympy.cancel) == sympy.eye(len(names))


def test_formula_is_shared_by_all_values_of_a_parameter():
    first, second = (analyze(models.RUIN, "auto", parameters={"p": p}) for p in ("0.3", "0.4"))
    assert compute_formula(first, ("time", "2")) is compute_formula(second, ("time", "2"))


def test_chain_without_parameters_has_no_formula():
    assert compute_formula(analyze(models.OZ), ("stationary", "rain")) is None


@pytest.mark.parametrize(("value", "expected"), [("1/4", True), ("0", False)])
def test_formula_is_invalid_where_a_transition_vanishes(value, expected):
    assert is_formula_valid(analyze(models.VANISHING, parameters={"p": value})) is expected


def test_curve_is_solved_again_where_a_transition_vanishes():
    (series,) = build_parameter_chart(analyze(models.VANISHING), ("long_run", "win"), "p").series
    assert (series.xs[0], series.ys[0]) == (0, 0)
    assert set(series.ys[1:]) == {0.5}
    assert series.xs[-1] == 0.5


def test_curve_of_long_ruin_has_no_cancellation():
    analysis = analyze(models.RUIN, "auto", parameters={"N": 100})
    (series,) = build_parameter_chart(analysis, ("end", "50", "100"), "p").series
    for p, probability in zip(series.xs[1:-1], series.ys[1:-1], strict=True):
        assert math.isclose(probability, 1 / (1 + (1 / p - 1) ** 50), rel_tol=1e-9)


def test_curve_stops_short_of_a_pole():
    analysis = analyze("p = 1/2\na b p^3\na a rest")
    (series,) = build_parameter_chart(analysis, ("time", "a"), "p").series
    assert series.ys == pytest.approx([p**-3 for p in series.xs])
    assert 8 < max(series.ys) < 200


def test_curve_against_a_size_solves_each_size():
    (series,) = build_parameter_chart(analyze(models.RUIN), ("time", "1"), "N").series
    assert len(series.xs) > 5
    assert series.ys == pytest.approx([size - 1 for size in series.xs])


def test_too_large_formula_does_not_block_the_numbers():
    analysis = analyze(TOO_LARGE, "auto")
    assert compute_formula(analysis, ("time", "s0")) is None
    (series,) = build_parameter_chart(analysis, ("time", "s0"), "a").series
    assert len(series.xs) > 10
    assert "absorption takes" in render(analysis.build_report())


def test_too_large_formula_is_null_with_a_note():
    result = load_json(models.RUIN, symbolic=True, parameters={"N": 400})
    assert result["absorption_time"] is None
    assert result["absorbing"] == ["0", "400"]
    assert "Give values to the parameters" in " ".join(result["notes"])


def test_too_large_formula_leaves_the_rest_of_the_report():
    text = render(analyze(models.RUIN, symbolic=True, parameters={"N": 400}).build_report())
    assert "The communicating classes" in text
    assert "Give values to the parameters" in text

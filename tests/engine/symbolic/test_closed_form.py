"""Closed forms against published answers, matrix powers and the matrix exponential."""

import cmath
import math
import pickle
from fractions import Fraction

import numpy as np
import pytest
import scipy.linalg
import sympy

from engine.errors import InputError
from engine.symbolic.closed_form import decompose_exponential, decompose_powers
from engine.symbolic.evaluation import parse_value
from engine.symbolic.expression import format_python, format_text
from engine.symbolic.rational import substitute

POINT = {"p": Fraction(2, 7), "a": Fraction(1, 5), "b": Fraction(3, 11)}
NORRIS = "0 1 0; 0 1/2 1/2; 1/2 0 1/2"
MATRICES = {
    "complex": NORRIS,
    "surd": "1/2 1/2 0; 1/2 0 1/2; 0 0 1",
    "repeated": "1/2 1/2 0 0; 0 1/2 1/2 0; 0 0 1/2 1/2; 0 0 0 1",
    "nilpotent": "0 1 0; 0 0 1; 0 0 1",
    "cycle": "0 1 0; 0 0 1; 1 0 0",
    "general angle": "1/5 4/5 0; 0 1/2 1/2; 1/3 0 2/3",
    "diagonalisable": "0 1/2 1/2; 1/2 0 1/2; 1/2 1/2 0",
    "repeated pair": "0 1/2 1/2 0 0; 1/3 0 0 2/3 0; 0 0 0 1/2 1/2; 0 0 1/3 0 2/3; 0 0 0 0 1",
    "cubic": "1/2 1/2 0 0; 1/2 0 1/2 0; 1/2 0 0 1/2; 0 0 0 1",
    "repeated cubic": "0 1 0 0 0 0 0; 0 0 1 0 0 0 0; 1/2 0 0 1/2 0 0 0; 0 0 0 0 1 0 0; "
    "0 0 0 0 0 1 0; 0 0 0 1/2 0 0 1/2; 0 0 0 0 0 0 1",
    "two states": "1-a a; b 1-b",
    "ruin": "1 0 0 0 0; 1-p 0 p 0 0; 0 1-p 0 p 0; 0 0 1-p 0 p; 0 0 0 0 1",
    "parametric cycle": "1-p p 0; 0 1-p p; p 0 1-p",
    "parametric repeated": "1-p p 0; 0 1-p p; 0 0 1",
    "parametric diagonalisable": "1-2p p p; p 1-2p p; p p 1-2p",
    "denominators": "a/(a+b) b/(a+b); 1/2 1/2",
}


def parse_matrix(text):
    return np.array([[*map(parse_value, row.split())] for row in text.split(";")])


def to_floats(matrix):
    return np.array([[float(substitute(entry, POINT)) for entry in row] for row in matrix])


def evaluate_python(text, **variables):
    functions = {name: getattr(cmath, name) for name in ("sqrt", "exp", "cos", "sin", "pi")}
    functions["atan2"] = lambda y, x: math.atan2(y.real, x.real)
    return eval(text, {**functions, **{k: float(v) for k, v in POINT.items()}, **variables})


def evaluate_entries(decomposition, size, **variables):
    entry = decomposition.get_entry
    return [
        [evaluate_python(str(entry(i, j)), **variables) for j in range(size)] for i in range(size)
    ]


@pytest.mark.parametrize("name", MATRICES)
def test_formulas_equal_the_powers(name):
    matrix = parse_matrix(MATRICES[name])
    decomposition = decompose_powers(matrix)
    for n in (decomposition.valid_from, 7, 12):
        expected = np.linalg.matrix_power(to_floats(matrix), n)
        actual = evaluate_entries(decomposition, len(matrix), n=n)
        np.testing.assert_allclose(actual, expected, atol=1e-12)


@pytest.mark.parametrize("name", MATRICES)
def test_formulas_equal_the_exponential(name):
    matrix = parse_matrix(MATRICES[name])
    generator = 3 * (matrix - np.identity(len(matrix), dtype=int))
    actual = evaluate_entries(decompose_exponential(generator), len(matrix), t=0.7)
    np.testing.assert_allclose(actual, scipy.linalg.expm(0.7 * to_floats(generator)), atol=1e-12)


@pytest.mark.parametrize("name", MATRICES)
def test_eigenvalues_are_those_of_numpy(name):
    matrix = parse_matrix(MATRICES[name])
    roots = [
        evaluate_python(format_python(expression), i=1j) if expression else approximation
        for expression, approximation, multiplicity, _ in decompose_powers(matrix).eigenvalues
        for _ in range(multiplicity)
    ]
    np.testing.assert_allclose(np.poly(roots), np.poly(to_floats(matrix)), atol=1e-12)


@pytest.mark.parametrize("name", ["ruin", "denominators", "surd"])
def test_characteristic_polynomial_is_that_of_sympy(name):
    matrix = parse_matrix(MATRICES[name])
    expected = sympy.Matrix([[*map(str, row)] for row in matrix]).charpoly("x").as_expr()
    actual = sympy.sympify(format_python(decompose_powers(matrix).characteristic_polynomial))
    assert sympy.cancel(actual - expected) == 0


def test_power_of_norris():
    form = decompose_powers(parse_matrix(NORRIS)).get_entry(0, 0)
    assert form.format_text() == "1/5+(4/5)(1/2)ⁿ·cos(nπ/2)−(2/5)(1/2)ⁿ·sin(nπ/2)"


def test_exponential_of_norris():
    form = decompose_exponential(parse_matrix("-2 1 1; 1 -1 0; 2 1 -3")).get_entry(0, 0)
    assert form.format_text() == "3/8+e^(−2t)/4+3e^(−4t)/8"


def test_zero_eigenvalue_delays_the_formula():
    assert decompose_powers(parse_matrix(MATRICES["nilpotent"])).valid_from == 2


def test_minimal_polynomial_omits_needless_repeats():
    decomposition = decompose_powers(parse_matrix(MATRICES["parametric diagonalisable"]))
    assert format_text(decomposition.minimal_polynomial) == "(x−1)(x−(1−3p))"


def test_initial_conditions_are_the_first_distributions():
    start = [Fraction(1, 2), Fraction(1, 2), 0]
    conditions = decompose_powers(parse_matrix(NORRIS)).get_initial_conditions(start, 1)
    assert [condition.value for condition in conditions] == [0.5, 0.75, 0.375]


def test_closed_form_pickles():
    form = decompose_powers(parse_matrix(MATRICES["ruin"])).get_entry(2, 4)
    assert str(pickle.loads(pickle.dumps(form))) == str(form)


def test_cubic_factor_gives_numerical_roots():
    matrix = parse_matrix("1/2 1/2 0 0; 1/2 0 1/2 0; 1/2 0 0 1/2; 0 0 0 1")
    decomposition = decompose_powers(matrix)
    roots = [eigenvalue.approximation for eigenvalue in decomposition.eigenvalues]
    np.testing.assert_allclose(np.poly(roots), np.poly(to_floats(matrix)), atol=1e-12)
    assert not decomposition.get_entry(0, 0).is_exact
    assert decomposition.get_entry(3, 3).is_exact
    assert decomposition.get_entry(0, 3).terms[0].coefficient == Fraction(1)


def test_cubic_factor_with_a_parameter_has_no_closed_form():
    matrix = parse_matrix("1-p p 0 0; 1-p 0 p 0; 1-p 0 0 p; 0 0 0 1")
    with pytest.raises(InputError, match="degree 3"):
        decompose_powers(matrix).get_entry(0, 0)


def test_numerical_roots_of_high_degree_keep_their_accuracy():
    counts = np.random.default_rng(1).integers(1, 20, (12, 12))
    matrix = np.array([[Fraction(int(x), int(row.sum())) for x in row] for row in counts])
    form = str(decompose_powers(matrix).get_entry(0, 1))
    for step in range(4):
        expected = np.linalg.matrix_power(matrix.astype(float), step)[0, 1]
        assert evaluate_python(form, n=step) == pytest.approx(expected, abs=1e-12)


def test_too_many_numerical_roots_are_refused():
    cycle = np.roll(np.identity(13, dtype=int), 1, axis=1).tolist()
    with pytest.raises(InputError, match="more than 12 terms"):
        decompose_powers(cycle).get_entry(0, 0)


def test_large_matrix_is_refused():
    with pytest.raises(InputError, match="51 states"):
        decompose_powers(np.identity(51, dtype=int).tolist())

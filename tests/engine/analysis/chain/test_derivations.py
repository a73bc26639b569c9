"""Every quantity is derived from the transitions, and the steps reach the solver's value."""

import pickle
from fractions import Fraction

import pytest

from engine.analysis.chain.derivations.absorption import get_transient_mask
from engine.analysis.chain.derivations.first_step import create_time_system
from engine.analysis.chain.derivations.stationary import derive_class_distribution
from engine.analysis.chain.quantities import QUANTITIES
from engine.document.blocks import Equation, Paragraph
from engine.document.text import render_lines
from engine.numbers import NumberFormat
from tests.engine.analysis.chain import models
from tests.engine.analysis.chain.models import analyze, derive, list_keys, render

CASES = {
    "checkmate": (None, {"targets": ("win",), "initial": {"s0": "1/2", "check": "1/2"}}),
    "oz": (models.OZ, {"targets": ("snow",), "discount": "0.9"}),
    "ruin": (models.RUIN, {"targets": ("4",), "symbolic": True}),
    "two states": (models.TWO_STATES, {"targets": ("y",)}),
    "generator": (models.NORRIS_GENERATOR, {"targets": ("2",), "discount": "1/2"}),
    "absorbing rates": (models.ABSORBING_RATES, {"targets": ("dead",)}),
    "links": (models.LINKS, {"targets": ("c",), "damping": "0.85"}),
    "sequence": (models.SEQUENCE, {"targets": ("R",), "fit": True}),
}


def analyze_case(name, precision="exact"):
    text, options = CASES[name]
    return analyze(text, precision, rewards={options["targets"][0]: 2}, **options)


def get_return_value(generator):
    while True:
        try:
            next(generator)
        except StopIteration as stop:
            return stop.value


@pytest.mark.parametrize("precision", ["exact", "float"])
@pytest.mark.parametrize("name", CASES)
def test_every_cell_has_a_summary_and_a_derivation_that_pickles(name, precision):
    analysis = analyze_case(name, precision)
    for key in list_keys(analysis):
        first, second = analysis.summarize_quantity(key)
        assert isinstance(first, Paragraph), key
        assert isinstance(second, Paragraph | Equation), key
        blocks = pickle.loads(pickle.dumps(analysis.derive_quantity(key)))
        assert render_lines(blocks, NumberFormat(), 75), key


def test_the_cases_cover_every_quantity_of_a_table():
    names = {key[0] for name in CASES for key in list_keys(analyze_case(name))}
    assert set(QUANTITIES) - names == {"interval_low", "interval_high"}


@pytest.mark.parametrize("seed", range(12))
def test_written_elimination_reaches_the_solvers_times(seed):
    chain = analyze(models.write_random_chain(seed, 9, absorbing_count=1)).chain
    system = create_time_system(chain, t"t", get_transient_mask(chain))
    times = get_return_value(system.derive(0, solves_all=True))
    assert times == dict(enumerate(chain.absorption_times))


@pytest.mark.parametrize(
    "text",
    [
        *(models.write_random_chain(seed, 8) for seed in range(6)),
        models.write_random_chain(0, 4, ("1", "a")),
        models.BIRTH_DEATH_RATES,
        models.NORRIS_GENERATOR,
        "i -> i+1 : 1-i/12 for i in 0..11\ni -> i-1 : i/12 for i in 1..12",
    ],
)
def test_written_balance_equations_reach_the_solvers_distribution(text):
    analysis = analyze(text)
    shares = get_return_value(derive_class_distribution(analysis, 1))
    assert shares == dict(enumerate(analysis.chain.stationary_by_state))


@pytest.mark.parametrize(
    ("text", "options", "key", "expected"),
    [
        (models.OZ, {}, "stationary[rain]", "π[nice] = 1/4 · π[rain] + 1/4 · π[snow]"),
        (models.OZ, {}, "stationary[rain]", "3/4 · π[nice] = 3/8 · π[rain]"),
        (models.OZ, {}, "stationary[rain]", "1 = (1 + 1/2 + 1) π[rain]"),
        (models.OZ, {}, "return[nice]", "1 ÷ (1/5) = 5"),
        (models.OZ, {"targets": ("snow",)}, "hit_time[rain]", "3/8 · m[rain] = 5/4"),
        (models.OZ, {}, "power[n,rain,snow]", "det(xI − P) = (x − 1)(x − 1/4)(x + 1/4)"),
        (models.OZ, {}, "law[2,snow]", "1/2 · 1/4 + 1/4 · 1/2 + 1/4 · 1/2 = 3/8"),
        (models.RUIN, {}, "N[2,1]", "= 1/2 + 1/4 + 1/8 + 1/16 + 1/32 + … = 1"),
        (models.RUIN, {}, "N[2,1]", "R₂ ← R₂ + 1/2 · R₁"),
        (models.RUIN, {}, "end[2,4]", "From state 2, the chain ends in state 4"),
        (models.RUIN, {"symbolic": True}, "time[2]", "t[2] = 1 + (1 − p) t[1] + p t[3]"),
        (models.RUIN, {"parameters": {"N": 20}}, "time[10]", "Substitute for t[19]"),
        (models.RUIN, {"parameters": {"N": 50}}, "time[10]", "49 such equations"),
        (models.BIRTH_DEATH_RATES, {}, "stationary[2]", "3 π[1] = 2 π[0]  ⇒  π[1] = 2/3 · π[0]"),
        (models.NORRIS_GENERATOR, {}, "power[t,0,0]", "P(t)[0,0] = c₁ + c₂ e⁻²ᵗ + c₃ e⁻⁴ᵗ"),
        (models.ABSORBING_RATES, {}, "time[up]", "5/2 · t[up] = 1 + 2 t[worn]"),
        (None, {}, "class[check]", "check → flee → check"),
    ],
)
def test_derivation_shows_the_step(text, options, key, expected):
    assert expected in derive(analyze(text, **options), key)


@pytest.mark.parametrize(
    ("last_line", "key", "expected"),
    [("", "time[a]", "1e-60 t[a] = 1"), ("c -> a 1", "stationary[c]", "π[a] = 1e+60 π[c]")],
)
def test_probability_that_rounds_to_one_leaves_the_system_solvable(last_line, key, expected):
    text = f"a -> b 1e-30\na -> a rest\nb -> a rest\nb -> c 1e-30\n{last_line}"
    assert expected in derive(analyze(text, "float"), key)


def test_elimination_ends_with_the_answer():
    analysis = analyze(models.OZ, targets=("snow",))
    assert derive(analysis, "hit_time[rain]").splitlines()[-1].strip() == "m[rain] = 10/3 ≈ 3.333"


def test_phase_limits_average_to_the_long_run_fraction():
    analysis = analyze()
    table = next(b for b in analysis.derive_quantity(("limit", "check")) if hasattr(b, "rows"))
    total = sum(limit for _, limit in table.rows)
    assert total / 2 == analysis.evaluate_quantity(("long_run", "check")) == Fraction(3, 22)


def test_state_names_are_not_read_as_notation():
    analysis = analyze('"a/b$" -> "x_1^2" 1/2\n"a/b$" -> "a/b$" 1/2\n')
    assert "t[a/b$] = 2" in render(analysis.derive_quantity(("time", "a/b$")))

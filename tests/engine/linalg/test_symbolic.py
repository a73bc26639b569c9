"""Formulas against known answers, against sympy, and against the exact solver at random points."""

from fractions import Fraction
from random import Random

import numpy as np
import pytest
import sympy

from engine.chain import Chain
from engine.ctmc import ContinuousChain
from engine.linalg import FormulaSizeError
from engine.symbolic.rational import substitute
from tests.engine.chain.chains import create_random_rows, create_ruin

WEIGHTS = "p", "q", "1-p", "pq", "2", "1/(1+q)"


def create_random_chain(seed):
    random = Random(seed)
    rows = create_random_rows(seed, max_size=6)
    weights = [[random.choice(WEIGHTS) if value else "0" for value in row] for row in rows]
    return Chain(weights, normalise=True)


def create_grid(side):
    """The rates of two queues in tandem."""
    cells = [(first, second) for first in range(side) for second in range(side)]
    moves = {(1, 0): "λ", (-1, 1): "μ", (0, -1): "μ"}
    return ContinuousChain(
        {
            (x, y): {
                (x + dx, y + dy): rate
                for (dx, dy), rate in moves.items()
                if (x + dx, y + dy) in cells
            }
            for x, y in cells
        }
    )


def collect_results(chain):
    hitting = chain.hitting(1)
    results = [
        chain.fundamental,
        chain.absorption_times,
        chain.absorption_variances,
        chain.absorption_probabilities,
        chain.stationary,
        chain.return_times,
        chain.long_run(),
        hitting.probability,
        hitting.time,
        hitting.conditional_time,
    ]
    if not chain.is_continuous:
        results += [chain.distribution(3), chain.power(2)]
    if chain.is_irreducible:
        results += [chain.passage.times, chain.passage.z]
    return np.concatenate([result.ravel() for result in results])


@pytest.mark.parametrize("seed", range(20))
def test_formulas_match_the_exact_solver_at_a_random_point(seed):
    chain, random = create_random_chain(seed), Random(seed)
    point = {name: Fraction(random.randint(1, 96), 97) for name in "pq"}
    actual = [str(substitute(formula, point)) for formula in collect_results(chain)]
    assert actual == [str(value) for value in collect_results(chain.substitute(point))]


def test_state_elimination_on_a_grid_matches_the_exact_solver():
    chain, point = create_grid(3), {"λ": Fraction(3, 7), "μ": Fraction(5, 4)}
    actual = [str(substitute(formula, point)) for formula in collect_results(chain)]
    assert actual == [str(value) for value in collect_results(chain.substitute(point))]


def test_gamblers_ruin_has_the_known_formulas():
    chain = create_ruin(4, "p")
    assert str(chain.absorption_probabilities[1, 1]) == "p**2/(2*p**2 - 2*p + 1)"
    assert str(chain.absorption_times[1]) == "2/(2*p**2 - 2*p + 1)"


def test_fundamental_matrix_matches_sympy():
    rows = [["p/2", "q/3", "1/5", "rest"], ["q", 0, "p q", "rest"], ["1/2", "p/4", "q/4", "rest"]]
    chain = Chain([*rows, [0, 0, 0, 1]])
    inner = sympy.Matrix(chain.get_block(chain.transient, chain.transient).astype(str))
    product = sympy.Matrix(chain.fundamental.astype(str)) * (sympy.eye(3) - inner)
    assert product.applyfunc(sympy.cancel) == sympy.eye(3)


def create_dense_chain(size):
    random = Random(0)
    rows = [[f"x{random.randrange(12)}/{size + 1}" for _ in range(size)] for _ in range(size)]
    return Chain([*([*row, "rest"] for row in rows), [0] * size + [1]])


@pytest.mark.parametrize(
    "compute",
    [
        lambda: create_dense_chain(14).absorption_times,
        lambda: create_dense_chain(14).distribution(20),
        lambda: create_ruin(400, "p").absorption_times,
        lambda: create_ruin(100, "p").fundamental,
        lambda: create_ruin(4, "p").power(10**9),
    ],
)
def test_formula_that_is_too_large_is_refused(compute):
    with pytest.raises(FormulaSizeError):
        compute()


def test_refused_factorization_is_not_repeated():
    chain = create_dense_chain(14)
    with pytest.raises(FormulaSizeError) as first:
        _ = chain.absorption_times
    with pytest.raises(FormulaSizeError) as second:
        _ = chain.fundamental
    assert second.value is first.value

"""Chains with parameters, and closed forms.

Formulas are compared by their values at one rational point.
"""

from fractions import Fraction
from functools import partial
from random import Random

lazy import stormpy
lazy import sympy
lazy from sympy.polys.matrices import DomainMatrix

from tests.benchmarks.chain import create_storm_query
from tests.benchmarks.harness import Case, Peer, run_cases
lazy from engine.chain import Chain
lazy from engine.symbolic.evaluation import parse_value

PARAMETERS = "p", "q", "r"
POINT = {"p": Fraction(2, 7), "q": Fraction(3, 11), "r": Fraction(5, 13), "n": 17}


def create_ruin(size, seed):
    rows = {state: {state - 1: "1-p", state + 1: "p"} for state in range(1, size - 1)}
    return {0: {0: "1"}, **rows, size - 1: {size - 1: "1"}}


def create_dense_rows(size, seed):
    """Return `size` transient states and two absorbing ones. Each row depends on each parameter."""
    random, rows = Random(seed), {}
    for state in range(size):
        counts = [random.randint(1, 9) for _ in range(size + 2)]
        row = {target: f"{count}/{sum(counts)}" for target, count in enumerate(counts)}
        for name in PARAMETERS:
            first, second = random.sample(range(size + 2), 2)
            row[first] += f"+{name}/{4 * sum(counts)}"
            row[second] += f"-{name}/{4 * sum(counts)}"
        rows[state] = row
    return rows | {state: {state: "1"} for state in (size, size + 1)}


def create_ehrenfest(size, seed):
    """Return a lazy Ehrenfest urn, whose eigenvalues are rational and distinct."""
    ball_count, mobility = size - 1, Fraction(1, 2 + seed % 3)
    rows = [[Fraction(0)] * size for _ in range(size)]
    for state, row in enumerate(rows):
        row[state - 1] += mobility * state / ball_count
        row[(state + 1) % size] += mobility * (ball_count - state) / ball_count
        row[state] += 1 - mobility
    return rows


def create_pure_birth(size, seed):
    """Return a chain that stays or moves up. Its eigenvalues repeat, and it is defective."""
    random, rows = Random(seed), [[Fraction(0)] * size for _ in range(size)]
    for state, row in enumerate(rows):
        row[state] = Fraction(random.randint(1, 5), 6)
        row[min(state + 1, size - 1)] += 1 - row[state]
    return rows


def evaluate_formula(formula):
    """Return the value at POINT of a formula of any of the libraries."""
    return str(sympy.sympify(str(formula)).subs(POINT))


def parse_rows(rows):
    return {i: {j: parse_value(text) for j, text in row.items()} for i, row in rows.items()}


def prepare_absorption(create_rows, size, seed):
    """As for Storm, the model is built in advance."""
    chain = Chain(create_rows(size, seed))
    return lambda: partial(evaluate_formula, chain.hitting(chain.size - 1).probability[size // 2])


def prepare_storm_absorption(create_rows, size, seed):
    rows = create_rows(size, seed)
    query = create_storm_query(rows, size // 2, stormpy.RationalFunction, PARAMETERS)
    return lambda: partial(evaluate_formula, query())


def prepare_fundamental(create_rows, size, seed):
    rows = parse_rows(create_rows(size, seed))
    return lambda: partial(evaluate_formula, Chain(rows).fundamental[0, 1])


def prepare_sympy_fundamental(create_rows, size, seed):
    """`inv_den` is sympy's fastest method. Its entries are then reduced, as ours are."""
    rows = create_rows(size, seed)
    transient = [state for state, row in rows.items() if len(row) > 1]
    inner = sympy.Matrix([[sympy.sympify(rows[i].get(j, 0)) for j in transient] for i in transient])
    system = DomainMatrix.from_Matrix(sympy.eye(len(transient)) - inner)

    def work():
        numerators, denominator = system.inv_den()
        inverse = numerators.to_field() / denominator
        return lambda: evaluate_formula(inverse[0, 1].element.as_expr())

    return work


def prepare_powers(create_rows, size, seed):
    rows = create_rows(size, seed)

    def work():
        decomposition = Chain(rows).compute_closed_form()
        entries = [decomposition.get_entry(i, j) for i in range(size) for j in range(size)]
        return partial(evaluate_formula, entries[1])

    return work


def prepare_sympy_powers(create_rows, size, seed):
    rows, exponent = create_rows(size, seed), sympy.Symbol("n", integer=True, positive=True)

    def work():
        sympy.core.cache.clear_cache()
        return partial(evaluate_formula, (sympy.Matrix(rows) ** exponent)[0, 1])

    return work


def create_case(name, sizes, create_rows, prepare, peer_name, prepare_peer):
    peer = Peer(peer_name, partial(prepare_peer, create_rows))
    return Case(name, sizes, partial(prepare, create_rows), [peer])


ABSORPTION = prepare_absorption, "Storm", prepare_storm_absorption
FUNDAMENTAL = prepare_fundamental, "sympy", prepare_sympy_fundamental
POWERS = prepare_powers, "sympy", prepare_sympy_powers
CASES = [
    create_case("Absorption, gambler's ruin in p", (30, 100), create_ruin, *ABSORPTION),
    create_case("Absorption, dense in p, q and r", (6, 8), create_dense_rows, *ABSORPTION),
    create_case("N, gambler's ruin in p", (10, 30), create_ruin, *FUNDAMENTAL),
    create_case("N, dense in p, q and r", (4, 6), create_dense_rows, *FUNDAMENTAL),
    create_case("Pⁿ, Ehrenfest urn", (3, 6, 11), create_ehrenfest, *POWERS),
    create_case("Pⁿ, repeated eigenvalues", (6, 11), create_pure_birth, *POWERS),
]


def run(settings):
    run_cases(settings, "Formulas", CASES)

"""Chains in floats and in fractions, in discrete and in continuous time."""

from fractions import Fraction
from functools import partial
from pathlib import Path

import numpy as np
lazy import pydtmc
lazy import quantecon
lazy import stormpy
lazy from deeptime.markov.tools import analysis as deeptime_analysis
lazy from scipy.linalg import expm
lazy from scipy.sparse import csr_array, diags_array, eye_array
lazy from scipy.sparse.linalg import bicgstab, expm_multiply, splu
lazy from sympy import QQ
lazy from sympy.polys.matrices import DomainMatrix

from tests.benchmarks.harness import Case, Peer, run_cases
lazy from engine.chain import Chain
lazy from engine.ctmc import ContinuousChain

PATH_STEPS = 1_000_000


def create_dense_matrix(size, seed, absorbing_count=0):
    """Return a random stochastic matrix whose last states are absorbing."""
    matrix = np.random.default_rng(seed).random((size, size))
    matrix[size - absorbing_count :] = np.eye(absorbing_count, size, size - absorbing_count)
    return matrix / matrix.sum(axis=1, keepdims=True)


def create_exact_matrix(size, seed):
    """Return rows of Fractions, for `size` transient states and one absorbing state."""
    counts = np.random.default_rng(seed).integers(1, 10, (size + 1, size + 1))
    counts[-1, :-1] = 0
    return [[Fraction(count, sum(row)) for count in row] for row in counts.tolist()]


def create_exact_line(size, seed):
    """Return gambler's ruin as a dictionary of dictionaries of Fractions."""
    up = Fraction(2 + seed % 3, 5 + 2 * (seed % 3))
    rows = {state: {state - 1: 1 - up, state + 1: up} for state in range(1, size - 1)}
    return {0: {0: Fraction(1)}, **rows, size - 1: {size - 1: Fraction(1)}}


def create_sparse_matrix(shape, size, seed):
    """Return a walk on a line, a grid or a random graph, and its number of transient states."""
    generator, side = np.random.default_rng(seed), round(size**0.5)
    size = side * side if shape == "grid" else size
    states, absorbing_count = np.arange(size), size // 100 if shape == "random" else 1
    if shape == "line":
        targets = np.clip(states[:, None] + [-1, 1], 0, size - 1)
    elif shape == "grid":
        row, column = np.divmod(states, side)
        rows, columns = row[:, None] + [-1, 1, 0, 0], column[:, None] + [0, 0, -1, 1]
        targets = np.clip(rows, 0, side - 1) * side + np.clip(columns, 0, side - 1)
    else:
        targets = generator.integers(size, size=(size, 4))
    targets[-absorbing_count:] = states[-absorbing_count:, None]
    weights = np.ones(targets.shape) if shape == "line" else 0.5 + generator.random(targets.shape)
    weights /= weights.sum(axis=1, keepdims=True)
    entries = weights.ravel(), (states.repeat(targets.shape[1]), targets.ravel())
    return csr_array(entries, shape=(size, size)), size - absorbing_count


def create_generator(shape, size, seed):
    if shape == "dense":
        return 10 * (create_dense_matrix(size, seed) - np.eye(size))
    rates = 10 * create_sparse_matrix(shape, size, seed)[0]
    return rates - diags_array(rates.sum(axis=1))


def prepare_stationary(size, seed):
    matrix = create_dense_matrix(size, seed)

    def work():
        chain = Chain(matrix)
        return [len(chain.classes), chain.classes[0].period, *chain.stationary[0][:5]]

    return work


def prepare_quantecon_stationary(size, seed):
    matrix = create_dense_matrix(size, seed)

    def work():
        chain = quantecon.MarkovChain(matrix)
        stationary = chain.stationary_distributions[0][:5]
        return [len(chain.communication_classes), chain.period, *stationary]

    return work


def prepare_absorption(size, seed):
    matrix = create_dense_matrix(size, seed, absorbing_count=2)

    def work():
        chain = Chain(matrix)
        return [chain.absorption_times[0], *chain.absorption_probabilities[0]]

    return work


def prepare_pydtmc_absorption(size, seed):
    matrix = create_dense_matrix(size, seed, absorbing_count=2)

    def work():
        chain = pydtmc.MarkovChain(matrix)
        return [chain.absorption_times("mean")[0], *chain.absorption_probabilities()[:, 0]]

    return work


def prepare_fundamental(create_matrix, size, seed):
    matrix = create_matrix(size, seed)
    return lambda: Chain(matrix).fundamental[0, :5]


def prepare_sympy_fundamental(size, seed):
    rows = [
        [QQ(*x.as_integer_ratio()) for x in row[:-1]] for row in create_exact_matrix(size, seed)
    ]

    def work():
        inverse = (DomainMatrix.eye(size, QQ) - DomainMatrix(rows[:-1], (size, size), QQ)).inv()
        return [Fraction(str(value)) for value in inverse.to_list()[0][:5]]

    return work


def prepare_hitting(size, seed):
    matrix = create_dense_matrix(size, seed)
    return lambda: Chain(matrix).hitting([0]).time


def prepare_deeptime_hitting(size, seed):
    matrix = create_dense_matrix(size, seed)
    return lambda: deeptime_analysis.mfpt(matrix, 0)


def prepare_exact_line(size, seed):
    """As for Storm, the model is built in advance."""
    chain = Chain(create_exact_line(size, seed))
    return lambda: partial(str, chain.hitting(size - 1).probability[size // 2])


def prepare_released_exact_line(size, seed):
    rows = [[row.get(j, 0) for j in range(size)] for row in create_exact_line(size, seed).values()]
    chain = Chain(rows)
    return lambda: partial(str, chain.hitting([size - 1]).probability[size // 2])


def create_storm_query(rows, start, value_type, parameters=()):
    """Return a function that has Storm compute the probability of reaching the last state.

    The model is built in advance. Of Storm's exact solvers, Eigen's was the fastest on these cases.
    """
    lines = ["dtmc", *(f"const double {name};" for name in parameters), "module chain"]
    lines.append(f"s : [0..{len(rows) - 1}] init {start};")
    for source, row in rows.items():
        updates = " + ".join(f"({weight}):(s'={target})" for target, weight in row.items())
        lines.append(f"[] s={source} -> {updates};")
    lines += ["endmodule", f'label "goal" = s={len(rows) - 1};']
    Path("chain.pm").write_text("\n".join(lines))
    model = stormpy.build_model[value_type](stormpy.parse_prism_program("chain.pm"))
    query, environment = stormpy.parse_property('P=? [F "goal"]'), stormpy.environments.exact()
    solver_type = stormpy.environments.EquationSolverType.EIGEN
    environment.solver().set_linear_equation_solver_type(solver_type)
    return lambda: stormpy.model_checking(model, query, environment=environment).get_value(0)


def prepare_storm_exact_line(size, seed):
    query = create_storm_query(create_exact_line(size, seed), size // 2, stormpy.Rational)
    return lambda: partial(str, query())


def prepare_sparse_times(shape, size, seed):
    matrix, _ = create_sparse_matrix(shape, size, seed)
    return lambda: Chain(matrix).absorption_times[:5]


def prepare_scipy_times(shape, size, seed):
    matrix, count = create_sparse_matrix(shape, size, seed)

    def work():
        system, ones = eye_array(count, format="csr") - matrix[:count, :count], np.ones(count)
        if shape == "random":
            return bicgstab(system, ones, rtol=1e-11)[0][:5]
        ordering = "NATURAL" if shape == "line" else "MMD_AT_PLUS_A"
        return splu(system.tocsc(), ordering).solve(ones)[:5]

    return work


def prepare_sample_path(size, seed):
    matrix = create_dense_matrix(size, seed)
    return lambda: Chain(matrix).simulate(PATH_STEPS, seed=seed)[::10].mean()


def prepare_quantecon_sample_path(size, seed):
    matrix = create_dense_matrix(size, seed)
    return lambda: quantecon.MarkovChain(matrix).simulate(PATH_STEPS, 0, None, seed)[::10].mean()


def prepare_distant_distribution(size, seed):
    matrix = create_dense_matrix(size, seed)
    return lambda: Chain(matrix).distribution(10**9)[:5]


def prepare_transient(shape, size, seed):
    generator = create_generator(shape, size, seed)
    return lambda: ContinuousChain(generator).distribution(10)[:3]


def prepare_scipy_transient(shape, size, seed):
    generator = create_generator(shape, size, seed)
    start = np.eye(1, generator.shape[0])[0]
    return lambda: expm_multiply(10 * generator.T, start)[:3]


def prepare_transition_function(size, seed):
    generator = create_generator("dense", size, seed)
    return lambda: ContinuousChain(generator).transition_matrix(10)[0]


def prepare_scipy_transition_function(size, seed):
    generator = create_generator("dense", size, seed)
    return lambda: expm(10 * generator)[0]


def create_released_case(name, sizes, prepare, peers=(), tolerance=1e-9):
    """Return a case whose side also runs on the last release."""
    return Case(name, sizes, prepare, peers, prepare, tolerance)


CASES = [
    create_released_case(
        "Classes, period and π, dense",
        (10, 100, 1_000),
        prepare_stationary,
        [Peer("QuantEcon", prepare_quantecon_stationary)],
    ),
    create_released_case(
        "Absorption, dense",
        (10, 100, 1_000),
        prepare_absorption,
        [Peer("PyDTMC", prepare_pydtmc_absorption)],
    ),
    create_released_case(
        "N, dense",
        (10, 1_000),
        partial(prepare_fundamental, partial(create_dense_matrix, absorbing_count=2)),
    ),
    create_released_case(
        "Hitting times, dense",
        (100, 1_000),
        prepare_hitting,
        [Peer("deeptime", prepare_deeptime_hitting)],
    ),
    create_released_case(
        "Exact N, dense",
        (6, 60),
        partial(prepare_fundamental, create_exact_matrix),
        [Peer("sympy", prepare_sympy_fundamental)],
        tolerance=0,
    ),
    Case(
        "Exact absorption, line",
        (200,),
        prepare_exact_line,
        [Peer("Storm", prepare_storm_exact_line)],
        prepare_released_exact_line,
    ),
    Case(
        "Exact absorption, line",
        (1_000, 2_000),
        prepare_exact_line,
        [Peer("Storm", prepare_storm_exact_line)],
    ),
    *(
        create_released_case(
            f"Absorption times, sparse {shape}",
            (10_000, 100_000),
            partial(prepare_sparse_times, shape),
            [Peer(solver_name, partial(prepare_scipy_times, shape))],
            tolerance=1e-5,
        )
        for shape, solver_name in (("line", "splu"), ("grid", "splu"), ("random", "bicgstab"))
    ),
    Case(
        "Sample path of 10⁶ steps",
        (10, 1_000),
        prepare_sample_path,
        [Peer("QuantEcon", prepare_quantecon_sample_path)],
        tolerance=0.02,
    ),
    create_released_case("Distribution after 10⁹ steps", (50, 500), prepare_distant_distribution),
    *(
        Case(
            f"Distribution at time t, {shape}",
            sizes,
            partial(prepare_transient, shape),
            [Peer("expm_multiply", partial(prepare_scipy_transient, shape))],
        )
        for shape, sizes in (("dense", (10, 1_000)), ("grid", (10_000, 100_000)))
    ),
    Case(
        "P(t), dense",
        (10, 500),
        prepare_transition_function,
        [Peer("expm", prepare_scipy_transition_function)],
    ),
]


def run(settings):
    run_cases(settings, "Chains", CASES)

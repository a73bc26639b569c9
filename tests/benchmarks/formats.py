"""Fitting a chain to data, expanding rules, and reading files."""

from functools import partial

import numpy as np
lazy from deeptime.markov import TransitionCountEstimator
lazy from deeptime.markov.msm import MaximumLikelihoodMSM

from tests.benchmarks.harness import Case, Peer, run_cases
lazy from engine.estimation import fit_chain
lazy from engine.formats.chain.loading import parse_chain


def create_sequence(state_count, step_count, seed):
    return np.random.default_rng(seed).integers(0, state_count, step_count)


def prepare_fit(state_count, size, seed):
    """The answer is the first row of the estimate."""
    sequence = create_sequence(state_count, size, seed)
    return lambda: fit_chain(sequence).chain.transitions.get_row(0)[1].astype(float)


def prepare_deeptime_fit(state_count, size, seed):
    sequence = create_sequence(state_count, size, seed)

    def fit():
        counts = TransitionCountEstimator(1, "sliding").fit_fetch(sequence)
        row = MaximumLikelihoodMSM(reversible=False).fit_fetch(counts).transition_matrix[0]
        return row[row > 0]

    return fit


def write_rules(size, seed):
    return f"i -> i+1 : 0.4 for i in 1..{size - 2}\ni -> i-1 : 0.6 for i in 1..{size - 2}\n"


def write_transitions(size, seed):
    return "".join(f"{i} -> {i + 1} 0.4\n{i} -> {i - 1} 0.6\n" for i in range(1, size - 1))


def write_matrix(size, seed):
    rows = np.random.default_rng(seed).dirichlet(np.ones(size), size).tolist()
    return "".join(",".join(map(repr, row)) + "\n" for row in rows)


def write_event_log(size, seed):
    times, visitors, rooms = np.random.default_rng(seed).integers(0, [10**9, 999, 9], (size, 3)).T
    rows = map("{},{},room {}\n".format, times, visitors, rooms, strict=True)
    return "fit\ntime,visitor,room\n" + "".join(rows)


def prepare_reading(write_text, size, seed):
    text = write_text(size, seed)
    return lambda: parse_chain(text, exact=False).size


def run(settings):
    fits = [
        Case(
            f"Fit {state_count:,} states",
            [10**5, 10**7],
            partial(prepare_fit, state_count),
            [Peer("deeptime", partial(prepare_deeptime_fit, state_count))],
        )
        for state_count in (10, 100, 1_000)
    ]
    run_cases(settings, "Fitting a sequence", fits)
    readings = [
        Case("Expand rules", [100, 100_000], partial(prepare_reading, write_rules)),
        Case(
            "Read the same transitions", [100, 100_000], partial(prepare_reading, write_transitions)
        ),
        Case("Read a dense matrix", [10, 1_000], partial(prepare_reading, write_matrix)),
        Case("Read and fit an event log", [300_000], partial(prepare_reading, write_event_log)),
    ]
    run_cases(settings, "Reading text", readings)

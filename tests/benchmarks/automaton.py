"""Learning an automaton from words: its time, and ALERGIA's perplexity on held-out words."""

import math
from functools import partial
from random import Random

import numpy as np
lazy from aalpy.learning_algs import run_Alergia

from tests.benchmarks.harness import Case, Peer, print_header, print_row, run_cases
from tests.benchmarks.harness.cases import measure_sides
lazy from engine.automaton import learn

GENERATOR_COUNT = 10
GENERATOR_STATES = 6
HELD_OUT_WORDS = 3_000
PERPLEXITY_TITLE = "ALERGIA's held-out perplexity"


def create_uniform_words(count, seed):
    random = Random(seed)
    return ["".join(random.choices("abcd", k=15)) for _ in range(count)]


def sample_random_automaton(count, seed):
    """Return training words and held-out words of one random deterministic automaton."""
    random = Random(seed)
    weights = [
        [*(random.random() ** 2 + 0.05 for _ in "abc"), 0.05 + random.random() / 3]
        for _ in range(GENERATOR_STATES)
    ]
    successors = [[random.randrange(GENERATOR_STATES) for _ in "abc"] for _ in weights]

    def sample_word():
        state, word = 0, ""
        while (code := random.choices(range(4), weights[state])[0]) < 3:
            state, word = successors[state][code], word + "abc"[code]
        return word

    return [[sample_word() for _ in range(size)] for size in (count, HELD_OUT_WORDS)]


def prepare_learning(method, size, seed):
    """The answer is the probability that a word starts with a."""
    words = create_uniform_words(size, seed)

    def learn_words():
        automaton = learn(words, method).automaton
        arcs = np.flatnonzero(automaton.sources == 0)
        counts = automaton.counts[arcs]
        return counts[automaton.codes[arcs] == automaton.alphabet.index("a")].sum() / counts.sum()

    return learn_words


def learn_with_aalpy(words):
    return run_Alergia([["start", *word, "end"] for word in words], "mc", eps=0.05)


def follow_aalpy_arc(state, symbol):
    return next((arc for arc in state.transitions if arc[0].output == symbol), (None, 0))


def prepare_aalpy_learning(size, seed):
    words = create_uniform_words(size, seed)
    return lambda: follow_aalpy_arc(learn_with_aalpy(words).initial_state, "a")[1]


def train_scorer(words):
    return learn(words, "alergia").automaton.log_probability


def train_aalpy_scorer(words):
    model = learn_with_aalpy(words)

    def compute_log_probability(word):
        state, bits = model.initial_state, 0
        for symbol in [*word, "end"]:
            state, probability = follow_aalpy_arc(state, symbol)
            if not probability:
                return -math.inf
            bits += math.log2(probability)
        return bits

    return compute_log_probability


def prepare_scores(train, size, seed):
    """The answer is log₂ of the probability of each held-out word of each generator."""
    samples = (sample_random_automaton(size, seed + index) for index in range(GENERATOR_COUNT))
    scores = [list(map(train(words), held_out)) for words, held_out in samples]
    return lambda: scores


def print_perplexity(settings, size):
    """Print the perplexity for each symbol, over the words that both models accept."""
    peer = Peer("AALpy", partial(prepare_scores, train_aalpy_scorer))
    case = Case(PERPLEXITY_TITLE, [size], partial(prepare_scores, train_scorer), [peer])
    sides, missing_names = measure_sides(settings, case, size)
    if missing_names:
        print_row(f"{size:,}", "", "AALpy is not installed", "", "")
        return
    bits = np.array([side.answer for side in sides])
    lengths = [
        [len(word) + 1 for word in sample_random_automaton(size, settings.seed + index)[1]]
        for index in range(GENERATOR_COUNT)
    ]
    is_accepted = np.isfinite(bits).all(axis=0)
    symbol_counts = np.sum(lengths, axis=1, where=is_accepted)
    ours, theirs = 2 ** (-bits.sum(axis=2, where=is_accepted) / symbol_counts)
    print_row(
        f"{size:,}",
        f"{ours.mean():.4f}",
        f"{theirs.mean():.4f}",
        f"{(ours <= theirs).sum()} of {GENERATOR_COUNT}",
        ", ".join(map(str, np.isinf(bits).sum(axis=(1, 2)))),
    )


CASES = [
    Case(
        f"Learning by {method}",
        (10_000, 100_000),
        partial(prepare_learning, method),
        [Peer("AALpy", prepare_aalpy_learning)],
        release=partial(prepare_learning, method),
        tolerance=0.15,
    )
    for method in ("compatibility", "alergia")
]


def run(settings):
    run_cases(settings, "Automata", CASES)
    sizes = [n for n in (200, 2_000, 20_000) if settings.is_selected(f"{PERPLEXITY_TITLE} {n}")]
    if sizes:
        columns = "Words", "Ours", "AALpy", "Ours is lower", "Words refused: ours, AALpy"
        print_header(PERPLEXITY_TITLE, *columns)
    for size in sizes:
        print_perplexity(settings, size)

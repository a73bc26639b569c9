from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.automaton import learn
from tests.engine.automaton.reference import (
    assert_flow_invariants,
    build_frames,
    get_arc_counts,
    seeded,
    word_lists,
)

REBER_GRAMMAR = {
    0: [("T", 1), ("P", 2)],
    1: [("S", 1), ("X", 3)],
    2: [("T", 2), ("V", 4)],
    3: [("X", 2), ("S", 5)],
    4: [("P", 3), ("V", 5)],
}


def generate_reber_word(random):
    state, word = 0, ""
    while state in REBER_GRAMMAR:
        symbol, state = random.choice(REBER_GRAMMAR[state])
        word += symbol
    return word


@seeded
@given(word_lists, st.integers(1, 30), st.sampled_from([0.05, 0.9]))
def test_frames_are_deterministic_and_end_in_the_result(words, copy_count, significance):
    learning = learn(words * copy_count, "alergia", significance=significance)
    automata = [frame.automaton for frame in build_frames(learning)]
    assert get_arc_counts(automata[-1]) == get_arc_counts(learning.automaton)
    for automaton, target in zip(automata[1:], learning.history.merge_targets, strict=True):
        assert target in automaton.states
        assert len({arc[:2] for arc in get_arc_counts(automaton)}) == len(automaton.sources)
    step_count = sum(len(word) + 1 for word in words)
    assert_flow_invariants(automata[len(automata) // 2], words, step_count)


@pytest.mark.parametrize("seed", range(5))
def test_reber_grammar_is_recovered(seed):
    random = Random(seed)
    automaton = learn([generate_reber_word(random) for _ in range(2000)], "alergia").automaton
    assert automaton.shape == (7, 11)
    for word in (generate_reber_word(random) for _ in range(20)):
        assert automaton.log_probability(word) == pytest.approx(-len(word), rel=0.06)

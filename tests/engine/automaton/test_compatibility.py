from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.automaton import learn
from engine.automaton.compatibility import iterate_legal_pairs
from engine.errors import InputError
from tests.engine.automaton.reference import (
    COURSE_WORDS,
    assert_flow_invariants,
    build_frames,
    get_arc_counts,
    reference_merge,
    seeded,
    word_lists,
)


def test_course_words_merge_into_ten_states():
    learning = learn(COURSE_WORDS)
    assert learning.stages == [(28, 27), (15, 20), (10, 15)]
    assert learning.history.phase_boundaries == [13, 15, 18]


def test_course_automaton_as_a_chain():
    chain = learn(COURSE_WORDS).automaton.chain()
    assert chain.absorption_times[0] == 9
    assert chain.absorption_variances[0] == Fraction(34, 3)


@seeded
@given(word_lists)
def test_result_equals_the_reference_implementation(words):
    assert get_arc_counts(learn(words).automaton) == reference_merge(words)


@seeded
@given(word_lists, st.randoms(use_true_random=False))
def test_legal_merges_preserve_the_flow_invariants(words, random):
    merges = []
    for _ in range(3):
        if pairs := list(iterate_legal_pairs(learn(words, merges=merges).automaton)):
            merges.append(random.choice(pairs))
    learning = learn(words, merges=merges)
    step_count = sum(max(1, len(word)) for word in words)
    assert_flow_invariants(learning.automaton, words, step_count)
    assert_flow_invariants(random.choice(build_frames(learning)).automaton, words, step_count)


@seeded
@given(word_lists)
def test_default_half_merges_change_no_probability(words):
    before, after = learn(words, merges=[]).automaton, learn(words).automaton
    assert list(map(after.probability, words)) == list(map(before.probability, words))


@pytest.mark.parametrize(
    ("merge", "reason"),
    [((0, 1), "start state"), ((8, 9), "final"), ((1, 6), "share neither"), ((3, 10), "not among")],
)
def test_illegal_merge_names_the_rule(merge, reason):
    with pytest.raises(InputError, match=reason):
        learn(COURSE_WORDS, merges=[merge])

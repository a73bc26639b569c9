import math
import pickle
from fractions import Fraction
from itertools import product

import pytest

from engine.automaton import learn
from tests.engine.automaton.reference import COURSE_WORDS


def test_probabilities_of_the_course_words():
    automaton = learn(COURSE_WORDS).automaton
    expected = [Fraction(1, 24), Fraction(1, 192), Fraction(1, 96)]
    assert list(map(automaton.probability, COURSE_WORDS)) == expected


def test_likeliest_words_equal_an_exhaustive_search():
    automaton = learn(["ab", "ab", "aab", "b", "abb"]).automaton
    short_words = (word for length in range(1, 9) for word in product("ab", repeat=length))
    expected = sorted(map(automaton.probability, short_words), reverse=True)[:5]
    words = automaton.get_language(exact=False).find_likeliest_words(5)
    assert list(map(automaton.probability, words)) == expected


def test_log_probability_does_not_underflow():
    automaton = learn(["a" * 3]).automaton
    assert automaton.log_probability("a" * 2001) == pytest.approx(2000 * math.log2(1 / 2))


def test_trace_holds_only_the_accepting_path():
    automaton = learn(["ab", "ac"], merges=[]).automaton
    arcs, last_states = automaton.get_language(exact=False).trace_word("ac")
    assert [(automaton.sources[arc], automaton.targets[arc]) for arc in sorted(arcs)] == [
        (0, 3),
        (3, 2),
    ]
    assert last_states == {2}


def test_automaton_pickles_after_use():
    automaton = learn(COURSE_WORDS).automaton
    expected = automaton.probability(COURSE_WORDS[0])
    assert pickle.loads(pickle.dumps(automaton)).probability(COURSE_WORDS[0]) == expected

from random import Random

import pytest

from engine.automaton import learn
from engine.errors import InputError
from tests.engine.automaton.reference import COURSE_WORDS, build_frames, get_arc_counts


def test_frame_lists_the_counts_that_add():
    assert list(build_frames(learn(COURSE_WORDS))[18].count_sums.values()) == [[1, 2], [1, 2]]


def test_long_phase_is_replayed_in_groups():
    random = Random(0)
    learning = learn(["".join(random.choices("abcd", k=15)) for _ in range(3000)])
    assert len(learning.frame_boundaries) < 30
    assert get_arc_counts(build_frames(learning)[-1].automaton) == get_arc_counts(
        learning.automaton
    )


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (["abba"], {}, "got one string"),
        ([[]], {}, "at least one word"),
        ([[1, 2]], {}, "sequences of strings"),
        ([[[1, 2]]], {}, "sequences of strings"),
        ([["abba"], "compatability"], {}, "got 'compatability'"),
        ([["abba"], "alergia"], {"significance": 2}, "significance .* got 2"),
        ([["abba"], "alergia"], {"merges": [(1, 2)]}, "merges cannot be given"),
    ],
)
def test_invalid_argument_is_named(arguments, options, message):
    with pytest.raises(InputError, match=message):
        learn(*arguments, **options)

"""The course's method, implemented as plainly as it is stated, and shared test data."""

from collections import Counter
from fractions import Fraction
from itertools import combinations

from hypothesis import settings
from hypothesis import strategies as st

COURSE_WORDS = ["abbaaccad", "baacdaadd", "abaacdddd"]
SOURCE, TARGET = 0, 2

seeded = settings(derandomize=True, max_examples=80, deadline=None, database=None)
word_lists = st.lists(st.text("abc", max_size=6), min_size=1, max_size=7)


def get_arc_counts(automaton):
    columns = automaton.sources, automaton.codes, automaton.targets, automaton.counts
    return {
        (source, automaton.alphabet[code], target): count
        for source, code, target, count in zip(*columns, strict=True)
    }


def reference_merge(words):
    """Return the count of each arc (source, symbol, target) after steps 1 to 3."""
    arcs, finals = Counter(), []
    for word in words:
        state = 0
        for symbol in word or [""]:
            arcs[state, symbol, state := len(arcs) + 1] = 1
        finals.append(state)

    def merge_states(kept, removed):
        for source, symbol, target in [arc for arc in arcs if kept != removed in arc[::2]]:
            ends = [kept if state == removed else state for state in (source, target)]
            arcs[ends[0], symbol, ends[1]] += arcs.pop((source, symbol, target))

    def get_distribution(state, end):
        counts = {(arc[1], arc[2 - end]): count for arc, count in arcs.items() if arc[end] == state}
        return {key: Fraction(count, sum(counts.values())) for key, count in counts.items()}

    def list_inner_states():
        return sorted({arc[SOURCE] for arc in arcs} - {0})

    def get_symbols(state):
        return [{symbol for symbol, _ in get_distribution(state, end)} for end in (SOURCE, TARGET)]

    def is_lossless(pair):
        first, second = pair
        return any(
            get_distribution(first, end) == get_distribution(second, end)
            for end in (SOURCE, TARGET)
        )

    for state in list_inner_states():
        compatible = (k for k in list_inner_states() if get_symbols(k) == get_symbols(state))
        merge_states(next(compatible), state)
    for state in finals:
        merge_states(finals[0], state)
    while pair := next(filter(is_lossless, combinations(list_inner_states(), 2)), None):
        merge_states(*pair)
    return dict(arcs)


def assert_flow_invariants(automaton, words, step_count):
    """Check balance, that every word is accepted, and that the mean length is the sample's."""
    inner_states = [state for state in automaton.states[1:] if automaton.outflow[state]]
    assert (automaton.inflow[inner_states] == automaton.outflow[inner_states]).all()
    assert all(automaton.probability(word) > 0 for word in words)
    assert automaton.chain().absorption_times[0] == Fraction(step_count, len(words))


def build_frames(learning):
    indices = range(len(learning.frame_boundaries))
    return [learning.build_frame(learning.get_frame_merges(index)) for index in indices]

"""Learning an automaton from words, and the frames in which its merges are replayed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.automaton.alergia import AlergiaHistory
from engine.automaton.compatibility import CompatibilityHistory
from engine.automaton.history import MergeHistory
from engine.automaton.model import Automaton, Pair
from engine.automaton.unique import find_unique_rows
from engine.automaton.words import Words
from engine.errors import InputError

MAX_SINGLE_MERGE_FRAMES = 120
_GROUPS_PER_PHASE = 8
_MAX_COUNT_SUMS = 40


@dataclass(frozen=True)
class Frame:
    """The automaton after the merges with indices `merges`.

    `count_sums` maps the index of each arc that these merges formed to the counts that it adds.
    """

    automaton: Automaton
    merges: range
    count_sums: dict[int, list[int]]


class Learning:
    """The result of `learn`.

    Attributes
    ----------
    automaton : Automaton
        The learned automaton.
    stages : list of (int, int)
        The numbers of states and arcs after counting, the 100% merges and the 50% merges.
    history : MergeHistory
        Every merge, in order.
    """

    def __init__(self, history: MergeHistory) -> None:
        self.history = history
        self.automaton = history.automaton
        self.stages = history.stages

    def __repr__(self) -> str:
        return f"<Learning: {self.stages[0][0]:,} states merged into {self.stages[-1][0]:,}>"

    @cached_property
    def frame_boundaries(self) -> list[int]:
        """The number of merges made at each frame. A long phase is replayed in growing groups."""
        boundaries = [0]
        for end in self.history.phase_boundaries:
            start = boundaries[-1]
            if end - start <= MAX_SINGLE_MERGE_FRAMES:
                boundaries += range(start + 1, end + 1)
            else:
                offsets = np.geomspace(1, end - start, _GROUPS_PER_PHASE).round().astype(int)
                boundaries += (start + np.unique(offsets)).tolist()
        return boundaries

    def get_frame_merges(self, frame_index: int) -> range:
        """Return the indices of the merges that lead to a frame; none lead to frame 0."""
        boundaries = self.frame_boundaries
        return range(boundaries[max(0, frame_index - 1)], boundaries[frame_index])

    def build_frame(self, merges: range) -> Frame:
        """Return the automaton after `merges`, with the counts that they add."""
        words = self.history.words
        if not merges:
            return Frame(self.history.rebuild_automaton(merges.stop), merges, {})
        before, after = map(self.history.compute_targets, (merges.start, merges.stop))
        first_indices, old_arcs = find_unique_rows(
            words.compute_sources(before), words.codes, before
        )
        counts = np.bincount(old_arcs)
        columns = [c[first_indices] for c in (words.compute_sources(after), words.codes, after)]
        new_arcs = find_unique_rows(*columns)[1]
        summed_arcs = np.flatnonzero(np.bincount(new_arcs) > 1)[:_MAX_COUNT_SUMS].tolist()
        count_sums = {arc: counts[new_arcs == arc].tolist() for arc in summed_arcs}
        sources, codes, targets = columns
        automaton = Automaton.from_arcs(words.symbols, sources, codes, targets, counts)
        return Frame(automaton, merges, count_sums)


def learn(
    words: Words | Iterable[Sequence[str]],
    method: str = "compatibility",
    *,
    merges: Sequence[Pair] | None = None,
    significance: float = 0.05,
) -> Learning:
    """Learn a probabilistic automaton from a sample of words, by merging states.

    Parameters
    ----------
    words : iterable of str, or of sequences of str
        The sample. The symbols of a string are its characters.
    method : {"compatibility", "alergia"}
        "compatibility" gives each word a path, merges the states with the same incoming and the
        same outgoing symbols, and then some that share one of the two sets. "alergia" merges the
        states of the prefix tree that a Hoeffding test cannot separate.
    merges : sequence of (int, int), optional
        The 50% merges of "compatibility", in order. By default, every merge is made that changes
        the probability of no word.
    significance : float
        The significance level of ALERGIA's test, between 0 and 1.

    Returns
    -------
    Learning
        The automaton, its size after each step, and the history of its merges.

    Raises
    ------
    InputError
        If there are no words, a merge is illegal, or an argument is out of range.

    Examples
    --------
    >>> learn(["abbaaccad", "baacdaadd", "abaacdddd"]).stages
    [(28, 27), (15, 20), (10, 15)]
    """
    if method not in ("compatibility", "alergia"):
        raise InputError(f"method must be 'compatibility' or 'alergia'; got {method!r}.")
    if not 0 < significance < 1:
        raise InputError(f"significance must be above 0 and below 1; got {significance:g}.")
    sample = _encode_words(words)
    if method == "compatibility":
        return Learning(CompatibilityHistory(sample, merges))
    if merges:
        raise InputError("merges cannot be given with ALERGIA, which chooses its own.")
    return Learning(AlergiaHistory(sample, significance))


def _encode_words(words: Words | Iterable[Sequence[str]]) -> Words:
    if isinstance(words, str):
        raise InputError("words must be a list, such as ['abbaaccad']; got one string.")
    try:
        sample = words if isinstance(words, Words) else Words.from_sequences(words)
    except TypeError as error:
        raise InputError(f"words must be strings or sequences of strings; {error}.") from None
    if not len(sample):
        raise InputError("words must contain at least one word; got none.")
    return sample

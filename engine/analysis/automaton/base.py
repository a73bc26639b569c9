"""The computations on a sample of words, which derivations and reports build on."""

import math
from collections import Counter
from collections.abc import Iterable
from functools import cached_property, lru_cache
from itertools import islice
from string.templatelib import Template
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from engine.analysis.automaton.inputs import AutomatonInputs
from engine.analysis.base import Analysis, Precision
from engine.automaton.compatibility import (
    find_merge_violation,
    get_symbol_sets,
    iterate_legal_pairs,
)
from engine.automaton.language import Probability
from engine.automaton.learning import Frame, learn
from engine.automaton.model import Automaton, Pair
from engine.automaton.words import Word, format_symbol
from engine.document.blocks import Inline
from engine.document.figures import Graph
from engine.document.phrases import join_values
from engine.errors import InputError
from engine.formats.words import is_pgn, read_words, split_word
from engine.limits import STANDARD_LIMITS, Limits
from engine.numbers import parse_number
from engine.progress import report_progress

ARC_COLUMNS = ("from", "symbol", "to", "count", "exit", "entry")
MAX_MERGE_CHOICES = 60
MAX_LIKELIHOOD_SYMBOLS = 2_000
MAX_TABLE_STATES = 60
_MAX_POSITIONED_SYMBOLS = 60
_MAX_POSITIONED_WORDS = 7
_MAX_AUTO_EXACT_LENGTH = 40

_read_cached_words = lru_cache(maxsize=1)(read_words)


class MergeChoice(NamedTuple):
    """A legal merge, the bits of log-likelihood that it costs, and the symbols that it shares."""

    pair: Pair
    cost: float
    reason: str


class BaseAutomatonAnalysis(Analysis[AutomatonInputs]):
    """The automaton learned from a sample, and the automaton after each merge."""

    def __init__(
        self,
        inputs: AutomatonInputs,
        precision: Precision = "float",
        limits: Limits = STANDARD_LIMITS,
    ) -> None:
        super().__init__(inputs, precision, limits)
        self.title = f"Probabilistic automaton: {inputs.source.title}"
        report_progress("Reading the words")
        self.words = _read_cached_words(inputs.source, limits, inputs.symbol)
        self.notes = self.words.notes
        report_progress("Merging states")
        self.significance = float(parse_number(inputs.significance))
        self.learning = learn(
            self.words, inputs.method, merges=inputs.merges, significance=self.significance
        )
        self.history = self.learning.history
        self.automaton = self.learning.automaton
        self._last_rebuilt = len(self.history), self.automaton

    @classmethod
    def estimate_cost(cls, inputs: AutomatonInputs, limits: Limits) -> float:
        source = inputs.source.load(limits)
        return 1.0 if is_pgn(source) else source.size * 1e-4

    def estimate_search_cost(self) -> float:
        """Estimate the seconds to list merges or likely words, or to derive a quantity."""
        return len(self.words.codes) * 5e-4

    @property
    def phase_names(self) -> tuple[str, ...]:
        return ("Tree", "ALERGIA") if self.inputs.method == "alergia" else ("Count", "100%", "50%")

    def get_phase_index(self, merge_count: int) -> int:
        """Return the index in `phase_names` of the phase of the last of `merge_count` merges."""
        return (merge_count > 0) + (merge_count > self.history.phase_boundaries[0])

    def is_exact_for(self, length: int) -> bool:
        """Return whether a product of `length` probabilities is computed in fractions."""
        if self.precision == "auto":
            return length <= _MAX_AUTO_EXACT_LENGTH
        return self.precision == "exact"

    def describe_words(self) -> Template:
        return join_values(map(self.words.format_word, self.words), max_count=8)

    def build_frame(self, frame_index: int) -> Frame:
        report_progress("Rebuilding this step")
        frame = self.learning.build_frame(self.learning.get_frame_merges(frame_index))
        self._last_rebuilt = frame.merges.stop, frame.automaton
        return frame

    def rebuild_automaton(self, merge_count: int) -> Automaton:
        if merge_count != self._last_rebuilt[0]:
            self._last_rebuilt = merge_count, self.history.rebuild_automaton(merge_count)
        return self._last_rebuilt[1]

    def build_graph(
        self, automaton: Automaton | None = None, *, show_probabilities: bool = False
    ) -> Graph:
        return (automaton or self.automaton).to_graph(show_probabilities, self._positions)

    @cached_property
    def _positions(self) -> dict[int, Pair] | None:
        """A row for each word, with the first in the middle. No merge moves a state."""
        words = self.history.words
        if len(words.codes) > _MAX_POSITIONED_SYMBOLS or len(words) > _MAX_POSITIONED_WORDS:
            return None
        first_row = len(words) // 2
        positions = {0: (0, first_row)}
        states = iter(self.history.compute_targets(0).tolist())
        for index, length in enumerate(words.lengths.tolist()):
            row = first_row + (index + 1) // 2 * (-1) ** index
            for column, state in enumerate(islice(states, length), 1):
                positions.setdefault(state, (column, row))
        return positions

    def compute_compatibility_table(self, merge_count: int) -> tuple[list[int], list[list[int]]]:
        """Return the lowest states, and the compatibility in percent of each pair of them."""
        automaton = self.rebuild_automaton(merge_count)
        states = automaton.states[:MAX_TABLE_STATES].tolist()
        sets = [get_symbol_sets(automaton, state) for state in states]
        return states, [[first.compare(second) for second in sets] for first in sets]

    def find_example_pair(self, merge_count: int) -> tuple[int, int]:
        """Return the table's cell for the next merge, or else for the most compatible pair."""
        states, table = self.compute_compatibility_table(merge_count)
        if merge_count < len(self.history):
            target, source = self.history.get_pair(merge_count)
            if target != source and target in states and source in states:
                return states.index(target), states.index(source)
        cells = ((row, column) for column in range(len(states)) for row in range(column))
        return max(cells, key=lambda cell: (table[cell[0]][cell[1]], cell[0] > 0))

    @cached_property
    def likelihood_sample(self) -> Counter[Word]:
        """The first words, up to MAX_LIKELIHOOD_SYMBOLS symbols, on which merges are compared."""
        word_count = np.searchsorted(self.words.lengths.cumsum(), MAX_LIKELIHOOD_SYMBOLS, "right")
        return Counter(islice(self.words, max(1, int(word_count))))

    def compute_log_likelihood(self, automaton: Automaton) -> float:
        sample = self.likelihood_sample.items()
        return math.fsum(count * automaton.log_probability(word) for word, count in sample)

    def compute_merge_cost(self, automaton: Automaton, pair: Pair) -> float:
        """Return the bits of log-likelihood that merging `pair` loses."""
        merged = automaton.merge_states(min(pair), max(pair))
        cost = self.compute_log_likelihood(automaton) - self.compute_log_likelihood(merged)
        return round(cost, 9) + 0.0

    def get_chosen_merges(self, merge_count: int) -> tuple[Pair, ...]:
        """Return the 50% merges of inner states among the first `merge_count` merges."""
        if self.inputs.method != "compatibility":
            raise InputError("ALERGIA chooses its own merges. Switch the method to choose yours.")
        indices = range(self.history.phase_boundaries[1], min(merge_count, len(self.history)))
        return tuple(map(self.history.get_pair, indices))

    def list_merge_choices(self, merge_count: int) -> list[MergeChoice]:
        """Return the legal merges after `merge_count` merges, cheapest first."""
        report_progress("Comparing the merges")
        chosen_count = len(self.get_chosen_merges(merge_count))
        automaton = self.rebuild_automaton(self.history.phase_boundaries[1] + chosen_count)
        choices = []
        for pair in islice(iterate_legal_pairs(automaton), MAX_MERGE_CHOICES):
            first, second = (get_symbol_sets(automaton, state) for state in pair)
            if first.incoming == second.incoming:
                verb, symbols = "are entered", first.incoming
            else:
                verb, symbols = "leave", first.outgoing
            reason = f"both {verb} by {' '.join(map(format_symbol, symbols[:6]))}"
            choices.append(MergeChoice(pair, self.compute_merge_cost(automaton, pair), reason))
        return sorted(choices, key=lambda choice: choice.cost)

    def add_merge(self, merge_count: int, pair: Pair) -> AutomatonInputs:
        """Return the inputs in which `pair` follows the first `merge_count` merges."""
        merges = self.get_chosen_merges(merge_count)
        if merge_count < (first_count := self.history.phase_boundaries[1]):
            raise InputError(
                f"Your own merges come after merge {first_count}, when the final states have "
                f"merged; this is merge {merge_count}."
            )
        if reason := find_merge_violation(self.rebuild_automaton(merge_count), *pair):
            raise InputError(f"{pair[0]} and {pair[1]} cannot merge: {reason}.")
        return replace(self.inputs, merges=(*merges, pair))

    def get_arc_row(self, arc: int) -> list[Inline]:
        """Return the values of ARC_COLUMNS for an arc of the result."""
        automaton = self.automaton
        return [
            int(automaton.sources[arc]),
            format_symbol(automaton.get_symbol(arc)),
            int(automaton.targets[arc]),
            int(automaton.counts[arc]),
            automaton.get_exit_probability(arc),
            automaton.get_entry_probability(arc),
        ]

    def parse_word(self, text: str) -> Word:
        return tuple(split_word(text, self.words))

    def trace_word(self, text: str) -> tuple[set[int], set[int]]:
        """Return the arcs and the last states of the paths that read a typed word."""
        return self.automaton.get_language(exact=False).trace_word(self.parse_word(text))

    def compute_word_probability(self, word: Word) -> Probability:
        return self.automaton.probability(word, self.is_exact_for(len(word)))

    def list_words(self, count: int) -> dict[str, list[tuple[str, Probability]]]:
        """Return up to `count` input, likeliest, sampled and scored words, with probabilities."""
        report_progress("Searching for likely words")
        sources: dict[str, Iterable[Word]] = {
            "input": self.likelihood_sample,
            "likeliest": self.automaton.get_language(exact=False).find_likeliest_words(count),
            "sampled": self.automaton.sample_words(self.inputs.seed),
        }
        if self.inputs.score is not None:
            sources["scored"] = self.scored_words
        return {name: self.score_words(islice(words, count)) for name, words in sources.items()}

    @cached_property
    def scored_words(self) -> list[Word]:
        if self.inputs.score is None:
            return []
        return list(read_words(self.inputs.score, self.limits, self.inputs.symbol, self.words))

    def score_words(self, words: Iterable[Word]) -> list[tuple[str, Probability]]:
        """Return the text and the probability of each word."""
        score = lru_cache(maxsize=None)(self.compute_word_probability)
        return [(self.words.format_word(word), score(word)) for word in words]

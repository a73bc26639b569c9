"""An automaton whose arcs carry a symbol and a count."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from random import Random
from string.templatelib import Template
from typing import Self

import numpy as np

from engine.arrays import Array, Indices
from engine.automaton.language import ArcsBySymbol, Probability, StochasticLanguage
from engine.automaton.unique import find_unique_rows
from engine.automaton.words import Word, Words, format_symbol
from engine.document.blocks import Blocks, Paragraph
from engine.document.display import Displayable
from engine.document.figures import Graph, LazyLookup
from engine.document.phrases import pluralize
from engine.limits import STANDARD_LIMITS, check_limit
lazy from engine.chain import Chain
lazy from engine.linalg import MAX_EXACT_STATES, create_matrix_from_entries

type Pair = tuple[int, int]


@dataclass(frozen=True, eq=False, repr=False)
class Automaton(Displayable):
    """A probabilistic automaton, given by the number of times that each arc was taken.

    State 0 is the start, and a final state is one with no outgoing arc. An arc's probability is
    its count divided by the outflow of its source. `learn` builds an automaton from words.

    Attributes
    ----------
    alphabet : list of str
        The symbols. The first is the empty string, ε.
    sources, codes, targets, counts : numpy arrays
        One entry for each arc, sorted by source, symbol and target. `codes` indexes `alphabet`.

    Examples
    --------
    >>> from engine.automaton import learn
    >>> learn(["abbaaccad", "baacdaadd", "abaacdddd"]).automaton
    <Automaton: 10 states, 15 arcs>
    """

    alphabet: list[str]
    sources: Array
    codes: Array
    targets: Array
    counts: Array

    @classmethod
    def from_paths(cls, words: Words, targets: Array) -> Self:
        """Build the automaton in which symbol k of the sample leads to state `targets[k]`."""
        return cls.from_arcs(words.symbols, words.compute_sources(targets), words.codes, targets)

    @classmethod
    def from_arcs(
        cls,
        alphabet: list[str],
        sources: Array,
        codes: Array,
        targets: Array,
        counts: Array | None = None,
    ) -> Self:
        """Build an automaton. Arcs with the same source, symbol and target add their counts."""
        indices, ranks = find_unique_rows(sources, codes, targets)
        totals = np.bincount(ranks, counts).astype(np.int32)
        return cls(alphabet, sources[indices], codes[indices], targets[indices], totals)

    def __repr__(self) -> str:
        return f"<Automaton: {len(self.states):,} states, {len(self.sources):,} arcs>"

    @cached_property
    def outflow(self) -> Indices:
        """The sum of the counts of each state's outgoing arcs."""
        return np.bincount(self.sources, self.counts, self.targets.max() + 1).astype(np.intp)

    @cached_property
    def inflow(self) -> Indices:
        """The sum of the counts of each state's incoming arcs."""
        return np.bincount(self.targets, self.counts).astype(np.intp)

    @cached_property
    def states(self) -> Indices:
        """The states, in ascending order. Merges leave gaps in the numbering."""
        return np.flatnonzero(self.inflow + self.outflow)

    @cached_property
    def finals(self) -> Indices:
        """The states with no outgoing arc."""
        return np.flatnonzero((self.inflow > 0) & (self.outflow == 0))

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of states and arcs."""
        return len(self.states), len(self.sources)

    def has_state(self, state: int) -> bool:
        """Return whether `state` exists."""
        return 0 <= state < len(self.inflow) and bool(self.inflow[state] + self.outflow[state])

    def get_outgoing_arcs(self, state: int) -> range:
        """Return the indices of the arcs that leave `state`."""
        return range(*np.searchsorted(self.sources, np.array([state, state + 1], np.int32)))

    def get_incoming_arcs(self, state: int) -> list[int]:
        """Return the indices of the arcs that enter `state`."""
        return list(np.flatnonzero(self.targets == state).tolist())

    def get_symbol(self, arc: int) -> str:
        """Return the symbol of an arc; the empty string stands for ε."""
        return self.alphabet[int(self.codes[arc])]

    def get_exit_probability(self, arc: int) -> Fraction:
        """Return an arc's count divided by the outflow of its source."""
        return Fraction(int(self.counts[arc]), int(self.outflow[self.sources[arc]]))

    def get_entry_probability(self, arc: int) -> Fraction:
        """Return an arc's count divided by the inflow of its target."""
        return Fraction(int(self.counts[arc]), int(self.inflow[self.targets[arc]]))

    def merge_states(self, merge_target: int, merge_source: int) -> Self:
        """Return the automaton in which `merge_target` takes over the arcs of `merge_source`."""
        sources, targets = (
            np.where(states == merge_source, merge_target, states)
            for states in (self.sources, self.targets)
        )
        return self.from_arcs(self.alphabet, sources, self.codes, targets, self.counts)

    def chain(self, exact: bool = True) -> Chain:
        """Return the Markov chain of the states, in which the final states are absorbing.

        P[i,j] is the sum of the exit probabilities of the arcs from i to j.

        Parameters
        ----------
        exact : bool
            Whether to use fractions, if the chain is small enough for them.

        Raises
        ------
        InputError
            If there are more states than a chain may have.

        Examples
        --------
        >>> from engine.automaton import learn
        >>> learn(["ab", "abbb"]).automaton.chain().absorption_times[0]
        Fraction(3, 1)
        """
        size = len(self.states)
        check_limit(size, STANDARD_LIMITS.sparse_states, "states")
        probabilities = self.divide_counts(
            self.outflow[self.sources], exact and size <= MAX_EXACT_STATES
        )
        sources, targets = (
            np.searchsorted(self.states, np.concatenate([states, self.finals]))
            for states in (self.sources, self.targets)
        )
        weights = np.concatenate([probabilities, np.ones(len(self.finals), int)])
        matrix = create_matrix_from_entries(size, sources, targets, weights)
        return Chain(matrix, list(map(str, self.states.tolist())))

    def divide_counts(self, totals: Array, exact: bool) -> Array:
        """Return each arc's count divided by its entry in `totals`."""
        if exact:
            return np.array(
                list(map(Fraction, self.counts.tolist(), totals.tolist(), strict=True)), object
            )
        quotients: Array = self.counts / totals
        return quotients

    def get_language(self, exact: bool) -> StochasticLanguage:
        """Return the distribution over words, in fractions or in floats."""
        return self._languages[exact]

    @cached_property
    def _languages(self) -> tuple[StochasticLanguage, StochasticLanguage]:
        return (
            StochasticLanguage(partial(self._load_arcs, exact=False), 1.0),
            StochasticLanguage(partial(self._load_arcs, exact=True), Fraction(1)),
        )

    def _load_arcs(self, state: int, exact: bool) -> ArcsBySymbol:
        arcs: ArcsBySymbol = {}
        outflow = int(self.outflow[state])
        for arc in self.get_outgoing_arcs(state):
            count = int(self.counts[arc])
            probability = Fraction(count, outflow) if exact else count / outflow
            entry = arc, int(self.targets[arc]), probability
            arcs.setdefault(self.get_symbol(arc), []).append(entry)
        return arcs

    def probability(self, word: Sequence[str], exact: bool = True) -> Probability:
        """Return the probability that the automaton generates `word`.

        This is the sum, over the paths that read `word` from the start to a final state, of the
        product of their exit probabilities.

        Parameters
        ----------
        word : str or sequence of str
            The symbols. A word with an unknown symbol has probability 0.
        exact : bool
            Whether to return a Fraction instead of a float.

        Examples
        --------
        >>> from engine.automaton import learn
        >>> learn(["ab", "ac"]).automaton.probability("ab")
        Fraction(1, 2)
        """
        return self.get_language(exact).compute_probability(word)

    def log_probability(self, word: Sequence[str]) -> float:
        """Return log₂ of the probability of `word`, which does not underflow for long words."""
        return self.get_language(exact=False).compute_log_probability(word)

    def sample_words(self, seed: int = 0) -> Iterator[Word]:
        """Yield independent random words, without end."""
        random = Random(seed)
        while True:
            state, symbols = 0, []
            while arcs := self.get_outgoing_arcs(state):
                arc = random.choices(arcs, self.counts[arcs.start : arcs.stop].tolist())[0]
                symbols.append(self.get_symbol(arc))
                state = int(self.targets[arc])
            yield tuple(filter(None, symbols))

    def to_graph(
        self, show_probabilities: bool = True, positions: Mapping[int, Pair] | None = None
    ) -> Graph:
        """Return the graph, with each arc's symbol and its exit probability or its count."""
        state_count = len(self.states)
        return Graph(
            range(state_count) if self.states[-1] == state_count - 1 else self.states.tolist(),
            LazyLookup(str),
            self.sources,
            self.targets,
            LazyLookup(partial(self._format_label, show_probabilities)),
            start=0,
            finals=frozenset(self.finals.tolist()),
            positions=positions,
        )

    def _format_label(self, show_probability: bool, arc: int) -> Template:
        weight = self.get_exit_probability(arc) if show_probability else int(self.counts[arc])
        return t"{format_symbol(self.get_symbol(arc))}:{weight}"

    def to_blocks(self) -> Blocks:
        """Yield what a notebook displays."""
        states, arcs = pluralize(len(self.states), "state"), pluralize(len(self.sources), "arc")
        yield Paragraph(t"An automaton with {states} and {arcs}.")
        yield self.to_graph()

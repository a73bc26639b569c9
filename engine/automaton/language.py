"""The distribution over words that an automaton defines: the forward algorithm and its uses."""

import heapq
import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import count

from engine.automaton.words import Word

type Probability = Fraction | float
# The probability of having read a prefix and being in each state.
type ForwardVector = dict[int, Probability]
# The arcs of one state, as (arc index, target, exit probability), by symbol.
type ArcsBySymbol = dict[str, list[tuple[int, int, Probability]]]

_MAX_SEARCH_OPERATIONS = 20_000
_RESCALING_THRESHOLD = 1e-100


class StochasticLanguage:
    """The word probabilities of an automaton, in the arithmetic of `one`."""

    def __init__(self, load_arcs: Callable[[int], ArcsBySymbol], one: Probability) -> None:
        self._load_arcs = load_arcs
        self._one = one
        self._arcs: dict[int, ArcsBySymbol] = {}

    def _get_arcs(self, state: int) -> ArcsBySymbol:
        if state not in self._arcs:
            self._arcs[state] = self._load_arcs(state)
        return self._arcs[state]

    def read_symbol(self, vector: ForwardVector, symbol: str) -> ForwardVector:
        """Return the forward vector after one more symbol."""
        result: ForwardVector = {}
        for state, mass in vector.items():
            for _, target, probability in self._get_arcs(state).get(symbol, ()):
                result[target] = result.get(target, 0) + mass * probability
        return result

    def iterate_forward_vectors(self, word: Sequence[str]) -> Iterator[ForwardVector]:
        """Yield the forward vector of each prefix of `word`, the empty one first."""
        vector = {0: self._one}
        yield vector
        for symbol in word:
            yield (vector := self.read_symbol(vector, symbol))

    def compute_final_mass(self, vector: ForwardVector) -> Probability:
        """Return the mass that is in a final state, or reaches one by ε."""
        masses = [mass for state, mass in vector.items() if not self._get_arcs(state)]
        return sum([*masses, *self.read_symbol(vector, "").values()], self._one * 0)

    def compute_probability(self, word: Sequence[str]) -> Probability:
        """Return the sum, over the accepting paths of `word`, of their probabilities."""
        vector = {0: self._one}
        for symbol in word:
            vector = self.read_symbol(vector, symbol)
        return self.compute_final_mass(vector)

    def compute_log_probability(self, word: Sequence[str]) -> float:
        """Return log₂ of the probability, rescaling the vector to avoid underflow."""
        vector, bits = {0: self._one}, 0.0
        for symbol in word:
            vector = self.read_symbol(vector, symbol)
            if 0 < (total := sum(vector.values())) < _RESCALING_THRESHOLD:
                vector = {state: mass / total for state, mass in vector.items()}
                bits += math.log2(total)
        final_mass = self.compute_final_mass(vector)
        return bits + math.log2(final_mass) if final_mass else -math.inf

    def predict_next_symbol(self, vector: ForwardVector) -> dict[str, Probability]:
        """Return the distribution of the next symbol, likeliest first. "" is the end of a word."""
        symbols = sorted({symbol for state in vector for symbol in self._get_arcs(state)} - {""})
        masses = {symbol: sum(self.read_symbol(vector, symbol).values()) for symbol in symbols}
        masses[""], total = self.compute_final_mass(vector), sum(vector.values())
        ranked = sorted(masses.items(), key=lambda item: -item[1])
        return {symbol: mass / total for symbol, mass in ranked if mass}

    def trace_word(self, word: Sequence[str]) -> tuple[set[int], set[int]]:
        """Return the arcs and last states of the paths that read the longest prefix of `word`."""
        layers = [vector for vector in self.iterate_forward_vectors(word) if vector]
        accepting = {state for state in layers[-1] if self.compute_final_mass({state: self._one})}
        last_states = states = accepting or set(layers[-1])
        arcs = set[int]()
        for vector, symbol in reversed(list(zip(layers[:-1], word, strict=False))):
            source_by_arc = {
                arc: state
                for state in vector
                for arc, target, _ in self._get_arcs(state).get(symbol, ())
                if target in states
            }
            arcs.update(source_by_arc)
            states = set(source_by_arc.values())
        return arcs, last_states

    def find_likeliest_words(self, word_count: int) -> list[Word]:
        """Return up to `word_count` words by best-first search, which has a bounded cost.

        The search is exact because no word is likelier than its prefix.
        """
        words: list[Word] = []
        tie_breakers, operation_count = count(1), 0
        heap: list[tuple[Probability, int, Word, ForwardVector]] = [(-1, 0, (), {0: self._one})]
        while heap and len(words) < word_count and operation_count < _MAX_SEARCH_OPERATIONS:
            priority, _, prefix, vector = heapq.heappop(heap)
            if not vector:
                words.append(prefix)
                continue
            for symbol, probability in self.predict_next_symbol(vector).items():
                successor = self.read_symbol(vector, symbol) if symbol else {}
                word = (*prefix, symbol) if symbol else prefix
                heapq.heappush(heap, (priority * probability, next(tie_breakers), word, successor))
                operation_count += len(vector) + 1
        return words

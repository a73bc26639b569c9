"""The quantities of an automaton, each with its derivation."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from string.templatelib import Template
from typing import Concatenate

from engine.analysis.automaton import merges
from engine.analysis.automaton.base import BaseAutomatonAnalysis
from engine.analysis.quantity import Quantity, index_quantities, parse_index
from engine.automaton.alergia import AlergiaHistory
from engine.automaton.compatibility import compute_compatibility, find_merge_violation
from engine.automaton.language import ForwardVector, Probability
from engine.automaton.model import Automaton
from engine.automaton.words import format_symbol
from engine.document.blocks import (
    Answer,
    Blocks,
    BulletList,
    Equation,
    EquationSystem,
    Heading,
    Inline,
    Paragraph,
    Table,
)
from engine.document.phrases import join_values, pluralize, sum_products, sum_terms
from engine.errors import InputError, quote_text

_COURSE_WORDS = {tuple("abbaaccad"), tuple("baacdaadd"), tuple("abaacdddd")}
_MAX_TRACED_SYMBOLS = 100


def _rebuild_automaton(analysis: BaseAutomatonAnalysis, merge_count: str) -> Automaton:
    counts = range(len(analysis.history) + 1)
    return analysis.rebuild_automaton(parse_index(merge_count, counts, "MERGES"))


def _parse_state(automaton: Automaton, text: str) -> int:
    state = parse_index(text, range(automaton.states[-1] + 1), "A state")
    if not automaton.has_state(state):
        raise InputError(f"State {state} has been merged into another by this step.")
    return state


def _apply_to_result[T](
    function: Callable[Concatenate[BaseAutomatonAnalysis, str, ...], T],
) -> Callable[Concatenate[BaseAutomatonAnalysis, ...], T]:
    """Fix the number of merges, the second argument of `function`, at all of them."""
    return lambda analysis, *states: function(analysis, str(len(analysis.history)), *states)


def _parse_frame(analysis: BaseAutomatonAnalysis, text: str) -> int:
    return parse_index(text, range(len(analysis.learning.frame_boundaries)), "FRAME")


def evaluate_step(analysis: BaseAutomatonAnalysis, frame_index: str) -> int:
    merge_count = analysis.learning.frame_boundaries[_parse_frame(analysis, frame_index)]
    return len(analysis.rebuild_automaton(merge_count).states)


def derive_step(analysis: BaseAutomatonAnalysis, frame_index: str) -> Blocks:
    history, frame = analysis.history, analysis.build_frame(_parse_frame(analysis, frame_index))
    title = merges.describe_merges(analysis, frame.merges)
    yield Paragraph(
        t"{title}. There are {pluralize(Answer(len(frame.automaton.states)), 'state')}."
    )
    yield from merges.explain_merges(analysis, frame.merges)
    if not frame.merges:
        if set(analysis.likelihood_sample) == _COURSE_WORDS:
            yield Paragraph(t"The course mentions a prefix baab, which no word has.", "note")
        return
    if len(frame.merges) == 1 and isinstance(history, AlergiaHistory):
        test = history.tests[frame.merges.start]
        outcome = "is the closest to failing" if test.is_passed else "fails"
        yield Heading("Hoeffding's bound", 3)
        yield Paragraph(
            t"Every symbol after every suffix is tested, and this test {outcome}. Its level $α$ is "
            t"the significance times the frequency of the suffix."
        )
        sizes = t"1/{test.red_total} + 1/{test.blue_total}"
        yield EquationSystem(
            [
                t'"bound" = sqrt(1/2 · "ln"(2/α) · (1/n₁ + 1/n₂))',
                t'= sqrt(1/2 · "ln"(2/{test.significance:.4g}) · {sizes}) = {test.bound:.4f}',
            ]
        )
        if not test.is_passed:
            return
        yield Paragraph(t"A merge folds the two subtrees, so each symbol keeps a single arc.")
    elif len(frame.merges) == 1:
        before = analysis.rebuild_automaton(frame.merges.start)
        yield merges.describe_merge_cost(analysis, before, history.get_pair(frame.merges.start))
    yield Heading("Arcs with the same source, symbol and target add their counts", 3)
    sums = merges.list_count_sums(frame)
    yield BulletList(sums) if sums else Paragraph(t"There are none, so no count changes.")


def evaluate_pair(
    analysis: BaseAutomatonAnalysis, merge_count: str, first: str, second: str
) -> int:
    automaton = _rebuild_automaton(analysis, merge_count)
    return compute_compatibility(automaton, *(_parse_state(automaton, s) for s in (first, second)))


def derive_pair(
    analysis: BaseAutomatonAnalysis, merge_count: str, first: str, second: str
) -> Blocks:
    automaton = _rebuild_automaton(analysis, merge_count)
    pair = _parse_state(automaton, first), _parse_state(automaton, second)
    percentage = compute_compatibility(automaton, *pair)
    sets = {0: "neither set of symbols is", 50: "one set of symbols is", 100: "both sets are"}
    yield Paragraph(
        t"{first} and {second} are {Answer(percentage)}% compatible: {sets[percentage]} the same."
    )
    if reason := find_merge_violation(automaton, *pair):
        yield Paragraph(t"They cannot merge: {reason}.")
    else:
        yield merges.describe_merge_cost(analysis, automaton, pair)
    yield merges.tabulate_symbols(automaton, pair)


def _find_arc(automaton: Automaton, source: str, symbol: str, target: str) -> int:
    for arc in automaton.get_outgoing_arcs(_parse_state(automaton, source)):
        if (format_symbol(automaton.get_symbol(arc)), str(automaton.targets[arc])) == (
            symbol,
            target,
        ):
            return arc
    raise InputError(f"No arc leads from {source} by {quote_text(symbol)} to {quote_text(target)}.")


def evaluate_exit(analysis: BaseAutomatonAnalysis, *arc: str) -> Fraction:
    return analysis.automaton.get_exit_probability(_find_arc(analysis.automaton, *arc))


def evaluate_entry(analysis: BaseAutomatonAnalysis, *arc: str) -> Fraction:
    return analysis.automaton.get_entry_probability(_find_arc(analysis.automaton, *arc))


def derive_arc_probability(
    analysis: BaseAutomatonAnalysis, source: str, symbol: str, target: str, *, is_exit: bool
) -> Blocks:
    automaton = analysis.automaton
    arc = _find_arc(automaton, source, symbol, target)
    if is_exit:
        value, rule = automaton.get_exit_probability(arc), t'"count"/"outflow"'
        state, arcs = source, list(automaton.get_outgoing_arcs(int(source)))
        event = t"A path that leaves {source} takes {symbol} to {target}"
    else:
        value, rule = automaton.get_entry_probability(arc), t'"count"/"inflow"'
        state, arcs = target, automaton.get_incoming_arcs(int(target))
        event = t"A path that enters {target} comes by {symbol} from {source}"
    yield Paragraph(t"{event} with probability {Answer(value)}.")
    flow = sum_terms(automaton.counts[arcs].tolist())
    yield Equation(t"{rule} = {int(automaton.counts[arc])}/{flow} = {value}")
    yield from _apply_to_result(derive_flow)(analysis, state)


def evaluate_flow(analysis: BaseAutomatonAnalysis, merge_count: str, name: str) -> int:
    automaton = _rebuild_automaton(analysis, merge_count)
    return int(automaton.outflow[_parse_state(automaton, name)])


def derive_flow(analysis: BaseAutomatonAnalysis, merge_count: str, name: str) -> Blocks:
    automaton = _rebuild_automaton(analysis, merge_count)
    state = _parse_state(automaton, name)
    inflow, outflow = int(automaton.inflow[state]), int(automaton.outflow[state])
    yield Paragraph(t"State {state} has inflow {inflow} and outflow {Answer(outflow)}.")
    sides = automaton.get_incoming_arcs(state), list(automaton.get_outgoing_arcs(state))
    if not state:
        words = pluralize(len(analysis.words), "word")
        yield Paragraph(t"It is the start, so its outflow exceeds its inflow by the {words}.")
    elif not outflow:
        yield Paragraph(t"It is final: words end here.")
    else:
        incoming, outgoing = (sum_terms(automaton.counts[arcs].tolist()) for arcs in sides)
        yield Equation(t'"inflow" = {incoming},  "outflow" = {outgoing}')
        yield Paragraph(t"They are equal, since every word that enters an inner state leaves it.")
    rows: list[list[Inline]] = [
        [merges.format_arc(automaton, arc), direction, int(automaton.counts[arc])]
        for direction, arcs in zip(("in", "out"), sides, strict=True)
        for arc in arcs[:20]
    ]
    yield Table(["arc", "direction", "count"], rows)


def evaluate_word(analysis: BaseAutomatonAnalysis, text: str) -> Probability:
    return analysis.compute_word_probability(analysis.parse_word(text))


def derive_word(analysis: BaseAutomatonAnalysis, text: str) -> Blocks:
    word, value = analysis.parse_word(text), evaluate_word(analysis, text)
    language = analysis.automaton.get_language(analysis.is_exact_for(len(word)))
    vectors = list(language.iterate_forward_vectors(word))
    yield Paragraph(t"The word {analysis.words.format_word(word)} has probability {Answer(value)}.")
    if vectors[-1]:
        prediction = language.predict_next_symbol(vectors[-1]).items()
        outcomes = (t"{symbol or 'the end'} ({probability})" for symbol, probability in prediction)
        yield Paragraph(t"As a prefix, it is followed by: {join_values(outcomes, max_count=8)}.")
    else:
        length = vectors.index({}) - 1
        prefix = analysis.words.format_word(word[:length]) if length else "the start"
        yield Paragraph(t"After {prefix}, no arc carries {word[length]}.")
    yield Heading("The forward algorithm", 3)
    yield Paragraph(
        t"Each symbol multiplies the probability of a state by the exit probability of an arc, "
        t"and paths that meet add. The word's probability is what reaches a final state."
    )

    def describe_step(
        before: ForwardVector, symbol: str, state: int, mass: Probability
    ) -> Template:
        factors = (
            (probability, arc_probability)
            for source, probability in before.items()
            if (arc_probability := language.read_symbol({source: 1}, symbol).get(state))
        )
        return t"${sum_products(factors, max_count=4)} = {mass}$"

    rows: list[list[Inline]] = [["start", 0, 1]]
    for before, symbol, after in zip(
        vectors, word[:_MAX_TRACED_SYMBOLS], vectors[1:], strict=False
    ):
        for index, (state, mass) in enumerate(list(after.items())[:8]):
            rows.append(
                ["" if index else symbol, state, describe_step(before, symbol, state, mass)]
            )
    if value:
        rows.append(["end", "final", value])
    yield Table(["symbol", "state", "probability"], rows)


def _list_input_probabilities(analysis: BaseAutomatonAnalysis) -> list[Probability]:
    return list(map(analysis.compute_word_probability, analysis.likelihood_sample))


def evaluate_sample_probability(analysis: BaseAutomatonAnalysis) -> Probability:
    return sum(_list_input_probabilities(analysis))


def derive_sample_probability(analysis: BaseAutomatonAnalysis) -> Blocks:
    probabilities, count = _list_input_probabilities(analysis), analysis.likelihood_sample.total()
    total = sum(probabilities)
    words = t"input words" if count == len(analysis.words) else t"first {count:,} input words"
    yield Paragraph(t"Together, the {words} have probability {Answer(total)}.")
    if len(probabilities) > 1:
        yield Equation(t"Σ_w P(w) = {sum_terms(probabilities, max_count=6)} = {total}")
    if total < 1 - 1e-12:
        yield Paragraph(t"Merging generalises: the rest goes to words outside the sample.")


def evaluate_length(analysis: BaseAutomatonAnalysis) -> Fraction:
    words = analysis.history.words
    return Fraction(len(words.codes), len(words))


def derive_length(analysis: BaseAutomatonAnalysis) -> Blocks:
    words, mean = analysis.history.words, evaluate_length(analysis)
    yield Paragraph(t"A random word takes {pluralize(Answer(mean), 'arc')} on average.")
    yield Equation(t'"total count" ÷ "words" = {len(words.codes)} ÷ {len(words)} = {mean}')
    yield Paragraph(
        t"Inflow equals outflow at every inner state, so the expected number of visits to a state "
        t"is its outflow divided by the number of words. Their sum is the mean time to "
        t"absorption, and no merge changes it."
    )


def evaluate_state_count(analysis: BaseAutomatonAnalysis, step: str) -> int:
    return analysis.learning.stages[parse_index(step, range(1, 4), "STEP") - 1][0]


def derive_state_count(analysis: BaseAutomatonAnalysis, step: str) -> Blocks:
    states, arcs = analysis.learning.stages[parse_index(step, range(1, 4), "STEP") - 1]
    yield Paragraph(t"After step {step} there are {Answer(states)} states and {arcs} arcs.")


_ARC = "FROM", "SYMBOL", "TO"

QUANTITIES = index_quantities(
    Quantity("step", "states at a frame", evaluate_step, derive_step, ("FRAME",)),
    Quantity("states", "states after a step", evaluate_state_count, derive_state_count, ("STEP",)),
    Quantity("pair_after", "compatibility", evaluate_pair, derive_pair, ("MERGES", "A", "B")),
    Quantity(
        "pair",
        "compatibility",
        _apply_to_result(evaluate_pair),
        _apply_to_result(derive_pair),
        ("A", "B"),
    ),
    Quantity("flow_after", "outflow", evaluate_flow, derive_flow, ("MERGES", "STATE")),
    Quantity(
        "flow",
        "outflow",
        _apply_to_result(evaluate_flow),
        _apply_to_result(derive_flow),
        ("STATE",),
    ),
    Quantity(
        "exit",
        "exit probability",
        evaluate_exit,
        partial(derive_arc_probability, is_exit=True),
        _ARC,
    ),
    Quantity(
        "entry",
        "entry probability",
        evaluate_entry,
        partial(derive_arc_probability, is_exit=False),
        _ARC,
    ),
    Quantity("word", "probability", evaluate_word, derive_word, ("WORD",)),
    Quantity(
        "kept",
        "probability of the input words",
        evaluate_sample_probability,
        derive_sample_probability,
    ),
    Quantity("length", "mean length", evaluate_length, derive_length),
)

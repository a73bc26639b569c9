"""Notebook cells that repeat an automaton's analysis through the public API."""

from engine.analysis.automaton.base import BaseAutomatonAnalysis
from engine.automaton.words import Word
from engine.document.blocks import Blocks, Code, Heading, Paragraph


def build_cells(analysis: BaseAutomatonAnalysis) -> Blocks:
    """Yield the cells of the notebook."""

    def convert_word(word: Word) -> str | list[str]:
        return list(word) if analysis.words.separator else "".join(word)

    inputs = analysis.inputs
    if inputs.method == "alergia":
        options = t', "alergia", significance={analysis.significance}'
    else:
        options = t"" if inputs.merges is None else t", merges={list(inputs.merges)}"
    words = list(map(convert_word, analysis.words))
    yield Heading("Learning")
    yield Paragraph(t"The stages are the numbers of states and arcs after steps 1, 2 and 3.")
    yield Code(t"from engine.automaton import learn\n\nwords = {words}")
    yield Code(t"learning = learn(words{options})\nlearning.stages")
    yield Code(t"automaton = learning.automaton\nautomaton")
    yield Heading("Probabilities of words")
    yield Code(t"[(word, automaton.probability(word)) for word in words[:10]]")
    if analysis.scored_words:
        yield Code(
            t"scored_words = {list(map(convert_word, analysis.scored_words))}\n"
            t"[automaton.probability(word, exact=False) for word in scored_words]"
        )
    yield Heading("The transition matrix")
    yield Code(t"chain = automaton.chain()\nchain")
    yield Paragraph(t"The mean time to absorption from the start is the mean length of a word.")
    yield Code(t"chain.absorption_times[0]")

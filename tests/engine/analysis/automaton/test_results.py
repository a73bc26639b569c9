import json
import math
import pickle
from fractions import Fraction

import pytest

from engine.analysis.automaton.inputs import AutomatonInputs, open_words
from engine.analysis.automaton.merges import format_sum_labels
from engine.analysis.automaton.results import AutomatonAnalysis
from engine.analysis.json_output import format_json
from engine.analysis.quantity import parse_quantity_key
from engine.document.blocks import Heading, Table
from engine.document.figures import Graph
from engine.document.text import render_text
from engine.errors import InputError
from engine.numbers import NumberFormat
from engine.source import Source
from tests.engine.automaton.reference import COURSE_WORDS

ALERGIA = AutomatonInputs(Source("coin-runs"), method="alergia")


@pytest.fixture(scope="module")
def analysis():
    return AutomatonAnalysis(AutomatonInputs(), "exact")


def load_json(inputs):
    return json.loads(format_json(AutomatonAnalysis(inputs, "exact").build_json()))


def test_json_lists_the_default_merges():
    assert load_json(AutomatonInputs())["merges"] == [[3, 14], [6, 13], [8, 17]]


def test_scores_follow_the_order_of_the_file():
    score = Source("scored", "baacdaadd\nzzz\nabbaaccad # again\nb a a c d a a d d\n")
    assert load_json(AutomatonInputs(score=score))["scores"] == ["1/192", "0", "1/24", "1/192"]


@pytest.mark.parametrize(
    ("key", "expected"),
    [
        ("states[2]", 15),
        ("step[18]", 10),
        ("pair_after[0,3,10]", 100),
        ("pair[1,2]", 50),
        ("exit[0,a,1]", Fraction(2, 3)),
        ("entry[6,d,8]", Fraction(1, 6)),
        ("flow[8]", 6),
        ("flow_after[0,8]", 1),
        ("word[abbaaccad]", Fraction(1, 24)),
        ("word[abz]", 0),
        ("kept", Fraction(11, 192)),
        ("length", 9),
    ],
)
def test_quantity_and_its_derivation_agree(analysis, key, expected):
    key = parse_quantity_key(key)
    assert analysis.evaluate_quantity(key) == expected
    assert str(expected) in render_text(analysis.derive_quantity(key)[:1], NumberFormat())


@pytest.mark.parametrize("key", ["flow[10]", "flow[x]", "states[4]", "exit[0,c,1]", "step[19]"])
def test_invalid_key_is_refused(analysis, key):
    with pytest.raises(InputError):
        analysis.evaluate_quantity(parse_quantity_key(key))


def test_merge_cost_is_the_change_in_log_likelihood(analysis):
    choice, before = analysis.list_merge_choices(18)[-1], analysis.automaton
    after = before.merge_states(*choice.pair)
    ratio = math.prod(before.probability(word) / after.probability(word) for word in COURSE_WORDS)
    assert choice.cost == pytest.approx(math.log2(ratio))


def test_added_merge_drops_the_later_ones(analysis):
    assert analysis.add_merge(16, (1, 2)).merges == ((3, 14), (1, 2))


def test_merge_before_the_final_states_is_refused(analysis):
    with pytest.raises(InputError, match="after merge 15"):
        analysis.add_merge(3, (1, 2))


def test_example_pair_is_the_next_merge(analysis):
    assert analysis.find_example_pair(0) == (3, 10)


def test_states_keep_their_positions_between_frames(analysis):
    first, last = (analysis.build_graph(analysis.build_frame(k).automaton) for k in (0, 18))
    assert all(last.positions[state] == first.positions[state] for state in last.states)


def test_labels_show_the_counts_that_add(analysis):
    assert list(format_sum_labels(analysis.build_frame(18)).values()) == ["d:1+2=3", "d:1+2=3"]


def test_graph_pickles(analysis):
    assert pickle.loads(pickle.dumps(analysis.build_figure())).labels[0].values == (
        "a",
        Fraction(2, 3),
    )


def test_saved_merges_open_again():
    inputs = AutomatonInputs(Source("mine", "\n".join(COURSE_WORDS)), merges=((1, 2),))
    text = AutomatonAnalysis(inputs).list_data_exports()[0].write(".toml")
    assert open_words(Source("mine.toml", text)) == inputs


def test_report_has_one_graph_and_one_table_for_each_step(analysis):
    sections = {}
    for block in analysis.build_report():
        if isinstance(block, Heading):
            blocks = sections[block.text] = []
        elif isinstance(block, Graph | Table):
            blocks.append(type(block).__name__)
    steps = [sorted(blocks) for title, blocks in sections.items() if title.startswith("Step")]
    assert steps == [["Graph", "Table"]] * 4
    assert sections["The transition matrix"] == ["Table"]


def test_alergia_derivation_shows_the_bound():
    blocks = AutomatonAnalysis(ALERGIA).derive_quantity(("step", "1"))
    assert "Hoeffding" in render_text(blocks, NumberFormat())


@pytest.mark.parametrize("method", ["compatibility", "alergia"])
@pytest.mark.parametrize("text", ["ε", "a", "a\nb", "log in\nlog out\nε", "ab\n" * 100])
def test_small_samples_have_a_report(text, method):
    analysis = AutomatonAnalysis(AutomatonInputs(Source("words", text), method=method))
    assert "The transition matrix" in render_text(analysis.build_report(), NumberFormat())

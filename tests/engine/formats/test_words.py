"""Lists of words as people save or type them."""

import pytest

from engine.errors import InputError
from engine.formats.words import read_words
from engine.limits import KIOSK_LIMITS, STANDARD_LIMITS
from tests.engine.formats.samples import CASES, create_source, create_workbook

COURSE = ["abbaaccad", "baacdaadd", "abaacdddd"]
PGN = """[Event "One"]
[Result "*"]

1. e4 {a note; 1-0} e5 (1... c5 2. Nf3) 2. Nf3!? $1 Nc6 3. Bc4 Bc5 4. O-O *
[Event "Two"]
1.d4 d5 2.♕d3 1/2-1/2
"""


def list_words(content, name="words.txt", symbol="piece", limits=STANDARD_LIMITS):
    words = read_words(create_source(content, name), limits, symbol)
    return [words.separator.join(word) for word in words]


@pytest.mark.parametrize(
    "text",
    [
        "010\n1\nε\n",
        "# games\r\n010  \r\n\r\n1\r\nε",
        '"010",,\n"1",,\nε,,\n',
        "0 1 0\n1\nε\n",
        "010 # the first game\n1\t#2\n  # none\nε\n",
        "0;1;0\n1;;\nε;;\n",
        "3 2\n3 0 1 0\n1 1\n0\n",
        "4 2\n1 3 0 1 0\n0 2 1 1\n1 1 1\n1 0\n",
        '["010", "1", ""]',
        "words = [['0', '1', '0'], ['1'], []]",
        "My words\n1) 010\n2) 1\n3) ε",
        "id;word;note\n7;010;x\n9;1;\n4;;y",
        ",0\n0,010\n1,1\n2,ε",
        "| word |\n|---|\n| 010 |\n| 1 |\n| ε |",
    ],
)
def test_forms_give_the_same_words(text):
    assert list_words(text) == ["010", "1", ""]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("header.txt", ["abba", "baac"]),
        ("pandas.csv", ["abba", "baac"]),
        ("bullets.txt", COURSE[:2]),
        ("numbered.txt", COURSE),
        ("python-list.txt", COURSE),
        ("one-line.txt", COURSE),
        ("no-periods.pgn", ["PPNN"]),
        ("null-move.pgn", ["PPNN"]),
        ("concatenated.pgn", ["PP", "PP"]),
    ],
)
def test_files_give_their_words(name, expected):
    assert list_words((CASES / "words" / name).read_bytes(), name) == expected


@pytest.mark.parametrize("name", ["header.txt", "bullets.txt", "one-line.txt"])
def test_each_adjustment_has_a_note(name):
    source = create_source((CASES / "words" / name).read_bytes(), name)
    assert read_words(source, STANDARD_LIMITS).notes


@pytest.mark.parametrize(
    "text", ["word,count\nabba,3\nbaac,2\n", "My sample\nn;Mot\n3,0;abba\n2;baac\n5;Total"]
)
def test_named_counts_repeat_the_words(text):
    assert list_words(text) == ["abba"] * 3 + ["baac"] * 2


@pytest.mark.parametrize(
    "text",
    [
        '"","x"\n"1","abba"\n"2","baac"',
        "0\nabba\nbaac",
        'c("abba", "baac")',
        '[1] "abba" "baac"',
        "['abba' 'baac']",
        "array(['abba', 'baac'], dtype='<U4')",
        "L = {abba, baac}",
        "w1 = abba\nw2 = baac",
        "(1) abba\n(2) baac",
        "“abba”\n“baac”",
        "   word\n0  abba\n1  baac",
        "0    abba\n1    baac\ndtype: object",
    ],
)
def test_list_syntax_is_not_learned(text):
    assert list_words(text) == ["abba", "baac"]


def test_workbook_holds_words():
    assert list_words(create_workbook([["Word"], ["ab"], ["ba"]]), "words.xlsx") == ["ab", "ba"]


@pytest.mark.parametrize(
    "text",
    [
        "log in\nlog\nlog",
        "sun rain sun sun",
        "e4 e5 Nf3",
        "word\ndrow\nrod",
        "10\n11\n10\n10\n11\n10",
        "up down\ndown up",
        "0\n1\n11",
        "1 - 20\n3 - 40",
        "1 20\n2 10\n2 20\n1 10",
    ],
)
def test_ordinary_words_are_not_reinterpreted(text):
    assert list_words(text) == text.split("\n")


def test_epsilon_marks_one_long_symbol():
    assert list_words("hi you\nbye ε\nstop\nend\n") == ["hi you", "bye", "stop", "end"]


def test_games_give_their_main_lines():
    assert list_words(PGN) == ["PPNNBBK", "PPQ"]
    assert list_words(PGN.replace("\n", "\r\n"), symbol="move")[1] == "d4 d5 Qd3"
    assert list_words("1. e4 e5 2. Nf3 Nc6\n1. d4 (\n1. c4) 1... d5 1.Nf3") == ["PPNN", "PP", "N"]
    assert list_words('[FEN "k7/8/8/8/8/8/8/KQ6 w - - 0 1"]\n\n1. Qb2 Ka7') == ["QK"]


@pytest.mark.parametrize("prefix", [b"", b"\xef\xbb\xbf"])
@pytest.mark.parametrize("byte", [b"\xe9", b"\x81", b"\x85", b"\xff"])
def test_stray_byte_in_a_tag_is_harmless(prefix, byte):
    assert list_words(prefix + b'[White "R' + byte + b'ti"]\n\n1. e4 e5 *', "game.pgn") == ["PP"]


@pytest.mark.parametrize("name", ["sequence.txt", "events.csv"])
def test_observed_states_point_to_the_fit(name):
    with pytest.raises(InputError) as error:
        list_words((CASES / "chain" / name).read_bytes())
    assert [(fix.tab, fix.field) for fix in error.value.fixes] == [("chain", "fit")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PGN.replace("♕d3", "Ke3"), r"line 6: Game 2: 2\. Ke3 is not a legal move"),
        (PGN.replace("2. Nf3!?", "2. Cf3"), "line 4: Game 1: 'Cf3' is not a move"),
        ("abbaaccad\nbaacd aadd\nabaacdddd\n", "line 2: A space or comma separates"),
        ("Mes mots\nabba\nbaac\n", "line 1: .*not in 'abba'"),
        ("0 1 1\n1 0\n010\n", "line 1: .*not in '010'"),
        ((CASES / "words" / "counts.txt").read_text(), "may be a count.*'word,count'"),
        ("abba, baac\nabab, bbaa\n", "may be 2 words, or one word of 2 symbols"),
        ("word,count\nab,many", "line 2: A count is a whole number"),
        ("word,count\nab,999999999", "exceed the limit"),
        ("\n# nothing\n", "no words"),
        ("5 2\n1 0\n1 1\n2 0 1\n", "line 1: The header counts 5"),
        ("a" * 5001, "5,001 symbols exceed the limit"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_bad_words_name_their_cause(text, message):
    with pytest.raises(InputError, match=f"^words.txt.*{message}"):
        list_words(text, limits=KIOSK_LIMITS)

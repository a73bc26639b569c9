import pytest
from textual import events

from tui.escape_key import EscapeKeyParser


def parse_keys(*chunks):
    parser = EscapeKeyParser()
    return [
        event.text if isinstance(event, events.Paste) else event.key
        for chunk in chunks
        for event in parser.feed(chunk)
    ]


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("3", "3"),
        ("b", "b"),
        ("T", "T"),
        ("?", "question_mark"),
        ("\r", "enter"),
        ("\x1b[C", "right"),
    ],
)
def test_escape_and_the_next_key_are_two_keys(text, key):
    assert parse_keys(f"\x1b{text}") == ["escape", key]
    assert parse_keys("\x1b", text) == ["escape", key]


def test_sequence_split_between_reads_is_one_key():
    assert parse_keys("\x1b", "[C", "\x1b", "OP") == ["right", "f1"]


def test_bracketed_paste_is_one_event():
    assert parse_keys("\x1b[200~a\nb\x1b[201~", "x") == ["a\nb", "x"]

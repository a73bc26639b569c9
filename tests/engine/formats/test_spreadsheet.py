"""What goes to a spreadsheet arrives as the same number or the same text."""

from fractions import Fraction

import pytest

from engine.formats.spreadsheet import format_cell, unguard_text, write_clipboard_text


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (Fraction(4, 11), "=4/11"),
        (Fraction(-1, 3), "=-1/3"),
        (Fraction(1, 4), "0.25"),
        (Fraction(3), "3"),
        (0.1, "0.1"),
        (None, ""),
    ],
)
def test_number_never_looks_like_a_date(value, expected):
    assert format_cell(value) == expected


@pytest.mark.parametrize("text", ["=1+1", "@x", "+A1", "-cmd", "1/2", "3-4", "'=x", "\t=1"])
def test_users_text_is_never_evaluated(text):
    assert format_cell(text) == f"'{text}"
    assert unguard_text(format_cell(text)) == text


def test_clipboard_text_is_tab_separated():
    assert write_clipboard_text([["", "a"], ["a", Fraction(1, 3)]]) == "\ta\na\t=1/3\n"

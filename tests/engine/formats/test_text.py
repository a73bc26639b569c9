"""Decoding."""

import pytest

from engine.formats.text import decode_source, normalize_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    ["é", "ab", "a -> b 1\n", "été;b\r\n½;0,5\r\n", "Ça œuvre – 5 €\n" * 9, "a,b\n" * 5000 + "é"],
    ids=len,
)
def test_encodings_give_the_same_text(text, encoding):
    assert normalize_text(decode_source("p", text.encode(encoding)).text) == normalize_text(text)


@pytest.mark.parametrize("text", ["ήλιος 1", "雨 -> 晴 1", "дождь", "λ = 1 "])
def test_utf_8_is_preferred(text):
    assert decode_source("p", text.encode()).text == text

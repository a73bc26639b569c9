"""Whatever the input, a reader gives a result or an InputError."""

import os
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import InputError
from engine.examples import EXAMPLES, read_example
from engine.formats.chain.editing import get_editable_text
from engine.formats.chain.options import ReadOptions
from engine.formats.chain.reader import read_chain
from engine.formats.text import WORKBOOK_SUFFIXES, decode_source
from engine.formats.words import read_words
from engine.limits import KIOSK_LIMITS
from engine.source import Source
from tests.engine.formats.samples import CASES, seeded

fuzzing = settings(seeded, max_examples=int(os.environ.get("MARKOV_TUI_TEXTS", "400")))
PIECES = [
    *"01 \n,;\t\"#[](){}/%.-ab|'=>:é²pNi^*\\",
    *(" -> ", "1/2", "0.5", "\n\n", "1e-300", "1e300", "nan", "e4 ", "1. ", "rest", "ctmc\n", ".."),
    *(" for i in 0..2", " if ", "p = ", "1-p", "from,to,", "word", "time,", "9" * 20, "c("),
]
FILES = {path.name: path.read_bytes() for path in sorted(CASES.glob("*/*"))}
FILES |= {name: text.encode() for name, text in map(read_example, EXAMPLES) if len(text) < 1_000}
TEXTS = [
    ("", ""),
    *((k, x.decode()) for k, x in FILES.items() if not k.endswith(WORKBOOK_SUFFIXES)),
]
OPTIONS = [
    *(
        ReadOptions(**{name: True})
        for name in ("normalise", "transpose", "rates", "fit", "characters")
    ),
    *(ReadOptions(form="matrix"), ReadOptions(form="arcs"), ReadOptions(damping="0.85")),
    ReadOptions(state_column="room"),
]


@st.composite
def damaged_sources(draw):
    name, text = draw(st.sampled_from(TEXTS))
    for _ in range(draw(st.integers(1, 3 if text else 12))):
        offset, length = draw(st.integers(0, len(text))), draw(st.sampled_from([0, 0, 1, 5, 40]))
        text = text[:offset] + draw(st.sampled_from(PIECES)) + text[offset + length :]
    return Source(name, text)


@fuzzing
@given(damaged_sources(), st.just(ReadOptions()) | st.sampled_from(OPTIONS))
def test_damaged_chain_is_refused_or_reads_back(source, options):
    try:
        chain = read_chain(source, options, KIOSK_LIMITS).build(exact=True)
        text = get_editable_text(source, options, KIOSK_LIMITS, {})
    except InputError as error:
        assert error.message
    else:
        copy = read_chain(Source(source.name, text)).build(exact=True)
        assert copy.states == chain.states


@fuzzing
@given(damaged_sources())
def test_damaged_words_are_refused_or_read(source):
    with suppress(InputError):
        assert len(read_words(source, KIOSK_LIMITS)) > 0


@pytest.mark.parametrize("name", ["merged-labels.xlsx", "totals.csv"])
@settings(fuzzing, max_examples=fuzzing.max_examples // 5)
@given(st.integers(0, 5_000), st.binary(min_size=1, max_size=4))
def test_damaged_bytes_are_refused_or_read(name, position, noise):
    data, offset = FILES[name], position % len(FILES[name])
    with suppress(InputError):
        source = decode_source(name, data[:offset] + noise + data[offset + len(noise) :])
        assert read_chain(source, ReadOptions(normalise=True)).build().size > 0

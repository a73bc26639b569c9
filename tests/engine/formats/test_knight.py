"""The knight's tables and cases."""

import io
import pickle
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import InputError
from engine.formats.binary import write_npy
from engine.formats.knight import contains_cases, read_cases, read_table, write_table
from engine.knight import Game
from engine.limits import STANDARD_LIMITS
from engine.source import Source

GAME = Game()
TABLE = GAME.solve().reshape(64, 64)
CSV = write_table(TABLE, ".csv")
ROWS = ["0,0,7,7", "1,2,6,3", "7,0,0,5"]


def parse_cases(text):
    return read_cases(Source("cases.csv", text), GAME, STANDARD_LIMITS)[0]


def create_npy_header(**header):
    stream = io.BytesIO()
    np.lib.format.write_array_header_1_0(stream, {"descr": "<f8", "fortran_order": False} | header)
    return stream.getvalue()


@pytest.mark.parametrize(
    "source",
    [
        Source("t.npy", data=write_table(TABLE, ".npy")),
        Source("t.csv", CSV),
        Source("t.csv", CSV.replace(",", ";").replace(".", ",").replace("\n", "\r\n")),
        Source("t.txt", CSV.replace(",", " ")),
        Source(
            "t.csv",
            "\n".join(
                [
                    ",".join(["", *map(str, range(64))]),
                    *(f"{n},{x}" for n, x in enumerate(CSV.split())),
                ]
            ),
        ),
    ],
    ids=["npy", "csv", "decimal commas", "spaces", "pandas"],
)
def test_table_reads_back_whole(source):
    assert (read_table(source, GAME, STANDARD_LIMITS) == TABLE).all()
    assert not contains_cases(source, STANDARD_LIMITS)


def test_npy_has_the_shape_that_the_marker_needs():
    saved = np.load(io.BytesIO(write_table(TABLE, ".npy")))
    assert (saved.shape, saved.dtype) == ((8, 8, 8, 8), np.float64)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (Source("t.npy", data=write_npy(np.zeros((8, 8)))), r"shape is \(8, 8\)"),
        (Source("t.npy", data=create_npy_header(shape=(10**6, 10**6))), "shape is"),
        (Source("t.npy", data=create_npy_header(shape=(8, 8, 8, 8), descr="|O")), "never loaded"),
        (Source("t.npy", data=pickle.dumps(np.zeros(3))), "never loaded"),
        (Source("t.csv", CSV + CSV.split()[0]), "has 65 rows"),
        (Source("t.csv", "x" + CSV), "line 1: 'x1' is not a number"),
    ],
    ids=["shape", "huge", "objects", "pickle", "extra row", "text"],
)
def test_invalid_table_is_refused(source, message):
    with pytest.raises(InputError, match=message):
        read_table(source, GAME, STANDARD_LIMITS)


@pytest.mark.parametrize(
    "lines",
    [
        ROWS,
        ["Public cases 2", "knight_row,knight_col,pawn_row,pawn_col", *ROWS],
        ["pawn_r,pawn_c,knight_r,knight_c", "7,7,0,0", "6,3,1,2", "0,5,7,0"],
        ["pawn_r pawn_c knight_r knight_c", "0 7 7 0 0", "1 6 3 1 2", "2 0 5 7 0"],
        [",0,1,2,3", *(f"{index},{row}" for index, row in enumerate(ROWS))],
        ["(0,0) (7,7)", "(1,2) (6,3)", "(7,0) (0,5)"],
        ["(0,0) (7,7)", "1 2 6 3", "7 0 0 5"],
        ["a8 h1", "c7 d2", "A1 F8"],
        ["pawn,knight", "h1,a8", "d2,c7", "f8,a1"],
        ["pawn knight", "(7,7) (0,0)", "(6,3) (1,2)", "(0,5) (7,0)"],
        ["0.0;0.0;7.0;7.0", "1;2;6;3", ";;;", "7;0;0;5"],
    ],
)
def test_case_forms_give_the_same_cases(lines):
    assert parse_cases("\n".join(lines)) == [(0, 63), (10, 51), (56, 5)]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([], "no cases"),
        (["0,1,2,3", *ROWS], "line 1: 0,1,2,3 may be a case or the header"),
        (["px,py,kx,ky", *ROWS], "line 1: Name the columns"),
        (["knight_x,knight_y,pawn_x,pawn_y", *ROWS], "line 1: Name the columns"),
        (["0,0,8,7"], "line 1: A case is .* Got '0 0 8 7'"),
        (["0,0", *ROWS], "line 1: A case is"),
        (["a9 h1", "a8 h1"], "line 1: A case is"),
        ([*ROWS, "1,2,3"], "line 4: A case is"),
        (["d4 a1"], "obstacle d4"),
    ],
)
def test_invalid_cases_are_refused(lines, message):
    with pytest.raises(InputError, match=message):
        parse_cases("\n".join(lines))


@settings(max_examples=100, derandomize=True, deadline=None)
@given(
    st.lists(
        st.sampled_from([*'0127,,; \n\n()"', "a8", "pawn", "knight", "1e400", "kr,kc,pr,pc\n"])
    )
)
def test_any_text_gives_cases_or_an_input_error(parts):
    with suppress(InputError):
        assert all(0 <= square < 64 for case in parse_cases("".join(parts)) for square in case)

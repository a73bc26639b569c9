"""A chain as people save or type it."""

import io
import pickle
import zipfile

import numpy as np
import pytest
import scipy.sparse

from engine import parse_chain
from engine.errors import InputError
from engine.formats.binary import write_npy
from tests.engine.formats.samples import build_chain, create_workbook, format_matrix, list_fixes

ARRAY = np.array([[0.25, 0.75, 0], [0, 0.5, 0.5], [0, 0, 1]])
MATRIX = "1/4 3/4 0; 0 1/2 1/2; 0 0 1"


def create_sparse_archive(array):
    stream = io.BytesIO()
    scipy.sparse.save_npz(stream, scipy.sparse.csr_array(array))
    return stream.getvalue()


def create_open_document(rows):
    cell = '<table:table-cell office:value-type="float" office:value="{}"/>'
    body = "".join(
        f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in rows
    )
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:spreadsheet><table:table table:name="P">{body}'
            "</table:table></office:spreadsheet>",
        )
    return stream.getvalue()


NAMED = [
    ",été,b,c\nété,0.25,0.75,0\nb,0,0.5,0.5\nc,0,0,1\n",
    "from/to;été;b;c\r\nété;0,25;0,75;\r\nb;;0,5;0,5\r\nc;;;1\r\n".encode("cp1252"),
    "\tété\tb\tc\nété\t25%\t75 %\t0\nb\t0\t.5\t5e-1\nc\t0\t0\t1".encode("utf-16"),
    "\ufeffsep=;\nMa chaîne;;;\n;;;\n;été;b;c\nété;1/4;3/4;0\nb;0;½;½\nc;;;\n;;;\n",
    "My first chain\n\n# a comment\nété b c\nété 1/4 3/4 0  # row one\nb 0 1 / 2 1/2\nc 0 0 1\n",
    "été,b,c\n.25,.75,0\n0,.5,.5\n0,0,1\n",
    "été,.25,.75,0,\nb,0,.5,.5,\nc,0,0,1,\n",
    ",c,été,b\nété,0,.25,.75\nb,.5,0,.5\nc,1,0,0\n",
    ',,,,\n,,été,b,c\n,été,"0,25","0,75",0\n,b,0,"0,5","0,5"\n,c,0,0,1\n',
    "été été 1/4\nété b 1/2\nété b 1/4\nb b .5\nb c .5\n",
    "e\u0301te\u0301->été 0,25\nété → b: 0,75\nb -> b, 1/2\nb --> c = 50%\n",
    "from,to,probability\nété,été,.25\nété,b,.75\nb,b,.5\nb,c,.5\nc,c,1\n",
    "from,to,note,probability\nété,été,x,.25\nété,b,,.75\nb,b,,.5\nb,c,y z,.5\n",
    "```\n|  | été | b | c |\n|---|---|---|---|\n| été | 1/4 | 3/4 | 0 |\n"
    "| b | 0 | .5 | .5 |\n| c | 0 | 0 | 1 |\n```",
    "Markov chain 1\nété -> été 1/4\nété -> b 3/4\nb -> b .5\nb -> c .5\n",
    "1. été -> été 1/4\n2) été -> b 3/4\n- b -> b .5\n* b -> c .5\n",
    "from,to,p,note\nété,été,.25,\nété,b,.75,a note\nb,b,.5,x\nb,c,.5,y\nc,c,1,z\n",
    "from,to,p,note\nété,été,.25,w\nété,b,.75,a note\nb,b,.5,x\nb,c,.5,y\n",
    "| from | to | p |\n|-|-|-|\n| été | été | .25 |\n| été | b | .75 |\n"
    "| b | b | .5 |\n| b | c | .5 |",
    '{"states": ["été", "b", "c"], "matrix": [[0.25, 0.75, 0], [0, 0.5, 0.5], [0, 0, 1]]}',
    ",été,b,c,n\nété,.25,.75,0,40\nb,0,.5,.5,12\nc,0,0,1,9\n",
    ",été,b,c,total\nété,.25,.75,0,1\nb,0,.5,.5,1\nc,0,0,1,1\n",
    "p = 1/4\n  été b c\nété p 1-p 0\nb 0 2p rest\nc 0 0 1\n",
    "été => été 1/4\nété => b rest\nb => b 1 - 0.5\nb => c ½\n",
    ",été,b,c,note\nété,.25,.75,0,checked\nb,0,.5,.5,\nc,0,0,1,to do\n",
    'from,to,p,note\nété,été,.25,"two\nlines"\nété,b,.75,\nb,b,.5,\nb,c,.5,\n',
    "\x1b[32mété\x1b[0m，été，０．２５\nété，b，０．７５\nb，b，.5\nb，c，.5\n",
    "c,b,été,\n0,.75,.25,été\n.5,.5,0,b\n1,0,0,c\n",
    ",state,été,b,c\n0,été,.25,.75,0\n1,b,0,.5,.5\n2,c,0,0,1\n",
    "p = 1/4\n,été,b,c,Total\nété,p,1-p,0,1\nb,0,.5,.5,1\nc,0,0,1,1\n",
    "P <- matrix(c(.25,.75,0, 0,.5,.5, 0,0,1), 3, byrow=TRUE)\n"
    "rownames(P) <- colnames(P) <- c('été', 'b', 'c')\nP",
    's <- c("été", "b", "c")\nP <- matrix(c(1,0,0, 3,2,0, 0,2,4), 3, dimnames = list(s, s)) / 4',
    '{"columns":["été","b","c"],"index":["été","b"],"data":[[0.25,0.75,0],[0,0.5,0.5]]}',
    '"","Var1","Var2","Freq"\n"1","été","été",.25\n"2","été","b",.75\n"3","b","b",.5\n"4","b","c",.5',
    "Nach;Von;P\nété;été;0,25\nb;été;0,75\nb;b;0,5\nc;b;0,5\n",
    "p;to;from\n0,25;été;été\n0,75;b;été\n0,5;b;b\n0,5;c;b\n",
]
UNNAMED = [
    "0.25,0.75,0\n0,0.5,0.5\n0,0,1",
    '"0.25","0.75","0"\n"0","0.5","0.5"\n"0","0","1"\n',
    "0,25 0,75 0\n0 0,5 0,5\n0 0 1\n",
    "0.25, 0.75, 0\r0, 0.5, 0.5\r0, 0, 1\r",
    ".25,.75,\n,.5,.5\n,,\n",
    "[[.25,.75,0],[0,.5,.5],[0,0,1]]",
    "P = np.array([[.25, .75, 0.],\n   [0., .5, .5],\n   [0., 0., 1.]])",
    "[[0.25 0.75 0.  ]\n [0.   0.5  0.5 ]\n [0.   0.   1.  ]]",
    "P = [.25 .75 0; 0 .5 .5; 0 0 1];",
    ",0,1,2\n0,.25,.75,0\n1,0,.5,.5\n2,0,0,1\n",
    "0,1,2\n.25,.75,0\n0,.5,.5\n0,0,1\n",
    "0 .25 .75 0\n1 0 .5 .5\n2 0 0 1\n",
    "0 0 .25\n0 1 .75\n1 1 .5\n1 2 .5\n",
    "{{1/4,3/4,0},{0,1/2,1/2},{0,0,1}}",
    "matrix(c(.25,0,0, .75,.5,0, 0,.5,1), nrow = 3)",
    "$$P = \\begin{bmatrix} \\frac14 & \\frac{3}{4} & 0 \\\\ 0 & .5 & .5 "
    "\\\\ 0 & 0 & 1 \\end{bmatrix}$$",
    "> P\n     [,1] [,2] [,3]\n[1,] 0.25 0.75  0.0\n[2,] 0.00 0.50  0.5\n[3,] 0.00 0.00  1.0\n> ",
    ">> P\nP =\n\n   1.0e-01 *\n\n  2.5000  7.5000  0\n  0  5.0000  5.0000\n  0  0  10.0000\n\n>> ",
    "P =\n\n  Columns 1 through 2\n\n .25 .75\n 0 .5\n 0 0\n\n  Column 3\n\n 0\n .5\n 1\n",
    "  (0, 0)\t0.25\n  (0, 1)\t0.75\n  (1, 1)\t0.5\n  (1, 2)\t0.5\n",
    "In [3]: P\nOut[3]:\narray([[.25, .75, 0], [0, .5, .5], [0, 0, 1]])",
    "% weather\nP = [1 0 0; 3 2 ...\n 0 % rain\n 0 2 4]' / 4;",
    "cbind(c(.25,0,0), c(.75,.5,0), c(0,.5,1))",
    "{0: {0: 1/4, 1: .75,}, 1: {1: 0.5, 2: 0.5}}",
    "\\frac{1}{4}\\begin{pmatrix} 1 & 3 & 0 \\\\ 0 & 2 & 2 \\\\ 0 & 0 & 4 \\end{pmatrix}",
    "⎡.25 .75 0⎤\n⎢0 .5 .5⎥\n⎣0 0 1⎦",
    "25 75 0\n0 50 50\n0 0 100\n",
    "Markov chain 3\n.25 .75 0\n0 .5 .5\n0 0 1\n",
    "Exercise 3\n.25 .75 0\n0 .5 .5\n0 0 1\n",
]
STORED = {
    "p.npy": write_npy(ARRAY),
    "p.npz": create_sparse_archive(ARRAY),
    "p.xlsm": create_workbook(ARRAY.tolist()),
    "p.ods": create_open_document(ARRAY.tolist()),
    "p.tra": "3 4\n0 0 0.25\n0 1 0.75\n1 1 0.5\n1 2 0.5\n",
    "p.mtx": "%%MatrixMarket matrix coordinate real general\n"
    "3 3 4\n1 1 .25\n1 2 .75\n2 2 .5\n2 3 .5",
    "p.xlsx": create_workbook(
        [["Title"], [], [None, 0, 1, 2], [0, 0.25, "3/4"], [1, 0, 0.5, 0.5], [2]]
    ),
}


@pytest.mark.parametrize("content", NAMED)
def test_named_forms_give_the_same_chain(content):
    chain = build_chain(content)
    assert chain.states == ["été", "b", "c"]
    assert format_matrix(chain) == MATRIX


@pytest.mark.parametrize(
    ("name", "content"), [*(("p", c) for c in UNNAMED), *STORED.items()], ids=lambda v: repr(v)[:20]
)
def test_unnamed_forms_give_the_same_chain(name, content):
    chain = build_chain(content, name)
    assert chain.states == ["0", "1", "2"]
    assert format_matrix(chain) == MATRIX


@pytest.mark.parametrize(
    ("text", "size"),
    [
        ("0,0.3,0.7\n0.3,0.7,0\n0.7,0,0.3\n", 3),
        ("0 1\n1 0\n", 2),
        ("0 1 0\n1 0 1\n0 1 0\n", 3),
        ("0 2 3\n2 0 1\n3 1 0\n", 3),
        ("1 1 2\n2 3 5\n1 1 1\n", 3),
    ],
)
def test_first_row_and_column_of_a_bare_square_are_entries(text, size):
    assert build_chain(text, normalise=True, form="matrix").size == size


@pytest.mark.parametrize(
    "first",
    [
        "a,b,1",
        "a;b;1",
        "a-b 1",
        "a > b 1",
        "a b 1/2; a c 1/2",
        "x,y,0.5",
        "a <-> b 1",
        "a -> b -> c 1",
        "Chain number 2",
    ],
)
@pytest.mark.parametrize(
    "others", ["b a 1/3\nb c 2/3\n", "b;a;1\nc;a;1\nd;a;1\n", "b -> a 1\nc -> a 1\n"]
)
def test_first_transition_is_never_dropped_as_a_title(first, others):
    try:
        chain = build_chain(f"{first}\n{others}")
    except InputError as error:
        assert error.line
    else:
        assert set(chain.states) <= set("abcd")
        assert first.startswith("Chain") or format_matrix(chain).startswith("0 1")


def test_columns_that_sum_to_one_suggest_only_the_transpose():
    text = ".25 0 0\n.75 .5 0\n0 .5 1\n"
    with pytest.raises(InputError) as error:
        build_chain(text)
    assert list_fixes(error) == [("transpose", True)]
    assert format_matrix(build_chain(text, transpose=True)) == MATRIX


@pytest.mark.parametrize(
    "text", [",From a,From b\nTo a,9,3\nTo b,1,7\n", "to\\from,a,b\na,9,3\nb,1,7\n"]
)
def test_labels_that_make_columns_the_sources_ask_for_the_transpose(text):
    with pytest.raises(InputError) as error:
        build_chain(text, normalise=True)
    assert list_fixes(error) == [("transpose", True)]
    assert (
        format_matrix(build_chain(text, normalise=True, transpose=True)) == "9/10 1/10; 3/10 7/10"
    )


def test_names_that_differ_only_in_case_are_noted():
    assert "'sun' and 'Sun' count as different states." in build_chain("sun -> Sun 1").notes


def test_generator_may_have_a_column_of_totals():
    assert format_matrix(build_chain(",a,b,Total\na,-2,2,0\nb,3,-3,0\n")) == "-2 2; 3 -3"


def test_list_of_counts_is_not_a_matrix_of_its_states():
    with pytest.raises(InputError, match="may be 1200"):
        build_chain("a b 1,200\na a 300\nb a 5\n", normalise=True)


def test_counts_or_rates_suggest_both_readings():
    text = "a -> b 2\nb -> a 3\nb -> c 1\nc -> b 3\n"
    with pytest.raises(InputError) as error:
        build_chain(text)
    assert list_fixes(error) == [("normalise", True), ("rates", True)]
    assert build_chain(text, rates=True).stationary[0].tolist() == pytest.approx(
        [9 / 17, 6 / 17, 2 / 17]
    )
    assert build_chain(text, normalise=True).stationary[0].tolist() == [3 / 8, 4 / 8, 1 / 8]


@pytest.mark.parametrize(
    "text",
    [
        "-2 2\n3 -3",
        ",0,1\n0,-2,2\n1,3,-3",
        "# rates\nctmc\n0 -> 1 2\n1 -> 0 3",
        "CTMC\n0 2\n3 0",
        "ctmc\nrest 2\n3 rest",
        "lambda = 2\nmu = 3\n-λ λ\nμ -μ",
        "0 0 -2\n0 1 2\n1 0 3\n1 1 -3",
    ],
)
def test_continuous_time_is_recognised(text):
    chain = build_chain(text)
    assert chain.is_continuous
    assert format_matrix(chain) == "-2 2; 3 -3"


def test_generator_is_not_normalised():
    with pytest.raises(InputError, match="rates in continuous time"):
        build_chain("-2 2\n3 -3", normalise=True)


@pytest.mark.parametrize("separator", ",;\t ")
def test_state_named_like_a_definition_keeps_its_row(separator):
    text = ",X=0,X=1\nX=0,1/2,1/2\nX=1,1,0\n".replace(",", separator)
    assert format_matrix(build_chain(text)) == "1/2 1/2; 1 0"


@pytest.mark.parametrize(
    ("text", "states"),
    [
        ("u v w\na b 5\na a 6\nb a 2\nb b 3", "a b"),
        ("state a b\na 3 1\nb 7 4", "a b"),
        ("x,y,n,z\n0,1,0,1\n0,1,1,0\n0,0,1,1\n1,0,0,1", "x y n z"),
        ("from,to,n\n0,1,1\n1,2,1\n2,0,1", "0 1 2"),
    ],
)
def test_header_is_told_from_states_and_parameters(text, states):
    assert build_chain(text, normalise=True).states == states.split()


@pytest.mark.parametrize("text", ["p q\nq p", "q p\nq p", "p,q\n0,1"])
def test_square_of_defined_names_is_a_matrix(text):
    assert build_chain(f"q = 1-p\n{text}").states == ["0", "1"]


@pytest.mark.parametrize("declaration", ["", "ctmc\n"])
@pytest.mark.parametrize("text", ["a b 1\nb a 1", "a,b,1\nb,a,1", "a b 1\nb a p\nb b rest"])
def test_short_list_is_not_a_matrix_of_parameters(declaration, text):
    assert build_chain(declaration + text).states == ["a", "b"]


def test_short_list_of_rates_is_not_a_matrix_with_self_loops():
    chain = build_chain("0 1 2\n1 0 3\n1 2 1\n2 1 3", rates=True)
    assert format_matrix(chain) == "-2 2 0; 3 -4 1; 0 3 -3"


def test_first_state_numbers_unnamed_states():
    assert build_chain(UNNAMED[0], first_state=1).states == ["1", "2", "3"]


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("a b 1", "made absorbing: b"),
        ("Weather\n.5 .5\n1 0", "line 1 as a title"),
        ("from,to,p,note\na,b,1,x\nb,a,1,y", "Columns not used: 'note'"),
        ("q = 1/2\na -> a 1", "no transition uses: q"),
        ("0.333333 0.333333 0.333333\n" * 3, "rescaled"),
        ("0.3333 0.3333 0.3333\n0.2501 0.25 0.5\n0 0 1", "rescaled"),
    ],
)
def test_each_adjustment_has_a_note(text, note):
    assert note in " ".join(build_chain(text).notes)


def test_rescaled_chain_is_not_called_exact():
    chain = build_chain("0.3333 0.3333 0.3333\n" * 3)
    assert format_matrix(chain).startswith("1/3 1/3 1/3")
    assert "exact" not in chain.accuracy.lower()


def test_two_readings_are_both_offered():
    text = "1 0 1\n0 0 1\n"
    with pytest.raises(InputError) as error:
        build_chain(text)
    assert list_fixes(error) == [("form", "matrix"), ("form", "arcs")]
    assert build_chain(text, form="arcs").states == ["1", "0"]


def test_error_gives_the_position_of_its_cell():
    with pytest.raises(InputError) as error:
        build_chain("   a   b\na  1/2 1/2\nb  1   1/0\n")
    assert (error.value.line, error.value.column) == (3, 8)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("p.csv", "", "empty"),
        ("p.csv", "# only this\n", "only comments"),
        ("p.csv", bytes(range(256)), "not a text file"),
        ("p.csv", "1.5,-0.5\n0,1\n", "line 1: .*-0.5"),
        ("p.csv", ".5,.5\nnan,1\n", "line 2: 'nan' is not a number"),
        ("p.csv", ".5,.5\n01/04/2024,1\n", "line 2: .* is a date"),
        ("p.csv", "0.33 0.33 0.33\n" * 3, "sums to 0.99"),
        ("p.csv", ".5,.5,0\n.5,.5\n0,0,1\n", "line 2: This row has 2 entries"),
        ("p.csv", ",a,a\na,1,0\nb,0,1\n", "Two states are called 'a'"),
        ("p.csv", ",a,x\na,1,0\nb,0,1\n", "column 'x' has no row"),
        ("p.csv", "a b 1\nb c\nc a 1\n", "line 2: A transition is"),
        ("p.csv", "a b\nb c 1\nc a 1\n", "line 1: A transition is"),
        ("p.csv", "a b 1/x\nb c 1\nc a 1\n", "line 1: "),
        ("p.csv", "a,b,1\n#REF!,a,x\nb,a,1\n", "line 2: .* sums to x"),
        ("p.csv", "1 0 0\n0 0.5 0.5\n", "3 entries, but the matrix has 2 rows"),
        ("p.csv", "1 0 0\n0 1 0\n0.5 0.5 0\n0 0 1\n", "3 entries, but the matrix has 4 rows"),
        ("p.csv", ".5,.5,0\n0 .5 .5\n1 0 0\n", "Each row needs one entry for each state"),
        ("p.csv", ",a,b\na,.5,.5\nb,.2,.8\nSource: the course\n", "line 4: This line is not a row"),
        ("p.xlsx", create_workbook([["=1/3", "=2/3"], [0, 1]]), "formula in A1 has no saved value"),
        ("p.csv", "from,to\na,b\nb,a\n", "no probabilities"),
        ("p.txt", "P <- matrix(c(0,1,1,0), 2)\nP[1,] <- c(.5,.5)", "not one literal matrix"),
        ("p.txt", "t(matrix(c(0,1,0, 0,0,1, 1,0,0), 3))", "not one literal matrix"),
        ("p.txt", "0 -> 0 : 1 for i in 1..3000000 if i < 0\n" * 99, "line 2: .*5,000,000"),
        ("p.txt", "Title: none\n" * 51 + "1 0\n0.5 0.5", "More than 50 lines precede"),
        ("p.csv", "a -> b 1/0\n", "divides by zero"),
        ("p.csv", "a -> b 2\na -> b -1\n", "line 2: .*negative"),
        ("p.csv", "a -> b 1e-400\n", "exponent limit"),
        ("p.csv", f"a -> b 0.{'3' * 101}\n", "100 digits"),
        ("p.csv", "a -> b 1/2p\na -> c rest", "position 4: .*ambiguous"),
        ("p.csv", "a -> b p\na -> c q", r"sums to p\+q, not 1. Define q = 1−p"),
        (
            "p.csv",
            "p = 3/2\na -> b p\na -> c 1-p",
            "line 3: The entry from 'a' to 'c' is -1/2 at p = 3/2",
        ),
        ("p.csv", "ctmc\na -> b 2 λ\nb -> a μ", "line 2: The target may be 'b' or 'b 2'"),
        ("p.csv", "-2 1\n2 -1", "The columns sum to 0"),
        ("p.csv", "p = 1\na -> b 2p\na -> a 1-2p", "from 'a' to 'a' is -1 at p = 1"),
        ("p.csv", "a -> b rest\na -> c rest", "2 entries 'rest'"),
        ("p.csv", "p = q\nq = p\na -> b p\na -> c rest", "cycle"),
        ("p.csv", "n = 1\na -> b n", "line 1: n is reserved"),
        ("p.csv", "0,0,0,1\n" * 5_001, "limit of 5,000"),
        ("p.tra", "200001 1\n0 0 1\n", "limit of 200,000"),
        ("p.tra", "2 3\n0 1 1\n", "header counts 3"),
        ("p.mtx", "%%MatrixMarket matrix coordinate real general\n9 9 5000001\n", "5,000,000"),
        ("p.npy", pickle.dumps([[1.0]]), "pickle"),
        ("p.npy", write_npy(np.eye(2))[:-8], "shorter"),
        ("p.npy", write_npy(np.eye(2) * np.nan), "nan"),
        ("p.npz", b"PK nothing", "not a .npz matrix"),
        ("p.xlsx", b"PK nothing", "not an Excel workbook"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_bad_input_names_its_cause(name, content, message):
    with pytest.raises(InputError, match=f"^{name}.*{message}"):
        build_chain(content, name)


def create_long_list(state_count):
    """Return the lines of a path whose probabilities of moving on are all different."""
    weights = np.random.default_rng(0).uniform(0.1, 0.9, state_count).tolist()
    lines = [f"{state} {state + 1} {weight}" for state, weight in enumerate(weights)]
    return weights, [*lines, *(f"{k} {k} {1 - weight}" for k, weight in enumerate(weights))]


def test_long_list_of_distinct_weights_is_read_to_the_last_bit():
    weights, lines = create_long_list(30_000)
    lines[-1] = "29999 29999 rest"
    transitions = parse_chain("\n".join([*lines, "30000 30000 1"])).transitions
    assert transitions.values.diagonal(1).tolist() == weights
    assert transitions.get_entry(29_999, 29_999) == 1 - weights[-1]


def test_invalid_weight_in_a_long_list_is_located():
    _, lines = create_long_list(30_000)
    lines[40_000] = "10000 10000 NaN"
    with pytest.raises(InputError, match="is not a number") as caught:
        parse_chain("\n".join(lines))
    assert "40001" in str(caught.value).replace(",", "")

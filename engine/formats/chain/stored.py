"""Formats that programs write: NumPy arrays, Matrix Market, and PRISM's and Storm's .tra."""

import io
import re
lazy import zipfile

import numpy as np
lazy import scipy.io
lazy import scipy.sparse

from engine.arrays import Floats
from engine.errors import InputError, quote_text
from engine.formats.binary import read_npy
from engine.formats.cells import Sheet
from engine.formats.chain.table import (
    CellTransitions,
    StoredTransitions,
    create_matrix_indices,
    number_states,
)
from engine.formats.parameters import ParameterTable
from engine.formats.values import CellValues, create_cell_index
from engine.limits import Limits, check_limit

_MAX_HEADER_LENGTH = 100_000


def _check_shape(shape: tuple[int, ...], max_size: int) -> None:
    check_limit(max(shape, default=0), max_size, "states in a matrix")
    if len(shape) != 2 or shape[0] != shape[1] or shape[0] < 1:
        size = "×".join(map(str, shape)) or "a single value"
        raise InputError(f"A chain needs a square matrix; got {size}.")


def _wrap_array(matrix: Floats | scipy.sparse.coo_array, first_state: int) -> StoredTransitions:
    states = number_states(matrix.shape[0], first_state)
    if isinstance(matrix, np.ndarray):
        transitions = StoredTransitions(
            states, *create_matrix_indices(len(states)), matrix.astype(float, copy=False)
        )
    else:
        sources, targets = matrix.row.astype(np.intp), matrix.col.astype(np.intp)
        transitions = StoredTransitions(states, sources, targets, matrix.data.astype(float))
    weights = transitions.weights
    if not -1e301 < weights.min(initial=0) <= weights.max(initial=0) < 1e301:
        entry = int((~(abs(weights) < 1e301)).argmax())
        raise InputError(
            f"{transitions.describe_entry(entry)} is {weights.flat[entry]}; it must be finite."
        )
    return transitions


def read_dense_array(data: bytes, first_state: int, limits: Limits) -> StoredTransitions:
    """Read a .npy file."""
    return _wrap_array(
        read_npy(data, lambda shape: _check_shape(shape, limits.dense_states)), first_state
    )


def read_archive(data: bytes, first_state: int, limits: Limits) -> StoredTransitions:
    """Read a .npz file: one of scipy's sparse matrices, or a single dense array."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        check_limit(
            sum(member.file_size for member in archive.infolist()),
            limits.file_bytes,
            "unpacked bytes",
        )
        members = {name: archive.read(name) for name in archive.namelist()}
        if len(members) == 1:
            return read_dense_array(members.popitem()[1], first_state, limits)
        if "format.npy" not in members:
            names = ", ".join(quote_text(name.removesuffix(".npy")) for name in list(members)[:6])
            raise InputError(f"The archive holds several arrays: {names}. Save the matrix alone.")
        shape = read_npy(members["shape.npy"], lambda _: None)
        _check_shape(tuple(map(int, shape)), limits.sparse_states)
        check_limit(
            read_npy(members["data.npy"], lambda _: None).size, limits.transitions, "transitions"
        )
        matrix = scipy.sparse.load_npz(io.BytesIO(data))
        if matrix.format in ("csr", "csc", "bsr"):
            matrix.check_format()
        return _wrap_array(scipy.sparse.coo_array(matrix), first_state)
    except InputError:
        raise
    except Exception as error:
        # A damaged archive raises from zipfile, zlib, numpy or scipy.
        raise InputError(
            "This is not a .npz matrix. Write it with scipy.sparse.save_npz."
        ) from error


def read_matrix_market(text: str, first_state: int, limits: Limits) -> StoredTransitions:
    """Read a Matrix Market file."""
    # mmread stops at the first character that is not of the declared type, and keeps the rest.
    text = re.sub(
        r"(?i)\A(.*)\binteger\b", r"\1real", text.strip().replace(",", ".").replace("\xa0", " ")
    )
    body_offset = re.match(r"(?:\s*%.*)*", text).end()  # type: ignore[union-attr]
    if match := re.compile(r"[^\d\s.eE+-]|\.\d*\.|\d[+-]", re.ASCII).search(text, body_offset):
        line = text.count("\n", 0, match.start()) + 1
        raise InputError(
            f"A Matrix Market entry is a decimal number; got {quote_text(match[0])}.", line
        )
    try:
        header = io.BytesIO(text[:_MAX_HEADER_LENGTH].encode())
        row_count, column_count, entry_count, layout, field, _ = scipy.io.mminfo(header)
        is_dense = layout == "array"
        _check_shape(
            (row_count, column_count), limits.dense_states if is_dense else limits.sparse_states
        )
        check_limit(0 if is_dense else entry_count, limits.transitions, "transitions")
        if field == "complex":
            raise InputError("The matrix holds complex numbers, not probabilities.")
        matrix = scipy.io.mmread(io.BytesIO(text.encode() + b"\n"), spmatrix=False)
    except InputError:
        raise
    except (ValueError, OverflowError) as error:
        raise InputError(f"This is not a complete Matrix Market file. {error}") from None
    return _wrap_array(matrix, first_state)


def read_explicit_model(
    text: str, first_state: int, limits: Limits
) -> tuple[CellTransitions, bool]:
    """Read a .tra file, and return its transitions and whether it says that they are rates.

    PRISM's header is the counts of states and transitions, and Storm's is the model's type. A line
    is `source target weight`, or in PRISM's row format `source weight:target weight:target …`.
    """
    rows = (
        (number, line.partition("#")[0].split()) for number, line in enumerate(text.split("\n"), 1)
    )
    rows = (row for row in rows if row[1])
    header_line, header = next(rows, (1, []))
    has_counts = len(header) == 2 and all(cell.isdecimal() and len(cell) < 20 for cell in header)
    if not has_counts and " ".join(header).lower() not in ("dtmc", "ctmc"):
        raise InputError(
            "A .tra file of a chain starts with 'dtmc', 'ctmc', or the counts of states and "
            "transitions.",
            header_line,
        )
    size, expected_count = map(int, header) if has_counts else (limits.sparse_states, 0)
    check_limit(size, limits.sparse_states, "states", header_line)
    check_limit(expected_count, limits.transitions, "transitions", header_line)
    cell_index, entries = create_cell_index(), []
    for line_number, cells in rows:
        pairs = (
            [cell.split(":")[1::-1] for cell in cells[1:]]
            if ":" in "".join(cells[1:2])
            else [cells[1:3]]
        )
        try:
            for target, weight in pairs if len(cells) > 1 or not has_counts else ():
                entries.append((int(cells[0]), int(target), cell_index[weight], line_number))
                if not (0 <= entries[-1][0] < size and 0 <= entries[-1][1] < size):
                    raise ValueError(size)
        except ValueError:
            message = f"A transition is two states from 0 to {size - 1} and a weight."
            raise InputError(message, line_number) from None
    if not entries or (has_counts and len(entries) != expected_count):
        raise InputError(
            f"The header counts {expected_count} transitions, but {len(entries)} follow.",
            header_line,
        )
    check_limit(len(entries), limits.transitions, "transitions")
    sources, targets, codes, line_numbers = np.array(entries, np.intp).T
    values = CellValues(
        list(cell_index),
        ParameterTable({}),
        lambda message, code: InputError(message, int(line_numbers[(codes == code).argmax()])),
    )
    states = number_states(
        size if has_counts else int(max(sources.max(), targets.max())) + 1, first_state
    )
    sheet = Sheet(line_numbers.tolist(), [""] * len(entries), " ")
    transitions = CellTransitions(
        states, sources, targets, codes, values, sheet, np.arange(len(codes)), np.array([2])
    )
    preamble = text.split("\n", header_line)[:header_line]
    return transitions, any(re.search(r"\bctmc\b", line, re.IGNORECASE) for line in preamble)

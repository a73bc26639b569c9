"""Building and reading the inputs of the readers' tests."""

import io
from pathlib import Path

import openpyxl
from hypothesis import settings

from engine.errors import attach_filename
from engine.formats.chain.options import ReadOptions
from engine.formats.chain.reader import read_chain
from engine.formats.text import decode_source

CASES = Path(__file__).parent / "cases"
seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)


def create_source(content, name="chain.csv"):
    return decode_source(name, content.encode() if isinstance(content, str) else content)


def read_definition(content, name="chain.csv", **options):
    return read_chain(create_source(content, name), ReadOptions(**options))


def build_chain(content, name="chain.csv", **options):
    with attach_filename(name):
        return read_definition(content, name, **options).build(exact=True)


def format_values(values):
    """Return a vector as "1/4 3/4", and a matrix with "; " between its rows."""
    if getattr(values, "ndim", 1) == 2:
        return "; ".join(map(format_values, values))
    return " ".join(map(str, values))


def format_matrix(chain):
    return format_values(chain.to_array())


def list_fixes(error):
    return [(fix.field, fix.value) for fix in error.value.fixes]


def create_workbook(rows):
    workbook, stream = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        workbook.active.append(row)
    workbook.save(stream)
    return stream.getvalue()

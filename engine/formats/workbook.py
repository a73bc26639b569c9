"""Excel and OpenDocument workbooks: one worksheet as delimited text."""

import csv
import io
import re
from collections.abc import Sequence
from typing import NamedTuple
lazy import zipfile
lazy from xml.etree import ElementTree

lazy import python_calamine as calamine

from engine.errors import InputError, quote_text
from engine.limits import Limits, check_limit
from engine.numbers import rationalize_float

SEPARATOR = ";"
_SAMPLE_ROW_COUNT = 100
_MAX_RATIONALIZED_ROW_COUNT = 1_000
_FORMULA_WITHOUT_VALUE = re.compile(
    rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f[^>]*>[^<]*</f>(<v ?/>|<v></v>)?</c>'
)


class Worksheet(NamedTuple):
    """A worksheet with a line for each row and SEPARATOR between cells."""

    text: str
    notes: list[str]


def format_cell_name(row_number: int, column_index: int) -> str:
    """Return a name such as "B3"."""
    letters = ""
    while column_index >= 0:
        letters = chr(ord("A") + column_index % 26) + letters
        column_index = column_index // 26 - 1
    return f"{letters}{row_number}"


def read_workbook(data: bytes, limits: Limits) -> Worksheet:
    """Return the first visible worksheet with a table of numbers, or else the largest one."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else None
        if archive:
            _check_unpacked_size(archive, limits)
        workbook = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheet = _choose_sheet(workbook)
        if archive and "xl/workbook.xml" in archive.namelist():
            _check_formulas_have_values(archive, sheet.name)
    except InputError:
        raise
    except calamine.PasswordError:
        raise InputError("The workbook has a password. Save it without one.") from None
    except Exception as error:
        # A damaged archive raises from zipfile, zlib, the XML parser or calamine.
        raise InputError("This is not an Excel workbook. Save it as .xlsx or CSV.") from error
    rows: Sequence[Sequence[object]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    output = io.StringIO()
    writer = csv.writer(output, delimiter=SEPARATOR, lineterminator="\n")
    rationalize = len(rows) < _MAX_RATIONALIZED_ROW_COUNT
    for row_number, row in enumerate(rows, 1):
        for column_index, value in enumerate(row):
            if isinstance(value, calamine.CellError):
                name = format_cell_name(row_number, column_index)
                raise InputError(
                    f"Cell {name} holds the error {value.value}. Correct it.", row_number
                )
        writer.writerow(_format_value(value, rationalize) for value in row)
    sheet_count = len(workbook.sheet_names)
    note = f"Read the sheet {quote_text(sheet.name)}, one of {sheet_count} in the workbook."
    return Worksheet(output.getvalue(), [note] if sheet_count > 1 else [])


def _choose_sheet(workbook: calamine.CalamineWorkbook) -> calamine.CalamineSheet:
    sheets = []
    for metadata in workbook.sheets_metadata:
        is_visible = metadata.visible == calamine.SheetVisibleEnum.Visible
        if is_visible and metadata.typ == calamine.SheetTypeEnum.WorkSheet:
            sheets.append(workbook.get_sheet_by_name(metadata.name, load_merged_cells=False))
            if _has_numeric_table(sheets[-1]):
                return sheets[-1]
    if not sheets:
        raise InputError("The workbook has no visible worksheet.")
    return max(sheets, key=lambda sheet: sheet.height * sheet.width)


def _has_numeric_table(sheet: calamine.CalamineSheet) -> bool:
    """Return whether two rows have two numbers, or a number among three cells."""
    row_count = 0
    for row in sheet.to_python(nrows=_SAMPLE_ROW_COUNT, preserve_errors=True):
        cells = [cell for cell in row if cell != ""]
        number_count = sum(
            not isinstance(cell, str) or bool(re.fullmatch(r"[\d.,/% ]+", cell)) for cell in cells
        )
        row_count += number_count >= (1 if len(cells) > 2 else 2)
    return row_count >= 2


def _check_unpacked_size(archive: zipfile.ZipFile, limits: Limits) -> None:
    members = archive.infolist()
    check_limit(sum(member.file_size for member in members), limits.file_bytes, "unpacked bytes")
    for member in members:
        with archive.open(member) as stream:
            corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', stream.read(4096))
        if corner:
            width = sum((code - 64) * 26**power for power, code in enumerate(corner[1][::-1]))
            check_limit(width * int(corner[2]), (limits.dense_states + 10) ** 2, "cells in a sheet")


def _check_formulas_have_values(archive: zipfile.ZipFile, sheet_name: str) -> None:
    """Refuse a formula that a script wrote without its value, which would read as empty."""
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    attributes = next(sheet.attrib for sheet in sheets if sheet.get("name") == sheet_name)
    identifier = next(value for key, value in attributes.items() if key.endswith("}id"))
    relationships = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(item.attrib["Target"] for item in relationships if item.get("Id") == identifier)
    path = target.removeprefix("/") if target.startswith("/") else f"xl/{target}"
    if match := _FORMULA_WITHOUT_VALUE.search(archive.read(path)):
        raise InputError(
            f"The formula in {match[1].decode()} has no saved value. Open the workbook in a "
            "spreadsheet, and save it again."
        )


def _format_value(value: object, rationalize: bool) -> str:
    if not isinstance(value, float):
        return " ".join(str(value).split())
    text = repr(value).removesuffix(".0")
    if rationalize and len(text) > 12:
        return min(text, str(rationalize_float(value)), key=len)
    return text

"""Reports as PDF and as Typst source."""

import pytest
import typst

from engine.document.blocks import Equation, Paragraph
from engine.document.page_layout import Report
from engine.document.phrases import tabulate_matrix
from engine.document.typst import render_pdf, render_typst
from tests.engine.document.pdf_text import (
    RIGHT_TEXT_EDGE,
    extract_text,
    find_right_edge,
    requires_poppler,
)
from tests.engine.document.samples import (
    FOREIGN_NAMES,
    MARKUP_NAMES,
    build_full_report,
    build_named_report,
    build_wide_report,
)

NAMES = [*MARKUP_NAMES[:-1], *FOREIGN_NAMES]


def build_pdf(report):
    return render_pdf(report, "report.pdf")["report.pdf"]


@pytest.fixture(scope="module")
def named_text():
    return extract_text(build_pdf(build_named_report(NAMES)))


@pytest.fixture(scope="module")
def full_text():
    return extract_text(build_pdf(build_full_report()))


@requires_poppler
@pytest.mark.parametrize("name", NAMES)
def test_name_prints_literally(name, named_text):
    assert f"From {name}," in named_text


@requires_poppler
@pytest.mark.parametrize(
    "expected",
    ["First Author, Second Author", "Contents", "Figure 1: A cycle.", "Table 2: A long table."],
)
def test_joined_report_has_front_matter_and_captions(expected, full_text):
    assert expected in full_text


@requires_poppler
def test_nothing_runs_off_the_page():
    assert find_right_edge(build_pdf(build_wide_report())) < RIGHT_TEXT_EDGE


@requires_poppler
def test_wide_matrix_is_shrunk_before_it_is_split():
    names = [f"({index // 4},{index % 4})" for index in range(16)]
    table = tabulate_matrix(names, names, [[0] * 16] * 16)
    assert extract_text(build_pdf(Report("Title", [table]))).split()[1:17] == names


@requires_poppler
def test_lead_in_stays_with_its_equation():
    blocks = [Paragraph("It follows that"), Equation(t"x = 1/2 + 1/3")] * 80
    pages = extract_text(build_pdf(Report("Title", blocks))).split("\f")[:-1]
    assert [page for page in pages if page.split()[-2] == "that"] == []


def test_exported_source_compiles_without_warnings(tmp_path):
    for name, content in render_typst(build_full_report(), 'my "report".typ').items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    _, warnings = typst.compile_with_warnings(tmp_path / 'my "report".typ')
    assert warnings == []

"""Reports as LaTeX, compiled once."""

import re

from engine.document.blocks import Paragraph
from engine.document.latex import render_latex
from engine.document.page_layout import Report
from tests.engine.document.pdf_text import (
    RIGHT_TEXT_EDGE,
    compile_latex,
    extract_text,
    find_right_edge,
    requires_pdflatex,
    requires_poppler,
)
from tests.engine.document.samples import (
    FOREIGN_NAMES,
    MARKUP_NAMES,
    build_full_report,
    build_named_report,
    build_wide_report,
)


@requires_pdflatex
def test_one_pass_is_enough(tmp_path):
    compile_latex(render_latex(build_full_report()), tmp_path)
    log = (tmp_path / "report.log").read_text(errors="replace")
    assert not re.search("Rerun|Overfull|Missing character", log)


@requires_pdflatex
def test_compiles_without_lmodern(tmp_path):
    source = render_latex(Report("Title", [Paragraph("Échec")]))
    assert compile_latex(source.replace("lmodern", "absent-package"), tmp_path)


@requires_pdflatex
@requires_poppler
def test_markup_in_names_prints_literally(tmp_path):
    text = extract_text(compile_latex(render_latex(build_named_report(MARKUP_NAMES)), tmp_path))
    assert [name for name in MARKUP_NAMES[:-1] if f"From {name}," not in text] == []


@requires_pdflatex
@requires_poppler
def test_nothing_runs_off_the_page(tmp_path):
    pdf = compile_latex(render_latex(build_wide_report()), tmp_path)
    assert find_right_edge(pdf) < RIGHT_TEXT_EDGE


def test_greek_and_cyrillic_print_as_letters():
    alphabets = ["".join(map(chr, range(*codes))) for codes in ((0x3A3, 0x3CF), (0x400, 0x460))]
    assert "U+" not in render_latex(build_named_report([*FOREIGN_NAMES, *alphabets]))

"""Every format of export, on each tab's analysis."""

import re
from functools import cache
from xml.etree import ElementTree

import pytest
import typst

from engine.analysis.chain.inputs import ChainInputs
from engine.analysis.chain.results import ChainAnalysis
from engine.analysis.export import export_analysis, format_report
from engine.document.blocks import Heading, Table
from engine.document.figures import Chart, FigureRow, Graph, GridWorld
from engine.document.images import build_caption
from engine.errors import InputError
from engine.source import Source
from tests.engine.analysis.samples import AWKWARD_NAMES, SAMPLE_NAMES, get_sample
from tests.engine.document.pdf_text import (
    RIGHT_TEXT_EDGE,
    compile_latex,
    extract_text,
    find_right_edge,
    requires_pdflatex,
    requires_poppler,
)

for_each_sample = pytest.mark.parametrize("name", SAMPLE_NAMES)


@cache
def export_sample(name, suffix):
    return export_analysis(get_sample(name), f"report{suffix}")


@for_each_sample
def test_report_leads_with_its_answer(name):
    assert next(iter(get_sample(name).build_report())).role == "summary"


@for_each_sample
def test_report_leaves_the_title_to_the_exporter(name):
    blocks = get_sample(name).build_report()
    assert 1 not in [block.level for block in blocks if isinstance(block, Heading)]


@for_each_sample
def test_figures_and_tables_have_captions(name):
    kinds = Chart | FigureRow | Graph | GridWorld | Table
    blocks = [block for block in get_sample(name).build_report() if isinstance(block, kinds)]
    assert [block for block in blocks if build_caption(block) is None] == []


@requires_poppler
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("automaton", "10 states and 15 arcs"),
        ("chain", "3.273 steps"),
        ("bus", "0.04348"),
        ("knight", "97.6742"),
        ("mdp", "0.7053"),
        ("awkward", AWKWARD_NAMES[-1]),
    ],
)
def test_first_page_of_the_pdf_has_the_answer(name, expected):
    first_page = extract_text(export_sample(name, ".pdf")["report.pdf"]).split("\f")[0]
    assert expected in " ".join(first_page.split())


@requires_poppler
@for_each_sample
def test_pdf_stays_inside_its_margins(name):
    assert find_right_edge(export_sample(name, ".pdf")["report.pdf"]) < RIGHT_TEXT_EDGE


@pytest.mark.parametrize("name", ["knight", "awkward"])
def test_typst_source_compiles_as_exported(name, tmp_path):
    for filename, content in export_sample(name, ".typ").items():
        (tmp_path / filename).parent.mkdir(exist_ok=True)
        (tmp_path / filename).write_bytes(content)
    assert typst.compile_with_warnings(tmp_path / "report.typ")[1] == []


@requires_pdflatex
@requires_poppler
def test_latex_headers_stand_over_their_columns_after_one_pass(tmp_path):
    pdf = compile_latex(format_report(get_sample("bus"), "latex"), tmp_path)
    words = re.findall(r'xMin="([\d.]+)".* xMax="([\d.]+)".*>(.+)<', extract_text(pdf, "-bbox"))
    texts = [text for *_, text in words]
    header = texts.index("buses", texts.index("Table"))
    header_left, header_right = float(words[header - 1][0]), float(words[header][1])
    assert header_left < float(words[texts.index("0.4286")][0]) < header_right


@requires_pdflatex
@requires_poppler
def test_latex_with_awkward_names_stays_inside_its_margins(tmp_path):
    pdf = compile_latex(format_report(get_sample("awkward"), "latex"), tmp_path)
    assert find_right_edge(pdf) < RIGHT_TEXT_EDGE


@for_each_sample
def test_markdown_links_to_exactly_the_files_beside_it(name):
    main_file, *figure_files = files = export_sample(name, ".md")
    assert re.findall(r"!\[.*?\]\((.*?)\)", files[main_file].decode()) == figure_files


@pytest.mark.parametrize("format_name", ["markdown", "latex"])
def test_printed_report_refers_to_no_file(format_name):
    text = format_report(get_sample("mdp"), format_name)
    assert not re.search(r"\.(svg|png|pdf)\b|\\(input|include)", text)


@for_each_sample
def test_text_fits_100_columns(name):
    assert max(map(len, format_report(get_sample(name), "text").splitlines())) <= 100


@for_each_sample
def test_main_figure_is_exported_as_svg(name):
    assert ElementTree.fromstring(export_sample(name, ".svg")["report.svg"]).tag.endswith("svg")


def test_png_shows_the_figure_that_is_passed():
    files = export_analysis(get_sample("chain"), "a.png", figure=get_sample("mdp").build_figure())
    assert files["a.png"] == export_sample("mdp", ".png")["report.png"]


def test_large_chain_gets_a_summary():
    inputs = ChainInputs(Source("ruin"), parameters=frozendict(N=3000))
    assert len(format_report(ChainAnalysis(inputs), "text").splitlines()) < 200


def test_unknown_suffix_is_refused_with_the_known_ones():
    with pytest.raises(InputError, match=r"\.pdf, \.md, \.tex"):
        export_analysis(get_sample("bus"), "report.doc")

"""Reports as Markdown, read back by a CommonMark parser."""

import re

import pytest
from markdown_it import MarkdownIt

from engine.document.blocks import Equation, Paragraph
from engine.document.display import Document
from engine.document.markdown import render_markdown, render_standalone_markdown
from engine.document.page_layout import Report
from tests.engine.document.samples import MARKUP_NAMES, build_cycle, build_full_report

PARSER = MarkdownIt("gfm-like")


@pytest.mark.parametrize("name", [*MARKUP_NAMES[:-1], "- a", "https://example.org", "1."])
def test_name_is_only_text(name):
    text = render_standalone_markdown(Report("Title", [Paragraph(name)]))
    children = PARSER.parse(text)[4].children
    assert [(child.type, child.content) for child in children] == [("text", name)]


def test_equation_is_tex():
    text = render_standalone_markdown(Report("Title", [Equation(t"N[{'s0'}] = λ/(1 − ρ²)")]))
    assert r"N_{\text{s0}} = \frac{\lambda}{1 - \rho^{2}}" in text


def test_equation_with_markup_in_a_name_is_a_code_block():
    text = render_standalone_markdown(Report("Title", [Equation(t"t[{'$<b>'}] = 1")]))
    assert PARSER.parse(text)[-1].type == "code_block"


def test_every_image_link_names_an_exported_file():
    main_file, *figure_files = (files := render_markdown(build_full_report(), "a (1).md"))
    assert re.findall(r"!\[.*\]\((.*)\)", files[main_file].decode()) == figure_files


def test_standalone_report_holds_its_images():
    text = render_standalone_markdown(build_full_report())
    targets = re.findall(r"^\[image-\d\]: (\w+):", text, re.MULTILINE)
    assert targets == ["data", "data"]


def test_standalone_report_draws_graphs_in_mermaid():
    assert "```mermaid" in render_standalone_markdown(Report("Title", [build_cycle("ab")]))


def test_notebook_display_holds_its_images():
    assert 'src="data:image/svg+xml;base64,' in Document([build_cycle("ab")])._repr_markdown_()

"""The report that joins several analyses."""

import pytest

from engine.analysis.automaton.inputs import AutomatonInputs
from engine.analysis.automaton.results import AutomatonAnalysis
from engine.analysis.course_report import build_course_report, export_course_report
from engine.errors import InputError
from engine.progress import progress_listeners
from tests.engine.analysis.samples import get_sample
from tests.engine.document.pdf_text import extract_text, requires_poppler


def list_titles(*analyses):
    return [heading.text for heading in build_course_report(analyses).parts]


def test_repeated_model_has_one_part():
    chain, automaton = get_sample("chain"), get_sample("automaton")
    assert list_titles(chain, automaton, chain) == [chain.title, automaton.title]


def test_models_with_one_title_are_numbered():
    first, second = get_sample("automaton"), AutomatonAnalysis(AutomatonInputs(method="alergia"))
    assert list_titles(first, second) == [first.title, f"{first.title} (2)"]


@requires_poppler
def test_first_page_has_the_title_the_authors_and_the_contents():
    files = export_course_report([get_sample("automaton")], "a.pdf", "Part #1", ["Group 7", "Ψ"])
    lines = extract_text(files["a.pdf"]).split("\f")[0].splitlines()
    assert [line.strip() for line in lines if line][:3] == ["Part #1", "Group 7, Ψ", "Contents"]


def test_progress_is_reported_for_each_stage():
    analysis, reports = get_sample("automaton"), []
    progress_listeners.append(reports.append)
    try:
        export_course_report([analysis], "a.pdf")
    finally:
        progress_listeners.remove(reports.append)
    stages = {f"Solving {analysis.title}", "Drawing the report", "Typesetting the PDF"}
    assert stages <= {report.description for report in reports}


def test_suffix_of_no_report_is_refused():
    with pytest.raises(InputError, match=r"End the name in one of \.pdf"):
        export_course_report([get_sample("chain")], "report.png")

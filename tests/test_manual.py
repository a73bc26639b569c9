"""The manual's examples. Under a `$` command stand some of the lines that it prints."""

import doctest
import re
import shlex
from pathlib import Path

import pytest

from engine.source import Source
from tui.cli.main import main
from tui.state.tour import evaluate_captions, load_tour

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def extract_blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def parametrize_pages(language):
    pages = [page for page in PAGES if extract_blocks(page, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@parametrize_pages("console")
def test_commands_print_the_lines_shown(page, capsys):
    """`$ cat FILE` shows a file that later commands read."""
    for example in re.split(r"^\$ ", "".join(extract_blocks(page, "console")), flags=re.M)[1:]:
        command, *lines = example.splitlines()
        program, *arguments = shlex.split(command)
        if program == "cat":
            Path(arguments[0]).write_text("\n".join(lines) + "\n")
            continue
        assert main(arguments) == 0
        printed_lines = capsys.readouterr().out.splitlines()
        assert [line for line in lines if line not in printed_lines] == []


@parametrize_pages("pycon")
def test_python_examples_pass(page):
    text = "\n".join(extract_blocks(page, "pycon"))
    test = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    assert doctest.DocTestRunner().run(test).failed == 0


def test_example_tour_prints_its_caption():
    source = Source("tour", extract_blocks(ROOT / "docs" / "exam.md", "toml")[0])
    assert evaluate_captions(load_tour(source)) == ["From s0, s1 is visited 12/11 times."]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_have_targets(page):
    targets = re.findall(r"\]\(([\w/.-]+\.\w+)[#)]", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []

"""Printing, piping and exporting."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from engine.analysis.registry import TAB_NAMES
from engine.examples import EXAMPLES
from tests.tui.terminal import COMMAND
from tui import __version__
from tui.cli.main import main

MATRIX = "0.5,0.5\n0,1\n"


def run_shell(command):
    script = command.replace("markov-tui", COMMAND)
    return subprocess.run(["bash", "-c", script], capture_output=True, text=True, input="")


def test_version_is_printed():
    assert run_shell("markov-tui --version").stdout == f"markov-tui {__version__}\n"


@pytest.mark.parametrize("name", EXAMPLES)
def test_every_example_prints(name, capsys):
    assert main([EXAMPLES[name].tab, name, "--format", "text"]) == 0
    assert name in capsys.readouterr().out


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("", "needs a terminal"),
        ("chain missing.csv", "missing.csv: No such file"),
        ("chain bad.csv", "bad.csv, line 2: "),
        ("chain bad.csv", "use --normalise."),
        ("chain checkmate --start s9", "'s9'"),
        ("chain checkmate --export out.doc", "End the name in"),
        ("chain checkmate --set p", "'p' is not NAME=VALUE"),
        ("bus --lambda fast", "'fast' is not a number"),
        ("knight --obstacles z9", "'z9'"),
        ("knight --epsilon 0.2", "--epsilon needs --learn"),
        ("automaton --merge 1,6", "1,6 is not legal"),
        ("rook", "invalid choice"),
    ],
)
def test_bad_input_exits_with_2_and_one_message(command, message, capsys):
    Path("bad.csv").write_text(".5,.5\n.5,.4\n")
    assert main(command.split()) == 2
    output, error = capsys.readouterr()
    assert output == ""
    assert message in error
    assert error.count("\n") == 1


def test_file_past_the_limit_is_not_read(capsys):
    with open("huge.csv", "wb") as file:
        file.truncate(201 * 2**20)
    assert main(["chain", "huge.csv"]) == 2
    assert "200 MiB" in capsys.readouterr().err


def test_export_replaces_a_file_only_with_force(capsys):
    Path("words.txt").write_text("abba\n")
    assert main(["automaton", "--export", "words.txt"]) == 2
    assert "use --force" in capsys.readouterr().err
    assert Path("words.txt").read_text() == "abba\n"
    assert main(["automaton", "--export", "words.txt", "--force"]) == 0
    assert "three-games" in Path("words.txt").read_text()


def test_files_beside_a_report_are_not_replaced_either():
    assert main(["bus", "--export", "bus.md"]) == 0
    Path("bus.md").unlink()
    figure = next(Path().rglob("*.svg"), None) or next(Path().rglob("*.png"))
    figure.write_text("mine")
    assert main(["bus", "--export", "bus.md"]) == 2
    assert figure.read_text() == "mine"
    assert not Path("bus.md").exists()


@pytest.mark.parametrize(
    "arguments",
    [
        "~/in.csv --export=~/in.csv",
        "- --export ~/in.csv < ~/in.csv",
        "--export ~/in.csv < ~/in.csv",
        "~/in.csv --export symbolic.csv",
        "~/in.csv --export hard.csv",
    ],
)
def test_export_never_replaces_an_input(arguments):
    path = Path.home() / "in.csv"
    path.parent.mkdir()
    path.write_text(MATRIX)
    os.symlink(path, "symbolic.csv")
    os.link(path, "hard.csv")
    result = run_shell(f"markov-tui chain --force {arguments}")
    assert "This is an input" in result.stderr
    assert path.read_text() == MATRIX


@pytest.mark.parametrize(
    ("command", "expected_source"),
    [
        ("cat m.csv | markov-tui chain", "standard input"),
        ("markov-tui chain < m.csv", "standard input"),
        ("markov-tui chain < /dev/null", "checkmate"),
        ("markov-tui chain <&-", "checkmate"),
        ("true | markov-tui chain", "checkmate"),
        ("cat m.csv | markov-tui chain land-of-oz", "land-of-oz"),
    ],
)
def test_piped_input_is_read_when_no_file_is_given(command, expected_source):
    Path("m.csv").write_text(MATRIX)
    assert json.loads(run_shell(f"{command} --format json").stdout)["source"] == expected_source


def test_silent_pipe_is_refused(monkeypatch, capsys):
    monkeypatch.setattr("tui.cli.arguments.PIPE_TIMEOUT_SECONDS", 0.05)
    read_descriptor, write_descriptor = os.pipe()
    with open(read_descriptor) as pipe, open(write_descriptor, "w"):
        monkeypatch.setattr(sys, "stdin", pipe)
        assert main(["chain"]) == 2
    assert "Give - as FILE" in capsys.readouterr().err


@pytest.mark.parametrize("command", ["bus > /dev/full", "bus >&-", "examples > /dev/full"])
def test_unwritable_output_gives_one_message(command):
    result = run_shell(f"markov-tui {command}")
    assert result.returncode == 2
    assert result.stderr.startswith("markov-tui: ")
    assert result.stderr.count("\n") == 1


def test_closed_pipe_is_no_error():
    assert run_shell("set -o pipefail; markov-tui examples | true").returncode == 0


def test_report_joins_each_model_of_a_tour_once():
    stop = '[[stop]]\ntab = "chain"\ninputs = {{ source = {{ name = "{}" }}{} }}\n'
    stops = [("ehrenfest", ""), ("land-of-oz", ""), ("ehrenfest", ', targets = ["4"]')]
    Path("tour.toml").write_text("version = 2\n" + "".join(stop.format(*x) for x in stops))
    arguments = ["tour.toml", "--export", "out.md", "--title", "Homework", "--author", "Group 7"]
    assert main(["report", *arguments]) == 0
    text = Path("out.md").read_text()
    headings = [line for line in text.splitlines() if line.startswith("#")]
    assert headings[0] == "# Homework"
    assert sum("ehrenfest" in heading for heading in headings) == 1
    assert "Group 7" in text
    assert "64" in text


@pytest.mark.parametrize("command", [*TAB_NAMES, "tour"])
def test_printing_imports_no_interface_or_figure_library(command):
    libraries = {"textual", "matplotlib", "typst", "pygraphviz", "nbformat"}
    code = (
        f"import sys; from tui.cli.main import main; main([{command!r}]);"
        f"print(sorted({libraries!r} & sys.modules.keys()))"
    )
    output = subprocess.check_output([sys.executable, "-c", code], text=True, input="")
    assert output.endswith("\n[]\n")


@pytest.mark.parametrize("tab", TAB_NAMES)
def test_default_model_does_not_import_scipy(tab):
    code = (
        f"import sys; from tui.cli.main import main; main([{tab!r}, '--format', 'json']);"
        "print('scipy' in sys.modules)"
    )
    output = subprocess.check_output([sys.executable, "-c", code], text=True, input="")
    assert output.endswith("\nFalse\n")

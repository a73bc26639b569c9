"""Files saved in format version 1 open whole."""

import json
from pathlib import Path

from tui.cli.main import main

FIXTURES = Path(__file__).parent / "format_1"


def test_tour_prints_the_released_captions(capsys):
    assert main(["tour", str(FIXTURES / "tour.toml")]) == 0
    assert capsys.readouterr().out == (FIXTURES / "tour-captions.txt").read_text()


def test_recovery_file_is_a_valid_tour(capsys):
    assert main(["tour", str(FIXTURES / "unsaved-1-1.toml")]) == 0
    assert len(capsys.readouterr().out.splitlines()) == 2


def test_saved_merges_are_applied(capsys):
    assert main(["automaton", str(FIXTURES / "merges.toml"), "--format", "json"]) == 0
    assert json.loads(capsys.readouterr().out)["stages"][2] == {"states": 11, "arcs": 17}


def test_chain_file_keeps_quoted_names_and_fractions(capsys):
    assert main(["chain", str(FIXTURES / "names.chain"), "--exact", "--format", "json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["states"] == ["a, b", "=c", "#d"]
    assert result["absorption_time"] == {"a, b": "2", "=c": "3"}

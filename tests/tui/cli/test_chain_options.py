"""The options of `markov-tui chain`, against published answers."""

import json

import pytest
import sympy

from tui.cli.main import main

OZ_REWARDS = "land-of-oz --reward nice=10 --discount 0.9"


def run_chain(command, capsys):
    assert main(["chain", *command.split(), "--exact", "--format", "json"]) == 0
    return json.loads(capsys.readouterr().out)


@pytest.mark.parametrize(
    ("command", "path", "expected"),
    [
        ("ruin --symbolic", ("absorption", "2", 1), "p**2/(2*p**2 - 2*p + 1)"),
        ("ruin --set N=10 p=1/2", ("absorption_time", "3"), "21"),
        ("--set N=10 p=1/2 ruin", ("absorption_time", "3"), "21"),
        ("ruin --set p=1/2 --target 4", ("hitting", "conditional_time", "3"), "7/3"),
        ("ruin --symbolic --initial 1=1/2 3=1/2 --steps 1", ("distribution", "2"), "1/2"),
        ("land-of-oz --steps n", ("distribution", "nice"), "(1 - (-1/4)**n)/5"),
        ("land-of-oz --passage", ("passage", "kemeny"), "32/15"),
        (OZ_REWARDS, ("reward", "discounted", "nice"), "1300/49"),
        ("rates.txt --rates --time t", ("distribution", "a"), "3/5 + 2*exp(-5*t)/5"),
        ("links.txt --damping 0.85", ("long_run", "c"), "2109/4049"),
        ("days.txt --fit --characters", ("transitions", "R", "S"), "2/3"),
        ("log.csv --state-column room --id-column who", ("transitions", "hall", "shop"), "1/2"),
    ],
)
def test_option_gives_the_published_answer(command, path, expected, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rates.txt").write_text("a -> b 2\nb -> a 3\n")
    (tmp_path / "links.txt").write_text("a -> b\na -> c\nb -> c\n")
    (tmp_path / "days.txt").write_text("SSRRSSRS\n")
    (tmp_path / "log.csv").write_text("who,room\nx,hall\ny,hall\nx,shop\ny,exit\nx,exit\n")
    result = run_chain(command, capsys)
    for key in path:
        result = result[key]
    assert sympy.simplify(sympy.sympify(result) - sympy.sympify(expected)) == 0


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("ruin --set q=1", "No parameter is called 'q'"),
        ("ruin --set p=2", "p = 2"),
        ("ruin --discount 0.9", "needs --reward"),
        ("forest", "Run 'markov-tui mdp forest'"),
        ("land-of-oz --initial rain=1/2", "initial distribution"),
        ("ruin --reward 9=1", "No state is called '9'"),
        ("ruin --reward 2=z", "z is not one of them"),
        ("land-of-oz --time 1", "takes a number of steps"),
        ("single-queue --steps 1", "takes a time"),
    ],
)
@pytest.mark.parametrize("format_name", ["json", "text"])
def test_invalid_option_is_refused(command, message, format_name, capsys):
    assert main(["chain", *command.split(), "--format", format_name]) == 2
    assert message in capsys.readouterr().err

"""The options and JSON keys that the reference of release 0.1.0 shows."""

import json
from pathlib import Path

import pytest

from tui.cli.main import main

BUS_KEYS = (
    "stationary utilisation loss_probability lost_rate wait queue_length time_in_system "
    "throughput stable kendall simulation fewest_places"
)
BUS_COMMAND = (
    "bus --lambda 1/2 --mu 2 --per-core --cores 2 --places 2 --shared-places 3 --routing random "
    "--max-loss 0.01 --simulate 10000 --seed 1"
)
KNIGHT_KEYS = "score optimum table uncatchable_starts notes"
CASES = [
    (
        "automaton --words ab abb --merge --score words.txt --symbol piece --seed 1 "
        "--method compatibility --significance 0.1",
        (),
        "stages automaton merges scores",
    ),
    ("automaton", ("automaton",), "start final arcs"),
    ("automaton", ("automaton", "arcs", 0), "from symbol to count exit entry"),
    (
        "chain checkmate --start s1 --target win --steps 2 --seed 1 --normalise --form matrix",
        (),
        "states absorbing transient start classes irreducible regular absorbing_chain reversible "
        "fundamental absorption_time absorption_variance return_time absorption long_run limit "
        "distribution hitting second_eigenvalue_modulus accuracy notes",
    ),
    ("chain land-of-oz", ("classes", 0), "states recurrent period stationary subclasses"),
    ("chain columns.csv --transpose --first-state 1 --target 2", ("hitting",), "probability time"),
    (BUS_COMMAND, ("shared",), BUS_KEYS),
    (BUS_COMMAND, ("separate",), f"{BUS_KEYS} one_bus"),
    (BUS_COMMAND, ("shared", "simulation", "wait"), "mean low high"),
    (
        "knight --pawn-probability 0.3 --gamma 0.9 --catch-reward 2 --step-reward -1e-3 "
        "--obstacles d4 e5 --solver policy --cases cases.csv --marker-seed 1",
        (),
        f"{KNIGHT_KEYS} rounds cases_score",
    ),
    ("knight --learn td --tau 0.3 --epsilon 0.2 --initial 0 --moves 100 --seed 1", (), KNIGHT_KEYS),
    ("knight --learn q --alpha 0.3 --explore ucb --ucb-c 0.1 --moves 100", (), KNIGHT_KEYS),
]


@pytest.mark.parametrize(("command", "path", "expected_keys"), CASES)
def test_released_keys_are_present(command, path, expected_keys, capsys):
    Path("words.txt").write_text("ab\n")
    Path("columns.csv").write_text("0.5,0.25\n0.5,0.75\n")
    Path("cases.csv").write_text("0,0,2,1\n")
    assert main([*command.split(), "--format", "json"]) == 0
    result = json.loads(capsys.readouterr().out, parse_constant=pytest.fail)
    for key in path:
        result = result[key]
    assert set(expected_keys.split()) <= set(result)

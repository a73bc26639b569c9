"""Exports of reports, beside the bus's JSON. The target for the course's PDF is 15 times that."""

from copy import replace
from pathlib import Path

from tests.benchmarks.harness import (
    create_product_command,
    format_milliseconds,
    measure_commands,
    print_header,
    print_row,
)
lazy from engine.formats.versioned import write_toml
lazy from tui.state.tour import FORMAT_VERSION, load_tour

BASELINE = "bus --format json"
EXPORTS = [
    "report no-learning.toml --export course.pdf",
    "report --export course.pdf",
    "automaton three-games --export automaton.pdf",
    "chain checkmate --export chain.pdf",
    "chain snakes-and-ladders --export large.pdf",
    "bus --export bus.pdf",
    "knight --export knight.pdf",
    "mdp grid-4x3 --export mdp.pdf",
]


def format_tour_without_learning():
    """Return the shipped tour, with its learning runs removed."""
    tables = []
    for stop in load_tour():
        fields = {"runs": (), "comparison": None, "policy": "solved"}
        changes = {name: value for name, value in fields.items() if hasattr(stop.inputs, name)}
        tables.append({"tab": stop.tab, "inputs": replace(stop.inputs, **changes)})
    return write_toml({"stop": tables}, FORMAT_VERSION)


def run(settings):
    print_header("Reports", "markov-tui", "ms", "MB", f"times `{BASELINE}`")
    Path("no-learning.toml").write_text(format_tour_without_learning())
    for arguments in filter(settings.is_selected, EXPORTS):
        commands = [
            create_product_command(*text.split()) for text in (f"{arguments} --force", BASELINE)
        ]
        export, baseline = measure_commands(settings, commands)
        assert export.status == 0, export.error_lines
        ratio = f"{export.seconds / baseline.seconds:.1f}"
        print_row(
            f"`{arguments}`", format_milliseconds(export.seconds), round(export.megabytes), ratio
        )

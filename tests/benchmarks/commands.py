"""Whole runs of the command line, on usual and large inputs, and refusals past the limits."""

from pathlib import Path

from tests.benchmarks.automaton import create_uniform_words
from tests.benchmarks.formats import write_event_log, write_matrix, write_rules
from tests.benchmarks.harness import (
    create_product_command,
    format_milliseconds,
    measure_commands,
    print_header,
    print_row,
)
from tests.benchmarks.large_inputs import write_grid_walk

RELEASED_COMMANDS = [
    "automaton three-games",
    "automaton words.txt",
    "chain checkmate --exact",
    "chain dense-100.csv",
    "chain dense-1000.csv",
    "chain grid-walk.txt",
    "knight",
    "knight --learn q",
]
NEW_COMMANDS = [
    "chain ruin --symbolic",
    "chain ruin --symbolic --set N=40",
    "chain two-states --symbolic --steps n",
    "chain machine-repair --time 1",
    "chain machine-repair --time 1 --set N=2000",
    "chain dense-100.csv --passage",
    "chain rules.txt",
    "chain events.csv --fit",
    "mdp grid-4x3",
    "mdp grid-200.txt --gamma 0.99",
    "mdp cliff-walking --learn q sarsa --runs 5",
]
REFUSED_COMMANDS = {
    "200 MiB in a file": "chain huge.csv",
    "200,000 states, by a rule": "chain ruin --set N=1000000000",
    "Degree 200": "chain degree.txt",
    "200,000 states of a bus": "bus --routing shortest --cores 20",
}


def write_inputs(seed):
    grid_rows = ["S" + " ." * 199, *[". " * 200] * 198, ". " * 199 + "+1"]
    texts = {
        "words.txt": "\n".join(create_uniform_words(100_000, seed)),
        "dense-100.csv": write_matrix(100, seed),
        "dense-1000.csv": write_matrix(1_000, seed),
        "grid-walk.txt": write_grid_walk(seed),
        "rules.txt": write_rules(100_000, seed),
        "events.csv": write_event_log(300_000, seed),
        "grid-200.txt": "\n".join(["grid", "slip = 0.2", "step_reward = -0.04", *grid_rows]),
        "degree.txt": "a -> b p^100000\na -> a rest",
    }
    for name, text in texts.items():
        Path(name).write_text(text)
    with open("huge.csv", "wb") as file:
        file.truncate(201 * 2**20)


def measure_command(settings, command, expected_status, is_released=False):
    """Return the cells of our run, and of the release's if it has the command."""
    arguments = [*command.split(), "--format", "json"]
    commands = [create_product_command(*arguments)]
    if is_released and settings.release:
        commands.append(create_product_command(*arguments, source_tree=settings.release))
    ours, *others = results = measure_commands(settings, commands)
    for result in results:
        assert result.status == expected_status, (command, result.error_lines)
    cells = format_milliseconds(ours.seconds), round(ours.megabytes)
    return *cells, *(format_milliseconds(other.seconds) for other in others)


def run(settings):
    write_inputs(settings.seed)
    print_header("The command line, as JSON", "markov-tui", "ms", "MB", "Last release, ms")
    for command in filter(settings.is_selected, RELEASED_COMMANDS + NEW_COMMANDS):
        cells = measure_command(settings, command, 0, command in RELEASED_COMMANDS)
        print_row(f"`{command}`", *(*cells, "")[:3])
    print_header("Refusals", "Past the limit of", "ms", "MB")
    for limit in filter(settings.is_selected, REFUSED_COMMANDS):
        print_row(limit, *measure_command(settings, REFUSED_COMMANDS[limit], 2))

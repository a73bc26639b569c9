"""Large inputs in the app: the time from the command to the first result, and then to scroll."""

import os
import time
from collections import defaultdict
from pathlib import Path

from tests.benchmarks.app import print_times, start_app, time_paint
from tests.benchmarks.automaton import create_uniform_words
from tests.benchmarks.chain import create_sparse_matrix
from tests.benchmarks.harness import REPOSITORY, print_header
from tests.tui.terminal import DOWN

SIZE = 100_000
TURN_COUNT = 3
TIMEOUT_SECONDS = 120


def write_grid_walk(seed):
    entries = create_sparse_matrix("grid", SIZE, seed)[0].tocoo()
    rows = zip(entries.row.tolist(), entries.col.tolist(), entries.data.tolist(), strict=True)
    return "".join(f"{source} {target} {weight}\n" for source, target, weight in rows)


def write_words(seed):
    return "\n".join(create_uniform_words(SIZE, seed))


# The command, the function that writes its input, and a text that only its result shows.
CASES = {
    f"N of {SIZE:,} states": ("chain", write_grid_walk, "visit"),
    f"{SIZE:,} words": ("automaton", write_words, "states, "),
}


def read_cpu_seconds(process_id):
    """Return the CPU time of a process and of all its descendants."""
    directory = Path(f"/proc/{process_id}")
    fields = (directory / "stat").read_text().rpartition(")")[2].split()
    children = " ".join(path.read_text() for path in directory.glob("task/*/children")).split()
    seconds = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
    return seconds + sum(map(read_cpu_seconds, children))


def run_case(settings, name, command, write_input, expected_text):
    path = Path("large.txt").absolute()
    path.write_text(write_input(settings.seed))
    open_times, scroll_times = defaultdict(list), defaultdict(list)
    for source_tree in [REPOSITORY, *filter(None, [settings.release])] * TURN_COUNT:
        start = time.perf_counter()
        with start_app(source_tree, command, path) as terminal:
            terminal.wait_for_text(expected_text, TIMEOUT_SECONDS)
            seconds = time.perf_counter() - start
            if settings.uses_cpu_time:
                seconds = read_cpu_seconds(terminal.process.pid)
            open_times[source_tree].append(seconds)
            terminal.count_bytes(1.5)
            scroll_times[source_tree] += [time_paint(terminal, DOWN) for _ in range(5)]
    print_times(f"Open {name}", *open_times.values())
    print_times(f"Scroll {name}", *scroll_times.values())


def run(settings):
    if names := list(filter(settings.is_selected, CASES)):
        columns = "Work", "Median ms", "Worst ms", "Last release, ms", "× its time"
        print_header("Large inputs in the app", *columns)
    for name in names:
        run_case(settings, name, *CASES[name])

"""The app in a pseudo-terminal: the time from a key to the last byte of its paint."""

import os
import select
import sys
import time
from collections import defaultdict
from contextlib import ExitStack
from statistics import median

from tests.benchmarks.harness import REPOSITORY, format_milliseconds, print_header, print_row
from tests.tui.terminal import LEFT, RIGHT, Terminal

QUIET_SECONDS = 0.12
# Shorter than the pause between two frames of an animation.
FRAME_GAP_SECONDS = 0.012
START_COUNT = 11
SIZES = (80, 24), (160, 48)
KNIGHT_CASE = "A knight's move, to its first frame"
# The keys that prepare each case, and then the keys that are timed.
KEY_CASES = {
    "A merge": ("1", [RIGHT] * 18),
    "First visit to a tab": ("", ["2", "3", "4"]),
    "A cell of N": ("2", [RIGHT] * 10 + [LEFT] * 10),
    "A step of the bus's slider": ("3", [RIGHT] * 20),
    KNIGHT_CASE: ("4", [RIGHT, RIGHT, LEFT, LEFT] * 4),
    "A tab switch": ("", list("1234") * 5),
}
# These have no counterpart in the last release.
NEW_KEY_CASES = {
    "A step of a parameter's slider": ("2oruin\r\t", [RIGHT] * 8 + [LEFT] * 8),
    "A sweep of the 4×3 grid": ("5", [RIGHT] * 8 + [LEFT] * 8),
}
ANIMATION_KEYS = " ", "3 ", "4 ", "4v ", "5 ", "5v "


def start_app(source_tree, *arguments, size=SIZES[0]):
    command = [sys.executable, "-m", "tui", *arguments]
    return Terminal(*command, size=size, PYTHONPATH=source_tree)


def wait_until_quiet(terminal, text="28 states"):
    terminal.wait_for_text(text)
    terminal.count_bytes(2)
    return terminal


def time_start(source_tree):
    start = time.perf_counter()
    with start_app(source_tree) as terminal:
        while b"28 states" not in terminal.output:
            terminal.read_output(1)
        return time.perf_counter() - start


def time_paint(terminal, keys, is_animated=False):
    """Return the seconds to the last byte, or, if `is_animated`, to that of the first frame."""
    start = end = time.perf_counter()
    terminal.send_keys(keys)
    quiet_seconds = FRAME_GAP_SECONDS if is_animated else QUIET_SECONDS
    while terminal.read_output(quiet_seconds if end > start else 2):
        end = time.perf_counter()
    while is_animated and terminal.read_output(QUIET_SECONDS):
        pass
    return end - start


def time_keys(terminals, setup_keys, timed_keys, is_animated):
    """Return the times of each terminal. They take turns, key by key."""
    for terminal in terminals:
        terminal.send_keys(setup_keys)
        terminal.count_bytes(1)
    turns = [
        [time_paint(terminal, key, is_animated) for terminal in terminals] for key in timed_keys
    ]
    return list(zip(*turns, strict=True))


def print_times(name, times, release_times=None):
    cells = ["", ""]
    if release_times:
        ratio = median(times) / median(release_times)
        cells = [format_milliseconds(median(release_times)), f"{ratio:.2f}"]
    print_row(name, format_milliseconds(median(times)), format_milliseconds(max(times)), *cells)


def read_process_usage(terminal):
    """Return the seconds of CPU time so far, and the resident megabytes."""
    with open(f"/proc/{terminal.process.pid}/stat") as file:
        fields = file.read().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK"), int(fields[21]) / 256


def run_keys(settings):
    source_trees = [REPOSITORY, *filter(None, [settings.release])]
    print_header("Keys", "Work", "Median ms", "Worst ms", "Last release, ms", "× its time")
    starts = defaultdict(list)
    for source_tree in source_trees * START_COUNT:
        starts[source_tree].append(time_start(source_tree))
    print_times("Start, to the first frame", *(times[1:] for times in starts.values()))
    for size in SIZES:
        with ExitStack() as stack:
            terminals = [
                wait_until_quiet(stack.enter_context(start_app(tree, size=size)))
                for tree in source_trees
            ]
            for name, keys in (KEY_CASES | NEW_KEY_CASES).items():
                compared = terminals if name in KEY_CASES else terminals[:1]
                times = time_keys(compared, *keys, is_animated=name == KNIGHT_CASE)
                print_times(f"{name}, {size[0]}×{size[1]}", *times)


def run_shared_machine():
    print_header("A shared machine", "Measure", "Result")
    with start_app(REPOSITORY) as terminal:
        cpu_seconds = read_process_usage(wait_until_quiet(terminal))[0]
        byte_count = terminal.count_bytes(5)
        cpu_seconds = read_process_usage(terminal)[0] - cpu_seconds
        print_row("Idle for 5 s", f"{byte_count} bytes, {cpu_seconds:.2f} s of CPU")
    rates = []
    for keys in ANIMATION_KEYS:
        with start_app(REPOSITORY) as terminal:
            wait_until_quiet(terminal).send_keys(keys)
            terminal.count_bytes(0.5)
            rates.append(terminal.count_bytes(3) / 3000)
    print_row("The busiest animation at 80×24", f"{max(rates):.0f} kB/s")
    with ExitStack() as stack:
        guests = [stack.enter_context(start_app(REPOSITORY, "--kiosk", "bus")) for _ in range(10)]
        for guest in guests:
            wait_until_quiet(guest, "11/23")
        times = [seconds for _ in range(20) for seconds in time_simultaneous_keys(guests)]
        typical, worst = map(format_milliseconds, (median(times), max(times)))
        print_row("Ten guests move a slider at once", f"median {typical} ms, worst {worst} ms")
        print_row("Memory of one guest", f"{read_process_usage(guests[0])[1]:.0f} MB")
        start = time.perf_counter()
        guests[0].hang_up()
        guests[0].process.wait()
        print_row(
            "From a hang-up to exit", f"{format_milliseconds(time.perf_counter() - start)} ms"
        )


def time_simultaneous_keys(terminals):
    times, start = [], time.perf_counter()
    pending = {terminal.descriptor: terminal for terminal in terminals}
    for terminal in terminals:
        terminal.send_keys(RIGHT)
    while pending:
        for descriptor in select.select(list(pending), [], [])[0]:
            pending.pop(descriptor).read_output(0)
            times.append(time.perf_counter() - start)
    for terminal in terminals:
        terminal.count_bytes(0.02)
    return times


def run(settings):
    if settings.is_selected("keys"):
        run_keys(settings)
    if settings.is_selected("shared machine"):
        run_shared_machine()

"""Python calls, timed beside their peers.

A side is a module-level function, or a `partial` of one. It takes a size and a seed, prepares the
input, and returns the work to time: a function of no arguments that returns the answer. An area
imports the product and the peers with `lazy import`, since each side has its own environment.
"""

import pickle
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import NamedTuple

import numpy as np

from tests.benchmarks.harness.settings import REPOSITORY, create_environment
from tests.benchmarks.harness.tables import (
    format_milliseconds,
    format_significant,
    print_header,
    print_row,
)

MAX_TURNS = 5
MAX_CASE_SECONDS = 8


class Peer(NamedTuple):
    """Another library's side. It runs in the peers' environment."""

    name: str
    prepare: Callable


class Case(NamedTuple):
    """One task. `release` is its side for the last release, which is often `prepare` itself.

    An answer is a string, or numbers in nested lists or an array. Numbers must agree to the
    relative `tolerance`, and exactly if that is 0. If converting a result into an answer is slow,
    the work returns a function that does so, which is not timed.
    """

    name: str
    sizes: Sequence[int]
    prepare: Callable
    peers: Sequence[Peer] = ()
    release: Callable | None = None
    tolerance: float = 1e-9


class Side:
    """A worker process, with its best time, its peak memory and its answer."""

    def __init__(self, name, process, request):
        self.name, self._process = name, process
        reply = self._exchange(pickle.dumps(request))
        if isinstance(reply, ModuleNotFoundError):
            raise reply
        self.seconds, self.megabytes, self.answer = reply

    def _exchange(self, request):
        self._process.stdin.write(request)
        self._process.stdin.flush()
        return pickle.load(self._process.stdout)

    def take_turn(self):
        self.seconds = min(self.seconds, self._exchange(b"\n"))

    def format_cells(self):
        return format_milliseconds(self.seconds), round(self.megabytes)


def run_cases(settings, title, cases):
    """Print a table with a row for each case, size and peer."""
    selected = [
        (case, size)
        for case in cases
        for size in case.sizes
        if settings.is_selected(f"{case.name} {size}")
    ]
    if selected:
        print_header(title, "Work", "Size", "ms", "MB", "Peer", "ms", "MB", "× faster")
    for case, size in selected:
        (ours, *others), missing_names = measure_sides(settings, case, size)
        comparisons = [(f"{name} is not installed", "", "", "") for name in missing_names]
        for other in others:
            check_answers(case, ours, other)
            ratio = format_significant(other.seconds / ours.seconds)
            comparisons.append((other.name, *other.format_cells(), ratio))
        for comparison in comparisons or [("", "", "", "")]:
            print_row(case.name, f"{size:,}", *ours.format_cells(), *comparison)


def measure_sides(settings, case, size):
    """Return the sides, ours first, and the names of the peers that are not installed.

    The first call warms caches and compilers. The sides then take turns, so that changes in the
    machine's load affect them alike, and each keeps its best time.
    """
    with ExitStack() as stack:

        def start_side(name, prepare, python=sys.executable, source_tree=REPOSITORY):
            process = subprocess.Popen(
                [python, "-m", "tests.benchmarks.harness.worker"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=create_environment(source_tree),
            )
            request = prepare, size, settings.seed, settings.uses_cpu_time
            return Side(name, stack.enter_context(process), request)

        sides, missing_names = [start_side("markov-tui", case.prepare)], []
        for peer in case.peers:
            try:
                sides.append(start_side(peer.name, peer.prepare, settings.peer_python))
            except ModuleNotFoundError:
                missing_names.append(peer.name)
        if settings.release and case.release:
            sides.append(start_side("Last release", case.release, source_tree=settings.release))
        for turn_count in range(1, MAX_TURNS + 1):
            for side in sides:
                side.take_turn()
            if turn_count * sum(side.seconds for side in sides) > MAX_CASE_SECONDS:
                break
    return sides, missing_names


def check_answers(case, ours, other):
    message = f"{case.name}: the answer of {other.name} differs from ours"
    if isinstance(ours.answer, str) or not case.tolerance:
        np.testing.assert_equal(ours.answer, other.answer, err_msg=message)
    else:
        answers = (np.array(side.answer, float) for side in (ours, other))
        np.testing.assert_allclose(*answers, rtol=case.tolerance, err_msg=message)

"""Whole processes, timed beside each other."""

import subprocess
import sys
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tests.benchmarks.harness.settings import REPOSITORY, create_environment

MAX_COMMAND_SECONDS = 8

# A child's peak memory starts at its parent's, so a small process starts each command.
_LAUNCHER = """
import resource, subprocess, sys, time
if memory_limit := int(sys.argv[1]):
    resource.setrlimit(resource.RLIMIT_AS, (memory_limit, memory_limit))
start = time.perf_counter()
status = subprocess.call(sys.argv[2:])
seconds, usage = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
print(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss, status, file=sys.stderr)
"""


class Command(NamedTuple):
    """The arguments of a process, its environment variables, and a limit in bytes or 0."""

    arguments: Sequence[object]
    environment: Mapping[str, str] | None = None
    memory_limit: int = 0


class CommandResult(NamedTuple):
    """One run of a command."""

    seconds: float
    megabytes: float
    status: int
    output: str
    error_lines: list[str]


def create_product_command(*arguments, source_tree=REPOSITORY):
    """Return `markov-tui` with `arguments`. `source_tree` may be `settings.release`."""
    return Command([sys.executable, "-m", "tui", *arguments], create_environment(source_tree))


def measure_commands(settings, commands, max_turns=5):
    """Run `commands` in turn, and return the fastest run of each."""
    turns, total_seconds = [], 0
    while len(turns) < max_turns and total_seconds < MAX_COMMAND_SECONDS:
        turns.append([_run_command(settings, command) for command in commands])
        total_seconds += sum(result.seconds for result in turns[-1])
    return [min(results) for results in zip(*turns, strict=True)]


def _run_command(settings, command):
    process = subprocess.run(
        [sys.executable, "-S", "-c", _LAUNCHER, str(command.memory_limit), *command.arguments],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        env=command.environment,
    )
    *error_lines, measurements = process.stderr.splitlines()
    elapsed_seconds, cpu_seconds, kilobytes, status = map(float, measurements.split())
    seconds = cpu_seconds if settings.uses_cpu_time else elapsed_seconds
    return CommandResult(seconds, kilobytes / 1024, int(status), process.stdout, error_lines)

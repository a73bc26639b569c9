"""The measurements that the areas share. Peak memory is read from Linux's /proc."""

from tests.benchmarks.harness.cases import Case, Peer, run_cases
from tests.benchmarks.harness.commands import Command, create_product_command, measure_commands
from tests.benchmarks.harness.settings import LAST_RELEASE, REPOSITORY, Settings, extract_release
from tests.benchmarks.harness.tables import format_milliseconds, print_header, print_row

__all__ = [
    "LAST_RELEASE",
    "REPOSITORY",
    "Case",
    "Command",
    "Peer",
    "Settings",
    "create_product_command",
    "extract_release",
    "format_milliseconds",
    "measure_commands",
    "print_header",
    "print_row",
    "run_cases",
]

"""The `markov-tui` command."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
lazy import shlex

from engine.errors import InputError, SuggestedFix
from tui.cli import headless
from tui.cli.arguments import parse_arguments
from tui.cli.options.common import Options
lazy from engine.document.typesetting import replace_control_characters
lazy from tui.cli.launch import launch_app

EXIT_BAD_INPUT = 2
EXIT_INTERRUPTED = 130
# The default threshold would collect during every frame, and take a tenth of the time of a PDF.
GC_THRESHOLD = 50_000
_FLAGS_BY_FIELD = {"parameters": "set", "arrival": "lambda", "service": "mu", "targets": "target"}


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    gc.set_threshold(GC_THRESHOLD)
    # The collections at exit would take another tenth of a command's time.
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # argparse suppresses a failed write, so the failure must come from the flush below.
        sys.stdout.reconfigure(errors="replace", write_through=False)
    try:
        try:
            return _run_command(parse_arguments(sys.argv[1:] if arguments is None else arguments))
        finally:
            if sys.stdout:
                sys.stdout.flush()
    except InputError as error:
        _print_error(" ".join([str(error), *map(_describe_fix, error.fixes)]))
    except BrokenPipeError:
        _discard_output()
        return 0
    except OSError as error:
        _discard_output()
        _print_error(f"The output could not be written: {error.strerror or error}.")
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED
    return EXIT_BAD_INPUT


def _run_command(options: Options) -> int:
    command = options["command"]
    has_terminal = all(stream and stream.isatty() for stream in (sys.stdout, sys.stderr))
    if has_terminal and command != "examples" and not options.keys() & {"format", "export"}:
        return launch_app(options)
    if command is None or "resume" in options:
        raise InputError(
            "The app needs a terminal; over SSH, use 'ssh -t'. To print instead, run "
            "'markov-tui chain checkmate --format text', or see 'markov-tui --help'."
        )
    match command:
        case "examples":
            headless.print_examples()
        case "tour":
            headless.print_tour(options)
        case "report":
            headless.export_tour_report(options)
        case _:
            headless.print_analysis(command, options)
    return 0


def _describe_fix(fix: SuggestedFix) -> str:
    flag = "--" + _FLAGS_BY_FIELD.get(fix.field, fix.field).replace("_", "-")
    if fix.value is False or fix.value is None:
        return f"To {fix.description}, leave out {flag}."
    option = flag if fix.value is True else f"{flag} {shlex.quote(str(fix.value))}"
    if fix.tab:
        return f"To {fix.description}, run 'markov-tui {fix.tab} {option}' on it."
    return f"To {fix.description}, use {option}."


def _print_error(message: str) -> None:
    if sys.stderr:
        with suppress(OSError):
            print(f"markov-tui: {replace_control_characters(message)}", file=sys.stderr)


def _discard_output() -> None:
    """Redirect standard output, since Python flushes it again at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())

"""The command line's parser, and the inputs that its options stand for."""

import os
import re
import select
import sys
from argparse import SUPPRESS, ArgumentParser
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NoReturn, Protocol, override

from engine.analysis.registry import TabName
from engine.errors import InputError
from engine.examples import EXAMPLES
from engine.source import Record, Source
from tui import __version__
from tui.cli.options import automaton, bus, chain, knight, mdp
from tui.cli.options.common import Options, check_number
from tui.services.file_store import FileStore

THEME_NAMES = ("dark", "light", "projector")
PIPE_TIMEOUT_SECONDS = 2
_TABS_WITH_SOURCE = ("automaton", "chain", "mdp")
_ASSIGNMENT_OPTIONS = ("--set", "--initial", "--reward")
_ASSIGNMENT = re.compile(r"(?!--).*=")
_FILE_OPTIONS = ("source", "score", "table", "cases")


class TabOptions(Protocol):
    """A module in `tui.cli.options`."""

    DESCRIPTION: str

    def add_options(self, parser: ArgumentParser) -> None: ...

    def build_inputs(self, options: Options) -> Record: ...


TAB_OPTIONS: dict[TabName, TabOptions] = {
    "automaton": automaton,
    "chain": chain,
    "bus": bus,
    "knight": knight,
    "mdp": mdp,
}


class _Parser(ArgumentParser):
    """Sets only the options that are given, so that each default stands once, in the inputs."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(argument_default=SUPPRESS, allow_abbrev=False, **settings)

    @override
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}. See '{self.prog} --help'.")


def _add_app_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("the app").add_argument
    add("--resume", action="store_true", help="restore every tab as it was last saved")
    add("--kiosk", action="store_true", help="for guests: no files, small sizes, idle logout")
    add("--idle-minutes", type=check_number, metavar="X", help="before a kiosk logs out (10)")
    add("--ascii", action="store_true", help="draw with ASCII alone")
    add("--theme", choices=THEME_NAMES)


def _add_export_options(parser: ArgumentParser, *, is_required: bool) -> None:
    add = parser.add_argument_group("writing a file, instead of the app").add_argument
    add("--export", metavar="FILE", required=is_required, help="its extension picks the format")
    add("--force", action="store_true", help="replace existing files")
    add("--exact", action="store_true", help="give fractions")


def create_parser() -> ArgumentParser:
    description = "Explore Markov models in the terminal. With no command, the app opens."
    parser = _Parser(prog="markov-tui", description=description)
    parser.add_argument("--version", action="version", version=f"markov-tui {__version__}")
    _add_app_options(parser)
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for tab, module in TAB_OPTIONS.items():
        command = commands.add_parser(tab, help=module.DESCRIPTION, description=module.DESCRIPTION)
        if tab in _TABS_WITH_SOURCE:
            description = "a file, an example's name, or - for standard input"
            command.add_argument("source", nargs="?", metavar="FILE", help=description)
        module.add_options(command)
        formats = ("text", "json", "markdown", "latex")
        command.add_argument("--format", choices=formats, help="print, instead of the app")
        _add_export_options(command, is_required=False)
        _add_app_options(command)
    tour = commands.add_parser("tour", help="present the shipped tour, or your own")
    tour.add_argument("tour", nargs="?", metavar="FILE")
    _add_app_options(tour)
    report = commands.add_parser("report", help="write one report on the models of a tour")
    report.add_argument("tour", nargs="?", metavar="TOUR", help="(the shipped tour)")
    report.add_argument("--title", metavar="TEXT")
    report.add_argument("--author", dest="authors", action="append", metavar="TEXT")
    _add_export_options(report, is_required=True)
    commands.add_parser("examples", help="list the shipped examples")
    return parser


def _attach_assignments(arguments: Sequence[str]) -> Iterator[str]:
    """Attach each NAME=VALUE to its option, so that a FILE may follow and NAME may be -1."""
    option = ""
    for argument, following in pairwise([*arguments, ""]):
        if argument in _ASSIGNMENT_OPTIONS and _ASSIGNMENT.match(following):
            option = argument
        elif option and _ASSIGNMENT.match(argument):
            yield f"{option}={argument}"
        else:
            option = ""
            yield argument


def parse_arguments(arguments: Sequence[str]) -> Options:
    if not arguments:
        # A plain start need not build the parser.
        return {"command": None}
    joined: list[str] = []
    for argument in _attach_assignments(arguments):
        # argparse would take a value such as -1/2 for an option.
        follows_option = joined and re.fullmatch(r"--[\w-]+", joined[-1])
        takes_one_value = follows_option and joined[-1] not in ("--target", "--words")
        if takes_one_value and re.fullmatch(r"-[\d.,][^=]*", argument):
            joined[-1] += f"={argument}"
        else:
            joined.append(argument)
    return vars(create_parser().parse_args(joined))


def build_inputs(tab: TabName, options: Options, files: FileStore) -> Record:
    """Read the files that `options` name, or piped input, and return the tab's inputs."""
    sources = {name: files.read_source(options[name]) for name in _FILE_OPTIONS if name in options}
    if (source := sources.get("source")) and source.is_example:
        _check_example_tab(source.name, tab)
    has_source = "source" in options or "words" in options
    uses_stdin = any(options.get(name) == "-" for name in _FILE_OPTIONS)
    may_be_piped = tab in _TABS_WITH_SOURCE and not has_source and not uses_stdin
    if may_be_piped and (source := _read_piped_source(files)):
        sources["source"] = source
    return TAB_OPTIONS[tab].build_inputs(options | sources)


def _check_example_tab(name: str, tab: TabName) -> None:
    if (example_tab := EXAMPLES[name].tab) != tab:
        raise InputError(
            f"{name} is not an example for {tab}. Run 'markov-tui {example_tab} {name}'."
        )


def _read_piped_source(files: FileStore) -> Source | None:
    """Return standard input, unless it is a terminal, closed or empty."""
    if sys.stdin is None or sys.stdin.isatty():
        return None
    if os.name == "posix" and not select.select([sys.stdin], [], [], PIPE_TIMEOUT_SECONDS)[0]:
        raise InputError(
            f"Standard input sent nothing for {PIPE_TIMEOUT_SECONDS} s. Give - as FILE to wait for "
            "it, or give a file or one of the names that 'markov-tui examples' lists."
        )
    source = files.read_source("-")
    return source if (source.text or "").strip() else None

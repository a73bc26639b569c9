"""The options of `markov-tui automaton`."""

import re
from argparse import ArgumentParser, ArgumentTypeError

from engine.errors import InputError, quote_text
from engine.source import Record, Source
from tui.cli.options.common import Options, apply_options, check_number, parse_count
lazy from engine.analysis.automaton.inputs import AutomatonInputs, open_words

DESCRIPTION = "learn an automaton from words"


def _parse_pair(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"(\d{1,12}),\s*(\d{1,12})", text)):
        raise ArgumentTypeError(f"{quote_text(text)} is not two states, such as 3,14")
    return int(match[1]), int(match[2])


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--words", nargs="+", action="extend", metavar="W", help="words, instead of FILE")
    add(
        "--merge",
        dest="merges",
        nargs="*",
        action="extend",
        type=_parse_pair,
        metavar="A,B",
        help="your own 50%% merges, instead of the default ones",
    )
    add("--score", metavar="FILE", help="words whose probabilities to print")
    add("--method", choices=("compatibility", "alergia"))
    add("--significance", type=check_number, metavar="X", help="ALERGIA's level (0.05)")
    add("--symbol", choices=("piece", "move"), help="what a PGN's move counts as (piece)")
    add("--seed", type=parse_count, metavar="N", help="for sampled words")


def build_inputs(options: Options) -> Record:
    source = options.pop("source", None)
    if "words" in options:
        if source:
            raise InputError("Give either FILE or --words, not both.")
        lines = (f'"{w}"' if w.startswith("#") else w.strip() or "ε" for w in options["words"])
        source = Source("words", "\n".join(lines) + "\n")
    return apply_options(open_words(source) if source else AutomatonInputs(), options)

"""The options of `markov-tui bus`."""

from argparse import ArgumentParser
from functools import partial

from engine.source import Record
from tui.cli.options.common import Options, apply_options, check_number, parse_count
lazy from engine.analysis.bus.inputs import BusInputs

DESCRIPTION = "compare one queue with two"


def _parse_places(text: str) -> int | str:
    return "inf" if text in ("inf", "∞") else parse_count(text)


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add_number = partial(add, type=check_number, metavar="X")
    add_places = partial(add, type=_parse_places, metavar="N|inf")
    add_number("--lambda", dest="arrival", help="the total arrival rate (1)")
    add_number("--mu", dest="service", help="each core's service rate (1)")
    add("--locked", action="store_true", help="hold mu equal to lambda, as the course does")
    add("--per-core", action="store_true", help="read --lambda as the rate for each core")
    add("--cores", type=parse_count, metavar="N", help="(2)")
    add_places("--places", help="waiting places for each core (1)")
    add_places("--shared-places", help="waiting places on the shared bus (cores x places)")
    add("--routing", choices=("random", "round-robin", "shortest"))
    add("--symbolic", action="store_true", help="answer with formulas in lambda and mu")
    add_number("--max-loss", metavar="P", help="find the fewest places for a loss under P")
    add("--simulate", type=parse_count, metavar="ARRIVALS", help="check the results by simulation")
    add("--seed", type=parse_count, metavar="N", help="for the simulation")


def build_inputs(options: Options) -> Record:
    return apply_options(BusInputs(), options)

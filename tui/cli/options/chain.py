"""The options of `markov-tui chain`."""

from argparse import ArgumentParser
from functools import partial

from engine.errors import InputError
from engine.source import Record
from tui.cli.options.common import (
    Options,
    apply_options,
    check_number,
    collect_assignments,
    parse_assignment,
    parse_count,
)
lazy from engine.analysis.chain.inputs import ChainInputs

DESCRIPTION = "analyse a Markov chain, in discrete or continuous time"


def _parse_steps(text: str) -> int | str:
    return text if text == "n" else parse_count(text)


def _parse_time(text: str) -> str:
    return text if text == "t" else check_number(text)


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("questions").add_argument
    add_list = partial(add, nargs="+", action="extend")
    add_pairs = partial(add_list, type=parse_assignment)
    add_pairs("--set", dest="parameters", metavar="NAME=VALUE", help="give a parameter a value")
    add("--symbolic", action="store_true", help="answer with formulas in the parameters")
    add("--start", metavar="STATE", help="the start state (s0, or the first)")
    add_pairs("--initial", metavar="STATE=P", help="an initial distribution")
    add_list("--target", dest="targets", metavar="STATE", help="states to hit")
    add("--steps", type=_parse_steps, metavar="N|n", help="the distribution after N steps, or n")
    add("--time", type=_parse_time, metavar="T|t", help="the distribution at time T, or t")
    add("--passage", action="store_true", help="first-passage times, Z and Kemeny's constant")
    add_pairs("--reward", dest="rewards", metavar="STATE=X", help="the reward in a state")
    add("--discount", type=check_number, metavar="X", help="for the discounted reward")
    add("--seed", type=parse_count, metavar="N", help="for sample paths")
    add = parser.add_argument_group("reading FILE").add_argument
    add("--normalise", "--normalize", action="store_true", help="divide each row by its sum")
    add("--transpose", action="store_true", help="the columns sum to 1, not the rows")
    add("--rates", action="store_true", help="the entries are rates, in continuous time")
    add("--damping", type=check_number, metavar="X", help="PageRank: the lines are links")
    add("--form", choices=("matrix", "arcs"), help="how to read a file that could be either")
    add("--first-state", type=int, metavar="N", help="count unnamed states from N (0)")
    add("--fit", action="store_true", help="estimate the chain from sequences or an event log")
    add("--characters", action="store_true", help="fit lines such as SSRRS, by character")
    for column in ("state", "id", "time"):
        add(f"--{column}-column", metavar="NAME", help=f"the event log's {column} column")


def build_inputs(options: Options) -> Record:
    if "discount" in options and "rewards" not in options:
        raise InputError("--discount needs --reward, such as --reward sun=10.")
    options = collect_assignments(options, "parameters", "initial", "rewards")
    return apply_options(ChainInputs(), options)

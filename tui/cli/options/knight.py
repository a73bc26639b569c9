"""The options of `markov-tui knight`."""

from argparse import ArgumentParser
from functools import partial

from engine.errors import InputError
from engine.source import Record
from tui.cli.options.common import Options, apply_options, check_number
from tui.cli.options.learning import add_learning_options, extract_comparison
lazy from engine.analysis.decision.inputs import Training
lazy from engine.analysis.knight.inputs import KnightInputs, Rules, Run

DESCRIPTION = "solve, learn or score the knight-and-pawn game"


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add_number = partial(add, type=check_number, metavar="X")
    add_number("--pawn-probability", metavar="P", help="that the pawn steps down (0.2)")
    add_number("--gamma", help="the discount (1)")
    add_number("--catch-reward", help="(1)")
    add_number("--step-reward", help="(-0.001)")
    add("--obstacles", nargs="*", action="extend", metavar="SQUARE", help="such as d4 e5; or none")
    add("--table", metavar="FILE", help="score this table, .npy or CSV")
    add("--cases", metavar="FILE", help="also score on these starts")
    add("--marker-seed", type=int, metavar="N", help="(42)")
    add_learning_options(parser)


def build_inputs(options: Options) -> Record:
    if "obstacles" in options:
        squares = " ".join(options["obstacles"]).lower().replace(",", " ").split()
        options["obstacles"] = [square for square in squares if square != "none"]
    rules = options["rules"] = apply_options(Rules(), options)
    if comparison := extract_comparison(options, Training()):
        if "table" in options:
            raise InputError("Give either --table or --learn, not both.")
        options["policy"] = "learned"
        if len(comparison.trainings) == comparison.seed_count == 1:
            options["runs"] = [Run(rules, comparison.trainings[0])]
        else:
            options["comparison"] = comparison
    elif "table" in options:
        options["policy"] = "given"
    return apply_options(KnightInputs(), options)

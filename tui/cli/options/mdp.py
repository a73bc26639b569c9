"""The options of `markov-tui mdp`."""

from argparse import ArgumentParser

from engine.source import Record
from tui.cli.options.common import (
    Options,
    apply_options,
    check_number,
    collect_assignments,
    parse_assignment,
    parse_count,
)
from tui.cli.options.learning import add_learning_options, extract_comparison
lazy from engine.analysis.mdp.inputs import DEFAULT_TRAINING, MDPInputs

DESCRIPTION = "solve or learn a Markov decision process, from a grid or a table"


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--set",
        dest="parameters",
        nargs="+",
        action="extend",
        type=parse_assignment,
        metavar="NAME=VALUE",
        help="give a parameter a value",
    )
    add("--gamma", type=check_number, metavar="X", help="the discount (the file's, or 1)")
    add("--horizon", type=parse_count, metavar="N", help="solve for N steps")
    add_learning_options(parser)


def build_inputs(options: Options) -> Record:
    if "gamma" in options:
        options["parameters"] = [*options.get("parameters", ()), ("γ", options["gamma"])]
    options = collect_assignments(options, "parameters")
    if comparison := extract_comparison(options, DEFAULT_TRAINING):
        if len(comparison.trainings) == comparison.seed_count == 1:
            options["runs"] = comparison.trainings
        else:
            options["comparison"] = comparison
    return apply_options(MDPInputs(), options)

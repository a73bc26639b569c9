"""The options for solving and learning that `knight` and `mdp` share."""

from argparse import ArgumentParser
from copy import replace
from functools import partial

from engine.errors import InputError
from tui.cli.options.common import Options, apply_options, check_number, parse_count
lazy from engine.analysis.decision.inputs import Comparison, Training

_TRAINING_OPTIONS = ("explore", "moves", "alpha", "epsilon", "ucb_c", "initial", "seed_count")


def add_learning_options(parser: ArgumentParser) -> None:
    parser.add_argument("--solver", choices=("value", "policy"), help="value or policy iteration")
    add = parser.add_argument_group("learning").add_argument
    add_list = partial(add, nargs="+", action="extend")
    add_number = partial(add, type=check_number, metavar="X")
    add_list("--learn", choices=("td", "q", "sarsa"), help="learn from sampled moves")
    add_list("--explore", choices=("epsilon", "ucb"), help="the exploration rule (epsilon)")
    add("--runs", dest="seed_count", type=parse_count, metavar="N", help="seeds for each method")
    add("--moves", type=parse_count, metavar="N", help="moves to learn from")
    add("--seed", type=parse_count, metavar="N", help="the first seed (0)")
    add_number("--tau", help="the soft update of TD, or of value iteration without --learn")
    add_number("--alpha", help="the step size of Q-learning and SARSA")
    add_number("--epsilon", help="the probability of a random move (0.1)")
    add_number("--ucb-c", help="the weight of UCB's bonus")
    add_number("--initial", help="the initial value of a learned table")


def extract_comparison(options: Options, default: Training) -> Comparison | None:
    """Remove the learning options from `options`, and return the runs that they ask for."""
    if "learn" not in options:
        if name := next((name for name in _TRAINING_OPTIONS if name in options), None):
            flag = "runs" if name == "seed_count" else name.replace("_", "-")
            raise InputError(f"--{flag} needs --learn td, q or sarsa.")
        return None
    if (seed_count := options.get("seed_count", 1)) < 1:
        raise InputError(f"--runs must be at least 1; got {seed_count}.")
    methods, rules = options.pop("learn"), options.pop("explore", [default.explore])
    tau, alpha = options.pop("tau", None), options.pop("alpha", None)
    base = apply_options(default, options)
    trainings = (
        replace(
            base,
            learn=method,
            explore=rule,
            rate=(tau or alpha if method == "td" else alpha or tau) or base.rate,
        )
        for method in methods
        for rule in rules
    )
    return Comparison(tuple(dict.fromkeys(trainings)), seed_count)

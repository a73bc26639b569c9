"""The shipped examples, in the order of the gallery."""

from typing import NamedTuple

from assets import ASSET_DIRECTORY
from engine.errors import InputError, quote_text


class Example(NamedTuple):
    """A file in `assets/examples`, and the tab that opens it."""

    tab: str
    file: str
    topic: str
    description: str


_DESCRIPTIONS = {
    ("automaton", "Words"): {
        "three-games.txt": "The course's three words",
        "historic-games.pgn": "Five short games of chess history",
        "coin-runs.txt": "400 words of a two-state source, for ALERGIA",
    },
    ("chain", "The course"): {
        "checkmate.csv": "Stand-in for the course's chain with several mates",
        "six-states.txt": "Stand-in for the course's chain where 6 is final",
    },
    ("chain", "First chains"): {
        "two-states.txt": "The general chain with two states, in a and b",
        "land-of-oz.csv": "Weather with never two nice days in a row",
        "umbrellas.txt": "N umbrellas between home and work, and rain",
        "inventory.txt": "A stock that is refilled from s to S",
    },
    ("chain", "Random walks"): {
        "ruin.txt": "Gambler's ruin for any N and p",
        "gamblers-ruin.txt": "Win 1 with probability 2/5, until 0 or 5",
        "drunkards-walk.txt": "A fair walk between home and the bar",
        "cycle-walk.txt": "A walk on a circle: periodic if N is even",
    },
    ("chain", "Games"): {
        "coin-pattern.txt": "The wait for heads, tails, heads",
        "penneys-game.txt": "Which comes first, HHT or THH?",
        "coupon-collector.txt": "The draws needed to hold all N coupons",
        "tennis.txt": "One game, from the probability of a point",
        "craps.txt": "The casino's game with two dice",
        "snakes-and-ladders.txt": "A board of 100 squares and one die",
    },
    ("chain", "Physics and genetics"): {
        "ehrenfest.txt": "Four balls in two urns: period 2",
        "ehrenfest-urns.txt": "Any number of balls in two urns",
        "wright-fisher.txt": "Genetic drift among N genes",
        "moran.txt": "The fixation of a mutant of fitness r",
    },
    ("chain", "Continuous time"): {
        "machine-repair.txt": "N machines that fail, and R workers",
        "single-queue.txt": "The M/M/1/K queue, in λ and μ",
        "tandem-queues.txt": "Two queues in series, with blocking",
    },
    ("chain", "Links and data"): {
        "pagerank.txt": "The rank of five pages, from their links",
        "weather-record.txt": "A chain fitted to eight weeks of weather",
    },
    ("mdp", "Grid worlds"): {
        "grid-4x3.txt": "Russell and Norvig's 4×3 grid, with a slippery floor",
        "grid-5x5.txt": "Sutton and Barto's 5×5 grid, with two jumps",
        "frozen-lake.txt": "Cross slippery ice without falling into a hole",
        "cliff-walking.txt": "SARSA and Q-learning choose different paths",
    },
    ("mdp", "Decision tables"): {
        "forest.txt": "Wait or cut, at the risk of a fire",
        "recycling-robot.txt": "Search, wait or recharge, on a two-level battery",
    },
}
EXAMPLES = {
    file.partition(".")[0]: Example(tab, file, topic, description)
    for (tab, topic), descriptions in _DESCRIPTIONS.items()
    for file, description in descriptions.items()
}


def read_example(name: str) -> tuple[str, str]:
    """Return the file name and the text of an example."""
    if name not in EXAMPLES:
        raise InputError(f"No example is called {quote_text(name)}.")
    file = EXAMPLES[name].file
    return file, (ASSET_DIRECTORY / "examples" / file).read_text("utf-8")

"""The controls of a learning run, and the short run that previews it."""

from copy import replace
from fractions import Fraction

from engine.analysis.decision.inputs import Training
from tui.state.controls import Choice, Control, Slider

PREVIEW_MOVES = 100_000
# Scoring the policies of a larger process takes too long for a preview.
MAX_PREVIEW_STATES = 5_000
MAX_KEPT_RUNS = 5

_LEARNERS = {"td": "TD", "q": "Q-learning", "sarsa": "SARSA"}
_EXPLORATIONS = {"epsilon": "ε-greedy", "ucb": "UCB"}


def shorten_training(training: Training) -> Training:
    return replace(training, moves=min(training.moves, PREVIEW_MOVES))


def keep_run[RunT](runs: tuple[RunT, ...], run: RunT) -> tuple[RunT, ...]:
    """Return the latest of `runs`, with `run` last."""
    return (*(other for other in runs if other != run), run)[-MAX_KEPT_RUNS:]


def build_moves_slider(training: Training) -> Slider:
    step, maximum = (10_000, 100_000) if training.moves < 100_000 else (100_000, 4_000_000)
    return Slider("moves", "moves", training.moves, step, 10_000, maximum)


def build_training_controls(training: Training) -> list[Control]:
    """Return a control for each setting. Its key is the name of a field of `Training`."""
    rate_step, hundredth = Fraction(1, 20), Fraction(1, 100)
    rate_label = "τ" if training.learn == "td" else "α"
    if training.explore == "epsilon":
        exploration = Slider("epsilon", "ε", training.epsilon, hundredth, 0, 1, is_bounded=True)
    else:
        exploration = Slider("ucb_c", "c", training.ucb_c, hundredth, 0, Fraction(1, 2))
    return [
        Choice("learn", "learner", training.learn, _LEARNERS),
        Slider("rate", rate_label, training.rate, rate_step, rate_step, 1, is_bounded=True),
        Choice("explore", "explore", training.explore, _EXPLORATIONS),
        exploration,
        Slider("initial", "initial", training.initial, Fraction(1, 10), 0, 2),
        build_moves_slider(training),
        Slider("seed", "seed", training.seed, 1, 0, 20),
    ]

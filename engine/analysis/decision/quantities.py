"""The quantities that describe a solver's iterations."""

from collections.abc import Callable
from operator import attrgetter, methodcaller
from typing import Any, Concatenate

from engine.analysis.decision.results import DecisionAnalysis
from engine.analysis.quantity import Quantity
from engine.document.blocks import Blocks, Value


def define_solver_quantities[AnalysisT: DecisionAnalysis[Any]](
    evaluate: Callable[Concatenate[AnalysisT, int, ...], Value],
    derive: Callable[Concatenate[AnalysisT, int, ...], Blocks],
    state_parameters: tuple[str, ...],
) -> list[Quantity[AnalysisT]]:
    """Define `sweep`, `iteration` and `rounds`. The functions take an iteration and a state.

    A round is a sweep or a policy. Policy iteration has two iterations in each round.
    """

    def define_value(
        name: str, label: str, parameter: str, parse: Callable[[AnalysisT, str], int]
    ) -> Quantity[AnalysisT]:
        return Quantity(
            name,
            label,
            lambda analysis, text, *state: evaluate(analysis, parse(analysis, text), *state),
            lambda analysis, text, *state: derive(analysis, parse(analysis, text), *state),
            (parameter, *state_parameters),
        )

    return [
        define_value("sweep", "value in a round", "ROUND", lambda x, text: x.parse_round(text)),
        define_value(
            "iteration", "value in an iteration", "INDEX", lambda x, text: x.parse_iteration(text)
        ),
        Quantity(
            "rounds",
            "rounds of the solver",
            attrgetter("round_count"),
            methodcaller("derive_round_count"),
        ),
    ]

"""The MDP tab's view state."""

from typing import ClassVar

from tui.state.views.decision import DecisionViewState


class MDPViewState(DecisionViewState, frozen=True):
    """In Solve, `cursor` is a cell of the grid or, without a grid, a state's index and 0."""

    VIEW_NAMES: ClassVar[tuple[str, ...]] = ("solve", "q", "horizon", "learn", "compare")

    # Textbooks give these values as decimals, and the fractions are long.
    fractions: bool = False

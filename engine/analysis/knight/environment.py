"""The game, as the environment of a learning run."""

from dataclasses import dataclass

from engine.analysis.decision.inputs import Training
from engine.analysis.decision.learning import parse_settings
from engine.arrays import Floats
from engine.knight import Game
from engine.mdp import Learner


@dataclass(frozen=True)
class KnightEnvironment:
    """The table of a run is W, and its score is the marker's."""

    game: Game

    def create_learner(self, training: Training) -> Learner:
        settings = parse_settings(training)
        return self.game.create_learner(training.learn, training.explore, training.seed, **settings)

    def get_table(self, learner: Learner) -> Floats:
        return self.game.get_learned_table(learner).reshape(64, 64)

    def score_table(self, table: Floats) -> float:
        return float(self.game.score(table))

    def score_exploration(self, table: Floats, training: Training) -> None:
        """The marker never explores."""

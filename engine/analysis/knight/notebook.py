"""Notebook cells that repeat the knight's analysis through the public API."""

from engine.analysis.decision.learning import format_training_calls
from engine.analysis.knight.base import BaseKnightAnalysis
from engine.document.blocks import (
    Blocks,
    Code,
    Heading,
    Paragraph,
)
from engine.numbers import format_number_input


def build_cells(analysis: BaseKnightAnalysis) -> Blocks:
    game, inputs = analysis.game, analysis.inputs
    yield Heading("The game")
    yield Code(t"import numpy as np\n\nfrom engine.knight import Game")
    yield Code(
        t"game = Game(\n    pawn_probability={format_number_input(game.pawn_probability)},\n"
        t"    gamma={game.gamma},\n    catch_reward={game.catch_reward},\n"
        t"    step_reward={game.step_reward},\n    obstacles={game.list_obstacle_names()},\n)\ngame"
    )
    if runs := [
        run for run in analysis.list_all_runs() if run == analysis.create_run(run.training)
    ]:
        yield Heading("Learning")
        yield Code(
            t"def train(method, explore, seed, moves, **settings):\n"
            t"    learner = game.create_learner(method, explore, seed, **settings)\n"
            t"    learner.run(moves)\n    return game.get_learned_table(learner)"
        )
        yield Code(
            t"tables = {format_training_calls(runs)}\n[game.score(table) for table in tables]"
        )
    yield Heading("The table to hand in")
    yield Paragraph(t"$W$ is the value after the knight's move and before the pawn's.")
    if inputs.policy == "solved":
        yield Code(t"table = game.solve()")
    elif inputs.policy == "learned":
        training = analysis.learned_result.run.training
        yield Code(t"table = tables[{[x.training for x in runs].index(training)}]")
    else:
        yield Code(t"table = np.array({analysis.table.tolist()}).reshape(8, 8, 8, 8)")
    yield Code(t'np.save("value_table.npy", table)\ngame.score(table), game.compute_optimum()')
    if analysis.cases:
        yield Paragraph("The score on the cases, each a pair of squares 8·row + column:")
        yield Code(t"float(game.score_cases(table, {analysis.cases}, seed={inputs.marker_seed}))")

"""The knight's report, in the order of the homework."""

from collections.abc import Sequence

from engine.analysis.decision.derivations import OPTIMALITY_SYSTEM, POLICY_EQUATION
from engine.analysis.decision.report import report_convergence, report_learning
from engine.analysis.knight.base import BaseKnightAnalysis
from engine.analysis.knight.inputs import BASELINES
from engine.document.blocks import (
    Answer,
    Blocks,
    BulletList,
    Equation,
    Heading,
    Inline,
    Paragraph,
    Table,
)
from engine.document.figures import ChessBoard, FigureRow
from engine.document.phrases import join_values, pluralize
from engine.knight.board import get_square_name, to_chess_square
from engine.knight.diagnosis import Loss
from engine.knight.game import MAX_MOVES
from engine.mdp.evaluation import evaluate_policy

_MAX_REPORTED_LOSSES = 10


def tabulate_losses(losses: Sequence[Loss]) -> Table:
    rows: list[list[Inline]] = [
        [
            f"{get_square_name(loss.knight)} {get_square_name(loss.pawn)}",
            get_square_name(loss.move),
            get_square_name(loss.best_move),
            round(loss.best_score - loss.score, 3),
        ]
        for loss in losses
    ]
    caption = "The starts, knight and pawn, from which the table loses most points."
    return Table(["start", "plays", "best", "loses"], rows, caption)


def build_boards(analysis: BaseKnightAnalysis) -> FigureRow:
    """Draw the table's move from every square, and the expected moves to the catch."""
    game, pawn = analysis.game, analysis.mdp.start % 64
    origins = [square for square in range(64) if game.is_free[square] and square != pawn]
    pieces, obstacles = {to_chess_square(pawn): "p"}, sorted(map(to_chess_square, game.obstacles))
    arrows = [
        (to_chess_square(s), to_chess_square(int(analysis.destinations[s, pawn]))) for s in origins
    ]
    means = {to_chess_square(s): round(float(analysis.mean_moves[s, pawn]), 1) for s in origins}
    return FigureRow(
        [
            ChessBoard(
                pieces,
                obstacles,
                arrows=arrows,
                caption="The direction of the move from each square.",
            ),
            ChessBoard(pieces, obstacles, means, caption="The expected moves to the catch."),
        ],
        t"The policy of the {analysis.table_name}, against a pawn on {get_square_name(pawn)}.",
    )


def build_report(analysis: BaseKnightAnalysis) -> Blocks:
    faults, losses, _ = analysis.diagnose()
    score, optimum, (_, baseline) = float(analysis.score), float(analysis.optimum), BASELINES[-1]
    starts = pluralize(int(analysis.game.is_start.sum()), "start")
    yield Paragraph(
        t"The table scores {Answer(score)} on average over all {starts}. The best possible in "
        t"{MAX_MOVES} moves is {optimum}. This is the {analysis.table_name}, which is "
        t"{round(abs(score - baseline), 2)} {'above' if score >= baseline else 'below'} the strong "
        t"baseline of {baseline}.",
        "summary",
    )
    yield from (Paragraph(note, "note") for note in analysis.notes)
    yield from (*analysis.collect_warnings(), *faults)
    yield from _report_formulation(analysis)
    yield from _report_equations(analysis)
    if analysis.has_solution:
        yield from report_convergence(analysis)
    yield from report_learning(analysis)
    yield Heading("The score against the baselines")
    yield _tabulate_baselines(analysis)
    yield build_boards(analysis)
    if not analysis.list_all_runs():
        yield Paragraph("No learning run was made.", "note")
    if losses:
        yield tabulate_losses(losses[:_MAX_REPORTED_LOSSES])


def _report_formulation(analysis: BaseKnightAnalysis) -> Blocks:
    game = analysis.game
    obstacles = join_values(game.list_obstacle_names(), max_count=64)
    yield Heading("The decision process")
    yield BulletList(
        [
            t"States: the squares of the knight and the pawn, {int(game.is_playable.sum()):,} in "
            t"all. Obstacles: {obstacles}.",
            "Actions: the knight's moves that stay on the board and avoid the obstacles.",
            t"Transitions: landing on the pawn ends the episode. Otherwise the pawn steps down "
            t"with probability {float(game.pawn_probability)}, unless it is blocked.",
            t"Rewards: {game.catch_reward} for the catch and {game.step_reward} for any other "
            t"move, with the discount $γ = {game.gamma}$.",
            t"Score: $100 − i$ for a catch on move $i$, from 0; 0 with none in {MAX_MOVES} moves.",
        ]
    )


def _report_equations(analysis: BaseKnightAnalysis) -> Blocks:
    mdp, writer, state = analysis.mdp, analysis.writer, analysis.mdp.start
    is_solved, pair = analysis.inputs.policy == "solved", analysis.policy[state]
    values = analysis.solution.values if is_solved else evaluate_policy(mdp, analysis.policy)
    knight, pawn = analysis.get_state_name(state).split(",")
    yield Heading("Bellman's equations")
    yield Paragraph(
        t"The value of a policy $π$ is the expected reward plus the next state's value:"
    )
    yield POLICY_EQUATION
    yield Paragraph(
        t"With the knight on {knight} and the pawn on {pawn}, the table moves to "
        t"{writer.get_pair_name(pair)}, so"
    )
    backup = writer.format_backup(pair, values)
    yield Equation(t"{writer.format_value(state, t'V^π')} = {backup} = {Answer(values[state])}")
    yield Paragraph("The optimal values take the best move instead, for a state and for a move:")
    yield OPTIMALITY_SYSTEM
    if is_solved:
        yield Paragraph("In the same position,")
        yield from writer.list_action_values(analysis.solution_snapshot, state)
    yield Paragraph(
        t"The table holds $W$, the value after the knight's move and before the pawn's, because "
        t"the marker moves to the destination with the highest entry. The optimal $W$ is that "
        t"move's $Q$."
    )


def _tabulate_baselines(analysis: BaseKnightAnalysis) -> Table:
    score = float(analysis.score)
    rows: list[list[Inline]] = [[analysis.table_name, score, ""]]
    if analysis.cases and analysis.cases_score is not None:
        cases = t"on {pluralize(len(analysis.cases), 'case')}, seed {analysis.inputs.marker_seed}"
        rows.append([cases, float(analysis.cases_score), ""])
    levels = [*((f"{name} baseline", x) for name, x in BASELINES), ("optimum", analysis.optimum)]
    rows += [[name, float(x), round(score - float(x), 2) + 0.0] for name, x in levels]
    return Table(["", "score", "margin"], rows, "The mean score, and the scores to beat.")

"""The quantities of the knight's analysis, each with its derivation."""

import math

from engine.analysis.decision.derivations import OPTIMALITY_EQUATION, POLICY_EQUATION, Q_EQUATION
from engine.analysis.decision.quantities import define_solver_quantities
from engine.analysis.decision.snapshot import create_snapshot
from engine.analysis.knight.base import BaseKnightAnalysis
from engine.analysis.knight.inputs import BASELINES
from engine.analysis.quantity import Quantity, index_quantities
from engine.document.blocks import Answer, Blocks, Equation, Heading, Paragraph, Table
from engine.document.phrases import join_values, pluralize, sum_products
from engine.knight.board import get_square_name
from engine.knight.game import FULL_SCORE, MAX_MOVES

_POSITION = ("KNIGHT", "PAWN")


def derive_value(analysis: BaseKnightAnalysis, knight_name: str, pawn_name: str) -> Blocks:
    knight, pawn = position = analysis.parse_position(knight_name, pawn_name)
    state, value, writer = 64 * knight + pawn, analysis.values[position], analysis.writer
    pair, destination = analysis.policy[state], analysis.destinations[position]
    name, entry = get_square_name(destination), analysis.table[destination, pawn]
    symbol, entry_symbol = writer.format_value(state), t"W({name}, {get_square_name(pawn)})"
    yield Paragraph(t"${symbol} = {Answer(value)}$, by the move to {name}.")
    snapshot = create_snapshot(analysis.mdp, "", "solution", analysis.values.ravel())
    backup = writer.format_backup(pair, snapshot.input_values)
    action_value = snapshot.action_values[pair]
    is_consistent = math.isclose(entry, action_value, rel_tol=1e-9, abs_tol=1e-12)
    if analysis.inputs.policy == "solved":
        yield Equation(t"V = {writer.format_action_value(snapshot, pair)}")
    else:
        yield Equation(t"V = max W = {entry_symbol} = {entry}")
    if value == -math.inf:
        yield Paragraph("No policy is sure of this catch, so at γ = 1 the costs add up for ever.")
    yield Heading("Bellman's equation", 3)
    yield OPTIMALITY_EQUATION
    if analysis.inputs.policy != "solved":
        yield Paragraph(t"Here each $V(s')$ is the table's best entry in $s'$.")
    yield from writer.list_action_values(snapshot, state)
    yield Heading("For a fixed policy", 3)
    yield POLICY_EQUATION
    yield Paragraph(t"The greedy policy has $π({name} | s) = 1$, so the right side is")
    yield Equation(t"1 · {backup} = {action_value}")
    yield Heading("For a move", 3)
    yield Q_EQUATION
    yield Paragraph(t"The maximum is $V(s')$, which gives the $Q$ of each move above.")
    yield Heading("Why the exported table is W, not V", 3)
    yield Paragraph(
        t"The marker compares table[destination, pawn]: the position after the knight's move and "
        t"before the pawn's. That value is $W$."
    )
    if is_consistent:
        yield Paragraph(t"${entry_symbol} = {entry}$ is the $Q$ of this move.")
    elif math.isfinite(action_value - entry):
        yield Paragraph(
            t"The table has ${entry_symbol} = {entry}$, while these rules and its own next values "
            t"give $Q = {action_value}$. So it does not satisfy Bellman's equation, by "
            t"{action_value - entry}. The marker uses only the order of its entries."
        )
    else:
        yield Paragraph(t"${entry_symbol} = {entry}$ only ranks this move among the others.")
    yield Paragraph(
        t"A textbook $V$ is 0 once the pawn is caught, so the marker would never take the catch. "
        t"$W$ holds the catch reward there."
    )


def derive_move(analysis: BaseKnightAnalysis, knight_name: str, pawn_name: str) -> Blocks:
    knight, pawn = position = analysis.parse_position(knight_name, pawn_name)
    moves, entries = analysis.game.list_moves(knight), analysis.table[:, pawn]
    chosen = int(analysis.destinations[position])
    yield Paragraph(
        t"From {knight_name} the knight goes to {Answer(get_square_name(chosen))}, the legal "
        t"destination with the highest $W$."
    )
    yield Equation(t"max W = max({join_values(entries[moves].tolist())}) = {entries[chosen]}")
    rows = [
        [get_square_name(move), entries[move], analysis.compute_mean_moves_after(move, pawn)]
        for move in moves
    ]
    yield Table(["to", t"$W$", "expected moves"], rows)
    if len(tied := [move for move in moves if entries[move] == entries[chosen]]) > 1:
        names = join_values(map(get_square_name, tied))
        yield Paragraph(t"{names} tie, and the first in the marker's order wins.")
    yield from derive_value(analysis, knight_name, pawn_name)


def derive_mean_moves(analysis: BaseKnightAnalysis, knight_name: str, pawn_name: str) -> Blocks:
    position = analysis.parse_position(knight_name, pawn_name)
    mean, destination = analysis.mean_moves[position], analysis.destinations[position]
    duration = pluralize(Answer(mean), "move")
    yield Paragraph(
        t"From {knight_name}, the pawn on {pawn_name} is caught in {duration} on average."
    )
    successors = analysis.list_successors(*position)
    terms = [(float(p), analysis.mean_moves[after]) for p, after in successors if after]
    yield Equation(t"m = 1 + Σ p m' = 1 + {sum_products(terms)} = {mean}")
    yield Paragraph(
        t"The 1 is the move to {get_square_name(destination)}. Each $m'$ is the expected number of "
        t"moves from a position that follows it, with the pawn's probability $p$."
    )


def derive_expected_score(analysis: BaseKnightAnalysis, knight_name: str, pawn_name: str) -> Blocks:
    position = analysis.parse_position(knight_name, pawn_name)
    score = analysis.scores[position]
    yield Paragraph(
        t"From {knight_name}, against a pawn on {pawn_name}, the expected score is {Answer(score)}."
    )
    distribution = analysis.compute_catch_distribution(*position)
    terms = sum_products((p, FULL_SCORE - move) for move, p in enumerate(distribution) if p)
    yield Equation(t'Σ_i P("catch on move" i) (100 − i) = {terms} = {score}')


def evaluate_iteration(analysis: BaseKnightAnalysis, index: int, *squares: str) -> float:
    values = analysis.get_iteration(index).values
    return float(values.reshape(64, 64)[analysis.parse_position(*squares)])


def derive_iteration(analysis: BaseKnightAnalysis, index: int, *squares: str) -> Blocks:
    knight, pawn = analysis.parse_position(*squares)
    return analysis.derive_iteration(index, 64 * knight + pawn)


def evaluate_score(analysis: BaseKnightAnalysis) -> float:
    return float(analysis.score)


def derive_score(analysis: BaseKnightAnalysis) -> Blocks:
    start_count, score = int(analysis.game.is_start.sum()), float(analysis.score)
    starts = pluralize(start_count, "start")
    yield Paragraph(t"The table scores {Answer(score)} on average over all {starts}.")
    yield Equation(
        t"score = Σ_s S_0(s) ÷ {start_count} = {score * start_count} ÷ {start_count} = {score}"
    )
    yield Paragraph(
        t"$S_i(s)$ is the expected score before move $i$, counted from 0. It is computed backwards "
        t"from $S_{MAX_MOVES} = 0$ with the marker's own choice of move, so nothing is sampled. A "
        t"catch gives $S_i(s) = 100 − i$, and any other move"
    )
    yield Equation(t"S_i(s) = Σ_(s') p(s' | s, a) S_(i+1)(s')")
    baselines = join_values(t"{name} {level}" for name, level in BASELINES)
    yield Paragraph(
        t"The best possible is {float(analysis.optimum)}. The homework's baselines: {baselines}."
    )


def evaluate_optimum(analysis: BaseKnightAnalysis) -> float:
    return float(analysis.optimum)


def derive_optimum(analysis: BaseKnightAnalysis) -> Blocks:
    yield Paragraph(t"The best possible in {MAX_MOVES} moves is {Answer(float(analysis.optimum))}.")
    yield Equation(t"S_i(s) = max_a Σ_(s') p(s' | s, a) S_(i+1)(s')")
    yield Paragraph(
        t"A catch on move $i$ scores $100 − i$, and $S_{MAX_MOVES} = 0$. The optimum is the mean "
        t"of $S_0$ over all starts."
    )


QUANTITIES: dict[str, Quantity[BaseKnightAnalysis]] = index_quantities(
    Quantity(
        "V",
        "value",
        lambda analysis, *squares: analysis.values[analysis.parse_position(*squares)],
        derive_value,
        _POSITION,
    ),
    Quantity(
        "move",
        "the table's move",
        lambda analysis, *squares: get_square_name(
            analysis.destinations[analysis.parse_position(*squares)]
        ),
        derive_move,
        _POSITION,
    ),
    Quantity(
        "moves",
        "expected moves to the catch",
        lambda analysis, *squares: analysis.mean_moves[analysis.parse_position(*squares)],
        derive_mean_moves,
        _POSITION,
    ),
    Quantity(
        "expected",
        "expected score",
        lambda analysis, *squares: analysis.scores[analysis.parse_position(*squares)],
        derive_expected_score,
        _POSITION,
    ),
    *define_solver_quantities(evaluate_iteration, derive_iteration, _POSITION),
    Quantity("score", "mean score", evaluate_score, derive_score),
    Quantity("optimum", "best mean score", evaluate_optimum, derive_optimum),
)

"""Notebook cells that repeat a decision process's analysis through the public API."""

from engine.analysis.decision.learning import format_training_calls
from engine.analysis.mdp.base import BaseMDPAnalysis
from engine.analysis.mdp.loading import MDPEnvironment
from engine.document.blocks import Blocks, Code, Heading, Paragraph
from engine.document.phrases import join_values


def build_cells(analysis: BaseMDPAnalysis) -> Blocks:
    inputs, is_exact = analysis.inputs, analysis.precision == "exact"
    solver = t"backward_induction" if inputs.horizon else t"solve_mdp"
    lines = analysis.get_editable_text().rstrip("\n").split("\n")
    yield Heading("The process")
    yield Code(
        t"from engine import parse_mdp\nfrom engine.mdp import Learner, {solver}, evaluate_policy"
    )
    yield Code(t"lines = [\n    {join_values(lines, ',\n    ', max_count=len(lines))},\n]")
    yield Code(t'mdp = parse_mdp("\\n".join(lines), exact={is_exact})\nmdp')
    yield Heading("The optimal values and policy")
    horizon = t", {inputs.horizon}" if inputs.horizon else t""
    yield Code(t"solution = {solver}(mdp{horizon})\nsolution")
    yield Paragraph("The value of the start, and its best actions:")
    yield Code(t"solution.values[mdp.start], solution.get_best_actions(mdp.start)")
    if not (runs := analysis.list_all_runs()):
        return
    episode_limit = MDPEnvironment(analysis.mdp, inputs.horizon).episode_limit
    yield Heading("Learning")
    yield Paragraph("A run's score is the exact value of its greedy policy at the start.")
    yield Code(
        t"def train(method, explore, seed, moves, **settings):\n"
        t"    learner = Learner(\n        mdp, method=method, explore=explore, seed=seed, "
        t"horizon={episode_limit}, **settings\n    )\n"
        t"    learner.run(moves)\n"
        t"    policy = mdp.choose_best_pairs(learner.action_values)\n"
        t"    return float(evaluate_policy(mdp, policy{horizon})[mdp.start])"
    )
    yield Code(t"scores = {format_training_calls(runs)}\nscores")

"""Finite Markov decision processes: the model, solvers and learners."""

from engine.mdp.accelerated import solve_mdp
from engine.mdp.evaluation import evaluate_policy
from engine.mdp.iteration import value_iteration
from engine.mdp.learners import Learner
from engine.mdp.model import MDP
from engine.mdp.solution import Solution
from engine.mdp.solvers import backward_induction, policy_iteration
from engine.mdp.termination import UnboundedError

__all__ = [
    "MDP",
    "Learner",
    "Solution",
    "UnboundedError",
    "backward_induction",
    "evaluate_policy",
    "policy_iteration",
    "solve_mdp",
    "value_iteration",
]

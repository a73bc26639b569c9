"""Solving decision processes, and learning the knight's table."""

from dataclasses import replace
from functools import partial

import numpy as np
lazy import engine.knight.rules as released_rules
lazy import engine.knight.training as released_training
lazy from quantecon.markov import DiscreteDP
lazy from scipy.sparse import csr_array, csr_matrix, vstack

from tests.benchmarks.harness import Case, Peer, run_cases
lazy from engine.analysis.decision.inputs import Training
lazy from engine.analysis.decision.learning import train_agent
lazy from engine.analysis.knight.inputs import Run
lazy from engine.knight import Game
lazy from engine.mdp import MDP, solve_mdp

# The bound that both solvers prove. QuantEcon's `epsilon` is twice its bound on the values.
MAX_ERROR = 1e-10
SIZES = (4_000, 40_000)
STEPS = np.array([(-1, 0), (0, 1), (1, 0), (0, -1)])


def create_random_process(action_count, outcome_count, size, seed):
    """Return a matrix for each action, and r[state, action]."""
    generator, shape = np.random.default_rng(seed), (action_count, size, outcome_count)
    weights, targets = generator.random(shape), generator.integers(size, size=shape)
    weights /= weights.sum(axis=2, keepdims=True)
    return create_matrices(weights, targets), generator.random((size, action_count))


def create_grid(wall_density, size, seed):
    """Return a square grid with slip 0.2 and step reward −0.04. A wall is a state of its own."""
    side = round(size**0.5)
    states, goal, pit = np.arange(side * side), side - 1, 2 * side - 1
    is_wall = np.random.default_rng(seed).random(side * side) < wall_density
    is_wall[[goal - 1, goal, pit]] = False
    cells = np.transpose(np.divmod(states, side))[None, :, None]
    moves = STEPS[(np.arange(4)[:, None] + [0, -1, 1]) % 4][:, None]
    targets = np.clip(cells + moves, 0, side - 1) @ [side, 1]
    is_fixed = is_wall | np.isin(states, [goal, pit])
    targets = np.where(is_wall[targets] | is_fixed[:, None], states[:, None], targets)
    weights = np.broadcast_to([0.8, 0.1, 0.1], targets.shape)
    rewards = (weights * (-0.04 + (targets == goal) - (targets == pit))).sum(axis=2)
    return create_matrices(weights, targets), np.where(is_fixed, 0, rewards).T


def create_matrices(weights, targets):
    _, size, outcome_count = targets.shape
    rows = np.arange(size).repeat(outcome_count)
    return [
        csr_array((p.ravel(), (rows, columns.ravel())), shape=(size, size))
        for p, columns in zip(weights, targets, strict=True)
    ]


def prepare_solver(create_process, gamma, size, seed):
    matrices, rewards = create_process(size, seed)
    mdp, tolerance = MDP.from_matrices(matrices, rewards, gamma), MAX_ERROR / abs(rewards).max()
    # The copy has none of the arrays that an earlier call has cached.
    return lambda: 100 + solve_mdp(replace(mdp), tolerance).values


def prepare_quantecon(create_process, gamma, size, seed):
    matrices, rewards = create_process(size, seed)
    states, actions = np.divmod(np.arange(rewards.size), len(matrices))
    matrix = csr_matrix(vstack(matrices, "csr")[actions * len(rewards) + states])
    process = DiscreteDP(rewards.ravel(), matrix, gamma, states, actions)
    return lambda: 100 + process.modified_policy_iteration(epsilon=2 * MAX_ERROR, max_iter=10**4).v


def prepare_knight(size, seed):
    return lambda: (game := Game(0.1 + seed % 7 / 10)).score(game.solve())


def prepare_learning(learn, explore, size, seed):
    run = Run(training=Training(learn, explore, moves=size, seed=seed))
    return lambda: train_agent.__wrapped__(run).score


def prepare_released_learning(learn, explore, size, seed):
    run = released_rules.Run(
        training=released_rules.Training(learn, explore, moves=size, seed=seed)
    )
    return lambda: released_training.trained.__wrapped__(run).scores[-1]


def run(settings):
    processes = [
        ("Random, 8 actions of 2 outcomes", partial(create_random_process, 8, 2), 0.95),
        ("Random, 8 actions of 8 outcomes", partial(create_random_process, 8, 8), 0.95),
        ("Random, 4 actions of 5 outcomes", partial(create_random_process, 4, 5), 0.99),
        ("Open grid", partial(create_grid, 0), 0.95),
        ("Open grid", partial(create_grid, 0), 0.99),
        ("Grid with 15% walls", partial(create_grid, 0.15), 0.99),
    ]
    solving = [
        Case(
            f"{name}, γ = {gamma}",
            SIZES,
            partial(prepare_solver, create_process, gamma),
            [Peer("QuantEcon's MPI", partial(prepare_quantecon, create_process, gamma))],
            tolerance=1e-11,
        )
        for name, create_process, gamma in processes
    ]
    knight = Case("Solve and score the knight", [4_096], prepare_knight, release=prepare_knight)
    learning = [
        Case(
            f"Learn by {learn} and {explore}",
            [1_000_000],
            partial(prepare_learning, learn, explore),
            release=partial(prepare_released_learning, learn, explore),
        )
        for learn in ("td", "q")
        for explore in ("epsilon", "ucb")
    ]
    run_cases(settings, "Decision processes", [*solving, knight, *learning])

"""Transition matrices and their linear systems, over floats, rationals and rational functions.

Code above this package is written once for all three number fields.
"""

from engine.limits import MAX_EXACT_STATES
from engine.linalg.construction import (
    MatrixLike,
    convert_weights,
    create_matrix,
    create_matrix_from_entries,
)
from engine.linalg.digraph import Digraph, create_digraph
from engine.linalg.fields import (
    FLOATS,
    RATIONAL_FUNCTIONS,
    RATIONALS,
    NumberField,
    Scalar,
    fill_like,
    get_field,
)
from engine.linalg.gauss_jordan import MAX_ELIMINATION_STATES, EliminationStep, trace_elimination
from engine.linalg.matrix import Entries, TransitionMatrix
from engine.linalg.solvers import FormulaSizeError, LinearSolver, solve_signed

__all__ = [
    "FLOATS",
    "MAX_ELIMINATION_STATES",
    "MAX_EXACT_STATES",
    "RATIONALS",
    "RATIONAL_FUNCTIONS",
    "Digraph",
    "EliminationStep",
    "Entries",
    "FormulaSizeError",
    "LinearSolver",
    "MatrixLike",
    "NumberField",
    "Scalar",
    "TransitionMatrix",
    "convert_weights",
    "create_digraph",
    "create_matrix",
    "create_matrix_from_entries",
    "fill_like",
    "get_field",
    "solve_signed",
    "trace_elimination",
]

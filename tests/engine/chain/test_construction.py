"""The forms of a matrix that Chain accepts."""

from fractions import Fraction

import numpy as np
import pytest
from scipy import sparse

from engine.chain import Chain
from engine.errors import InputError
from engine.linalg import FLOATS, RATIONAL_FUNCTIONS, RATIONALS


@pytest.mark.parametrize(
    ("matrix", "field"),
    [
        ([[0.75, 0.25], [0, 1]], FLOATS),
        ([[Fraction(3, 4), 0.25], [0, 1]], FLOATS),
        (sparse.coo_matrix([[0.75, 0.25], [0, 1]]), FLOATS),
        ({0: {0: 0.75, 1: 0.25}}, FLOATS),
        ([[Fraction(3, 4), Fraction(1, 4)], [0, 1]], RATIONALS),
        ([["1-0.25", "25%"], [0, 1]], RATIONALS),
        ([["rest", 0.25], [0, "rest"]], RATIONALS),
        (np.array([["rest", "1/4"], ["0", "1"]]), RATIONALS),
        ({"a": {"a": "rest", "b": Fraction(1, 4)}, "b": {}}, RATIONALS),
    ],
)
def test_each_form_gives_the_same_chain(matrix, field):
    chain = Chain(matrix)
    assert chain.field is field
    assert chain.to_array().tolist() == [[0.75, 0.25], [0, 1]]


def test_expressions_give_free_parameters():
    chain = Chain([["1-lambda", "λ"], ["q", "rest"]])
    assert chain.field is RATIONAL_FUNCTIONS
    assert chain.parameters == ("q", "λ")


def test_states_set_the_order_of_a_dictionary():
    assert Chain({"a": {"b": 1}}, ["b", "a"]).to_array().tolist() == [[1, 0], [1, 0]]


@pytest.mark.parametrize(
    ("matrix", "states", "message"),
    [
        ([[1, 0]], None, "must be square and not empty; got 1×2"),
        ([], None, "must be square"),
        ({}, None, "at least one state"),
        (None, None, "must be square"),
        ([[1, 0], [1]], None, "different lengths"),
        ([["rest", 0], [1]], None, "must be square"),
        ([[1j]], None, "got complex128"),
        ([[None, 1], [0, 1]], None, "got 'None'"),
        ([["1/2p", 1], [0, 1]], None, "1/2p"),
        ({"a": [1]}, None, r"matrix\['a'\] must be a dictionary"),
        ({"a": {"b": 1}}, ["a"], "must contain 'b'"),
        ({"a": {"a": "rest", "b": "rest"}}, None, "'rest' once"),
        (np.eye(2), ["a", "a"], "2 unique names; 'a' appears 2 times"),
        (np.eye(2), ["a"], "2 unique names; got 1"),
        (np.eye(2), 2, "states must be a list of names; got 2"),
        ({"a": {"a": 10**400}}, None, "range of floats"),
        (sparse.eye_array(600, dtype=complex), None, "got complex128"),
        (sparse.coo_array((10**9, 10**9)), None, "states exceed the limit"),
    ],
)
def test_invalid_matrix_is_refused(matrix, states, message):
    with pytest.raises(InputError, match=message):
        Chain(matrix, states)

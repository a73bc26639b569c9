"""The text of the JSON output."""

import json
import math

import numpy as np
import pytest

from engine.analysis.json_output import format_json


@pytest.mark.parametrize("shape", [0, 1, 4_096, 10_000, (3, 2), (5_000, 2)])
def test_float_arrays_round_trip(shape):
    generator = np.random.default_rng(0)
    values = generator.normal(size=shape) * 10.0 ** generator.integers(-320, 300, shape)
    text = format_json({"top": values, "nested": {"é,": values, "flag": True}})
    expected = {"top": values.tolist(), "nested": {"é,": values.tolist(), "flag": True}}
    assert json.loads(text) == expected
    assert text.isascii()


def test_each_top_level_key_has_one_line():
    text = format_json({"a": np.array([0.5, math.inf]), "b": {"c": np.array([1.0]), "d": None}})
    assert text == '{\n  "a": [0.5, "inf"],\n  "b": {"c": [1.0], "d": null}\n}\n'


def test_long_runs_of_equal_floats_are_written_in_full():
    values = np.repeat([0.0, -0.0, 0.25, 0.0], [8_192, 8_192, 13_000, 9_001])
    assert format_json({"a": values}) == f'{{\n  "a": {json.dumps(values.tolist())}\n}}\n'

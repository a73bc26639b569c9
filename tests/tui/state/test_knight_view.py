"""The migration of the Knight tab's view state from format 1."""

import pytest

from engine.errors import InputError
from tui.state.tour import decode_stops


def migrate(**fields):
    [stop] = decode_stops({"version": 1, "stop": [{"tab": "knight", "view": fields}]})
    return stop.view_state


@pytest.mark.parametrize(
    ("fields", "name", "expected"),
    [
        ({}, "view", "watch"),
        ({"view": "mark"}, "view", "score"),
        ({"view": "mark", "row": 3}, "cursor", (3, 0)),
        ({"cursor": "c2"}, "square", "c2"),
        ({"step": 3}, "step", 2),
        ({"view": "solve", "step": 2}, "round", 2),
        ({"view": "solve"}, "round", 0),
        ({"view": "learn", "step": 4}, "step", 5),
        ({"view": "play", "column": 1}, "heat_map", True),
    ],
)
def test_format_1_fields_are_migrated(fields, name, expected):
    assert getattr(migrate(**fields), name) == expected


@pytest.mark.parametrize("fields", [{"cursor": "j9"}, {"step": "x"}, {"view": 3}, {"step": -1}])
def test_invalid_format_1_fields_are_refused(fields):
    with pytest.raises(InputError):
        migrate(**fields)
